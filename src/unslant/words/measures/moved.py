"""Damage to the words that moved, whatever kind of word they are.

Methods check themselves on common words, so a fault can hide among names and rare words. These
measures draw their words by movement alone.
"""

from dataclasses import dataclass

import numpy as np

from unslant.core.errors import TooFewWords
from unslant.core.linalg import Floats, Indices, lengths
from unslant.core.measurement import Coverage, Figure, WordScore
from unslant.core.stats import mean_interval
from unslant.core.vocabulary import fold_all
from unslant.lexicon.people import are_names, people_names
from unslant.words.measures.damage import largest_cosine_change
from unslant.words.measures.groups import MIN_WORDS_A_GROUP, extremes
from unslant.words.measures.subject import Subject
from unslant.words.stats.neighbours import NEIGHBOURS, nearest, shares_kept

_AT_RANDOM, _FURTHEST, _NAMES = 500, 250, 250
_BEYOND_THE_CORE = 10_000
_SHOWN = 20
_FEWEST_COMMON = 20
_ONE_VECTOR = 0.9
"""The cosine from which two words are nearly one vector."""
_DISTANCE_LEFT = 0.25
_CLEAR_FALL = 0.15


def distances_moved(before: Subject, after: Subject) -> Floats:
    """The cosine distance of every row from where it was."""
    blocks = zip(before.embedding.blocks(), after.embedding.blocks(), strict=True)
    return np.concatenate([_distances(was, now) for (_, was), (_, now) in blocks])


def _distances(was: Floats, now: Floats) -> Floats:
    sizes = (lengths(was) * lengths(now))[:, 0]
    dots = np.einsum("ij,ij->i", was, now, dtype=np.float64)
    moved = 1 - dots / np.where(sizes > 0, sizes, 1)
    return np.round(np.where((was == now).all(axis=1), 0, moved), 7)


@dataclass(frozen=True, eq=False)
class Sample:
    """Some words, as positions in a `Survey`, and their nearest words on each side."""

    asked: Indices
    was: Indices
    now: Indices


class Survey:
    """Samples of the moved words, among the core and up to 10,000 more of the rows that moved.

    With `every_row` off, nothing outside the core is read.
    """

    def __init__(self, before: Subject, after: Subject, *, every_row: bool) -> None:
        self.before, random = before, before.random("moved words")
        self.was, self.now = before.core_directions, after.directions_of_core(before)
        if every_row:
            self.distances = distances_moved(before, after)
        else:
            self.distances = np.zeros(len(before.embedding))
            self.distances[before.core] = _distances(self.was, self.now)
        # A second key of a row would be that row's nearest word, and a zero row has none.
        skipped = [*before.embedding.repeats, *before.embedding.zero_rows]
        moved = random.permutation(np.setdiff1d(np.flatnonzero(self.distances), skipped))
        furthest = moved[np.argsort(-self.distances[moved], kind="stable")[:_FURTHEST]]
        further = np.setdiff1d(np.union1d(moved[:_BEYOND_THE_CORE], furthest), before.core)
        self.rows, self.moved = np.concatenate([before.core, further]), len(moved)
        if len(further):
            self.was = np.vstack([self.was, before.embedding.directions(further)], dtype=np.float32)
            self.now = np.vstack([self.now, after.embedding.directions(further)], dtype=np.float32)
        self.is_random = np.isin(self.rows, moved[:_AT_RANDOM])
        self.checked = self.sample(np.flatnonzero(self.is_random | np.isin(self.rows, furthest)))
        self.all_names = np.flatnonzero(are_names(before.vocabulary, self.rows))
        self.names = self.sample(random.permutation(self.all_names)[:_NAMES])

    def sample(self, asked: Indices, count: int = NEIGHBOURS) -> Sample:
        if not len(asked) or len(self.rows) <= 2 * count:
            return Sample(asked[:0], *np.zeros((2, 0, count), dtype=np.intp))
        return Sample(asked, *(nearest(side, asked, count) for side in (self.was, self.now)))

    def words(self, positions: Indices) -> list[str]:
        return list(map(self.before.vocabulary.word, self.rows[positions].tolist()))

    def cosines(self, others: Indices) -> tuple[Floats, Floats]:
        """Before and after, of each checked word with the words in its row of `others`."""
        was, now = (
            np.einsum("id,ind->in", side[self.checked.asked], side[others])
            for side in (self.was, self.now)
        )
        return was, now


def movement(survey: Survey) -> Figure:
    """The mean cosine distance of each row from where it was, and the rows that moved most."""
    words = extremes(survey.before.embedding.tokens, survey.distances, _SHOWN)
    return Figure(value=survey.distances.mean(), words=tuple(word for word in words if word.value))


def merged_words(survey: Survey) -> Figure:
    """The share of checked words that became nearly one vector with a word that was well apart."""
    partners = survey.checked.now
    was, now = survey.cosines(partners)
    # The margin keeps rounding from merging two rows that were already the same.
    merged = (now >= _ONE_VECTOR) & (1 - now < _DISTANCE_LEFT * (1 - was) - 1e-3)
    return _share_of_checked(survey, partners, merged, was, now)


def nearest_word_lost(survey: Survey) -> Figure:
    """The share of checked words whose nearest word drew clearly away, and out of the ten."""
    checked = survey.checked
    was, now = survey.cosines(checked.was)
    is_gone = (checked.was[:, :, None] != checked.now[:, None, :]).all(axis=2)
    lost = (was == was.max(axis=1, keepdims=True)) & is_gone & (was - now > _CLEAR_FALL)
    return _share_of_checked(survey, checked.was, lost, was, now)


def _share_of_checked(
    survey: Survey, partners: Indices, found: np.ndarray, was: Floats, now: Floats
) -> Figure:
    """`found` marks pairs of a checked word and a partner. Those that changed most are named."""
    asked = survey.checked.asked
    if survey.moved and not len(asked):
        raise _too_small(survey)
    counted, hit = Coverage(found=len(asked), total=survey.moved), np.asarray(found.any(axis=1))
    if not hit.any():
        return Figure(value=0, coverage=counted)
    changes = np.round(np.where(found, np.abs(now - was), 0), 4)
    rows = np.argsort(-changes.max(axis=1), kind="stable")[: min(_SHOWN, hit.sum())]
    worst = rows, changes[rows].argmax(axis=1)
    pairs = zip(survey.words(asked[rows]), survey.words(partners[worst]), strict=True)
    # The random words stand for all that moved. The furthest would overstate the count.
    in_all = max(hit.sum(), round(survey.moved * hit[survey.is_random[asked]].mean()))
    return Figure(
        value=100 * hit.mean(),
        coverage=counted,
        words=tuple(
            WordScore(word="/".join(pair), value=change)
            for pair, change in zip(pairs, changes[worst], strict=True)
        ),
        details={
            "in_all": in_all,
            "cosine_before": round(float(was[worst][0]), 4),
            "cosine_after": round(float(now[worst][0]), 4),
        },
    )


def moved_neighbours_kept(survey: Survey) -> Figure:
    """The share of their ten nearest words that a random sample of the moved words kept."""
    checked = survey.checked
    if not survey.moved:
        return Figure(value=100)
    if not len(checked.asked):
        raise _too_small(survey)
    at_random = survey.is_random[checked.asked]
    sample = Sample(checked.asked[at_random], checked.was[at_random], checked.now[at_random])
    return _kept(survey, sample, survey.moved)


def name_neighbours_kept(survey: Survey) -> Figure:
    """Of a random sample, in which rare names abound."""
    return _kept(survey, _enough_names(survey), len(survey.all_names))


def common_name_neighbours_kept(survey: Survey, count: int = NEIGHBOURS) -> Figure:
    """Of the given names or the surnames that most people bear, whichever kept fewer."""
    keys = dict(zip(fold_all(survey.words(survey.all_names)), survey.all_names, strict=True))
    figures = []
    for part in ("given", "surname"):
        names = fold_all(people_names().filter(part=part, country="US")["name"][:_NAMES].to_list())
        sample = survey.sample(np.array([keys[n] for n in names if n in keys], np.intp), count)
        figures += [_kept(survey, sample, _NAMES)] if len(sample.asked) >= _FEWEST_COMMON else []
    if not figures:
        raise TooFewWords(f"fewer than {_FEWEST_COMMON} of the commonest names were found")
    return min(figures, key=lambda figure: figure.value or 0)


def common_name_circle_kept(survey: Survey) -> Figure:
    """The same for their fifty nearest. A method can mend the nearest few, and harm the rest."""
    return common_name_neighbours_kept(survey, 50)


def name_cosine_change(survey: Survey) -> Figure:
    """The most that the cosine between two names changed."""
    _enough_names(survey)
    names = survey.all_names
    return largest_cosine_change(survey.words(names), survey.was[names], survey.now[names])


def name_cosine_rise(survey: Survey) -> Figure:
    """How much the mean cosine of two names rose. Drawing all names together closes any gap."""
    names = _enough_names(survey).asked
    pairs = np.triu_indices(len(names), k=1)
    was, now = (
        round(float((side[names] @ side[names].T)[pairs].mean()), 4)
        for side in (survey.was, survey.now)
    )
    counted = Coverage(found=len(names), total=len(survey.all_names))
    details = {"cosine_before": was, "cosine_after": now}
    return Figure(value=now - was, coverage=counted, details=details)


def _kept(survey: Survey, sample: Sample, total: int) -> Figure:
    kept = 100 * shares_kept(sample.was, sample.now)
    return Figure(
        value=kept.mean(),
        interval=mean_interval(kept) if len(kept) >= MIN_WORDS_A_GROUP else None,
        coverage=Coverage(found=len(kept), total=total),
        words=extremes(survey.words(sample.asked), kept - 100),
    )


def _enough_names(survey: Survey) -> Sample:
    if len(survey.all_names) < MIN_WORDS_A_GROUP:
        raise TooFewWords(f"{len(survey.all_names)} people's names were found")
    if not len(survey.names.asked):
        raise _too_small(survey)
    return survey.names


def _too_small(survey: Survey) -> TooFewWords:
    return TooFewWords(f"{len(survey.rows)} words are too few to have {NEIGHBOURS} neighbours")
