import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from unslant import Embedding
from unslant.core.vocabulary import fold, fold_all
from unslant.lexicon.binding import find_tuples, find_words
from unslant.lexicon.builtin import data_lines
from unslant.lexicon.core import core_rows, is_frequency_ordered


def vocabulary(tokens, language="en", zero=()):
    rows = [[0.0 if token in zero else 1.0] for token in tokens]
    return Embedding.from_array(tokens, rows).vocabulary(language)


@pytest.mark.parametrize(
    ("tokens", "word", "match", "expected"),
    [
        (["Nurse", "nurse"], "nurse", "lenient", 1),
        (["Nurse", "nurse"], "NURSE", "lenient", 1),
        (["Nurse", "nurse"], "nurse", "folded", 0),
        (["Nurse"], "nurse", "exact", None),
        (["a", "a"], "a", "lenient", 0),
        (["registered_nurse"], "Registered Nurse", "lenient", 0),
        (["ex-wife"], "ex_wife", "lenient", 0),
        (["jose"], "José", "name", 0),
        (["josé"], "jose", "lenient", 0),
        (["papa", "papá"], "papa\u0301", "lenient", 1),
        (["Mary", "amber"], "Amber", "name", None),
        (["[CLS]", "amber"], "Amber", "name", 1),
        (["/c/fr/son", "/c/en/son"], "son", "lenient", 1),
    ],
)
def test_a_word_finds_its_row(tokens, word, match, expected):
    assert vocabulary(tokens).find(word, match) == expected


def test_a_zero_row_counts_as_missing():
    found = find_words(vocabulary(["she", "he"], zero={"he"}), ["she", "She", "he"])
    assert (found.words, found.missing) == (("she",), ("he",))


def test_a_pair_with_a_missing_word_drops_whole():
    found = find_tuples(vocabulary(["she", "he", "girl"]), [("girl", "boy"), ("she", "he")])
    assert (found.rows.tolist(), found.missing) == ([[0, 1]], ("girl/boy",))


def test_the_core_is_the_common_words_whatever_the_files_order():
    common = list(data_lines("common-words.txt")[:500])
    tokens = common + [f"A{number}" for number in range(3000)]
    for ordering, by_frequency in ((tokens, True), (sorted(tokens), False)):
        words = vocabulary(ordering)
        assert is_frequency_ordered(words) == by_frequency
        assert set(np.array(ordering)[core_rows(words, seed=0, limit=500)]) == set(common)


@given(
    st.lists(
        st.text("aÉe\u0301ßΣ -_\n\udcc3") | st.sampled_from(["/c/en/A-b", "x/c/en/a", "/c/fr/a"])
    )
)
def test_folding_in_bulk_is_folding_one_by_one(tokens):
    assert list(fold_all(tokens)) == [fold(token) for token in tokens]


def test_a_zero_row_gives_way_to_a_later_spelling():
    assert vocabulary(["josé", "jóse"], zero={"josé"}).find("jose") == 1
