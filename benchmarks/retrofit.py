"""Is there no trade-off? Retrofit to WordNet, debias, and audit against the original.

    python benchmarks/retrofit.py FOLDER [--graph wordnet]

FOLDER holds w2v-26k.bin, spacy-lg and, in sentences/, Pang and Lee's rt-polarity.pos and .neg.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from doc_tables import write_table
from remedies import review_sentences
from scipy import stats

import unslant
from unslant.lexicon.builtin import SIMILARITY_BENCHMARKS, rated_pairs

SOURCES = ("w2v-26k.bin", "spacy-lg")
METHODS = ("balanced", "deep")
KINDS = {"gender": "Gender gap (cos)", "names": "Names gap (SD)", "surnames": "Surnames gap (SD)"}


def held_out_simlex(vectors: unslant.Embedding) -> float:
    """WordNet's weights were chosen on every third pair, and these are the others."""
    find = vectors.vocabulary().find
    pairs = [pair for number, pair in enumerate(rated_pairs("simlex_999")) if number % 3]
    known = [(find(a), find(b), rating) for a, b, rating in pairs if None not in (find(a), find(b))]
    first, second, ratings = zip(*known, strict=True)
    cosines = np.sum(vectors.directions(first) * vectors.directions(second), axis=1)
    return 100 * stats.spearmanr(cosines, ratings).statistic


def figures(
    reading: unslant.Reading, vectors: unslant.Embedding, sentences: list[tuple[str, str]]
) -> Iterator[tuple[str, str]]:
    for name, title in (*SIMILARITY_BENCHMARKS.items(), ("google_analogies", "Analogies (%)")):
        yield title, f"{reading[f'quality.{name}'].value:.1f}"
        if name == "simlex_999":
            yield "SimLex, held out", f"{held_out_simlex(vectors):.1f}"
    (trial,) = unslant.sentiment(vectors, labelled=sentences).trials
    yield "Sentences (%)", f"{trial.sentence_accuracy.value:.1f}"
    gaps = {each.kind: each.value for each in reading.measurements if each.headline}
    for kind, title in KINDS.items():
        yield title, "n/a" if gaps[kind] is None else f"{gaps[kind]:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--graph", default="wordnet")
    arguments = parser.parse_args()
    sentences = review_sentences(arguments.folder / "sentences")
    heading, table = ["Original→after"], {}
    for name in SOURCES:
        original, was = unslant.load(arguments.folder / name), None
        for method in METHODS:
            with tempfile.TemporaryDirectory() as out:
                audit = unslant.run(original, out, graph=arguments.graph, method=method)
                copy = unslant.load(Path(out, audit.treatment.output))
                now = dict(figures(audit.after, copy, sentences))
            was = was or dict(figures(audit.before, original, sentences))
            cells = {
                title: "n/a" if v == "n/a" else f"{was[title]}→{v}" for title, v in now.items()
            }
            kept = next(each for each in audit.damage if each.measure == "neighbours_kept")
            cells["Neighbours kept (%)"] = f"{kept.value:.0f}"
            heading.append(f"{Path(name).stem}, `{method}`")
            for title, cell in cells.items():
                table.setdefault(title, [title]).append(cell)
            print(f"{name}, {method}: harms {audit.harms}", flush=True)
            for before, after in zip(
                audit.before.measurements, audit.after.measurements, strict=True
            ):
                if before.headline and after.value is not None:
                    print(f"  {before.id}: {before.value:.3f} to {after.value:.3f}", flush=True)
    write_table("retrofit", heading, table.values())


if __name__ == "__main__":
    main()
