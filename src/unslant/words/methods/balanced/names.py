"""Finding people's names, and their groups.

A word that is mistaken for a name loses little, so names are sought generously: on a list, and by
their vectors and spelling.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import polars as pl

from unslant.core.linalg import Floats, Indices
from unslant.core.vocabulary import fold_all
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import data_lines
from unslant.lexicon.listed import CLEAR_SEX, listed_names, names_that_are_words
from unslant.vectors.transform.selectors import RowSelector
from unslant.words.methods.balanced.sample import Sample, ramp, with_share
from unslant.words.methods.balanced.valence import likeness

FEWEST_NAMES = 50
_MOST_TRAINED = 1500
_COMMONEST = 200
MOST_AVERAGED = 300
"""A group's commonest names stand for it, since most people bear those."""
_REGIONS = ("DZ PK TR AZ UZ", "NG KE GH ZA", "CZ HR RO HU EE", "IN ID")
"""Countries whose names the Census's groups hardly cover. To pool them costs fewer neighbours."""
_NAME_LOG_ODDS, _WORD_LOG_ODDS = (-3.0, -1.5), (0.0, 2.0)
"""A row starts to move at the first, and takes the whole step at the second. The second pair is for
a spelling that is in the dictionary."""
_INFLECTIONS = "s: es: ies:y ed: ed:e ied:y ing: ing:e ly: er: est:"
FEWEST_A_GROUP = 15
_MAJORITY = 60
_WESTERN_BEARERS = 3000
"""Other countries' lists hold names that are common in the US too, and so mark no country."""


@dataclass(frozen=True, eq=False)
class NameRows:
    detector: RowSelector
    """In log odds."""
    table: pl.DataFrame
    """The listed names that the embedding has, commonest first, each with its `row`."""
    rows: Indices
    """Those names, and other words that are spelled like names and lie among them."""
    choice: RowSelector
    """How much of the step for names each row takes."""
    by_sex: Floats
    """From men's names to women's: one unit row, or none."""

    def commonest(self, part: str) -> Indices:
        """Of the listed given names or surnames, those that most people in the US bear."""
        return _rows_in(self.table.filter(part=part, country="US").head(_COMMONEST))


def _rows_in(table: pl.DataFrame) -> Indices:
    return np.unique(table["row"].to_numpy().astype(np.intp))


def _by_sex(table: pl.DataFrame) -> list[pl.DataFrame]:
    female = pl.col("female")
    return [table.filter(female >= CLEAR_SEX), table.filter(female <= 100 - CLEAR_SEX)]


def names_by_spelling(sample: Sample) -> Indices:
    """Listed women's and men's names and, in English with capitals, the core's proper nouns.

    These keep their gender even if no classifier can learn what a name is.
    """
    vocabulary, listed = sample.vocabulary, _rows_in(pl.concat(_by_sex(_located(sample))))
    if not vocabulary.is_cased or vocabulary.language != "en":
        return listed
    words = map(vocabulary.word, sample.core.tolist())
    only_capital = [w.istitle() and vocabulary.find(w.lower(), "exact") is None for w in words]
    unknown = ~_are_words(sample, sample.core, by_case=False)
    return np.union1d(listed, sample.core[unknown | only_capital])


def find_names(sample: Sample, own_names: Indices, spared: Indices) -> NameRows | None:
    """`own_names` are those of the specs' `fit` lists. None, if too few names are there."""
    table, spared = _located(sample), np.unique(sample.canonical(spared))
    seen = np.union1d(sample.core, sample.rare)
    words = seen[_are_words(sample, seen, by_case=sample.has_own_capitals)]
    own = np.setdiff1d(sample.canonical(own_names), [*_rows_in(table), *words])
    table = pl.concat([table, pl.DataFrame({"row": own.astype(np.int64)})], how="diagonal")
    table = table.filter(~pl.col("row").is_in(spared.tolist()))
    if len(listed := _rows_in(table)) < FEWEST_NAMES:
        return None
    # A row that is in no dictionary may be an unlisted name, and would teach the wrong thing.
    has_words = sample.vocabulary.language == "en" and len(words) > len(seen) / 4
    others = np.setdiff1d(words if has_words else sample.rows, listed)
    outsiders = sample.draw(spared, _MOST_TRAINED)
    detector = sample.joined(
        [sample.detector_of(rows, outsiders, 0.3, others) for rows in _kinds(sample, table)]
    )
    unlisted = np.setdiff1d(seen, np.concatenate([words, listed, spared]))
    found = unlisted[detector.scores(sample.gather(unlisted)) > _NAME_LOG_ODDS[1]]
    # A word of the dictionary needs a higher score than other rows, and a spared one never moves.
    lenient, doubtful = ramp(detector, *_NAME_LOG_ODDS), np.union1d(words, spared)
    doubtful = doubtful[lenient.scores(sample.gather(doubtful)) > 0]
    as_words = ramp(detector, *_WORD_LOG_ODDS).scores(sample.gather(doubtful)).clip(0, 1).round(2)
    shares = dict(zip(doubtful.tolist(), as_words * ~np.isin(doubtful, spared), strict=True))
    forced = sample.settings.keys(sample.settings.neutralise) & names_that_are_words()
    shares |= with_share(np.append(listed, sample.spellings(forced)), 1.0)
    choice = replace(sample.selector(lenient, shares), capitalised=sample.has_own_capitals)
    by_sex = _gender_direction(sample, table.filter(~pl.col("is_word")), detector)
    return NameRows(detector, table, np.union1d(listed, found), choice, by_sex)


def _gender_direction(sample: Sample, table: pl.DataFrame, detector: RowSelector) -> Floats:
    sexes = [_rows_in(sex.head(MOST_AVERAGED)) for sex in _by_sex(table)]
    if min(map(len, sexes)) < FEWEST_A_GROUP:
        return np.zeros((0, sample.dimensions))
    if sample.vocabulary.language != "en":
        # Many of the listed names are mostly something else there, so the surer half is used.
        ranked = (rows[np.argsort(-detector.scores(sample.gather(rows)))] for rows in sexes)
        sexes = [rows[: len(rows) // 2] for rows in ranked]
    return likeness(sample, *sexes)


def _located(sample: Sample) -> pl.DataFrame:
    """The listed names with their rows. Where capitals carry meaning, a name starts with one."""
    vocabulary, table = sample.vocabulary, listed_names()
    if vocabulary.language != "en":
        # The Census's surnames are the ordinary words of other languages.
        table = table.filter(part="given")
    known, keys = set(table["key"]), enumerate(fold_all(vocabulary.tokens, vocabulary.language))
    hits = {row: key for row, key in keys if key in known and row not in sample.embedding.zero_rows}
    found = np.fromiter(hits, dtype=np.intp)
    rows = found[sample.canonical(found) == found].tolist()
    if vocabulary.is_cased:
        rows = [row for row in rows if _has_capital(vocabulary.word(row))]
    else:
        table = table.filter(~pl.col("is_word"))
    schema = {"key": pl.String, "row": pl.Int64}
    located = pl.DataFrame({"key": [hits[row] for row in rows], "row": rows}, schema)
    return table.join(located, on="key", maintain_order="left_right")


def _has_capital(word: str) -> bool:
    return word[0].isupper() and not word.isupper()


def _are_words(sample: Sample, rows: Indices, *, by_case: bool) -> np.ndarray:
    """Which rows are spelled as no name is, or as an ordinary word or a place also is.

    `by_case` tells `Brown` from the word `brown`. Other languages go by capitals alone.
    """
    vocabulary, known = sample.vocabulary, _dictionary(by_case)
    endings = [rule.split(":") for rule in _INFLECTIONS.split()]

    def is_word(word: str) -> bool:
        if not word.isalpha() or len(word) < 3 or (vocabulary.is_cased and not _has_capital(word)):
            return True
        if vocabulary.language != "en":
            return not vocabulary.is_cased
        word = word if by_case else word.lower()
        stems = (word.removesuffix(end) + stem for end, stem in endings if word.endswith(end))
        return word in known or not known.isdisjoint(stems)

    return np.array([is_word(vocabulary.word(row)) for row in rows.tolist()], dtype=bool)


@cache
def _dictionary(cased: bool) -> frozenset[str]:
    words = data_lines("general/wordnet-words.txt.gz")
    return frozenset(words if cased else map(str.lower, words))


def _kinds(sample: Sample, table: pl.DataFrame) -> list[Indices]:
    """One classifier would follow the many White names and miss the others, so each has its own."""
    white = pl.col("group").eq_missing("White")
    given = pl.col("part").ne_missing("surname")
    rows = [_rows_in(table.filter(kind)) for kind in (white & given, white & ~given, ~white)]
    if min(map(len, rows)) < FEWEST_NAMES:
        rows = [_rows_in(table)]
    return [sample.draw(some, _MOST_TRAINED) for some in rows]


def groups_of(people: NameRows, bindings: list[Binding]) -> list[tuple[str, Indices]]:
    """The given names or the surnames of each Census group, region and group of the specs."""
    table, abroad = people.table, pl.col("country") != "US"
    western = pl.col("group").is_in(["White", "Hispanic"]) & (pl.col("count") > _WESTERN_BEARERS)
    local = table.filter(abroad, ~pl.col("row").is_in(table.filter(western)["row"].to_list()))
    census = table.filter(~abroad, pl.col("share") >= _MAJORITY)
    tables = [each.head(MOST_AVERAGED) for each in census.partition_by("part", "group")]
    for region in _REGIONS:
        tables += local.filter(pl.col("country").is_in(region.split())).partition_by("part")
    groups = [(each["part"][0], _rows_in(each)) for each in tables]
    for binding in bindings:
        part = "surname" if "surnames" in binding.spec.traits else "given"
        groups += [(part, words.rows) for words in binding.sets("groups", "fit").values()]
    enough = [(part, rows) for part, rows in groups if len(rows) >= FEWEST_A_GROUP]
    return enough or [("given", people.rows)]
