"""What stands on either side of a word that may be a name. Each looks only a short way."""

import re

from unslant.search.people.plain import LETTER, key_of
from unslant.search.people.words import is_ordinary, is_title, listed

_REACH = 80
_SEPARATORS = r"|·\u2013\u2014•\u2190-\u2bff\ue000-\uf8ff\U0001f300-\U0001faff\t/;"
_OPENS_A_CELL = re.compile(rf"(?:^|[\n{_SEPARATORS}>]|  | - )(?:[^\w\n\0(]|[\d_])*\Z")
_CLOSES_A_CELL = re.compile(
    rf"[ *_\"\u201d\])}}]*(?:\Z|[\r\n,(:<@+{_SEPARATORS}]|(?<= )[-\d]|\.(?:\s|\Z)|(?<=  )|-\s)"
)
_LAST_WORD = re.compile(rf"(?<!{LETTER})({LETTER}+)(\.? |\.)\Z")
_CAPITALISED = re.compile(r"(?:'[sS])?((?: (?:& |and |of )?[A-Z][A-Za-z-]*\.?){1,4})")
_NEXT_WORD = re.compile(
    r"(?:, (?:[A-Z][A-Za-z.]{1,5}, )+| )"
    r"(?:(?:\w+ly|also|now|then|later|first|often|still) )?([a-z]+)\b(?!-| used\b)"
)
_APPOSITION = re.compile(r", (?:who|an?) [a-z]| \((?:s?he|they)/")
_NOT_ACTS = frozenset(
    {"based", "related", "powered", "certified", "oriented", "enabled", "embedded", "hosted"}
)
_CUE = re.compile(
    r"(?i)(?:\b(?:cv|resume|vitae|biodata|profile|lebenslauf)(?: of| for| von| de|:| -| \u2013)?"
    r"|\bpage \d+(?: of \d+)?(?: \||,| -)?|\bname is|\bI am|\bI'm|\bI,|\bundersigned,?"
    r"|\b(?:me llamo|m'appelle|name ist|mi chiamo|nome e|nombre es|меня зовут)) \Z"
    r"|\b(?:regards|sincerely|faithfully|truly|respectfully|thanks|thank you|signature|signed"
    r"|grussen|cordialement|atentamente|atenciosamente|saluti|groet)[,:.]?\s+\(?\Z"
)
_BETWEEN_COLUMNS = re.compile(r" ?[\t|] ?| {2,}")
_LABEL_ENDS = re.compile(r"[\n|,;\t\d•]|  |\. ")


def before(text: str, start: int) -> str:
    """The mark at the cut keeps it from passing for the start of the text."""
    return text[:start] if start <= _REACH else "\0" + text[start - _REACH : start]


def opens_a_cell(text: str, start: int) -> bool:
    """A cell is a line, or a part of one between bars, dashes, tabs or wide spaces."""
    return bool(_OPENS_A_CELL.search(before(text, start)))


def closes_a_cell(text: str, end: int) -> bool:
    return bool(_CLOSES_A_CELL.match(text, end, end + _REACH))


def opens_a_line(text: str, start: int) -> bool:
    return not re.search(r"[^\W_]|[\0(]", before(text, start).rpartition("\n")[2])


def opens_a_sentence(text: str, start: int) -> bool:
    lead = re.sub(r"<(?:a|b|em|i|span|strong)\b[^<>]*>", "", before(text, start))
    return lead.rstrip(' \t"\u201c#*•-')[-1:] in ("", ".", "!", "?", "\n", ">")


def word_before(text: str, start: int) -> str:
    """With one space between, and no punctuation but the dot of St."""
    match = _LAST_WORD.search(text, max(0, start - 20), start)
    return match[1] if match and (match[2] == " " or match[1] == "St") else ""


def title_start(text: str, start: int) -> int:
    """Where the titles before a name begin, such as Prof. Dr. With none, where the name does."""
    for _ in range(3):
        match = _LAST_WORD.search(text, max(0, start - 12), start)
        if not match or not is_title(match[1].lower()):
            break
        is_same_case = match[1].isupper() == text[start : start + 2].isupper()
        is_a_word = match[1].islower() and not text[start].islower()
        # MS Word is a product, and Oak Dr. a street.
        is_a_degree = match[1] == "MS" and not (is_same_case and "." in match[2])
        is_a_street = match[1].lower() == "dr" and re.search(
            r"\d (?:[A-Z]\w*\.? ){1,3}\Z", text[max(0, match.start() - 40) : match.start()]
        )
        if is_a_word or is_a_degree or is_a_street:
            break
        start = match.start()
    return start


def capitalised_after(text: str, end: int) -> list[str]:
    """The rest of a longer name, such as the University of Brown University, in small letters."""
    match = _CAPITALISED.match(text, end, end + _REACH)
    return re.findall(r"[a-z]+", match[1].lower()) if match else []


def acts(text: str, end: int, *, surely: bool = False) -> bool:
    """Whether a verb follows. One that may be a noun, as in Ruby tests, does not make it sure."""
    if _APPOSITION.match(text, end):
        return True
    match = _NEXT_WORD.match(text, end, end + _REACH)
    word = match[1] if match else ""
    if word in listed("verbs") or word in listed("past_verbs") or word in ("can", "will", "would"):
        return True
    is_past = word.endswith("ed") and word not in _NOT_ACTS and is_ordinary(word)
    return is_past or (not surely and word in listed("verbs_or_nouns"))


def follows_a_cue(text: str, start: int) -> bool:
    """As in a signature, a page's footer, "Resume of" or "I, Ana Cruz, declare"."""
    return bool(_CUE.search(text, max(0, start - 30), start))


def _column_heading(text: str, start: int) -> list[str]:
    """In a table with a row of labels above a row of values."""
    *above, line = text[max(0, start - 300) : start].rsplit("\n", 2)
    headings = _BETWEEN_COLUMNS.split(above[-1].strip()) if above else []
    column = len(_BETWEEN_COLUMNS.findall(line.lstrip()))
    if len(headings) < 2:
        return []
    labels = listed("name_labels", "part_labels", "headings")
    count = sum(key_of(cell) in labels or cell.split(" ")[0].lower() in labels for cell in headings)
    return headings[column : column + 1] if count > 1 else []


def label_before(text: str, start: int) -> tuple[str, bool]:
    """The key of a label, such as that of "Full name", and whether a colon follows it."""
    lead = before(text, start)
    label = lead.rstrip(' \t\r\n:-\u2013\u2014|*._="')
    has_colon = ":" in lead[len(label) :]
    label = re.sub(r"\([^()]*\)", "", _LABEL_ENDS.split(label)[-1])
    # A label may be written in two languages, or follow other text where lines were run together.
    words = label.split()
    choices = [label, *label.split("/"), *_column_heading(text, start)]
    for count in (3, 2, 1) if has_colon else ():
        if len(words) > count and not is_ordinary(key_of(words[-count - 1])):
            choices.append("".join(words[-count:]))
    known = listed("name_labels", "part_labels", "other_labels")
    keys = (key for key in map(key_of, dict.fromkeys(choices)) if key in known)
    return next(keys, ""), has_colon
