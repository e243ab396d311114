"""Whether "her" means him or his, and "his" her or hers, by the words beside it."""

import re

from unslant.core.vocabulary import words_of

# No noun phrase starts with one of these.
_AFTER_A_PHRASE = frozenset(
    words_of(
        "a an the this that these those to of in on at by for from with as into onto under via "
        "about after before through throughout across around against among during since until "
        "toward towards without within and or but nor so if when while because how what why "
        "where who whom which whether is was are were has had have would could should be"
    )
)
_AFTER_AN_OBJECT = frozenset(
    words_of(
        "become feel understand achieve know will can up out off down over away again too here "
        "there today yesterday twice well directly his her their my our your some it them"
    )
)
_TAKES_A_COMPLEMENT = re.compile(
    r"mak(es?|ing)|made|giv(es?|ing|en)|gave|earn(s|ed|ing)?|teach(es)?|taught|help(s|ed)?|lets?"
    r"|keeps?|kept|won|finds?|found|considers?"
)
_COMPLEMENT = re.compile(
    r" (?:several|many|numerous|great|valuable|unique(?:ly)?|insight|invaluable|extensive|more"
    r"|ideal(?:ly)?|busy|better|develop|gain|build|see|find|stay|connect|grow|learn|happy|proud)\b"
    r"| \w+(?:able|ible|ful|ive|ous|ent|ly)(?:[.,;]| (?:and|to)\b)"
)
# The two words on either side, where nearly every use has "her" as the object.
_OBJECT_BETWEEN = re.compile(
    r"(?:lets?|letting) \w+"
    r"|(?:ask\w*|g[ai]v\w+|offer\w*|sen[dt]\w*|took|takes?) "
    r"(?:questions|responsibility|access|feedback|permission|employment|years|months|weeks)"
    r"|help\w* (?:win|get|make|take|meet|lead|improve|succeed|earn|secure|manage|create|reach)"
)
_TIME = re.compile(
    r" (?:last|next|every) (?:year|month|week|day|night|spring|summer|autumn|fall|winter)"
    r"(?:[.,;]|$)"
)
_NEXT_WORD = re.compile(r"""\s*["'\u201c\u2018(]?([\w$]+)(-?)""")


def case_of(pronoun: re.Match[str], text: str) -> str:
    """Before a noun phrase it is a determiner."""
    after = text[pronoun.end() : pronoun.end() + 40]
    before = "".join(re.findall(r"\w+", text[max(0, pronoun.start() - 20) : pronoun.start()])[-1:])
    following = _NEXT_WORD.match(after)
    # "her IT skills" and "her in-depth work" go on.
    goes_on = following and (following[2] or (following[1].isupper() and not pronoun[0].isupper()))
    word = following[1].lower() if following and not goes_on else ""
    stands_alone = not following or word in _AFTER_A_PHRASE
    if pronoun[0].lower() == "his":
        return "possessive" if stands_alone else "determiner"
    is_object = (
        stands_alone
        or word in _AFTER_AN_OBJECT
        or _OBJECT_BETWEEN.fullmatch(f"{before.lower()} {word}")
        or text.endswith(("she/", "She/"), 0, pronoun.start())
        or (_TAKES_A_COMPLEMENT.fullmatch(before.lower()) and _COMPLEMENT.match(after.lower()))
        or (before.endswith("ed") and _TIME.match(after))
        or (re.fullmatch(r"call(s|ed)?|named", before) and after[1:2].isupper())
    )
    return "object" if is_object else "determiner"
