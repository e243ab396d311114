"""The sentiment classifier's remedies on Pang and Lee's 10,662 review sentences.

    python benchmarks/remedies.py FOLDER

FOLDER holds w2v-44k.txt and, in sentences/, their rt-polarity.pos and rt-polarity.neg.
"""

import argparse
from pathlib import Path

from doc_tables import write_table

import unslant
from unslant.inputs.sheet import read_lines

HEADING = ("Vectors", "Remedy", "Words (%)", "Sentences (%)", "Gap (SD)")


def review_sentences(folder: Path) -> list[tuple[str, str]]:
    return [
        (text, side)
        for side in ("pos", "neg")
        for text in read_lines(folder / f"rt-polarity.{side}", "text")
    ]


def cells(trial: unslant.Trial) -> list[str]:
    words, gap = trial.word_accuracy.value, trial.names_gap
    low, high = gap.interval or (0, 0)
    return [
        trial.name.partition(":")[0],
        "n/a" if words is None else f"{words:.1f}",
        f"{trial.sentence_accuracy.value:.1f}",
        "0 by construction" if gap.by_construction else f"{gap.value:.2f} ({low:.2f}-{high:.2f})",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    sentences, rows = review_sentences(folder / "sentences"), []
    for name, source in (("minilm", "minilm"), ("w2v-44k", folder / "w2v-44k.txt")):
        trials = unslant.sentiment(source, labelled=sentences, compare=True).trials
        rows += [[name, *cells(trial)] for trial in trials if trial.name != "lexicon"]
    rows += [["either", *cells(trial)] for trial in trials if trial.name == "lexicon"]
    write_table("remedies", HEADING, rows)


if __name__ == "__main__":
    main()
