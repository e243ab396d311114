"""Files that could be read as something they are not. Each refusal names the true cause."""

import io
import sqlite3
import struct
import zipfile

import numpy as np
import pytest
from gensim.models import KeyedVectors

import unslant
from support.dialects import frame_of
from support.writers import as_binary, as_text
from unslant import Embedding, UnslantError

WORDS = [f"w{letter}" for letter in "abcdefghijklmnopqrst"]
FRAME = frame_of(WORDS, 6)
ROWS = FRAME.to_numpy()


def rows_as(line, header=""):
    lines = (line(n, WORDS[n], [f"{x:.5f}" for x in row]) + "\n" for n, row in enumerate(ROWS))
    return (header + "".join(lines)).encode()


def binary_of(dtype):
    rows = (
        w.encode() + b" " + row.astype(dtype).tobytes() for w, row in zip(WORDS, ROWS, strict=True)
    )
    return b"20 6\n" + b"\n".join(rows)


def with_absurd_row(factor):
    return Embedding.from_array(WORDS, ROWS * np.where(np.arange(20) == 7, factor, 1)[:, None])


def workbook():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", "")
    return data.getvalue()


def database():
    connection = sqlite3.connect(":memory:")
    connection.execute("create table magnitude (key text)")
    return connection.serialize()


FAULTS = {
    "holds no tokens": rows_as(lambda n, w, x: ",".join(x)),
    "no tokens, and there is no": rows_as(lambda n, w, x: " ".join(x), "20 6\n"),
    "no tokens.*name their file": FRAME.reset_index(drop=True).to_csv().encode(),
    "first number.*a count": rows_as(lambda n, w, x: " ".join([w, str(900 - n), *x])),
    "last number.*row number": rows_as(lambda n, w, x: ",".join([w, *x, str(n)])),
    "line 16: the token 'wp .* ends in a number": rows_as(
        lambda n, w, x: " ".join([w, *x, *x[: n >= 15]])
    ),
    "commas both between": rows_as(lambda n, w, x: ",".join([w, *x]).replace(".", ",")),
    "Transpose": FRAME.T.to_csv().encode(),
    "typeset": FRAME.to_csv().replace("-", "\u2212").encode(),
    "pads its numbers": rows_as(lambda n, w, x: f"{w},{x[0]},-0.5, 0.25"),
    "without its byte order mark": FRAME.to_csv().encode("utf-16-le"),
    "sparse": rows_as(lambda n, w, x: f"{w} 2:{x[0]} 5:{x[1]}"),
    "printed array": rows_as(lambda n, w, x: f'{w},"[{"  ".join(x).replace("-", "")}]"'),
    "quote is not closed": FRAME.rename({"wk": "a\nb"}).to_csv().encode(),
    "line 1.*a title": rows_as(lambda n, w, x: ";".join([w, *x]), "My vectors\n"),
    "64-bit": binary_of("<f8"),
    "16-bit": binary_of("<f2"),
    "big-endian": binary_of(">f4"),
    r"row 8 \('wh'\) has length": as_binary(with_absurd_row(1e30)),
    "row 8.*decimal mark": as_text(with_absurd_row(1e7)),
    "too long for a token": b"a " + b"7" * 500_000 + b"x 2\n",
    "number 1 is inf": b"a " + b"7" * 500_000 + b" 2\n",
    "SQLite": database(),
    "Excel workbook": workbook(),
    "JSON": FRAME.T.to_json().encode(),
    "damaged UTF-16": FRAME.to_csv().encode("utf-16")[:-1],
    "is not an embedding file": b"a]1x2\nb]3x4\nc]5x6\n1,5]7x8\n",
    "not an embedding": struct.pack("<60i", *range(60)),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_the_cause_is_named(tmp_path, cause):
    (tmp_path / "bad").write_bytes(FAULTS[cause])
    with pytest.raises(UnslantError, match=f"bad.*{cause}"):
        unslant.load(tmp_path / "bad")


@pytest.mark.parametrize("row", [0, 9, 19])
@pytest.mark.parametrize("phrase", ["a b", "the cat", "New York", "top 100", "rio de janeiro"])
def test_a_key_with_a_space_in_a_binary_file_is_named(tmp_path, phrase, row):
    keyed = KeyedVectors(6)
    keyed.add_vectors([*WORDS[:row], phrase, *WORDS[row + 1 :]], ROWS)
    keyed.save_word2vec_format(tmp_path / "v.bin", binary=True)
    with pytest.raises(UnslantError, match=f"row {row + 1}: the token '{phrase}' holds a space"):
        unslant.load(tmp_path / "v.bin")


@pytest.mark.parametrize("name", ["v.txt", "v.npy"])
def test_a_row_that_is_only_very_long_gets_a_warning(tmp_path, caplog, name):
    unslant.convert(with_absurd_row(1e4), tmp_path / name)
    assert len(unslant.load(tmp_path / name)) == 20
    assert "row 8 ('wh') has length" in caplog.text


@pytest.mark.parametrize(
    "tokens",
    [
        [str(number) for number in range(20)],
        [*(f"0.{number}" for number in range(15)), *WORDS[:5]],
        ['"', '"hello"', '""', "new york", "web 2.0", "1 800 555", "a,", *WORDS[7:]],
        ['"hello"', *WORDS[1:]],
        ["caf\udcc3", "a\t1", ",", *WORDS[3:]],
    ],
)
@pytest.mark.parametrize("header", [True, False])
def test_odd_real_tokens_are_not_taken_for_another_layout(tmp_path, tokens, header):
    (tmp_path / "v").write_bytes(as_text(Embedding.from_array(tokens, ROWS), header=header))
    assert unslant.load(tmp_path / "v").tokens == tokens
