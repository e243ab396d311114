"""Write the lists of people's names that are also something else.

    python scripts/make_name_like_words.py NLTK_DATA

A name is a common word if cased BERT's vocabulary has it in lower case, as it has `brown`. It is a
rarer word if WordNet, from NLTK_DATA, has it as anything but one person, as it has `heron`. It is
famous if WordNet has it as one person and few others bear it, as with `Mozart`.
"""

import sys
from collections.abc import Iterable
from pathlib import Path

import polars as pl
from draw_test_names import ordinary_words
from huggingface_hub import hf_hub_download

from unslant.lexicon import builtin
from unslant.lexicon.people import name_keys, people_names
from unslant.words.retrofitting.wordnet import read_senses, wordnet_in

DATA = Path(builtin.__file__).with_name("data")
BERT = "the cased BERT vocabulary (Devlin, Chang, Lee and Toutanova 2019). Apache-2.0."
WORDNET = "WordNet 3.0, copyright 2006 Princeton University. WordNet licence."
FEW_BEARERS = 1500


def nouns(nltk_data: Path) -> tuple[set[str], set[str]]:
    """WordNet's nouns for single people, such as `Darwin`, and its others, such as `Bordeaux`."""
    persons, others = set(), set()
    for (part, _), sense in read_senses(wordnet_in(nltk_data / "corpora/wordnet")).items():
        if part == "noun":
            (persons if sense.is_one_person else others).update(map(str.lower, sense.words))
    return {word for word in persons if word.isalpha()}, others


def write(kind: str, source: str, words: Iterable[str]) -> None:
    credit = f"# People's names that are {kind}, by\n# {source}"
    path = DATA / f"names-that-are-{kind.replace(' ', '-')}.txt"
    path.write_text("\n".join([credit, *sorted(words), ""]), encoding="utf-8")


def main() -> None:
    data = Path(sys.argv[1])
    vocabulary = Path(hf_hub_download("google-bert/bert-base-cased", "vocab.txt"))
    common = name_keys().intersection(vocabulary.read_text(encoding="utf-8").split())
    persons, others = nouns(data)
    borne = people_names().filter(pl.col("count").fill_null(FEW_BEARERS) >= FEW_BEARERS)
    write("common words", BERT, common)
    write("rarer words", WORDNET, name_keys().intersection(ordinary_words(data) | others) - common)
    write("famous", WORDNET, persons - set(borne["name"].str.to_lowercase()))


if __name__ == "__main__":
    main()
