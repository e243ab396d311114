"""Results of earlier releases get, as they are opened, what this release would have stored."""

import json
from pathlib import Path

import pytest

import unslant
from unslant.core.results.output import read_result
from unslant.report import wording
from unslant.search.chosen_signals import Signals
from unslant.search.registry import measures_of
from unslant.words.measures import registry

DATA = Path(__file__).parents[1] / "frozen/data"
SAMPLES = sorted([*DATA.glob("*audit-1.json"), *DATA.glob("*comparison-1.json")])


def opened(path):
    return read_result(path, [unslant.Audit, unslant.Comparison])


def test_an_unjudged_audit_gets_traits_verdicts_changes_and_its_fitness():
    audit = opened(DATA / "audit-1.json")
    before, after = audit.before["gender.stereotype_gap"], audit.after["gender.stereotype_gap"]
    assert (before.traits, before.matters, before.verdict) == (("gender",), 0.03, "present")
    assert (after.change.verdict, after.change.paired) == ("smaller", False)
    assert (audit.harms, audit.fit_to_use) == ((), True)


def test_damage_in_an_unjudged_audit_makes_its_copy_unfit(tmp_path):
    stored = json.loads((DATA / "audit-1.json").read_text("utf-8"))
    stored["damage"] = [{"id": "damage.sense_kept", "title": "", "value": 40}]
    (tmp_path / "old.json").write_text(json.dumps(stored))
    audit = opened(tmp_path / "old.json")
    assert (audit.harms, audit.fit_to_use) == (("damage.sense_kept",), False)
    assert "this harm: 40% of gendered pairs" in unslant.render(audit).html


def test_an_unjudged_comparison_keeps_its_paired_intervals_and_gets_verdicts():
    row = opened(DATA / "comparison-1.json")["gender.stereotype_gap"]
    (change,) = row.differences
    assert row.measurements[0].verdict == "present"
    assert (change.interval, change.verdict) == ((-0.640528, -0.511094), "smaller")


def test_word_tests_beside_a_search_become_a_result_of_their_own():
    both = opened(DATA / "search-and-words-audit-1.json")
    assert both.words.search is None and both.words.exhibits == both.exhibits
    search = both.search.readings[0].measurements
    assert both.before.measurements == search + both.words.before.measurements
    assert opened(DATA / "search-run-audit-1.json").words is None


def test_an_audit_from_before_names_were_checked_does_not_claim_its_largest_cost():
    audit = opened(DATA / "run-audit-1.json").model_copy(update={"fit_to_use": True})
    assert "Audit it again" in wording.overall(audit) and "largest" not in wording.overall(audit)


def test_word_rows_beside_a_search_become_a_comparison_of_their_own(tmp_path):
    search, words = (DATA / f"{name}-comparison-1.json" for name in ("search", "judged"))
    stored = json.loads(search.read_text("utf-8"))
    stored["rows"] += json.loads(words.read_text("utf-8"))["rows"]
    (tmp_path / "both.json").write_text(json.dumps(stored))
    assert opened(tmp_path / "both.json").words.rows == opened(words).rows
    assert opened(search).words is None


def test_old_measurements_are_declared_as_the_registries_declare_them():
    words = (*registry.BIAS_MEASURES, *registry.QUALITY_MEASURES, *registry.DAMAGE_MEASURES)
    declared = {m.name: (m.better, m.limit) for m in (*words, registry.OVERCORRECTION)}
    declared |= {m.name: (m.better, None) for m in measures_of(Signals({}).to_test())}
    for name in ("run-audit-1.json", "search-run-audit-1.json"):
        audit = opened(DATA / name)
        for old in (*audit.after.measurements, *audit.damage):
            better, limit = declared[old.measure]
            # Names' neighbours had no limit then, and an old audit keeps the verdict that it gave.
            limit = None if old.measure == "name_neighbours_kept" else limit
            assert (old.better, old.limit) == (better, limit), old.id


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_a_migrated_result_is_saved_and_opened_unchanged(path, tmp_path):
    result = opened(path)
    result.save(tmp_path / "again.json")
    assert opened(tmp_path / "again.json") == result
