"""Other libraries' objects, in and out: vectors, frames and live models. None is needed."""

import copy
import inspect
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol

import numpy as np

from unslant.core.embedding import BLOCK_ROWS, Embedding
from unslant.core.errors import UnslantError
from unslant.core.extras import optional
from unslant.core.linalg import Floats
from unslant.models.encoding.encoder import FunctionEncoder, TextEncoder, TextRole
from unslant.models.encoding.ranker import FunctionRanker, Ranker
from unslant.models.encoding.retrievers import USAGE, UserSearch, builds_a_search
from unslant.models.folders import ModelLocation
from unslant.vectors.formats.read_only import keys_and_rows


class _KeyedVectors(Protocol):
    index_to_key: list[Any]


class _Table(Protocol):
    @property
    def shape(self) -> tuple[int, ...]: ...


class _Model(Protocol):
    def encode(self, texts: list[str], /) -> Any: ...


class _Embeddings(Protocol):
    def embed_query(self, text: str, /) -> Any: ...


Foreign = _KeyedVectors | _Table | _Model | _Embeddings | Callable[..., Any]

_EMBEDDING_METHODS = (
    ("embed_documents", "embed_query"),  # LangChain
    ("get_text_embedding_batch", "get_query_embedding"),  # LlamaIndex
)
_INDEX_METHODS = ("as_retriever", "retrieve", "_get_relevant_documents", "add_documents")


class _TwoWayEncoder(FunctionEncoder):
    """An embeddings object, which has one method for documents and another for a query."""

    def __init__(self, of_documents: Any, of_query: Any, name: str) -> None:
        super().__init__(of_documents, name)
        self._of_queries = FunctionEncoder(lambda texts: list(map(of_query, texts)), name)

    def encode(self, texts: Sequence[str], role: TextRole = "text") -> Floats:
        return self._of_queries.encode(texts) if role == "query" else super().encode(texts)


def _embedding_methods(value: Any) -> list[Any]:
    found = ([getattr(value, name, None) for name in names] for names in _EMBEDDING_METHODS)
    return next(filter(all, found), [])


def _is_instance(value: object, module: str, name: str) -> bool:
    """An object cannot come from a library that nobody has imported."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _is_keyed_vectors(value: object) -> bool:
    return _is_instance(value, "gensim.models.keyedvectors", "KeyedVectors")


def _is_frame(value: object) -> bool:
    return _is_instance(value, "pandas", "DataFrame")


def saved_model(value: Any) -> ModelLocation | None:
    """A live model is saved by its own library, and then read as any folder is."""
    networks = ("SentenceTransformer", "CrossEncoder")
    is_network = any(_is_instance(value, "sentence_transformers", name) for name in networks)
    if not is_network and not _is_instance(value, "model2vec", "StaticModel"):
        return None
    scratch = TemporaryDirectory(prefix="unslant-")
    value.save_pretrained(scratch.name, **({"create_model_card": False} if is_network else {}))
    return ModelLocation(Path(scratch.name), f"The {type(value).__name__}", scratch=scratch)


def as_ranker(value: Any, name: str | None = None) -> Ranker | None:
    """A function that takes two arguments, a query and documents, ranks. So does one that takes
    documents and returns a search of them."""
    if isinstance(value, Ranker):
        return value
    if hasattr(value, "encode") or _embedding_methods(value):
        return None
    if not callable(value) and any(hasattr(value, method) for method in _INDEX_METHODS):
        raise UnslantError(
            f"{name or _name_of(value)} holds an index, and an audit never writes to yours. Give "
            f"a function in its place. {USAGE}"
        )
    if not callable(value):
        return None
    parameters = inspect.signature(value).parameters.values()
    required = [p for p in parameters if p.default is p.empty and p.kind < p.VAR_POSITIONAL]
    if len(required) == 2:
        return FunctionRanker(value, name or _name_of(value))
    return UserSearch(value, name or _name_of(value)) if builds_a_search(value) else None


def as_encoder(value: Any, name: str | None = None) -> TextEncoder | None:
    if isinstance(value, TextEncoder):
        return value
    if methods := _embedding_methods(value):
        return _TwoWayEncoder(methods[0], methods[1], name or _name_of(value))
    encode = getattr(value, "encode", value)
    return FunctionEncoder(encode, name or _name_of(value)) if callable(encode) else None


def _name_of(value: object) -> str:
    return getattr(value, "__name__", f"The {type(value).__name__}")


def as_embedding(value: Any) -> Embedding:
    """A copy of KeyedVectors, or of a frame indexed by token."""
    if _is_keyed_vectors(value):
        return Embedding.from_array(*keys_and_rows(value, "The KeyedVectors"), "The KeyedVectors")
    if _is_frame(value) and _has_tokens(value):
        tokens = list(value.index)
        return Embedding.from_array(tokens, _numbers(value, "The frame"), "The frame")
    raise UnslantError(
        f"This {type(value).__name__} gives no tokens with its vectors. Pass a path, "
        "KeyedVectors (a gensim model's `.wv`), a frame indexed by token, a model, "
        "or Embedding.from_array(tokens, vectors)."
    )


def as_bare_rows(value: Any) -> Embedding | None:
    """A matrix, or a frame with no words in its index, with row numbers standing for tokens."""
    if isinstance(value, np.ndarray | list) or (_is_frame(value) and not _has_tokens(value)):
        name = "The frame" if _is_frame(value) else "The matrix"
        numbers = _numbers(value, name)
        return Embedding.from_array(list(map(str, range(len(numbers)))), numbers, name)
    return None


def _has_tokens(frame: Any) -> bool:
    return any(isinstance(label, str) for label in frame.index)


def _numbers(value: Any, name: str) -> Floats:
    try:
        numbers = np.asarray(value, dtype=np.float32)
    except (ValueError, TypeError) as error:
        raise UnslantError(
            f"{name} must hold only numbers ({error}). Put a frame's tokens in its index."
        ) from error
    if numbers.ndim != 2:
        raise UnslantError(f"{name} has the shape {numbers.shape}. Give one row for each vector.")
    return numbers


def to_numpy(embedding: Embedding) -> Floats:
    matrix = np.empty((len(embedding), embedding.dimensions), dtype=np.float32)
    for number, (_, rows) in enumerate(embedding.blocks(BLOCK_ROWS)):
        matrix[number * BLOCK_ROWS :][: len(rows)] = rows
    return matrix


def to_gensim(embedding: Embedding) -> Any:
    """Of duplicate tokens the first is kept, as gensim's own loader does."""
    first: dict[str, int] = {}
    for row, token in enumerate(embedding.tokens):
        first.setdefault(token, row)
    matrix = to_numpy(embedding)
    vectors = matrix if len(first) == len(matrix) else matrix[list(first.values())]
    return _keyed_vectors(list(first), vectors)


def _keyed_vectors(keys: list[Any], vectors: Floats) -> Any:
    keyed = optional("gensim.models", "gensim", "A gensim result").KeyedVectors(vectors.shape[1])
    keyed.vectors, keyed.index_to_key = vectors, keys
    keyed.key_to_index = {key: index for index, key in enumerate(keys)}
    # gensim saves in order of count, and gives these stand-ins to a file that has none.
    keyed.expandos = {"count": np.arange(len(vectors), 0, -1)}
    return keyed


def to_pandas(embedding: Embedding) -> Any:
    pandas = optional("pandas", "pandas", "A pandas result")
    index = pandas.Index(embedding.tokens, dtype=object)
    return pandas.DataFrame(to_numpy(embedding), index=index, copy=False)


def like(given: Any, embedding: Embedding) -> Any:
    """An embedding as the kind of object that was given, with that object's labels and counts."""
    if _is_keyed_vectors(given):
        vectors = np.array(given.vectors, np.float32)  # Some rows may not be filled yet.
        vectors[[key is not None for key in given.index_to_key]] = to_numpy(embedding)
        keyed = _keyed_vectors(list(given.index_to_key), vectors)
        keyed.key_to_index, keyed.next_index = dict(given.key_to_index), given.next_index
        keyed.expandos |= copy.deepcopy(given.expandos)
        return keyed
    if _is_frame(given):
        rows = _at_precision_of(np.asarray(given), to_numpy(embedding))
        return sys.modules["pandas"].DataFrame(rows, given.index, given.columns, copy=False)
    if isinstance(given, np.ndarray | list):
        return _at_precision_of(np.asarray(given), to_numpy(embedding))
    return embedding


def _at_precision_of(given: np.ndarray, rows: Floats) -> Floats:
    """Float64 comes back as float64, and rows that did not move keep all their digits."""
    if given.dtype != np.float64:
        return rows
    return np.where((given.astype(np.float32) == rows).all(axis=1, keepdims=True), given, rows)
