"""Who a document is about.

A CV says so in several places that agree. So each run of words that could be a name gets points for
its words, for where it stands, and for being spelled by an address, the file's name or the name
that the user gave. The best run is the person, if it has enough. A capitalised word among skills
gets no points for its place, and so is nobody.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from unslant.search.people import context
from unslant.search.people.layout import Layout
from unslant.search.people.name import is_particle
from unslant.search.people.plain import UNSPACED, key_of
from unslant.search.people.runs import Word, runs_in
from unslant.search.people.words import (
    is_mostly_a_word,
    is_phrase,
    is_place,
    is_thing,
    is_title,
    listed,
    starts_with_surname,
)

_ENOUGH = 5.0
SURE = 7.0

_ENDS_THE_LINE = re.compile(r"[ \t*]*(?:[\r\n]|\Z|(?<= )[|(])")
_MARK = re.compile(r"(?::|\b[MDP][a-z]{1,3}\.?|ly,|ds,)[\s-]*\Z")
_MID_SENTENCE = re.compile(r"[a-z,;] \Z")
_CUE = re.compile(r"(?i)(?:\b(?:of|to|by|is|am|I,|o|cv)|vitae|resume|name) \Z")
_BETWEEN_SCRIPTS = re.compile(r"[\s(/]{1,6}")
_SOMEONE_ELSE = re.compile(
    r"(?i)(?:\b(?:report\w* (?:directly )?to|(?:supervised|mentored|advised) by|[sdw]/o:?"
    r"|(?:son|daughter|wife) of|(?:guidance|supervision) of)) \Z"
)


@dataclass(frozen=True)
class Candidate:
    start: int
    """Where its title starts, if it has one."""
    name_start: int
    end: int
    keys: frozenset[str]
    score: float
    """As the person that the document is about."""
    label: str
    """That of a field for that person's name, or for a part of it."""
    is_someone: bool
    """Whether it is surely a person's name, even if another person's."""


def find_people(text: str, handles: Sequence[str]) -> tuple[list[Candidate], list[Candidate]]:
    """The names of the document's own person, the best first, and those of other people.

    The text is plain, with its addresses blotted out. `handles` are keys that may spell the name.
    """
    layout = Layout(text)
    found = [
        each
        for run in runs_in(text, handles, layout.opening)
        for each in _best_in(run, layout, handles)
    ]
    best = max(found, key=lambda candidate: candidate.score, default=None)
    own = []
    if best and best.score >= _ENOUGH:
        own = [best, *(each for each in found if each is not best and _is_same(each, best, text))]
    others = [each for each in found if each.is_someone and each not in own[:20]]
    return own[:20], others


def _is_same(candidate: Candidate, best: Candidate, text: str) -> bool:
    """Whether it is a fuller form of the best, a field's part of it, or it in another script."""
    if candidate.keys > best.keys:
        return candidate.score >= (_ENOUGH if len(best.keys) > 1 else 3)
    first, second = sorted((candidate, best), key=lambda each: each.start)
    is_beside = _BETWEEN_SCRIPTS.fullmatch(text, first.end, second.start)
    if is_beside and text[first.name_start].isascii() != text[second.name_start].isascii():
        is_whole = len(candidate.keys) > 1 or starts_with_surname(text[candidate.start])
        return is_whole and ("(" in is_beside[0] or text[candidate.start] >= "\u0370")
    is_near = candidate.label and candidate.start - best.start < 100
    return candidate.label in listed("part_labels") or bool(is_near)


def _is_worth_scoring(run: list[Word], layout: Layout) -> bool:
    """Most runs are products and towns in mid-sentence, which could never get enough points."""
    start, lead = run[0].start, layout.text[max(0, run[0].start - 9) : run[0].start]
    if max(word.best for word in run) <= 0:
        return False
    if start < layout.opening or _MARK.search(lead):
        return True
    if sum(word.best >= 1 or len(word.key) == 1 for word in run) < 2:
        return False
    is_set_apart = not _MID_SENTENCE.search(lead) or bool(_CUE.search(lead))
    return is_set_apart or any(word.is_spelled for word in run)


def _best_in(run: list[Word], layout: Layout, handles: Sequence[str]) -> Iterator[Candidate]:
    """The best span of a run, and then the best of what is left on either side."""
    if not _is_worth_scoring(run, layout):
        return
    spans = [
        (candidate, first, last)
        for first in range(len(run))
        for last in range(first, len(run))
        if (candidate := _candidate(run[first : last + 1], layout, handles))
    ]
    while spans:
        best, first, last = max(spans, key=lambda span: (span[0].is_someone, span[0].score))
        yield best
        spans = [span for span in spans if span[2] < first or span[1] > last]


def _candidate(span: list[Word], layout: Layout, handles: Sequence[str]) -> Candidate | None:
    text, start, end = layout.text, span[0].start, span[-1].end
    words = _full_words(span)
    if not words or is_title(span[0].key):
        return None
    is_slight = len(span) == 1 or sum(word.best for word in words) < 1.75
    if is_slight and start >= layout.opening and not _MARK.search(text, max(0, start - 9), start):
        return None
    place = layout.place_at(start)
    is_alone = place.opens and context.closes_a_cell(text, end)
    if not _holds_together(text, span, is_alone and place.is_prominent):
        return None
    # A small letter at either end is an initial only in a heading that stands alone.
    has_small_end = any(len(w.key) == 1 and w.written.islower() for w in (span[0], span[-1]))
    if has_small_end and not (is_alone and place.is_first):
        return None
    is_placed = is_alone or (place.opens and place.is_prominent)
    if not is_placed and min(word.best for word in words) < 1:
        return None
    agreement = _agreement(words, span, handles)
    phrase = "".join(word.key for word in span) if len(span) > 1 else ""
    # Many towns are named after people, so a heading outweighs the list of places.
    is_namesake = place.is_first and span[0].given == 2 and phrase not in listed("terms")
    if is_phrase(phrase) and agreement < 4 and not place.label and not is_namesake:
        return None
    small = [word for word in words if word.written.islower()]
    is_all_small = is_alone and len(small) == len(words)
    if not (is_all_small or all(word.is_spelled or word.best == 2 for word in small)):
        return None
    if _names_a_thing(text, span, place.title_start, is_heading=place.is_first or agreement > 2):
        return None
    score = _words_score(words, len(span) - len(words), is_alone or (place.opens and agreement < 4))
    is_titled = place.title_start < start and (score >= 1 or context.acts(text, end, surely=True))
    is_other = place.is_for_others or _SOMEONE_ELSE.search(context.before(text, place.title_start))
    is_someone = bool(is_other) and len(words) > 1 and score >= (2 if place.label else 3.5)
    if is_titled and not is_someone:
        # Many colleges are named after a Dr or a Prof, so such a title needs a sentence round it.
        is_everyday = key_of(text[place.title_start : start]) in listed("everyday_titles")
        is_in_prose = context.word_before(text, place.title_start).islower()
        is_someone = bool(is_other) or is_everyday or is_in_prose or context.acts(text, end)
    if len(span) == 1:
        is_marked = is_alone or is_titled or place.label
        score -= (not is_marked) + 1.5 * (words[0].best < 1 and not place.label)
    score += layout.points(start, end, is_alone=is_alone, is_titled=is_titled, words=len(span))
    score += agreement - 6 * bool(is_other) - 0.5 * bool(small)
    keys = frozenset(word.key for word in words)
    label = place.label if score >= 3.5 and not is_other else ""
    is_someone = is_someone and not small and span[-1].key not in listed("bodies")
    return Candidate(place.title_start, start, end, keys, score, label, is_someone)


def _full_words(span: list[Word]) -> list[Word]:
    """Less initials and particles. None if the span starts or ends as no name does."""
    last = span[-1]
    if is_particle(last.key) and last.written.islower():
        return []
    words = [word for word in span if len(word.key) > 1 or UNSPACED.match(word.key)]
    inner = [word for word in words[:-1] if not is_particle(word.key)]
    # Le, Ben and Das are names too.
    return (inner or [word for word in words[:-1] if word.best > 0][:1]) + words[-1:]


def _holds_together(text: str, span: list[Word], is_heading: bool) -> bool:
    """Only a heading's name runs over a comma or a line break, and never into a town or a job."""
    if any(word.key >= "\u3040" and text.startswith(":", word.end) for word in span):
        return False
    for word in span[2:]:
        is_other = word.written.isupper() and 1 < len(word.key) < 5 and span[1].written.istitle()
        is_other |= word.key in listed("jobs") or text.startswith(":", word.end)
        is_other |= is_thing(word.key) and word.best < 1
        # After a whole name, an unknown word before a job is a part of it: Murex Consultant.
        if span[0].best + span[1].best >= 3 and word is span[-1]:
            is_other |= not listed("jobs").isdisjoint(context.capitalised_after(text, word.end)[:1])
        if is_other and word.best < 1.5 and not (word.is_spelled or is_particle(word.key)):
            return False
    breaks = [number for number, word in enumerate(span) if number and word.is_loose]
    if not breaks:
        return True
    left, rest = span[: breaks[0]], span[breaks[0] :]
    is_a_town = len(rest) > 1 and is_phrase("".join(word.key for word in rest))
    if not is_heading or len(rest[0].key) == 1 or is_a_town:
        return False
    if len(left) > 1 and any(word.key == rest[0].key for word in left):
        return False
    has_comma = text[left[-1].end] == ","
    for word in (word for word in rest if len(word.key) > 3 and not word.is_spelled):
        is_given = has_comma and word.given > 0 and not is_place(word.key)
        if word.best < (1.5 if is_thing(word.key) and not is_given else 0.25):
            return False
    if all(word.is_spelled or is_particle(word.key) for word in rest):
        return True
    if len(breaks) > 1 or not _ENDS_THE_LINE.match(text, span[-1].end):
        return False
    # Given names may stand above the surnames, or after them and a comma.
    given = rest if has_comma else left
    is_one_word = sum(not is_particle(word.key) for word in left) <= 1
    if is_one_word:
        return has_comma or len(rest) == 1 or left[-1].best >= 1.5
    if not has_comma and left[0].written.isupper() != rest[-1].written.isupper():
        return False
    margin = 0 if has_comma or left[0].written.isupper() else 0.25
    are_given = all(word.given >= max(1.5, word.surname + margin) for word in given)
    return are_given and rest[-1].best >= 1.5


def _names_a_thing(text: str, span: list[Word], start: int, *, is_heading: bool) -> bool:
    following = context.capitalised_after(text, span[-1].end)
    # Hall and Park end people's names too, but Group and Capital hardly ever do.
    if len(span) > 1 and span[-1].key in listed("bodies") and span[-1].surname < 0:
        return True
    # A heading may run on into a job's title: Ana Cruz Medical Assistant.
    is_long = len(following) > 2 or not listed("jobs").isdisjoint(following)
    runs_on = is_heading and len(span) > 1 and is_long
    if not runs_on and not listed("bodies").isdisjoint(following[: 1 if is_heading else 4]):
        return True
    is_owner = following and text[span[-1].end] == "'" and following[0] not in listed("preambles")
    return (
        bool(is_owner)
        or context.word_before(text, start).lower() in listed("before_things")
        or (key_of(text[start : span[-1].end]) in listed("terms") and start < span[0].start)
    )


def _words_score(words: list[Word], initials: int, may_go_on: bool) -> float:
    """Up to 4 for a given name and a surname, and a little for or against each further word."""
    if len(words) == 1:
        return words[0].best + 0.75 * bool(initials)
    first, *rest = words
    # In many countries the surname comes first.
    pair, second = max(
        (max(first.given + word.surname, first.surname + word.given - 0.25), number)
        for number, word in enumerate(rest)
    )
    score = pair + 0.25 * bool(initials)
    for word in rest[:second] + rest[second + 1 :]:
        score += 0.4 * (word.best - (0.9 if may_go_on else 1.6)) + word.is_spelled * 0.5
    if all(is_mostly_a_word(word.key) or is_thing(word.key) for word in words):
        score -= first.given < 1
    if first.key in listed("before_things") and not first.is_spelled:
        score -= 1.5
    return score


def _agreement(words: list[Word], span: list[Word], handles: Sequence[str]) -> float:
    """4 if a handle spells two of the words, or one and an initial. 2 if it spells one."""
    keys = [word.key for word in words if word.is_spelled]
    initials = {word.key[0] for word in span}
    best = 0.0
    for handle in handles if keys else ():
        inside = [key for key in keys if key in handle]
        pairs = pairwise([*inside, *inside[:1]]) if len(set(inside)) > 1 else ()
        if any(a + b in handle or b + a in handle or min(len(a), len(b)) > 2 for a, b in pairs):
            return 4
        for key in (key for key in inside if len(key) > 2):
            rest = handle.replace(key, "", 1)
            if 0 < len(rest) < 3 and len(span) > 1 and set(rest) <= initials:
                return 4
            if not is_thing(key) and (len(key) > 3 or not rest):
                best = 2
    return best
