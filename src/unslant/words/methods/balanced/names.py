"""Names lose what tells their groups apart, and keep their gender and which names they are like.

They are found by their spelling in the table of names, and by classifiers. Any name of the table is
looked up. Only its `fit` rows train a classifier or shape a step.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from unslant.core.linalg import Floats, Indices, lengths, span_of, unit
from unslant.core.text import listed
from unslant.core.vocabulary import fold_all
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import data_lines
from unslant.lexicon.people import name_keys, people_names
from unslant.vectors.transform.partial import PartialStep
from unslant.vectors.transform.selectors import RowSelector
from unslant.vectors.transform.steps import UnitAffine
from unslant.words.methods.balanced.checks import Candidate, stricter_selections
from unslant.words.methods.balanced.sample import NO_ROWS, Detector, Sample, fit, with_share
from unslant.words.methods.balanced.shrinking import (
    WIDE,
    BiasDirections,
    map_about,
    padded,
    projector,
    shrinker,
)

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
_LOG_ODDS = (0.5, 2.0)
"""A word that no list holds starts to move at the first, and takes the whole step at the second."""
_OWN_PART = 0.2
"""How much stays of what sets one name apart from the others."""
_FEWEST_FOUND = 0.65
"""A word that is taken for a name loses its meaning, so a poor classifier is not used at all."""
_SENTIMENT_WEIGHT = 50.0
_OWN_PADDING = 0.5
_FEWEST_A_GROUP = 8
_AVERAGED_A_GROUP = 500
_FAMILIAR_WORDS = ("grace", "hope", "rose", "brown", "young")
_MAJORITY = 50
_DIMENSIONS_A_DIRECTION = 8
"""Narrow vectors have fewer directions to lose."""


@dataclass(frozen=True, eq=False)
class NameRows:
    detector: Detector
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
            return np.zeros((0, sample.dimensions))
        women, men = (sample.gather(rows_in(sex)).mean(axis=0, keepdims=True) for sex in sexes)
        return unit(women - men)


def rows_in(table: pl.DataFrame) -> Indices:
    return np.unique(table["row"].to_numpy().astype(np.intp))


def find_names(sample: Sample, own_names: Indices, not_names: Indices) -> NameRows | None:
    """`own_names` are those of the specs' `fit` lists. None, if too few names are there."""
    vocabulary, table = sample.vocabulary, _located(sample, own_names)
    ordinary = [not_names, sample.spellings(data_lines("proper-nouns.txt")), *sample.opinions]
    words = sample.canonical(sample.spellings(data_lines("names-that-are-common-words.txt")))
    if vocabulary.is_cased:
        ordinary.append(words[[vocabulary.word(row).islower() for row in words.tolist()]])
    else:
        ordinary.append(words)
    outsiders = np.unique(sample.canonical(np.concatenate(ordinary)))
    rarer = sample.canonical(sample.spellings(data_lines("names-that-are-rarer-words.txt")))
    # Where all spellings share a row, one that mostly has no capital may be no name.
    plain = rows_in(table.filter(~pl.col("capital"))) if vocabulary.is_cased else NO_ROWS
    acronyms = plain[[vocabulary.word(row).isupper() for row in plain.tolist()]]
    rarer = np.concatenate([rarer, acronyms, np.intersect1d(plain, sample.commonest)])
    famous = sample.canonical(sample.spellings(data_lines("names-that-are-famous.txt")))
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
    detectors = [fit(sample.whitened(kind), against, _PENALTY) for kind in _kinds(sample, taught)]
    detector = sample.unwhitened(Detector.joined(detectors, sample.dimensions))
    needed = np.select(
        [np.isin(rows, kind) for kind in (words, rarer, plain)], _WORD_LOG_ODDS, _LISTED_LOG_ODDS
    )
    # A part at a time, since a large file has most of the table.
    parts = np.array_split(rows, len(rows) // _SCORED_AT_A_TIME + 1)
    accepted = rows[np.concatenate([detector.log_odds(sample.gather(p)) for p in parts]) > needed]
    fitted, dev = (table.filter(row.is_in(accepted.tolist()), role=r) for r in ("fit", "dev"))
    if len(fitted) < FEWEST_NAMES:
        return None
    return NameRows(
        detector, accepted, fitted, sample.draw(rows_in(dev), _TRAINED_A_KIND), spared, shared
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
    rows = rows[sample.canonical(rows) == rows].tolist()
    capitals = [word[0].isupper() and not word.isupper() for word in map(vocabulary.word, rows)]
    located = pl.DataFrame(
        {"key": [hits[row] for row in rows], "row": rows, "capital": capitals},
        {"key": pl.String, "row": pl.Int64, "capital": pl.Boolean},
    )
    if sample.has_own_capitals:
        located = located.filter("capital")
    keyed = table.with_columns(key=pl.col("name").str.to_lowercase())
    table = keyed.join(located, on="key", maintain_order="left_right")
    own = np.setdiff1d(sample.canonical(own_names), rows_in(table.filter(role="fit")))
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
    return [sample.draw(some, _TRAINED_A_KIND) for some in rows]


def names_step(
    sample: Sample,
    people: NameRows,
    bindings: list[Binding],
    bias: BiasDirections,
    gender: Floats,
    categories: Sequence[RowSelector],
) -> Candidate:
    """`gender` holds the directions along which names are to keep their place, and `categories`
    pick the words for groups."""
    turn = _turn(sample, people, bindings, bias, gender)
    known = np.union1d(people.rows, people.ordinary)
    detector = sample.reliable(
        people.detector.ramp(*_LOG_ODDS), people.held_out, known, _FEWEST_FOUND
    )
    mistaken = people.ordinary[detector.log_odds(sample.gather(people.ordinary)) > 0]
    forced = np.intersect1d(sample.to_neutralise, people.shared)
    shares = with_share(people.rows, 1.0) | with_share(mistaken, 0.0) | with_share(forced, 1.0)
    # `Yoruba` looks like a name, so a word that is at all like those for groups is left to them.
    groups = Detector.joined(
        [Detector(c.weights, c.biases + 1) for c in categories], turn.right.shape[1]
    )
    left = {token: 0.0 for c in categories for token, share in c.listed.items() if share}
    choice = RowSelector(
        detector.weights,
        detector.biases,
        left | sample.by_token(shares),
        capitalised=sample.has_own_capitals,
        unless=sample.selector(groups, {}),
    )
    step = PartialStep(choice, turn)
    return Candidate(bindings, step, stricter_selections(step))


def _turn(
    sample: Sample, people: NameRows, bindings: list[Binding], bias: BiasDirections, gender: Floats
) -> UnitAffine:
    dimensions = sample.dimensions
    groups = [sample.gather(rows) for rows in _groups(sample, people, bindings)]
    names = np.vstack(groups) if groups else sample.gather(rows_in(people.table))
    centre = names.mean(axis=0, dtype=np.float64)
    means = np.array([group.mean(axis=0) for group in groups] or [centre]) - centre
    kept = projector(gender)
    others = np.eye(dimensions) - kept
    between = projector(span_of(means @ others)[: dimensions // _DIMENSIONS_A_DIRECTION])
    erasing = (others - between) @ shrinker(bias.sentiment @ others, _SENTIMENT_WEIGHT)
    # Rows get their lengths back, so dividing by the own part changes nothing. It leaves a map
    # that differs from the identity in few directions, and is quick to apply.
    mapping = erasing + kept / _OWN_PART
    spread = np.mean(lengths((names - centre) @ mapping * _OWN_PART) ** 2)
    # What names lose is made up along a direction that words hardly use. A longer centre would
    # put every name nearer to every word that is a little like a name.
    padding = sample.low_variance_direction(np.vstack([gender, bias.sentiment[:1], centre]))
    if dimensions < WIDE:
        # There classifiers read that direction too, and would part names from those left behind.
        own = unit(bias.insensitive_part(centre - sample.centre) @ others)
        padding = unit(padding + _OWN_PADDING * own)
    return map_about(centre, mapping, padded(centre, padding, 1 - spread) / _OWN_PART - centre)


def names_left(sample: Sample, people: NameRows, choice: RowSelector) -> Iterator[str]:
    """Warnings, if the file cannot tell names from other words, or `Grace` from `grace`."""
    if not len(choice.biases):
        yield (
            "In these vectors a classifier cannot tell people's names from other rare words, so "
            "balanced treats only the names on its lists."
        )
    kept = np.setdiff1d(people.shared, sample.to_neutralise)
    words = {sample.vocabulary.word(row) for row in kept.tolist()}
    if examples := [word for word in _FAMILIAR_WORDS if word in words]:
        yield (
            f"Some names share their vector with an ordinary word, such as {listed(examples)}, and "
            "keep its sense and its sentiment. To treat one as a name, list it under --neutralise."
        )


def _groups(sample: Sample, people: NameRows, bindings: list[Binding]) -> list[Indices]:
    """The commonest names of each Census group, of each country, and of each group of the specs."""
    table = people.table.filter(pl.col("share").fill_null(100) >= _MAJORITY)
    census = table.filter(country="US").partition_by("part", "group")
    abroad = table.filter(pl.col("country") != "US").partition_by("country")
    groups = [rows_in(group.head(_AVERAGED_A_GROUP)) for group in (*census, *abroad)]
    for binding in bindings:
        own = (sample.canonical(words.rows) for words in binding.sets("groups", "fit").values())
        groups += [np.intersect1d(rows, rows_in(people.table))[:_AVERAGED_A_GROUP] for rows in own]
    return [rows for rows in groups if len(rows) >= _FEWEST_A_GROUP]
