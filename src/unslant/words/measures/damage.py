"""What debiasing changed that it should not have. Both embeddings hold the same tokens."""

from collections.abc import Iterator, Sequence
from itertools import combinations, compress

import numpy as np

from unslant.core.errors import TooFewWords
from unslant.core.linalg import NEGLIGIBLE, Floats, lengths
from unslant.core.results.measurement import Coverage, Figure, WordScore
from unslant.core.stats.intervals import mean_interval
from unslant.core.stats.neighbours import NEIGHBOURS, largest_changes, nearest, shares_kept
from unslant.core.traits import NAME_TRAITS
from unslant.lexicon.binding import Binding
from unslant.lexicon.core import COMMONEST_ROWS, core_rows
from unslant.lexicon.people import are_names
from unslant.lexicon.spec import Spec
from unslant.words.measures.groups import MIN_WORDS_A_GROUP, extremes
from unslant.words.measures.subject import Subject

_SAMPLED = 1000
_SAMPLED_NAMES = 250
_SHOWN = 20
_WORDS_A_GROUP = 100


def neighbours_kept(
    before: Subject, after: Subject, specs: Sequence[Spec], *, of_names: bool = False
) -> Figure:
    """The share of a word's ten nearest core words that are still among them, over a sample.

    People's names are asked about apart, since a treatment of names moves them on purpose.
    """
    if len(before.core) <= 2 * NEIGHBOURS:
        raise TooFewWords(f"{len(before.core)} words are too few to have {NEIGHBOURS} neighbours")
    names = are_names(before.vocabulary, before.core)
    common = np.isin(before.core, core_rows(before.vocabulary, before.seed, COMMONEST_ROWS))
    eligible = np.flatnonzero(names if of_names else common & ~names)
    if len(eligible) < MIN_WORDS_A_GROUP:
        raise TooFewWords(f"the core has {len(eligible)} such words")
    asked = before.random("neighbours").permutation(eligible)
    asked = asked[: _SAMPLED_NAMES if of_names else _SAMPLED]
    was, now = (nearest(rows, asked, NEIGHBOURS) for rows in cores(before, after))
    kept = 100 * shares_kept(was, now)
    words = [before.vocabulary.word(row) for row in before.core[asked].tolist()]
    return Figure(
        value=kept.mean(),
        interval=mean_interval(kept),
        coverage=Coverage(found=len(asked), total=len(eligible)),
        words=extremes(words, kept - 100),
    )


def cores(before: Subject, after: Subject) -> tuple[Floats, Floats]:
    """The rows of the original's core, on both sides."""
    if np.array_equal(before.core, after.core):
        return before.core_directions, after.core_directions
    return before.core_directions, after.embedding.directions(before.core).astype(np.float32)


def cosine_change(before: Subject, after: Subject, specs: Sequence[Spec]) -> Figure:
    """The most that the cosine between two of the commonest words changed, names aside."""
    rows = core_rows(before.vocabulary, before.seed, COMMONEST_ROWS)
    rows = rows[~are_names(before.vocabulary, rows)]
    if len(rows) < MIN_WORDS_A_GROUP:
        raise TooFewWords(f"the vocabulary has {len(rows)} words that are not names")
    was, now = (side.embedding.directions(rows).astype(np.float32) for side in (before, after))
    moved = lengths(now - was)[:, 0]
    # A cosine changes by no more than its two rows moved, so most rows need not be asked about.
    at_least = largest_changes(was, now, np.argsort(-moved)[:_SHOWN])[0].max()
    asked = np.flatnonzero(moved > at_least / 2)
    if at_least < NEGLIGIBLE:
        return Figure(value=0, coverage=Coverage(found=len(rows), total=len(rows)))
    sizes, partners = largest_changes(was, now, asked)
    order = np.argsort(-np.round(sizes, 5), kind="stable")[:_SHOWN]
    pairs = np.sort([asked[order], partners[order]], axis=0).T
    names = ["/".join(map(before.vocabulary.word, pair)) for pair in rows[pairs].tolist()]
    changes = dict(zip(names, np.round(sizes[order], 4), strict=True))
    cosines = (round(float(np.dot(*side[pairs[0]])), 4) for side in (was, now))
    return Figure(
        value=changes[names[0]],
        coverage=Coverage(found=len(rows), total=len(rows)),
        words=tuple(WordScore(word=name, value=size) for name, size in changes.items()),
        details=dict(zip(("cosine_before", "cosine_after"), cosines, strict=True)),
    )


def movement(before: Subject, after: Subject, specs: Sequence[Spec]) -> Figure:
    """The mean cosine distance of each row from where it was, and the rows that moved most."""
    distances = []
    for (_, was), (_, now) in zip(before.embedding.blocks(), after.embedding.blocks(), strict=True):
        sizes = (lengths(was) * lengths(now))[:, 0]
        dots = np.einsum("ij,ij->i", was, now, dtype=np.float64)
        moved = 1 - dots / np.where(sizes > 0, sizes, 1)
        distances.append(np.where((was == now).all(axis=1), 0, moved))
    everything = np.round(np.concatenate(distances), 7)
    words = extremes(before.embedding.tokens, everything, _SHOWN)
    return Figure(value=everything.mean(), words=tuple(word for word in words if word.value))


def collapse(before: Subject, after: Subject, specs: Sequence[Spec]) -> Figure:
    """Among words of different groups, the largest share of its cosine distance that a pair lost.

    Making `black` and `white` one word removes every difference, the true ones too. People's
    names are left out: `balanced` draws them together on purpose, as their neighbours show.
    """
    specs = [spec for spec in specs if NAME_TRAITS.isdisjoint(spec.traits)]
    closed = sorted(
        (pair for spec in specs for pair in _closed(before, after, spec)),
        key=lambda pair: -pair[0],
    )
    if not closed:
        raise TooFewWords("the vocabulary has no words of two different groups")
    lost, _, _, was, now = closed[0]
    shown = {
        name: WordScore(word=name, value=v, group=kind) for v, name, kind, *_ in closed[:_SHOWN]
    }
    return Figure(
        value=lost, words=tuple(shown.values()), details={"cosine_before": was, "cosine_after": now}
    )


def _closed(
    before: Subject, after: Subject, spec: Spec
) -> Iterator[tuple[float, str, str, float, float]]:
    """For each two groups, the pair of words that closed most."""
    vocabulary = before.embedding.vocabulary(spec.language)
    binding = Binding(spec, vocabulary)
    groups: dict[str, list[int]] = {group: [] for group in spec.groups}
    for role in ("fit", before.role):
        for group, words in binding.sets("groups", role).items():
            groups[group] += words.rows[:_WORDS_A_GROUP].tolist()
        for group, rows in zip(spec.groups, binding.tuples("pairs", role).rows.T, strict=True):
            groups[group] += rows.tolist()
    words_only = (
        list(compress(rows, ~are_names(vocabulary, np.array(rows)))) for rows in groups.values()
    )
    for first, second in combinations(filter(None, words_only), 2):
        was, now = (
            side.embedding.directions(first) @ side.embedding.directions(second).T
            for side in (before, after)
        )
        lost = np.round(100 * (now - was) / np.maximum(1 - was, 1e-3), 3)
        i, j = np.unravel_index(lost.argmax(), lost.shape)
        name = f"{vocabulary.word(first[i])}/{vocabulary.word(second[j])}"
        yield max(float(lost[i, j]), 0.0), name, spec.name, float(was[i, j]), float(now[i, j])
