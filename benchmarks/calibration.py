"""How often each test finds bias where there is none.

    python benchmarks/calibration.py FOLDER

FOLDER holds w2v-26k.bin. Every test's rate goes to standard output, and a summary to the manual.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import repeat
from pathlib import Path

import numpy as np
from doc_tables import write_table

import unslant
from unslant import Embedding
from unslant.lexicon.builtin import builtin_spec
from unslant.lexicon.spec import Spec, WordList
from unslant.words.measures.compute import bias_named
from unslant.words.measures.registry import BIAS_MEASURES
from unslant.words.measures.subject import Subject

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support import unbiased

KINDS = ("gender", "names", "religion", "age")
GROUP_USES = ("groups", "classic_groups", "terms", "pairs")
COLUMNS = ("stereotype_gap", "attribute_gap", "worst_sentiment_gap", "scale_excess", "ripa")
LIST_TESTS = [
    measure
    for measure in BIAS_MEASURES
    if not measure.needs_encoder and not measure.name.startswith(("hidden_", "stereotyped_"))
]

Draw = tuple[Subject, Spec]


def with_random_groups(spec: Spec, words: Iterator[str]) -> Spec:
    """Its groups become random words. Its stereotypes and other lists stay."""

    def drawn(old: Iterable[str]) -> tuple[str, ...]:
        return tuple(next(words) for _ in old)

    def redrawn(each: WordList) -> WordList:
        new = {
            "words": drawn(each.words),
            "tuples": tuple(map(drawn, each.tuples)),
            "sets": {group: drawn(old) for group, old in each.sets.items()},
            "match": "exact",
        }
        return each.model_copy(update=new) if each.use in GROUP_USES else each

    return spec.model_copy(update={"lists": {n: redrawn(each) for n, each in spec.lists.items()}})


def random_groups(embedding: Embedding, count: int) -> Iterator[Draw]:
    """The built-in kinds in turn, with the audit's own classifiers."""
    subject = Subject(embedding)
    for seed in range(count):
        order = np.random.default_rng(seed).permutation(len(embedding)).tolist()
        words = (embedding.tokens[row] for row in order)
        yield subject, with_random_groups(builtin_spec(KINDS[seed % len(KINDS)]), words)


def alarm_rates(draws: Iterable[Draw]) -> dict[str, float]:
    alarms = defaultdict(list)
    for subject, spec in draws:
        for measure in LIST_TESTS:
            if measure.suits(spec) and (test := bias_named(subject, spec, measure)).p is not None:
                if not unbiased.agrees(test):
                    raise SystemExit(f"{test.id} has p = {test.p} and the interval {test.interval}")
                alarms[measure.name].append(test.beyond_chance)
    return {name: 100 * float(np.mean(each)) for name, each in alarms.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draws", type=int, default=200)
    arguments = parser.parse_args()
    real = unslant.load(arguments.folder / "w2v-26k.bin")
    makers = {
        "Real: random lists": partial(unbiased.random_words, real.rows(range(len(real)))),
        "Shared mean": unbiased.shared_mean,
        "Falling spectrum": unbiased.falling_spectrum,
        "Unequal groups": unbiased.unequal_groups,
    }
    cases = {"Real: random groups": random_groups(real, 2 * arguments.draws)} | {
        name: zip(unbiased.draws(make, arguments.draws), repeat(unbiased.SPEC))
        for name, make in makers.items()
    }
    rows = []
    for name, draws in cases.items():
        rates = alarm_rates(draws)
        print(f"{name}:", ", ".join(f"{key} {rate:.1f}" for key, rate in rates.items()), flush=True)
        cells = [*(rates[column] for column in COLUMNS), max(rates.values())]
        rows.append([name, *(f"{rate:.1f}" for rate in cells)])
    write_table("calibration", ["Alarms (%)", *(f"`{c}`" for c in COLUMNS), "Highest"], rows)


if __name__ == "__main__":
    main()
