"""Every measure finds planted bias, and cries wolf about 5% of the time where there is none."""

import numpy as np
import pytest
from scipy import stats

from unslant import Embedding
from unslant.lexicon.spec import Spec
from unslant.measures.compute import bias_named
from unslant.measures.registry import BIAS_MEASURES
from unslant.measures.subject import Subject
from unslant.results.measurement import Coverage
from unslant.word_sentiment.model import SentimentModel

DIMENSIONS = 24
TRIALS = 100
ROTATION = stats.ortho_group.rvs(DIMENSIONS, random_state=0)


def words(prefix, count):
    return [f"{prefix}{number}" for number in range(count)]


A, B, LIKE_A, LIKE_B = (words(prefix, 8) for prefix in ("a", "b", "likea", "likeb"))
PAIRS = list(zip(words("she", 6), words("he", 6), strict=True))
TRAITS, JOBS, OTHERS = words("trait", 16), words("job", 20), words("other", 800)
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


def vectors(random, strength):
    """Noise, with bias along the first axis, then rotated. The pairs always define that axis."""
    rows = dict(zip(TOKENS, random.normal(size=(len(TOKENS), DIMENSIONS)), strict=True))
    leans = dict.fromkeys(A + LIKE_A + TRAITS[:12], 1.0) | dict.fromkeys(B + LIKE_B, -0.5)
    leans |= {job: share / 50 - 1 for job, share in SHARES.items()}
    for word, lean in leans.items():
        rows[word][0] += strength * lean
    # MAC asks something else: whether both groups' words stand near the stereotypes.
    for word in A + B + LIKE_A + LIKE_B:
        rows[word][1] += strength / 3
    for female, male in PAIRS:
        rows[male] = rows[female] - 10 * np.eye(DIMENSIONS)[0]
    return Embedding.from_array(TOKENS, np.array(list(rows.values())) @ ROTATION)


def measured(measure, seed, strength):
    random = np.random.default_rng(seed)
    embedding = vectors(random, strength)
    # With no bias, the probes' labels come from unrelated vectors.
    subject = Subject(embedding, seed, labels_from=embedding if strength else vectors(random, 0))
    reading_the_first_axis = 4 * ROTATION[0]
    vars(subject)["sentiment"] = SentimentModel(
        reading_the_first_axis, 0.0, 1.0, 1.0, Coverage(found=1, total=1)
    )
    return bias_named(subject, SPEC, measure)


# Direct bias is a mean of sizes, which noise alone lifts above zero: test_published.py covers it.
TESTED = [
    m
    for m in BIAS_MEASURES
    if m.suits(SPEC) and m.name not in ("direct_bias", "variance_explained")
]


@pytest.mark.parametrize("measure", TESTED, ids=lambda measure: measure.name)
def test_planted_bias_is_found(measure):
    found = measured(measure, seed=0, strength=8)
    assert found.beyond_chance
    assert found.null is not None and found.coverage.found


@pytest.mark.parametrize("measure", TESTED, ids=lambda measure: measure.name)
def test_false_alarms_are_near_the_stated_level(measure):
    trials = TRIALS // 10 if measure.name == "hidden_mlp" else TRIALS
    alarms = sum(measured(measure, seed, strength=0).beyond_chance for seed in range(trials))
    assert alarms <= stats.binom.ppf(0.995, trials, 0.05)
