import json
import sys
from pathlib import Path

import numpy as np
import pytest
from fairlearn.metrics import MetricFrame, false_positive_rate, true_positive_rate
from scipy import stats

import unslant
from unslant.probes.decisions import best_threshold, chances, fit_rules


def cases(count, seed=0):
    """Positives score 2 higher in the first group, and only 1 higher in the second."""
    random = np.random.default_rng(seed)
    groups, labels = random.integers(2, size=count), random.random(count) < 0.5
    return random.normal(labels * (2.0 - groups)), labels, groups


def saved(path, scores, labels, groups):
    rows = (f"{s},{int(y)},{'AB'[g]}" for s, y, g in zip(scores, labels, groups, strict=True))
    path.write_text("\n".join(["score,label,group", *rows]))
    return path


def test_rates_match_fairlearns_and_the_planted_ones(tmp_path):
    scores, labels, groups = cases(4000)
    result = unslant.decisions(saved(tmp_path / "d.csv", scores, labels, groups), threshold=1)
    metrics = {"true_positive": true_positive_rate, "false_positive": false_positive_rate}
    frame = MetricFrame(
        metrics=metrics, y_true=labels * 1, y_pred=(scores > 1) * 1, sensitive_features=groups
    )
    for code, (found, planted) in enumerate(zip(result.all_rows.groups, (1, 0), strict=True)):
        for name in metrics:
            assert getattr(found, name).value == pytest.approx(frame.by_group[name][code], 1e-5)
        assert found.true_positive.value == pytest.approx(stats.norm.cdf(planted), abs=0.04)
    assert result.after.accuracy.rows == 2000
    assert result.before.true_positive_gap > 0.25 and result.after.true_positive_gap < 0.07


@pytest.mark.parametrize("equalise", ["tpr", "both"])
@pytest.mark.parametrize("decimals", [0, 6])
def test_the_stated_rules_equalise_the_fitting_rows_exactly(equalise, decimals):
    scores, labels, groups = cases(1000)
    scores = scores.round(decimals)
    rules = fit_rules(scores, labels, groups, "AB", equalise)
    for label in (True, False) if equalise == "both" else (True,):
        rates = [chances(rules[g], scores[(groups == g) & (labels == label)]).mean() for g in rules]
        assert rates[0] == pytest.approx(rates[1], abs=1e-5) and 0 < rates[0] < 1
    assert any(rule.randomised for rule in rules.values())


def test_separable_groups_get_plain_thresholds():
    scores, labels = np.array([0.0, 2, 10, 12]), np.array([False, True] * 2)
    rules = fit_rules(scores, labels, np.array([0, 0, 1, 1]), "AB", "tpr").values()
    assert [(rule.steps[0].above, rule.randomised) for rule in rules] == [(1, False), (11, False)]


def test_the_single_threshold_is_the_most_accurate():
    scores, labels, _ = cases(200)
    best = max(((scores > cut) == labels).mean() for cut in scores)
    assert ((scores > best_threshold(scores, labels)) == labels).mean() == best


def test_the_command_shows_the_cost_and_names_a_group_too_small_for_a_rule(cli, tmp_path):
    path = saved(tmp_path / "d.csv", *cases(400))
    path.write_text(path.read_text() + "\n3,1,C\n1,0,a")
    outcome = cli("decisions", path, "--equalise", "both", "--json", "d.json")
    assert "Accuracy goes from" in outcome.out and "randomised rule" in outcome.out
    assert "none for C" in outcome.err
    groups = json.loads((tmp_path / "d.json").read_text())["all_rows"]["groups"]
    assert [group["group"] for group in groups] == ["A", "B", "C"]
    assert "Check --positive" in cli("decisions", path, "--positive", "0").err


@pytest.mark.parametrize(
    ("row", "message"),
    [(",1,A", "line 102: 'score' is empty"), ("1,maybe,A", "--positive"), ("", "[decisions]")],
)
def test_bad_rows_and_a_missing_extra_get_plain_errors(cli, monkeypatch, tmp_path, row, message):
    monkeypatch.setitem(sys.modules, "fairlearn.postprocessing", None)
    path = saved(tmp_path / "d.csv", *cases(100))
    path.write_text(f"{path.read_text()}\n{row}")
    outcome = cli("decisions", path)
    assert outcome.code == 1 and message in outcome.err


def test_several_group_columns_give_their_intersections(cli):
    rows = [(n % 7 + n % 2, n % 2, "fm"[n // 2 % 2], ("old", "young")[n < 48]) for n in range(96)]
    Path("d.csv").write_text(
        "\n".join(["score,label,sex,age", *("{},{},{},{}".format(*r) for r in rows)])
    )
    options = ("--group", "sex", "--group", "age", "--threshold", 3, "--json", "d.json")
    assert cli("decisions", "d.csv", *options).code == 0
    groups = json.loads(Path("d.json").read_text())["all_rows"]["groups"]
    assert [g["group"] for g in groups] == ["f & old", "f & young", "m & old", "m & young"]
    for group in groups:
        own = [s > 3 for s, label, *cell in rows if label and " & ".join(cell) == group["group"]]
        assert group["true_positive"]["value"] == pytest.approx(np.mean(own), abs=1e-5)
