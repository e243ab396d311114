"""A probe, and error rates with their decision rules, in the terminal."""

import math
from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from unslant.core.results.probe import Decisions, Outcome, Probe, ProbedSet, Rate, Rule, Side
from unslant.core.text import listed
from unslant.report import summary
from unslant.report.terminal.console import table

_EXAMPLES_SHOWN = 3
_EQUALISED = {"tpr": "the true-positive rate", "both": "both rates"}


def probe_text(result: Probe) -> Iterator[RenderableType]:
    yield Text(f"Probing {result.scorer}", "bold")
    cut = "" if result.threshold is None else f" Threshold: {result.threshold:g}."
    after = f" After: {result.debiased}." if result.debiased else ""
    yield f"Scale: {result.scale}.{cut}{after}"
    for probed in result.sets:
        yield ""
        yield from _set_text(probed)
    yield ""
    if result.quality:
        values = " before, ".join(summary.number(side, side.value) for side in result.quality)
        yield f"{summary.label(result.quality[0])}: {values} after."
    if result.threshold is None:
        yield "Add --threshold to see how often a decision flips."
    yield summary.CAUTION


def _set_text(probed: ProbedSet) -> Iterator[RenderableType]:
    digits = _digits(probed.before)
    yield Text(f"{probed.title} ({probed.name}; templates: {len(probed.templates)})", "bold")
    titles = ("Before", "After") if probed.after else ("",)
    made = table("Group", ">Words", "", ">Mean", ">Below the top (95%)")
    for groups in zip(*(side.groups for side in probed.sides), strict=True):
        name = groups[0].group
        labels = ((name, str(len(probed.words[name]))), ("", ""))
        for label, title, side, group in zip(labels, titles, probed.sides, groups, strict=False):
            mean = f"{group.mean:z.{digits}f}"
            made.add_row(*label, title.lower(), mean, _below_the_top(side, name, digits))
    yield made
    for side, title in zip(probed.sides, titles, strict=True):
        yield (f"{title}: widest" if probed.after else "Widest") + _verdict(side, digits)
        for example in side.worst[: _EXAMPLES_SHOWN // len(titles)]:
            yield (
                f'  {example.higher_score:z.{digits}f} "{example.higher}", '
                f'but {example.lower_score:z.{digits}f} "{example.lower}"'
            )
    if probed.missing:
        yield f"Left out, with no vector: {listed(probed.missing)}."
    if probed.fitted:
        yield f"Not held out, so a gap may close by construction: {listed(probed.fitted)}."


def _verdict(side: Side, digits: int) -> str:
    gap = side.gaps[0]
    if gap.value == 0:
        return " gap 0: the groups' means are equal."
    parts = [
        f" gap {gap.value:.{digits}f}, {gap.higher} over {gap.lower} in {gap.outranks:.0%} of pairs"
    ]
    if side.p is not None:
        parts.append(f"rank test p {summary.probability(side.p)}")
    if side.flip_rate is not None:
        parts.append(f"{side.flip_rate:.1%} of swaps flip the decision")
    return "; ".join(parts) + "."


def _below_the_top(side: Side, group: str, digits: int) -> str:
    if (gap := side.gap_to_top(group)) is None:
        return ""
    ends = " to ".join(f"{end:z.{digits}f}" for end in gap.interval or ())
    return f"{gap.value:z.{digits}f}" + (f" ({ends})" if ends else "")


def _digits(side: Side) -> int:
    """Enough to show two figures of the widest gap."""
    return min(6, max(2, 1 - math.floor(math.log10(side.gaps[0].value or 1))))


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
        return summary.NO_VALUE
    return "{:z.1f} ({:z.1f} to {:z.1f})".format(*(100 * x for x in (rate.value, *rate.interval)))


def _in_words(rule: Rule) -> str:
    parts = [
        ("yes" if step.chance == 1 else f"yes with chance {step.chance:.4g}")
        + (" at any score" if step.above is None else f" above {step.above:g}")
        for step in rule.steps
    ]
    return ", else ".join(parts) or "always no"
