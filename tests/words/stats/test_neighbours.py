import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

from unslant.core.linalg import unit
from unslant.words.stats.neighbours import nearest


@pytest.mark.parametrize("rows", [30, 1500])
def test_nearest_rows_are_those_of_scikit_learn(rows):
    directions = unit(np.random.default_rng(0).normal(size=(rows, 8)))
    expected = NearestNeighbors(n_neighbors=10).fit(directions).kneighbors(return_distance=False)
    assert np.array_equal(np.sort(nearest(directions, np.arange(rows), 10)), np.sort(expected))
