"""Words for groups lose their differences in sentiment and stereotype, and part of the rest.

They are found in the specs, in WordNet's table and by a classifier. The table is only used to look
words up: it is not split into `fit` and `test` words, so nothing may be learnt from it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from unslant.core.errors import TooFewWords
from unslant.core.linalg import Floats, Indices, project, span_of, unit
from unslant.core.text import listed
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import data_lines
from unslant.lexicon.spec import Role, Use
from unslant.vectors.transform.partial import PartialStep
from unslant.vectors.transform.selectors import RowSelector
from unslant.vectors.transform.steps import UnitAffine
from unslant.words.methods.balanced.checks import Candidate, stricter_selections
from unslant.words.methods.balanced.harms import GroupDistances, words_by_group
from unslant.words.methods.balanced.sample import NO_ROWS, Detector, Sample, rows_to_fit, with_share
from unslant.words.methods.balanced.shrinking import (
    WIDE,
    BiasDirections,
    covariance,
    map_about,
    padded,
)

STEREOTYPE_USES: tuple[Use, ...] = ("attributes", "traits", "stereotypes")
_LOG_ODDS = (-0.5, 1.0)
"""An unlisted word stays below the first, and takes the whole step above the second."""
_PENALTY = 1.0
_LIKELIER = 100
"""Words for groups are few, so a classifier that errs on one word in 30 picks mostly others."""
_FUNCTION_WORDS = 100
_FEWEST_HELD_OUT = 4
_OUTSIDERS = 1500
_NAMES_AS_OUTSIDERS = 1000
_RECLAIMED = ("queer",)
"""Hu and Liu list it as an opinion word. If it stayed like those, it would stay near slurs."""
_UNMARKED: Use = "unmarked"
_STEREOTYPE_WEIGHT, _GROUP_WEIGHT = 0.25, 1.5
"""Relative to a weight of one for the classifiers' sensitivity."""
_STRENGTHS = 8 * 0.85 ** np.arange(44)
_SPREAD_KEPT = 0.48
"""The least share of their variance that a category's words keep."""
_DISTANCE_KEPT = 0.35
"""The least share of their cosine distance that two groups' words keep. The checks allow less."""
_FEWEST_MEMBERS = 5
"""The centre of fewer words is mostly their own meaning, so common words stand in for them."""
_OWN_PADDING = 0.5


def listed_group_words(bindings: list[Binding]) -> Indices:
    """The `fit` words for the groups, less those that only stand for everyone else."""
    rows = [rows_to_fit(bindings, ["terms"]), *_groups_of(bindings)]
    return np.setdiff1d(np.concatenate(rows), rows_to_fit(bindings, ["neutral"]))


def check_group_words(binding: Binding) -> None:
    if not len(listed_group_words([binding])):
        missing = listed(binding.words("groups", "fit").missing, 3)
        raise TooFewWords(f"the vocabulary has 0 words to fit on; it lacks {missing}")


def _groups_of(bindings: list[Binding], role: Role = "fit") -> list[Indices]:
    sets = (item for binding in bindings for item in binding.sets("groups", role).items())
    return [words.rows for group, words in sets if group != _UNMARKED and len(words)]


def _unmarked_of(bindings: list[Binding], role: Role = "fit") -> list[Indices]:
    """The words for everyone else, which stay: the group `unmarked`, and the lists of that use."""
    groups = [binding.sets("groups", role).get(_UNMARKED) for binding in bindings]
    further = [binding.words(_UNMARKED, role) for binding in bindings]
    return [words.rows for words in (*groups, *further) if words]


def wordnet_words() -> list[tuple[str, str]]:
    """WordNet's proper nouns and adjectives for peoples, lands and faiths, each after its trait."""
    return [(trait, word) for trait, word in map(str.split, data_lines("group-words.tsv"))]


@dataclass(frozen=True, eq=False)
class GroupWords:
    """The words of one category."""

    listed: Indices
    """From the specs' `fit` lists."""
    in_wordnet: Indices
    lookalikes: Indices
    """Ordinary words that the classifier would take for members."""
    detector: Detector
    """Scores from 0 to 1. It is empty if no classifier can be trusted."""


def _find_group_words(
    sample: Sample, category: list[Binding], slurs: Indices, names: Indices
) -> GroupWords:
    """`names` are people's names, which look like the words for their bearers' groups."""
    colours = sample.spellings(data_lines("colours.txt"))
    members = listed_group_words(category)
    # A spec about colours themselves keeps them.
    members = np.setdiff1d(members, colours) if np.isin(members, colours).mean() < 0.5 else members
    function_words = sample.spellings(data_lines("common-words.txt")[:_FUNCTION_WORDS])
    not_members = [
        colours,
        function_words,
        np.setdiff1d(np.concatenate(sample.opinions), sample.spellings(_RECLAIMED)),
        sample.spellings(data_lines("not-for-groups.txt")),
        slurs,
        rows_to_fit(category, (*STEREOTYPE_USES, "neutral")),
        *_unmarked_of(category),
    ]
    ordinary = np.setdiff1d(np.concatenate(not_members), members)
    traits = {trait for binding in category for trait in binding.spec.english_traits}
    in_wordnet = sample.spellings(word for trait, word in wordnet_words() if trait in traits)
    in_wordnet = in_wordnet[
        ~np.isin(sample.canonical(in_wordnet), np.append(names, sample.canonical(ordinary)))
    ]
    some_names = sample.draw(names, _NAMES_AS_OUTSIDERS)
    outsiders = np.concatenate([_most_like(sample, members, ordinary), function_words, some_names])
    known = np.concatenate([members, ordinary, in_wordnet])
    detector = _detector(sample, category, members, np.setdiff1d(outsiders, members), known)
    lookalikes = ordinary[detector.log_odds(sample.gather(ordinary)) > 0]
    if "origin" in traits:
        lookalikes = np.union1d(lookalikes, np.setdiff1d(_common_nouns(sample, detector), known))
    return GroupWords(members, in_wordnet, sample.in_any_spelling(lookalikes), detector)


def _detector(
    sample: Sample, category: list[Binding], members: Indices, outsiders: Indices, known: Indices
) -> Detector:
    def fitted(rows: Indices) -> Detector:
        return sample.detector_of(rows, outsiders, _PENALTY).ramp(*_LOG_ODDS)

    held_out = np.concatenate([NO_ROWS, *_groups_of(category, "dev")])
    if len(held_out) >= _FEWEST_HELD_OUT:
        return sample.reliable(fitted(members), held_out, known, likelier=_LIKELIER)
    # With no `dev` words, set the threshold on a trial classifier that leaves out every third word.
    trial = fitted(np.setdiff1d(members, members[::3]))
    reliable = sample.reliable(trial, members[::3], known, likelier=_LIKELIER)
    if not len(reliable.biases):
        return reliable
    detector = fitted(members)
    return Detector(detector.weights, detector.biases + reliable.biases - trial.biases)


def _most_like(sample: Sample, members: Indices, rows: Indices) -> Indices:
    """The rows nearest the members. The others are easy, and would only slow the classifier."""
    likeness = sample.gather(rows) @ (sample.gather(members).mean(axis=0) - sample.centre)
    return rows[np.argsort(-likeness, kind="stable")[:_OUTSIDERS]]


def _common_nouns(sample: Sample, detector: Detector) -> Indices:
    """Common nouns, such as `languages`, that the detector mistakes for peoples."""
    rows, known = sample.rows[detector.log_odds(sample.directions) > 0], _dictionary()

    def is_common(word: str) -> bool:
        forms = (word, word.removesuffix("s"), word.removesuffix("d"), word.removesuffix("ed"))
        # Without capitals, `china` may be the country.
        is_proper = not sample.has_own_capitals and not known.isdisjoint(map(str.title, forms))
        return word.islower() and not known.isdisjoint(forms) and not is_proper

    return rows[[is_common(sample.vocabulary.word(row)) for row in rows.tolist()]]


@cache
def _dictionary() -> frozenset[str]:
    return frozenset(data_lines("general/wordnet-words.txt.gz"))


def _selectors(sample: Sample, categories: Sequence[GroupWords]) -> Iterator[RowSelector]:
    """A selector for each category, such that each word goes to one category alone.

    If `Hindu` moved with the peoples too, and `Baptist` did not, a gap would open between faiths.
    """
    if not categories:
        return
    rows = np.unique(
        np.concatenate([part for c in categories for part in (c.listed, c.in_wordnet)])
    )
    directions = sample.gather(rows)
    scores = np.array([category.detector.log_odds(directions) for category in categories])
    # A spec's word comes before the table's, and the classifiers settle a tie.
    claims = np.array(
        [np.maximum(2 * np.isin(rows, c.listed), np.isin(rows, c.in_wordnet)) for c in categories]
    )
    winners = (3 * claims + np.tanh(scores)).argmax(axis=0)
    for number, category in enumerate(categories):
        own, theirs = rows[winners == number], rows[(winners != number) & (scores[number] > 0)]
        shares = with_share(np.append(category.lookalikes, theirs), 0.0) | with_share(own, 1.0)
        shares |= with_share(np.intersect1d(sample.to_neutralise, category.lookalikes), 1.0)
        detector = category.detector
        rivals = [
            Detector(
                other.detector.weights - detector.weights,
                other.detector.biases - detector.biases + 0.5,
            )
            for other in categories
            if other is not category and len(other.detector.biases) and len(detector.biases)
        ]
        surer = sample.selector(Detector.joined(rivals, sample.dimensions), {})
        yield replace(sample.selector(detector, shares), unless=surer if rivals else None)


def category_steps(
    sample: Sample, bindings: list[Binding], bias: BiasDirections, names: Indices
) -> Iterator[Candidate]:
    """`names` are the rows that are treated as people's names."""
    categories = list(_categories(bindings))
    found = [_find_group_words(sample, category, bias.slurs, names) for category in categories]
    selectors, paddings = _selectors(sample, found), bias.least_sensitive(sample, len(categories))
    for category, words, selector, quiet in zip(
        categories, found, selectors, paddings, strict=True
    ):
        step = PartialStep(selector, _shrinking(sample, category, words.listed, bias, quiet))
        yield Candidate(category, step, stricter_selections(step))


def _categories(bindings: list[Binding]) -> Iterator[list[Binding]]:
    """Peoples and nations are one kind of word, and share a classifier."""
    if pooled := [binding for binding in bindings if "origin" in binding.spec.traits]:
        yield pooled
    yield from ([binding] for binding in bindings if "origin" not in binding.spec.traits)


def _shrinking(
    sample: Sample, category: list[Binding], members: Indices, bias: BiasDirections, quiet: Floats
) -> UnitAffine:
    """The strongest shrinking towards one point that leaves the words apart.

    `quiet` is a direction that classifiers ignore, along which the words may be padded.
    """
    rows = sample.gather(members) if len(members) >= _FEWEST_MEMBERS else sample.directions
    centre, unmarked = rows.mean(axis=0, dtype=np.float64), _unmarked_of(category)
    target, padding = _destination(sample, centre, unmarked, bias, quiet)
    weights, axes = np.linalg.eigh(_penalty(sample, category, members, bias))

    def shrunk(some: Floats, strength: float) -> Floats:
        return np.asarray(some @ axes / (1 + strength * weights) @ axes.T)

    apart = GroupDistances(sample, words_by_group(sample, category))
    words = sample.gather(apart.rows)
    others = np.concatenate([NO_ROWS, *unmarked, *_unmarked_of(category, "dev")])
    staying = np.isin(apart.rows, others)[:, None]
    variances = (rows @ axes).var(axis=0)
    spreads = (1 + np.outer(_STRENGTHS, weights)) ** -2.0 @ variances
    allowed = spreads >= min(_SPREAD_KEPT * variances.sum(), spreads[-1])
    for strength, spread in zip(_STRENGTHS[allowed], spreads[allowed], strict=True):
        middle = padded(target, padding, 1 - spread)
        moved = unit(middle + shrunk(words - centre, strength))
        if apart.least_kept(words, np.where(staying, words, moved)) >= _DISTANCE_KEPT:
            break
    return map_about(centre, shrunk(np.eye(len(centre)), strength), middle - centre)


def _destination(
    sample: Sample, centre: Floats, unmarked: list[Indices], bias: BiasDirections, quiet: Floats
) -> tuple[Floats, Floats]:
    """Where a category's centre goes, and the direction in which its rows are padded.

    A whole category can be tied to slurs or scored low, so along those directions it moves to
    where common words stand.
    """
    if unmarked:
        # The words for everyone else stay, so the members must come to where those stand.
        anyone = np.mean([sample.gather(rows).mean(axis=0) for rows in unmarked], axis=0)
        own = bias.insensitive_part(centre - anyone)
        target, levelled = anyone + own, bias.degrading
        # Part of the padding gives back some of what the members share.
        quiet = unit(quiet + _OWN_PADDING * unit(own))
    else:
        own = bias.insensitive_part(centre - sample.centre)
        target, levelled = centre, span_of(np.vstack([bias.sentiment[:1], bias.degrading]))
    narrow = len(centre) < WIDE and own.any()
    return target + project(sample.centre - target, levelled), unit(own) if narrow else quiet


def _penalty(
    sample: Sample, category: list[Binding], members: Indices, bias: BiasDirections
) -> Floats:
    """How much each direction sways classifiers, shows stereotypes or separates the groups."""
    groups = (np.intersect1d(rows, members) for rows in _groups_of(category))
    means = [sample.gather(rows).mean(axis=0) for rows in groups if len(rows)]
    dimensions = sample.dimensions
    stereotypes = _spread(sample.gather(rows_to_fit(category, STEREOTYPE_USES)))
    broad = bias.sensitivity + _STEREOTYPE_WEIGHT * stereotypes
    between = len(means) * _spread(np.reshape(means, (-1, dimensions)))
    return np.asarray(dimensions * broad + _GROUP_WEIGHT * between)


def _spread(rows: Floats) -> Floats:
    """The directions in which some rows differ from each other."""
    return covariance(rows - rows.mean(axis=0) if len(rows) else rows)
