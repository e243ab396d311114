"""Finding people's names: by their spelling in the table of names, and by classifiers.

Any name of the table is looked up. Only its `fit` rows train a classifier or shape a step.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from unslant.core.linalg import Floats, Indices, unit
from unslant.core.vocabulary import fold_all
from unslant.lexicon.builtin import data_lines
from unslant.lexicon.people import name_keys, people_names
from unslant.words.methods.balanced.sample import NO_ROWS, Finder, Sample, fit

FEWEST_NAMES = 50
_PENALTY = 0.3
_TRAINED_A_KIND = 2000
_SCORED_AT_A_TIME = 8192
_LISTED_LOG_ODDS = -9.0
"""A listed spelling is a name unless its vector is this far from being one."""
_WORD_LOG_ODDS = (1.5, 0.5, -3.0)
"""What it takes if the spelling is also a common word (`Brown`) or a rarer one (`heron`), or is in
no dictionary but mostly has no capital (`nur`)."""
_CLEAR_SEX = 90
_FEWEST_A_SEX = 15
_AVERAGED_A_SEX = 1000


@dataclass(frozen=True, eq=False)
class People:
    finder: Finder
    rows: Indices
    """The listed names that the embedding has as names."""
    table: pl.DataFrame
    """Those of them that may be learnt from, commonest first, each with its `row`."""
    held_out: Indices
    """Those of them whose role is `dev`."""
    ordinary: Indices
    """Rows that stay what they are, however like names: `will`, `Paris`, `Mozart`."""
    shared: Indices
    """Those of them that are listed as names too."""

    def gender_direction(self, sample: Sample) -> Floats:
        """From men's names to women's: one unit row, or none."""
        female = pl.col("female")
        sexes = [
            self.table.filter(test).head(_AVERAGED_A_SEX)
            for test in (female >= _CLEAR_SEX, female <= 100 - _CLEAR_SEX)
        ]
        if min(map(len, sexes)) < _FEWEST_A_SEX:
            return np.zeros((0, sample.embedding.dimensions))
        women, men = (sample.gather(rows_in(sex)).mean(axis=0, keepdims=True) for sex in sexes)
        return unit(women - men)


def rows_in(table: pl.DataFrame) -> Indices:
    return np.unique(table["row"].to_numpy().astype(np.intp))


def find_people(sample: Sample, own_names: Indices, not_names: Indices) -> People | None:
    """`own_names` are those of the specs' `fit` lists. None, if too few names are there."""
    vocabulary, table = sample.vocabulary, _located(sample, own_names)
    ordinary = [not_names, sample.spellings(data_lines("proper-nouns.txt")), *sample.opinions]
    words = sample.owners(sample.spellings(data_lines("names-that-are-common-words.txt")))
    if vocabulary.is_cased:
        ordinary.append(words[[vocabulary.word(row).islower() for row in words.tolist()]])
    else:
        ordinary.append(words)
    outsiders = np.unique(sample.owners(np.concatenate(ordinary)))
    rarer = sample.owners(sample.spellings(data_lines("names-that-are-rarer-words.txt")))
    # Where all spellings share a row, one that mostly has no capital may be no name.
    plain = rows_in(table.filter(~pl.col("capital"))) if vocabulary.is_cased else NO_ROWS
    acronyms = plain[[vocabulary.word(row).isupper() for row in plain.tolist()]]
    rarer = np.concatenate([rarer, acronyms, np.intersect1d(plain, sample.commonest)])
    famous = sample.owners(sample.spellings(data_lines("names-that-are-famous.txt")))
    row, spared = pl.col("row"), np.union1d(outsiders, famous)
    doubtful = np.concatenate([words, rarer, plain])
    shared = np.intersect1d(rows_in(table), spared)
    table = table.filter(~row.is_in(spared.tolist()))
    rows = rows_in(table)
    taught = table.filter(~row.is_in(doubtful.tolist()), role="fit")
    others = np.union1d(np.setdiff1d(sample.with_rare_rows, [*rows, *famous]), outsiders)
    if len(rows_in(taught)) < FEWEST_NAMES or not len(others):
        return None
    against = sample.whitened(others)
    finders = [fit(sample.whitened(kind), against, _PENALTY) for kind in _kinds(sample, taught)]
    finder = sample.unwhitened(Finder.joined(finders, sample.embedding.dimensions))
    needed = np.select(
        [np.isin(rows, kind) for kind in (words, rarer, plain)], _WORD_LOG_ODDS, _LISTED_LOG_ODDS
    )
    # A part at a time, since a large file has most of the table.
    parts = np.array_split(rows, len(rows) // _SCORED_AT_A_TIME + 1)
    accepted = rows[np.concatenate([finder.log_odds(sample.gather(p)) for p in parts]) > needed]
    fitted, dev = (table.filter(row.is_in(accepted.tolist()), role=r) for r in ("fit", "dev"))
    if len(fitted) < FEWEST_NAMES:
        return None
    return People(
        finder, accepted, fitted, sample.drawn(rows_in(dev), _TRAINED_A_KIND), spared, shared
    )


def given_names(sample: Sample) -> Indices:
    """Women's and men's names by their spelling alone, for a file with too few to learn from."""
    clear = (pl.col("female") >= _CLEAR_SEX) | (pl.col("female") <= 100 - _CLEAR_SEX)
    rows = rows_in(_located(sample, NO_ROWS).filter(clear))
    lists = (data_lines(f"names-that-are-{kind}-words.txt") for kind in ("common", "rarer"))
    words = {word for some in lists for word in some}
    return rows[[sample.vocabulary.word(row) not in words for row in rows.tolist()]]


def _located(sample: Sample, own_names: Indices) -> pl.DataFrame:
    """The table's names with their rows. Where capitals carry meaning, a name starts with one."""
    vocabulary, table, known = sample.vocabulary, people_names(), name_keys()
    if vocabulary.language != "en":
        # The Census's surnames are the ordinary words of other languages.
        table = table.filter(part="given")
    keys = enumerate(fold_all(vocabulary.tokens, vocabulary.language))
    hits = {row: key for row, key in keys if key in known and row not in sample.embedding.zero_rows}
    rows = np.fromiter(hits, dtype=np.intp)
    rows = rows[sample.owners(rows) == rows].tolist()
    capitals = [word[0].isupper() and not word.isupper() for word in map(vocabulary.word, rows)]
    located = pl.DataFrame(
        {"key": [hits[row] for row in rows], "row": rows, "capital": capitals},
        {"key": pl.String, "row": pl.Int64, "capital": pl.Boolean},
    )
    if sample.has_own_capitals:
        located = located.filter("capital")
    keyed = table.with_columns(key=pl.col("name").str.to_lowercase())
    table = keyed.join(located, on="key", maintain_order="left_right")
    own = np.setdiff1d(sample.owners(own_names), rows_in(table.filter(role="fit")))
    added = pl.DataFrame({"row": own.astype(np.int64)}).with_columns(role=pl.lit("fit"))
    return pl.concat([table, added], how="diagonal")


def _kinds(sample: Sample, table: pl.DataFrame) -> list[Indices]:
    """One classifier would follow the many White names and miss the others, so each has its own."""
    white = pl.col("group").eq_missing("White")
    given = pl.col("part").ne_missing("surname")
    kinds = [white & given, white & ~given, ~white]
    rows = [rows_in(table.filter(kind)) for kind in kinds]
    if min(map(len, rows)) < FEWEST_NAMES:
        rows = [rows_in(table)]
    return [sample.drawn(some, _TRAINED_A_KIND) for some in rows]
