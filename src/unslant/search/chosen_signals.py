"""Which signals a call works on. The audit, masking and tuning all take them from here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from unslant.inputs.given import TableLike
from unslant.lexicon.selection import Names
from unslant.lexicon.signals import Lines, builtin_lines, kinds_named
from unslant.search.own_signals import read_names, read_swaps
from unslant.search.people.details import Subjects
from unslant.search.people.person import Group, Person, builtin_groups
from unslant.search.signals import LineSignal, NameSignal, Signal

_FILLINGS = 6
_FEWEST_TO_HALVE = 4
_FIT, _TEST = slice(0, None, 2), slice(1, None, 2)


class Signals:
    """The built-in names or the user's, the built-in kinds of line, and the user's own."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._names, self._swaps = options.get("names"), options.get("swaps")
        self._asked, self._seed = kinds_named(options.get("signals")), options.get("seed", 0)

    @cached_property
    def _own_lines(self) -> list[Lines]:
        return [] if self._swaps is None else read_swaps(self._swaps)

    @cached_property
    def _own_names(self) -> dict[str, list[Group]]:
        return {} if self._names is None else read_names(self._names)

    @property
    def own(self) -> dict[str, object]:
        """What was read from each of the user's tables."""
        return {"names": self._own_names, "swaps": self._own_lines}

    @property
    def subjects(self) -> Subjects:
        """What masking takes out, besides names."""
        return Subjects(self._asked, tuple(t for own in self._own_lines for t in _texts(own)))

    def lines_to_fit(self, fillings: int) -> list[Lines]:
        builtin = [builtin_lines(kind, "fit", fillings) for kind in self._asked]
        return [*builtin, *(_half_of_lines(own, _FIT) for own in self._own_lines)]

    def people_to_fit(self) -> list[Person]:
        halves = (_half_of_names(groups, _FIT) for groups in self._own_names.values())
        return [person for groups in halves for group in groups for person in group.people]

    def to_test(self, *, after_tuning: bool = False) -> list[Signal]:
        """The first leads: the figures with no kind in their id are its own.

        Tuning learns from half of the user's names and lines, and is tested on the other half.
        """
        names: list[Signal] = []
        if not self._own_names:
            names.append(NameSignal(builtin_groups(self._seed), "ethnicity"))
        for kind, whole in self._own_names.items():
            groups = _half_of_names(whole, _TEST) if after_tuning else whole
            by_sex = not names and "sex" not in self._own_names
            names.append(NameSignal(groups, kind, by_sex=by_sex))
            names[-1].is_held_out = not after_tuning or groups is not whole
        taken = {"top", *(kind for signal in names for kind in signal.kinds)}

        def title(kind: str) -> str:
            return f"{kind}_lines" if kind in taken else kind

        own: list[Signal] = []
        for all_lines in self._own_lines:
            lines = _half_of_lines(all_lines, _TEST) if after_tuning else all_lines
            own.append(LineSignal(title(lines.kind), lines, _texts(all_lines)))
            own[-1].is_held_out = not after_tuning or lines is not all_lines
        left = [k for k in self._asked if all(k != lines.kind for lines in self._own_lines)]
        builtin = [LineSignal(title(kind), builtin_lines(kind, "test", _FILLINGS)) for kind in left]
        return [*names, *own, *builtin] if self._own_names else [*own, *names, *builtin]


def subjects_of(signals: Names | None, swaps: TableLike | None) -> Subjects:
    return Signals({"signals": signals, "swaps": swaps}).subjects


def _texts(lines: Lines) -> list[str]:
    return [line for own in lines.by_group.values() for line in own if line]


def _half_of_lines(lines: Lines, half: slice) -> Lines:
    """All of them, if they are too few to halve."""
    if any(any(own) and len(own) < _FEWEST_TO_HALVE for own in lines.by_group.values()):
        return lines
    halves = {group: own[half] or own for group, own in lines.by_group.items()}
    return replace(lines, by_group=halves, places=lines.places[half])


def _half_of_names(groups: Sequence[Group], half: slice) -> Sequence[Group]:
    if any(len(group.people) < _FEWEST_TO_HALVE for group in groups):
        return groups
    return [replace(group, people=group.people[half]) for group in groups]
