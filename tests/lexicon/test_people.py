import polars as pl

from unslant.lexicon.people import people_names
from unslant.lexicon.selection import specs_in


def test_a_spelling_has_one_role():
    roles = people_names().group_by(pl.col("name").str.to_lowercase()).agg(pl.n_unique("role"))
    assert roles["role"].max() == 1


def test_no_spec_fits_on_a_test_name():
    fitted = {word.lower() for spec in specs_in("en") for word in spec.words_in("fit")}
    assert fitted.isdisjoint(people_names().filter(role="test")["name"].str.to_lowercase())
