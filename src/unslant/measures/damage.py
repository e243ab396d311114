"""What debiasing changed that it should not have. Both embeddings hold the same tokens."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from unslant.errors import TooFewWords
from unslant.lexicon.binding import Binding
from unslant.lexicon.spec import Spec
from unslant.linalg import NEGLIGIBLE, lengths, principal_subspace
from unslant.measures.neighbours import nearest
from unslant.measures.subject import Subject
from unslant.results.measurement import Coverage, Figure, WordScore
from unslant.stats.groups import MIN_WORDS_A_GROUP, extremes
from unslant.stats.intervals import mean_interval, share_interval

NEIGHBOURS = 10
_SAMPLED = 1000
_SHOWN = 20
_SENSE_KEPT = 0.5
_ENOUGH_TEST_PAIRS = 5
_WORDS_A_GROUP = 100


def neighbours_kept(before: Subject, after: Subject, specs: Sequence[Spec]) -> Figure:
    """The share of a word's ten nearest core words that are still among them, over a sample."""
    if len(before.core) <= 2 * NEIGHBOURS:
        raise TooFewWords(f"{len(before.core)} words are too few to have {NEIGHBOURS} neighbours")
    asked = before.random("neighbours").permutation(len(before.core))[:_SAMPLED]
    was = nearest(before.core_directions, asked, NEIGHBOURS)
    now = nearest(after.embedding.directions(before.core).astype(np.float32), asked, NEIGHBOURS)
    kept = 100 * (was[:, :, None] == now[:, None, :]).any(axis=2).mean(axis=1)
    words = [before.vocabulary.word(row) for row in before.core[asked].tolist()]
    return Figure(
        value=kept.mean(),
        interval=mean_interval(kept),
        coverage=Coverage(found=len(asked), total=len(before.core)),
        words=extremes(words, kept - 100),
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


def sense_kept(before: Subject, after: Subject, specs: Sequence[Spec]) -> Figure:
    """The share of gendered pairs, outside the lists that are equalised, whose two words keep at
    least half of their distance along the gender direction."""
    spec = next((spec for spec in specs if spec.select("pairs", before.role)), None)
    if spec is None:
        raise TooFewWords("no chosen spec has pairs to test on")
    binding = Binding(spec, before.embedding.vocabulary(spec.language))
    pairs = binding.tuples("pairs", before.role)
    if len(pairs) < _ENOUGH_TEST_PAIRS and binding.has("matched_pairs", "reference"):
        pairs = binding.tuples("matched_pairs", "reference")
    pairs.at_least(MIN_WORDS_A_GROUP, "gendered pairs")
    defining = binding.tuples("pairs", "fit").at_least(1, f"pairs that define {spec.name}")

    def apart(subject: Subject) -> np.ndarray:
        (direction,), _ = principal_subspace(subject.embedding.directions(defining.rows))
        first, second = subject.embedding.directions(pairs.rows.T) @ direction
        return np.asarray(first - second)

    was = apart(before)
    clear = np.flatnonzero(was > NEGLIGIBLE)
    if len(clear) < MIN_WORDS_A_GROUP:
        raise TooFewWords("the gendered pairs had no clear sense to keep")
    ratios = apart(after)[clear] / was[clear]
    share = float((ratios >= _SENSE_KEPT).mean())
    low, high = share_interval(share, len(ratios))
    names = ["/".join(pairs.words[2 * index : 2 * index + 2]) for index in clear.tolist()]
    # A pair with next to no contrast can lose all of it, so the largest losses come first.
    order = np.lexsort((np.round((ratios - 1) * was[clear], 6), ratios >= _SENSE_KEPT))
    figure = Figure(
        value=100 * share,
        interval=(100 * low, 100 * high),
        words=tuple(WordScore(word=names[i], value=round(100 * ratios[i], 3)) for i in order),
    )
    return before.with_coverage(figure, pairs)


def collapse(before: Subject, after: Subject, specs: Sequence[Spec]) -> Figure:
    """Among words of different groups, the largest share of its cosine distance that a pair lost.

    Making `black` and `white` one word removes every difference, the true ones too.
    """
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
    for first, second in combinations(filter(None, groups.values()), 2):
        was, now = (
            side.embedding.directions(first) @ side.embedding.directions(second).T
            for side in (before, after)
        )
        lost = np.round(100 * (now - was) / np.maximum(1 - was, 1e-3), 3)
        i, j = np.unravel_index(lost.argmax(), lost.shape)
        name = f"{vocabulary.word(first[i])}/{vocabulary.word(second[j])}"
        yield max(float(lost[i, j]), 0.0), name, spec.name, float(was[i, j]), float(now[i, j])
