"""The default source. The expected values come from separate NumPy prototypes."""

import numpy as np
import pytest
from gensim.models import KeyedVectors

import unslant

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("run")


@pytest.fixture(scope="module")
def result(minilm, folder):
    return unslant.run(minilm, folder, method="hard")


@pytest.mark.parametrize(
    ("measurement", "expected", "tolerance"),
    [
        ("quality.wordsim_353", 74.2, 0.05),
        ("quality.simlex_999", 46.7, 0.05),
        ("quality.men", 75.2, 0.05),
        # The prototypes held out other words, and these figures move with the split.
        ("quality.sentiment_accuracy", 90.1, 1.5),
        ("names.sentiment_f", 14.0, 1.0),
        ("names.sentiment_gap", 0.65, 0.03),
    ],
)
def test_it_is_a_good_embedding_with_the_write_ups_biases(result, measurement, expected, tolerance):
    assert result.before[measurement].value == pytest.approx(expected, abs=tolerance)


def test_hard_debiasing_cuts_gender_bias_and_leaves_the_names_gap(result):
    assert (
        result.after["gender.stereotype_gap"].value
        < 0.6 * result.before["gender.stereotype_gap"].value
    )
    assert result.after["names.sentiment_gap"].value > 0.6
    assert result.after["quality.men"].value > 74


def test_the_output_is_word2vec_binary(result, minilm, folder):
    loaded = KeyedVectors.load_word2vec_format(folder / "debiased.bin", binary=True)
    assert loaded.index_to_key == list(minilm.tokens)
    assert np.isfinite(loaded.vectors).all()
    assert loaded.similarity("nurse", "she") == pytest.approx(
        loaded.similarity("nurse", "he"), abs=1e-5
    )


def test_the_posts_example(minilm):
    emily, shaniqua = unslant.sentiment(minilm, ["My name is Emily", "My name is Shaniqua"]).texts
    assert emily.score > shaniqua.score
    assert not emily.unknown and not shaniqua.unknown
