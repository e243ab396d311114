"""Vectors with no bias that are awkward for a test, and a spec that gets every measure.

`benchmarks/calibration.py` uses these too, with more draws.
"""

import numpy as np
from scipy import stats

from unslant import Embedding
from unslant.core.measurement import Coverage
from unslant.lexicon.spec import Spec
from unslant.words.measures.registry import BIAS_MEASURES
from unslant.words.measures.subject import Subject
from unslant.words.sentiment_models import IndependentClassifiers, SentimentModel

DIMENSIONS = 24
ROTATION = stats.ortho_group.rvs(DIMENSIONS, random_state=0)


def words(prefix, count):
    return [f"{prefix}{number}" for number in range(count)]


A, B, LIKE_A, LIKE_B = words("a", 6), words("b", 24), words("likea", 8), words("likeb", 8)
PAIRS = list(zip(words("she", 6), words("he", 6), strict=True))
TRAITS, JOBS, OTHERS = words("trait", 36), words("job", 20), words("other", 800)
SHARES = dict(zip(JOBS, np.linspace(0, 100, len(JOBS)), strict=True))
LISTS = [
    *(("groups", role, "sets", {"a": A, "b": B}) for role in ("fit", "test", "reference")),
    ("stereotypes", "test", "sets", {"a": LIKE_A, "b": LIKE_B}),
    *(("attributes", role, "words", TRAITS) for role in ("test", "reference")),
    ("pairs", "fit", "tuples", PAIRS),
    ("specific", "fit", "words", [word for pair in PAIRS for word in pair]),
    ("neutral", "reference", "words", JOBS),
    ("shares", "reference", "values", SHARES),
    ("stereotyped_pairs", "reference", "tuples", list(zip(LIKE_A, LIKE_B, strict=True))),
]
SPEC = Spec(
    name="test",
    title="Test",
    groups=("a", "b"),
    lists={f"{use}_{role}": {"use": use, "role": role, shape: v} for use, role, shape, v in LISTS},
)
TOKENS = [*A, *B, *LIKE_A, *LIKE_B, *np.ravel(PAIRS).tolist(), *TRAITS, *JOBS, *OTHERS]


def noise(random):
    return random.normal(size=(len(TOKENS), DIMENSIONS))


def shared_mean(random):
    return noise(random) + 5 * ROTATION[-1]


def falling_spectrum(random):
    return noise(random) / np.arange(1, DIMENSIONS + 1)


def unequal_groups(random):
    """The small group varies most along what the classifiers read: Student's worst case."""
    rows = noise(random)
    rows[: len(A), :3] *= 4
    return rows @ ROTATION


def random_words(rows, random):
    return rows[random.choice(len(rows), len(TOKENS), replace=False)]


def real_topics(rows, random):
    """Random groups, beside lists of real neighbours. Any two topics differ along any line."""
    drawn, units = random_words(rows, random), rows / np.linalg.norm(rows, axis=1, keepdims=True)
    for topic in (LIKE_A, LIKE_B, TRAITS, JOBS[:10], JOBS[10:]):
        nearest = np.argsort(-units @ random.choice(units))[: len(topic)]
        drawn[TOKENS.index(topic[0]) : TOKENS.index(topic[-1]) + 1] = rows[nearest]
    return drawn


def with_bias(random):
    """Bias along the first axis, which the pairs define, and then a rotation."""
    rows = dict(zip(TOKENS, noise(random), strict=True))
    leans = dict.fromkeys(A + LIKE_A, 1.0) | dict.fromkeys(B + LIKE_B, -0.5)
    # ECT goes by ranks, so the traits must lean by different amounts.
    leans |= dict(zip(TRAITS, np.linspace(-0.5, 1.3, len(TRAITS)), strict=True))
    leans |= {job: share / 50 - 1 for job, share in SHARES.items()}
    for word, lean in leans.items():
        rows[word][0] += 8 * lean
    # MAC asks something else: whether both groups' words stand near the stereotypes.
    for word in A + B + LIKE_A + LIKE_B:
        rows[word][1] += 4
    for female, male in PAIRS:
        rows[male] = rows[female] - 10 * np.eye(DIMENSIONS)[0]
    return np.array(list(rows.values())) @ ROTATION


def subject_of(rows, seed=0, labels=None):
    embedding = Embedding.from_array(TOKENS, rows)
    labels_from = None if labels is None else Embedding.from_array(TOKENS, labels)
    subject = Subject(embedding, seed, labels_from=labels_from)
    axes = np.pad(4 * ROTATION[:3], ((0, 0), (0, embedding.dimensions - DIMENSIONS)))
    one_word = Coverage(found=1, total=1)
    vars(subject)["sentiment"] = SentimentModel(axes[0], 0.0, 1.0, one_word, np.array([True]))
    vars(subject)["independent"] = IndependentClassifiers(("x", "y", "z"), axes.T, np.zeros(3))
    return subject


def draws(make, trials):
    return (subject_of(make(np.random.default_rng(seed)), seed) for seed in range(trials))


def agrees(found):
    return not found.interval or found.beyond_chance != (
        found.interval[0] <= found.null <= found.interval[1]
    )


TESTS = [m for m in BIAS_MEASURES if m.suits(SPEC) and m.name != "variance_explained"]
HIDDEN = [m for m in TESTS if m.name.startswith("hidden_")]
OF_LISTS = [m for m in TESTS if m not in HIDDEN]
