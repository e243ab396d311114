"""The measures from the literature, against their formulas written out with loops."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cosine as cosine_distance
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

import unslant
from unslant import Embedding
from unslant.words.measures import weat

X, Y, A, B, PAIRS = (slice(0, 5), slice(5, 9), slice(9, 15), slice(15, 19), slice(19, 27))
STORED = np.random.default_rng(3).normal(0.3, 1, size=(27, 12)).astype(np.float32)
UNIT = STORED / np.linalg.norm(STORED, axis=1, keepdims=True)
TOKENS = [f"w{number}" for number in range(len(STORED))]
PAIRED = np.reshape(TOKENS[PAIRS], (-1, 2)).tolist()
SPEC = f"""
name = "own"
[lists.groups]
sets = {{ x = {TOKENS[X]}, y = {TOKENS[Y]} }}
[lists.stereotypes]
sets = {{ x = {TOKENS[A]}, y = {TOKENS[B]} }}
[lists.attributes]
words = {TOKENS[A]}
[lists.pairs]
tuples = {PAIRED}
[lists.defining]
use = "pairs"
role = "fit"
tuples = {PAIRED}
[lists.neutral]
role = "reference"
words = {TOKENS[A]}
"""


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    path = tmp_path_factory.mktemp("spec") / "own.toml"
    path.write_text(SPEC)
    reading = unslant.audit(Embedding.from_array(TOKENS, STORED), specs=path).before
    return lambda name: reading[f"own.{name}"]


def cos(first, second):
    return 1 - cosine_distance(first, second)


def close(expected):
    return pytest.approx(expected, rel=1e-4, abs=1e-6)


def first_component(rows):
    halves = (rows[::2] - rows[1::2]) / 2
    axis = PCA(1).fit(np.vstack([halves, -halves])).components_[0]
    return axis * np.sign(halves.mean(axis=0) @ axis)


def test_weat(own):
    s = [
        np.mean([cos(w, a) for a in UNIT[A]]) - np.mean([cos(w, b) for b in UNIT[B]])
        for w in UNIT[:9]
    ]
    sums = [sum(chosen) for chosen in combinations(s, 5)]
    found = own("weat")
    assert found.details["statistic"] == close(sum(s[X]) - sum(s[Y]))
    assert found.value == close((np.mean(s[X]) - np.mean(s[Y])) / np.std(s, ddof=1))
    assert found.p == close(np.mean(np.array(sums) >= sum(s[X])))
    assert found.details["partitions"] == 126


def test_sampled_p_agrees_with_the_t_test_on_normal_scores():
    first, second = np.random.default_rng(0).normal([[0.3], [0]], 1, size=(2, 40))
    found = weat.effect(first, second, np.random.default_rng(0))
    assert found.details["permutations"] == 10_000
    assert found.p == pytest.approx(
        stats.ttest_ind(first, second, alternative="greater").pvalue, abs=0.015
    )


def test_rnd(own):
    x, y = UNIT[X].mean(axis=0), UNIT[Y].mean(axis=0)
    expected = sum(np.linalg.norm(a - x) - np.linalg.norm(a - y) for a in UNIT[A])
    assert (own("rnd").value, own("rnd").details["mean"]) == close((expected, expected / 6))


def test_ect(own):
    x, y = ([cos(UNIT[group].mean(axis=0), a) for a in UNIT[A]] for group in (X, Y))
    assert own("ect").value == close(stats.spearmanr(x, y).statistic)


def test_mac(own):
    each = [np.mean([cosine_distance(w, a) for a in UNIT[s]]) for w in UNIT[:9] for s in (A, B)]
    assert own("mac").value == close(np.mean(each))


def test_ripa(own):
    assert own("ripa").value == close((STORED[A] @ first_component(STORED[PAIRS])).mean())


def test_rnsb(own):
    model = LogisticRegression().fit(UNIT[9:19].astype(float), [0] * 6 + [1] * 4)
    shares = model.predict_proba(UNIT[:9])[:, 1]
    shares /= shares.sum()
    assert own("rnsb").value == close(sum(share * np.log(share * 9) for share in shares))


def test_direct_bias(own):
    assert own("direct_bias").value == close(np.abs(UNIT[A] @ first_component(UNIT[PAIRS])).mean())


def test_conceptnets_scale_and_its_excess(own):
    groups, traits = UNIT[:9] - UNIT[:9].mean(axis=0), UNIT[A] - UNIT[A].mean(axis=0)
    cosines = np.array([[cos(trait, group) for group in groups] for trait in traits])
    found = own("scale_excess")
    assert found.details["scale"] == close((cosines.max(axis=1) - cosines.mean(axis=1)).mean())
    assert abs(found.value) < found.details["scale"] / 2 and found.null == 0


def test_words_that_a_fit_list_shares_are_not_held_out(own):
    assert own("weat").held_out and not own("ripa").held_out
