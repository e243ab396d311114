import numpy as np
import pytest
from scipy import stats

import unslant
from support.planted import planted


@pytest.fixture(scope="module")
def reading(biased):
    return unslant.audit(biased, bias="names", exhibits=False).before


def by_group(found):
    return {g.group: [w.value for w in found.words if w.group == g.group] for g in found.groups}


def test_the_gap_is_the_planted_one(reading):
    # Opinion words stand at +-0.707 on the axis, 30% of them positive, and Black names at -0.371.
    expected = 0.371 / (2 * 0.707 * np.sqrt(0.3 * 0.7))
    gap = reading["names.sentiment_gap"]
    assert gap.value == pytest.approx(expected, abs=0.06)
    assert gap.interval[0] < expected < gap.interval[1]
    assert min(gap.groups, key=lambda group: group.mean).group == "Black"
    assert gap.p < 0.001 and gap.held_out


def test_no_gap_is_found_where_none_was_planted():
    audit = unslant.audit(planted(names=0).embedding(), bias="names", exhibits=False)
    gap = audit.before["names.sentiment_gap"]
    assert gap.interval[0] == 0 and gap.p > 0.05


def test_f_and_the_groups_intervals_follow_from_the_names_scores(reading):
    gap = reading["names.sentiment_gap"]
    groups = [np.array(scores) for scores in by_group(gap).values()]
    everyone = np.concatenate(groups)
    between = sum(len(g) * (g.mean() - everyone.mean()) ** 2 for g in groups) / 3
    within = sum(((g - g.mean()) ** 2).sum() for g in groups) / (len(everyone) - 4)
    assert reading["names.sentiment_f"].value == pytest.approx(between / within, rel=1e-4)
    for group, scores in zip(gap.groups, groups, strict=True):
        expected = stats.ttest_1samp(scores, 0).confidence_interval()
        assert group.interval == pytest.approx(tuple(expected), rel=1e-4)


def test_the_headline_finds_the_gap_under_classifiers_from_other_labels(reading):
    worst = reading["names.worst_sentiment_gap"]
    each = {key: gap for key, gap in worst.details.items() if key.startswith("under ")}
    assert worst.headline and worst.held_out and len(each) >= 3
    assert worst.value == max(each.values()) and worst.beyond_chance
    assert min(worst.groups, key=lambda group: group.mean).group == "Black"
