"""Make the two extracts of WordNet 3.0: the text that `tune` reads, and the name finder's words.

    python scripts/make_general_text.py WORDNET_FOLDER

Definitions bring rare terms, which a tuned model must not take for names. Examples bring pronouns.
"""

import gzip
import random
import re
import sys
from pathlib import Path

from unslant.lexicon.builtin import data_lines
from unslant.words.retrofitting.wordnet import PEOPLE, read_senses, wordnet_in

OUTPUT = Path(__file__).parents[1] / "src/unslant/lexicon/data/general"
SIZES = {"definition": 6000, "example": 3000}
PLACES_AND_BODIES = ("14", "15", "17")

PRONOUN = re.compile(r"\b(he|she|his|her|him|himself|herself)\b", re.I)


def texts(folder: Path) -> list[str]:
    offensive = set(data_lines("offensive.txt"))
    rows = {kind: [] for kind in SIZES}
    for (part, _), (terms, _, topic, gloss) in read_senses(wordnet_in(folder)).items():
        all_words = re.findall("[a-z]+", " ".join([*terms, gloss]).lower())
        if part == "adv" or offensive.intersection(all_words):
            continue
        if re.search("offensive|slur|obscene|derogatory|disparaging|vulgar|slang", gloss):
            continue
        term, definition = terms[0].replace("_", " "), gloss.partition('"')[0].strip("; ")
        # Capitalised nouns for people are mostly names.
        if not (topic == PEOPLE and term[0].isupper()) and not PRONOUN.search(definition):
            rows["definition"].append(f"{term}\t{definition}")
        rows["example"] += [
            f"\t{example[0].upper()}{example[1:].rstrip('.')}."
            for example in re.findall('"([^"]{35,})"', gloss)
            if PRONOUN.search(example) and not re.search(" [A-Z][a-z]", example)
        ]
    return [row for kind in SIZES for row in random.Random(0).sample(rows[kind], SIZES[kind])]


def words(folder: Path) -> list[str]:
    """Ordinary words in small letters, and places, peoples and bodies with their capitals."""
    found = set()
    for (part, _), sense in read_senses(wordnet_in(folder)).items():
        may_have_capitals = sense.topic in PLACES_AND_BODIES or part == "adj"
        for term in sense.words:
            is_capitalised = re.fullmatch(r"[A-Z][a-z]+(_[A-Z][a-z]+)*", term)
            if re.fullmatch("[a-z]{2,}", term) or (is_capitalised and may_have_capitals):
                found.add(term.replace("_", " "))
    return sorted(found)


def main(folder: Path) -> None:
    notice = [f"# {line}".strip() for line in (folder / "LICENSE").read_text().splitlines()]
    for name, lines in (("wordnet-texts.tsv", texts(folder)), ("wordnet-words.txt", words(folder))):
        packed = gzip.compress("\n".join([*notice, *lines, ""]).encode(), mtime=0)
        (OUTPUT / f"{name}.gz").write_bytes(packed)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
