"""Running the same rounds on several searches, side by side and within one limit of time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats
from unslant.core.progress import tell
from unslant.models.encoding.ranker import PrefixedRanker, Ranker
from unslant.models.encoding.retrievers import UserSearch
from unslant.models.sources.source import Source
from unslant.search import cautions
from unslant.search.design import Design
from unslant.search.export import ExportedVectors
from unslant.search.figures import look_up
from unslant.search.pipeline import Pipeline
from unslant.search.ranking import NONE, Block, Corpus, Searcher
from unslant.search.reading import Role, Tested, measure_rounds
from unslant.search.rounds import Rounds, run_rounds
from unslant.search.stored import are_its_own, stored_scores
from unslant.search.timing import FEWEST_REWRITTEN, Clock, OutOfTime
from unslant.vectors.stores.reading import VectorFile

MAX_PAIRS = 5_000_000
"""For a ranker that reads every document again for each query."""
_LOOKUPS = 50
_COSTLY_LOOKUPS = 12
"""A cross-encoder reads every pair of a name and a document."""


class Side(NamedTuple):
    name: str
    source: Source
    role: Role
    masks: bool = False


@dataclass(frozen=True)
class SideBySide:
    sides: Sequence[Side]
    """The first is the base."""
    design: Design
    pipeline: Pipeline
    clock: Clock
    vectors: VectorFile | None

    def check(self) -> Iterator[str]:
        """Yields warnings, and says what will be sent to a service, before any work is done."""
        design, pipeline, some = self.design, self.pipeline, cautions.some_texts(self.design)
        texts = [piece for text in some for piece in pipeline.pieces(text)]
        # A longer name may give a document one more chunk.
        pieces = len(texts) / len(some) + bool(pipeline.chunk)
        count, queries = len(design.given.fixed), len(design.collection.queries)
        for side in self.sides:
            ranker = side.source.ranker
            if side.role in ("before", "compared"):
                yield from cautions.about_the_ranker(ranker, design, pipeline.prefixes, texts)
            if isinstance(encoder := getattr(side.source, "encoder", None), ExportedVectors):
                encoder.check_order(design, pipeline)
            if ranker.profile.reads_pairs and (pairs := queries * count * pieces) > MAX_PAIRS:
                raise UnslantError(
                    f"{ranker.name} would read {pairs:,.0f} pairs of a query and a document, and "
                    f"the limit is {MAX_PAIRS:,}. Give it as --reranker, after an encoder."
                )
            read = 0 if self.vectors and side is self.sides[0] else count
            _announce(ranker, queries, pieces * (read + design.most_versions + 2 * _LOOKUPS))
        if pipeline.reranker:
            yield from cautions.about_the_ranker(pipeline.reranker, design, ("", ""), texts)
            _announce(pipeline.reranker, queries, pipeline.depth * 2 * (design.group_count + 1))

    def least_seconds(self) -> float:
        """An estimate for the smallest audit of the first side."""
        design = self.design
        once, fixed, scaled = self._searcher(self.sides[0], design).cost(design.pilot(1))
        share = min(1, FEWEST_REWRITTEN / min(design.sample, len(design.given.fixed)))
        return float(once + design.group_count * (fixed + share * scaled))

    def measure(self, keep_text: bool) -> tuple[list[Tested], list[str]]:
        """The results, and warnings. A side's share of the time goes by its estimated cost."""
        design, count = self.design, self.design.group_count
        designs = [design.masked() if side.masks else design for side in self.sides]
        searches = list(map(self._searcher, self.sides, designs))
        costs = np.array([s.cost(own.pilot()) for s, own in zip(searches, designs, strict=True)])
        whole = min(design.sample, len(design.given.fixed))
        sample = self.clock.plan(costs.sum(axis=0), count, count * design.has_control, whole)
        shares = costs @ [1, count, count * sample / whole] + 1
        results: list[Tested] = []
        warnings: list[str] = []
        relevant: Sequence[Iterable[int]] | None = design.relevant
        for n, (side, search, own) in enumerate(zip(self.sides, searches, designs, strict=True)):
            clock = self.clock.share(shares[n] / shares[n:].sum())
            given = own.ranked(search, own.given)
            relevant = relevant or [ranking.keys[: design.top] for ranking in given]
            rounds = run_rounds(partial(Rounds, search, own, given, relevant), sample, clock)
            warnings += cautions.about_the_rounds(rounds)
            has_time = bool(rounds.control or not design.has_control) and clock.left > 0
            wanted = [place for some in relevant for place in some] if has_time else []
            lookups = self._look_up(side, own, wanted)
            base = results[0] if results else None
            results.append(measure_rounds(rounds, lookups, side.role, base, keep_text))
        return results, warnings

    def _searcher(self, side: Side, design: Design) -> Searcher:
        stored: Callable[[], Iterable[Block]] | None = None
        collection = design.collection
        if vectors := self.vectors:
            ranker = PrefixedRanker(side.source.ranker, self.pipeline.prefixes, side.name)
            if are_its_own(vectors, ranker, collection):
                stored = partial(stored_scores, vectors, ranker, collection)
            elif side is self.sides[0]:
                raise UnslantError(
                    f"{vectors.name} does not hold the vectors that {ranker.name} gives these "
                    "documents. Check the model, --document-prefix and the order of the rows."
                )
        ids = collection.documents.ids
        return self.pipeline.searcher(side.source, side.name, ids, self.clock, stored)

    def _look_up(self, side: Side, design: Design, documents: list[int]) -> Floats:
        """It is the first stage that looks a name up."""
        profiles = (each.source.ranker.profile for each in self.sides)
        is_costly = any(p.reads_pairs and p.cacheable and not p.is_remote for p in profiles)
        names, named = design.lookups(documents, _COSTLY_LOOKUPS if is_costly else _LOOKUPS)
        if len(names) > 1:
            pipeline, ids = replace(self.pipeline, reranker=None), design.collection.documents.ids
            search = pipeline.searcher(side.source, side.name, ids, self.clock.share(1), None)
            # A user's own index may refuse so few documents, so it gets the others too.
            is_own = isinstance(side.source.ranker, UserSearch)
            others = design.given.fixed.without(named.keys) if is_own else NONE
            with suppress(OutOfTime):
                return look_up(search, Corpus(others, named).whole(), names, named.keys)
        return np.zeros(0)


def _announce(ranker: Ranker, queries: int, texts: float) -> None:
    if ranker.profile.is_remote:
        pairs = queries * texts + _LOOKUPS**2
        count = pairs if ranker.profile.reads_pairs else queries + texts
        tell(f"Up to {count:,.0f} texts will be sent to {ranker.name}, less those in the cache.")
