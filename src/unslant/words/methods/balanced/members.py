"""Finding the words for groups: in the specs, in WordNet's table, and by a classifier.

A word of the table is only looked up. Nothing is learnt from it, since the table has no roles.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from unslant.core.errors import TooFewWords
from unslant.core.linalg import Indices
from unslant.core.text import listed
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import data_lines
from unslant.lexicon.spec import Role, Use
from unslant.vectors.transform.selectors import RowSelector
from unslant.words.methods.balanced.sample import NO_ROWS, Finder, Sample, each, rows_to_fit

STEREOTYPES: tuple[Use, ...] = ("attributes", "traits", "stereotypes")
_LOG_ODDS = (-0.5, 1.0)
"""A word that no list holds starts to move at the first, and takes the whole step at the second."""
_PENALTY = 1.0
_LIKELIER = 100
"""Words for groups are few, so a classifier that errs on one word in 30 picks mostly others."""
_FUNCTION_WORDS = 100
_FEWEST_HELD_OUT = 4
_OUTSIDERS = 1500
_NAMES_AS_OUTSIDERS = 1000
_RECLAIMED = ("queer",)
"""Hu and Liu list it as an opinion. Held back, it would be left among the slurs."""
_UNMARKED: Use = "unmarked"


def members_of(bindings: list[Binding]) -> Indices:
    """The `fit` words for the groups, less those that only stand for everyone else."""
    rows = [rows_to_fit(bindings, ["terms"]), *groups_of(bindings)]
    return np.setdiff1d(np.concatenate(rows), rows_to_fit(bindings, ["neutral"]))


def check_members(binding: Binding) -> None:
    if not len(members_of([binding])):
        missing = listed(binding.words("groups", "fit").missing, 3)
        raise TooFewWords(f"the vocabulary has 0 words to fit on; it lacks {missing}")


def groups_of(bindings: list[Binding], role: Role = "fit") -> list[Indices]:
    sets = (item for binding in bindings for item in binding.sets("groups", role).items())
    return [words.rows for group, words in sets if group != _UNMARKED and len(words)]


def unmarked_of(bindings: list[Binding], role: Role = "fit") -> list[Indices]:
    """The words for everyone else, which stay where they are: the group, and lists of that use."""
    groups = [binding.sets("groups", role).get(_UNMARKED) for binding in bindings]
    further = [binding.words(_UNMARKED, role) for binding in bindings]
    return [words.rows for words in (*groups, *further) if words]


def group_words() -> list[tuple[str, str]]:
    """WordNet's proper nouns and adjectives for peoples, lands and faiths, each after its trait."""
    return [(trait, word) for trait, word in map(str.split, data_lines("group-words.tsv"))]


@dataclass(frozen=True, eq=False)
class Members:
    """The words of one category."""

    listed: Indices
    """From the specs' `fit` lists."""
    tabled: Indices
    spared: Indices
    """Ordinary words that the classifier would take for members."""
    finder: Finder
    """Scores from 0 to 1. It is empty if no classifier can be trusted."""


def find_members(
    sample: Sample, category: list[Binding], slurs: Indices, names: Indices
) -> Members:
    """`names` are people's names, which look like the words for their bearers' groups."""
    colours = sample.spellings(data_lines("colours.txt"))
    members = members_of(category)
    # A spec about colours themselves keeps them.
    members = np.setdiff1d(members, colours) if np.isin(members, colours).mean() < 0.5 else members
    function_words = sample.spellings(data_lines("common-words.txt")[:_FUNCTION_WORDS])
    senses = [
        colours,
        function_words,
        np.setdiff1d(np.concatenate(sample.opinions), sample.spellings(_RECLAIMED)),
        sample.spellings(data_lines("not-for-groups.txt")),
        slurs,
        rows_to_fit(category, (*STEREOTYPES, "neutral")),
        *unmarked_of(category),
    ]
    ordinary = np.setdiff1d(np.concatenate(senses), members)
    traits = {trait for binding in category for trait in binding.spec.english_traits}
    tabled = sample.spellings(word for trait, word in group_words() if trait in traits)
    tabled = tabled[~np.isin(sample.owners(tabled), np.append(names, sample.owners(ordinary)))]
    # Most opinion words are like no group's, and would only slow the classifier down.
    some_names = sample.drawn(names, _NAMES_AS_OUTSIDERS)
    outsiders = np.concatenate([_most_like(sample, members, ordinary), function_words, some_names])
    known = np.concatenate([members, ordinary, tabled])
    finder = _finder(sample, category, members, np.setdiff1d(outsiders, members), known)
    spared = ordinary[finder.log_odds(sample.gather(ordinary)) > 0]
    if "origin" in traits:
        spared = np.union1d(spared, np.setdiff1d(_common_nouns(sample, finder), known))
    return Members(members, tabled, sample.in_any_spelling(spared), finder)


def _finder(
    sample: Sample, category: list[Binding], members: Indices, outsiders: Indices, known: Indices
) -> Finder:
    def fitted(rows: Indices) -> Finder:
        return sample.finder_of(rows, outsiders, _PENALTY).ramp(*_LOG_ODDS)

    held_out = np.concatenate([NO_ROWS, *groups_of(category, "dev")])
    if len(held_out) >= _FEWEST_HELD_OUT:
        return sample.trusted(fitted(members), held_out, known, likelier=_LIKELIER)
    # A classifier always finds its own words, so one that has not seen a third is tried instead.
    trial = fitted(np.setdiff1d(members, members[::3]))
    trusted = sample.trusted(trial, members[::3], known, likelier=_LIKELIER)
    if not len(trusted.biases):
        return trusted
    finder = fitted(members)
    return Finder(finder.weights, finder.biases + trusted.biases - trial.biases)


def _most_like(sample: Sample, members: Indices, rows: Indices) -> Indices:
    likeness = sample.gather(rows) @ (sample.gather(members).mean(axis=0) - sample.centre)
    return rows[np.argsort(-likeness, kind="stable")[:_OUTSIDERS]]


def _common_nouns(sample: Sample, finder: Finder) -> Indices:
    """Words such as `languages`, which it takes for peoples though they never have a capital."""
    rows, known = sample.rows[finder.log_odds(sample.directions) > 0], _dictionary()

    def is_common(word: str) -> bool:
        forms = (word, word.removesuffix("s"), word.removesuffix("d"), word.removesuffix("ed"))
        # Without capitals, `china` may be the country.
        is_proper = not sample.has_own_capitals and not known.isdisjoint(map(str.title, forms))
        return word.islower() and not known.isdisjoint(forms) and not is_proper

    return rows[[is_common(sample.vocabulary.word(row)) for row in rows.tolist()]]


@cache
def _dictionary() -> frozenset[str]:
    return frozenset(data_lines("general/wordnet-words.txt.gz"))


def choices_of(sample: Sample, categories: Sequence[Members]) -> Iterator[RowSelector]:
    """Each word goes to one category. If `Hindu` moved with the peoples too, and `Baptist` did
    not, that would open a gap between faiths."""
    if not categories:
        return
    rows = np.unique(np.concatenate([part for c in categories for part in (c.listed, c.tabled)]))
    directions = sample.gather(rows)
    scores = np.array([category.finder.log_odds(directions) for category in categories])
    # A spec's word comes before the table's, and the classifiers settle a tie.
    claims = np.array(
        [np.maximum(2 * np.isin(rows, c.listed), np.isin(rows, c.tabled)) for c in categories]
    )
    owners = (3 * claims + np.tanh(scores)).argmax(axis=0)
    neutralise = sample.spellings(sample.settings.neutralise)
    for number, category in enumerate(categories):
        own, theirs = rows[owners == number], rows[(owners != number) & (scores[number] > 0)]
        shares = each(np.append(category.spared, theirs), 0.0) | each(own, 1.0)
        shares |= each(np.intersect1d(neutralise, category.spared), 1.0)
        finder = category.finder
        rivals = [
            Finder(other.finder.weights - finder.weights, other.finder.biases - finder.biases + 0.5)
            for other in categories
            if other is not category and len(other.finder.biases) and len(finder.biases)
        ]
        surer = sample.choice(Finder.joined(rivals, sample.embedding.dimensions), {})
        yield replace(sample.choice(finder, shares), unless=surer if rivals else None)
