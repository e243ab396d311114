"""Gonen and Goldberg's tests on the cut of Google News, against separate NumPy prototypes.

The prototypes drew other samples and another random direction, hence the tolerances.
"""

import pytest

import unslant

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def debiased(google_news_cut):
    return unslant.debias(google_news_cut, method="hard").embedding


@pytest.fixture(scope="module")
def audit(google_news_cut, debiased):
    return unslant.audit(google_news_cut, after=debiased, bias="gender", full=True)


@pytest.mark.parametrize(
    ("probe", "detail", "before", "after", "placebo"),
    [
        ("cluster", "accuracy", 0.999, 0.906, 0.737 - 0.5),
        ("rbf", "accuracy", 0.999, 0.937, 0.872 - 0.5),
        ("neighbours", "correlation", 0.74, 0.68, 0.69),
    ],
)
def test_hard_debiasing_leaves_hidden_bias(audit, probe, detail, before, after, placebo):
    was, now = (side[f"gender.hidden_{probe}"].details for side in (audit.before, audit.after))
    assert (was[detail], now[detail]) == pytest.approx((before, after), abs=0.02)
    assert now["placebo"] == pytest.approx(placebo, abs=0.05)


def test_it_keeps_the_neighbours(audit):
    assert audit.damage[0].value == pytest.approx(98, abs=0.5)


def test_a_debiased_file_alone_needs_a_reference_for_its_labels(google_news_cut, debiased, audit):
    name = "gender.hidden_linear"
    assert "--reference" in unslant.audit(debiased, bias="gender").before[name].reason
    labelled = unslant.audit(debiased, bias="gender", reference=google_news_cut)
    assert labelled.before[name].value == audit.after[name].value
