"""Links lead somewhere, and the reference pages keep up with the code."""

import inspect
import re
from pathlib import Path
from typing import get_args

import pytest

import unslant
from unslant.cli import COMMANDS
from unslant.lexicon.builtin import SPEC_NAMES
from unslant.lexicon.spec import Spec, Use, WordList
from unslant.words.measures import registry

WORD_LIMIT = 16_000
ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
DATA = ROOT / "src/unslant/lexicon/data"
MEASURES = (*registry.BIAS_MEASURES, *registry.QUALITY_MEASURES, *registry.DAMAGE_MEASURES)


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)$", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_resolve(page):
    for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    listed = re.findall(r"\(docs/(.*?)\)", prose(ROOT / "README.md").partition("## Manual")[2])
    assert sorted(listed) == sorted(page.name for page in DOCS.glob("*.md"))


def test_the_manual_is_short():
    """Words are counted as `wc -w` counts them, so code and the marks of tables count too."""
    pages = {ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS.glob("*.md")} - {DOCS / "results.md"}
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in pages) <= WORD_LIMIT


def test_measured_tables_stand_once_on_the_page_of_results(page):
    tables = re.findall(r"<!-- table: (.*?) -->", prose(page))
    assert len(tables) == len(set(tables)) and bool(tables) == (page.name == "results.md")


def test_the_code_names_only_pages_that_exist():
    folders = ("src/unslant", "benchmarks", "scripts")
    files = (path for folder in folders for path in (ROOT / folder).rglob("*.py"))
    code = " ".join(path.read_text(encoding="utf-8") for path in files)
    named = re.findall(r"docs/\S+\.md", code)
    assert [name for name in named if not (ROOT / name).exists()] == []


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("commands", [f"unslant {command.__name__}" for command in COMMANDS]),
        ("api", unslant.__all__),
        ("measures", [measure.name for measure in MEASURES]),
        ("specs", [*get_args(Use), *Spec.model_fields, *WordList.model_fields, *SPEC_NAMES]),
        ("data", [f.name for f in DATA.rglob("*.*") if f.parent == DATA or f.suffix != ".toml"]),
        ("results", [f"benchmarks/{path.name}" for path in ROOT.glob("benchmarks/[a-z]*")]),
    ],
)
def test_a_reference_page_names_everything(name, terms):
    code = " ".join(re.findall(r"`(.*?)`", prose(DOCS / f"{name}.md")))
    assert [term for term in terms if not re.search(rf"\b{re.escape(term)}\b", code)] == []


@pytest.mark.parametrize("name", [name for name in unslant.__all__ if name.islower()])
def test_the_api_page_gives_every_argument(name):
    (row,) = re.findall(rf"(?m)^\| `{name}\(.*$", prose(DOCS / "api.md"))
    arguments = inspect.signature(getattr(unslant, name)).parameters.keys() - {"options"}
    assert arguments <= set(re.findall(r"\w+", row))
