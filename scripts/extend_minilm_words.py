"""Add to minilm's fixed word list any word of a built-in list that it lacks.

The list decides minilm's rows, so every figure measured on minilm may move when it grows.
Run this on purpose, then update the checksum in tests/lexicon and the figures in the docs.
"""

from collections.abc import Iterator
from pathlib import Path

from unslant.lexicon import builtin
from unslant.lexicon.spec import WordList

NAMES_A_GROUP = 200
TARGET = Path(__file__).parents[1] / "src/unslant/lexicon/data/minilm-words.txt"
CREDIT = """\
# The words that minilm adds to its tokenizer's whole words. They come from the other lists in
# this folder, under those lists' terms. scripts/extend_minilm_words.py extends this file.
"""


def _thinned(names: WordList) -> Iterator[str]:
    """A few hundred of each group. All of them would make a quarter of the rows rare names."""
    for group in names.sets.values():
        yield from group[:: len(group) // NAMES_A_GROUP + 1]


def wanted() -> set[str]:
    words = {word for side in builtin.opinion_words() for word in side}
    words |= {word for question in builtin.analogy_questions() for word in question}
    for benchmark in builtin.SIMILARITY_BENCHMARKS:
        words |= {word for *pair, _ in builtin.rated_pairs(benchmark) for word in pair}
    for spec in map(builtin.builtin_spec, builtin.SPEC_NAMES):
        if spec.language == "en":
            for name, found in spec.lists.items():
                words |= set(
                    _thinned(found)
                    if name == "fit_names" and spec.name == "names"
                    else found.all_words
                )
    for test in builtin.caliskan_tests():
        words |= {word for side in "xyab" for word in test[side]}
    words.discard("arablatin america")
    spelled = {word.lower().replace(" ", "_") for word in words}
    return spelled - set(builtin.data_lines("common-words.txt"))


if __name__ == "__main__":
    words = sorted(wanted() | set(builtin.data_lines("minilm-words.txt")))
    TARGET.write_text(CREDIT + "\n".join(words) + "\n", encoding="utf-8")
