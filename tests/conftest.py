import gc
import importlib.util
import re
import secrets
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import settings

import unslant
from support import downloads, planted, writers
from support.pages import ROOT, blocks
from unslant import Embedding
from unslant.cli import main
from unslant.core.vocabulary import fold
from unslant.lexicon.selection import specs_in

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")

_SMALL_DIMENSIONS = 32

# gensim cannot be installed on every Python, and `make test` must still run there.
collect_ignore = [
    path
    for path in ROOT.glob("tests/**/test_*.py")
    if not importlib.util.find_spec("gensim") and "from gensim" in path.read_text("utf-8")
]


def pytest_report_header():
    return [f"left out, as gensim is not installed: {path.name}" for path in collect_ignore]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test that takes `library` needs the hf extra. `pytest -m hf` runs those alone."""
    for item in items:
        if "library" in item.fixturenames:
            item.add_marker(pytest.mark.hf)


@pytest.fixture(scope="module", autouse=True)
def _quick_collections():
    """A run collects garbage before it moves its files. Spare it the test process's objects."""
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture(autouse=True)
def _own_cache(monkeypatch, tmp_path_factory):
    """A search audit keeps vectors on disk, and no test may see another's or the user's."""
    folder = tmp_path_factory.getbasetemp() / "caches" / secrets.token_hex(6)
    monkeypatch.setenv("UNSLANT_CACHE", str(folder))


@pytest.fixture(autouse=True)
def _no_spare_time(monkeypatch):
    """By default a search adds passes for some minutes. No test may depend on its own speed."""
    monkeypatch.setattr("unslant.search.sides._SECONDS_FOR_MORE", 1e-9)


@pytest.fixture(scope="session")
def library():
    if not importlib.util.find_spec("sentence_transformers"):
        pytest.skip("the hf extra is not installed")
    return importlib.import_module("sentence_transformers")


@pytest.fixture(scope="session")
def modules(library):
    return importlib.import_module("sentence_transformers.sentence_transformer.modules")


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


@pytest.fixture(scope="session")
def small_minilm(minilm):
    """The specs' words, the docs' words and every twelfth other, on their first components."""
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    words = re.findall(r"\w+", " ".join(code for page in pages for _, code in blocks(page)))
    words += [word for spec in specs_in("en") for word in spec.words_in("test")]
    words += [word for spec in specs_in("en") for word in spec.words_in("fit")]
    lists = (each for spec in specs_in("en") for each in spec.select(*spec.classic_groups))
    words += [word for each in lists for word in each.all_words]
    wanted = set(map(fold, words))
    kept = [n for n, t in enumerate(minilm.tokens) if n < 300 or n % 12 == 0 or fold(t) in wanted]
    rows = minilm.rows(kept)
    components = np.linalg.svd(rows, full_matrices=False).Vh[:_SMALL_DIMENSIONS]
    return Embedding.from_array([minilm.tokens[n] for n in kept], rows @ components.T, "minilm")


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
