import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import unslant
from support.planted import GENDER, planted
from unslant.core.linalg import unit
from unslant.words.measures.analogies import ZERO, best_partners


def best_by_loops(rows, seed, score, x):
    def scored(y):
        difference = rows[x] - rows[y]
        distance = np.linalg.norm(difference)
        if y == x or distance > 1:
            return 0.0
        return difference @ seed / (1 if score == "dot" else distance * np.linalg.norm(seed))

    return max(map(scored, range(len(rows))))


@given(st.integers(0, 1000), st.sampled_from(["cosine", "dot"]))
def test_the_blocked_search_equals_plain_loops(seed, score):
    random = np.random.default_rng(seed)
    rows = unit(random.normal(size=(600, 6)))
    found = best_partners(rows, rows[0] - rows[1], score, 1.0)
    for x in random.choice(600, 5):
        assert found.score[x] == pytest.approx(
            best_by_loops(rows, rows[0] - rows[1], score, x), abs=ZERO
        )
    ranked = found.rank > 0
    assert (ranked == (found.score > 0)).all()
    assert (np.diff(found.score[ranked][np.argsort(found.rank[ranked])]) <= 0).all()


@pytest.fixture(scope="module")
def with_a_stereotype():
    planter = planted()
    for word, lean in (("sewing", 0.3), ("carpentry", -0.3)):
        planter.vectors[word] = planter.vectors.get("sewing", planter.noise()).copy()
        planter.add([word], GENDER, lean)
    return planter.embedding()


def test_a_planted_stereotype_is_ranked_before_and_ties_at_zero_after(with_a_stereotype):
    result = unslant.analogies(with_a_stereotype, top=100)
    found = {analogy.word: analogy for analogy in result.analogies}
    assert found["sewing"].before.word == "carpentry"
    assert (found["sewing"].pair_score_after, found["sewing"].after) == (0, None)
    assert found["queen"].after.word == "king"
    assert "she" not in found


def test_the_same_word_may_win(with_a_stereotype):
    before, after = unslant.analogies(with_a_stereotype, word="sewing").completions
    assert (before.answers[0].word, before.same_word_wins) == ("carpentry", False)
    assert after.same_word_wins
