"""What holds for each method in the table."""

import numpy as np
import pytest

import unslant
from support import three_groups
from support.planted import DIMENSIONS, GENDER, matrix, planted, vector
from unslant import Embedding, UnslantError
from unslant.lexicon.builtin import builtin_spec
from unslant.words.methods.registry import METHODS

OCCUPATIONS = builtin_spec("gender").lists["test_occupations"].sets


@pytest.fixture(scope="module", params=METHODS)
def method(request):
    return request.param


@pytest.fixture(scope="module")
def source():
    planter = planted()
    # Some methods learn from the words that lean, so not only the test words do.
    for number in range(200):
        planter.add([f"leaning{number}"], GENDER, 0.3 if number % 2 else -0.3)
    planter.vectors["<pad>"] = np.zeros(DIMENSIONS)
    for token in planter.vectors:
        planter.vectors[token] *= planter.random.uniform(2, 3)
    return planter.embedding()


@pytest.fixture(scope="module")
def result(source, method):
    return unslant.debias(source, method=method)


def gap(embedding):
    def lean(words):
        rows = np.array([vector(embedding, word) for word in words])
        return (rows[:, GENDER] / np.linalg.norm(rows, axis=1)).mean()

    return lean(OCCUPATIONS["female"]) - lean(OCCUPATIONS["male"])


def moved(before, after):
    differs = (matrix(before) != matrix(after)).any(axis=1)
    return {before.tokens[row] for row in np.flatnonzero(differs)}


def test_planted_bias_is_found_before_and_reduced_after(source, result):
    assert gap(source) == pytest.approx(0.57, abs=0.02)
    assert abs(gap(result.embedding)) < 0.5 * gap(source)


@pytest.mark.parametrize("aligned", [True, False])
def test_a_spec_of_three_groups_works_with_or_without_tuples(method, aligned, tmp_path):
    source = three_groups.embedding()
    spec = three_groups.write_spec(tmp_path / "compass.toml", aligned=aligned)
    result = unslant.debias(source, method=method, specs=spec)
    assert result.treatment.settings["bias"] == ("compass",)
    assert three_groups.lean(source) > 0.35
    assert abs(three_groups.lean(result.embedding)) < 0.2


def test_the_input_is_untouched_and_the_same_seed_gives_the_same_bytes(
    source, method, result, tmp_path
):
    before = matrix(source).tobytes()
    again = unslant.debias(source, method=method, save_transform=tmp_path / "again")
    assert again.to_numpy().tobytes() == result.to_numpy().tobytes()
    assert matrix(source).tobytes() == before
    result.transform.save(tmp_path / "first")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "again").read_bytes()


def test_protected_rows_are_bit_identical(source, method):
    result = unslant.debias(source, method=method, protect=["SECRETARY", "queen"])
    changed = moved(source, result.embedding)
    assert changed.isdisjoint({"secretary", "queen"}) and "receptionist" in changed


def test_only_the_named_words_move(source, method):
    result = unslant.debias(source, method=method, only=["Secretary"], neutralise=["bride"])
    assert moved(source, result.embedding) == {"secretary", "bride"}


def test_strength_goes_part_of_the_way(source, method, result):
    none, half = (unslant.debias(source, method=method, strength=s).embedding for s in (0, 0.5))
    assert not moved(source, none)
    assert gap(half) == pytest.approx((gap(source) + gap(result.embedding)) / 2, abs=0.03)
    if METHODS[method].keeps_lengths:
        for debiased in (half, result.embedding):
            lengths = (np.linalg.norm(matrix(side), axis=1) for side in (debiased, source))
            np.testing.assert_allclose(*lengths, rtol=1e-6)


def test_zero_rows_stay_zero(result):
    assert not vector(result.embedding, "<pad>").any()
    assert np.isfinite(result.to_numpy()).all()


@pytest.mark.parametrize("size", [1, 7, 500])
def test_block_size_does_not_matter(result, size):
    rows = np.vstack([rows for _, rows in result.embedding.blocks(size)])
    # Sums in another order may round the other way, in the last bit or next to zero.
    np.testing.assert_allclose(rows, result.to_numpy(), rtol=2e-7, atol=1e-12)


def test_save_then_load_gives_the_same_output(source, result, tmp_path):
    result.transform.save(tmp_path / "saved")
    applied = unslant.apply(tmp_path / "saved", source)
    assert applied.to_numpy().tobytes() == result.to_numpy().tobytes()
    assert applied.treatment.settings == result.treatment.settings


def test_a_method_that_cannot_run_says_why(source, method):
    foreign = Embedding.from_array(["chat", "chien"], np.eye(2), "foreign")
    with pytest.raises(UnslantError, match=f"foreign with {method}: .*vocabulary has"):
        unslant.debias(foreign, method=method)
    with pytest.raises(UnslantError, match=r"(?i)nationality|France"):
        unslant.debias(source, method=method, bias="gender,nationality")


def test_a_tiny_vocabulary_gives_finite_rows_or_a_reason(method):
    rows = [[1, 0, 1], [-1, 0, 1], [0.5, 1, 0], [0, 0, 0]]
    tiny = Embedding.from_array(["she", "he", "nurse", "zero"], rows)
    try:
        assert np.isfinite(unslant.debias(tiny, method=method).to_numpy()).all()
    except UnslantError as error:
        assert "need" in str(error)
