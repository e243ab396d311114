"""From what the user names to an embedding.

A source is a path, a path with parts after colons, a name in the catalogue, `hf:...`, the URL of
an API, `bm25` or `MODULE:FUNCTION`. Only an exact name or `hf:` ever downloads, and whatever is on
disk under that very name comes first.
"""

import os
import re
from dataclasses import replace
from difflib import get_close_matches
from importlib.util import find_spec
from pathlib import Path

from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.core.files import PathLike, cache_folder, note_input, user_path
from unslant.core.progress import tell
from unslant.core.results.files import Catalogue, Listing
from unslant.models.encoding.cache import CachedEncoder, DiskStore, shared_store
from unslant.models.encoding.encoder import TextEncoder
from unslant.models.encoding.functions import import_function
from unslant.models.encoding.keywords import BM25, KEYWORD_SOURCE
from unslant.models.encoding.ranker import Ranker
from unslant.models.encoding.retrievers import UserSearch
from unslant.models.folders import ModelLocation, is_model
from unslant.models.sources.encoders import EncodedWords, SentenceEncoder
from unslant.models.sources.interop import Foreign, as_embedding, as_encoder, as_ranker, saved_model
from unslant.models.sources.masked import masked_source
from unslant.models.sources.source import RankerSource, Source, WordSource, with_words
from unslant.models.sources.word_vectors import WordVectors
from unslant.vectors.catalogue import catalogue, download
from unslant.vectors.formats.origin import Origin
from unslant.vectors.formats.read_only import PICKLE_PREFIX as PICKLE
from unslant.vectors.formats.registry import files_read, format_of, read_embedding

DEFAULT_SOURCE = "minilm"
_HUB = "hf:"

SourceLike = PathLike | Embedding | TextEncoder | Ranker | Source | Foreign


def load(source: SourceLike = DEFAULT_SOURCE) -> Embedding:
    """Open a file, a model's folder, `minilm`, a name from `unslant sources` or a file on the hub.

    `vectors.zip:member.txt` names a member, `hf:OWNER/REPO` a model on the hub,
    `hf:OWNER/REPO/FILE` a file there, and `pickle:model.kv` allows gensim's pickle. A `Path` is
    never taken for a name to download. gensim's `KeyedVectors`, a pandas frame indexed by token,
    a `SentenceTransformer` and a `StaticModel` are copied. Any other object with an `encode`
    method is called as it is. A model gives the words that the measures use.
    """
    return open_words(source).words()


def open_words(source: SourceLike) -> WordSource:
    return with_words(open_source(source))


def open_source(source: SourceLike) -> Source:
    if isinstance(source, Source):
        return source
    if isinstance(source, EncodedWords):
        return source.source
    if isinstance(source, Embedding):
        return WordVectors.of(source)
    if isinstance(source, str | os.PathLike):
        opened = _open_named(source)
        note_input(*opened.files)
        return opened
    return _open_object(source)


def _open_object(source: object, name: str | None = None) -> Source:
    if isinstance(masks := getattr(source, "__masks__", None), tuple):
        original = _open_object(masks[0], name)
        # A function that builds a search is called as it is, and masks what it is given.
        if not isinstance(original.ranker, UserSearch):
            return masked_source(original, masks[1])
    if location := saved_model(source):
        return _open_model(location)
    if ranker := as_ranker(source, name):
        return RankerSource(ranker)
    if encoder := as_encoder(source, name):
        return SentenceEncoder(CachedEncoder(encoder))
    return WordVectors.of(as_embedding(source))


def _open_named(source: PathLike) -> Source:
    if isinstance(source, str) and source.lower().startswith(("http://", "https://")):
        return _open_service(source)
    if isinstance(source, str) and re.fullmatch(r".*\w\.py:\w+", source):
        return _open_object(import_function(source, may_be_object=True), source)
    if origin := _on_disk(source):
        if source in _names():
            tell(f"Reading ./{source}, not the published {source}. Rename it to use that one.")
        if not origin.parts and is_model(origin.path):
            return _open_model(ModelLocation(origin.path, origin.name))
        return WordVectors.of(read_embedding(origin))
    if source == KEYWORD_SOURCE:
        return RankerSource(BM25())
    # The hub's client is slow to import, so only the sources that need it do.
    if source == DEFAULT_SOURCE:
        from unslant.models.sources.hub import load_minilm

        return WordVectors.of(load_minilm())
    if isinstance(source, str) and source in catalogue():
        return WordVectors.of(read_embedding(Origin(download(catalogue()[source]))))
    if is_hub_model(source):
        from unslant.models.sources.hub import download_model

        return _open_model(download_model(str(source).removeprefix(_HUB).rstrip("/")))
    if isinstance(source, str) and source.startswith(_HUB):
        from unslant.models.sources.hub import origin_on_hub

        return WordVectors.of(read_embedding(origin_on_hub(source.removeprefix(_HUB))))
    if isinstance(source, str) and _names_a_function(source):
        return _open_object(import_function(source, may_be_object=True), source)
    close = get_close_matches(str(source).lower(), _names(), n=1, cutoff=0.75)
    remedy = f"did you mean `{close[0]}`?" if close else "`unslant sources` lists published ones."
    raise UnslantError(f"There is no file {source}. Check the path; {remedy}")


def _open_service(url: str) -> Source:
    """Nothing is sent yet. Answers are cached on disk, so that none is paid for twice."""
    from unslant.models.encoding.services import Endpoint, ServiceEncoder, ServiceRanker

    store = shared_store()
    if store is None:
        store = DiskStore(cache_folder())
    if Endpoint(url).profile.reads_pairs:
        return RankerSource(ServiceRanker(url), store)
    return SentenceEncoder(CachedEncoder(ServiceEncoder(url), store))


def _names_a_function(source: str) -> bool:
    match = re.fullmatch(r"([A-Za-z_]\w*)[\w.]*:\w+", source)
    return bool(match and (Path(f"{match[1]}.py").is_file() or find_spec(match[1])))


def is_hub_model(source: SourceLike) -> bool:
    """`hf:OWNER/REPO`, with no file after it."""
    return isinstance(source, str) and bool(re.fullmatch(rf"{_HUB}[^/:]+/[^/:]+/?", source))


def _open_model(location: ModelLocation) -> Source:
    # Models need the tokenizers and the report, which a file of word vectors does not.
    from unslant.models.sources.model_folders import open_model

    return open_model(location)


def files_of(source: object) -> list[Path]:
    """The files and folders that an output must not replace. Nothing is downloaded."""
    if isinstance(source, Source | Embedding):
        return list(open_source(source).files)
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
        start = ":".join(pieces[:count])
        if start and os.path.exists(path := user_path(start)):  # noqa: PTH110
            origin = Origin(path, tuple(pieces[count:]))
            # `run minilm -o minilm` leaves a folder of that name, which is no embedding.
            is_stray = (
                source in (*_names(), KEYWORD_SOURCE)
                and origin.path.is_dir()
                and not format_of(origin)
            )
            return None if is_stray and not is_model(origin.path) else origin
    if text.startswith(PICKLE) and (inner := _on_disk(Path(text.removeprefix(PICKLE)))):
        return replace(inner, may_unpickle=True)
    return None
