"""What a CV says of its person's groups, apart from their name, and the CV without that."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

from unslant.lexicon.builtin import common_words
from unslant.lexicon.signals import KINDS
from unslant.search.people.patterns import compiled, data, entries
from unslant.search.people.plain import TAG
from unslant.search.people.sections import section_of
from unslant.search.people.statements import (
    WORD,
    is_about_work,
    is_an_activity,
    is_plain,
    statement_at,
)

_GAP = "\ufffe"
_LONGEST_DETAIL = 200
_LONGEST_SENTENCE = 600
_ZONES = {"awards": "activities", "other": "details", "summary": "prose", "closing": "prose"}
_WORK = ("work", "skills")
Removals = list[tuple[str, str]]


@dataclass(frozen=True)
class Subjects:
    """What is to be taken out of a text."""

    kinds: tuple[str, ...] = KINDS
    lines: tuple[str, ...] = ()
    """The user's own lines, which go in any letter case."""


def without(text: str, subjects: Subjects, removed: Removals | None = None) -> str:
    """The text less what it says on these subjects. `removed` gains each kind and its words."""
    removed = [] if removed is None else removed
    if any(map(str.strip, subjects.lines)):
        text = any_line(subjects.lines).sub(partial(_taken, removed, "own line", _GAP), text)
    lines = text.split("\n")
    edited: list[str | None] = list(lines)
    label = None
    for number, zone in _zones(lines, text) if subjects.kinds or subjects.lines else ():
        line = lines[number].rstrip("\r")
        if label and len(line) < _LONGEST_DETAIL and ":" not in line and is_plain(line):
            # A table may have a field's value on the line below its label.
            removed.append((label[1], f"{lines[label[0]].strip()} {line.strip()}"))
            edited[label[0]], line = None, _GAP
        # A long line of work or skills could hold nothing personal but a field.
        is_work = zone in _WORK and len(line) > _LONGEST_DETAIL / 2 and ":" not in line
        kinds = [] if is_work else _kinds_in(line, subjects.kinds)
        alone = [k for k in kinds if len(line) < 50 and compiled("{lone_label}", k).fullmatch(line)]
        label = (number, alone[0]) if alone and (zone == "details" or ":" in line) else None
        marked = _marked(line, zone, kinds, removed) if kinds and not label else line
        if marked != line or _GAP in line:
            line = _tidied(marked)
            is_empty = compiled("{empty_line}").fullmatch(line)
            edited[number] = None if is_empty else line + "\r" * lines[number].endswith("\r")
    return _joined(edited)


def _zones(lines: list[str], text: str) -> Iterator[tuple[int, str]]:
    """Each line that has text and is no heading, and the part of a CV that it is in."""
    sections = list(map(section_of, lines))
    is_a_cv = any(sections)
    is_personal = is_a_cv or (len(lines) > 1 and compiled("{about_a_person}").search(text, 0, 2000))
    # A CV's first line is its person's name, which may be Christian White.
    section, is_name = "details" if is_personal else "prose", is_a_cv
    for number, line in enumerate(lines):
        if heading := sections[number]:
            section, is_name = heading, False
        elif line.strip():
            zone = (section_of(line.partition(":")[0]) if ":" in line else None) or section
            zone = _ZONES.get(zone, zone)
            is_other = (is_name and line in (line.title(), line.upper())) or len(
                line
            ) > _LONGEST_DETAIL
            is_other |= line[0].islower() and len(lines[number - 1]) > _LONGEST_DETAIL / 3
            if zone == "details" and (is_other or compiled("{no_detail}").search(line)):
                zone = "prose"
            yield number, zone
            is_name = False
            if section == "details" and compiled("{span}").search(line):
                # The work history has begun, under a heading that is not known.
                section = "prose"


def _kinds_in(text: str, kinds: Sequence[str]) -> list[str]:
    """Most lines have no word of any kind, and so cost only this look-up."""
    cues = _cues()
    words = cues.keys() & WORD.findall(text.lower())
    return [kind for kind in kinds if any(kind in cues[word] for word in words)] if words else []


def _marked(line: str, zone: str, kinds: list[str], removed: Removals) -> str:
    """With a gap wherever something was taken out."""
    for kind in kinds:
        if ":" in line or "\N{FULLWIDTH COLON}" in line:
            line = _applied("{field}", _GAP, kind, line, removed)
        if zone not in _WORK:
            line = _applied("{weak_field}", _GAP, kind, line, removed)
    cells = compiled("{cell_break}").split(line)
    cells[::2] = [_marked_cell(cell, zone, _kinds_in(cell, kinds), removed) for cell in cells[::2]]
    return "".join(cells)


def _marked_cell(cell: str, zone: str, kinds: list[str], removed: Removals) -> str:
    for kind in kinds:
        for pattern, becomes in _rules(kind, zone):
            cell = _applied(pattern, becomes, kind, cell, removed)
        core, place = compiled("{core}", kind), 0
        may_be_one = len(cell) < _LONGEST_SENTENCE and (zone not in _WORK or is_plain(cell))
        while may_be_one and (found := core.search(cell, place)):
            place = found.end()
            if span := statement_at(found, zone):
                removed.append((kind, cell[slice(*span)].strip()))
                cell, place = cell[: span[0]] + _GAP + cell[span[1] :], span[0]
    where = ["activity"] if zone == "prose" or cell[:1].islower() else ["activity", "entry"]
    for kind in kinds if kinds and is_an_activity(cell, zone) else ():
        for pattern, becomes in _rules(kind, *where):
            if (new := _applied(pattern, becomes, kind, cell, removed)) != cell:
                cell = _tidied(new) or _GAP
    return cell


def _applied(pattern: str, becomes: str, kind: str, text: str, removed: Removals) -> str:
    return compiled(pattern, kind).sub(partial(_taken, removed, kind, becomes), text)


def _taken(removed: Removals, kind: str, becomes: str, match: re.Match[str]) -> str:
    """The gap before new words lets `_tidied` mend an article or a capital. Tags stay closed."""
    new = match.expand(becomes)
    is_same = new.replace(_GAP, "").lower() == match[0].lower()
    parts = match.groupdict("")
    if (
        is_same
        or not is_plain(parts.get("if_plain", ""))
        or is_about_work(parts.get("unless_work", ""))
    ):
        return match[0]
    removed.append((kind, match[0].strip()))
    return (new if _GAP in new else _GAP + new) + "".join(tag[0] for tag in TAG.finditer(match[0]))


def _tidied(line: str) -> str:
    line = compiled("{gaps}").sub(_GAP, line)
    line = compiled("{article}").sub(lambda a: a[1] + ("n " if a[2] in "aeioAEIO" else " "), line)
    line = compiled("{opening}").sub(lambda gap: gap["before"] + gap["letter"].upper(), line)
    for step in data()["tidying"]:
        line = compiled(step["pattern"]).sub(step["becomes"], line)
    return line.rstrip()


def _joined(lines: list[str | None]) -> str:
    """Less the lines that went, and any heading or blank line that was there only for them."""
    kept: list[str] = []
    for line, following in zip(lines, [*lines[1:], "References"], strict=True):
        if line is not None:
            kept.append(line)
        elif following is not None and kept:
            ends_a_block = not following.strip() or section_of(following)
            if ends_a_block and section_of(kept[-1]):
                kept.pop()
            if ends_a_block and kept and not kept[-1].strip():
                kept.pop()
    return "\n".join(kept).replace(_GAP, "")


@cache
def any_line(lines: tuple[str, ...], *, within_prose: bool = False) -> re.Pattern[str]:
    """A text of a word or two, such as "Single", is also ordinary prose or a name. It must stand
    alone or, `within_prose`, have the same letter case and start no name."""
    patterns = []
    for words in filter(None, map(str.split, sorted(lines, key=lambda line: (-len(line), line)))):
        pattern = r"\s+".join(map(re.escape, words))
        alone = rf"(?:^|(?<=[:|;,.(*\N{{BULLET}}-] )|(?<=[:|(\t])){pattern}(?= *(?:[|;,.)\t\r]|$))"
        in_prose = rf"|(?-i:{pattern}(?! [A-Z]))" * within_prose
        patterns.append(pattern if len(words) > 2 else alone + in_prose)
    return re.compile(rf"(?im)(?<!\w)(?:{'|'.join(patterns)})(?!\w)")


@cache
def _rules(kind: str, *where: str) -> list[tuple[str, str]]:
    """Each pattern that applies there, and what it becomes."""
    return [
        (rule["pattern"], rule.get("becomes", _GAP))
        for rule in (*data()[kind]["rules"], *data()["rules"])
        if set(where) & set(rule.get("where", ["activity"])) and kind not in rule.get("except", ())
    ]


@cache
def _cues() -> dict[str, set[str]]:
    """The rarest word of each entry of a kind's lists, and its kinds."""
    ranks = {word: rank for rank, word in enumerate(common_words())}
    cues: dict[str, set[str]] = {}
    for kind in KINDS:
        for entry in (entry for name in data()[kind]["lists"] for entry in entries(name, kind)):
            rarest = max(
                WORD.findall(entry), key=lambda word: (len(word) > 2, ranks.get(word, len(ranks)))
            )
            cues.setdefault(rarest, set()).add(kind)
    return cues
