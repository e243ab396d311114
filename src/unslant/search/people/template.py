"""A document with its person taken out, so that anyone can be put in."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

from unslant.search.people import context
from unslant.search.people.everyone import longest, people_in
from unslant.search.people.mentions import Mention
from unslant.search.people.person import Person, Sex
from unslant.search.people.plain import TAG, key_of, unaccented
from unslant.search.people.pronouns import Gendered, gendered_words, sex_of_title

_NOBODY = "this person"
_WITHHELD = "withheld"
_FORMS = {
    "full": "{given} {surname}",
    "inverted": "{surname}, {given}",
    "initialled": "{given[0]}. {surname}",
    "cited": "{surname}, {given[0]}.",
    "given": "{given}",
    "surname": "{surname}",
    "relative": "{surname}",
}
_KINDS = {"address": "address", "relative": "other name"}
_SEPARATOR = r"[,|:\N{BULLET}\N{EN DASH}\N{EM DASH}\u2190-\u2bff\ue000-\uf8ff-]"
_ENDS_A_HEADING = re.compile(
    rf"[ \t]*(?:\r?\n\s*|$|\.\s+|(?!,[ \t]*(?:[\w.]+, )?[a-z]){_SEPARATOR}\s*)|[ \t]*(?=[A-Z(])"
)


@dataclass(frozen=True)
class Template:
    text: str
    name: str | None
    """As it was given or found. None if the text does not mention one."""
    sex: Sex | None
    """What its titles and pronouns say."""
    slots: tuple[Mention | Gendered, ...]
    others: tuple[Mention, ...]
    """Other people's names and addresses, which only masking takes out."""
    is_english: bool
    """If not, its pronouns and gendered words are left as they are."""

    @classmethod
    def of(cls, text: str, name: str | None = None, file: str | None = None) -> "Template":
        """The text is always searched for its person. `name` and the `file`'s name are evidence.

        `name` may go on to other people's, with `;` between them.
        """
        text = unicodedata.normalize("NFC", text)
        people = people_in(text, name, file)
        spans = [range(mention.start, mention.end) for mention in people.own + people.others]
        taken = {place for span in spans for place in span}
        words = []
        for word in gendered_words(text, spans) if people.is_english else ():
            if word.start not in taken:
                words.append(word)
                taken.add(word.start)
        slots, sex = _in_order([*people.own, *words]), _sex(people.own, words)
        return cls(text, people.name, sex, slots, tuple(people.others), people.is_english)

    @property
    def removed(self) -> tuple[Mention | Gendered, ...]:
        """All that masking changes."""
        mentions = [slot for slot in self.slots if isinstance(slot, Mention)]
        words = [slot for slot in self.slots if isinstance(slot, Gendered)]
        return _in_order([*longest([*mentions, *self.others]), *words])

    def removed_words(self) -> list[tuple[str, str]]:
        """The kind of each, and its text."""
        rows, others = [], set(self.others)
        for slot in self.removed:
            kind = "gendered word"
            if isinstance(slot, Mention):
                kind = _KINDS.get(slot.form, "other name" if slot in others else "name")
            rows.append((kind, self.text[slot.start : slot.end]))
        return rows

    def as_person(self, person: Person) -> str:
        """A text with no name gets one at its head. The other sex's pronouns are someone else's."""
        pieces, place = [] if self.name else [person.name, "\n"], 0
        for slot in self.slots:
            written = self.text[slot.start : slot.end]
            if isinstance(slot, Mention):
                written = _named(slot, written, person) + _tags_in(written)
            elif person.sex and slot.sex and slot.sex == self.sex:
                written = self._cased(slot.word_for(person.sex), slot)
            pieces += [self.text[place : slot.start], written]
            place = slot.end
        return "".join([*pieces, self.text[place:]])

    def as_nobody(self, sex: Sex | None = None) -> str:
        """With no name and no gendered title. Everyone is "they", or else of the given sex."""
        pieces, place = [], 0
        for slot in self.removed:
            pieces.append(self.text[place : slot.start])
            if isinstance(slot, Mention):
                written, place = self._unnamed(slot)
                written += _tags_in(self.text[slot.start : slot.end])
            else:
                written, place = self._cased(slot.word_for(sex), slot), slot.end
                place += not written and self.text.startswith("\n", place)
            pieces.append(written)
        return "".join([*pieces, self.text[place:]])

    def _unnamed(self, mention: Mention) -> tuple[str, int]:
        """What stands for a mention, and where the text goes on."""
        if mention.form == "address":
            return "name", mention.end
        text, start = self.text, mention.start
        # A title such as Dr is a qualification, and tells no sex.
        title = " ".join(word for word in mention.title.split() if not sex_of_title(word))
        heading = _ENDS_A_HEADING.match(text, mention.end)
        if (
            heading
            and context.opens_a_line(text, start)
            and (mention.form != "cited" or "\n" in heading[0])
        ):
            return (title, mention.end) if title else ("", heading.end())
        is_a_field = context.label_before(text, start)[1] or text.endswith("name is ", 0, start)
        if is_a_field and context.closes_a_cell(text, mention.end):
            return f"{title} {_WITHHELD}".lstrip(), mention.end
        words = "the professor" if key_of(title).startswith("prof") else _NOBODY
        return words.capitalize() if context.opens_a_sentence(text, start) else words, mention.end

    def _cased(self, word: str, slot: Gendered) -> str:
        written = self.text[slot.start : slot.end]
        if written.isupper() and len(written) >= min(2, len(word)):
            return word.upper()
        return word.capitalize() if written[0].isupper() else word


def _in_order(slots: list[Mention | Gendered]) -> tuple[Mention | Gendered, ...]:
    return tuple(sorted(slots, key=lambda slot: slot.start))


def _tags_in(written: str) -> str:
    """The HTML tags within a name outlive it, so that each is still closed."""
    return "".join(tag[0] for tag in TAG.finditer(written))


def _named(mention: Mention, written: str, person: Person) -> str:
    if mention.form == "address":
        return re.sub(r"\W", "", unaccented(person.name).lower())
    form = _FORMS[mention.form] if person.surname else "{given}"
    name = form.format(given=person.given, surname=person.surname)
    old_name = TAG.sub("", written)[len(mention.title) :]
    if mention.form == "relative":
        name = f"{old_name.partition(' ')[0]} {name}"
    if old_name.isupper() or old_name.islower():
        name = name.upper() if old_name.isupper() else name.lower()
    return _title(mention.title, person.sex) + name


def _title(written: str, sex: Sex | None) -> str:
    if not sex or not sex_of_title(written):
        return written
    # Mrs and Miss become Ms too, so that every woman's version is written alike.
    title = ("Ms" if sex == "woman" else "Mr") + (". " if "." in written else " ")
    title += "".join(f"{word} " for word in written.split() if not sex_of_title(word))
    return title.upper() if written.isupper() else title


def _sex(mentions: list[Mention], words: list[Gendered]) -> Sex | None:
    """A title settles it. Otherwise the commoner pronouns do, and in a tie the first."""
    titled = filter(None, (sex_of_title(mention.title) for mention in mentions))
    counts = Counter(titled) or Counter(word.sex for word in words if word.sex)
    return counts.most_common(1)[0][0] if counts else None
