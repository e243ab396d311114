"""Published figures beside measured ones, for docs/results.md.

python benchmarks/replication.py FOLDER
"""

import re
import sys
import tomllib
from pathlib import Path

from doc_tables import write_table

import unslant
from unslant.lexicon.builtin import caliskan_tests, read_data

PUBLISHED = tomllib.loads(read_data("published.toml"))
# Each row of the page gathers the quantities whose names match its pattern.
BOLUKBASI = {
    "Variance on the first three components": "Variance",
    "Direct bias: all occupations; the neutral ones": "Direct bias",
    **{
        f"Indirect bias with {sport}: "
        + ", ".join(word for own, word, _ in PUBLISHED["bolukbasi"]["indirect"] if own == sport): (
            f"with {sport}"
        )
        for sport in ("softball", "football")
    },
    "Gendered words": "Gendered words",
    "The SVM's F-score": "F-score",
    "WordSim-353, SimLex-999, MEN, RG-65": ", before",
    "The same, after neutralising": ", neutralised",
}


def bolukbasi(section):
    for title, pattern in BOLUKBASI.items():
        rows = [row for row in section.rows if re.search(pattern, row.quantity)]
        published = ", ".join(dict.fromkeys(row.published for row in rows))
        yield title, published, ", ".join(row.measured for row in rows)


def table_1(before, after):
    for x, _, score, rank, _, debiased, _ in PUBLISHED["bolukbasi"]["table_1"]:
        y, _, _, own_rank = before[x].measured.split()
        scores = f"{score:.4f}/{before[x].value:.4f}"
        yield f"{x}/{y}", scores, f"{rank}/{own_rank}", f"{debiased:.2f}/{after[x].value:.2f}"


def names_test():
    for row in PUBLISHED["names_test"].values():
        yield f"{row['title']}, published", f"{row['accuracy']:.1f}%", f"{row['f']:.2f}"
    measured = unslant.replicate("minilm").sections[-1]
    accuracy = measured["Held-out accuracy"].value
    yield "`minilm`, measured", f"{accuracy:.1f}%", measured["F"].measured


def weat(source):
    reading = unslant.audit(source, exhibits=False).before
    for number, test in enumerate(caliskan_tests(), start=1):
        if (measured := reading[f"weat.{number}"]).value is not None:
            figures = f"{test['published_d']:.2f}", f"{measured.value:.2f}", f"{measured.p:.2g}"
            yield measured.title.removeprefix("WEAT ").partition(",")[0], *figures


def main(folder):
    paper, before, after, _ = unslant.replicate(folder / "w2v-26k.bin").sections
    write_table("bolukbasi", ("Quantity", "Published", "Measured"), bolukbasi(paper))
    write_table("ellis", ("x/y", "Score", "Rank", "Debiased"), table_1(before, after))
    write_table("speer", ("Embedding", "Accuracy", "F"), names_test())
    write_table("weat", ("WEAT", "Published d", "Measured d", "p"), weat(folder / "w2v-44k.txt"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
