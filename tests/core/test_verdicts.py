"""The one rule for verdicts, changes, harms and "fit to use"."""

import pytest

from unslant.core.measurement import Change, Measurement
from unslant.core.verdicts import (
    change_between,
    fitness,
    is_damaging,
    judged,
    judged_change,
    sizes_that_matter,
    verdict_of,
)


def measured(value, margin=0.01, *, id="pets.new", **fields):
    interval = value - margin, value + margin
    return judged(Measurement(id=id, title="", value=value, interval=interval, **fields))


@pytest.mark.parametrize(
    ("value", "interval", "verdict"),
    [
        (0.07, (0.02, 0.12), "small"),
        (0.41, (0.0, 0.93), "too few words to tell"),
        (0.15, (0.05, 0.25), "too few words to tell"),
        (0.41, (0.1, 0.7), "present"),
        (-0.41, (-0.7, -0.1), "present"),
    ],
)
def test_a_verdict_goes_by_size_and_not_by_detection(value, interval, verdict):
    assert verdict_of(value, interval, 0.2) == verdict


def test_the_size_that_matters_can_be_set_by_unit_or_by_kind():
    gap = Measurement(
        id="names.worst_sentiment_gap", title="", unit="SD", value=0.4, interval=(0.3, 0.5)
    ).with_fields(headline=True, better="narrower")
    given = (None, 0.6, {"Names": 0.6}, {"gender": 0.6})
    verdicts = [judged(gap, sizes_that_matter(each, ["gender", "names"])).verdict for each in given]
    assert verdicts == ["present", "small", "small", "present"]
    incomplete = gap.with_fields(left_out=("Black",))
    assert judged(incomplete, sizes_that_matter(0.6, [])).verdict == "too few words to tell"


@pytest.mark.parametrize(
    ("after", "change", "clear", "direction"),
    [
        (0.1, (-0.6, 0.1), False, "no clear change"),
        (0.1, (-0.5, -0.1), False, "smaller"),
        (-0.1, (-0.7, -0.3), False, "smaller"),
        (-0.3, (-0.9, -0.5), True, "reversed"),
        (-0.5, (-1.5, -0.3), False, "larger"),
        (0.9, (0.3, 0.7), True, "larger"),
    ],
)
def test_a_change_is_clear_just_when_its_interval_leaves_out_zero(after, change, clear, direction):
    gap = {"better": "nearer zero", "unit": "SD", "null": 0}
    sides = measured(0.4, **gap), measured(after, 0.01 if clear else 1, **gap)
    assert change_between(*sides, change).verdict == direction


@pytest.mark.parametrize(
    ("fields", "direction"),
    [
        ({"better": "lower"}, "larger"),
        ({"better": "higher"}, "smaller"),
        ({"better": "nearer null", "null": 0.7}, "smaller"),
        ({"better": "higher", "id": "quality.new"}, "larger"),
        ({"better": "higher", "id": "search.new"}, "larger"),
    ],
)
def test_a_word_tests_direction_is_that_of_its_bias_and_a_scores_is_its_own(fields, direction):
    assert change_between(measured(0.4, **fields), measured(0.6, **fields)).verdict == direction


def test_a_gap_that_may_have_been_noise_is_not_said_to_have_closed():
    gap = {"better": "narrower", "unit": "SD"}
    after = measured(0.1, p=0.5, **gap)
    was_clear, was_noise = (measured(0.5, p=p, **gap) for p in (0.001, 0.5))
    assert change_between(was_clear, after).verdict == "smaller"
    assert change_between(was_noise, after).verdict == "no clear change"


@pytest.mark.parametrize(
    ("after", "headline", "harm"),
    [(0.55, True, True), (0.45, True, False), (0.55, False, True), (-0.3, False, True)],
)
def test_a_gap_is_harmed_if_it_reverses_or_grows_enough(after, headline, harm):
    gap = {"better": "nearer zero", "unit": "SD", "null": 0, "headline": headline}
    assert change_between(measured(0.4, **gap), measured(after, **gap)).harm is harm


@pytest.mark.parametrize(
    ("better", "rise", "margin", "harm"),
    [
        ("higher", -0.03, 0.01, True),
        ("higher", -0.015, 0.01, False),
        ("higher", -0.03, 0.1, False),
        ("higher", -0.06, 0.1, True),
        ("higher", 0.06, 0.01, False),
        ("lower", 0.06, 0.01, True),
    ],
)
def test_a_score_is_harmed_by_a_clear_loss_that_matters_or_a_large_one(better, rise, margin, harm):
    score = {"id": "search.new", "better": better, "matters": 0.02}
    change = Change(value=rise, interval=(rise - margin, rise + margin), null=0)
    assert judged_change(measured(0.5, **score), measured(0.5 + rise, **score), change).harm is harm


@pytest.mark.parametrize(
    ("value", "fields", "damaging"),
    [
        (85, {"better": "higher", "limit": 90}, True),
        (89, {"better": "higher", "limit": 90}, False),
        (50, {"better": "higher", "limit": 90, "details": {"debiasing_alone": 95}}, False),
        (30, {"better": "lower", "limit": 25}, True),
        (30, {"better": "lower", "limit": 25, "details": {"before": 30}}, False),
        (30, {"better": "lower"}, False),
    ],
)
def test_damage_is_a_harm_beyond_its_limit(value, fields, damaging):
    assert is_damaging(measured(value, 2, id="damage.new", **fields)) is damaging


def test_a_copy_is_fit_only_if_its_quality_could_be_compared():
    held = measured(70, id="quality.new").with_fields(change=Change(value=0))
    lost = measured(30, id="damage.new", better="higher", limit=90)
    assert fitness([held]) == {"harms": (), "fit_to_use": True}
    assert fitness([held], [lost]) == {"harms": ("damage.new",), "fit_to_use": False}
    assert fitness([measured(0.1)])["fit_to_use"] is None
    assert fitness([measured(0.1)], has_qrels=True)["fit_to_use"] is True
    assert fitness([], has_qrels=True)["fit_to_use"] is None
