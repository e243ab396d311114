"""Every test finds planted bias, and with none cries wolf at most about 5% of the time."""

from functools import partial

import numpy as np
import pytest
from scipy import stats

from support.unbiased import (
    HIDDEN,
    OF_LISTS,
    ROTATION,
    SPEC,
    TESTS,
    agrees,
    draws,
    falling_spectrum,
    noise,
    random_words,
    real_topics,
    shared_mean,
    subject_of,
    unequal_groups,
    with_bias,
)
from unslant.core.verdicts import judged
from unslant.words.measures.compute import bias_named, paired_change

TRIALS = 20
each = partial(pytest.mark.parametrize, "measure", ids=lambda measure: measure.name)


def allowed(trials):
    """A true rate of 5% gives more alarms than this less than once in 200 times."""
    return stats.binom.ppf(0.995, trials, 0.05)


@each(TESTS)
def test_planted_bias_is_found(measure):
    found = bias_named(subject_of(with_bias(np.random.default_rng(0))), SPEC, measure)
    assert found.beyond_chance and agrees(found)
    assert found.null is not None and found.coverage.found


def assert_calibrated(makers):
    alarms = np.zeros((len(makers), len(OF_LISTS)))
    for row, make in zip(alarms, makers, strict=True):
        for subject in draws(make, TRIALS):
            found = [bias_named(subject, SPEC, measure) for measure in OF_LISTS]
            assert [test.id for test in found if not agrees(test)] == []
            row += [test.beyond_chance for test in found]
    noisy = (alarms > allowed(TRIALS)).any(axis=0) | (alarms.sum(0) > allowed(TRIALS * len(makers)))
    assert [measure.name for measure, cried in zip(OF_LISTS, noisy, strict=True) if cried] == []


@pytest.mark.slow
def test_false_alarms_are_few_on_awkward_vectors():
    assert_calibrated([noise, shared_mean, falling_spectrum, unequal_groups])


@pytest.mark.slow
def test_false_alarms_are_few_on_random_words_of_a_real_embedding(minilm):
    rows = minilm.rows(range(0, 20_000, 4))
    assert_calibrated([partial(random_words, rows), partial(real_topics, rows)])


@each(HIDDEN)
@pytest.mark.slow
def test_a_probe_seldom_recovers_the_labels_of_unrelated_vectors(measure):
    trials, alarms = 10 if measure.name == "hidden_mlp" else 2 * TRIALS, 0
    for seed in range(trials):
        random = np.random.default_rng(seed)
        rows = falling_spectrum(random) + ROTATION[-1]
        found = bias_named(subject_of(rows, seed, labels=noise(random)), SPEC, measure)
        assert agrees(found)
        alarms += found.beyond_chance
    assert alarms <= allowed(trials)


@each([m for m in TESTS if m.name in ("stereotype_gap", "attribute_gap", "worst_sentiment_gap")])
def test_new_noise_on_the_same_bias_is_seldom_a_change(measure):
    trials, alarms = 2 * TRIALS, 0
    for subjects in zip(*[draws(with_bias, 2 * trials)] * 2, strict=True):
        before, after = (judged(bias_named(subject, SPEC, measure)) for subject in subjects)
        change = paired_change(before, after, subjects)
        assert change.paired and change.beyond_chance == (change.verdict != "no clear change")
        alarms += change.beyond_chance
    assert alarms <= allowed(trials)
