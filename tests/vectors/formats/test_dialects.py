"""One embedding reads alike in every dialect, and a damaged one reads alike or is refused."""

import random
import re

import numpy as np
import pandas as pd
import pytest

import unslant
from support.dialects import DIALECTS, frame_of
from support.planted import matrix
from unslant import Embedding, UnslantError
from unslant.vectors.formats import lines as line_chunks
from unslant.vectors.formats.write import usual_suffix, write_like

WORDS = [
    "the",
    "she",
    "he",
    "nurse",
    "pilot",
    "river",
    "stone",
    "lamp",
    "word",
    "seven",
    "up",
    "to",
]
ODD = [
    *("a\u00a0b", "\x85", "a\u2009b", "t\tab", '"', "#", "1984", "null", "new york", ",", ";"),
    *("1,000", "3.14", 'a"b', "web 2.0", "at 5", ". . .", "-", "nan", "[", "x,", "日本", "0"),
]
TEXT = [name for name in DIALECTS if "Parquet" not in name and "Unicode" not in name]


def assert_holds(path, frame):
    loaded = unslant.load(path)
    assert list(loaded.tokens) == list(frame.index)
    np.testing.assert_allclose(matrix(loaded), frame, atol=1e-4)
    return loaded


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2))])
@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_gives_the_same_embedding_and_its_own_bytes(tmp_path, dialect, seed):
    dice = random.Random(f"{dialect} {seed}")
    frame = frame_of(dice.sample(WORDS + dice.sample(ODD, 6), 18), dice.choice([2, 3, 5, 30]), seed)
    DIALECTS[dialect](frame, tmp_path / "in.csv")
    assert_holds(tmp_path / "in.csv", frame)
    unslant.convert(tmp_path / "in.csv", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == (tmp_path / "in.csv").read_bytes()


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_changed_copy_keeps_the_layout(tmp_path, monkeypatch, dialect):
    monkeypatch.setattr(line_chunks, "CHUNK_BYTES", 100)
    frame = frame_of([*WORDS, "new york", '"', "a,b"])
    DIALECTS[dialect](frame, tmp_path / "in.csv")
    original = unslant.load(tmp_path / "in.csv")
    rows = matrix(original)
    rows[::2] *= -0.7
    assert write_like(original, Embedding.from_array(frame.index, rows), tmp_path / "out.csv") == 8
    assert_holds(tmp_path / "out.csv", pd.DataFrame(rows, frame.index))
    unslant.convert(tmp_path / "out.csv", tmp_path / "cut.csv", limit=7)
    assert_holds(tmp_path / "cut.csv", pd.DataFrame(rows, frame.index)[:7])
    if dialect in TEXT:
        old, new = ((tmp_path / name).read_bytes() for name in ("in.csv", "out.csv"))
        number = rb"-?\d\.\d+" if b"." in old else rb"-?\d,\d+"
        assert re.sub(number, b"", old) == re.sub(number, b"", new)


def _before(lines, at, dice):
    """Where one of a line's numbers starts, and where the next does."""
    starts = [match.start() for match in re.finditer(rb"-?\d[.,]\d{3}", lines[at])]
    index = dice.randrange(len(starts) - 1)
    return starts[index], starts[index + 1]


def _repeat_a_number(lines, at, dice):
    start, stop = _before(lines, at, dice)
    lines[at] = lines[at][:stop] + lines[at][start:]


def _drop_a_number(lines, at, dice):
    start, stop = _before(lines, at, dice)
    lines[at] = lines[at][:start] + lines[at][stop:]


def _spoil_a_number(lines, at, dice):
    start, _ = _before(lines, at, dice)
    lines[at] = lines[at][:start] + dice.choice([b"x", b"--", b"\xff", b"NA"]) + lines[at][start:]


def _lose_a_line_break(lines, at, dice):
    lines[at] = lines[at].rstrip(b"\r\n") + dice.choice([b"", b" "])


def _add_an_empty_line(lines, at, dice):
    lines.insert(at, b"\n")


def _add_a_title(lines, at, dice):
    lines.insert(
        0, dice.choice([b"Vectors of 2024\n", b"# trained with 5 dimensions, window 10\n"])
    )


def _repeat_the_file(lines, at, dice):
    """Only a heading would add a row that the embedding lacks."""
    lines[at:at] = [] if re.search(rb"\d[.,]\d{3}", lines[0]) else lines[:1]


MUTATIONS = [
    *(_repeat_a_number, _drop_a_number, _spoil_a_number, _lose_a_line_break),
    *(_add_an_empty_line, _add_a_title, _repeat_the_file),
]


@pytest.mark.parametrize("dialect", TEXT)
def test_a_mutated_file_gives_the_same_embedding_or_is_refused(tmp_path, dialect):
    frame, path, dice = frame_of(WORDS, 6), tmp_path / "in.csv", random.Random(dialect)
    DIALECTS[dialect](frame, path)
    content, refusals = path.read_bytes(), 0
    for mutate in MUTATIONS * 2:
        lines = content.splitlines(keepends=True)
        rows = [at for at, line in enumerate(lines[:-1]) if re.search(rb"\d[.,]\d{3}", line)]
        mutate(lines, dice.choice(rows[:-1]), dice)
        path.write_bytes(b"".join(lines))
        try:
            assert_holds(path, frame)
        except UnslantError as error:
            assert "in.csv" in str(error)
            refusals += 1
    assert refusals >= 6


def test_pandas_reads_a_debiased_table_whose_suffix_is_its_sources(biased, tmp_path):
    frame = pd.DataFrame(matrix(biased), list(biased.tokens))
    frame.to_csv(tmp_path / "in.csv", sep=";", decimal=",")
    result = unslant.debias(tmp_path / "in.csv", tmp_path / "out.csv", method="hard")
    new = pd.read_csv(tmp_path / "out.csv", sep=";", decimal=",", index_col=0, na_filter=False)
    np.testing.assert_allclose(new, result.to_numpy(), atol=1e-6)
    assert usual_suffix(unslant.load(tmp_path / "in.csv")) == ".csv"


def test_a_debiased_parquet_source_keeps_its_columns_and_takes_no_second_pass(biased, tmp_path):
    frame = pd.DataFrame({"token": biased.tokens, "pos": "n", "v": list(matrix(biased))})
    frame.to_parquet(tmp_path / "in.parquet")
    paths = [tmp_path / f"{name}.parquet" for name in ("in", "out", "again")]
    result = unslant.debias(*paths[:2], method="leace", bias="gender")
    new = pd.read_parquet(paths[1])
    pd.testing.assert_frame_equal(new[["token", "pos"]], frame[["token", "pos"]])
    np.testing.assert_array_equal(list(new["v"]), result.to_numpy())
    with pytest.raises(UnslantError, match="already debiased"):
        unslant.apply(result.transform, *paths[1:])


@pytest.mark.parametrize("save", ["to_csv", "to_parquet"])
def test_of_two_columns_of_text_one_must_be_named(tmp_path, save):
    frame = frame_of(WORDS).rename(columns=str)
    both = frame.assign(en=WORDS, de=[word.upper() for word in WORDS])
    getattr(both, save)(tmp_path / "v", index=False)
    with pytest.raises(UnslantError, match=r"2 columns of text.*v:en"):
        unslant.load(tmp_path / "v")
    assert unslant.load(f"{tmp_path / 'v'}:de").tokens[0] == "THE"
    unslant.convert(f"{tmp_path / 'v'}:de", tmp_path / "copy", limit=3)
    assert unslant.load(f"{tmp_path / 'copy'}:en").tokens == WORDS[:3]


@pytest.mark.parametrize("save", ["to_csv", "to_parquet"])
def test_a_column_of_decimals_is_never_left_out_in_silence(tmp_path, caplog, save):
    getattr(frame_of(WORDS).rename(columns=str).assign(norm=1.5), save)(tmp_path / "v")
    assert_holds(tmp_path / "v", frame_of(WORDS))
    assert "5 dimensions, without the column norm" in caplog.text


def test_a_last_column_of_small_whole_numbers_gets_a_warning(tmp_path, caplog):
    frame_of(WORDS).assign(cluster=[0, 1, 2] * 4).to_csv(tmp_path / "v", header=False)
    assert unslant.load(tmp_path / "v").dimensions == 6
    assert "a class" in caplog.text


@pytest.mark.parametrize("token", ["b'{}'", "'{}'", "{} ", "noun"])
def test_tokens_that_no_lookup_would_find_get_a_warning(tmp_path, caplog, token):
    frame_of([token.format(word) for word in WORDS]).to_csv(tmp_path / "v", sep="\t")
    unslant.load(tmp_path / "v")
    assert "tokens of" in caplog.text


def test_a_table_that_is_not_utf8_gets_a_warning(tmp_path, caplog):
    frame_of(["größe", *WORDS]).to_csv(tmp_path / "v.csv", encoding="cp1252")
    assert len(unslant.load(tmp_path / "v.csv")) == 13
    assert "CSV UTF-8" in caplog.text


@pytest.fixture(scope="module")
def plain(biased):
    return unslant.debias(biased, method="hard", bias="gender")


@pytest.mark.parametrize("tag", ["_NOUN", "|NOUN", "/NN"])
def test_tokens_with_parts_of_speech_give_the_vectors_of_plain_ones(biased, plain, tag):
    tagged = Embedding.from_array([token + tag for token in biased.tokens], matrix(biased))
    found = unslant.debias(tagged, method="hard", bias="gender")
    np.testing.assert_array_equal(found.to_numpy(), plain.to_numpy())
    assert tagged.vocabulary().find("nurse") == biased.vocabulary().find("nurse")


def test_a_tag_that_is_not_known_is_blamed_and_the_language_is_not(biased):
    tagged = Embedding.from_array([f"{token}-n" for token in biased.tokens], matrix(biased))
    warnings = " ".join(unslant.audit(tagged, bias="gender", exhibits=False).warnings)
    assert "end in tags" in warnings
    assert "English" not in warnings


def test_a_name_that_ends_like_a_tag_is_no_spelling_of_its_first_word():
    tokens = ["Cowboys_RB", *WORDS]
    vocabulary = Embedding.from_array(tokens, frame_of(tokens)).vocabulary()
    assert (vocabulary.find("cowboys"), vocabulary.find("Cowboys_RB")) == (None, 0)
