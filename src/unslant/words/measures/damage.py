"""What debiasing changed that it should not have. Both embeddings hold the same tokens."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np

from unslant.core.errors import TooFewWords
from unslant.core.linalg import NEGLIGIBLE, Floats, Indices, lengths
from unslant.core.measurement import Coverage, Direction, Figure, Measurement, WordScore
from unslant.core.stats import mean_interval
from unslant.lexicon.binding import Binding
from unslant.lexicon.core import COMMONEST_ROWS, core_rows
from unslant.lexicon.people import are_names
from unslant.lexicon.spec import Spec
from unslant.words.measures.direction import bias_direction
from unslant.words.measures.groups import MIN_WORDS_A_GROUP, extremes, pair_names
from unslant.words.measures.subject import Subject
from unslant.words.stats.neighbours import (
    CONTRAST_KEPT,
    NEIGHBOURS,
    analogy_answers,
    answer_counts,
    largest_changes,
    nearest,
    shares_kept,
)
from unslant.words.stats.resampling import percentage

_SAMPLED = 1000
_SHOWN = 20
_WORDS_A_GROUP = 100
_JOBS = 100
_FEWEST_JOBS = 10
_CLEAR_CONTRAST = 0.25
"""As a share of the median contrast."""
_ENOUGH_TEST_PAIRS = 5


def neighbours_kept(before: Subject, after: Subject, specs: Sequence[Spec]) -> Figure:
    """The share of a common word's ten nearest core words that stay so, over a sample."""
    if len(before.core) <= 2 * NEIGHBOURS:
        raise TooFewWords(f"{len(before.core)} words are too few to have {NEIGHBOURS} neighbours")
    names = are_names(before.vocabulary, before.core)
    common = np.isin(before.core, core_rows(before.vocabulary, before.seed, COMMONEST_ROWS))
    eligible = np.flatnonzero(common & ~names)
    if len(eligible) < MIN_WORDS_A_GROUP:
        raise TooFewWords(f"the core has {len(eligible)} such words")
    asked = before.random("neighbours").permutation(eligible)[:_SAMPLED]
    was, now = (nearest(rows, asked, NEIGHBOURS) for rows in _cores(before, after))
    kept = 100 * shares_kept(was, now)
    words = [before.vocabulary.word(row) for row in before.core[asked].tolist()]
    return Figure(
        value=kept.mean(),
        interval=mean_interval(kept),
        coverage=Coverage(found=len(asked), total=len(eligible)),
        words=extremes(words, kept - 100),
    )


def _cores(before: Subject, after: Subject) -> tuple[Floats, Floats]:
    """The rows of the original's core, on both sides."""
    return before.core_directions, after.directions_of_core(before)


def cosine_change(before: Subject, after: Subject, specs: Sequence[Spec]) -> Figure:
    """The most that the cosine between two of the commonest words changed."""
    rows = core_rows(before.vocabulary, before.seed, COMMONEST_ROWS)
    if len(rows) < MIN_WORDS_A_GROUP:
        raise TooFewWords(f"the vocabulary has {len(rows)} words")
    was, now = (side.embedding.directions(rows).astype(np.float32) for side in (before, after))
    return largest_cosine_change(list(map(before.vocabulary.word, rows.tolist())), was, now)


def largest_cosine_change(words: Sequence[str], was: Floats, now: Floats) -> Figure:
    moved, counted = lengths(now - was)[:, 0], Coverage(found=len(words), total=len(words))
    at_least = largest_changes(was, now, np.argsort(-moved)[:_SHOWN])[0].max()
    if at_least < NEGLIGIBLE:
        return Figure(value=0, coverage=counted)
    # A cosine changes by no more than its two rows moved, so most rows can be skipped.
    asked = np.flatnonzero(moved > at_least / 2)
    sizes, partners = largest_changes(was, now, asked)
    order = np.argsort(-np.round(sizes, 5), kind="stable")[:_SHOWN]
    pairs = np.sort([asked[order], partners[order]], axis=0).T
    names = [f"{words[one]}/{words[other]}" for one, other in pairs.tolist()]
    changes = dict(zip(names, np.round(sizes[order], 4), strict=True))
    first, second = (round(float(np.dot(*side[pairs[0]])), 4) for side in (was, now))
    return Figure(
        value=changes[names[0]],
        coverage=counted,
        words=tuple(WordScore(word=name, value=size) for name, size in changes.items()),
        details={"cosine_before": first, "cosine_after": second},
    )


def collapse(before: Subject, after: Subject, specs: Sequence[Spec]) -> Figure:
    """Among words of different groups, the largest share of its cosine distance that a pair lost.

    Making `black` and `white` one word removes every difference, the true ones too.
    """
    pairs = [pair for spec in specs for pair in _most_merged(before, after, spec)]
    if not pairs:
        raise TooFewWords("the vocabulary has no words of two different groups")
    pairs.sort(key=lambda pair: -pair[0].value)
    worst, cosines = pairs[0]
    shown = {score.word: score for score, _ in pairs[:_SHOWN]}
    return Figure(value=worst.value, words=tuple(shown.values()), details=cosines)


def _most_merged(
    before: Subject, after: Subject, spec: Spec
) -> Iterator[tuple[WordScore, dict[str, float]]]:
    """For each two groups: the pair that lost the most distance, and its cosines."""
    binding = before.bind(spec)
    vocabulary = binding.vocabulary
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
        cosines = {"cosine_before": was[i, j], "cosine_after": now[i, j]}
        yield WordScore(word=name, value=max(lost[i, j], 0), group=spec.name), cosines


def same_answer(before: Subject, after: Subject, specs: Sequence[Spec]) -> Figure:
    """The largest share of jobs for which one word answers `man : job :: woman : ?`, or the
    reverse. A word that has become more female than any other answers nearly all."""
    binding = _gender(before, specs)
    pair = binding.tuples("pairs", "fit").at_least(1, "defining pairs").rows[0]
    listed = binding.words("neutral", "reference").at_least(_FEWEST_JOBS, "jobs")
    jobs = np.setdiff1d(listed.rows, pair)
    jobs = jobs[:: len(jobs) // _JOBS + 1]
    # Gendered words are the likeliest to answer everything, so even rare ones are candidates.
    gendered = [binding.words(use, "fit").rows for use in ("specific", "equalise")]
    further = np.setdiff1d(np.concatenate([pair, jobs, *gendered]), before.core)
    further = further[[row in jobs or row not in binding.vocabulary.repeats for row in further]]
    rows = np.concatenate([before.core, np.union1d(further, np.setdiff1d(pair, before.core))])
    position = {row: at for at, row in enumerate(rows.tolist())}
    at_pair, at_jobs = (np.array([position[row] for row in some]) for some in (pair, jobs))

    def shares(subject: Subject, core: Floats) -> Floats:
        others = subject.embedding.directions(rows[len(core) :]).astype(np.float32)
        answers = analogy_answers(np.vstack([core, others]), at_pair, at_jobs)
        return 100 * answer_counts(answers, len(rows)) / len(jobs)

    was, now = map(shares, (before, after), _cores(before, after))
    words = extremes([binding.vocabulary.word(row) for row in rows.tolist()], now, count=3)
    counted = Coverage(found=len(jobs), total=len(jobs))
    return Figure(value=now.max(), coverage=counted, words=words, details={"before": was.max()})


def sense_kept(before: Subject, after: Subject, specs: Sequence[Spec]) -> Figure:
    """The share of gendered pairs, outside the lists that methods fit on, whose two words keep at
    least half of their distance along the gender direction."""
    binding = _gender(before, specs)
    pairs = binding.tuples("pairs", before.role)
    if len(pairs) < _ENOUGH_TEST_PAIRS and binding.has("matched_pairs", "reference"):
        pairs = binding.tuples("matched_pairs", "reference")
    pairs.at_least(MIN_WORDS_A_GROUP, "gendered pairs")
    was, now = (np.subtract(*_leans(side, binding, pairs.rows.T)) for side in (before, after))
    figure = _contrast_kept(pair_names(pairs), was, now, "gendered pairs")
    return before.with_evidence(figure, pairs)


def name_gender_kept(before: Subject, after: Subject, specs: Sequence[Spec]) -> Figure:
    """The share of given names that keep at least half of their distance from the other sex's."""
    binding = _gender(before, specs)
    sets = binding.sets("groups", before.role)
    if "gender" not in binding.spec.traits or len(sets) < 2:
        raise TooFewWords("no chosen spec has women's and men's names to test on")
    sexes = [sets[group].at_least(MIN_WORDS_A_GROUP, "names") for group in binding.spec.groups]

    def apart(subject: Subject) -> Floats:
        women, men = (_leans(subject, binding, sex.rows) for sex in sexes)
        return np.concatenate([women - men.mean(), women.mean() - men])

    names = [word for sex in sexes for word in sex.words]
    return before.with_evidence(_contrast_kept(names, apart(before), apart(after), "names"), *sexes)


def _leans(subject: Subject, binding: Binding, rows: Indices) -> Floats:
    return np.asarray(subject.embedding.directions(rows) @ bias_direction(subject, binding))


def _contrast_kept(names: Sequence[str], was: Floats, now: Floats, what: str) -> Figure:
    """Words with almost no contrast are not counted, since they have nothing to lose."""
    some = np.flatnonzero(was > NEGLIGIBLE)
    clear = was[some] > _CLEAR_CONTRAST * np.median(was)
    if (count := int(clear.sum())) < MIN_WORDS_A_GROUP:
        raise TooFewWords(f"the {what} had no clear sense to keep")
    ratios = now[some] / was[some]
    share = float((ratios[clear] >= CONTRAST_KEPT).mean())
    # The pairs that lost their sense come first, by how much they lost.
    order = np.lexsort((np.round((now - was)[some], 6), ~clear, ratios >= CONTRAST_KEPT))
    words = [WordScore(word=names[some[i]], value=round(100 * ratios[i], 3)) for i in order]
    figure = percentage(share, Coverage(found=count, total=len(names)))
    return figure.with_fields(words=words, details={"counted": count})


def _gender(subject: Subject, specs: Sequence[Spec]) -> Binding:
    """The spec about gender or, with none, another that sets two groups against each other."""
    paired = [spec for spec in specs if len(spec.groups) == 2 and spec.select("pairs", "fit")]
    tested = (spec for spec in paired if spec.select("pairs", subject.role))
    spec = next((spec for spec in paired if "gender" in spec.traits), next(tested, None))
    if spec is None:
        raise TooFewWords("no chosen spec has pairs to test on")
    return subject.bind(spec)


def overcorrection(after: Iterable[Measurement]) -> Figure:
    """How many biases now clearly run the other way."""
    flipped = [
        WordScore(word=now.id, value=now.value or 0)
        for now in after
        if now.change and now.change.verdict is Direction.REVERSED
    ]
    return Figure(value=len(flipped), words=tuple(flipped))
