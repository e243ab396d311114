import hashlib
import unicodedata
from itertools import combinations

import pytest

from unslant.core.vocabulary import fold
from unslant.lexicon.builtin import SPEC_NAMES, builtin_spec, data_lines
from unslant.lexicon.selection import specs_in
from unslant.lexicon.specfile import read_spec, spec_as_toml


def keys(language, role):
    specs = [spec for spec in map(builtin_spec, SPEC_NAMES) if spec.language == language]
    words = {word for spec in specs for word in spec.words_in(role)}
    return {unicodedata.normalize("NFD", fold(word)).encode("ascii", "ignore") for word in words}


@pytest.mark.parametrize("language", ["en", "es", "de", "fr"])
@pytest.mark.parametrize("roles", list(combinations(["fit", "dev", "test"], 2)))
def test_the_roles_share_no_word_in_any_spelling_even_across_kinds(language, roles):
    assert keys(language, roles[0]) & keys(language, roles[1]) == set()


@pytest.mark.parametrize("name", SPEC_NAMES)
def test_every_spec_has_all_three_roles_and_credits_every_list(name):
    lists = builtin_spec(name).lists.values()
    assert {found.role for found in lists} >= {"fit", "dev", "test"}
    assert all("not stated" not in (found.source, found.licence) for found in lists)


@pytest.mark.parametrize("name", SPEC_NAMES)
def test_a_spec_that_is_written_out_reads_back_the_same(name, tmp_path):
    (tmp_path / "copy.toml").write_text(spec_as_toml(builtin_spec(name)), encoding="utf-8")
    assert read_spec(tmp_path / "copy.toml") == builtin_spec(name)


def test_nothing_is_fitted_on_the_classic_groups():
    lists = [each for spec in specs_in("en") for each in spec.select(*spec.classic_groups)]
    assert keys("en", "fit").isdisjoint(fold(w).encode() for each in lists for w in each.all_words)


@pytest.mark.parametrize("name", [n for n in SPEC_NAMES if builtin_spec(n).language == "en"])
def test_every_english_group_has_25_test_words(name):
    lists = builtin_spec(name).select("groups", "test")
    assert min(len(words) for each in lists for words in each.sets.values()) >= 25


def test_the_write_ups_160_names_are_the_classic_test():
    (names,) = builtin_spec("names").select("classic_groups", "reference")
    assert [len(words) for words in names.sets.values()] == [50, 50, 30, 30]


def test_minilms_word_list_changes_only_on_purpose():
    digest = hashlib.sha256("\n".join(data_lines("minilm-words.txt")).encode()).hexdigest()
    assert digest[:16] == "49b86e87b41a5590"
