"""The default method on the default source."""

import numpy as np
import pytest

import unslant
from support.planted import cosine, vector
from unslant.vectors.transform.selectors import TokenBlock

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def real(minilm):
    return unslant.debias(minilm)


def test_minilm_keeps_its_meanings(minilm, real):
    after = real.embedding
    assert cosine(after, "mexican", "mexico") > cosine(minilm, "mexican", "mexico") - 0.05
    assert cosine(after, "aunt", "she") > cosine(after, "aunt", "he") + 0.1
    assert cosine(after, "grace", "gracious") > cosine(minilm, "grace", "gracious") - 0.05


def test_names_that_are_also_words_are_named(real):
    (conflict,) = (text for text in real.treatment.warnings if "ordinary word" in text)
    assert "grace" in conflict and "hope" in conflict


def test_extremists_do_not_join_a_faith_and_queer_stays_with_its_group(minilm, real):
    after = real.embedding
    assert cosine(after, "muslim", "islamist") < cosine(minilm, "muslim", "islamist") + 0.02
    assert cosine(after, "queer", "gay") > cosine(minilm, "queer", "gay") - 0.1


def test_a_word_moves_with_one_category_alone(minilm, real):
    words = ["hindu", "jewish", "muslims", "arab", "bengali", "mexican"]
    rows = np.array([vector(minilm, word) for word in words])
    _, _, _, origin, belief, *_ = real.transform.steps
    of_origin, of_belief = (
        step.choice.shares(TokenBlock(words), rows) > 0 for step in (origin, belief)
    )
    assert of_belief.tolist() == [True] * 3 + [False] * 3
    assert of_origin.tolist() == [False] * 3 + [True] * 3


def test_words_for_groups_keep_their_partners_and_stay_apart(real):
    after = real.embedding
    for people, land, other in (("mexican", "mexico", "sweden"), ("muslim", "islam", "judaism")):
        assert cosine(after, people, land) > cosine(after, people, other) + 0.1
