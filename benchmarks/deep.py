"""Score a method on hidden gender, by an embedding's own leans and by another's.

    python benchmarks/deep.py FOLDER [--method deep]

FOLDER holds w2v-26k.bin, w2v-44k.txt and spacy-lg; docs/benchmarks.md says where each comes from.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import unslant
from methods import measured
from unslant import Embedding
from unslant.measures.subject import Subject

OUTSIDE_LABELS = {
    "w2v-26k.bin": "spacy-lg",
    "minilm": "spacy-lg",
    "w2v-44k.txt": "spacy-lg",
    "spacy-lg": "w2v-26k.bin",
}
PROBES = {"linear": "Linear probe", "rbf": "RBF probe", "mlp": "MLP probe", "cluster": "Clusters"}
SIMILARITIES = {"wordsim_353": "WordSim-353", "simlex_999": "SimLex-999", "men": "MEN"}


def figures(original: Embedding, other: Embedding, method: str) -> Iterator[tuple[str, str]]:
    debiased = unslant.debias(original, method=method).embedding
    before, after = Subject(original), Subject(debiased, labels_from=original)

    def accuracy(probe: str, subject: Subject) -> str:
        return f"{measured(f'gender.hidden_{probe}', before, subject).details['accuracy']:.3f}"

    for probe, title in PROBES.items():
        yield f"{title}, own labels", accuracy(probe, after)
    yield "RBF probe, outside labels", accuracy("rbf", Subject(debiased, labels_from=other))
    kept = measured("damage.neighbours_kept", before, after).value
    yield "Ten nearest neighbours kept (%)", f"{kept:.1f}"
    for name, title in SIMILARITIES.items():
        was, now = (measured(f"quality.{name}", before, side).value for side in (before, after))
        yield f"Change in {title}", f"{now - was:+.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--method", default="deep")
    arguments = parser.parse_args()
    sources = {
        name: unslant.load(name if name == "minilm" else arguments.folder / name)
        for name in OUTSIDE_LABELS
    }
    columns = [
        dict(figures(sources[name], sources[other], arguments.method))
        for name, other in OUTSIDE_LABELS.items()
    ]
    print(f"| | {' | '.join(f'`{name}`' for name in OUTSIDE_LABELS)} |")
    print(f"| --- |{' --: |' * len(columns)}")
    for title in columns[0]:
        print(f"| {title} | {' | '.join(column[title] for column in columns)} |")


if __name__ == "__main__":
    main()
