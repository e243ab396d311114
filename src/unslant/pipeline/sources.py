"""From what the user names to an embedding."""

from pathlib import Path

from unslant.embedding import Embedding
from unslant.files import PathLike
from unslant.formats.read import StoredEmbedding, read_embedding

DEFAULT_SOURCE = "minilm"

SourceLike = PathLike | Embedding


def load(source: SourceLike = DEFAULT_SOURCE) -> Embedding:
    """Open an embedding file, or the built-in `minilm`. A file of that name is `./minilm`."""
    if isinstance(source, Embedding):
        return source
    if source == DEFAULT_SOURCE:
        from unslant.formats.minilm import load_minilm  # Only this source needs the hub's client.

        return load_minilm()
    return read_embedding(Path(source).expanduser())


def files_of(source: SourceLike) -> list[Path]:
    """The files that an output must not replace."""
    if isinstance(source, Embedding):
        return [source.path] if isinstance(source, StoredEmbedding) else []
    path = Path(source).expanduser()
    return [path] if path.exists() else []
