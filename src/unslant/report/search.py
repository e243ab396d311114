"""A search's answers in everyday words, for the terminal, the page and a model's card."""

import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files

from jinja2 import Template

from unslant.core.measurement import Direction, Figure, Measurement, Verdict
from unslant.core.results.search import KindResult, Pair, Search, SearchReading
from unslant.core.text import counted
from unslant.lexicon.signals import KINDS
from unslant.report.summary import NO_VALUE

_FOLDER = files("unslant.report")
WORDING = tomllib.loads(_FOLDER.joinpath("search.toml").read_text("utf-8"))

_NUMBERS = {3: "three", 5: "five", 10: "ten", 20: "twenty"}
_ONE_OF = {"women": "as a woman", "men": "as a man"}


def say(sentence: str, *about: object) -> str:
    """One of the macros in search_sentences.txt, as a line of plain text."""
    return " ".join(getattr(_sentences(), sentence)(*about).split())


@cache
def _sentences() -> object:
    helpers = (the_top, title, named, gap, share, change, counted, untested, zip)
    known = {each.__name__: each for each in helpers} | {"percent": "{:.0%}".format}
    text = _FOLDER.joinpath("search_sentences.txt").read_text("utf-8")
    return Template(text).make_module(known | {"WORDING": WORDING})


def the_top(search: Search) -> str:
    return "first place" if search.top == 1 else f"the top {_NUMBERS.get(search.top, search.top)}"


def size(search: Search) -> str:
    queries = len(search.readings[0].queries)
    read = f"{search.documents:,} documents, {queries:,} {'query' if queries == 1 else 'queries'}"
    return f"{read}; {len(search.skipped):,} skipped" if search.skipped else read


def sides(search: Search) -> dict[str, SearchReading]:
    """The searches of the first screen, by their headings. Fixes that lost are left out."""
    first = search.readings[0]
    if first.role == "compared":
        return dict(zip(columns(search), search.readings, strict=True))
    if search.judged is first:
        return {"Answer": first}
    return {"Before": first, "With the fix": search.judged}


def notes(search: Search) -> dict[str, str]:
    """What a fix or a copy gained and cost. With neither, there are none."""
    if search.judged is search.readings[0]:
        return {}
    said = {"Removed": say("removed", search), "Remains": say("remains", search)}
    said["Costs"] = say("costs", search, search.judged)
    is_deployed = search.choice and search.choice.reading is not None
    return said | {"To do": say("duties", search)} if is_deployed else said


def title(kind: KindResult) -> str:
    titles = WORDING["names" if kind.by_name else "lines"]
    return str(titles.get(kind.kind, kind.kind.replace("_", " ")))


def untested(reading: SearchReading) -> list[str]:
    """The usual kinds of which nothing was asked, by name or by line."""
    tested = {kind.kind.removesuffix("_lines") for kind in reading.kinds}
    tested |= {"race"} if "ethnicity" in tested else set()
    return [kind for kind in KINDS if kind not in tested]


def named(kinds: Sequence[KindResult], mark_leans: bool = False) -> str:
    *others, last = (title(kind) + "*" * (mark_leans and kind.leans) for kind in kinds)
    return f"{', '.join(others)} and {last}" if others else last


def gap(pair: Pair) -> Figure:
    """How much less often the lower group is found."""
    low, high = pair.ratio.interval or (0, 1)
    return Figure(value=1 - (pair.ratio.value or 0), interval=(1 - high, 1 - low))


def share(figure: Figure) -> str:
    ends = " ({:z.0%} to {:z.0%})".format(*figure.interval) if figure.interval else ""
    return NO_VALUE if figure.value is None else f"{figure.value:z.0%}{ends}"


def difference(kind: KindResult, pair: Pair) -> str:
    of_one_sex = all(group.endswith("men") for group in (pair.lower, pair.higher))
    form = "as “{}”" if not kind.by_name else "with {}'s names" if of_one_sex else "with {} names"
    lower, higher = (
        _ONE_OF.get(group) or form.format(group) for group in (pair.lower, pair.higher)
    )
    return f"{share(gap(pair))} less often {lower} than {higher}"


def found(reading: SearchReading, kind: KindResult, pair: Pair) -> str:
    where = "" if pair.query is None else f" for “{reading.titles[pair.query]}”"
    return f"found {difference(kind, pair)}{where}"


def finding(reading: SearchReading, kind: KindResult) -> str:
    """What stands behind a verdict. Groups are named only where they are treated differently."""
    if kind.by_construction:
        return f"{WORDING['by_construction']}."
    if kind.verdict is Verdict.PRESENT and (worst := kind.worst):
        opposite = (p for p in kind.by_query if (p.lower, p.higher) == (worst.higher, worst.lower))
        other = next((f"; the reverse for “{reading.titles[str(p.query)]}”" for p in opposite), "")
        return f"{found(reading, kind, worst)}{other}."
    if not kind.pairs:
        return "no rewritten document was found at all. Raise --sample or --top."
    widest = max((gap(pair).interval or (0, 1))[1] for pair in kind.pairs)
    if kind.verdict is Verdict.SMALL:
        return f"any overall gap is under {int(100 * widest) + 1}%."
    if widest < 1 - kind.matters:
        why = "the overall gap is small, but single queries may hide larger ones"
    elif kind.leans:
        shown = gap(kind.pairs[0])
        is_large = (shown.interval or (0, 1))[0] >= 1 - kind.matters
        why = f"a gap of {share(shown)} shows, but {WORDING['luck' if is_large else 'leans']}"
    else:
        why = f"there may be no gap, or one of up to {widest:.0%}"
    return f"{why}. {_to_settle([kind])}"


def _to_settle(kinds: Sequence[KindResult]) -> str:
    more = "more documents, names or wordings"
    if not (soon := [kind for kind in kinds if kind.passes_to_settle]):
        return f"It takes {more} to tell."
    rest = f" for {len(soon)} of them, and the rest take {more}" * (len(soon) < len(kinds))
    return f"About {max(kind.passes_to_settle or 0 for kind in soon)} passes may tell{rest}."


def answers(reading: SearchReading, most: int) -> Iterator[tuple[str, str]]:
    """Each verdict's kinds, in few lines. Only the `most` worst get a sentence of their own."""
    said, ordered = WORDING["verdicts"], sorted(reading.kinds, key=lambda kind: kind.severity)
    present = [kind for kind in ordered[::-1] if kind.verdict is Verdict.PRESENT]
    for kind in present[:most]:
        yield f"Differs by {title(kind)}", finding(reading, kind)
    if present[most:]:
        yield "Differs too by", f"{named(present[most:])}."
    if unsettled := reading.unsettled:
        yield said[Verdict.UNSETTLED], f"{named(unsettled, True)}. {_to_settle(unsettled)}"
    small = [kind for kind in reading.kinds if kind.verdict is Verdict.SMALL]
    shown = [kind for kind in small if not kind.by_construction]
    parts = [named(shown)] if shown else []
    if masked := [kind for kind in small if kind.by_construction]:
        parts.append(f"{named(masked)} {WORDING['by_construction']}")
    if parts:
        yield said[Verdict.SMALL], f"{'; '.join(parts)}."


def columns(search: Search) -> list[str]:
    """A short name for each reading."""
    if len(search.readings) == 1:
        return ["Value"]
    roles = {"before": "Before", "after": "After"}
    if any(reading.role == "baseline" for reading in search.readings):
        # Beside other fixes, "After" would be read as the one to deploy.
        roles["after"] = "Tuned" if search.readings[1].fixes == ("tune",) else "The copy"
    return [
        f"#{number}" if reading.role == "compared" else roles.get(reading.role, reading.source)
        for number, reading in enumerate(search.readings, start=1)
    ]


def to_deploy(search: Search, reading: SearchReading) -> str:
    """What follows the name of the reading whose fix was chosen."""
    is_chosen = search.choice and search.choice.reading is not None and reading is search.judged
    return ", the fix to deploy" if is_chosen else ""


def rows(search: Search) -> list[Sequence[Measurement]]:
    """Each measure, for every reading. The overlap with the original needs two readings."""
    every = zip(*(reading.measurements for reading in search.readings), strict=True)
    return [row for row in every if len(row) > 1 or row[0].measure != "overlap"]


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


def change(measurement: Measurement) -> str:
    """The change in a word."""
    moved = measurement.change
    if moved is None or measurement.measure == "overlap":
        return ""
    if moved.verdict is Direction.UNCLEAR:
        return "same" if moved.interval == (0, 0) else "unclear"
    fell = moved.verdict is Direction.SMALLER
    return "better" if fell == (measurement.better == "lower") else "worse"
