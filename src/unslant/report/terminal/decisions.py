"""Error rates and decision rules in the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from unslant.core.results.decisions import Decisions, Outcome, Rate, Rule
from unslant.report import summary
from unslant.report.terminal.console import table

_EQUALISED = {"tpr": "the true-positive rate", "both": "both rates"}


def decisions_text(result: Decisions) -> Iterator[RenderableType]:
    chosen = " (the most accurate single threshold)" if result.threshold_is_fitted else ""
    rows = result.all_rows.accuracy.rows
    yield Text(
        f"{result.source}, all {rows:,} rows: yes above {result.threshold:g}{chosen}", "bold"
    )
    yield _rates({"": result.all_rows})
    yield ""
    yield Text(f"Rules that equalise {_EQUALISED[result.equalise]} on half the rows", "bold")
    rules = table("Group", "Rule", "Randomised")
    for rule in result.rules:
        rules.add_row(rule.group, _in_words(rule), "yes" if rule.randomised else "no")
    yield rules
    if any(rule.randomised for rule in result.rules):
        yield "Under a randomised rule, two people with one score may get different answers."
    yield ""
    change = result.accuracy_change
    yield Text(f"On the {change.rows:,} held-out rows", "bold")
    yield _rates({"one threshold": result.before, "rules": result.after})
    yield ""
    yield (
        f"Accuracy goes from {result.before.accuracy.value:.1%} to "
        f"{result.after.accuracy.value:.1%}, a change of {_rate(change)} points."
    )
    yield "Intervals are 95%. Equal rates do not clear a system: the labels may be biased too."


def _rates(outcomes: dict[str, Outcome]) -> RenderableType:
    made = table("Group", "", ">True positives (%)", ">False positives (%)")
    for groups in zip(*(outcome.groups for outcome in outcomes.values()), strict=True):
        for title, rates in zip(outcomes, groups, strict=True):
            name = rates.group if rates is groups[0] else ""
            made.add_row(name, title, _rate(rates.true_positive), _rate(rates.false_positive))
    for number, (title, outcome) in enumerate(outcomes.items()):
        gaps = (outcome.true_positive_gap, outcome.false_positive_gap)
        made.add_row("" if number else "Widest gap", title, *(f"{100 * gap:.1f}" for gap in gaps))
    return made


def _rate(rate: Rate | None) -> str:
    if rate is None:
        return summary.NOT_MEASURABLE
    return "{:z.1f} ({:z.1f} to {:z.1f})".format(*(100 * x for x in (rate.value, *rate.interval)))


def _in_words(rule: Rule) -> str:
    parts = [
        ("yes" if step.chance == 1 else f"yes with chance {step.chance:.4g}")
        + (" at any score" if step.above is None else f" above {step.above:g}")
        for step in rule.steps
    ]
    return ", else ".join(parts) or "always no"
