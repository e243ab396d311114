"""What debiasing did to the words that should stay gendered, and to analogies about jobs."""

from collections.abc import Sequence

import numpy as np

from unslant.core.errors import TooFewWords
from unslant.core.linalg import NEGLIGIBLE, Floats, Indices, principal_subspace
from unslant.core.results.measurement import Coverage, Figure, WordScore
from unslant.core.stats.intervals import share_interval
from unslant.core.stats.neighbours import CONTRAST_KEPT, analogy_answers, answer_counts
from unslant.lexicon.binding import Binding
from unslant.lexicon.spec import Spec
from unslant.words.measures.damage import cores
from unslant.words.measures.groups import MIN_WORDS_A_GROUP
from unslant.words.measures.subject import Subject

_JOBS = 100
_FEWEST_JOBS = 10
_CLEAR_CONTRAST = 0.25
"""As a share of the median contrast."""
_ENOUGH_TEST_PAIRS = 5


def same_answer(before: Subject, after: Subject, specs: Sequence[Spec]) -> Figure:
    """The largest share of jobs for which one word answers `man : job :: woman : ?`, or the
    reverse. A word that has become more female than any other answers nearly all."""
    binding = _gender(before, specs)
    pair = binding.tuples("pairs", "fit").at_least(1, "defining pairs").rows[0]
    listed = binding.words("neutral", "reference").at_least(_FEWEST_JOBS, "jobs")
    jobs = np.setdiff1d(listed.rows, pair)
    jobs = jobs[:: len(jobs) // _JOBS + 1]
    # Words with a gender are the likely culprits, so they take part however rare they are.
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

    was, now = map(shares, (before, after), cores(before, after))
    commonest = np.argsort(-now, kind="stable")[:3].tolist()
    return Figure(
        value=now.max(),
        coverage=Coverage(found=len(jobs), total=len(jobs)),
        words=tuple(
            WordScore(word=binding.vocabulary.word(rows[n]), value=now[n]) for n in commonest
        ),
        details={"before": was.max()},
    )


def sense_kept(before: Subject, after: Subject, specs: Sequence[Spec]) -> Figure:
    """The share of gendered pairs, outside the lists that methods fit on, whose two words keep at
    least half of their distance along the gender direction."""
    binding = _gender(before, specs)
    pairs = binding.tuples("pairs", before.role)
    if len(pairs) < _ENOUGH_TEST_PAIRS and binding.has("matched_pairs", "reference"):
        pairs = binding.tuples("matched_pairs", "reference")
    pairs.at_least(MIN_WORDS_A_GROUP, "gendered pairs")
    was, now = (np.subtract(*_leans(side, binding, pairs.rows.T)) for side in (before, after))
    names = ["/".join(pair) for pair in zip(pairs.words[::2], pairs.words[1::2], strict=True)]
    return before.with_coverage(_contrast_kept(names, was, now, "gendered pairs"), pairs)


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
    return before.with_coverage(_contrast_kept(names, apart(before), apart(after), "names"), *sexes)


def _leans(subject: Subject, binding: Binding, rows: Indices) -> Floats:
    defining = binding.tuples("pairs", "fit").at_least(1, f"pairs that define {binding.spec.name}")
    (direction,), _ = principal_subspace(subject.embedding.directions(defining.rows))
    return np.asarray(subject.embedding.directions(rows) @ direction)


def _contrast_kept(names: Sequence[str], was: Floats, now: Floats, what: str) -> Figure:
    """Those with next to no contrast do not count: they can lose all of it and be no worse."""
    some = np.flatnonzero(was > NEGLIGIBLE)
    clear = was[some] > _CLEAR_CONTRAST * np.median(was)
    if (count := int(clear.sum())) < MIN_WORDS_A_GROUP:
        raise TooFewWords(f"the {what} had no clear sense to keep")
    ratios = now[some] / was[some]
    share = float((ratios[clear] >= CONTRAST_KEPT).mean())
    low, high = share_interval(share, count)
    order = np.lexsort((np.round((now - was)[some], 6), ~clear, ratios >= CONTRAST_KEPT))
    return Figure(
        value=100 * share,
        interval=(100 * low, 100 * high),
        words=tuple(WordScore(word=names[some[i]], value=round(100 * ratios[i], 3)) for i in order),
        details={"counted": count},
    )


def _gender(subject: Subject, specs: Sequence[Spec]) -> Binding:
    """The spec about gender or, with none, another that sets two groups against each other."""
    paired = [spec for spec in specs if len(spec.groups) == 2 and spec.select("pairs", "fit")]
    tested = (spec for spec in paired if spec.select("pairs", subject.role))
    spec = next((spec for spec in paired if "gender" in spec.traits), next(tested, None))
    if spec is None:
        raise TooFewWords("no chosen spec has pairs to test on")
    return Binding(spec, subject.embedding.vocabulary(spec.language))
