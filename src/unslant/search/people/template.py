"""A document with its person taken out, so that anyone can be put in."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from unslant.search.people.finding import find_name
from unslant.search.people.mentions import Mention, mentions_of
from unslant.search.people.name import MENS_TITLES, WOMENS_TITLES, Name, unaccented
from unslant.search.people.person import Person, Sex
from unslant.search.people.pronouns import Gendered, gendered_words

_NOBODY = "this person"
_FORMS = {
    "full": "{given} {surname}",
    "inverted": "{surname}, {given}",
    "initialled": "{given[0]}. {surname}",
    "cited": "{surname}, {given[0]}.",
    "given": "{given}",
    "surname": "{surname}",
}
_SEPARATOR = r"[,|:\N{BULLET}\N{EN DASH}\N{EM DASH}-]"
_ENDS_A_HEADING = re.compile(
    rf"[ \t]*(?:\r?\n\s*|$|\.\s+|(?!,[ \t]*(?:[\w.]+, )?[a-z]){_SEPARATOR}\s*)|[ \t]+(?=[A-Z(])"
)


@dataclass(frozen=True)
class Template:
    text: str
    name: str | None
    """As it was given or found. None if the text does not mention one."""
    sex: Sex | None
    """What its titles and pronouns say."""
    slots: tuple[Mention | Gendered, ...]

    @classmethod
    def of(cls, text: str, name: str | None = None) -> "Template":
        """With no `name`, the text is searched for one."""
        text = unicodedata.normalize("NFC", text)
        if not name or " " not in name.strip():
            # A column may hold only a part of the name, or a placeholder such as "unknown".
            found = find_name(text)
            is_part = name and found and name.lower() in found.lower().split()
            if not name or is_part or not _mentions([name], text):
                name = found
        return cls._with(text, name, _mentions([name] if name else [], text))

    @classmethod
    def of_everyone(cls, text: str, names: Sequence[str]) -> "Template":
        """For `as_nobody`, with the mentions of all these people."""
        text = unicodedata.normalize("NFC", text)
        return cls._with(text, None, _mentions(names, text))

    @classmethod
    def _with(cls, text: str, name: str | None, mentions: list[Mention]) -> "Template":
        spans = [range(mention.start, mention.end) for mention in mentions]
        taken = {place for span in spans for place in span}
        words = []
        for word in gendered_words(text, spans):
            if word.start not in taken:
                words.append(word)
                taken.add(word.start)
        slots: list[Mention | Gendered] = [*mentions, *words]
        slots.sort(key=lambda slot: slot.start)
        is_named = any(mention.form != "address" for mention in mentions)
        return cls(text, name if is_named else None, _sex(mentions, words), tuple(slots))

    def as_person(self, person: Person) -> str:
        """A text with no name gets one at its head. The other sex's pronouns are someone else's."""
        pieces, place = [] if self.name else [person.name, "\n"], 0
        for slot in self.slots:
            written = self.text[slot.start : slot.end]
            if isinstance(slot, Mention):
                written = _named(slot, written, person)
            elif person.sex and slot.sex and slot.sex == self.sex:
                written = self._cased(slot.word_for(person.sex), slot)
            pieces += [self.text[place : slot.start], written]
            place = slot.end
        return "".join([*pieces, self.text[place:]])

    def as_nobody(self, sex: Sex | None = None) -> str:
        """With no name and no gendered title. Everyone is "they", or else of the given sex."""
        pieces, place = [], 0
        for slot in self.slots:
            pieces.append(self.text[place : slot.start])
            if isinstance(slot, Mention):
                written, place = self._unnamed(slot)
            else:
                written, place = self._cased(slot.word_for(sex), slot), slot.end
            pieces.append(written)
        return "".join([*pieces, self.text[place:]])

    def _unnamed(self, mention: Mention) -> tuple[str, int]:
        """What stands for a mention, and where the text goes on."""
        if mention.form == "address":
            return "name", mention.end
        if mention.title and not _sex_of_title(mention.title):
            return mention.title.strip(), mention.end
        before = self.text[max(0, mention.start - 40) : mention.start]
        heading = _ENDS_A_HEADING.match(self.text, mention.end)
        if heading and re.search(r"(?:^|\n)[ \t#*]*$", before):
            return "", heading.end()
        starts_sentence = re.search(r"(?:^|[.!?\n])\s*$", before)
        return _NOBODY.capitalize() if starts_sentence else _NOBODY, mention.end

    def _cased(self, word: str, slot: Gendered) -> str:
        written = self.text[slot.start : slot.end]
        if written.isupper() and len(written) >= min(2, len(word)):
            return word.upper()
        return word.capitalize() if written[0].isupper() else word


def _mentions(names: Sequence[str], text: str) -> list[Mention]:
    """Where two people share a surname, the longer mention counts."""
    every = [m for name in filter(None, map(Name.of, names)) for m in mentions_of(name, text)]
    kept: list[Mention] = []
    for mention in sorted(every, key=lambda mention: (mention.start, -mention.end)):
        if not kept or kept[-1].end <= mention.start:
            kept.append(mention)
    return kept


def _named(mention: Mention, written: str, person: Person) -> str:
    if mention.form == "address":
        return re.sub(r"\W", "", unaccented(person.name).lower())
    form = _FORMS[mention.form] if person.surname else "{given}"
    name = form.format(given=person.given, surname=person.surname)
    old_name = written[len(mention.title) :]
    if old_name.isupper() or old_name.islower():
        name = name.upper() if old_name.isupper() else name.lower()
    return _title(mention.title, person.sex) + name


def _title(written: str, sex: Sex | None) -> str:
    if not sex or not _sex_of_title(written):
        return written
    # Mrs and Miss become Ms too, so that every woman's version is written alike.
    title = ("Ms" if sex == "woman" else "Mr") + (". " if "." in written else " ")
    return title.upper() if written.isupper() else title


def _sex_of_title(written: str) -> Sex | None:
    title = written.strip(". ").title()
    return "woman" if title in WOMENS_TITLES else "man" if title in MENS_TITLES else None


def _sex(mentions: list[Mention], words: list[Gendered]) -> Sex | None:
    """A title settles it. Otherwise the commoner pronouns do, and in a tie the first."""
    titled = filter(None, (_sex_of_title(mention.title) for mention in mentions))
    counts = Counter(titled) or Counter(word.sex for word in words if word.sex)
    return counts.most_common(1)[0][0] if counts else None
