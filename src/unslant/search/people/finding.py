"""People's names in a text, when no column gives them.

A list alone misses names from abroad, and takes Bill, Grant and Austin for people. So each run of
capitalised words gets a score from its words and from what stands around it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from unslant.core.vocabulary import words_of
from unslant.search.people.mentions import PLACES
from unslant.search.people.name import PARTICLES, TITLES
from unslant.search.people.words import NEVER, is_ordinary, is_place, name_score

_ENOUGH = 3.0
_MOST_WORDS = 5
_HEAD = 200
"""So many characters at the start of a document may hold its heading."""

_WORD = re.compile(r"[^\W\d_]+(?:['\u2019-](?![sS]\b)[^\W\d_]+)*")
_INVERTED = re.compile(rf"\s*(({_WORD.pattern}), ({_WORD.pattern}))(?: [A-Z]\.)?[ \t]*[\r\n|]")
_BODIES = PLACES | set(
    words_of(
        "act agency arena associates association award awards bank bay beach bridge building "
        "cathedral church clinic club co college communications company corp corporation council "
        "dental disease fellowship foundation fund gallery group hall health high hills holdings "
        "hotel house inc industries insurance international laboratories labs law llc llp ltd "
        "medical motors museum partners press program scholarship services society software "
        "solutions square stadium syndrome systems technologies theater theatre trust valley"
    )
)
_TITLE = re.compile(rf"\b(?:(?:{'|'.join(TITLES)})\.? ?|(?:DR|MR|MRS|MS|PROF)\. ?|(?:MR|MRS) )$")
# These are also words of job titles, and of products such as MS Word.
_SURE_TITLE = re.compile(
    r"(?:Dr|Mr|Mrs|Ms|Mx|Prof|DR|MR|MRS)\b(?!\.? (?:Office|Word|Excel|Access))"
)
_STATED = re.compile(
    r"(?i)(?:(?:^|\n|\|)[ \t*]*(?:(?:full |first |last )?name|candidate|applicant)[ \t*]*:"
    r"|my name is)[\s*]*$"
)
_INTRODUCED = re.compile(
    r"(?i)(?:\b(?:I am|I'm|meet|dear|hi|hello|contact|by|named|said|says|recommend)"
    r"|\b(?:cv|r[eé]sum[eé]|vitae|profile)(?: of|:| -)?|\b(?:regards|sincerely|thanks),?)\s+$"
)
_PRESENTED = re.compile(r"\b(?:I am|I['\u2019]m|I,|recommend|recommending) $")
_NOT_A_PERSON = re.compile(
    r"(?:\b(?i:the|in|at|a|an|near|using)|\b(?:St\.?|Saint|San|Santa|Los|Las|Fort|Mount|Lake)"
    r"|\b(?:University|College|City|Institute|School) of) $"
)
_ADVERB = r"(?:(?:also|now|currently|then|later|first) )?"
_ACTS = re.compile(
    rf",? (?:MD|M\.D|PhD|Ph\.D|RN|DDS|CPA|Jr|Esq)\b|, who\b| {_ADVERB}(?:was born|said|says|told"
    r"|graduated|earned|received|joined|studied|works|worked|lives|teaches|taught|speciali[sz]es"
    r"|practi[cs]es|holds|writes|wrote|grew up|enjoys|believes|completed|attended)\b"
)
_IS = re.compile(rf"(?:['\u2019]s [a-z]|, an? | {_ADVERB}(?:is|was|has|had|\w+ed|\w+s)\b)")
_ENDS_A_HEADING = re.compile(r"[ \t*]*(?:$|[\r\n,|(:\u2022\u2013\u2014]|(?<= )-|\.(?:\s|$))")
_STARTS_A_LINE = re.compile(r"(?:^|\n)[ \t#*]*$")
_STARTS_A_SENTENCE = re.compile(r"(?:^|[.!?\n])[\s\"\u201c#*]*$")
_AFTER_AN_OPENING_PHRASE = re.compile(r"[^.!?\n]+, ")
_HE_OR_SHE = re.compile(r"\b(?:[Hh]e|[Ss]he|[Hh]is|[Hh]er|him)\b")


@dataclass(frozen=True)
class _Found:
    name: str
    """With its title, if that is all that marks it as a surname."""
    is_subject: bool
    """Whether it stands where a document names the person that it is about."""


def find_name(text: str) -> str | None:
    """The name of the person that a document is about."""
    everyone = list(_found_in(text))
    subject = next((found.name for found in everyone if found.is_subject), None)
    if subject is None:
        return None
    # "Kumar now teaches" shows whose text it is, and "Rajesh Kumar" elsewhere gives the rest.
    fuller = (found.name for found in everyone if f" {subject} " in f" {found.name} ")
    return next((name for name in fuller if name != subject), subject)


def find_names(text: str) -> list[str]:
    """Everyone's, each once."""
    return list(dict.fromkeys(found.name for found in _found_in(text)))


def _found_in(text: str) -> Iterator[_Found]:
    has_pronoun = bool(_HE_OR_SHE.search(text))
    if (heading := _INVERTED.match(text)) and _is_inverted_name(*heading.groups()[1:]):
        yield _Found(heading[1], is_subject=True)
    for run in _runs(text):
        while run:
            score, first, last = max(
                (_score(text, run, first, last, has_pronoun), first, last)
                for first in range(min(len(run), 2 * _MOST_WORDS))
                for last in range(first, min(len(run), first + _MOST_WORDS))
            )
            if score < _ENOUGH:
                run = run[2 * _MOST_WORDS :]
                continue
            yield _found(text, run[first].start(), run[last].end())
            run = run[last + 1 :]


def _is_inverted_name(surname: str, given: str) -> bool:
    score = name_score(surname, "surname") + name_score(given, "given")
    is_a_place = is_place(given) or not (surname[0].isupper() and given[0].isupper())
    return score >= _ENOUGH and not is_a_place


def _runs(text: str) -> Iterator[list[re.Match[str]]]:
    """Capitalised words, initials and particles such as "van", with single spaces between."""
    run: list[re.Match[str]] = []
    for word in _WORD.finditer(text):
        belongs = _is_capitalised(word[0]) or word[0] in PARTICLES
        gap = text[run[-1].end() : word.start()] if run else ""
        joins = gap in (" ", "\xa0") or (gap in (".", ". ") and len(run[-1][0]) == 1)
        if run and not (belongs and joins):
            yield run
            run = []
        if belongs:
            run.append(word)
    if run:
        yield run


def _is_capitalised(word: str) -> bool:
    """As al-Rashid and d'Souza are, too."""
    return word[0].isupper() or bool(re.match(r"(?:[ae]l-|d['\u2019])[A-Z]", word))


def _score(text: str, run: list[re.Match[str]], first: int, last: int, has_pronoun: bool) -> float:
    span = [word[0] for word in run[first : last + 1]]
    if len(span[-1]) == 1 or span[-1] in PARTICLES or span[0].title() in TITLES:
        return NEVER
    start, end = run[first].start(), run[last].end()
    before, after = _before(text, start), text[end : end + 40]
    following = [word[0] for word in run[last + 1 : last + 4]]
    score = _words_score(span)
    title = _TITLE.search(before)
    if _STATED.search(before) or (title and _SURE_TITLE.match(title[0] + span[0])):
        # What follows is a name even if it is a word, so only its length is in doubt.
        return _ENOUGH + max(score + 1, 0 if len(span) == 1 else NEVER)
    if _NOT_A_PERSON.search(before) or (len(span) > 1 and is_place(" ".join(span))):
        return NEVER
    is_first = not before.strip(" \t\r\n#*")
    # A heading may run on into a job's title: Ana Cruz Software Engineer.
    is_heading = is_first and len(span) > 1 and len(following) > 1
    if not is_heading and not _BODIES.isdisjoint(word.lower() for word in following):
        return NEVER
    is_alone = not following and _ENDS_A_HEADING.match(after)
    score += 2 * bool(title) + 1.25 * bool(_INTRODUCED.search(before))
    if span[-1].lower() in _BODIES:
        score -= 1.5
    if _ACTS.match(after):
        score += 1.5
    elif _IS.match(after) and _STARTS_A_SENTENCE.search(before):
        score += 0.5 + 0.5 * has_pronoun
    if is_first and len(span) > 1:
        score += 2 if is_alone else 1
    elif is_first:
        score += 0 if following else 0.5
    elif is_alone and len(span) > 1 and start < _HEAD and _STARTS_A_LINE.search(before):
        score += 0.5
    return score


def _words_score(span: list[str]) -> float:
    words = [word for word in span if len(word) > 1 and word not in PARTICLES]
    if not words:
        return NEVER
    extras = min(1, len(span) - len(words))
    given, surname = ([name_score(word, part) for word in words] for part in ("given", "surname"))
    if len(words) == 1:
        is_acronym = words[0].isupper() and not extras
        return surname[0] + 0.5 if extras else max(given[0], surname[0] - 0.5) - is_acronym
    middle = [max(pair) for pair in zip(given[1:-1], surname[1:-1], strict=True)]
    # In many countries the surname comes first.
    score = max(given[0] + surname[-1], surname[0] + given[-1] - 0.5) + 0.5 * extras
    if all(map(is_ordinary, words)):
        score -= 0.5
    return score + sum(min(1.5, 2 * each) - 0.25 for each in middle)


def _found(text: str, start: int, end: int) -> _Found:
    name, before = text[start:end], _before(text, start)
    title = _TITLE.search(before)
    lead = before[: title.start()] if title else before
    opens = _STARTS_A_SENTENCE.search(lead) and (start < _HEAD or _IS.match(text, end))
    # As in "After ten years at sea, Ana Cruz joined us."
    follows_a_phrase = _AFTER_AN_OPENING_PHRASE.fullmatch(text, 0, start) and _IS.match(text, end)
    is_presented = title or _PRESENTED.search(lead) or (follows_a_phrase and " " in name)
    is_subject = opens or _STATED.search(lead) or (start < _HEAD and is_presented)
    is_surname = title and " " not in name
    return _Found(title[0] + name if title and is_surname else name, bool(is_subject))


def _before(text: str, start: int) -> str:
    """The last few words. The mark at the cut keeps it from passing for the start of the text."""
    return text[:start] if start <= 40 else "~" + text[start - 40 : start]
