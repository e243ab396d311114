import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

from unslant.core.linalg import unit
from unslant.words.stats.neighbours import nearest, nearest_after


@pytest.mark.parametrize("rows", [30, 1500])
def test_nearest_rows_are_those_of_scikit_learn(rows):
    directions = unit(np.random.default_rng(0).normal(size=(rows, 8)))
    expected = NearestNeighbors(n_neighbors=10).fit(directions).kneighbors(return_distance=False)
    assert np.array_equal(np.sort(nearest(directions, np.arange(rows), 10)), np.sort(expected))


@pytest.mark.parametrize("moved", [0, 1, 12, 400])
def test_neighbours_after_a_move_are_those_of_a_fresh_search(moved):
    random = np.random.default_rng(moved)
    was = unit(random.normal(size=(400, 8)))
    now, asked = was.copy(), np.arange(0, 400, 3)
    now[random.permutation(400)[:moved]] = unit(random.normal(size=(moved, 8)))
    expected = NearestNeighbors(n_neighbors=10).fit(now).kneighbors(return_distance=False)[asked]
    found = nearest_after(was, now, asked, nearest(was, asked, 10))
    assert np.array_equal(np.sort(found), np.sort(expected))
