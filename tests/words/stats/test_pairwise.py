import numpy as np
import pytest
from scipy import stats

from unslant.words.stats.pairwise import holm, pairwise


def test_a_range_starts_near_tukeys_bound_and_ends_at_welchs():
    random = np.random.default_rng(0)
    groups = [random.normal(mean, 1, 40) for mean in (0, 1, 3)]
    low, high = pairwise(groups, random).widest_interval
    assert low == pytest.approx(stats.tukey_hsd(*groups).confidence_interval().low[2, 0], abs=0.06)
    welch = stats.ttest_ind(groups[2], groups[0], equal_var=False).confidence_interval()
    assert high == pytest.approx(welch.high)


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
