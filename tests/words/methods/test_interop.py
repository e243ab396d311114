import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import unslant
from support.planted import GENDER, matrix
from unslant import Debiaser, UnslantError


@pytest.fixture
def keyed(biased):
    vectors = KeyedVectors(biased.dimensions)
    vectors.add_vectors(list(biased.tokens), matrix(biased))
    return vectors


@pytest.fixture(scope="module")
def expected(biased):
    return unslant.debias(biased, method="leace").to_numpy()


def test_keyed_vectors_come_back_with_their_counts_and_no_stale_norms(keyed, biased, expected):
    keyed.set_vecattr("nurse", "count", 77)
    keyed.fill_norms()
    debiased = Debiaser("leace").fit_transform(keyed)
    np.testing.assert_array_equal(debiased.vectors, expected)
    assert np.linalg.norm(debiased.get_vector("secretary", norm=True)) == pytest.approx(1)
    assert debiased.get_vecattr("nurse", "count") == 77
    np.testing.assert_array_equal(keyed.vectors, matrix(biased))


def test_gensim_saves_the_result_in_the_same_order(keyed, biased, expected, tmp_path):
    unslant.debias(keyed, method="leace").to_gensim().save_word2vec_format(
        tmp_path / "v.bin", binary=True
    )
    written = unslant.load(tmp_path / "v.bin")
    assert list(written.tokens) == list(biased.tokens)
    np.testing.assert_array_equal(matrix(written), expected)


def test_a_frame_keeps_its_labels_and_the_digits_of_its_spared_rows(biased):
    frame = pd.DataFrame(matrix(biased).astype(float) + 1e-12, index=list(biased.tokens))
    frame = frame.add_prefix("d").rename_axis("word")
    debiased = Debiaser("hard").fit_transform(frame)
    assert debiased.index.equals(frame.index) and debiased.columns.equals(frame.columns)
    assert debiased.loc["bride"].equals(frame.loc["bride"])
    assert debiased.loc["secretary", "d0"] == pytest.approx(0, abs=0.01)
    np.testing.assert_allclose(
        unslant.debias(frame, method="hard").to_pandas(), debiased, atol=1e-6
    )
    with pytest.raises(UnslantError, match="index"):
        unslant.debias(frame.reset_index())


def test_a_pipeline_of_bare_matrices_learns_from_the_source(biased, biased_file):
    rows = matrix(biased)
    rows = rows[np.isclose(np.abs(rows[:, GENDER]), 0.3)]
    labels = rows[:, GENDER] > 0
    pipeline = clone(make_pipeline(Debiaser("leace", source=biased_file), LogisticRegression()))
    assert LogisticRegression().fit(rows, labels).score(rows, labels) > 0.9
    with pytest.warns(UserWarning, match="no tokens"):
        assert np.abs(pipeline.fit(rows, labels)[0].transform(rows)[:, GENDER]).max() < 0.1
    with pytest.raises(UnslantError, match="no tokens"):
        Debiaser("leace").fit(rows)


def test_a_transformer_is_saved_loaded_and_pickled(biased, expected, tmp_path):
    with pytest.raises(NotFittedError):
        Debiaser().transform(biased)
    fitted = Debiaser("leace").fit(biased)
    fitted.save(tmp_path / "saved")
    for again in (Debiaser.load(tmp_path / "saved"), pickle.loads(pickle.dumps(fitted))):
        np.testing.assert_array_equal(matrix(again.transform(biased)), expected)


@pytest.mark.slow
def test_neither_library_is_needed(biased_file):
    code = (
        "import sys, unslant; sys.modules.update(gensim=None, pandas=None);"
        "unslant.debias(sys.argv[1], method='leace').to_gensim()"
    )
    done = subprocess.run([sys.executable, "-c", code, biased_file], capture_output=True, text=True)
    assert 'pip install ".[gensim]"' in done.stderr


def test_a_transformer_takes_a_few_words_with_a_warning_and_refuses_another_space(biased):
    frame = pd.DataFrame(matrix(biased), index=list(biased.tokens))
    fitted, few = Debiaser("hard").fit(frame), ["nurse", "secretary", "she"]
    with pytest.warns(UserWarning, match="too few to tell"):
        assert fitted.transform(frame.loc[few]).equals(fitted.transform(frame).loc[few])
    with pytest.raises(UnslantError, match="point another way"):
        fitted.transform(-frame.loc[few])


@pytest.mark.filterwarnings("ignore:.*has no tokens")
def test_a_pipeline_gives_frames_and_feature_names(biased, expected):
    pipeline = make_pipeline(Debiaser("leace", source=biased)).set_output(transform="pandas")
    np.testing.assert_array_equal(pipeline.fit_transform(matrix(biased))["x1"], expected[:, 1])
    frame = pd.DataFrame(matrix(biased)).add_prefix("d")
    assert pipeline.fit_transform(frame).columns.equals(frame.columns)
    assert list(pipeline.get_feature_names_out()) == list(frame.columns)
    assert pipeline.n_features_in_ == biased.dimensions


def test_options_from_a_numpy_grid_are_saved_and_come_back(biased, tmp_path):
    options = {"components": np.int64(1), "seed": np.int64(3), "strength": 0.5, "lambda_": 0.4}
    fitted = Debiaser("soft", **options).fit(biased)
    fitted.save(tmp_path / "saved")
    loaded = Debiaser.load(tmp_path / "saved")
    assert options.items() <= loaded.get_params().items()
    np.testing.assert_array_equal(
        matrix(clone(loaded).fit_transform(biased)), matrix(fitted.transform(biased))
    )


def test_keys_that_print_alike_keep_their_own_rows(keyed):
    keyed.add_vectors([7, "7", "last"], np.eye(keyed.vector_size)[10:13])
    debiased = Debiaser("hard", strength=0).fit_transform(keyed)
    np.testing.assert_array_equal(debiased[[7, "7", "last"]], keyed[[7, "7", "last"]])


def test_an_array_with_odd_tokens_is_taken_and_a_ragged_one_refused():
    assert unslant.Embedding.from_array([1, "a"], np.eye(2)).vocabulary().find("1") == 0
    with pytest.raises(UnslantError, match="rows of one length"):
        unslant.Embedding.from_array(["a", "b"], [[1, 2], [3]])
