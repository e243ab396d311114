import numpy as np
import pytest
from scipy import stats

from unslant.core.stats import Estimate, standard_error


def mean_of(table):
    return Estimate.ratio(table.ravel(), np.ones(table.size))


@pytest.mark.parametrize("shape", [(12, 1), (1, 12)])
def test_a_single_row_or_column_gives_students_test(shape):
    table = np.random.default_rng(0).normal(0.5, 1, shape)
    expected = stats.ttest_1samp(table.ravel(), 0)
    estimate, error = mean_of(table), standard_error(table.mean(axis=1), [table])
    for interval in (estimate.interval(), error.interval(table.mean())):
        assert interval == pytest.approx(tuple(expected.confidence_interval()))
    assert (estimate.p(), error.p(table.mean())) == pytest.approx((expected.pvalue,) * 2)


@pytest.mark.parametrize(("row_sd", "column_sd"), [(1, 0), (0, 1), (1, 1), (0, 0)])
def test_a_mean_of_zero_is_seldom_rejected_whichever_side_varies(row_sd, column_sd):
    random, alarms = np.random.default_rng(0), []
    for _ in range(300):
        effects = random.normal(0, row_sd, (15, 1)) + random.normal(0, column_sd, 10)
        table = effects + random.normal(0, 0.5, effects.shape)
        error = standard_error(table.mean(axis=1), [table])
        alarms.append(error.p(table.mean()) < 0.05)
    assert np.mean(alarms) < 0.08


def test_several_comparisons_widen_the_interval_as_they_raise_p():
    estimate = mean_of(np.random.default_rng(0).normal(1, 1, (6, 5)))
    assert estimate.p(3) == pytest.approx(3 * estimate.p())
    for comparisons in (1, 3, 30, 3000):
        assert (estimate.interval(comparisons)[0] > 0) == (estimate.p(comparisons) < 0.05)


def test_a_single_cell_has_no_error():
    table = np.ones((1, 1))
    assert standard_error(table[0], [table]) is mean_of(table).interval() is None
