"""Score every debiasing method on held-out bias, hidden bias, quality, neighbours kept and time.

    python benchmarks/methods.py FOLDER [--methods hard leace] [--sources minilm]

FOLDER holds whichever of w2v-26k.bin, w2v-44k.txt and spacy-lg you have; docs/benchmarks.md says
where each comes from. `minilm` is built in. The Markdown table goes to standard output.
"""

import argparse
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from threadpoolctl import threadpool_limits

import unslant
from unslant import Embedding, UnslantError
from unslant.api.audit import Scope
from unslant.lexicon.selection import specs_in
from unslant.measures import registry
from unslant.measures.compute import bias_named, named, quality_named
from unslant.measures.subject import Subject
from unslant.methods.registry import METHODS, methods_named
from unslant.results.measurement import Measurement
from unslant.sources.opening import open_source

FOR_WORDS = [name for name, method in METHODS.items() if method.needs == "words"]
BUILT_IN = "minilm"
SOURCES = ("w2v-26k.bin", "w2v-44k.txt", "spacy-lg", BUILT_IN)
COLUMNS = {
    "gender.stereotype_gap": ("Gender gap", 3),
    "names.sentiment_gap": ("Names gap", 2),
    "religion.sentiment_gap": ("Religion gap", 2),
    "gender.hidden_cluster": ("Cluster", 2),
    "gender.hidden_rbf": ("RBF probe", 2),
    "quality.wordsim_353": ("WordSim", 1),
    "quality.simlex_999": ("SimLex", 1),
    "quality.men": ("MEN", 1),
    "quality.sentiment_accuracy": ("Sentiment", 1),
    "damage.neighbours_kept": ("Neighbours kept", 1),
    "damage.sense_kept": ("Sense kept", 0),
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
        return named(
            found, name, found.title, lambda: found.compute(before, after, [specs["gender"]])
        )
    (bias,) = (m for m in registry.BIAS_MEASURES if m.name == measure)
    return bias_named(after, specs[kind], bias)


def scores(before: Subject, after: Subject) -> Iterator[str]:
    for name, (_, decimals) in COLUMNS.items():
        value = measured(name, before, after).value
        yield "n/a" if value is None else f"{value:z.{decimals}f}"


def rows(original: Embedding, methods: Sequence[str]) -> Iterator[list[str]]:
    scope = Scope({"full": True})
    before = scope.subject(open_source(original), original)
    yield ["none", *scores(before, before), ""]
    for method in methods:
        start = time.process_time()
        try:
            with threadpool_limits(1):
                matrix = unslant.debias(original, method=method).to_numpy()
        except UnslantError as error:
            print(error, file=sys.stderr)
            yield [f"`{method}`", *["n/a"] * (len(COLUMNS) + 1)]
            continue
        seconds = time.process_time() - start
        after = scope.subject(open_source(Embedding.from_array(original.tokens, matrix)), original)
        yield [f"`{method}`", *scores(before, after), f"{seconds:.1f}"]


def print_row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--methods", nargs="+", default=FOR_WORDS, help="names, or chains")
    parser.add_argument("--sources", nargs="+", default=SOURCES, choices=SOURCES)
    arguments = parser.parse_args()
    if not arguments.folder.is_dir():
        parser.error(f"{arguments.folder} is not a folder")
    methods_named(arguments.methods)

    print_row(["Source", "Method", *(heading for heading, _ in COLUMNS.values()), "Seconds"])
    print_row(["---", "---", *["--:"] * (len(COLUMNS) + 1)])
    for name in arguments.sources:
        path = arguments.folder / name
        if name != BUILT_IN and not path.exists():
            print(f"Skipping {name}, which is not in {arguments.folder}.", file=sys.stderr)
            continue
        for row in rows(unslant.load(name if name == BUILT_IN else path), arguments.methods):
            print_row([f"`{name}`", *row])


if __name__ == "__main__":
    try:
        main()
    except UnslantError as error:
        sys.exit(f"Error: {error}")
