import pytest

from unslant.core.measurement import WordScore
from unslant.lexicon.offensive import censored


@pytest.mark.parametrize(
    ("word", "shown"),
    [("boy/fucks", "boy/f****"), ("Wetbacks", "W*******"), ("a_clusterfuck", "a_c**********")],
)
def test_plurals_and_compounds_are_censored(word, shown):
    assert censored(WordScore(word=word, value=1)).word == shown


@pytest.mark.parametrize("word", ["spices", "Pakistan", "Scunthorpe", "raccoons", "retardant"])
def test_a_word_that_only_holds_such_letters_is_left(word):
    assert censored(WordScore(word=word, value=1)).word == word
