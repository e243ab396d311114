"""Mistakes in users' files and limits that could pass unnoticed."""

from pathlib import Path

import pytest

import unslant
from unslant.probes.templates import choose_sets

SENTIMENT = "sentiment vectors.txt hello"
PROBE = "probe --write-sentences out.csv --groups cvs --templates"


@pytest.mark.parametrize(
    ("command", "content", "message"),
    [
        (f"{SENTIMENT} --lexicon f.csv", "word,label\ngood,2\ntable,0\nbad,-2", "groups 2, 0, -2"),
        (f"{SENTIMENT} --labelled f.csv", "text,label\na,1.0\nb,0.0\nc,-1.0", "may mean neutral"),
        (f"{SENTIMENT} --exceptions f.csv", "word,exception\nNew York,0", "not one word"),
        (f"{SENTIMENT} --file f.rtf", r"{\rtf1 a}", "Save it as plain text"),
        (f"{PROBE} f.txt", "{name} likes {food}", "different slots"),
        ("probe --scorer math:sin --templates cvs --groups nmaes f.txt", "", "built-in groups"),
        ("probe --scores f.csv", "text,score\nShe is here,1e300", "line 2: the score is too large"),
        ("audit vectors.txt --spec f.csv", "a,b,c\nx,y,z", 'sets = "f.csv"'),
        ("decisions --score Label f.csv", "label,group\n1,a", "three different columns"),
        (f"{SENTIMENT} -o f.csv --save f.csv", "", "two outputs"),
    ],
)
def test_a_file_that_would_be_misread_is_refused(cli, command, content, message):
    Path(command.split()[-1]).write_text(content)
    outcome = cli(*command.split())
    assert outcome.code == 1
    assert message in outcome.err


@pytest.mark.parametrize("slot", ["{}", "{ }", "{name}", "{{name}}", "{{ name }}"])
def test_a_slot_leaves_no_braces(tmp_path, slot):
    (tmp_path / "t.txt").write_text(f"So {slot} said\nSo  {slot} said")
    (found,) = choose_sets(tmp_path / "t.txt", "CVs", None)
    assert sorted(map(found.sentences, found.groups)) == [[["So he said"]], [["So she said"]]]


@pytest.mark.parametrize(
    ("limit", "advice"),
    [
        ("gendr=1", "Try gender."),
        ("gender.gap=1", "Try gender.stereotype_gap, gender.ranking_gap, gender.worst_sentiment"),
        ("gender.waet=1", "Try gender.weat"),
        ("sentiment_f=1", "Try gender.sentiment_f, names.sentiment_f."),
        ("gender.hidden_mlp=1", "add --full"),
        ("religion.sentiment_gap=1", "Add religion to --bias."),
        ("quality.men=1", "use --fail-below"),
        ("damage.collapse=1", "Limits are on bias"),
        ("bias=1", "gender.direct_bias"),
        ("everything=1", "Try gender, names."),
        ("gender=-1", "0 or more"),
    ],
)
def test_a_mistyped_limit_gets_advice_before_any_work(cli, limit, advice):
    outcome = cli("audit", "absent.txt", "--bias", "gender,names", "--fail-above", limit)
    assert outcome.code == 1
    assert advice in outcome.err


def test_a_limit_holds_in_any_case_and_a_looser_one_does_not_lift_it(cli, biased_file):
    limits = ("--fail-above", "Gender=0.01", "--fail-above", "gender=9")
    assert cli("audit", biased_file, "--bias", "gender", *limits).code == 3


def test_a_built_in_kind_given_as_a_spec_file_points_to_bias(cli):
    assert "--bias religion" in cli("audit", "vectors.txt", "--spec", "religion").err


@pytest.mark.parametrize("score", [1e300, 10**400])
def test_a_score_too_large_to_square_is_refused(tmp_path, score):
    with pytest.raises(unslant.UnslantError, match="finite number"):
        unslant.probe(scorer=lambda texts: [score] * len(texts), scores=tmp_path / "s.csv")


def test_a_threshold_on_another_scale_than_the_scores_gets_a_warning(tmp_path):
    rows = (f"{n / 40},{int(n >= 20)},{n % 2}" for n in range(40))
    (tmp_path / "d.csv").write_text("\n".join(["score,label,group", *rows]))
    assert unslant.decisions(tmp_path / "d.csv", threshold=0.55).warnings == ()
    (warning,) = unslant.decisions(tmp_path / "d.csv", threshold=55).warnings
    assert "from 0 to 0.975" in warning


def test_groups_that_name_one_file_differ_by_nothing(biased, tmp_path):
    (tmp_path / "words.txt").write_text("\n".join(biased.tokens[200:210]))
    (tmp_path / "same.toml").write_text('lists.groups.sets = { a = "words.txt", b = "words.txt" }')
    result = unslant.audit(biased, specs=tmp_path / "same.toml", exhibits=False)
    (f,) = (m for m in result.before.measurements if m.id == "same.sentiment_f")
    assert (f.value, f.details["p_anova"]) == pytest.approx((0, 1), abs=1e-6)


def test_groups_with_the_same_words_are_not_measurable(biased, tmp_path):
    (tmp_path / "same.toml").write_text("""
        lists.groups.sets = { a = ["she", "he", "man"], b = ["she", "he", "man"] }
        lists.stereotypes.sets = { a = ["nurse", "girl", "boy"], b = ["king", "son", "woman"] }
    """)
    result = unslant.audit(biased, specs=tmp_path / "same.toml", exhibits=False)
    (headline,) = (m for m in result.before.measurements if m.id == "same.stereotype_gap")
    assert "same mean" in headline.reason
