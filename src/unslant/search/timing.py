"""How long an audit will take, and keeping it to `--minutes`."""

import math
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import partial
from time import monotonic
from typing import TypeVar

from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats
from unslant.core.progress import note

FEWEST_REWRITTEN = 10
PLANNED_SHARE = 0.8
"""Only this share of the time is planned, since estimates are rough."""
_GRACE_SECONDS = 20
_Item = TypeVar("_Item")


class OutOfTime(UnslantError):
    """Not even the smallest audit fits the limit."""


class Clock:
    def __init__(self, minutes: float | None) -> None:
        if minutes is not None and not minutes > 0:
            raise UnslantError(f"Nothing can be done in {minutes} minutes. Give more than 0.")
        self.minutes, self.end = minutes, monotonic() + 60 * (minutes or math.inf)
        self.is_strict = True
        """If not, the smallest audit is finished however long it takes."""

    @property
    def left(self) -> float:
        return self.end - monotonic()

    def share(self, share: float) -> "Clock":
        """A strict clock for a part of the work, which may take this share of what is left."""
        part = copy(self)
        part.end, part.is_strict = monotonic() + share * self.left, True
        return part

    def check(self, needed: float = 0) -> None:
        """Stop, if work of `needed` seconds would end well past the limit."""
        if self.is_strict and needed > self.left + _GRACE_SECONDS:
            need = f" It takes {duration(needed)}." if needed else ""
            raise OutOfTime(
                f"Not even the smallest audit of this search fits in --minutes {self.minutes:g}."
                f"{need} Allow more, or give fewer documents or queries."
            )

    def plan(self, cost: Floats, rounds: int, controls: int, further: int, rewritten: int) -> int:
        """Say what the work will take, and return how many documents there is time to rewrite.

        `cost` is as `Searcher.cost` gives it. The `further` rounds are the first thing to be
        left out, and then the control.
        """
        self.end = max(self.end, monotonic())  # Loading a model may have taken all the time.
        once, fixed, scaled = map(float, cost)
        whole = once + (rounds + controls) * (fixed + scaled)
        spare = PLANNED_SHARE * self.left - once - rounds * fixed
        if spare < rounds * scaled:
            affordable = int(rewritten * max(0, spare) / (rounds * scaled)) if scaled else rewritten
            fewer = min(rewritten, max(FEWEST_REWRITTEN, affordable))
            self.check(once + rounds * (fixed + scaled * fewer / rewritten))
            rewritten = fewer
        cut = f" It is cut to fit --minutes {self.minutes or 0:g}." if whole > self.left else ""
        more = further * (fixed + scaled)
        hint = " --minutes sets a limit." if whole + more > 120 and not self.minutes else ""
        rest = f", and {duration(more)} more if no answer settles early" if more > 60 else ""
        note(f"The audit should take {duration(whole)}{rest}.{cut}{hint}")
        return rewritten


def seconds_of(work: Callable[[], object]) -> float:
    start = monotonic()
    work()
    return monotonic() - start


def timed(work: Callable[[_Item], object], items: Iterable[_Item]) -> Iterator[float]:
    return (seconds_of(partial(work, item)) for item in items)


def duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3600), ("minutes", 60), ("seconds", 1)):
        if seconds >= max(5, 1.5 * size):
            return f"about {seconds / size:,.0f} {unit}"
    return "a few seconds"
