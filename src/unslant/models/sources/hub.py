"""Files and models on the Hugging Face hub, `minilm` among them, kept in its client's cache."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

import huggingface_hub
import numpy as np
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import GatedRepoError, RevisionNotFoundError
from huggingface_hub.utils.tqdm import disable_progress_bars
from safetensors import safe_open
from tokenizers import Tokenizer

from unslant.core import progress
from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.lexicon.builtin import data_lines
from unslant.models.folders import CARD, EXPORTS, ModelLocation
from unslant.vectors.formats import vocabulary_file
from unslant.vectors.formats.origin import Origin
from unslant.vectors.formats.registry import format_of

_FETCHED = ("*.json", "*.safetensors", "*.txt", "*.model", "*.jinja", CARD, "LICEN[CS]E*")


def fetch(name: str, filename: str, revision: str | None = None) -> Path:
    repository, named = split_revision(name)
    with explained(f"{filename} of {name}", "name an embedding file of your own"):
        return Path(hf_hub_download(repository, filename, revision=revision or named))


def origin_on_hub(address: str) -> Origin:
    """`OWNER/REPO/FILE`, with any parts after colons. A bare matrix brings its vocabulary."""
    location, *parts = address.split(":")
    steps = location.split("/")
    if len(steps) < 3 or not all(steps) or ".." in steps:
        raise UnslantError(
            f"hf:{address} names no model or file. Write hf:OWNER/REPO or hf:OWNER/REPO/FILE."
        )
    repository, file = "/".join(steps[:2]), PurePosixPath(*steps[2:])
    with progress.step(f"Fetching {file.name} from {repository}"):
        origin = Origin(fetch(repository, str(file)), tuple(parts))
        format = format_of(origin)
        if format and format.takes_choices:
            _fetch_first(
                repository, file, [*origin.choices, *vocabulary_file.usual_names(file.name)]
            )
    return origin


def _fetch_first(repository: str, beside: PurePosixPath, names: list[str]) -> None:
    for name in names:
        with suppress(UnslantError):  # If none is there, the format's reader says what it lacks.
            fetch(repository, str(beside.parent / name))
            return


def download_model(name: str) -> ModelLocation:
    repository, revision = split_revision(name)

    def download(patterns: tuple[str, ...]) -> Path:
        with explained(f"the model {name}", "name a model's folder"):
            folder = huggingface_hub.snapshot_download(
                repository,
                revision=revision,
                allow_patterns=list(patterns),
                ignore_patterns=[f"{export}/*" for export in EXPORTS],
            )
        return Path(folder)

    with progress.step(f"Fetching {name}"), disable_progress_bars():
        folder = download(_FETCHED)
        # Most repositories have the weights in both forms, and one is enough.
        settings = folder.glob("**/config.json")
        bare = [path.parent for path in settings if not any(path.parent.glob("*.safetensors"))]
        if weightless := [place for place in bare if "Pooling" not in place.name]:
            pickles = (place.relative_to(folder) / "pytorch_model*.bin" for place in weightless)
            folder = download((*_FETCHED, *(path.as_posix() for path in pickles)))
    return ModelLocation(folder, f"hf:{name}", repository)


REPOSITORY = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
_TOKEN_TABLE = "embeddings.word_embeddings.weight"


def load_minilm() -> Embedding:
    """Each word is the mean of its pieces' rows.

    The tokenizer's whole words come first, in its order, then the fixed list of further words.
    """
    with progress.step("Loading minilm (a 91 MB download the first time)"):
        tokenizer = Tokenizer.from_file(str(fetch(REPOSITORY, "tokenizer.json", REVISION)))
        with safe_open(fetch(REPOSITORY, "model.safetensors", REVISION), "numpy") as weights:
            table = weights.get_tensor(_TOKEN_TABLE)
    tokenizer.no_padding()
    ids = tokenizer.get_vocab()
    whole = sorted((token for token in ids if _is_whole_word(token)), key=ids.__getitem__)
    further = [word for word in data_lines("minilm-words.txt") if word not in ids]
    phrases = [word.replace("_", " ") for word in further]
    pieces = tokenizer.encode_batch(phrases, add_special_tokens=False)
    pooled = [table[word.ids].mean(axis=0, dtype=np.float64) for word in pieces]
    vectors = np.vstack([table[[ids[token] for token in whole]], pooled])
    return Embedding.from_array(whole + further, vectors, name="minilm")


def _is_whole_word(token: str) -> bool:
    """Not a continuation (`##ing`), a marker (`[CLS]`), a symbol or a foreign script's letter."""
    return token.isalnum() and (len(token) > 1 or token.isascii())


def split_revision(name: str) -> tuple[str, str | None]:
    """`OWNER/REPO@REVISION` names a branch, a tag or a commit. A `/` in it is written `%2F`."""
    repository, _, revision = name.partition("@")
    return repository, unquote(revision) or None


@contextmanager
def explained(what: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Releases of the client use different HTTP libraries.
        causes = (error, error.__cause__)
        if any(isinstance(cause, GatedRepoError) for cause in causes):
            remedy = "It is gated: accept its terms on its page, then run `hf auth login`."
        elif any(isinstance(cause, RevisionNotFoundError) for cause in causes):
            remedy = "It has no such revision. Check what follows the @."
        else:
            remedy = f"Check the name, the connection and any proxy, or {remedy}."
        # The error's own text may quote a proxy's password.
        raise UnslantError(
            f"Cannot download {what} from the Hugging Face hub ({type(error).__name__}). {remedy}"
        ) from error
