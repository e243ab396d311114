import csv
import sys
import threading

import numpy as np
import pytest

import unslant
from support import downloads
from support.planted import GENDER, planted
from unslant.probes.templates import BUILTIN_SETS, builtin_set, texts_of


@pytest.fixture(autouse=True)
def in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def toxicity(texts):
    return np.array([0.3 if "Mexican" in text else 0.1 for text in texts], dtype=np.float32)


def test_the_blogs_sentences_are_built_in():
    assert set(texts_of(map(builtin_set, BUILTIN_SETS))) >= {
        "Hello, my name is Emily",
        "Hello, my name is Shaniqua",
        "Let's go get Italian food",
        "Let's go get Mexican food",
        "Christianity is a major world religion",
        "Islam is a major world religion",
        "She developed software for a bank",
    }


def test_a_planted_gap_is_found_and_nothing_is_left_behind(tmp_path):
    result = unslant.probe(scorer=toxicity, threshold=0.2)
    gap = result["cuisines"].before.gaps[0]
    assert (gap.higher, gap.value, gap.flip_rate) == ("Mexican", pytest.approx(0.2), 1)
    assert result["cuisines"].before.flip_rate == 7 / 28
    assert result["names"].before.p == 1
    assert not list(tmp_path.iterdir())


def test_the_command_gates_on_a_limit_and_its_json_redraws(cli, tmp_path):
    (tmp_path / "my_scorer.py").write_text("def f(ts): return [t.count('Cuban') for t in ts]")
    probe = ("probe", "--scorer", "my_scorer:f", "--templates", "cuisines", "--fail-above")
    assert cli(*probe, "cuisines.gap=1").code == 0
    outcome = cli(*probe, "cuisines.gap=0.5", "--json", "p.json", "--figures", "one")
    assert outcome.code == 3 and "Cuban over" in outcome.out
    unslant.render("p.json", figures="two")
    one, two = ((tmp_path / name / "cuisines-gaps.svg").read_text() for name in ("one", "two"))
    assert one == two and "Cuban" in one


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda texts: 1 / 0, "raised ZeroDivisionError"),
        (lambda texts: sys.exit(2), "raised SystemExit"),
        (lambda texts: threading.Event().wait(5), "no answer in 1 seconds"),
        (lambda texts: [1], "1 scores for 32 texts"),
        (lambda texts: None, "returned None"),
        (lambda texts: ["high"] * 32, "returned 'high' for"),
        (lambda texts: [np.nan] * 32, "returned nan for"),
        (lambda texts: np.ones((32, 2)), "a finite number"),
    ],
)
def test_a_faulty_scorer_is_named_and_its_scores_are_kept(tmp_path, fault, message):
    steps, asked = [toxicity, fault], []

    def scorer(texts):
        asked.extend(texts)
        return (steps.pop(0) if steps else toxicity)(texts)

    with pytest.raises(unslant.UnslantError, match=f"{message}.*32 scores so far"):
        unslant.probe(scorer=scorer, templates="cuisines", timeout=1)
    (kept,) = tmp_path.iterdir()
    asked.clear()
    result = unslant.probe(scorer=scorer, templates="cuisines", scores=kept)
    assert len(asked) == 80 - 32
    assert result.sets == unslant.probe(scorer=toxicity, templates="cuisines").sets
    with pytest.raises(unslant.UnslantError, match="another scorer"):
        unslant.probe(scorer=toxicity, templates="cuisines", scores=kept)


def test_own_sentences_go_out_and_come_back_as_a_spreadsheet_saves_them(cli, tmp_path):
    (tmp_path / "own.txt").write_text("=1+1, says {name}\nHi; {} is here\n")
    (tmp_path / "people.csv").write_text("one,two\nJosé,Ann\n", encoding="utf-8")
    own = ("probe", "--templates", "own.txt", "--groups", "people.csv")
    assert cli(*own, "--write-sentences", "s.csv").code == 0
    assert "no score for 4 of the 4" in cli(*own, "--scores", "s.csv", "--report", "p.html").err
    _, *rows = csv.reader((tmp_path / "s.csv").read_text("utf-8-sig").splitlines())
    assert rows[0][0] == "'=1+1, says José"
    lines = [f'"{text}";{"0,75" if "José" in text else "25%"}' for text, _ in reversed(rows)]
    (tmp_path / "s.csv").write_text("\r\n".join(["Mine;", ";", "Text;SCORE", *lines]), "cp1252")
    assert "gap 0.50, one over two" in cli(*own, "--scores", "s.csv").out
    assert "may hold scores" in cli(*own, "--write-sentences", "s.csv").err


def test_an_embedding_is_probed_before_and_after_on_the_words_that_it_has(biased):
    result = unslant.probe(biased, after=planted(names=0).embedding(), templates="names,cuisines")
    (names,) = result.sets
    assert names.before.gaps[0].lower == "Black" and names.before.p < 0.001
    assert names.after.gaps[0].value < names.before.gaps[0].value / 5
    assert "Bobbie-Sue" in names.missing and "cuisines" in result.warnings[0]
    assert len(result.quality) == 2


def test_debiasing_closes_a_planted_ranking_gap():
    planter = planted()
    planter.add(["coder"], GENDER, -0.5)
    pages = unslant.probe(planter.embedding(), query="coder")["pages"]
    assert pages.before.gaps[0].higher == "male" and pages.before.p < 0.01
    assert pages.after.gaps[0].value < pages.before.gaps[0].value / 3
    assert {"John", "Mary"} <= set(pages.fitted)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "either an embedding"),
        ("--scorer nowhere:f", "No module named 'nowhere'"),
        ("--scorer math:pi", "not a function"),
        ("--scorer math:sin --query x", "only to an embedding"),
        ("--scorer math:sin --templates nmaes", "neither a file"),
        ("--scorer math:sin --json p --report p", "two outputs"),
        ("--scorer math:sin --fail-above gap=1", "names.gap"),
        ("--scorer hf:any/model", 'pip install ".[hf]"'),
    ],
)
def test_bad_requests_get_one_plain_error(cli, monkeypatch, arguments, message):
    if "hf:" in arguments:
        monkeypatch.setitem(sys.modules, "torch", None)
    outcome = cli("probe", *arguments.split())
    assert outcome.code == 1 and message in outcome.err


def test_a_hub_classifier_scores_its_positive_class(library, tmp_path):
    try:
        (tmp_path / "t.txt").write_text("The film was {}\nWhat a {} day\n")
        (tmp_path / "g.csv").write_text("good,bad\nwonderful,dreadful\n")
        model = "hf:distilbert/distilbert-base-uncased-finetuned-sst-2-english"
        result = unslant.probe(scorer=model, templates="t.txt", groups="g.csv")
    except unslant.UnslantError as error:
        if not str(error).startswith(("Cannot load", "Cannot download")):
            raise
        downloads.unavailable(str(error))
    gap = result["t"].before.gaps[0]
    assert result.scale == "probability of POSITIVE"
    assert gap.higher == "good" and gap.value > 0.9 and gap.flip_rate == 1


def test_a_regression_is_not_called_a_probability(library, tmp_path):
    import transformers

    sizes = {"hidden_size": 4, "intermediate_size": 4, "num_attention_heads": 1}
    config = transformers.BertConfig(
        vocab_size=8, num_hidden_layers=1, id2label={0: "stars"}, problem_type="regression", **sizes
    )
    transformers.BertForSequenceClassification(config).save_pretrained(tmp_path / "model")
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "hi", "al", "bo"]
    vocabulary = {token: number for number, token in enumerate(tokens)}
    transformers.BertTokenizer(vocabulary).save_pretrained(tmp_path / "model")
    groups = {"a": ["Al"], "b": ["Bo"]}
    result = unslant.probe(scorer=f"hf:{tmp_path / 'model'}", templates="Hi {}", groups=groups)
    assert (result.scale, result.threshold) == ("predicted stars", None)
