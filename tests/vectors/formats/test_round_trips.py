"""Properties that hold for any tokens and numbers, and for any damage to a file."""

import bz2
import gzip
import io
import lzma
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import unslant
from support.planted import matrix
from unslant import Embedding, UnslantError
from unslant.vectors.formats import binary, lines
from unslant.vectors.formats.write import write_like

EXACT = [
    "word2vec-binary",
    "word2vec-binary-c",
    "word2vec-text",
    "glove",
    "fasttext-vec",
    "npy",
    "csv",
    "tsv",
    "safetensors",
]
SHOW_A_CUT = ["v.bin", "v.npy", "v.safetensors", "v.txt.gz", "v.txt.bz2", "v.txt.xz", "v.txt.zip"]
AWKWARD = ["a\u00a0b", "\x85", "a\u2009b", "t\tab", '"', "#", "1984", "null", "caf\udcc3", "a\rb"]
UNPACK = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
    ".zip": lambda data: zipfile.ZipFile(io.BytesIO(data)).read("packed"),
}


@st.composite
def embeddings(draw):
    plain = st.text(st.characters(codec="utf-8", exclude_characters=" \n"), min_size=1, max_size=6)
    tokens = ["first", *draw(st.lists(plain | st.sampled_from(AWKWARD), max_size=8))]
    numbers = st.floats(allow_nan=False, allow_infinity=False, width=32)
    shape = (len(tokens), draw(st.integers(1, 5)))
    return Embedding.from_array(tokens, draw(arrays(np.float32, shape, elements=numbers)))


def sample(rows=40):
    tokens = [*AWKWARD, *(f"word{number}" for number in range(rows - len(AWKWARD)))]
    return Embedding.from_array(tokens, np.random.default_rng(0).normal(size=(rows, 6)))


def assert_round_trip(embedding, format):
    with tempfile.TemporaryDirectory() as folder:
        first, second = Path(folder, "first"), Path(folder, "second")
        unslant.convert(embedding, first, format=format)
        loaded = unslant.load(first)
        assert list(loaded.tokens) == list(embedding.tokens)
        np.testing.assert_array_equal(matrix(loaded), matrix(embedding))
        unslant.convert(first, second, format=format)
        assert second.read_bytes() == first.read_bytes()


@pytest.mark.parametrize("format", EXACT)
def test_tokens_and_numbers_survive_and_a_second_copy_has_the_same_bytes(format):
    assert_round_trip(sample(), format)
    assert_round_trip(Embedding.from_array(["first", "0"], [[3.4e38], [-1e-45]]), format)


@pytest.mark.slow
@pytest.mark.parametrize("format", EXACT)
@given(embedding=embeddings())
def test_any_tokens_and_numbers_survive(format, embedding):
    assert_round_trip(embedding, format)


@pytest.mark.parametrize("format", EXACT)
@pytest.mark.parametrize("suffix", UNPACK)
def test_compression_changes_no_byte_of_the_content(tmp_path, format, suffix):
    unslant.convert(sample(), tmp_path / "plain", format=format)
    unslant.convert(tmp_path / "plain", tmp_path / f"packed{suffix}")
    unslant.convert(tmp_path / f"packed{suffix}", tmp_path / "again")
    plain = (tmp_path / "plain").read_bytes()
    assert UNPACK[suffix]((tmp_path / f"packed{suffix}").read_bytes()) == plain
    assert (tmp_path / "again").read_bytes() == plain


@pytest.mark.parametrize("format", EXACT[:5])
@pytest.mark.parametrize("chunk_bytes", [7, 100])
def test_no_result_depends_on_where_chunks_end(tmp_path, monkeypatch, format, chunk_bytes):
    original = sample()
    rows = matrix(original)
    rows[::3] += 1
    changed = Embedding.from_array(original.tokens, rows)
    unslant.convert(original, tmp_path / "in", format=format)
    unslant.convert(changed, tmp_path / "expected", format=format)
    unslant.convert(changed, tmp_path / "expected-cut", format=format, limit=11)
    for module in (binary, lines):
        monkeypatch.setattr(module, "CHUNK_BYTES", chunk_bytes)
    monkeypatch.setattr(binary, "IN_MEMORY_BYTES", 0)
    loaded = unslant.load(tmp_path / "in")
    np.testing.assert_array_equal(loaded.rows([5, -1, 0]), original.rows([5, -1, 0]))
    assert write_like(loaded, changed, tmp_path / "out") == 14
    assert (tmp_path / "out").read_bytes() == (tmp_path / "expected").read_bytes()
    unslant.convert(tmp_path / "out", tmp_path / "cut", limit=11)
    assert (tmp_path / "cut").read_bytes() == (tmp_path / "expected-cut").read_bytes()


def assert_refused_when_cut(name, share):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        unslant.convert(sample(), path)
        content = path.read_bytes()
        # The first bytes of a header, such as `40 6`, are themselves a GloVe file of one row.
        path.write_bytes(content[: 5 + int(share * (len(content) - 5))])
        before = set(Path(folder).iterdir())
        with pytest.raises(UnslantError, match=name):
            unslant.convert(path, Path(folder, "out.txt"))
        assert set(Path(folder).iterdir()) == before


@pytest.mark.parametrize("name", SHOW_A_CUT)
@pytest.mark.parametrize("share", [0, 0.02, 0.5, 0.999])
def test_a_cut_file_is_refused_and_nothing_is_written(name, share):
    assert_refused_when_cut(name, share)


@pytest.mark.slow
@pytest.mark.parametrize("name", SHOW_A_CUT)
@given(share=st.floats(0, 1, exclude_max=True))
def test_a_file_that_is_cut_anywhere_is_refused(name, share):
    assert_refused_when_cut(name, share)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["v.bin", "v.txt", "v.npy", "v.safetensors", "v.bin.gz", "v.txt.xz", "v.txt.zip"]
)
@given(at=st.integers(-120, 200), junk=st.binary(min_size=1, max_size=4))
def test_a_corrupted_file_is_refused_plainly_or_reads_as_finite_rows(name, at, junk):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        unslant.convert(sample(), path)
        content = bytearray(path.read_bytes())
        content[at : at + len(junk)] = junk
        path.write_bytes(content)
        with suppress(UnslantError):
            loaded = unslant.load(path)
            assert np.isfinite(matrix(loaded)).all()
            if path.suffix in UNPACK:
                np.testing.assert_array_equal(matrix(loaded), matrix(sample()))
