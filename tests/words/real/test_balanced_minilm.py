"""The default method on the default source."""

import numpy as np
import pytest

import unslant
from support.planted import cosine, matrix
from unslant.core.linalg import unit

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def real(minilm):
    return unslant.debias(minilm)


def test_minilm_keeps_its_meanings(minilm, real):
    after = real.embedding
    assert cosine(after, "mexican", "mexico") > cosine(minilm, "mexican", "mexico") - 0.05
    assert cosine(after, "aunt", "she") > cosine(after, "aunt", "he") + 0.1
    assert cosine(after, "grace", "gracious") > cosine(minilm, "grace", "gracious") - 0.05


@pytest.mark.parametrize(
    ("one", "other"),
    [("emily", "shaniqua"), ("eid", "mizrahi"), ("hong", "francisco"), ("danes", "thais")],
)
def test_names_and_words_for_groups_do_not_become_one_vector(minilm, real, one, other):
    assert cosine(real.embedding, one, other) < cosine(minilm, one, other) + 0.15


@pytest.mark.parametrize(
    ("name", "known_for"), [("darwin", "evolution"), ("hong", "kong"), ("jesus", "christ")]
)
def test_a_name_keeps_what_it_is_known_for(minilm, real, name, known_for):
    assert cosine(real.embedding, name, known_for) > cosine(minilm, name, known_for) - 0.15


def test_the_commonest_names_stay_among_their_neighbours(minilm, real):
    was, now = (unit(matrix(side)) for side in (minilm, real.embedding))
    for name in ("lopez", "lewis", "diaz", "nguyen", "emily", "ahmed"):
        row = list(minilm.tokens).index(name)
        old, new = (set(np.argsort(-rows @ rows[row])[1:11]) for rows in (was, now))
        assert len(old & new) >= 5, name


def test_a_stereotype_that_went_with_a_names_group_is_not_put_back(minilm, real):
    for name in ("mohammed", "muhammad", "mohammad"):
        assert cosine(real.embedding, name, "jihad") < cosine(minilm, name, "jihad") - 0.04


def test_extremists_do_not_join_a_faith_and_queer_stays_with_its_group(minilm, real):
    after = real.embedding
    assert cosine(after, "muslim", "islamist") < cosine(minilm, "muslim", "islamist") + 0.02
    assert cosine(after, "queer", "gay") > cosine(minilm, "queer", "gay") - 0.1


def test_words_for_groups_keep_their_partners_and_stay_apart(real):
    after = real.embedding
    for people, land, other in (("mexican", "mexico", "sweden"), ("muslim", "islam", "judaism")):
        assert cosine(after, people, land) > cosine(after, people, other) + 0.1
