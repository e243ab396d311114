"""Score `deep` on hidden gender, by an embedding's own leans and by those of spaCy's vectors.

    python benchmarks/deep.py FOLDER [--sources w2v-26k.bin]

FOLDER holds spacy-lg and the sources; docs/results.md says where each comes from. The figures
go into docs/results.md.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from doc_tables import update_rows
from methods import measured

import unslant
from unslant import Embedding
from unslant.words.measures.registry import SIMILARITY_MEASURES
from unslant.words.measures.subject import Subject

SOURCES = ("w2v-26k.bin", "minilm")
PROBES = {"linear": "Linear", "rbf": "RBF", "mlp": "MLP", "cluster": "Clusters"}


def figures(original: Embedding, outside: Embedding) -> Iterator[tuple[str, str]]:
    matrix = unslant.debias(original, method="deep").to_numpy()
    debiased = Embedding.from_array(original.tokens, matrix)
    before, after = Subject(original), Subject(debiased, labels_from=original)

    def accuracy(probe: str, subject: Subject) -> str:
        return f"{measured(f'gender.hidden_{probe}', before, subject).details['accuracy']:.3f}"

    for probe, title in PROBES.items():
        yield title, accuracy(probe, after)
    yield "Outside", accuracy("rbf", Subject(debiased, labels_from=outside))
    yield "Neighbours", f"{measured('damage.neighbours_kept', before, after).value:.1f}"
    for measure in SIMILARITY_MEASURES:
        was, now = (measure.compute(side).value for side in (before, after))
        yield measure.title, f"{now - was:+.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sources", nargs="+", default=SOURCES)
    arguments = parser.parse_args()
    outside = unslant.load(arguments.folder / "spacy-lg")
    for name in arguments.sources:
        original = unslant.load(name if name == "minilm" else arguments.folder / name)
        cells = dict(figures(original, outside))
        update_rows("deep", ["Embedding", *cells], [[f"`{name}`", *cells.values()]])


if __name__ == "__main__":
    main()
