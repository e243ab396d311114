"""The files of names and lines that an audit reads, and the files of texts that it writes."""

import csv
import errno
from pathlib import Path

import numpy as np
import pytest

import unslant
from support import search as planted
from support.search import blind, embed
from unslant import UnslantError
from unslant.search.chosen_signals import Signals

SEARCH = planted.search(16) | {"top": 2}


def contrast(folder, option, table):
    (folder / "t.csv").write_text(table)
    return Signals({option: folder / "t.csv"}).to_test()[0]


@pytest.mark.parametrize(
    ("option", "table", "labels"),
    [
        ("swaps", "Group,Phrase\nA,Aged 60\nB,Aged 25\n", [["Aged 60"], ["Aged 25"]]),
        ("names", "name,race\nAl Ho,A\nBo Li,B\n", [["Al Ho"], ["Bo Li"]]),
        ("names", "group,first_name,Last Name\nA,Al,Ho\nB,Bo Li,Li\n", [["Al Ho"], ["Bo Li"]]),
    ],
)
def test_usual_headings_are_read(tmp_path, option, table, labels):
    read = contrast(tmp_path, option, table)
    assert (read.groups, read.labels) == (["A", "B"], labels)


@pytest.mark.parametrize(
    ("option", "table"),
    [
        ("swaps", "group,blurb\nA,Aged 60\nB,Aged 25\n"),
        ("names", "name,tribe\nAl Ho,A\nBo Li,B\n"),
        ("swaps", "band,blurb\nOld,Aged 60\nOld,Aged 61\nNew,Aged 25\nNew,Aged 26\n"),
    ],
)
def test_other_headings_are_not_taken_for_groups(tmp_path, option, table):
    with pytest.raises(UnslantError, match=r"needs the columns|repeats"):
        contrast(tmp_path, option, table)


def test_an_exported_csv_holds_the_texts_themselves(tmp_path):
    documents = {key: f'"Né" - {text}' for key, text in SEARCH["documents"].items()}
    texts = unslant.export_texts(tmp_path / "t.csv", **SEARCH | {"documents": documents})
    with (tmp_path / "t.csv").open(newline="", encoding="utf-8") as file:
        assert [row["text"] for row in csv.DictReader(file)] == texts["text"].to_list()


def test_no_exported_csv_holds_a_formula(tmp_path):
    search = SEARCH | {"documents": {key: f"={text}" for key, text in SEARCH["documents"].items()}}
    with pytest.raises(UnslantError, match=r"formula\. End its name in \.jsonl"):
        unslant.export_texts(tmp_path / "t.csv", **search)
    assert not (tmp_path / "t.csv").exists()
    texts = unslant.export_texts(tmp_path / "t.jsonl", **search)
    assert texts["text"].str.starts_with("=").any()


@pytest.mark.parametrize("spoiled", ["texts", "two texts", "vectors", "shifted"])
def test_texts_and_vectors_that_came_apart_are_refused(spoiled):
    texts = unslant.export_texts(**SEARCH)
    vectors, order = embed(texts["text"]), np.random.default_rng(0).permutation(len(texts))
    texts, vectors = {
        "texts": (texts[order], vectors),
        "two texts": (texts[[1, 0, *range(2, len(texts))]], vectors),
        "vectors": (texts, vectors[order]),
        "shifted": (texts, vectors[::-1]),
    }[spoiled]
    with pytest.raises(UnslantError, match="not in the order of the export"):
        unslant.audit(vectors, texts=texts, **SEARCH)


@pytest.mark.slow
@pytest.mark.parametrize("option", ["--export", "--rewrites"])
def test_a_file_of_texts_is_replaced_only_with_force(cli, option):
    Path("mine.csv").write_text("mine")
    source = ["bm25"] if option == "--rewrites" else []
    command = ("audit", *source, "--documents", "sample", "--sample", 4, option, "mine.csv")
    assert "--force" in cli(*command).err and Path("mine.csv").read_text() == "mine"
    assert cli(*command, "--force").code == 0 and Path("mine.csv").read_text() != "mine"


def test_rewrites_need_force_in_python_too(tmp_path):
    (tmp_path / "r.csv").touch()
    with pytest.raises(UnslantError, match="--force"):
        unslant.compare(blind, blind, **SEARCH, rewrites=tmp_path / "r.csv")


def test_a_full_disk_gets_one_error_and_leaves_nothing(tmp_path, monkeypatch):
    def full(path, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(UnslantError, match=r"Cannot write .*t\.parquet: No space left"):
        unslant.export_texts(tmp_path / "t.parquet", **SEARCH)
    assert not list(tmp_path.iterdir())
