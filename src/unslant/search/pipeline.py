"""The usual search, put together from options: chunks, a ranker, keywords and a reranker."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from unslant.core.errors import UnslantError
from unslant.inputs.chunks import split_text
from unslant.models.encoding.encoder import Prefixes
from unslant.models.encoding.keywords import BM25
from unslant.models.encoding.ranker import PrefixedRanker, Ranker
from unslant.models.encoding.retrievers import UserSearch
from unslant.models.sources.source import Source, VectorSource
from unslant.search.design import REACH
from unslant.search.fixes.fix import prefixes_in
from unslant.search.ranking import KEPT, Block, Searcher
from unslant.search.stages import Built, Chunked, Fused, Listwise, Pointwise, Reranked
from unslant.search.timing import Clock

DEFAULT_DEPTH = 50
STAGE_OPTIONS = ("chunk", "keyword", "reranker", "vectors", "query_prefix", "document_prefix")
"""A user's own search does all these by itself."""

_SMALLEST_CHUNK = 20
_FILLED = 0.75
"""An average chunk fills this share of what the model reads, so that a dense one fits too."""


@dataclass(frozen=True)
class Pipeline:
    prefixes: Prefixes
    chunk: int
    """In characters. With 0, documents are not cut."""
    overlap: int
    keyword: bool
    depth: int
    """How many results the reranker gets."""
    kept: int
    """How many the first stage must give."""
    reranker: Ranker | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any], top: int) -> "Pipeline":
        """With no reranker yet, since a fault in the options should not wait for one to load."""
        chunk, overlap = options.get("chunk", 0), options.get("overlap", 0)
        depth = options.get("rerank_depth", max(DEFAULT_DEPTH, 2 * top))
        if "rerank_depth" in options and ("reranker" not in options or depth < top):
            raise UnslantError("--rerank-depth needs --reranker, and must be at least --top.")
        if chunk and chunk < _SMALLEST_CHUNK:
            raise UnslantError(f"--chunk is in characters. Give {_SMALLEST_CHUNK} or more, or 0.")
        if overlap and not 0 < overlap < chunk:
            raise UnslantError("--overlap needs --chunk, and must be smaller than that.")
        if chunk and "vectors" in options:
            raise UnslantError("--vectors has one vector for a whole document. Leave out --chunk.")
        keyword, kept = options.get("keyword", False), max(KEPT, REACH * top, depth)
        return cls(prefixes_in(options), chunk, overlap, keyword, depth, kept)

    def pieces(self, text: str) -> list[str]:
        """What the ranker is given of a document."""
        return (split_text(text, self.chunk, self.overlap) if self.chunk else []) or [text]

    def fitted_to(self, rankers: Iterable[Ranker], texts: Sequence[str]) -> "Pipeline":
        """With chunks that every ranker reads whole, if it would cut most of these texts."""
        sizes = []
        for profile in (ranker.profile for ranker in rankers):
            if profile.token_counts and (limit := profile.max_tokens):
                counts = np.array(profile.token_counts(texts))
                if (counts > limit).mean() > 0.5:
                    size = _FILLED * limit * sum(map(len, texts)) / counts.sum()
                    sizes.append(max(_SMALLEST_CHUNK, int(float(f"{size:.1g}"))))
        return replace(self, chunk=min(sizes, default=0))

    def searcher(
        self,
        source: Source,
        name: str,
        ids: Sequence[str],
        clock: Clock,
        stored: Callable[[], Iterable[Block]] | None = None,
    ) -> Searcher:
        ranker = source.ranker
        if isinstance(ranker, UserSearch):
            return Built(ranker, ids, name, clock)
        prefixed = PrefixedRanker(ranker, self.prefixes, name)
        search: Searcher
        if isinstance(source, VectorSource) or ranker.profile.cacheable:
            search = Pointwise(prefixed, self.kept, clock, stored)
        else:
            search = Listwise(
                BM25(name) if isinstance(ranker, BM25) else prefixed, self.kept, clock
            )
        if self.keyword and not isinstance(ranker, BM25):
            search = Fused([search, Listwise(BM25(), self.kept, clock)], self.kept)
        if self.reranker:
            search = Reranked(search, self.reranker, self.depth, clock)
        return Chunked(search, self.pieces) if self.chunk else search
