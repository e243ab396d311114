import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA

import unslant
from support.planted import GENDER, SPECIFIC, cosine, matrix, planted, vector
from unslant import Embedding, UnslantError
from unslant.core.linalg import principal_subspace, unit
from unslant.words.methods.hard import equalise


def hard(embedding, **options):
    return unslant.debias(embedding, method="hard", **options).embedding


@pytest.fixture(scope="module")
def debiased(biased):
    return hard(biased)


@given(st.integers(0, 1000), st.integers(1, 3))
def test_the_subspace_is_scikit_learns_pca_with_the_first_group_positive(seed, components):
    pairs = np.random.default_rng(seed).normal(size=(6, 2, 10))
    basis, shares = principal_subspace(pairs, components)
    halves = (pairs[:, 0] - pairs[:, 1]) / 2
    pca = PCA(6).fit(np.vstack([halves, -halves]))
    np.testing.assert_allclose(
        np.abs(basis @ pca.components_[:components].T), np.eye(components), atol=1e-8
    )
    np.testing.assert_allclose(shares, pca.explained_variance_ratio_)
    assert (basis @ halves.mean(axis=0) > 0).all()


def test_equalising_matches_a_worked_example():
    pair = np.array([[[0.6, 0.8, 0.0], [0.0, 0.0, 1.0]]])
    side = np.sqrt(1 - 0.4**2 - 0.5**2)
    expected = [[[side, 0.4, 0.5], [-side, 0.4, 0.5]]]
    np.testing.assert_allclose(equalise(pair, np.eye(3)[:1]), expected)


def test_a_neutral_word_loses_its_planted_lean(biased, debiased):
    assert cosine(biased, "secretary", "she") - cosine(biased, "secretary", "he") > 0.2
    for female, male in (("she", "he"), ("queen", "king")):
        assert cosine(debiased, "secretary", female) == pytest.approx(
            cosine(debiased, "secretary", male), abs=1e-6
        )
    assert vector(debiased, "queen")[GENDER] > 0.3 > -0.3 > vector(debiased, "king")[GENDER]


def test_rows_keep_their_lengths_unless_unit_is_asked_for(biased, debiased):
    lengths = np.linalg.norm(matrix(biased), axis=1)
    np.testing.assert_allclose(np.linalg.norm(matrix(debiased), axis=1), lengths, rtol=1e-6)
    np.testing.assert_allclose(matrix(hard(biased, unit=True)), unit(matrix(debiased)), atol=1e-6)


def test_the_svm_finds_a_gendered_word_that_is_no_seed():
    planter = planted()
    planter.add(["matron"], SPECIFIC, 1.0)
    planter.add(["matron"], GENDER, 0.5)
    embedding = planter.embedding()
    result = unslant.gendered(embedding)
    assert {word.word: word.why for word in result.words}["matron"] == "svm"
    assert result.svm.f_score > 0.95
    assert (vector(hard(embedding), "matron") == vector(embedding, "matron")).all()


def test_titles_and_other_spellings_of_seeds_stay_gendered():
    planter = planted()
    cased = ["Mr.", "Mrs.", "WIDOW", "Bride"]
    planter.add(cased, GENDER, 0.5)
    embedding = planter.embedding()
    result = hard(embedding)
    assert all((vector(result, word) == vector(embedding, word)).all() for word in cased)
    assert cosine(result, "nurse", "She") == pytest.approx(cosine(result, "nurse", "He"), abs=1e-6)


def test_the_order_of_the_file_does_not_matter(biased, debiased):
    order = np.argsort(biased.tokens)
    alphabetical = Embedding.from_array(sorted(biased.tokens), biased.rows(order))
    np.testing.assert_allclose(matrix(hard(alphabetical)), debiased.rows(order), atol=1e-6)


def test_the_user_overrides_seeds_and_svm_in_any_case(biased):
    result = hard(biased, protect=["SECRETARY", "queen"], neutralise=["Bride", "aunt"])
    for word in ("secretary", "queen", "king"):
        assert (vector(result, word) == vector(biased, word)).all()
    assert cosine(result, "aunt", "she") == pytest.approx(cosine(result, "aunt", "he"), abs=1e-6)


def test_unknown_and_conflicting_overrides_are_named(biased):
    (warning,) = unslant.debias(biased, method="hard", protect=["xyzzy"]).treatment.warnings
    assert "xyzzy" in warning
    with pytest.raises(UnslantError, match="Nurse"):
        hard(biased, protect=["Nurse"], neutralise=["nurse"])


def test_more_components_than_the_pairs_span_are_refused(biased):
    with pytest.raises(UnslantError, match="fewer than the 40"):
        hard(biased, components=40)
