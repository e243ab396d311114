import os
import pickle
import sys

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.poincare import PoincareModel

import unslant
from support.planted import matrix
from unslant import UnslantError
from unslant.vectors.formats.write import usual_suffix


def write_h5(path, tokens, rows):
    with pytest.importorskip("h5py").File(path, "w") as file:
        file["mat/axis1"] = np.array([token.encode() for token in tokens])
        file["mat/block0_values"] = np.array(rows, dtype=np.int8)
    return path


def test_numberbatchs_int8_rows_are_scaled_back(tmp_path):
    path = write_h5(tmp_path / "mini.h5", ["/c/en/tea", "/c/fr/thé"], [[64, 0], [-32, 16]])
    loaded = unslant.load(path)
    assert loaded.tokens == ["/c/en/tea", "/c/fr/thé"]
    assert matrix(loaded).tolist() == [[1, 0], [-0.5, 0.25]]
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(UnslantError, match=r"mini.h5 is damaged"):
        unslant.load(path)


@pytest.mark.parametrize(
    ("token", "suffix", "title"),
    [("tea", ".bin", "word2vec binary"), ("a b", ".txt", "word2vec text")],
)
def test_the_user_is_told_what_a_read_only_source_becomes(tmp_path, caplog, token, suffix, title):
    rows = [[60, 9, 0], [-60, 9, 0], [20, 0, 60]]
    path = write_h5(tmp_path / "mini.h5", ["she", "he", token], rows)
    assert usual_suffix(unslant.load(path)) == suffix
    unslant.debias(path, tmp_path / "out", method="hard")
    assert f"out is {title}" in caplog.text
    assert unslant.info(tmp_path / "out").source.format == title


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    path = write_h5(tmp_path / "mini.h5", ["a"], [[1]])
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(UnslantError, match=r'pip install "\.\[h5\]"'):
        unslant.load(path)


def test_a_pickle_is_not_loaded_without_the_word(tmp_path):
    class Marker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (tmp_path / "v.kv").write_bytes(pickle.dumps(Marker()))
    with pytest.raises(UnslantError, match=r"pickle:.*v\.kv"):
        unslant.load(tmp_path / "v.kv")
    assert not (tmp_path / "ran").exists()


def test_a_gensim_file_is_read_with_its_side_files(biased, tmp_path):
    keyed = KeyedVectors(biased.dimensions)
    keyed.add_vectors(list(biased.tokens), matrix(biased))
    keyed.save(str(tmp_path / "v.kv"), separately=["vectors"])
    source, side = f"pickle:{tmp_path / 'v.kv'}", tmp_path / "v.kv.vectors.npy"
    np.testing.assert_array_equal(matrix(unslant.load(source)), matrix(biased))
    with pytest.raises(UnslantError, match="also an input"):
        unslant.convert(source, side, force=True)
    side.unlink()
    with pytest.raises(UnslantError, match="side files"):
        unslant.load(source)


def test_rows_that_gensim_allocated_and_never_filled_are_left_out(tmp_path):
    keyed = KeyedVectors(2, count=5)
    keyed.add_vector("a", [1, 2])
    keyed.add_vector("b", [3, 4])
    keyed.save(str(tmp_path / "v.kv"))
    for loaded in map(unslant.load, (keyed, f"pickle:{tmp_path / 'v.kv'}")):
        assert (list(loaded.tokens), matrix(loaded).tolist()) == (["a", "b"], [[1, 2], [3, 4]])


def test_a_poincare_model_is_read_with_a_warning(tmp_path, caplog):
    model = PoincareModel([("cat", "animal"), ("dog", "animal")], size=3, negative=1)
    model.save(str(tmp_path / "v.model"))
    loaded = unslant.load(f"pickle:{tmp_path / 'v.model'}")
    np.testing.assert_allclose(matrix(loaded), model.kv.vectors, rtol=1e-6)
    assert "hyperbolic" in caplog.text
