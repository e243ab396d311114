import gzip

import numpy as np
import pytest
from gensim.models import KeyedVectors

import unslant
from support.planted import matrix
from support.writers import as_binary, as_text
from unslant import Embedding, UnslantError
from unslant.vectors.formats.write import write_like

STYLES = {
    "gensim binary": as_binary,
    "C binary": lambda e: as_binary(e, b"\n"),
    "word2vec text": as_text,
    "fastText": lambda e: as_text(e, row_end=b" \n", number=b"%.5g"),
    "GloVe": lambda e: as_text(e, header=False),
    "Windows": lambda e: b"\xef\xbb\xbf" + as_text(e, header=False, row_end=b"\r\n"),
    "empty rows": lambda e: b"\n" + as_text(e, row_end=b"\n\n"),
    "no last line break": lambda e: as_text(e)[:-1],
}
TOKENS = ["the", "a\u00a0b", "\x85", "t\tab", '"', "#", "1984", "null", "caf\udcc3", "the", "zero"]


@pytest.fixture
def awkward():
    rows = np.random.default_rng(0).normal(size=(len(TOKENS), 5)).astype(np.float32)
    rows[0, 0] = np.frombuffer(b"\n \n?", "<f4")[0]
    rows[-1] = 0
    return Embedding.from_array(TOKENS, rows)


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
@pytest.mark.parametrize("style", STYLES)
def test_content_is_recognised_and_written_back_byte_for_byte(awkward, tmp_path, style, pack):
    content = STYLES[style](awkward)
    (tmp_path / "no-suffix").write_bytes(pack(content))
    loaded = unslant.load(tmp_path / "no-suffix")
    assert list(loaded.tokens) == TOKENS
    np.testing.assert_allclose(matrix(loaded), matrix(awkward), atol=1e-4)
    assert write_like(loaded, loaded, tmp_path / "copy.gz") == 0
    assert gzip.decompress((tmp_path / "copy.gz").read_bytes()) == content


def test_the_last_fields_are_the_vector(tmp_path):
    (tmp_path / "v").write_bytes(b". . . 1 2\nat 5 3 4\nb 5 6\nc 7 8\n")
    loaded = unslant.load(tmp_path / "v")
    assert list(loaded.tokens) == [". . .", "at 5", "b", "c"]
    assert matrix(loaded)[1].tolist() == [3, 4]


def test_gloves_uncounted_unk_row_is_accepted(tmp_path):
    (tmp_path / "v").write_bytes(b"1 2\na 1 2\n<unk> 3 4\n")
    assert len(unslant.load(tmp_path / "v")) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"3 2\na 1 2\nb 3 4\n", "gives 3 rows but the file holds 2"),
        (b"1 2\na 1 2\nb 3 4\n", "gives 1 rows but the file holds 2"),
        (b"2 2\na 1 2 3\nb 3 4 5\n", "gives 2 dimensions, but the rows have 3"),
        (b"a 1 2\n\nb 3\nc 4 5\n", "line 3: expected 2 numbers after the token but found 1"),
        (b"a 1 2\nb 3 x\nc 4 5\n", "line 2.*'x'"),
        (b"a 1 2\nb nan 4\nc 4 5\n", "line 2: number 1 is nan"),
        (b"a  1  2\nb  3  4\n", "double spaces"),
        (b"2 2\na \0\0\x80?\0\0\x80?b \0\0", "inside row 2 of the 2"),
        (b"<!DOCTYPE html>\n<p>404", "web page"),
        (gzip.compress(b"a 1 2\n" * 100, mtime=0)[:-9], "cut or damaged"),
        (b"", "no vectors"),
    ],
)
def test_a_faulty_file_is_refused_with_its_name_and_place(tmp_path, content, message):
    (tmp_path / "bad.bin").write_bytes(content)
    with pytest.raises(UnslantError, match=f"bad.bin.*{message}"):
        unslant.load(tmp_path / "bad.bin")


@pytest.mark.parametrize("style", ["gensim binary", "C binary", "word2vec text", "fastText"])
def test_gensim_loads_the_debiased_file(biased, tmp_path, style):
    (tmp_path / "in").write_bytes(STYLES[style](biased))
    result = unslant.debias(tmp_path / "in", tmp_path / "out", method="hard", bias="gender")
    loaded = KeyedVectors.load_word2vec_format(tmp_path / "out", binary="binary" in style)
    assert loaded.index_to_key == list(biased.tokens)
    np.testing.assert_allclose(loaded.vectors, matrix(result.embedding), 5e-5, 1e-6)


def test_changed_rows_get_more_digits_when_the_files_own_would_bring_bias_back(biased, tmp_path):
    (tmp_path / "in").write_bytes(as_text(biased, number=b"%.1f"))
    result = unslant.debias(tmp_path / "in", tmp_path / "out", method="hard", bias="gender")
    written = matrix(unslant.load(tmp_path / "out"))
    np.testing.assert_allclose(written, matrix(result.embedding), atol=2e-4)
