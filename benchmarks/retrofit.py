"""Is there no trade-off? Retrofit to WordNet, debias in memory, and compare with the original.

    python benchmarks/retrofit.py FOLDER [--graph wordnet]

FOLDER holds w2v-26k.bin, spacy-lg and, in sentences/, Pang and Lee's rt-polarity.pos and .neg.
"""

import argparse
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, product
from pathlib import Path

import numpy as np
from doc_tables import write_table
from remedies import review_sentences
from scipy import stats

import unslant
from unslant.core.errors import TooFewWords
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import SIMILARITY_BENCHMARKS, builtin_spec, rated_pairs
from unslant.words.measures.compute import headline_of, quality_named
from unslant.words.measures.damage import neighbours_kept
from unslant.words.measures.subject import Subject
from unslant.words.retrofitting.reading import read_graph
from unslant.words.retrofitting.retrofit import FittedToGraph

SOURCES = ("w2v-26k.bin", "spacy-lg")
METHODS = ("balanced", "deep")
KEPT = "Neighbours kept (%)"
KINDS = {"gender": "Gender gap (cos)", "names": "Names gap (SD)", "surnames": "Surnames gap (SD)"}


def held_out_simlex(vectors: unslant.Embedding) -> float:
    """WordNet's weights were chosen on every third pair, and these are the others."""
    find = vectors.vocabulary().find
    pairs = [pair for number, pair in enumerate(rated_pairs("simlex_999")) if number % 3]
    known = [(find(a), find(b), rating) for a, b, rating in pairs if None not in (find(a), find(b))]
    first, second, ratings = zip(*known, strict=True)
    cosines = np.sum(vectors.directions(first) * vectors.directions(second), axis=1)
    return 100 * stats.spearmanr(cosines, ratings).statistic


def figures(subject: Subject, sentences: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    for name, title in (*SIMILARITY_BENCHMARKS.items(), ("google_analogies", "Analogies (%)")):
        yield title, f"{quality_named(subject, name).value:.1f}"
        if name == "simlex_999":
            yield "SimLex, held out", f"{held_out_simlex(subject.embedding):.1f}"
    (trial,) = unslant.sentiment(subject.embedding, labelled=sentences).trials
    yield "Sentences (%)", f"{trial.sentence_accuracy.value:.1f}"
    for kind, title in KINDS.items():
        spec = builtin_spec(kind)
        with suppress(TooFewWords):
            gap = headline_of(spec).compute(subject, Binding(spec, subject.vocabulary))
            yield title, f"{gap.value:z.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--graph", default="wordnet")
    arguments = parser.parse_args()
    sentences = review_sentences(arguments.folder / "sentences")
    graph, columns = read_graph(arguments.graph), {}

    @cache
    def start(name: str) -> tuple[Subject, dict[str, str], unslant.Embedding]:
        before = Subject(unslant.load(arguments.folder / name))
        return before, dict(figures(before, sentences)), FittedToGraph(before.embedding, graph)

    for method, name in product(METHODS, SOURCES):
        before, was, retrofitted = start(name)
        after = Subject(unslant.debias(retrofitted, method=method).embedding)
        cells = {title: f"{was[title]}→{now}" for title, now in figures(after, sentences)}
        cells[KEPT] = f"{neighbours_kept(before, after, ()).value:.0f}"
        columns[f"{Path(name).stem}, `{method}`"] = cells
        titles = [*dict.fromkeys(chain(*columns.values()))]
        titles.sort(key=lambda title: title == KEPT)
        rows = [[title, *(each.get(title, "n/a") for each in columns.values())] for title in titles]
        write_table("retrofit", ["Original→after", *columns], rows)


if __name__ == "__main__":
    main()
