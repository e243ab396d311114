"""The real groups of a search as tables, for the terminal and the page."""

from collections.abc import Iterator

from unslant.core.measurement import Figure
from unslant.core.results.real_groups import RealGroup, RealGroups
from unslant.report.summary import NO_VALUE


def real_groups_tables(found: RealGroups) -> tuple[list[list[list[str]]], str]:
    """Each table's rows, with its headings first, and what to say below them."""
    by = " & ".join(found.columns)
    tables = [[[by, "People", "Rate of reaching the top", "Impact ratio"]]]
    tables[0] += ([*_cells(group, group.impact_ratio, 2)] for group in found.selection)
    if found.true_positive:
        rows = ([*_cells(group, group.gap, 3)] for group in found.true_positive)
        tables.append([[by, "Relevant", "True positive rate", "Gap"], *rows])
    return tables, (
        "Ratios and gaps are against the group with the highest rate, with 95% intervals. The "
        "four-fifths rule flags a ratio under 0.80. A group marked * is too small to be that "
        f"group, and one person's rate is not shown. {found.caution}"
    )


def _cells(group: RealGroup, compared: Figure | None, digits: int) -> Iterator[str]:
    yield from (group.group, f"{group.people:,}{'*' * group.is_small}")
    for figure, style in ((group.rate, "z.3f"), (compared, f"z.{digits}f")):
        ends = " to ".join(f"{end:{style}}" for end in (figure and figure.interval) or ())
        yield f"{figure.value:{style}}{ends and f' ({ends})'}" if figure else NO_VALUE
