"""Each method against its own paper, with the expected values worked out another way."""

import numpy as np
import pytest
from scipy.linalg import fractional_matrix_power
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score

import unslant
from support import three_groups
from support.planted import GENDER, SENTIMENT, SPECIFIC, cosine, matrix, planted, vector
from unslant.core.linalg import unit
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import builtin_spec
from unslant.vectors.transform.selectors import LinearSelector, TokenBlock
from unslant.vectors.transform.steps import UnitAffine
from unslant.vectors.transform.transform import Transform
from unslant.words.methods.conceptnet import probability_gate
from unslant.words.methods.fitting import Settings
from unslant.words.methods.half_sibling import RIDGE
from unslant.words.methods.leace import eraser
from unslant.words.methods.soft import soft_map
from unslant.words.methods.specific import neutral_rows, seed_rows


def gender(embedding):
    return Binding(builtin_spec("gender"), embedding.vocabulary())


def test_hard_puts_a_neutral_word_as_near_to_each_word_of_a_tuple(tmp_path):
    source = three_groups.embedding()
    spec = three_groups.write_spec(tmp_path / "compass.toml", aligned=True)
    debiased = unslant.debias(source, method="hard", specs=spec).embedding
    before, after = (
        np.ptp([cosine(side, "northjob0", words[0]) for words in three_groups.MEMBERS.values()])
        for side in (source, debiased)
    )
    assert before > 0.2 and after < 1e-6
    assert cosine(debiased, "northerner0", "southerner0") < 0.6


def test_hard_spares_words_like_the_groups_own(tmp_path):
    known = three_groups.embedding()
    unlisted = vector(known, "northerner0") + vector(known, "northerner1")
    source = unslant.Embedding.from_array([*known.tokens, "viking"], [*matrix(known), unlisted])
    spec = three_groups.write_spec(tmp_path / "compass.toml", aligned=False)
    debiased = unslant.debias(source, method="hard", specs=spec).embedding
    assert (vector(debiased, "viking") == vector(source, "viking")).all()


@pytest.mark.parametrize("components", [1, 2])
def test_soft_reaches_the_minimum_that_a_search_over_all_maps_finds(components):
    random = np.random.default_rng(components)
    words = unit(random.normal(size=(40, 5)) * [3, 2, 1, 1, 1] + 0.5)
    neutral, basis = words[:30], np.linalg.qr(random.normal(size=(5, components)))[0].T

    def loss(flat):
        mapped = flat.reshape(5, 5)
        distortion = (words @ mapped) @ (words @ mapped).T - words @ words.T
        return (distortion**2).mean() + 0.2 * (
            ((neutral @ mapped) @ (basis @ mapped).T) ** 2
        ).mean()

    ours = soft_map(words.T @ words / 40, neutral.T @ neutral / 30, basis, 0.2)
    best = minimize(loss, np.eye(5).ravel(), tol=1e-12).fun
    assert loss(ours) == pytest.approx(best, rel=1e-6) and best < 0.9 * loss(np.eye(5))


def test_a_larger_lambda_removes_more(biased):
    leans = [
        vector(unslant.debias(biased, method="soft", lambda_=value).embedding, "secretary")[GENDER]
        for value in (0, 0.02, 2)
    ]
    assert leans[0] == pytest.approx(0.3) and leans[0] > leans[1] > 2 * abs(leans[2])


def test_leace_is_the_papers_formula():
    random = np.random.default_rng(0)
    labels = np.eye(3)[random.integers(3, size=500)]
    rows = random.normal(size=(500, 6)) @ random.normal(size=(6, 6)) + 2
    rows += labels @ random.normal(size=(3, 6))
    joint = np.cov(rows, labels, rowvar=False)
    whiten = fractional_matrix_power(joint[:6, :6], -0.5)
    leak = whiten @ joint[:6, 6:]
    removed = np.linalg.inv(whiten) @ leak @ np.linalg.pinv(leak, rcond=1e-9) @ whiten
    expected = rows - (rows - rows.mean(axis=0)) @ removed.T
    actual = Transform((eraser(rows, labels),)).apply(None, rows)
    np.testing.assert_allclose(actual, expected, atol=1e-5)


def test_leace_leaves_no_covariance_with_the_lean_in_the_written_file(biased, tmp_path):
    unslant.debias(biased, tmp_path / "out.bin", method="leace")
    defining = gender(biased).tuples("pairs", "fit").rows
    rows = np.union1d(neutral_rows(gender(biased), Settings()), defining)
    pairs = biased.directions(defining)
    lean = biased.directions(rows) @ np.linalg.svd(pairs[:, 0] - pairs[:, 1])[2][0]
    before, after = (
        np.abs(np.cov(side.rows(rows), lean, rowvar=False)[-1, :-1]).max()
        for side in (biased, unslant.load(tmp_path / "out.bin"))
    )
    assert before > 0.01 and after < 1e-8
    female, male = (unslant.load(tmp_path / "out.bin").rows(side) for side in defining.T)
    np.testing.assert_allclose(female.mean(axis=0), male.mean(axis=0), atol=1e-6)


def test_inlp_is_one_projection_that_defeats_a_new_linear_probe():
    planter = planted()
    words = [f"leaning{number}" for number in range(600)]
    sides = np.arange(600) % 2
    for word, side in zip(words, 2 * sides - 1, strict=True):
        planter.add([word], GENDER, 0.5 * side)
        planter.vectors[word][5:8] += 0.1 * side
    source = planter.embedding()
    result = unslant.debias(source, method="inlp")
    before, after = (
        cross_val_score(LogisticRegression(), [vector(side, w) for w in words], sides).mean()
        for side in (source, result.embedding)
    )
    assert before > 0.99 and after < 0.6
    projection = result.transform.apply(None, np.eye(source.dimensions))
    np.testing.assert_allclose(projection @ projection.T, projection, atol=1e-6)


def test_half_sibling_subtracts_scikit_learns_ridge_prediction_at_any_scale(biased):
    defining = biased.directions(seed_rows(gender(biased), Settings())).T
    word = unit(vector(biased, "secretary"))
    ridge = Ridge(RIDGE * max(1, defining.shape[1] / 223), fit_intercept=False).fit(defining, word)
    for scale in (1, 50):
        source = unslant.Embedding.from_array(biased.tokens, scale * matrix(biased))
        debiased = unslant.debias(source, method="half-sibling").embedding
        expected = unit(word - ridge.predict(defining))
        np.testing.assert_allclose(unit(vector(debiased, "secretary")), expected, atol=1e-6)
        assert (vector(debiased, "bride") == vector(source, "bride")).all()


def test_double_hard_removes_the_component_that_gives_the_lean_away():
    planter = planted()
    words = [f"leaning{number}" for number in range(1000)]
    for number, word in enumerate(words):
        side = 1 if number % 2 else -1
        planter.add([word], GENDER, side * planter.random.uniform(0.05, 0.15))
        planter.vectors[word][10] = 0.6 * side
    source = planter.embedding()

    def giveaway(method):
        debiased = unslant.debias(source, method=method).embedding
        assert cosine(debiased, words[0], "she") == pytest.approx(
            cosine(debiased, words[0], "he"), abs=1e-6
        )
        return vector(debiased, words[1])[10] - vector(debiased, words[0])[10]

    assert giveaway("hard") > 1 and abs(giveaway("double-hard")) < 0.2


def test_conceptnet_rejects_the_whole_span_of_prejudices_that_are_not_orthogonal():
    planter = planted()
    religion = builtin_spec("religion")
    members = [word for found in religion.select("groups", "fit") for word in found.all_words]
    prejudices = ["illegal", "terrorist", "evil", "threat", "ignorant", "inferior"]
    for word in builtin_spec("sexual").words_in("fit") - set(prejudices):
        planter.vectors.pop(word, None)
    planter.add(prejudices, SENTIMENT, -1.0)
    planter.add([*members, "Muslim"], SPECIFIC, -3.0)
    planter.add(["Muslim", "Islam"], SENTIMENT, -0.7)
    source = planter.embedding()
    result = unslant.debias(source, method="conceptnet", bias="religion", neutralise=["Islam"])
    debiased = result.embedding
    assert max(abs(cosine(debiased, "Islam", word)) for word in prejudices) < 0.3
    for word in prejudices:
        assert vector(debiased, "Islam") @ vector(source, word) == pytest.approx(0, abs=1e-6)
    assert abs(vector(debiased, "Muslim")[SENTIMENT]) < 0.35


def test_conceptnet_mixes_by_probability():
    gate = LinearSelector(np.zeros(2), np.log(3), soft=True)
    turned = UnitAffine.rejecting(np.eye(2)[:1], gate).apply(
        TokenBlock(["a"]), np.array([[3.0, 4.0]])
    )
    np.testing.assert_allclose(turned[0], 5 * unit(0.75 * np.eye(2)[1] + [0.15, 0.2]), rtol=1e-6)
    inside, outside = unit(np.random.default_rng(0).normal([[[2]], [[-2]]], size=(2, 30, 5)))
    shares = probability_gate(inside, outside, Settings()).shares
    assert 0.8 < shares(TokenBlock("x" * 30), inside).mean() < 1
    assert 0 < shares(TokenBlock("x" * 30), outside).mean() < 0.2
