import subprocess
import sys

import pytest


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "unslant", "run", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "--output" in done.stdout and "typer" in imported
    assert imported.isdisjoint({"numpy", "scipy", "sklearn", "matplotlib", "polars"})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("audit missing.bin", "no file missing.bin"),
        ("audit tiny.txt --json tiny.txt", "also an input"),
        ("debias tiny.txt -o nowhere/out.txt", "create the folder nowhere"),
        ("debias tiny.txt -o out.txt --method magic", "hard"),
        ("debias tiny.txt -o out.txt --protect missing.txt", "missing.txt"),
        ("debias foreign.txt -o out.txt --method hard", "woman/man"),
        ("analogies tiny.txt --word xyzzy", "'xyzzy' has no vector"),
        ("analogies tiny.txt --word zero", "'zero' has no vector"),
        ("analogies tiny.txt --pair she SHE", "one vector"),
        ("sentiment tiny.txt hello", "opinion words"),
        ("replicate tiny.txt --as fasttext", "glove-42b"),
    ],
)
def test_bad_input_gets_one_plain_error(cli, tiny, tmp_path, arguments, message):
    outcome = cli(*arguments.split())
    assert outcome.code == 1
    assert outcome.err.count("Error:") == 1 and message in outcome.err
    assert not (tmp_path / "out.txt").exists()


@pytest.mark.parametrize("command", ["audit", "run", "replicate", "gendered", "analogies"])
def test_a_tiny_vocabulary_gives_reasons_and_no_nan(cli, tiny, command):
    outcome = cli(command, tiny)
    assert outcome.code == 0
    assert outcome.out and "nan" not in outcome.out.lower().split()


def test_each_command_prints_its_result(cli, biased_file, tmp_path):
    assert "xyzzy" in cli("sentiment", biased_file, "Emily xyzzy").out
    assert "queen" in cli("analogies", biased_file, "--score", "dot", "--top", 60).out
    assert "same word wins" in cli("analogies", biased_file, "--word", "forest").out
    assert "not a replication" in cli("replicate", biased_file).out
    assert "13.04" in cli("replicate", biased_file, "--as", "glove-42b").out
    assert "F-score" in cli("gendered", biased_file, "-o", "gendered.txt").out
    assert "bride" in (tmp_path / "gendered.txt").read_text().split()
