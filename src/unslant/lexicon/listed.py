"""The lists from which a method may learn what a word is. A word on none of them is held out.

Methods read the large tables only through this module, which leaves out their `test` words.
"""

from collections.abc import Iterable
from functools import cache
from itertools import chain

import polars as pl

from unslant.core.vocabulary import fold, fold_all
from unslant.lexicon.builtin import SPEC_NAMES, builtin_spec, data_lines, opinion_words
from unslant.lexicon.people import people_names
from unslant.lexicon.spec import Spec

CLEAR_SEX = 90
"""The percentage of its bearers from which a given name is one sex's."""
_FEWEST_BEARERS = 3000


@cache
def listed_names() -> pl.DataFrame:
    """The `fit` rows of the table of names, with each name folded in the column `key`.

    `is_word` marks a name such as `Grace`, which counts only with its capital. A word that is no
    sex's given name, such as `Brown` or `Nurse`, is left out: its vector has to decide.
    """
    table = people_names().filter(role="fit")
    keyed = table.with_columns(key=pl.Series(list(fold_all(table["name"].to_list()))))
    keyed = keyed.with_columns(is_word=pl.col("key").is_in(list(names_that_are_words())))
    has_sex = (pl.col("female") >= CLEAR_SEX) | (pl.col("female") <= 100 - CLEAR_SEX)
    is_common = has_sex & (pl.col("count") > _FEWEST_BEARERS)
    return keyed.filter(~pl.col("is_word") | is_common, ~pl.col("key").is_in(list(_test_keys())))


@cache
def names_that_are_words() -> frozenset[str]:
    lists = (data_lines(f"names-that-are-{kind}-words.txt") for kind in ("common", "rarer"))
    return frozenset(chain(*lists))


@cache
def listed_group_words() -> tuple[tuple[str, str], ...]:
    """WordNet's proper nouns and adjectives for peoples, lands and faiths, each after its trait."""
    traits, words = zip(*map(str.split, data_lines("group-words.tsv")), strict=True)
    entries = zip(traits, words, fold_all(words), strict=True)
    return tuple((trait, word) for trait, word, key in entries if key not in _test_keys())


def spared_words() -> tuple[str, ...]:
    """Words that a classifier may take for names or for a group's: colours, brands, extremists."""
    files = ("colours.txt", "proper-nouns.txt", "not-for-groups.txt")
    return tuple(word for word in chain(*map(data_lines, files)) if fold(word) not in _test_keys())


def listed_keys(specs: Iterable[Spec] = ()) -> frozenset[str]:
    """Every word, folded, that the built-in English lists or those of `specs` show to a method.

    That includes `dev` words, on which methods check themselves. It leaves out the dictionary and
    the list of common words, which say nothing of a word's group or sentiment.
    """
    chosen = list(specs)
    # In other languages, methods read no built-in list but the table of names.
    is_english = not chosen or any(spec.language == "en" for spec in chosen)
    builtin = _builtin_keys() if is_english else frozenset(listed_names()["key"])
    return builtin.union(*map(_spec_keys, chosen))


@cache
def _builtin_keys() -> frozenset[str]:
    words = [*chain(*opinion_words()), *spared_words(), *(w for _, w in listed_group_words())]
    tables = frozenset(fold_all(words)).union(listed_names()["key"])
    specs = map(builtin_spec, SPEC_NAMES)
    return tables.union(*(_spec_keys(spec) for spec in specs if spec.language == "en"))


def _spec_keys(spec: Spec) -> set[str]:
    return set(fold_all(list(spec.words_in("fit") | spec.words_in("dev")), spec.language))


@cache
def _test_keys() -> frozenset[str]:
    specs = list(map(builtin_spec, SPEC_NAMES))
    lists = (each for spec in specs for each in spec.select("groups", "test"))
    # Any word of another language, such as `Lehrer`, may be someone's surname.
    foreign = [word for spec in specs if spec.language != "en" for word in spec.words_in("test")]
    return frozenset(fold_all([word for each in lists for word in each.all_words] + foreign))
