"""People's given names and surnames, from the US Census and from other countries."""

from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from unslant.core.linalg import Indices
from unslant.core.vocabulary import Vocabulary, fold_all
from unslant.lexicon.builtin import data_lines


@cache
def people_names() -> pl.DataFrame:
    """A row for each name in each country, the Census's commonest first.

    - `name`; `part`, given or surname; `country`, as two letters.
    - `group`, the largest among its bearers, with its `share` in percent, and `count`: US only.
    - `female`: the percentage of a given name's bearers who are. Abroad it is 0 or 100.
    - `role`: fit, dev or test. A spelling has one role throughout, so whatever learns from `fit`
      has never seen a `test` name.
    """
    path = Path(__file__).with_name("data") / "people-names.tsv.gz"
    return pl.read_csv(path, separator="\t", infer_schema_length=None)


@cache
def name_keys() -> frozenset[str]:
    """Every name of the table, of any role, folded."""
    return frozenset(fold_all(people_names()["name"].to_list()))


def are_names(vocabulary: Vocabulary, rows: Indices) -> np.ndarray:
    """Which rows are people's names, by their spelling alone. `Paris` and `Mozart` are not.

    Where capitals carry meaning, `Brown` is a name and `brown` is not. Elsewhere neither is.
    """
    words, cased = [vocabulary.word(row) for row in rows.tolist()], vocabulary.is_cased
    names = _plain_names(cased)
    return np.array(
        [
            key in names and (word[:1].isupper() or not cased)
            for word, key in zip(words, fold_all(words), strict=True)
        ],
        dtype=bool,
    )


@cache
def _plain_names(cased: bool) -> frozenset[str]:
    others = [*data_lines("proper-nouns.txt"), *data_lines("names-that-are-famous.txt")]
    others += () if cased else data_lines("names-that-are-common-words.txt")
    return name_keys().difference(fold_all(others))
