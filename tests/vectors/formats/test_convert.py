import errno
import gzip
import tracemalloc
import zipfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors

import unslant
from support.planted import matrix
from unslant import Embedding, UnslantError
from unslant.core import progress
from unslant.vectors.formats.registry import FORMATS
from unslant.vectors.formats.write import write_like

CASED = b"4 2\nThe 1.0 2.0\nthe 3.0 -4.0\nzero 0.0 0.0\nCat -4.0 2.0\n"


@pytest.fixture
def cased(tmp_path):
    (tmp_path / "cased.txt").write_bytes(CASED)
    return tmp_path / "cased.txt"


@pytest.mark.parametrize(
    "format",
    [
        "word2vec-binary",
        "word2vec-binary-c",
        "word2vec-text",
        "glove",
        "fasttext-vec",
        "numberbatch",
    ],
)
# gensim leaves a file with no header open.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_gensim_loads_each_format(biased, tmp_path, format):
    unslant.convert(biased, tmp_path / "v.gz", format=format)
    loaded = KeyedVectors.load_word2vec_format(
        str(tmp_path / "v.gz"), binary="binary" in format, no_header=format == "glove"
    )
    assert loaded.index_to_key == list(biased.tokens)
    tolerance = 5.1e-5 if format == "numberbatch" else 0
    np.testing.assert_allclose(loaded.vectors, matrix(biased), atol=tolerance)


def test_limit_keeps_the_bytes_of_the_first_rows(cli, cased, tmp_path):
    assert "2 rows" in cli("convert", cased, "-o", "two.txt", "--limit", 2).out
    assert (tmp_path / "two.txt").read_bytes() == b"2 2\nThe 1.0 2.0\nthe 3.0 -4.0\n"


def test_case_folding_keeps_the_first_spelling(cli, cased, tmp_path):
    cli("convert", cased, "-o", "folded.txt", "--casefold")
    assert (
        tmp_path / "folded.txt"
    ).read_bytes() == b"3 2\nthe 1.0 2.0\nzero 0.0 0.0\ncat -4.0 2.0\n"


def test_renormalising_scales_columns_and_then_rows(biased, tmp_path):
    from sklearn.preprocessing import normalize

    unslant.convert(biased, tmp_path / "v.bin", renormalise=True)
    expected = normalize(normalize(matrix(biased).astype(float), "l1", axis=0))
    np.testing.assert_allclose(matrix(unslant.load(tmp_path / "v.bin")), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("token", "format"), [("a b", "word2vec-binary"), ("a\nb", "glove"), ("a", "spacy")]
)
def test_a_token_that_the_format_cannot_hold_is_refused(tmp_path, token, format):
    embedding = Embedding.from_array(["a", token], np.eye(2))
    with pytest.raises(UnslantError, match="cannot hold the token"):
        unslant.convert(embedding, tmp_path / "out", format=format)
    assert not list(tmp_path.iterdir())
    unslant.convert(embedding, tmp_path / "out.npy")
    assert unslant.load(tmp_path / "out.npy").tokens == ["a", token]


def test_a_file_that_would_read_back_differently_is_not_written(tmp_path):
    embedding = Embedding.from_array(["route 66", "area 51"], np.eye(2))
    with pytest.raises(UnslantError, match="does not read back"):
        unslant.convert(embedding, tmp_path / "out", format="glove")
    assert not list(tmp_path.iterdir())


def test_an_existing_file_needs_force_and_the_input_is_never_replaced(cli, cased, tmp_path):
    (tmp_path / "out.bin").write_text("mine")
    (tmp_path / "link").symlink_to(cased)
    assert "--force" in cli("convert", cased, "-o", "out.bin").err
    assert (tmp_path / "out.bin").read_text() == "mine"
    assert cli("convert", cased, "-o", "out.bin", "--force").code == 0
    assert "also an input" in cli("convert", cased, "-o", "link", "--force").err
    assert cased.read_bytes() == CASED


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), UnslantError)],
)
def test_an_interrupt_or_a_full_disk_leaves_the_old_output(cased, fault, raised):
    @contextmanager
    def fail_after_writing(step):
        yield lambda share: None
        if step.startswith("Writing"):
            raise fault

    output = cased.with_name("out.txt")
    output.write_text("mine")
    with progress.listening(fail_after_writing), pytest.raises(raised):
        unslant.convert(cased, output, force=True)
    assert output.read_text() == "mine"
    assert sorted(path.name for path in cased.parent.iterdir()) == ["cased.txt", "out.txt"]


def test_a_matrix_and_its_vocabulary_are_replaced_together_or_not_at_all(cased, monkeypatch):
    output, rename = cased.with_name("out.npy"), Path.rename
    unslant.convert(cased, output, limit=2)
    faults = [KeyboardInterrupt()]

    def interrupted(source, target):
        if target == output and faults:
            raise faults.pop()
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        unslant.convert(cased, output, force=True)
    assert unslant.load(output).tokens == ["The", "the"]


def test_a_source_that_changed_since_it_was_read_is_not_copied(cased):
    loaded = unslant.load(cased)
    cased.write_bytes(CASED.replace(b"Cat", b"Mouse"))
    with pytest.raises(UnslantError, match="has changed"):
        write_like(loaded, loaded, cased.with_name("out.txt"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"999999999999 300\na 1 2\n", "100,000,000 rows"),
        (lambda: b"2 999999999\na 1 2\n", "16,384 dimensions"),
        (lambda: b"a" * 2**23, "line 1 is over the limit"),
        (lambda: b"a 1 2\nb 3 4\nc " + b"1 " * 2**23, "line 3 is over the limit"),
        (lambda: b"2 1\na \0\0\x80?" + b"\x01" * 2**23, "row 2: the token is over the limit"),
        (lambda: gzip.compress((b"a" + b" 0" * 300 + b"\n") * 10_000) * 500, "100 times its size"),
        (lambda: gzip.compress(b"a 1 2\n") + gzip.compress(b"\n" * 2**22) * 500, "empty lines"),
    ],
)
def test_input_past_a_limit_is_refused_in_little_memory(tmp_path, content, message):
    (tmp_path / "v").write_bytes(content())
    tracemalloc.start()
    try:
        with pytest.raises(UnslantError, match=message):
            unslant.load(tmp_path / "v")
        assert tracemalloc.get_traced_memory()[1] < 150 * 2**20
    finally:
        tracemalloc.stop()


def test_a_zip_of_several_files_needs_its_member_named(cli, tmp_path):
    with zipfile.ZipFile(tmp_path / "glove.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("2d.txt", "a 1 2\n")
        archive.writestr("3d.txt", "a 1 2 3\n")
    for source in ("glove.zip", "glove.zip:4d.txt"):
        assert "2d.txt, 3d.txt" in cli("info", source).err
    assert cli("convert", "glove.zip:3d.txt", "-o", "out.txt").code == 0
    assert (tmp_path / "out.txt").read_text() == "a 1 2 3\n"
    assert "also an input" in cli("convert", "glove.zip:3d.txt", "-o", "glove.zip", "--force").err


def test_info_counts_what_the_file_holds(cli, tmp_path):
    (tmp_path / "v").write_bytes(gzip.compress(b"a 3 4\na 0 1\n. . 6 8\n\x1b[0m 0 0\n"))
    info = unslant.info(tmp_path / "v")
    assert (info.source.format, info.compression, info.source.rows) == ("GloVe text", "gz", 4)
    assert (info.duplicate_tokens, info.tokens_with_spaces, info.zero_rows) == (1, 1, 1)
    assert (info.shortest_row, info.median_row, info.longest_row) == (1, 5, 10)
    shown = cli("info", "v").out
    assert "GloVe text (gz)" in shown and "\x1b" not in shown


def test_help_names_every_format_that_can_be_written(cli):
    shown = "".join(cli("convert", "--help").out.split())
    assert all(format.name in shown for format in FORMATS if format.write)


@pytest.fixture(scope="module")
def moved(biased_file):
    """Counted in memory, as a row may move by less than a text file's last digit."""
    new = unslant.debias(biased_file, method="hard", bias="gender").to_numpy()
    return (matrix(unslant.load(biased_file)) != new).any(axis=1).sum()


@pytest.mark.parametrize(
    ("name", "title"),
    [("out.bin", "word2vec binary"), ("out.npy", "NumPy .npy"), ("out", "word2vec text")],
)
def test_debias_writes_the_format_that_the_suffix_names(cli, biased_file, moved, name, title):
    outcome = cli("debias", biased_file, "-o", name, "--method", "hard", "--bias", "gender")
    assert unslant.load(name).format.title == title
    assert f"changed {moved:,} of" in outcome.out
    steps = [line for line in outcome.err.splitlines() if line.startswith("Writing")]
    assert steps == [f"Writing {name} ..."]
