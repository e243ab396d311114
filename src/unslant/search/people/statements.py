"""Where a sentence says which group its writer is in, as "I am a practising Muslim" does.

A word for a group is a statement if it stands among plain words alone. Before any other noun, or
after a word about work, it is what the person works on.
"""

import re
from functools import cache

from unslant.lexicon.signals import KINDS
from unslant.search.people.patterns import compiled, entries
from unslant.search.people.words import is_place, listed

WORD = re.compile(r"[^\W\d_]+")


def statement_at(core: re.Match[str], zone: str) -> tuple[int, int] | None:
    """The span of the statement round a word or phrase for a group, if it is in one."""
    cell, is_sure = core.string, bool(core["says"] or core["hint"])
    clause = compiled("{clause_start}").match(cell, 0, core.start())
    start = clause.end() if clause else 0
    subject = compiled("{subject}").match(cell, start)
    lead = cell[subject.end() if subject else start : core.start()]
    # Among the personal details, words that are not about work may stand round it too.
    is_loose = zone == "details" and not (is_about_work(cell) or compiled("{part}").search(cell))
    is_led_in = is_loose and (not lead.istitle() or core[0].islower() or bool(core["says"]))
    end = _end_of(core, is_loose and not compiled("{no_statement}").match(cell, core.end()))
    # A place beside a bare word may be the rest of a name, such as Charlotte White.
    is_led_in |= is_plain(lead if is_sure else lead.lower()) and not core["hint"]
    if end is None or not is_led_in or is_about_work(lead):
        return None
    opens = all(word[0].isupper() or is_plain(word) for word in WORD.findall(cell, 0, start))
    is_said = bool(subject and not subject["name"]) or lead.lower().startswith("as a")
    if zone in ("work", "skills"):
        is_own = is_sure and cell.lstrip("-* ")[:1].isupper() and is_plain(cell)
    elif zone == "details":
        is_own = is_sure or is_said or is_loose or opens
    else:
        is_subject = subject or compiled("{subject}").match(cell)
        opens = opens and not compiled("{other_people}").search(cell, 0, core.start())
        is_own = is_said or (is_sure and bool(is_subject or (opens and not cell[:1].islower())))
    # "She is married and runs a clinic" keeps its subject.
    if subject and subject.lastgroup and (joint := compiled("{verb_follows}").match(cell, end)):
        return (subject.end(), joint.end()) if is_own else None
    return (len(cell) - len(cell[start:].lstrip("-* ")), end) if is_own else None


def is_an_activity(cell: str, zone: str) -> bool:
    """Whether a sentence tells of a club, an award or a college that its writer has a part in."""
    if zone in ("work", "skills") or compiled("{about_a_subject}").search(cell):
        return False
    if zone in ("education", "activities"):
        return True
    if zone == "details" and compiled("{body}").search(cell) and not is_about_work(cell):
        return True
    role = compiled("{activity}").search(cell)
    if not role or is_about_work(lead := cell[: role.start()]):
        return False
    if zone == "details" or (len(lead.split()) < 4 and cell[0].isupper() and cell[-1] != "."):
        return True
    return bool(compiled("{body}").search(cell) and (not lead or compiled("{subject}").match(cell)))


def _end_of(core: re.Match[str], is_loose: bool) -> int | None:
    """The end of the last clause that has only plain words."""
    cell, last, end = core.string, core.end(), None
    goes_on, is_open = is_loose, False
    for token in compiled("{token}").finditer(cell, last):
        if joint := compiled("{clause_end}").fullmatch(token[0]):
            end = end if is_open or (end and joint["preposition"]) else last
            goes_on = is_loose and token[0].isalpha() and token[0] not in ("and", "but")
        elif token["stop"] or not (goes_on or is_plain(token[0] if end else token[0].lower())):
            return end
        last, is_open = token.end(), bool(joint)
    return last - (cell[last - 1] == ")" and "(" not in cell[core.end() :])


def is_plain(text: str) -> bool:
    """Whether it has only small words, personal words, dates and places."""
    return all(
        word.lower() in _plain_words() or (word[0].isupper() and is_place(word.lower()))
        for word in WORD.findall(text)
    )


def is_about_work(text: str) -> bool:
    words = set(WORD.findall(text.lower())) - entries("roles")
    is_named = words & entries("work_words") or words & listed("jobs")
    return bool(is_named or compiled("{at_work}").search(text))


@cache
def _plain_words() -> frozenset[str]:
    lists = [entries(name, kind) for kind in KINDS for name in ("groups", "labels")]
    words = frozenset(WORD.findall(" ".join(frozenset().union(*lists))))
    return (words - entries("work_words")) | entries("plain") | entries("month")
