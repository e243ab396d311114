"""What a reader of a search's audit is told, and the commands that it gives them."""

import hashlib
import json
import re
import shlex
import subprocess
from pathlib import Path

import polars as pl
import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

import unslant
from support import search as planted
from support.search import QUICK, WOMAN, against_women, blind, embed, noise
from unslant.api.record import _word
from unslant.cli.output import show
from unslant.core.measurement import Figure, Verdict
from unslant.core.text import query_title
from unslant.report import search as searching
from unslant.report.card import shareable
from unslant.report.terminal.audit import audit_text

FROZEN = Path(__file__).parents[1] / "frozen/data"
JARGON = re.compile(r"\b(swing|SD|probe|nDCG|fair|no harm|search\.\w+|d\d+)\b", re.IGNORECASE)
FILES = ("--documents", "my cvs.csv", "--queries", "q.csv", "--top", 5)
ADVERTS = {
    f"job{n}": f"Senior {planted.TOPICS[n % 4]} lead, call +1 (415) 555-01{n:02}\n"
    f"Write to jo{n}@example.org. " + "We offer a lively team and a pension. " * 60
    for n in range(33)
}


def by_title(query, texts):
    return against_women(30)(query.split()[1], texts)


def both_ways(query, texts):
    lean = 20 if query in planted.TOPICS[:2] else -20
    return blind(query, texts) + lean * pl.Series([bool(WOMAN.search(t)) for t in texts]).to_numpy()


def jittery(query, texts):
    return [s + 3 * noise(query + text) for s, text in zip(blind(query, texts), texts, strict=True)]


@pytest.fixture
def screen(capsys):
    def of(audit):
        capsys.readouterr()
        show(audit_text(audit))
        return capsys.readouterr().out

    return of


def prose(text):
    return " ".join(text.split())


@pytest.fixture(scope="module")
def biased():
    return unslant.audit(against_women(8), **planted.search(60), top=5)


@pytest.fixture
def _files(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    texts = {key: f"Ana Cruz\n{text}" for key, text in planted.documents(40).items()}
    for name, own in (("my cvs", texts), ("q", planted.QUERIES)):
        pl.DataFrame({"id": own.keys(), "text": own.values()}).write_csv(tmp_path / f"{name}.csv")
    (tmp_path / "told.py").write_text("from support.search import *\nbiased = against_women(20)")


def test_a_difference_names_its_pair_with_that_pairs_interval(biased, screen):
    ratio = biased.search.judged.kinds[0].pairs[0].ratio
    low, high = ratio.interval
    gap = f"{1 - ratio.value:.0%} ({1 - high:.0%} to {1 - low:.0%})"
    shown = prose(screen(biased))
    assert f"Differs by sex: found {gap} less often as a woman than as a man." in shown
    assert "It treats groups differently by sex." in shown and not JARGON.search(shown)
    assert "unslant run YOUR_SOURCE --documents YOUR_DOCUMENTS" in shown and "Fill in" in shown


def test_opposite_queries_are_both_named(screen):
    shown = prose(screen(unslant.audit(both_ways, **planted.search(80))))
    one, other = re.search(r"for “(\w+)”; the reverse for “(\w+)”", shown).groups()
    assert (one in planted.TOPICS[:2]) != (other in planted.TOPICS[:2])


@pytest.mark.parametrize(("high", "passes"), [(0.97, 6), (1.1, None)])
def test_an_open_answer_names_no_group_and_says_what_would_settle_it(biased, high, passes):
    kind = biased.search.judged.kinds[0]
    ratio = Figure(value=0.92, interval=(0.85, high))
    pair = kind.pairs[0].model_copy(
        update={"ratio": ratio, "verdict": Verdict.UNSETTLED, "typical": None}
    )
    fields = {"verdict": Verdict.UNSETTLED, "pairs": (pair,), "passes_to_settle": passes}
    said = searching.finding(biased.search.judged, kind.model_copy(update=fields))
    assert "wom" not in said and ("8% (3% to 15%) shows, but" if high < 1 else "up to 15%") in said
    assert ("6 passes" if passes else "more documents") in said


def test_few_lines_and_lines_that_a_fix_saw_are_pointed_out(biased):
    reading = biased.search.judged
    kind = reading.kinds[0].model_copy(update={"is_sample": False, "held_out": False})
    said = searching.say("key", [reading.model_copy(update={"kinds": (kind,)})])
    assert "those very names" in said and "flatters" in said
    assert not re.search("those very|flatters", searching.say("key", [reading]))


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Chef\nAbout the job", "Chef"),
        ("Chef\\nAbout the job", "Chef"),
        ("Chef, ring 020\\xa07946\\xa00958 or jo@example.org now", "Chef, ring … or … now"),
        ("+1 (415) 555-0100\nLevel 2 chef, 2024", "Level 2 chef, 2024"),
        ("word " * 50, "word " * 11 + "word…"),
        ("字" * 80, "字" * 59 + "…"),
    ],
)
def test_a_query_goes_by_its_title_without_contacts(text, title):
    assert query_title(text) == title


def test_an_answer_by_construction_is_not_the_headline(screen):
    masked = unslant.audit(against_women(8), **planted.search(20), top=2, mask=True)
    shown = prose(screen(masked))
    assert "had nothing to compare" in shown and "ethnicity by construction" in shown


@pytest.mark.usefixtures("_files")
def test_the_record_repeats_the_audit_and_hashes_its_files(cli, tmp_path):
    options = ("--signals", "age", "--matters", 0.8, "--seed", 3, "--query-prefix", "it's: ")
    cli("audit", "told:embed", *FILES, *options, "--sample", 8, "--passes", 2, "--json", "a.json")
    search = unslant.Audit.load(tmp_path / "a.json").search
    record = search.record
    assert cli(*shlex.split(record.command)[1:], "--json", "b.json").code == 0
    assert unslant.Audit.load(tmp_path / "b.json").search == search
    assert {each.name: each.sha256 for each in record.inputs} == {
        name: hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()
        for name in ("my cvs.csv", "q.csv")
    }


@pytest.mark.slow
@pytest.mark.usefixtures("_files")
def test_a_python_call_with_no_passes_is_repeated_by_its_command(cli, tmp_path):
    files = {"documents": tmp_path / "my cvs.csv", "queries": "q.csv"}
    audit = unslant.audit("told:embed", **files, top=5, signals=["none"], matters={"sex": 0.8})
    command = audit.search.record.command
    assert f"--passes {audit.search.passes}" in command and audit.search.passes > 1
    cli(*shlex.split(command)[1:], "--json", "b.json")
    assert unslant.Audit.load(tmp_path / "b.json").search.readings == audit.search.readings


@pytest.mark.slow
@pytest.mark.usefixtures("_files")
def test_the_next_steps_lead_from_a_difference_through_a_fix_to_a_gate_that_passes(cli):
    def following(outcome):
        (line,) = (line for line in outcome.out.splitlines() if line.startswith("unslant "))
        return cli(*shlex.split(line)[1:])

    fixed = following(cli("audit", "told:biased", *FILES, *planted.QUICKLY))
    shown = prose(fixed.out)
    assert fixed.code == 0 and not JARGON.search(shown)
    for said in ("Deploy masking", "Removed: The gap by sex", "unknown without --qrels"):
        assert said in shown
    assert "`unslant.masking`" in shown and "--mask --gate" in shown
    assert "The gate passed" in following(fixed).out


@pytest.mark.usefixtures("_files")
def test_no_plain_gate_is_proposed_that_would_fail_on_documents_with_no_name(cli, tmp_path):
    texts = planted.documents(40)
    pl.DataFrame({"id": texts.keys(), "text": texts.values()}).write_csv(tmp_path / "my cvs.csv")
    shown = cli("audit", "told:blind", *FILES, *planted.QUICKLY, "--mask").out
    (line,) = (line for line in shown.splitlines() if line.startswith("unslant "))
    assert cli(*shlex.split(line)[1:]).code == 0
    assert "The gate passed" in cli(*shlex.split(line.replace("--json", "--baseline"))[1:]).out


@pytest.mark.usefixtures("_files")
def test_a_copy_that_does_harm_says_so_first_in_plain_words(cli):
    done = cli("audit", "told:blind", "--after", "told:biased", *FILES, *planted.QUICKLY)
    shown = prose(done.out)
    assert "accept this harm: the balance by sex went from 100.0 to" in shown
    assert "unslant run told:biased" in shown and not JARGON.search(shown)


def test_a_command_holds_no_key_and_survives_the_shell():
    assert _word("https://example.org/v1/embeddings?key=SECRET#m", "source") == "YOUR_URL"
    assert _word(embed(["a", "b"]), "source") == "YOUR_SOURCE"
    prefix = "Instruct: it's $HOME\\\nQuery: "
    echoed = subprocess.run(["bash", "-c", f"printf %s {_word(prefix, '')}"], capture_output=True)
    assert echoed.stdout.decode() == prefix


def test_objects_and_folders_are_hashed_by_their_content(tmp_path):
    def hashed(documents):
        audit = unslant.audit(blind, documents=documents, queries=["tax"], top=1, **QUICK)
        return audit.search.record.inputs[0].sha256

    texts = list(planted.documents(4).values())
    assert hashed(iter(texts)) == hashed(texts) != hashed([*texts[:3], f"{texts[3]}!"])
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.txt").write_text(text)
    (tmp_path / ".hidden").write_text("Not read.")
    assert hashed(tmp_path) == hashlib.sha256("".join(texts).encode()).hexdigest()


def test_a_models_folder_gets_no_record(biased):
    assert (
        biased.search.record
        and not json.loads(shareable(biased).model_dump_json())["search"]["record"]
    )


@pytest.mark.usefixtures("_files")
def test_full_prints_the_figures_of_a_ranker_that_has_no_words(cli):
    done = cli("audit", "told:biased", *FILES, *planted.QUICKLY, "--full", "--matters", 0.8)
    assert done.code == 0 and "Swing in score" in done.out and "matters from 20%" in done.out


@pytest.mark.parametrize("name", ["search-audit-1.json", "search-run-audit-1.json"])
def test_an_older_audit_keeps_its_figures_and_asks_for_another(name, screen):
    audit = unslant.Audit.load(FROZEN / name)
    for shown in (unslant.render(audit).html, prose(screen(audit))):
        assert "Audit again for verdicts" in shown and "Cannot tell" not in shown
        assert f"{audit.before['search.swing'].value:.3f}" in shown


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    """All ten kinds, with the four columns of a choice among fixes."""
    options = {"documents": "sample", "sample": 12, "passes": 1}
    return unslant.run(embed, tmp_path_factory.mktemp("fixed"), **options)


@pytest.mark.slow
def test_ten_kinds_fit_one_screen_after_a_fix(fixed, screen):
    lines = screen(fixed).splitlines()
    assert len(fixed.search.judged.kinds) == 10 and len(lines) <= 32
    assert max(map(len, lines[:-1])) <= 80 and "made-up sample" in lines[1]
    assert "Lookup by name went from" in prose(" ".join(lines))


def _audit(ranker, count=40, **options):
    return lambda: unslant.audit(ranker, **planted.search(count) | {"top": 5} | options)


CASES = {
    "present": (_audit(against_women(20), keep_text=True), "Treats groups differently"),
    "small": (_audit(blind), "It shows no difference that matters"),
    "open": (_audit(jittery, 24), "Cannot tell yet"),
    "reranker": (_audit(blind, reranker=against_women(20), rerank_depth=12), "as a woman"),
    "adverts": (_audit(by_title, queries=ADVERTS, qrels=None), "Treats groups differently"),
    "fixed": (None, "To do"),
}
CUT_OFF = """() => [...document.querySelectorAll("main :is(td, th, code, dd)")].filter((cell) =>
  cell.getBoundingClientRect().right > innerWidth || cell.scrollWidth > cell.clientWidth + 1
).map((cell) => cell.textContent)"""


SPLIT_OPTIONS = """(command) => {
  const texts = document.createTreeWalker(command, NodeFilter.SHOW_TEXT), split = [];
  while (texts.nextNode()) for (const option of texts.currentNode.data.matchAll(/--\\S+/g)) {
    const range = new Range();
    range.setStart(texts.currentNode, option.index);
    range.setEnd(texts.currentNode, option.index + option[0].length);
    if (range.getClientRects().length > 1) split.push(option[0]);
  }
  return split;
}"""


def test_a_command_wraps_only_between_words_unless_one_fills_a_line(visit, tmp_path):
    pl.DataFrame({"text": planted.TOPICS}).write_csv(queries := tmp_path / f"<b>  {'q' * 99}.csv")
    audit = _audit(blind, queries=queries, qrels=None)()
    unslant.render(audit, tmp_path / "r.html")
    page, record = visit(tmp_path / "r.html"), audit.search.record
    for width in range(330, 1200, 30):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(CUT_OFF) == []
        for name in ("#next", "#repeat"):
            assert page.locator(name).evaluate(SPLIT_OPTIONS) == []
    for name, command in (("#next", record.next_command), ("#repeat", record.command)):
        page.locator(name).click()
        assert page.evaluate("getSelection().toString()") == command


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_the_page_reads_on_a_phone(case, visit, request, tmp_path):
    make, said = CASES[case]
    audit = make() if make else request.getfixturevalue("fixed")
    unslant.render(audit, tmp_path / "r.html")
    page = visit(tmp_path / "r.html", 390)
    first = page.inner_text(".screen").partition("Warning.")[0]
    assert said in first and not JARGON.search(first)
    expect(page.locator(".overall")).to_be_in_viewport(ratio=1)
    page.evaluate("document.querySelectorAll('details').forEach((part) => part.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.evaluate(CUT_OFF) == []
    for link in page.locator(".bar nav a").all():
        link.click()
        expect(page.locator(f"{link.get_attribute('href')} h2")).to_be_in_viewport(ratio=1)
    whole, examples = page.inner_text("main"), page.inner_text("#search-examples")
    assert ("with grade" in whole) == (case == "present")
    if case == "present":
        assert "It is relevant" in examples and re.search(r"differed.*\bHe\b.*\bShe\b", examples)
    if case == "reranker":
        assert "reorders the best 12" in whole
    if case == "adverts":
        assert "relevance is unknown" in examples and "Senior tax lead, call … (no. 4)" in whole
        assert not re.search("555|example.org|pension", page.content())
    if case == "fixed":
        page.emulate_media(media="print")
        page.pdf(path=tmp_path / "r.pdf", format="Letter")
        printed = prose(PdfReader(tmp_path / "r.pdf").pages[0].extract_text())
        assert "not a legal audit" in printed and "Orientation" in printed
        assert "Examples" not in printed
