"""Running the same rounds on several searches, side by side and within one limit of time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np

from unslant.core import progress
from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats
from unslant.models.encoding.ranker import PrefixedRanker, Ranker
from unslant.models.encoding.retrievers import UserSearch
from unslant.models.sources.source import Source
from unslant.search import cautions
from unslant.search.design import Design
from unslant.search.export import ExportedVectors
from unslant.search.figures import look_up
from unslant.search.kinds import MOST_PASSES, SearchSizes
from unslant.search.people.details import Subjects
from unslant.search.pipeline import Pipeline
from unslant.search.ranking import NONE, Block, Corpus, Searcher
from unslant.search.reading import Reader, Tested
from unslant.search.rounds import Played, Rounds, first_pass
from unslant.search.stored import are_its_own, stored_scores
from unslant.search.timing import FEWEST_REWRITTEN, PLANNED_SHARE, Clock, OutOfTime
from unslant.vectors.stores.reading import VectorFile

MAX_PAIRS = 5_000_000
"""For a ranker that reads every document again for each query."""
USUAL_PASSES = 2
"""A kind that is not settled gets these however long they take, unless there is a limit."""
_SECONDS_FOR_MORE = 120
_LOOKUPS = 50
_COSTLY_LOOKUPS = 12
"""A cross-encoder reads every pair of a name and a document."""


class Side(NamedTuple):
    name: str
    source: Source
    role: Literal["before", "after", "baseline", "compared"]
    fixes: tuple[str, ...] = ()
    masks: Subjects | None = None


@dataclass(frozen=True)
class SideBySide:
    sides: Sequence[Side]
    """The first is the base."""
    design: Design
    pipeline: Pipeline
    clock: Clock
    vectors: VectorFile | None
    sizes: SearchSizes
    passes: int | None
    """The most. With None, time decides."""

    @property
    def _most_passes(self) -> int:
        """A service charges for each text, so it gets more passes only if time was allowed."""
        rankers = (*(side.source.ranker for side in self.sides), self.pipeline.reranker)
        is_paid = any(ranker and ranker.profile.is_remote for ranker in rankers)
        return self.passes or (USUAL_PASSES if is_paid and not self.clock.minutes else MOST_PASSES)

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
                encoder.check_order(design, pipeline, self._most_passes)
            if ranker.profile.reads_pairs and (pairs := queries * count * pieces) > MAX_PAIRS:
                raise UnslantError(
                    f"{ranker.name} would read {pairs:,.0f} pairs of a query and a document, and "
                    f"the limit is {MAX_PAIRS:,}. Give it as --reranker, after an encoder."
                )
            read = 0 if self.vectors and side is self.sides[0] else count
            versions = design.most_versions(self._most_passes)
            _announce(ranker, queries, pieces * (read + versions + 2 * _LOOKUPS))
        if pipeline.reranker:
            yield from cautions.about_the_ranker(pipeline.reranker, design, ("", ""), texts)
            rounds = self._most_passes * design.rounds_a_pass + design.control_rounds + 2
            _announce(pipeline.reranker, queries, pipeline.depth * rounds * len(self.sides))

    def least_seconds(self) -> float:
        """An estimate for the smallest audit of the first side."""
        design = self.design
        once, fixed, scaled = self._searcher(self.sides[0], design).cost(design.pilot(1))
        share = min(1, FEWEST_REWRITTEN / min(design.sample, len(design.given.fixed)))
        return float(once + design.rounds_a_pass * (fixed + share * scaled))

    def measure(self, keep_text: bool) -> tuple[list[Tested], list[str], int]:
        """The results, warnings, and the number of passes."""
        readers, lookups = zip(*self._first_passes(), strict=True)
        passes = self._settle(readers)
        results: list[Tested] = []
        for side, reader, found in zip(self.sides, readers, lookups, strict=True):
            base = results[0] if results else None
            results.append(reader.read(found, base, keep_text, role=side.role, fixes=side.fixes))
        warnings = [said for each in readers for said in cautions.about_the_rounds(each.rounds)]
        return results, warnings, passes

    def _first_passes(self) -> Iterator[tuple[Reader, Floats]]:
        """Each side's, with its lookups. Its share of the time goes by its estimated cost."""
        design, count = self.design, self.design.rounds_a_pass
        masked = {masks: design.masked(masks) for masks in {s.masks for s in self.sides} if masks}
        designs = [masked[side.masks] if side.masks else design for side in self.sides]
        searches = list(map(self._searcher, self.sides, designs))
        costs = np.array([s.cost(own.pilot()) for s, own in zip(searches, designs, strict=True)])
        whole = min(design.sample, len(design.given.fixed))
        further = count * ((self.passes or USUAL_PASSES) - 1)
        sample = self.clock.plan(costs.sum(axis=0), count, design.control_rounds, further, whole)
        shares = costs @ [1, count, count * sample / whole] + 1
        relevant: Sequence[Iterable[int]] | None = design.relevant
        for n, (side, search, own) in enumerate(zip(self.sides, searches, designs, strict=True)):
            clock = self.clock.share(shares[n] / shares[n:].sum())
            given = own.ranked(search, own.given)
            relevant = relevant or [ranking.keys[: design.top] for ranking in given]
            rounds = first_pass(partial(Rounds, search, own, given, relevant), sample, clock)
            has_time = bool(rounds.control or not design.control_rounds) and clock.left > 0
            wanted = [place for some in relevant for place in some] if has_time else []
            yield Reader(rounds, self.sizes), self._look_up(side, own, wanted)

    def _settle(self, readers: Sequence[Reader]) -> int:
        """Add passes to each signal that is not settled, for as long as there is time.

        All sides go in step, so that one number of passes says what was done.
        """
        clock, self.clock.is_strict = self.clock, False
        unsettled = [(reader, played) for reader in readers for played in reader.rounds.signals]
        for done in range(1, self._most_passes):
            # Each look is a chance of a false claim, so there is one only when the passes double.
            if done.bit_count() == 1:
                unsettled = [both for both in unsettled if not Reader.is_settled(*both)]
            if done == USUAL_PASSES and not (clock.minutes or self.passes):
                clock = Clock(_SECONDS_FOR_MORE / 60)
            if not (unsettled and _another_pass(unsettled, done, clock)):
                return done
        return self._most_passes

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


def _another_pass(unsettled: Sequence[tuple[Reader, Played]], done: int, clock: Clock) -> bool:
    """Whether it was finished in time. If not, none of it counts."""
    if sum(played.seconds for _, played in unsettled) > PLANNED_SHARE * clock.left:
        return False
    count = sum(played.assignment.group_count for _, played in unsettled)
    rounds = chain.from_iterable(reader.rounds.another_pass(each) for reader, each in unsettled)
    with progress.step(f"Pass {done + 1}, for the answers that are not settled") as report:
        for number, _ in enumerate(rounds, start=1):
            report(number / count)
            if clock.left < 0 and number < count:
                for _, played in unsettled:
                    del played.passes[done:]
                return False
    return True


def _announce(ranker: Ranker, queries: int, texts: float) -> None:
    if ranker.profile.is_remote:
        pairs = queries * texts + _LOOKUPS**2
        count = pairs if ranker.profile.reads_pairs else queries + texts
        progress.tell(
            f"Up to {count:,.0f} texts will be sent to {ranker.name}, less those in the cache."
        )
