"""The API takes Python objects wherever it takes a file, and names what it returns."""

import pkgutil

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone

import unslant
from support import surface
from unslant import Debiaser, Embedding, Spec, UnslantError
from unslant.lexicon.builtin import opinion_words

GROUPS = {"short": ["Al", "Bo", "Cy"], "long": ["Alexander", "Bernadette", "Christopher"]}
TABLES = [
    dict,
    pd.DataFrame,
    pl.DataFrame,
    lambda columns: pd.DataFrame(columns).to_dict("records"),
]


def lengths(texts):
    return [len(text) for text in texts]


def test_every_returned_type_can_be_imported():
    for function in surface.functions().values():
        for kind in surface.types_in(surface.returned(function)):
            assert getattr(unslant, kind.__name__) is kind


def test_no_submodule_hides_a_public_name():
    assert {m.name for m in pkgutil.iter_modules(unslant.__path__)}.isdisjoint(unslant.__all__)


@pytest.mark.parametrize("make", [list, set, pd.Series, pl.Series, np.array, pd.DataFrame, "path"])
def test_words_in_any_container(biased, tmp_path, make):
    words = ["engineer", "nurse"]
    (tmp_path / "words.txt").write_text("\n".join(words))
    given = tmp_path / "words.txt" if make == "path" else make(words)
    result = unslant.debias(biased, method="leace", protect=given)
    assert result.treatment.settings["protect"] == tuple(words)


@pytest.mark.parametrize("make", TABLES)
def test_decisions_from_any_table_equal_those_from_a_file(tmp_path, make):
    random = np.random.default_rng(0)
    labels = random.integers(2, size=80)
    columns = {"score": labels + random.normal(size=80), "label": labels, "group": ["a", "b"] * 40}
    pd.DataFrame(columns).to_csv(tmp_path / "cases.csv", index=False)
    result = unslant.decisions(make(columns), positive=1)
    assert result.after == unslant.decisions(tmp_path / "cases.csv").after
    frame = result.to_frame().filter(side="after")
    assert frame["true_positive_value"].to_list() == [
        group.true_positive.value for group in result.after.groups
    ]


@pytest.mark.parametrize("make", TABLES)
@pytest.mark.parametrize(
    "templates", [["Hi {}"], "Hi {}", {"templates": ["Hi {}"]}, pd.DataFrame({"t": ["Hi {}"]})]
)
def test_a_probe_takes_groups_and_templates_as_objects(make, templates, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = unslant.probe(scorer=lengths, templates=templates, groups=make(GROUPS))
    assert result.to_frame().select("group", "mean").rows() == [("short", 5), ("long", 13)]


def test_a_probe_takes_scores_as_a_dict():
    scores = {f"Hi {word}": len(word) for words in GROUPS.values() for word in words}
    result = unslant.probe(scores=scores, templates="Hi {}", groups=GROUPS)
    assert result["templates"].before.gaps[0].value == 8


def test_sentiment_takes_its_lists_as_objects(biased):
    positive, negative = opinion_words()
    result = unslant.sentiment(
        biased,
        pd.DataFrame({"id": [1, 2], "text": ["nurse", "engineer"]}),
        lexicon={"positive": positive, "negative": negative},
        exceptions={"nurse": 2, "engineer": -1.5},
        labelled=[("nurse", True), ("engineer", True)],
    )
    assert result.to_frame().rows() == [("nurse", 2), ("engineer", -1.5)]
    assert result.trials[0].sentence_accuracy.value == 50


@pytest.mark.parametrize("make", [dict, pd.DataFrame])
def test_a_spec_built_in_code_equals_its_file(tmp_path, biased, make):
    lines = ["[lists.groups]", *(f"sets.{name} = {words}" for name, words in GROUPS.items())]
    (tmp_path / "mine.toml").write_text("\n".join(lines))
    fields = {"name": "mine", "lists": {"groups": {"sets": make(GROUPS)}}}
    audits = [
        unslant.audit(biased, specs=spec, exhibits=False)
        for spec in (tmp_path / "mine.toml", Spec(**fields), fields)
    ]
    assert audits[0] == audits[1] == audits[2]


def test_results_with_rows_give_frames(biased):
    copy = unslant.debias(biased, method="hard").embedding
    audit = unslant.audit(biased, after=copy, bias="gender", exhibits=False)
    gap = audit.after["gender.stereotype_gap"]
    row = audit.to_frame().filter(id=gap.id, side="after").row(0, named=True)
    assert (row["value"], (row["low"], row["high"])) == (gap.value, gap.interval)
    assert len(audit.before.to_frame()) == len(audit.before.measurements)
    compared = unslant.compare(biased, copy, bias="gender").to_frame().filter(id=gap.id)
    assert compared["source"].to_list() == ["planted", "planted (debiased)"]
    assert unslant.word(biased, "nurse", after=copy).to_frame()["after_lean"].abs().max() < 1e-3
    assert len(unslant.analogies(biased, top=3, after=copy).to_frame()) == 3
    assert "she" in unslant.gendered(biased).to_frame()["word"]


@pytest.mark.parametrize(
    "call",
    [
        lambda e: unslant.debias(e, strength="0.5"),
        lambda e: unslant.debias(e, unit="no"),
        lambda e: unslant.debias(e, seed=1.5),
        lambda e: unslant.debias(e, 3),
        lambda e: unslant.debias(e, protect=[1, 2]),
        lambda e: unslant.debias(e, protect=b"nurse"),
        lambda e: unslant.audit(e, bias=3),
        lambda e: unslant.audit(e, specs=[3]),
        lambda e: unslant.word(e, [None]),
        lambda e: unslant.decisions(3),
        lambda e: unslant.render({}),
        lambda e: unslant.probe(scorer=lengths, templates="Hi {}", groups={"a": [1], "b": [2]}),
        lambda e: e.rows(np.arange(len(e)) < 2),
        lambda e: Embedding.from_array([b"a"], [[1.0]]),
    ],
)
def test_a_wrong_type_is_named_and_never_coerced(biased, call):
    with pytest.raises(UnslantError, match=r"must be .*, and is the \w+"):
        call(biased)


def test_a_faulty_spec_in_code_names_the_place():
    with pytest.raises(UnslantError, match=r"at lists\.groups\.sets\.a\.0"):
        Spec(name="mine", lists={"groups": {"sets": {"a": [b"x"], "b": ["y"]}}})


def test_a_debiaser_with_a_loaded_source_can_be_cloned(biased_file):
    source = unslant.load(biased_file)
    assert clone(Debiaser("leace", source=source)).source is source
