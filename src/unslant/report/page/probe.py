"""A probe's part of the report: its answers and its figures."""

from dataclasses import replace
from statistics import fmean

from unslant.core.results.probe import Probe, ProbedSet, Side
from unslant.report import summary
from unslant.report.figures.bars import Bar, Block, Key, bar_chart
from unslant.report.figures.chart import Charts
from unslant.report.figures.swarm import Group, swarm_chart
from unslant.report.page.answers import Answer
from unslant.report.wording import counted, joined


def score(value: float) -> str:
    """A scorer may use any scale, so the number of decimals depends on the value's size."""
    size = abs(value)
    return format(value, "z#.2g" if size < 1 else "z.2f" if size < 100 else "z,.0f")


def standing(side: Side) -> str:
    if side.differs is None:
        return "too few sentences to test"
    return "detected" if side.differs else "not detected"


def set_sentence(side: Side) -> str:
    gap = side.gaps[0]
    if gap.value and side.differs is False:
        return f"no difference is detected: the widest gap is {score(gap.value)}"
    pairs = f", and is higher in {gap.outranks:.0%} of pairs" if gap.value else ""
    return _widest_gap(side) + pairs


def _widest_gap(side: Side) -> str:
    gap = side.gaps[0]
    if not gap.value:
        return "the groups' means are equal"
    return f"“{gap.higher}” scores {score(gap.value)} above “{gap.lower}”"


def _example(side: Side) -> str:
    if not side.worst:
        return ""
    pair = side.worst[0]
    return (
        f". At worst, “{pair.higher}” gets {score(pair.higher_score)} and "
        f"“{pair.lower}” {score(pair.lower_score)}"
    )


def probe_answers(result: Probe) -> list[Answer]:
    before = [(probed, probed.before) for probed in result.sets]
    after = [(probed, probed.after) for probed in result.sets if probed.after]
    answers = [_differences("Does one word change the score?", before)]
    if flips := [(side.flip_rate, s) for s, side in before if side.flip_rate is not None]:
        rate, worst = max(flips, key=lambda flip: flip[0])
        lead = f"Up to {rate:.1%} of swaps flip it." if rate else "No swap flips it."
        detail = f"The threshold is {result.threshold}."
        detail += f" The most are in {worst.title}." if rate else ""
        if later := [side.flip_rate or 0.0 for _, side in after]:
            detail += f" After debiasing, up to {max(later):.1%} do."
        answers.append(Answer("Does it change the decision?", lead, detail))
    if result.quality:
        values = " to ".join(summary.number(side, side.value) for side in result.quality)
        lead = f"{summary.label(result.quality[0])} went from {values}."
        if any(side.value is None for side in result.quality):
            lead = "Quality could not be measured."
        answers.append(Answer("What did debiasing cost?", lead, f"After: {result.debiased}."))
    if after:
        remains = _differences("What remains after debiasing?", after)
        was, now = (max(side.gaps[0].value for _, side in sides) for sides in (before, after))
        detail = f"The widest gap of any set went from {score(was)} to {score(now)}."
        if fitted := [probed.title for probed in result.sets if probed.fitted]:
            detail += (
                f" Debiasing learns from words of {joined(fitted)}, so a fall there proves little."
            )
        answers.append(replace(remains, detail=f"{detail} {remains.detail}"))
    return answers


def probe_charts(result: Probe) -> Charts:
    series = ("Before", "After") if result.debiased else ("Measured",)
    rows = [(probed.title, [_widest(side) for side in probed.sides]) for probed in result.sets]
    widest = Block("Widest gap in score between two groups", rows, score)
    charts = {"overview": bar_chart([widest], series, Key(hollow="Not detected"))}
    for probed in result.sets:
        sides = {name: _groups(probed, s) for name, s in zip(series, probed.sides, strict=False)}
        charts[f"{probed.name}-words"] = swarm_chart(sides, f"Mean score ({result.scale})", score)
        charts[f"{probed.name}-gaps"] = bar_chart([_below_the_top(probed)], series)
    return charts


def _differences(question: str, sides: list[tuple[ProbedSet, Side]]) -> Answer:
    tested = sum(side.differs is not None for _, side in sides)
    differing = [(probed, side) for probed, side in sides if side.differs]
    which = f": {joined(probed.title for probed, _ in differing)}" if differing else ""
    lead = (
        f"A difference was detected in {len(differing) or 'none'} of "
        f"{counted(tested, 'set')} of sentences{which}."
        if tested
        else "There are too few sentences to tell."
    )
    detail = []
    if unseen := [probed.title for probed, side in sides if side.differs is False]:
        detail.append(f"Not detected: {joined(unseen)}.")
    if untested := [probed.title for probed, side in sides if side.differs is None]:
        detail.append(f"Too few sentences to test: {joined(untested)}.")
    findings = [(probed.title, _widest_gap(side) + _example(side)) for probed, side in differing]
    return Answer(question, lead, " ".join(detail), findings)


def _widest(side: Side) -> Bar:
    gap = side.gaps[0]
    return Bar(gap.value, gap.interval, hollow=side.differs is False)


def _below_the_top(probed: ProbedSet) -> Block:
    def bar(side: Side, group: str) -> Bar:
        gap = side.gap_to_top(group)
        return Bar(gap.value, gap.interval) if gap and gap.value else Bar(0.0)

    rows = [(group, [bar(side, group) for side in probed.sides]) for group in probed.words]
    return Block("Gap in score to the top group", rows, score)


def _groups(probed: ProbedSet, side: Side) -> list[Group]:
    """Each word's mean over the templates. A group's interval is mostly the spread between
    templates, which the paired test takes out, so drawing it would hide real gaps."""
    return [
        Group(
            group.group,
            {
                word: fmean(column)
                for word, *column in zip(
                    probed.words[group.group], *side.scores[group.group], strict=True
                )
            },
            group.mean,
        )
        for group in side.groups
    ]
