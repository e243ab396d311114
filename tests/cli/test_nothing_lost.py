"""No input is replaced, no output is half made, and no path gives a traceback."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import unslant
from unslant import UnslantError
from unslant.core.files import locked

RUN = ("--method", "hard", "--bias", "gender")


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.mark.parametrize(
    "command",
    [
        "audit v.txt --spec s.toml --json words.txt",
        "compare v.txt v.txt --spec s.toml --report words.txt",
        "debias v.txt --protect words.txt -o words.txt --force",
        "debias v.txt --only words.txt -o new.txt --save-transform link --force",
        "gendered v.txt --neutralise words.txt -o words.txt --force",
        "run v.txt --protect audit.json -o . --force",
        "sentiment v.txt hi --load audit.json --save audit.json --force",
        "probe --scorer own_scorer:f --json own_scorer.py",
        "probe --scorer own_scorer:f --scores new.csv --json new.csv",
    ],
)
def test_no_input_is_replaced(cli, biased_file, monkeypatch, command):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.delitem(sys.modules, "own_scorer", raising=False)
    shutil.copy(biased_file, "v.txt")
    Path("words.txt").write_text("nurse\n")
    Path("audit.json").write_text('["nurse"]')
    Path("link").symlink_to("words.txt")
    Path("s.toml").write_text('lists.groups.sets = { a = "words.txt", b = ["he"] }')
    Path("own_scorer.py").write_text("def f(texts): return [0] * len(texts)")
    before = contents(".")
    outcome = cli(*command.split())
    assert outcome.code == 1
    assert "also an input" in outcome.err or "two outputs" in outcome.err
    assert contents(".") == before


def test_a_program_is_held_to_that_too(biased, tmp_path):
    (words := tmp_path / "words.txt").write_text("nurse\n")
    with pytest.raises(UnslantError, match="also an input"):
        unslant.debias(biased, words, protect=words, force=True)
    assert words.read_text() == "nurse\n"


def test_an_interrupted_run_leaves_the_folder_as_it_was(cli, tiny, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    Path("out").mkdir()
    for name in ("debiased.txt", "audit.json", "transform.safetensors", "mine.txt", "debiased.bin"):
        Path("out", name).write_text("old")
    before = contents("out")
    with monkeypatch.context() as patch:
        patch.setattr("unslant.api.run.render", interrupt)
        assert cli("run", tiny, "-o", "out", "--force", *RUN).code == 130
    assert contents("out") == before
    assert "also holds debiased.bin," in cli("run", tiny, "-o", "out", "--force", *RUN).err
    after = contents("out")
    assert {name for name in after if after[name] == b"old"} == {"mine.txt", "debiased.bin"}
    assert after.keys() == {*before, "report.html"}


def test_a_second_run_into_a_folder_is_refused(cli, biased_file, tmp_path):
    with locked(tmp_path / "new" / "out"):
        assert "Another run is writing" in cli("run", biased_file, "-o", "new/out", *RUN).err
    assert not list(tmp_path.iterdir())


def test_a_replaced_file_keeps_its_mode_and_its_link(cli):
    Path("real.toml").touch(0o600)
    Path("link.toml").symlink_to("real.toml")
    assert cli("spec", "age", "-o", "link.toml", "--force").code == 0
    assert Path("link.toml").is_symlink() and "lists" in Path("real.toml").read_text()
    assert Path("real.toml").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "command",
    ["probe v --query a --query b", "debias v -o a --output b", "word v w --seed=1 --seed 1"],
)
def test_a_repeated_option_is_refused(cli, command):
    outcome = cli(*command.split())
    assert outcome.code == 2 and "takes one value" in outcome.err


@pytest.mark.parametrize("name", ["loop", "loop/x", "x" * 300, "file/x"])
@pytest.mark.parametrize(
    "command",
    [
        "info {}",
        "report {}",
        "spec age --force -o {}",
        "audit v --spec {}",
        "audit v --json {}",
        "audit v --figures {}",
        "apply {} v -o out",
        "decisions {}",
        "probe --scores {}",
        "probe v --templates {}",
        "probe v --templates names --groups {}",
        "probe --write-sentences {}",
        "sentiment v --review {}",
    ],
)
def test_an_impossible_path_gets_one_error(cli, command, name):
    Path("loop").symlink_to("loop")
    Path("file").touch()
    outcome = cli(*command.format(name).split())
    assert outcome.code in (1, 2) and outcome.err.count("Error:") == 1
    assert Path("loop").is_symlink()


@pytest.mark.parametrize("name", ["a\0b", "\ud83d"])
def test_so_does_one_that_only_a_program_can_pass(name):
    with pytest.raises(UnslantError, match="cannot be a file's name"):
        unslant.load(name)


def test_a_name_with_a_tilde_is_only_a_name(cli, biased_file):
    assert cli("convert", biased_file, "-o", "~old.bin", "--limit", 2).code == 0
    assert len(unslant.load("~old.bin")) == 2


def test_a_terminal_that_lacks_a_character_shows_its_escape(tmp_path):
    (tmp_path / "猫.txt").write_text("猫 1 2\ndog 3 4\n", "utf-8")
    command = [sys.executable, "-m", "unslant", "info", tmp_path / "猫.txt"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, capture_output=True, env=environment, check=True)
    assert b"\\u732b" in done.stdout
