"""The keywords of a search audit."""

from collections.abc import Sequence
from typing import TypedDict

from unslant.core.files import PathLike
from unslant.inputs.given import TableLike
from unslant.lexicon.selection import Names
from unslant.models.sources.opening import SourceLike


class LearningOptions(TypedDict, total=False):
    """The keywords that a fix shares with a search audit."""

    documents: TableLike | None
    names: TableLike | None
    swaps: TableLike | None
    signals: Names | None
    query_prefix: str
    document_prefix: str
    seed: int


class TextOptions(LearningOptions, total=False):
    """The keywords that decide which texts a search audit needs."""

    queries: TableLike | None
    qrels: TableLike | None
    passes: int
    group_by: str | Sequence[str] | None
    top: int
    sample: int
    chunk: int
    overlap: int


class SearchOptions(TextOptions, total=False):
    keyword: bool
    mask: bool
    reranker: SourceLike | None
    rerank_depth: int
    vectors: TableLike | None
    texts: TableLike | None
    rewrites: PathLike | None
    keep_text: bool
    cache: bool
    words: bool
    minutes: float | None
