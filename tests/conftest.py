import sys
from dataclasses import dataclass

import pytest
from hypothesis import settings

import unslant
from support import downloads, planted, writers
from unslant.cli import main

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def biased():
    return planted.planted().embedding()


@pytest.fixture(scope="session")
def biased_file(biased, tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "biased.txt"
    path.write_bytes(writers.as_text(biased))
    return path


@pytest.fixture(scope="session")
def google_news_cut():
    return unslant.load(downloads.google_news_cut())


@pytest.fixture(scope="session")
def minilm():
    try:
        return unslant.load("minilm")
    except unslant.UnslantError as error:
        downloads.unavailable(str(error))


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Run the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["unslant", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code, *capsys.readouterr())

    return call
