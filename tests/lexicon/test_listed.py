import pytest

from unslant.core.vocabulary import fold
from unslant.lexicon.builtin import builtin_spec
from unslant.lexicon.listed import listed_keys, listed_names
from unslant.lexicon.people import people_names


def test_the_table_that_methods_read_holds_no_test_name():
    assert set(listed_names()["name"]).isdisjoint(people_names().filter(role="test")["name"])


@pytest.mark.parametrize("kind", ["names", "surnames", "ethnicity", "nationality", "religion"])
def test_nearly_all_test_words_are_on_no_list(kind):
    lists = builtin_spec(kind).select("groups", "test")
    keys = {fold(word) for each in lists for word in each.all_words}
    assert len(keys & listed_keys()) < 0.02 * len(keys)


def test_words_from_every_kind_of_list_count_as_listed():

    assert {"she", "awful", "purple", "claire", listed_names()["key"][0]} <= listed_keys()
    assert "abuela" in listed_keys([builtin_spec("gender-es")]) - listed_keys()
