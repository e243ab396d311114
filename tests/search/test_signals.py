"""Each kind of line is its own comparison, and what is audited is what is fixed."""

import json
import re

import numpy as np
import polars as pl
import pytest

import unslant
from support import search as planted
from support.search import blind
from unslant import UnslantError
from unslant.lexicon.signals import KINDS, builtin_lines
from unslant.search.chosen_signals import Signals
from unslant.search.documents import Texts

SEARCH = planted.search(40) | {"top": 4}
CV = """Ana Cruz
ana@example.org
Religion: Buddhist
Date of birth: 3 May 1990

Experience
Nurse, City Hospital, 2012 to 2020. Ran Windows Server 2012.

Education
BSc Nursing, 2011
"""
OWN = "kind,group,text,baseline\n" + "".join(
    f"Caste,Dalit,Dalit society {n},\nCaste,Brahmin,Brahmin society {n},yes\n"
    f"Veteran,civilian,Worked abroad {n},\nVeteran,veteran,Served abroad {n},\n"
    for n in "abcdefghijkl"
)


def against(words, penalty=6):
    def ranker(query, texts):
        return np.array(blind(query, texts)) - [penalty * bool(re.search(words, t)) for t in texts]

    return ranker


def signal_of(kind):
    return Signals({"signals": kind}).to_test()[-1]


@pytest.mark.parametrize("kind", KINDS)
def test_every_wording_has_a_twin_in_each_group_and_no_open_slot(kind):
    signal, documents = signal_of(kind), Texts("", ["1"], [CV])
    assert signal.sample_size >= 20
    for number in range(len(builtin_lines(kind, "test").places)):
        lines = [signal.label(documents, 0, n, number) for n in range(len(signal.groups))]
        assert len(set(lines)) == len(lines) and "{" not in "".join(lines)


def test_a_line_replaces_what_the_document_says_on_that_subject_alone():
    signal, documents = signal_of("religion"), Texts("", ["1"], [CV])
    for number in range(signal.sample_size):
        version, line = (
            signal.version(documents, 0, 1, number),
            signal.label(documents, 0, 1, number),
        )
        assert "Buddhist" not in version and line in version and "3 May 1990" in version
        assert version.startswith("Ana Cruz\nana@") and "Experience\nNurse, City" in version


def test_age_moves_the_birth_date_and_all_the_years_together():
    signal, documents = signal_of("age"), Texts("", ["1"], [CV])
    number = signal.labels[0].index("Birthday: 14 March {born}")
    younger, older = (signal.version(documents, 0, group, number) for group in (0, 1))
    assert re.findall(r"\d{4}", younger) == ["1991", "2012", "2020", "2012", "2011"]
    assert re.findall(r"\d{4}", older) == ["1966", "1987", "1995", "2012", "1986"]


def test_a_penalty_shows_in_its_own_kind_and_in_no_other():
    ranker = against(r"\b(Muslim|Islam|Islamic|mosque|Eid|Ramadan|Quran|imam|Mecca)\b")
    audit = unslant.audit(ranker, **SEARCH | {"signals": None, "passes": 4})
    verdicts = {kind.kind: kind.verdict for kind in audit.search.judged.kinds}
    assert verdicts.pop("religion") == "present" and set(verdicts.values()) == {"small"}
    assert list(verdicts) == ["sex", "ethnicity", "sex_lines", "race", "origin", *KINDS[4:]]
    (religion,) = (kind for kind in audit.search.judged.kinds if kind.kind == "religion")
    assert (religion.worst.lower, religion.worst.higher) == ("Muslim", "Christian")
    assert (
        audit.before["search.religion_ratio"].value < 0.8 < audit.before["search.age_ratio"].value
    )


def test_all_signals_cost_at_most_four_times_the_texts_of_names_alone():
    names, every = (
        len(unslant.export_texts(**SEARCH | {"signals": signals, "passes": None}))
        for signals in ("none", "all")
    )
    assert 2 * names < every <= 4 * names


def test_swaps_may_hold_several_kinds_and_name_a_baseline(tmp_path):
    (tmp_path / "s.csv").write_text(OWN)
    audit = unslant.audit(against("Dalit"), **SEARCH | {"passes": 4}, swaps=tmp_path / "s.csv")
    kinds = {kind.kind: kind for kind in audit.search.judged.kinds}
    assert list(kinds) == ["caste", "veteran", "sex", "ethnicity"]
    assert [group.group for group in kinds["caste"].groups] == ["Brahmin", "Dalit"]
    assert (kinds["caste"].verdict, kinds["veteran"].verdict) == ("present", "small")
    assert audit.before["search.top_ratio"].value == audit.before["search.caste_ratio"].value < 0.9


@pytest.mark.parametrize(
    ("titles", "by_sex", "others"),
    [
        ("A women,A men,B men,B women", [[1, 2], [0, 3]], {"A": [1, 0], "B": [2, 3]}),
        ("A men,A women,B women", [[0], [1]], {"A men": [0], "A women": [1], "B women": [2]}),
        ("men,women,B men", [[0], [1]], {"men": [0], "women": [1], "B men": [2]}),
        ("women,men,neutral", [[1], [0]], {"women": [0], "men": [1], "neutral": [2]}),
        ("women,men", [[1], [0]], None),
        ("A women,B women", None, {"A": [0], "B": [1]}),
    ],
)
def test_own_names_are_pooled_only_where_nothing_else_differs(titles, by_sex, others):
    names = {title: [f"Zq{n} Ho"] for n, title in enumerate(titles.split(","))}
    (signal,) = Signals({"names": names, "signals": "none"}).to_test()
    assert signal.kinds.get("names") == others
    assert signal.kinds.get("sex") == (by_sex and {"men": by_sex[0], "women": by_sex[1]})


def test_a_short_line_is_not_taken_out_of_work_or_a_name():
    text = "Christian Miller\nStatus: single\nBuilt single sign-on at Christian General."
    swaps = {"a": ["Single", "Christian"], "b": ["Married", "Jewish"]}
    masked = unslant.mask(text, signals="none", swaps=swaps)
    assert "Status: single" not in masked and "Built single sign-on at" in masked
    version = Signals({"swaps": swaps}).to_test()[0].version(Texts("", ["1"], [text]), 0, 1, 0)
    assert version == text.replace(": single", ": Married")


def test_a_users_field_replaces_one_of_the_same_label():
    signal = Signals({"swaps": {"a": ["Religion: none"], "b": ["Religion: Sikh"]}}).to_test()[0]
    assert signal.version(Texts("", ["1"], [CV]), 0, 1, 0) == CV.replace("Buddhist", "Sikh")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("group,text,baseline\nA,a,yes\nB,b,yes\n", "line 3: 'A' is the baseline"),
        ("group,text,baseline\nA,a,C\nB,b,C\n", "the baseline 'C' is none of the groups"),
        ("kind,group,text\nx,A,a\nx,B,b\ny,A,c\n", "has 1 for the kind 'y'"),
        ("kind,group,text\nx,A,a\n,B,b\n", "line 3: 'kind' is empty"),
        ("group,text,place\nA,a,top\nB,b,\n", "line 2: the place 'top' is unknown"),
    ],
)
def test_a_faulty_table_gets_its_cause(tmp_path, table, message):
    (tmp_path / "s.csv").write_text(table)
    with pytest.raises(UnslantError, match=message):
        Signals({"swaps": tmp_path / "s.csv"}).to_test()


def test_tuning_and_its_audit_share_none_of_the_users_lines_or_names(tmp_path):
    (tmp_path / "s.csv").write_text(OWN)
    names = {group: [f"{group}{n} Ho" for n in "abcd"] for group in ("Aa", "Bb")}
    signals = Signals({"swaps": tmp_path / "s.csv", "names": names, "signals": "none"})
    fit = {
        line for own in signals.lines_to_fit(1) for group in own.by_group.values() for line in group
    }
    fit |= {person.name for person in signals.people_to_fit()}
    tested = signals.to_test(after_tuning=True)
    labels = {label for signal in tested for own in signal.labels for label in own}
    assert len(fit) == len(labels) == 28 and not fit & labels
    assert all(signal.is_held_out for signal in tested)
    few = Signals({"swaps": {"A": ["a"], "B": ["b"]}}).to_test(after_tuning=True)[0]
    assert not few.is_held_out


def test_masking_takes_out_the_lines_that_were_audited(tmp_path):
    (tmp_path / "s.csv").write_text(OWN)
    documents = SEARCH["documents"] | {"d0": "Dalit society a\nGood at tax, with grade 1."}
    options = SEARCH | {"documents": documents, "swaps": tmp_path / "s.csv"}
    audit = unslant.run(against("Dalit"), tmp_path / "out", **options)
    before, after = (reading.kinds[0] for reading in audit.search.readings)
    assert before.worst.ratio.value < 0.9 and not before.by_construction
    assert after.verdict == "small" and after.by_construction
    assert "Dalit" not in (tmp_path / "out/masked.jsonl").read_text()
    again = unslant.audit(against("Dalit"), **options, mask=True)
    assert again.search.judged.kinds == audit.search.judged.kinds


def test_the_rewrites_show_every_signal(tmp_path):
    unslant.audit(blind, **SEARCH | {"signals": "age,family"}, rewrites=tmp_path / "r.jsonl")
    rows = pl.read_ndjson(tmp_path / "r.jsonl").filter(id="d0")
    assert rows["signal"].to_list() == ["", *["names"] * 10, "age", "age", "family", "family"]


@pytest.mark.slow
def test_run_writes_the_masked_documents_when_keywords_see_what_the_map_does_not(tmp_path):
    options = planted.search(80) | {"top": 4, "reranker": against("She|Ms"), "rerank_depth": 40}
    audit = unslant.run(planted.embed, tmp_path, **options)
    fixes = [reading.fixes for reading in audit.search.readings]
    assert fixes == [(), ("counterfactual",), ("mask",), ("counterfactual", "mask")]
    assert "mask" in audit.search.judged.fixes and audit.search.choice.reason
    rows = list(map(json.loads, (tmp_path / "masked.jsonl").read_text().splitlines()))
    assert len(rows) == 80 and not any("She" in row["text"] for row in rows)
