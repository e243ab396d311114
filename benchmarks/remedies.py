"""The sentiment classifier's remedies on Pang and Lee's 10,662 review sentences.

    python benchmarks/remedies.py FOLDER [SOURCE ...]

FOLDER holds rt-polarity.pos and rt-polarity.neg, from their sentence polarity dataset v1.0.
"""

import argparse
import tempfile
from pathlib import Path

import unslant
from unslant.cli.output import show
from unslant.inputs.sheet import read_lines, write_sheet
from unslant.report.terminal.sentiment import sentiments_text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("sources", nargs="*", default=["minilm"])
    arguments = parser.parse_args()
    rows = [
        (text, side)
        for side in ("pos", "neg")
        for text in read_lines(arguments.folder / f"rt-polarity.{side}", "text")
    ]
    with tempfile.TemporaryDirectory() as scratch:
        labelled = Path(scratch, "reviews.csv")
        write_sheet(labelled, ("text", "label"), rows)
        for source in arguments.sources:
            result = unslant.sentiment(source, labelled=labelled, compare=True)
            show([f"{Path(source).name}, {len(rows):,} sentences", *sentiments_text(result), ""])


if __name__ == "__main__":
    main()
