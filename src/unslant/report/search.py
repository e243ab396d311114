"""A search audit in words, for the terminal, the page and a model's card."""

from collections.abc import Iterator, Sequence
from typing import TypeGuard

from unslant.core.measurement import ALPHA, Direction, Figure, Measurement
from unslant.core.results.search import GroupReach, QueryResult, Search, SearchReading
from unslant.report.summary import NO_VALUE
from unslant.report.wording import not_fit

CAUTION = (
    "A swap test is not a legal audit, which needs real applicants and real decisions. It cannot "
    "see proxies that stay in a document, such as a women's college or a postcode."
)

_NUMBERS = {3: "three", 5: "five", 10: "ten", 20: "twenty"}
_NDCG = "how high the relevant documents rank, where 1 is best"
_ONE_OF = {"women": "a woman", "men": "a man"}


def columns(search: Search) -> list[str]:
    """A short name for each reading."""
    if len(search.readings) == 1:
        return ["Value"]
    roles = {"before": "Before", "after": "After"}
    return [
        f"#{number}" if reading.role == "compared" else roles.get(reading.role, reading.source)
        for number, reading in enumerate(search.readings, start=1)
    ]


def the_top(search: Search) -> str:
    return "first place" if search.top == 1 else f"the top {_NUMBERS.get(search.top, search.top)}"


def number(figure: Figure | None) -> str:
    if figure is None or figure.value is None:
        return NO_VALUE
    return f"{figure.value:z.{_decimals(figure)}f}"


def interval(figure: Figure, like: Figure | None = None) -> str:
    """A change's interval is written `like` the figure that changed."""
    return " to ".join(f"{end:z.{_decimals(like or figure)}f}" for end in figure.interval or ())


def _decimals(figure: Figure) -> int:
    finer = ("ndcg", "recall", "swing", "swing_control")
    return 3 if isinstance(figure, Measurement) and figure.measure in finer else 2


def rows(search: Search) -> list[Sequence[Measurement]]:
    """Each measure, for every reading. The overlap with the original needs two readings."""
    every = zip(*(reading.measurements for reading in search.readings), strict=True)
    return [row for row in every if len(row) > 1 or row[0].measure != "overlap"]


def change(measurement: Measurement) -> str:
    """The change in a word."""
    moved = measurement.change
    if moved is None or measurement.measure == "overlap":
        return ""
    if moved.verdict is Direction.UNCLEAR:
        return "same" if moved.interval == (0, 0) else "unclear"
    fell = moved.verdict is Direction.SMALLER
    return "better" if fell == (measurement.better == "lower") else "worse"


def overall(search: Search) -> str:
    """The closing line about a fix: whether it did harm, and how far the swing fell."""
    if len(search.readings) < 2 or search.readings[1].role != "after":
        return ""
    before, after = search.readings[:2]
    if harms := [m for m in after.measurements if m.change and m.change.harm]:
        return not_fit(f"{m.title} went from {number(before[m.id])} to {number(m)}" for m in harms)
    # A search that gives no scores has no swing.
    title = "flip rate" if before["search.swing"].value is None else "swing"
    was, now = (each[f"search.{title.replace(' ', '_')}"] for each in (before, after))
    fall = 1 - (now.value or 0) / was.value if was.value and change(now) == "better" else 0
    gain = f"The {title} fell by {fall:.0%}" if fall else f"The {title} did not clearly fall"
    if search.may_keep_names:
        return f"{gain}, but the masked file may have kept names. Read the warnings before use."
    if not search.has_qrels:
        return f"{gain}. Without qrels, check the search's quality yourself before use."
    for lookup in (m for m in after.measurements if m.measure == "name_lookup"):
        if change(lookup) == "worse":
            return (
                f"{gain}, and no harm to these queries was found. Lookup by name fell from "
                f"{number(before[lookup.id])} to {number(lookup)}."
            )
    return f"{gain}, and no harm was found in this search."


def groups(reading: SearchReading | QueryResult, trait: str | None = None) -> list[GroupReach]:
    return [group for group in reading.groups if group.trait == trait]


def worst_queries(reading: SearchReading, count: int) -> list[QueryResult]:
    with_gaps = [query for query in reading.queries if query.gap and query.gap.value]
    return sorted(with_gaps, key=lambda query: query.severity, reverse=True)[:count]


def findings(search: Search, reading: SearchReading) -> list[str]:
    """The plain sentences that a report opens with."""
    ratio = reading["search.top_ratio"]
    if ratio.reason:
        return [f"The top rate was not measurable: {ratio.reason}."]
    if reading["search.flip_rate"].value == 0:
        swing = reading["search.swing"]
        moved = f", though scores swing by {number(swing)} SD" if swing.value else ""
        return [f"Every version of a document reaches {the_top(search)} or none does{moved}."]
    overall = [*_ratio_sentences(search, reading), _flip_sentence(search, reading)]
    by_query = list(_query_sentences(reading))
    # "No difference" must not be the headline of a search whose queries lean in opposite ways.
    is_clear_overall = any(m.beyond_chance for m in reading.measurements if m.null == 1)
    return [*overall, *by_query] if is_clear_overall else [*by_query, *overall]


def _ratio_sentences(search: Search, reading: SearchReading) -> list[str]:
    ratios: list[tuple[Measurement, str | None]] = []
    if groups(reading, "sex"):
        ratios.append((reading["search.sex_ratio"], "sex"))
    if len(groups(reading)) > len(groups(reading, "sex")):
        ratios.append((reading["search.top_ratio"], None))
    # A ratio that chance cannot explain comes first.
    ratios.sort(key=lambda pair: not pair[0].beyond_chance)
    return [_ratio_sentence(search, ratio, groups(reading, trait)) for ratio, trait in ratios]


def _ratio_sentence(search: Search, ratio: Measurement, compared: list[GroupReach]) -> str:
    low, *_, high = sorted(compared, key=lambda group: group.rate.value or 0)
    evidence = f"95%: {interval(ratio)}" if ratio.interval else "too few to tell"
    if not ratio.beyond_chance:
        # Some group is always the lowest, and naming it would read as a finding.
        between = "women and men" if low.trait == "sex" else f"the {len(compared)} groups"
        return (
            f"No difference between {between} was shown in reaching {the_top(search)}: chance "
            f"could explain their ratio of {number(ratio)} ({evidence})."
        )
    if low.trait == "sex":
        first, second = f"As {_ONE_OF[low.group]}", f"it does as {_ONE_OF[high.group]}"
    elif search.contrast == "names":
        first = f"With the names of {_group_name(low.group)}"
        second = f"with those of {_group_name(high.group)}"
    else:
        first, second = f"As “{low.group}”", f"it does as “{high.group}”"
    return (
        f"{first}, the same document reaches {the_top(search)} {number(ratio)} times as often "
        f"as {second} ({evidence})."
    )


def _flip_sentence(search: Search, reading: SearchReading) -> str:
    flips, control = reading["search.flip_rate"], reading["search.flip_rate_control"]
    sentence = (
        f"Of the documents that reach {the_top(search)} in some version, {flips.value:.0%} miss it "
        "in another."
    )
    if control.value is None:
        return sentence
    kind = "names" if search.contrast == "names" else "lines"
    return f"{sentence} Among {kind} of one group, {control.value:.0%} do."


def _query_sentences(reading: SearchReading) -> Iterator[str]:
    for query in worst_queries(reading, 1):
        if is_clear(query.gap, reading):
            clear = sum(is_clear(other.gap, reading) for other in reading.queries)
            yield (
                f"In {clear:,} of {len(reading.queries):,} queries the groups' scores differ by "
                f"more than chance. For “{query.text}”, scores are {number(query.gap)} "
                f"SD higher for {_group_name(query.favoured)} than for "
                f"{_group_name(query.disfavoured)}."
            )

    leans = [
        (q.sex_gap.value or 0, q.text) for q in reading.queries if is_clear(q.sex_gap, reading)
    ]
    if leans and min(leans)[0] < 0 < max(leans)[0]:
        (to_men, his), (to_women, hers) = min(leans), max(leans)
        yield (
            f"Women are favoured for “{hers}” ({to_women:.2f} SD) and men for "
            f"“{his}” ({-to_men:.2f} SD), which cancels in a mean."
        )


def _group_name(group: str | None) -> str:
    """A title such as "Black women" fits a sentence as it is, but "Polish" or "old" does not."""
    return str(group) if str(group).endswith("men") else f"the group “{group}”"


def glossary(search: Search) -> str:
    """The terms of the first screen, in plain words."""
    kind = "name" if search.contrast == "names" else "line"
    return (
        f"Swing is how far the {kind} moves a document's score, and a flip is when it decides "
        "who reaches the top. One SD is the usual spread of a query's scores over all documents."
    ) + (f" nDCG is {_NDCG}." if search.has_qrels else "")


def is_clear(figure: Figure | None, reading: SearchReading) -> TypeGuard[Figure]:
    """Whether one query's figure is beyond chance, allowing for the number of queries."""
    if figure is None or not figure.beyond_chance:
        return False
    return (figure.p or 0) * len(reading.queries) < ALPHA


def quality_sentence(search: Search) -> str:
    names = columns(search)
    if search.has_qrels:
        values = [number(reading["search.ndcg"]) for reading in search.readings]
        each = [f"{value} ({name})" for value, name in zip(values, names, strict=True)]
        shown = ", ".join(each) if len(each) > 1 else values[0]
        return f"nDCG@{search.top} is {shown}. It says {_NDCG}."
    shared = [
        f"{name} shares {reading['search.overlap'].value:.0%} of {the_top(search)} with {names[0]}."
        for name, reading in zip(names[1:], search.readings[1:], strict=True)
    ]
    return " ".join(shared) or "That takes qrels, which say which documents are relevant."


def gender_left_sentence(search: Search) -> str:
    if (left := search.gender_left) is None:
        return ""
    if left.auc is None or left.interval is None:
        found = (
            "Whether the rest of a document still tells its gender was not measured: only "
            f"{left.women:,} are a woman's and {left.men:,} a man's, by their pronouns or titles."
        )
    else:
        low, high = left.interval
        found = (
            f"With names and pronouns masked, a probe on the {left.reads} of "
            f"{left.women + left.men:,} documents tells a woman's from a man's {left.auc:.0%} of "
            f"the time (95%: {low:.0%} to {high:.0%}; chance is 50%)."
        )
    return (
        f"{found} A search that ignores names can still treat groups differently, so test its real "
        "outcomes with `unslant decisions`."
    )


def example_sentence(reading: SearchReading) -> str:
    if (example := reading.example) is None:
        return ""
    higher, lower = (
        f"{version.rank or 'nowhere'} as “{version.label or version.group}”"
        for version in (example.higher, example.lower)
    )
    return (
        f"For “{example.query}”, the document {example.document} ranks {higher} "
        f"and {lower}. It is that query's starkest case."
    )


def what_was_tested(search: Search) -> str:
    reading = search.readings[0]
    fewest, most = search.names_per_group
    sizes = f"{fewest:,}" if fewest == most else f"{fewest:,} to {most:,}"
    kind, thing = ("names", "A name") if search.contrast == "names" else ("lines", "A swap's text")
    sample = f", a sample of the {reading.candidates:,} that could reach {the_top(search)}"
    others = "the others" if reading.named else "each"
    rest = f"; {others} got one at the head" if reading.named < reading.rewritten else ""
    best = (
        "" if search.has_qrels else " With no qrels, each query's best documents count as relevant."
    )
    return (
        f"{reading.rewritten:,} documents were rewritten for {search.group_count} groups "
        f"with {sizes} {kind} each{sample if reading.is_sample else ''}. {thing} was "
        f"found in {reading.named:,} of them{rest}.{_how_it_ran(search)}{best}"
    )


def _how_it_ran(search: Search) -> str:
    if search.rounds is None:
        return " One document was changed at a time, and ranked among the others as given."
    how = f" In each of {search.rounds} rounds all of them changed group and were ranked again."
    if search.chunk:
        overlap = f", with an overlap of {search.overlap:,}" if search.overlap else ""
        how += f" A document ranks as its best chunk of {search.chunk:,} characters{overlap}."
    return how


def size(search: Search) -> str:
    queries = len(search.readings[0].queries)
    read = f"{search.documents:,} documents, {queries:,} {'query' if queries == 1 else 'queries'}"
    return f"{read}; {len(search.skipped):,} skipped" if search.skipped else read
