"""Vectors that a transform does not suit: its own output, and another model's."""

import zlib
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import unslant
from support.tables import AFFINE, WIDTH, mapped, vectors, write_dataset
from unslant import UnslantError
from unslant.vectors.transform.space import Space


@pytest.mark.parametrize("name", ["v.parquet", "v.npy", "folder"])
def test_a_second_pass_is_refused_unless_it_was_fitted_on_the_debiased_model(tmp_path, name):
    pl.DataFrame({"v": vectors(5)}).write_parquet(tmp_path / "v.parquet")
    np.save(tmp_path / "v.npy", vectors(5))
    write_dataset(tmp_path / "folder", files=2)
    once, twice = tmp_path / f"1{name}", tmp_path / f"2{name}"
    unslant.apply(AFFINE, tmp_path / name, once)
    for transform, which in ((AFFINE, "this"), (replace(AFFINE, method="other"), "another")):
        with pytest.raises(UnslantError, match=f"already debiased, by {which} toy transform"):
            unslant.apply(transform, once, twice)
    later = replace(AFFINE, space=Space("toy (debiased)", ("a",), mapped(np.ones((1, WIDTH)))))
    unslant.apply(later, once, twice)
    for transform in (AFFINE, later):
        with pytest.raises(UnslantError, match="already debiased"):
            unslant.apply(transform, twice, tmp_path / f"3{name}")


def test_the_record_of_a_matrix_that_was_since_replaced_is_ignored(tmp_path):
    np.save(tmp_path / "v.npy", vectors(5))
    unslant.apply(AFFINE, tmp_path / "v.npy", tmp_path / "w.npy")
    np.save(tmp_path / "w.npy", vectors(5, seed=1))
    assert unslant.apply(AFFINE, tmp_path / "w.npy", tmp_path / "x.npy").treatment.rows_changed == 5


class Model:
    def __init__(self, seed):
        self.seed = seed

    def encode(self, texts):
        return np.vstack([vectors(1, [self.seed, zlib.crc32(text.encode())]) for text in texts])


TEXTS = [f"This is document {number}." for number in range(50)]


@pytest.fixture(scope="module")
def transform():
    return replace(AFFINE, space=Space.of(unslant.load(Model(0))))


@pytest.fixture
def applied(transform, tmp_path):
    def call(rows, name="text", **options):
        pl.DataFrame({name: TEXTS, "v": np.float32(rows)}).write_parquet(tmp_path / "in.parquet")
        paths = (tmp_path / "in.parquet", tmp_path / "out.parquet")
        return " ".join(unslant.apply(transform, *paths, force=True, **options).treatment.warnings)

    return call


def test_a_sample_of_texts_shows_which_model_made_the_vectors(applied):
    own, other = Model(0).encode(TEXTS), Model(1).encode(TEXTS)
    assert applied(own, model=Model(0)) == ""
    assert "close to" in applied(own + other / 3, model=Model(0))
    assert "3.00 times as long" in applied(3 * own, model=Model(0))
    with pytest.raises(UnslantError, match="was not made by The Model"):
        applied(other, "abstract", text_column="abstract", model=Model(0))
    with pytest.raises(UnslantError, match="already debiased"):
        applied(mapped(own), model=Model(0))
    with pytest.raises(UnslantError, match="another space"):
        applied(other, model=Model(1))


def test_a_check_that_cannot_run_is_an_error_only_if_it_was_asked_for(applied):
    rows = Model(1).encode(TEXTS)
    assert "not its texts" in applied(rows)
    assert "only its 6 dimensions" in applied(rows, text_column="")
    with pytest.raises(UnslantError, match="Name it with --model"):
        applied(rows, text_column="text")
    with pytest.raises(UnslantError, match="no texts to check"):
        applied(rows, "abstract", model=Model(0))


def test_the_model_is_found_beside_its_transform(biased, biased_file, tmp_path):
    saved = biased_file.with_name("beside.safetensors")
    unslant.debias(biased_file, method="leace", bias="gender").transform.save(saved)
    frame = pl.DataFrame({"text": biased.tokens[:40], "v": biased.span(0, 40)[:, ::-1].copy()})
    frame.write_parquet(tmp_path / "in.parquet")
    with pytest.raises(UnslantError, match=r"not made by biased\.txt"):
        unslant.apply(saved, tmp_path / "in.parquet", tmp_path / "out.parquet")
