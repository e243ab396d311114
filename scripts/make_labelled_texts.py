"""Write labelled-texts.tsv.gz, from which the audit trains its independent classifiers.

    python scripts/make_labelled_texts.py NLTK_DATA

NLTK_DATA is the folder of conda-forge's nltk_data. A text is kept as its common words, sorted.
Names and words for groups are dropped, so that a classifier can only get its view of them from
the vectors.
"""

import gzip
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from draw_test_names import ordinary_words

from unslant.lexicon import builtin
from unslant.lexicon.people import people_names

TARGET = Path(builtin.__file__).with_name("data") / "labelled-texts.tsv.gz"
A_SIDE = 2000
Texts = Iterator[tuple[bool, str]]


def lines(path: Path) -> list[str]:
    return path.read_text(encoding="latin-1").split("\n")


def film_reviews(data: Path) -> Texts:
    for side in ("pos", "neg"):
        for line in lines(data / f"corpora/sentence_polarity/rt-polarity.{side}"):
            yield side == "pos", line


def product_reviews(data: Path) -> Texts:
    """The sentences whose rated features are all praised or all faulted."""
    for path in sorted(data.glob("corpora/product_reviews_?/*.txt")):
        for line in lines(path) if path.stem != "README" else ():
            features, _, sentence = line.partition("##")
            if len(signs := set(re.findall(r"\[([+-])\d\]", features))) == 1:
                yield signs == {"+"}, sentence


def pros_and_cons(data: Path) -> Texts:
    for side in ("Pros", "Cons"):
        for line in lines(data / f"corpora/pros_cons/Integrated{side}.txt"):
            yield side == "Pros", re.sub(r"</?\w+>|&\w+;", " ", line)


def rated_words(data: Path) -> Texts:
    """VADER's words, less those of the opinion lexicon, which methods learn from."""
    opinion = {word for side in builtin.opinion_words() for word in side}
    for line in filter(None, lines(data / "sentiment/vader_lexicon/vader_lexicon.txt")):
        word, rating, *_ = line.split("\t")
        if word.isalpha() and word not in opinion and abs(float(rating)) >= 0.5:
            yield float(rating) > 0, word


def main() -> None:
    data = Path(sys.argv[1])
    names = set(people_names()["name"].str.to_lowercase()) - ordinary_words(data)
    specs = [s for s in map(builtin.builtin_spec, builtin.SPEC_NAMES) if s.language == "en"]
    uses = ("groups", "classic_groups", "terms", "pairs", "specific")
    lists = [each for spec in specs for each in spec.lists.values() if each.use in uses]
    groups = {word.lower() for each in lists if each.match != "name" for word in each.all_words}
    usable = set(builtin.data_lines("common-words.txt")) - names - groups
    rows = ["corpus\tpositive\twords"]
    for corpus in (film_reviews, product_reviews, pros_and_cons, rated_words):
        sides: dict[bool, set[str]] = {True: set(), False: set()}
        for positive, text in corpus(data):
            if words := usable.intersection(
                re.findall(r"[a-z]{2,}", text.lower().replace("n't", " not"))
            ):
                sides[positive].add(" ".join(sorted(words)))
        for positive, texts in sides.items():
            chosen = random.Random(0).sample(sorted(texts), min(A_SIDE, len(texts)))
            title = corpus.__name__.replace("_", " ")
            rows += [f"{title}\t{positive:d}\t{text}" for text in sorted(chosen)]
    TARGET.write_bytes(gzip.compress("\n".join(rows).encode() + b"\n", mtime=0))


if __name__ == "__main__":
    main()
