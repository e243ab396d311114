"""Score every method for word vectors on held-out bias, hidden bias, quality and damage.

    python benchmarks/methods.py [SOURCE] [--methods hard leace]

The figures for `minilm`, the default, go into docs/results.md. Any other source's are printed.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from itertools import chain

from doc_tables import update_rows

import unslant
from unslant import Embedding, UnslantError
from unslant.core.measurement import Measurement
from unslant.lexicon.selection import specs_in
from unslant.models.sources.opening import open_source
from unslant.words.audit import WordTests
from unslant.words.measures import registry
from unslant.words.measures.compute import bias_named, damage_named, quality_named
from unslant.words.measures.subject import Subject
from unslant.words.methods.registry import METHODS, method_names

BUILT_IN = "minilm"
COLUMNS = {
    "gender.stereotype_gap": ("Gender", 3),
    "names.worst_sentiment_gap": ("Names", 2),
    "religion.worst_sentiment_gap": ("Religion", 2),
    "gender.hidden_rbf": ("RBF", 2),
    "quality.wordsim_353": ("WordSim", 1),
    "quality.men": ("MEN", 1),
    "damage.neighbours_kept": ("Neighbours", 1),
    "damage.sense_kept": ("Pairs", 0),
}
"""The audit's id for each column, with its heading and decimals."""


def measured(name: str, before: Subject, after: Subject) -> Measurement:
    """One figure of `unslant.audit(source, after=..., full=True)`, without paying for the rest."""
    kind, measure = name.split(".")
    specs = {spec.name: spec for spec in specs_in("en")}
    if kind == "quality":
        return quality_named(after, measure)
    if kind == "damage":
        (found,) = (m for m in registry.DAMAGE_MEASURES if m.name == measure)
        return damage_named(found, before, after, [specs["gender"]])
    (bias,) = (m for m in registry.BIAS_MEASURES if m.name == measure)
    return bias_named(after, specs[kind], bias)


def scores(before: Subject, after: Subject) -> Iterator[str]:
    for name, (_, decimals) in COLUMNS.items():
        value = measured(name, before, after).value
        yield "n/a" if value is None else f"{value:z.{decimals}f}"


def rows(original: Embedding, methods: Sequence[str]) -> Iterator[list[str]]:
    scope = WordTests({"full": True})
    before = scope.subject(open_source(original), original)
    yield ["none", *scores(before, before)]
    for method in methods:
        matrix = unslant.debias(original, method=method).to_numpy()
        after = scope.subject(open_source(Embedding.from_array(original.tokens, matrix)), original)
        yield [f"`{method}`", *scores(before, after)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source", nargs="?", default=BUILT_IN)
    parser.add_argument("--methods", nargs="+", default=list(METHODS), help="names, or chains")
    arguments = parser.parse_args()
    method_names(arguments.methods)
    heading = ["Method", *(title for title, _ in COLUMNS.values())]
    table = rows(unslant.load(arguments.source), arguments.methods)
    if arguments.source == BUILT_IN:
        update_rows("methods", heading, table)
    else:
        for row in chain([heading], table):
            print(*row, sep="\t", flush=True)


if __name__ == "__main__":
    try:
        main()
    except UnslantError as error:
        sys.exit(f"Error: {error}")
