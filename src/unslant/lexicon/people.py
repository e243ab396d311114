"""People's given names and surnames, from the US Census and from other countries."""

from functools import cache
from pathlib import Path

import polars as pl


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
