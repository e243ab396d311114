import gzip

import numpy as np
import polars as pl
import pytest

import unslant
from support.tables import AFFINE, mapped, vectors
from unslant import UnslantError


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["<f2", "<f4", ">f4", "<f8"])
def test_a_matrix_keeps_its_type_and_order(tmp_path, dtype, order):
    rows = vectors(5000).astype(dtype, order=order)
    rows[0], rows[1] = 0, np.nan
    np.save(tmp_path / "in.npy", rows)
    result = unslant.apply(AFFINE, tmp_path / "in.npy", tmp_path / "out.npy")
    new = np.load(tmp_path / "out.npy")
    assert (new.dtype, np.isfortran(new)) == (rows.dtype, order == "F")
    np.testing.assert_array_equal(new[:2], rows[:2])
    np.testing.assert_allclose(new[2:], mapped(rows[2:]), atol=4e-3 if dtype == "<f2" else 1e-6)
    assert result.treatment.rows_changed == 4998
    unslant.apply(AFFINE, tmp_path / "in.npy", tmp_path / "out.npy.gz")
    packed = (tmp_path / "out.npy.gz").read_bytes()
    assert gzip.decompress(packed) == (tmp_path / "out.npy").read_bytes()


def test_a_cut_or_narrow_matrix_is_refused(tmp_path):
    source = tmp_path / "in.npy"
    np.save(source, vectors(10)[:, :4])
    with pytest.raises(UnslantError, match="4 dimensions and the transform 6"):
        unslant.apply(AFFINE, source, tmp_path / "out.npy")
    np.save(source, vectors(10))
    source.write_bytes(source.read_bytes()[:-8])
    with pytest.raises(UnslantError, match="10 rows but the file holds 9"):
        unslant.apply(AFFINE, source, tmp_path / "out.npy")
    assert list(tmp_path.iterdir()) == [source]


@pytest.fixture
def stored(biased, tmp_path):
    rows = biased.span(0, len(biased))
    np.save(tmp_path / "v.npy", rows)
    pl.DataFrame({"word": biased.tokens, "embedding": rows}).write_parquet(tmp_path / "v.parquet")


def fit(source, method):
    """Saves the transform as `t`, in the folder in which `cli` runs."""
    return unslant.debias(source, method=method, bias="gender", save_transform="t").to_numpy()


@pytest.mark.parametrize("method", ["leace", "inlp", "soft"])
def test_each_method_that_the_refusal_names_serves_bare_vectors(cli, stored, biased_file, method):
    expected = fit(biased_file, method)
    assert "only its 48 dimensions" in cli("apply", "t", "v.npy", "-o", "out.npy").err
    assert cli("apply", "t", "v.parquet", "-o", "out.parquet", "--column", "embedding").code == 0
    for new in (np.load("out.npy"), pl.read_parquet("out.parquet")["embedding"].to_numpy()):
        np.testing.assert_allclose(new, expected, atol=1e-5)


def test_a_transform_that_needs_tokens_takes_a_column_of_words(cli, stored, biased_file):
    expected = fit(biased_file, "hard")
    for name, remedy in (("v.npy", "v.npy.vocab.txt"), ("v.parquet", "--word-column")):
        refusal = cli("apply", "t", name, "-o", "out").err
        assert all(part in refusal for part in ("by name", remedy, "leace", "inlp", "soft"))
    assert cli("apply", "t", "v.parquet", "-o", "out", "--word-column", "word").code == 0
    np.testing.assert_allclose(pl.read_parquet("out")["embedding"].to_numpy(), expected, atol=1e-5)
    assert "already debiased" in cli("apply", "t", "out", "-o", "2", "--word-column", "word").err


def test_options_for_parquet_are_not_ignored_elsewhere(biased_file, tmp_path):
    with pytest.raises(UnslantError, match="not a Parquet file"):
        unslant.apply(AFFINE, biased_file, tmp_path / "out", column="embedding")


def test_an_output_is_not_named_for_a_format_that_it_lacks(cli, stored, biased_file):
    fit(biased_file, "hard")
    assert "End x.npy in .parquet" in cli("apply", "t", "v.parquet", "-o", "x.npy").err
    assert "End x.parquet in .npy" in cli("apply", "t", "v.npy", "-o", "x.parquet").err
    assert "End x.npz in .npy" in cli("apply", "t", "v.npy", "-o", "x.npz").err
    assert "Cannot write x.parquet" in cli("apply", "t", biased_file, "-o", "x.parquet").err
    assert "Parquet" in cli("info", "v.parquet").out
