"""From what the user names to an embedding.

A source is a path, a path with parts after colons, a name in the catalogue, or `hf:...`. Only an
exact name or `hf:` ever downloads, and whatever is on disk under that very name comes first.
"""

import os
import re
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from unslant.embedding import Embedding
from unslant.errors import UnslantError
from unslant.files import PathLike
from unslant.formats.catalogue import cache_folder, catalogue, download
from unslant.formats.gensim_pickle import WORD as PICKLE
from unslant.formats.model import Home, Model
from unslant.formats.origin import Origin
from unslant.formats.read import files_read, read_embedding
from unslant.formats.stored import StoredEmbedding, tell
from unslant.formats.table import format_of
from unslant.models.folders import download_model, is_model
from unslant.pipeline.interop import Foreign, as_embedding
from unslant.results.files import Catalogue, Listing

DEFAULT_SOURCE = "minilm"
_HUB = "hf:"

SourceLike = PathLike | Embedding | Foreign


def load(source: SourceLike = DEFAULT_SOURCE) -> Embedding:
    """Open a file, a model's folder, `minilm`, a name from `unslant sources` or a file on the hub.

    `vectors.zip:member.txt` names a member, `hf:OWNER/REPO` a model on the hub,
    `hf:OWNER/REPO/FILE` a file there, and `pickle:model.kv` allows gensim's pickle. A `Path` is
    never taken for a name to download. gensim's `KeyedVectors` and a pandas frame indexed by token
    are copied.
    """
    if isinstance(source, Embedding):
        return source
    if not isinstance(source, str | os.PathLike):
        return as_embedding(source)
    if origin := _on_disk(source):
        if source in _names():
            tell(f"Reading ./{source}, not the published {source}. Rename it to use that one.")
        if not origin.parts and is_model(origin.path):
            return _model(Home(origin.path, origin.name))
        return read_embedding(origin)
    # The hub's client is slow to import, so only the sources that need it do.
    if source == DEFAULT_SOURCE:
        from unslant.formats.minilm import load_minilm

        return load_minilm()
    if isinstance(source, str) and source in catalogue():
        return read_embedding(Origin(download(catalogue()[source])))
    if is_hub_model(source):
        return _model(download_model(str(source).removeprefix(_HUB).rstrip("/")))
    if isinstance(source, str) and source.startswith(_HUB):
        from unslant.formats.hub import origin_on_hub

        return read_embedding(origin_on_hub(source.removeprefix(_HUB)))
    close = get_close_matches(str(source).lower(), _names(), n=1, cutoff=0.75)
    remedy = f"did you mean `{close[0]}`?" if close else "`unslant sources` lists published ones."
    raise UnslantError(f"There is no file {source}. Check the path; {remedy}")


def is_hub_model(source: SourceLike) -> bool:
    """`hf:OWNER/REPO`, with no file after it."""
    return isinstance(source, str) and bool(re.fullmatch(rf"{_HUB}[^/:]+/[^/:]+/?", source))


def _model(home: Home) -> Embedding:
    from unslant.models.read import read_model

    return read_model(home)


def files_of(source: SourceLike) -> list[Path]:
    """The files and folders that an output must not replace. Nothing is downloaded."""
    if isinstance(source, Model):
        return [source.home.folder]
    if isinstance(source, Embedding):
        return [source.origin.path, *source.files] if isinstance(source, StoredEmbedding) else []
    if not isinstance(source, str | os.PathLike):
        return []
    if origin := _on_disk(source):
        return files_read(origin)
    entry = catalogue().get(source) if isinstance(source, str) else None
    return [entry.path] if entry and entry.path.exists() else []


def sources() -> Catalogue:
    """The embeddings that can be named without a path."""
    built_in = Listing(
        name=DEFAULT_SOURCE,
        title="Words from all-MiniLM-L6-v2",
        size=91_000_000,
        terms="Apache-2.0",
    )
    published = (
        Listing(
            name=entry.name,
            title=entry.title,
            rows=entry.rows,
            size=entry.size,
            terms=entry.terms,
            has_checksum=entry.checksum is not None,
            cached=entry.path.is_file(),
        )
        for entry in catalogue().values()
    )
    return Catalogue(listings=(built_in, *published), cache=str(cache_folder()))


def _names() -> list[str]:
    return [DEFAULT_SOURCE, *catalogue()]


def _on_disk(source: PathLike) -> Origin | None:
    """The longest start of the source that exists, with what follows it as parts."""
    text = os.fspath(source)
    pieces = text.split(":")
    # A file called `hf` or `pickle` does not capture every source that starts with that word.
    fewest = 2 if text.startswith((_HUB, PICKLE)) else 1
    for count in range(len(pieces), fewest - 1, -1):
        path = os.path.expanduser(":".join(pieces[:count]))  # noqa: PTH111 (Path's can raise)
        if os.path.exists(path):  # noqa: PTH110
            origin = Origin(Path(path), tuple(pieces[count:]))
            # `run minilm -o minilm` leaves a folder of that name, which is no embedding.
            is_stray = source in _names() and origin.path.is_dir() and not format_of(origin)
            return None if is_stray and not is_model(origin.path) else origin
    if text.startswith(PICKLE) and (inner := _on_disk(Path(text.removeprefix(PICKLE)))):
        return replace(inner, may_unpickle=True)
    return None
