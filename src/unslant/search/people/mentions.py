"""Where a text names a person whom we know, as against using the same word for something else."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations

from unslant.search.people import context
from unslant.search.people.name import Name, is_particle
from unslant.search.people.plain import PIECE, UNSPACED, key_of
from unslant.search.people.words import (
    is_listed_name,
    is_mostly_a_word,
    is_ordinary,
    is_place,
    is_rare,
    is_thing,
    listed,
    name_scores,
    nicknames_of,
)

_STRETCH = 300
_NEXT_PIECE = re.compile(rf"(-?[ \t]*\r?\n|[ '-]?)({PIECE.pattern})")
_MIDDLE = r"""(?:[A-Z]\.?|[A-Z][A-Za-z]+|[a-z]{1,5}|["\u201c'(][A-Za-z]+["\u201d')])"""
_BETWEEN = re.compile(rf"""[ \t"\u201c\u201d()\u30fb-]*|[._]|,\s*|-?\s+|(?: {_MIDDLE}){{1,3}}\s+""")
_INITIALS_BEFORE = re.compile(r"(?<![\w.'/-])((?:[A-Z](?:\.[ -]?| )){1,3}|[A-Z]{1,2} ?)\Z")
_INITIALS_AFTER = re.compile(r"(,?) ([A-Z](?:\.?[ -]?[A-Z]\b){0,2})(?![\w+#'/&-])(\.?)")
_TAIL = re.compile(r"(?:-[A-Z][a-z]+)?(?:,? (?:[JS][Rr]\b\.?|III?\b(?! \w)))?")
_IN_A_FOOTER = re.compile(r"(?i)[ \t,|\u2013-]*(?:(?:page|resume|cv)\b|\d\d?[ \t]*(?:[\r\n]|\Z))")
_LISTED_BEFORE = re.compile(r"(?:[,;/|&•·*]|\s[\u2013-]| and| or)[ \t]*\Z")
_LISTED_AFTER = re.compile(r"[ \t]*(?:[,;:/|()&•·\r\n\d]|\.?\s*\Z|\.\s|and |or |[\u2013-] )")
_BEFORE_AN_ITEM = re.compile(r" ?[,;/|\u2013-] ?[A-Z]")
_BEFORE_A_LINE = re.compile(r"[ \t\r]*\n\s{0,20}\w")
_BEFORE_A_STATE = re.compile(r", (?:[A-Z]{2}\b|\w+ Pradesh)")
_JOINED_BEFORE = re.compile(r"[^\W\d_]'?\Z")
_JOINED_AFTER = re.compile(r"'t\b|-[a-z]")


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    form: str
    """full, inverted, initialled, cited, given, surname, relative or address."""
    title: str = ""
    """As it is written, with what parts it from the name. It is inside the span."""


@dataclass(frozen=True)
class _Word:
    start: int
    end: int
    key: str
    role: str
    """given, surname, nickname, or joined for several words with nothing between them."""


def mentions_of(name: Name, text: str, *, inflects: bool = False) -> Iterator[Mention]:
    """In a plain text with no addresses. Where the language `inflects`, endings may differ."""
    is_first = True
    for run in _runs(name, text, inflects):
        # "Swift, Julia" may be a heading, or two skills.
        is_loose = re.search(r"[,\n]", text[run[0].start : run[-1].end])
        if is_loose and all(is_thing(word.key) or is_mostly_a_word(word.key) for word in run):
            is_heading = is_first and context.opens_a_line(text, run[0].start)
            is_heading = is_heading or _is_labelled(text, run[0].start)
            runs = [run] if is_heading else [[word] for word in run]
        else:
            runs = [run]
        for mention in filter(None, (_mention(name, text, each) for each in runs)):
            is_first = False
            start = context.title_start(text, mention.start)
            yield replace(mention, start=start, title=text[start : mention.start])


def _roles(name: Name) -> dict[str, str]:
    keys = name.keys
    roles = {short: "nickname" for word in name.given for short in nicknames_of(key_of(word))}
    joined = ["".join(keys), *map("".join, permutations(keys[:6], 2))]
    joined += [first[0] + second for first, second in permutations(keys[:6], 2) if len(second) > 3]
    for key in joined:
        if not (is_ordinary(key) or is_thing(key) or is_listed_name(key)):
            roles[key] = "joined"
    surnames = set(map(key_of, name.surname))
    return roles | {key: "surname" if key in surnames else "given" for key in keys}


def _pieces_near(text: str, keys: list[str]) -> Iterator[re.Match[str]]:
    """Only a stretch of text that has the start or the end of a key is worth a closer look."""
    signs = {sign for key in keys for sign in (key[:3], key[-3:])}
    for start in range(0, len(text), _STRETCH):
        first = max(0, start - 40)
        around = text[first : start + _STRETCH + 40].casefold()
        if not start or any(sign in around for sign in signs):
            pieces = PIECE.finditer(text, first, start + _STRETCH + 40)
            yield from (piece for piece in pieces if start <= piece.start() < start + _STRETCH)


def _words(name: Name, text: str, inflects: bool) -> Iterator[_Word]:
    """Each word of the name, even if a space, a hyphen or a line break has come into it."""
    roles = _roles(name)
    starts = {key[:end] for key in name.keys for end in range(1, len(key))}
    stems = {key[:-1]: key for key in name.keys if inflects and len(key) > 4}
    done = 0
    for piece in _pieces_near(text, [*name.keys, *(k for k in roles if roles[k] == "nickname")]):
        key = piece[0].casefold()
        if stems and key not in roles and piece[0].istitle():
            key = next((stems[key[:-n]] for n in range(1, 5) if key[:-n] in stems), key)
        if (key not in roles and key not in starts) or piece.start() < done:
            continue
        end = piece.end()
        found = _Word(piece.start(), end, key, roles[key]) if key in roles else None
        while key in starts and (following := _NEXT_PIECE.match(text, end, end + 60)):
            key, end = key + following[2].casefold(), following.end()
            if roles.get(key) in ("given", "surname"):
                found = _Word(piece.start(), end, key, roles[key])
        if found:
            done = found.end
            yield found


def _runs(name: Name, text: str, inflects: bool) -> Iterator[list[_Word]]:
    """Words of the name that stand together. None comes more often than it does in the name."""
    run: list[_Word] = []
    keys = name.keys
    for word in _words(name, text, inflects):
        is_repeated = sum(each.key == word.key for each in run) >= max(1, keys.count(word.key))
        if run and (is_repeated or not _are_together(text, run[-1], word)):
            yield run
            run = []
        run.append(word)
    if run:
        yield run


def _are_together(text: str, first: _Word, second: _Word) -> bool:
    if second.start - first.end > 60 or not _BETWEEN.fullmatch(text, first.end, second.start):
        return False
    between = text[first.end : second.start]
    is_unlike = text[first.start].islower() != text[second.start].islower()
    is_a_word = is_unlike and is_mostly_a_word(second.key) and not is_particle(first.key)
    if re.search(r"[,\n]", between) and (is_a_word or "nickname" in (first.role, second.role)):
        return False
    middle = [word for word in between.split() if word.isalpha() and len(word) > 1]
    return all(
        is_particle(word) or (word[0].isupper() and max(name_scores(word.lower())) > 0)
        for word in middle
    )


def _mention(name: Name, text: str, run: list[_Word]) -> Mention | None:
    inner = listed("particles").intersection(name.keys[:-1])
    while len(run) > 1 and text[run[-1].start : run[-1].end] in inner:
        run = run[:-1]
    start, end = run[0].start, run[-1].end
    written, roles = text[start:end], {word.role for word in run}
    is_dotted = len(run) > 1 and re.fullmatch(r"[^\s]*[._][^\s]*", written)
    if is_dotted or (roles == {"joined"} and written.islower()):
        return Mention(start, end, "address")
    if len(run) == 1 and "joined" not in roles:
        return _with_initials(name, text, run[0]) or _alone(name, text, run[0])
    is_a_phrase = written.islower() and all(is_mostly_a_word(word.key) for word in run)
    is_alone = context.opens_a_cell(text, start) and context.closes_a_cell(text, end)
    only_particles = all(is_particle(word.key) for word in run) and len(run) < len(name.keys)
    if (is_a_phrase and not is_alone) or only_particles:
        return None
    if len(roles) == 1 and "joined" not in roles and name.given and name.surname:
        is_other = key_of(written) in listed("terms") or is_place(key_of(written))
        whole = _Word(start, end, key_of(written), roles.pop().replace("nickname", "given"))
        mention = _with_initials(name, text, whole) or Mention(start, end, whole.role)
        return None if is_other else mention
    if (lead := _initials_before(text, start)) and _has_initial(name, lead[0]):
        start -= len(lead)
    after = _INITIALS_AFTER.match(text, end)
    is_inverted = "," in written
    if after and not after[1] and (is_inverted or _has_initial(name, after[2][0])):
        end = after.end()
    tail = _TAIL.match(text, end)
    return Mention(start, tail.end() if tail else end, "inverted" if is_inverted else "full")


def _initials_before(text: str, start: int) -> str:
    match = _INITIALS_BEFORE.search(text, max(0, start - 10), start)
    return match[0] if match else ""


def _has_initial(name: Name, letter: str) -> bool:
    return letter in map(str.upper, name.given + name.surname)


def _with_initials(name: Name, text: str, word: _Word) -> Mention | None:
    """As in A. Cruz, Cruz, A., Ana C. and Revathi M."""
    lead, after = _initials_before(text, word.start), _INITIALS_AFTER.match(text, word.end)
    others = [each for each in name.given + name.surname if key_of(each) != word.key]
    letters = {each[0].upper() for each in others}
    is_surname = word.role == "surname"
    if text[word.start].islower() or word.role == "nickname":
        return None
    # With no dot, a capital may be a word: A Swift app, Ruby C bindings.
    is_plain = not (is_thing(word.key) or is_mostly_a_word(word.key))
    if lead and _has_initial(name, lead[0]):
        return Mention(word.start - len(lead), word.end, "initialled" if is_surname else "full")
    if lead and is_surname and lead[0] in letters and ("." in lead or is_plain):
        return Mention(word.start - len(lead), word.end, "initialled")
    if not after or after[2][0] not in letters:
        return None
    if is_surname and (after[3] or (is_plain and not after[1])):
        return Mention(word.start, after.end(), "cited")
    if not after[1] and (after[3] or is_plain or _has_initial(name, after[2][0])):
        return Mention(word.start, after.end(), "full")
    return None


def _alone(name: Name, text: str, word: _Word) -> Mention | None:
    previous = context.word_before(text, word.start)
    is_titled = context.title_start(text, word.start) < word.start
    if word.role == "surname" and not is_titled and _is_a_relative(text, word, previous):
        return Mention(word.start - len(previous) - 1, word.end, "relative")
    if not _is_the_person(text, word, previous, is_titled):
        return None
    # In "Mr. García", a word that does not come last is the surname.
    is_given = word.role != "surname" and not (is_titled and name.surname)
    return Mention(word.start, word.end, "given" if is_given else "surname")


def _is_a_relative(text: str, word: _Word, previous: str) -> bool:
    """Someone with the same surname, which would give the person's away."""
    key = previous.lower()
    if not (previous[:1].isupper() and text[word.start].isupper()) or is_thing(key + word.key):
        return False
    is_given = name_scores(key)[0] >= (1 if is_rare(word.key) else 1.5) and not is_thing(key)
    outside = context.word_before(text, word.start - len(previous) - 1).lower()
    is_a_body = context.capitalised_after(text, word.end) or outside in listed("before_things")
    return is_given and not is_a_body


def _is_labelled(text: str, start: int) -> bool:
    label, _ = context.label_before(text, start)
    return bool(label) and label not in listed("other_labels")


def _is_the_person(text: str, word: _Word, previous: str, is_titled: bool) -> bool:
    """Whether one word of the name, with none of the others beside it, is the person."""
    start, end, key = word.start, word.end, word.key
    written, following = text[start:end], context.capitalised_after(text, end)
    if UNSPACED.match(written):
        return len(written) > 1 or text.startswith(("先生", "女士", "小姐", "さん"), end)
    is_joined = _JOINED_BEFORE.search(text, max(0, start - 2), start)
    is_inside = is_joined or text[end : end + 1].isalpha()
    is_elsewhere = is_listed_name(key) and (following or _BEFORE_A_STATE.match(text, end))
    if is_rare(key) and word.role != "nickname" and not is_elsewhere:
        return not is_inside or len(key) > 5
    if is_inside or _JOINED_AFTER.match(text, end):
        return False
    if is_titled or _is_labelled(text, start):
        return listed("bodies").isdisjoint(following)
    if not context.before(text, start).strip(" \t\r\n#*") and context.closes_a_cell(text, end):
        return True
    is_doubtful = key in listed("grammar", "terms", "jobs") or word.role == "nickname"
    is_doubtful |= is_particle(key) and key not in listed("mostly_names")
    if written.islower():
        is_all_small = text[max(0, start - 80) : end + 80].islower()
        return is_all_small and not (is_doubtful or is_place(key) or is_mostly_a_word(key))
    if context.opens_a_cell(text, start) and (footer := _IN_A_FOOTER.match(text, end)):
        return bool(key_of(footer[0])) or not is_doubtful
    if key in ("he", "her", "an", "do", "so", "my") or following or text.startswith(" &", end):
        return False
    is_cued = context.follows_a_cue(text, start) or previous.lower() in listed("before_people")
    if is_cued or text.endswith(("ask for ", "Ask for "), 0, start):
        return True
    return _is_the_person_in_a_sentence(text, word, previous, is_doubtful)


def _is_the_person_in_a_sentence(text: str, word: _Word, previous: str, is_doubtful: bool) -> bool:
    """A word that `is_doubtful` is the person only if it does or has something."""
    start, end, key, lead = word.start, word.end, word.key, previous.lower()
    is_possessive = bool(re.match(r"'s [a-z]", text[end : end + 4]))
    if lead in listed("before_things"):
        return is_possessive and lead in ("in", "on") and not is_thing(key)
    if previous[:1].isupper() and lead in listed("jobs"):
        # Nurse Price is a person, but Head Cook is a job and "Teacher May 2019" has a date.
        return not is_thing(key) and not re.match(r",? \d", text[end : end + 3])
    if previous[:1].isupper() and lead not in listed("openers"):
        return False
    if is_possessive or context.acts(text, end, surely=is_doubtful):
        return True
    opens, is_a_word = context.opens_a_sentence(text, start), is_mostly_a_word(key)
    if is_doubtful or is_place(key) or (is_a_word and (opens or text[start:end].isupper())):
        return False
    # A common surname on a line of its own, or after "for", is more often an employer.
    is_a_line = context.opens_a_line(text, start) and _BEFORE_A_LINE.match(text, end)
    is_common = is_listed_name(key) or is_thing(key) or is_ordinary(key)
    if word.role == "surname" and is_common and (is_a_line or lead in ("for", "joined")):
        return False
    is_listed = _LISTED_BEFORE.search(text, max(0, start - 12), start)
    return not (_LISTED_AFTER if is_listed else _BEFORE_AN_ITEM).match(text, end, end + 40)
