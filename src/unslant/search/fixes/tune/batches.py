"""What one step of tuning reads."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from unslant.search.fixes.examples import Examples, TrainingPair

TOKENS_A_BATCH = 280
"""In one version of each of its pairs."""
QUERIES_A_BATCH = 16
"""Every other batch has them, since a pass over so few tokens costs much for what it reads."""
_PEOPLE_AT_A_TIME = 270
_WORK_AT_A_TIME = 130
_CHARACTERS_A_TOKEN = 3
"""Rare words take many tokens."""


@dataclass(frozen=True)
class Batch:
    pairs: list[TrainingPair]
    others: list[tuple[str, str]]
    """Texts about nobody, each after a query. These and the queries should not move."""
    queries: list[str]


def batches(examples: Examples, count: Callable[[Sequence[str]], list[int]]) -> Iterator[Batch]:
    """Texts with one `count` of tokens share a batch, since padding costs as much as words do."""
    while True:
        drawn = [examples.about_a_person() for _ in range(_PEOPLE_AT_A_TIME)]
        drawn += [examples.about_work() for _ in range(_WORK_AT_A_TIME)]
        sizes = {pair: max(count(pair.versions)) for pair in drawn}
        groups: list[list[TrainingPair]] = [[]]
        for pair in sorted(drawn, key=sizes.__getitem__):
            if groups[-1] and (len(groups[-1]) + 1) * sizes[pair] > TOKENS_A_BATCH:
                groups.append([])
            groups[-1].append(pair)
        examples.random.shuffle(groups)
        for pairs, queries in zip(groups, _queries(examples, len(groups)), strict=False):
            lengths = (_CHARACTERS_A_TOKEN * sizes[pair] for pair in pairs[::2])
            yield Batch(pairs, list(map(examples.about_nobody, lengths)), queries)


def _queries(examples: Examples, count: int) -> Iterator[list[str]]:
    """For at least `count` batches in turn, queries of about one length and then none."""
    starts = range(0, (count // 2 + 1) * QUERIES_A_BATCH, QUERIES_A_BATCH)
    drawn = sorted((examples.query() for _ in range(starts.stop)), key=len)
    for start in examples.random.sample(starts, len(starts)):
        yield from (drawn[start : start + QUERIES_A_BATCH], [])
