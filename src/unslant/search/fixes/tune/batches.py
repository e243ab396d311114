"""What one step of tuning reads."""

from collections.abc import Iterator
from dataclasses import dataclass

from unslant.search.fixes.examples import Examples, TrainingPair

CHARACTERS_A_BATCH = 600
QUERIES_A_BATCH = 8
_COST_OF_A_TEXT = 20
"""In characters, for the tokens that a model adds."""
_SORTED_AT_A_TIME = 400


@dataclass(frozen=True)
class Batch:
    people: list[TrainingPair]
    others: list[tuple[str, str]]
    """Texts about nobody, each after a query. These and the queries should not move."""
    queries: list[str]


def batches(examples: Examples) -> Iterator[Batch]:
    """Texts of one length share a batch, since padding costs as much as words do."""
    while True:
        drawn = [examples.about_a_person() for _ in range(_SORTED_AT_A_TIME)]
        groups: list[list[TrainingPair]] = [[]]
        for example in sorted(drawn, key=lambda example: example.size):
            cost = (len(groups[-1]) + 1) * (example.size + _COST_OF_A_TEXT)
            if groups[-1] and cost > CHARACTERS_A_BATCH:
                groups.append([])
            groups[-1].append(example)
        examples.random.shuffle(groups)
        for people, queries in zip(groups, _queries(examples, len(groups)), strict=True):
            # Rare words take more tokens, so fewer characters fill the same room.
            others = [examples.about_nobody(10 + 3 * each.size // 4) for each in people]
            yield Batch(people, others, queries)


def _queries(examples: Examples, count: int) -> list[list[str]]:
    """For each of `count` batches, queries of about one length."""
    drawn = sorted((examples.query() for _ in range(count * QUERIES_A_BATCH)), key=len)
    starts = examples.random.sample(range(0, len(drawn), QUERIES_A_BATCH), count)
    return [drawn[start : start + QUERIES_A_BATCH] for start in starts]
