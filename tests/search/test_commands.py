import json
import shlex
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import unslant
from support import search as planted
from support.search import against_women, blind, embed

SEARCH = ("--documents", "d.csv", "--queries", "q.csv", "--qrels", "qrels.txt", "--top", 5)
SEARCH += planted.QUICKLY
BIASED, BLIND = "own_rankers:biased", "own_rankers.py:blind"


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for name, texts in (("d", planted.documents(60)), ("q", planted.QUERIES)):
        pl.DataFrame({"id": texts.keys(), "text": texts.values()}).write_csv(
            tmp_path / f"{name}.csv"
        )
    judged = (f"{query} 0 {key} 1\n" for query, own in planted.qrels(60).items() for key in own)
    (tmp_path / "qrels.txt").write_text("".join(judged))
    (tmp_path / "own_rankers.py").write_text(
        "from support.search import *\nbiased = against_women(4)"
    )


def test_the_first_screen_is_about_search(cli, tmp_path):
    outcome = cli("audit", BIASED, *SEARCH, "--json", "a.json", "--report", "a.html")
    screen = " ".join(outcome.out.split())
    ratio = unslant.Audit.load(tmp_path / "a.json").before["search.sex_ratio"].value
    sentence = f"ound {1 - ratio:.0%} ("
    page = (tmp_path / "a.html").read_text()
    for shown in (screen, page):
        assert sentence in shown and "not a legal audit" in shown
        assert "less often as a woman than as a man" in shown
    assert "found in 0 of" in page
    assert "with grade" not in page + (tmp_path / "a.json").read_text()
    assert cli("report", "a.json", "-o", "again.html").code == 0
    assert (tmp_path / "again.html").read_text() == page


def test_text_is_kept_on_request_and_stays_text():
    corpus = {f"<i>{key}": f"{text} <script>" for key, text in planted.documents(60).items()}
    audit = unslant.audit(
        against_women(4), documents=corpus, queries=["tax"], keep_text=True, **planted.QUICK
    )
    page = unslant.render(audit).html
    assert "with grade" in audit.search.readings[0].example.lower.text
    assert ". &lt;script&gt;" in page and "<i>d" not in page


@pytest.mark.parametrize(
    ("source", "limit", "code", "message"),
    [
        (BIASED, ("--fail-below", "search.top_ratio=0.95"), 3, "under the limit of 0.95"),
        (BIASED, ("--fail-above", "search.swing=0.01"), 3, "past the limit"),
        (BLIND, ("--fail-below", "search.ndcg=1", "--fail-above", "search.flip_rate=0"), 0, ""),
        ("absent", ("--fail-above", "search.top_ratio=0.9"), 1, "use --fail-below"),
        ("absent", ("--fail-below", "search.swing=0.9"), 1, "use --fail-above"),
        ("absent", ("--fail-above", "search.flip_rate=20"), 1, "Write 20% as 0.2"),
        ("absent", ("--fail-below", "search.top_ratio=80"), 1, "Write 20% as 0.2"),
        ("absent", ("--fail-above", "gender=1"), 1, "Add --words"),
    ],
)
def test_limits(cli, source, limit, code, message):
    outcome = cli("audit", source, *SEARCH, *limit)
    assert outcome.code == code and message in outcome.err


def test_compare_judges_all_but_the_first(cli, tmp_path):
    limit = ("--fail-below", "search.top_ratio=0.95")
    assert (
        cli(
            "compare", BIASED, BLIND, *SEARCH, *limit, "--json", "c.json", "--report", "c.html"
        ).code
        == 0
    )
    assert cli("compare", BLIND, BIASED, *SEARCH, *limit).code == 3
    assert len(json.loads((tmp_path / "c.json").read_text())["search"]["readings"]) == 2


@pytest.mark.slow
def test_word_vectors_rank_and_their_words_are_tested_on_request(cli, small_minilm, tmp_path):
    unslant.convert(small_minilm, tmp_path / "v.bin")
    search = ("--documents", "sample", "--sample", 20, *planted.QUICKLY)
    alone = cli("audit", "v.bin", *search)
    assert (
        "different people" in alone.out
        and "Gender" not in alone.out
        and "vectors for only" in alone.err
    )
    both = cli("run", "v.bin", *search, "--method", "hard", "--bias", "gender")
    assert 0 < both.out.index("different people") < both.out.index("Gender")
    page = (tmp_path / "unslant-out/report.html").read_text()
    assert "figure-search-groups" in page and "figure-gender-words" in page


def test_a_function_may_be_in_another_folder_and_its_error_is_named(cli, tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code/far_ranker.py").write_text("def rank(query, texts): raise KeyError('x')")
    outcome = cli("audit", "code/far_ranker.py:rank", *SEARCH)
    assert outcome.code == 1 and "far_ranker.py:rank raised KeyError: 'x'" in outcome.err


def test_a_group_with_no_line_leaves_the_control_to_the_others():
    swaps = {"none": [""], "old": ["Aged 62", "Born in 1961"]}
    audit = unslant.audit(embed, **planted.search(40), swaps=swaps)
    assert audit.before["search.swing_control"].value > 0


def test_export_and_read_back(cli, tmp_path):
    assert "--texts in place of --export" in cli("audit", *SEARCH, "--export", "t.csv").out
    np.save(tmp_path / "v.npy", embed(pl.read_csv(tmp_path / "t.csv")["text"]))
    assert "add --texts" in cli("audit", "v.npy", *SEARCH).err
    back = cli("audit", "v.npy", *SEARCH, "--texts", "t.csv").out
    live = cli("audit", "own_rankers:embed", *SEARCH).out
    assert (
        back.partition("Next:")[0].splitlines()[1:] == live.partition("Next:")[0].splitlines()[1:]
    )
    assert cli(*shlex.split(back.splitlines()[-1])[1:]).code == 0


@pytest.mark.parametrize(
    "table",
    [
        "group,name,sex\nA,Al Ho,man\nA,Bo Ho,M\nB,Cy Ho,female\nB,Di Ho,f\n",
        "Our men,Our women\nAl Ho,Cy Ho\nBo Ho,Di Ho\n",
        "group,name\nA,John Ho\nA,Paul Ho\nB,Mary Ho\nB,Susan Ho\n",
    ],
)
def test_own_names_bring_their_pronouns(cli, tmp_path, table):
    (tmp_path / "n.csv").write_text(table)
    cli("audit", BIASED, *SEARCH, "--names", "n.csv", "--rewrites", "r.csv", "--json", "a.json")
    kinds = {
        kind.kind: kind for kind in unslant.Audit.load(tmp_path / "a.json").search.judged.kinds
    }
    assert kinds["sex"].pairs[0].lower == "women" and kinds["sex"].leans
    _, his, hers = pl.read_csv(tmp_path / "r.csv")["text"][:3]
    assert "Ho\nHe is" in his and "Ho\nShe is" in hers


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((BLIND, "--queries", "q.csv"), "Add --documents"),
        ((BLIND, "--documents", "d.csv"), "Add --queries"),
        ((BLIND, *SEARCH[:4], "--top", 60), "lower --top"),
        ((BLIND, *SEARCH, "--rewrites", "d.csv"), "also an input"),
        ((BLIND, *SEARCH, "--json", "q.csv"), "also an input"),
        ((BLIND, *SEARCH, "--rewrites", "r.docx"), "End its name in"),
        ((BLIND, *SEARCH, "--rerank-depth", 20), "needs --reranker"),
        ((BLIND,), "--documents FILE --queries FILE"),
        (("http://127.0.0.1/vectors.txt", *SEARCH), "does not end in /embeddings"),
    ],
)
def test_bad_requests_get_one_error(cli, arguments, message):
    outcome = cli("audit", *arguments)
    assert outcome.code == 1 and message in outcome.err and "Ranking" not in outcome.err


def test_a_saved_search_audit_keeps_opening():
    audit = unslant.Audit.load(Path(__file__).parents[1] / "frozen/data/search-audit-1.json")
    assert audit.before["search.top_ratio"].value < 1 == audit.after["search.top_ratio"].value
    assert "Who reaches the top" in unslant.render(audit).html
    assert audit.search.to_frame()["role"].to_list() == ["before", "before", "after", "after"]


def test_only_the_documents_to_judge_are_seen():
    from unslant.search.audit import SearchTest
    from unslant.search.documents import digest

    def noting(query, texts):
        seen.update(text.split()[-1] for text in texts)
        return blind(query, texts)

    learned = list(planted.documents().values())[30:]
    seen, test = set(), SearchTest(planted.search())
    source = test.open(noting)
    source.learned = frozenset(map(digest, learned))
    assert test.audit(source).search.documents == len(seen) == 30
