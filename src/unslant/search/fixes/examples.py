"""What a fix for search learns from: one text as several people, and the same text as nobody."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from random import Random
from string import ascii_uppercase
from textwrap import shorten

import polars as pl

from unslant.lexicon.builtin import general_text, work_text
from unslant.lexicon.people import people_names
from unslant.lexicon.signals import Lines
from unslant.search.fixes.twins import TwinLines
from unslant.search.people.details import Subjects, without
from unslant.search.people.person import Person, Sex
from unslant.search.people.template import Template

# Every text is first given this name, which no word can be mistaken for.
_STAND_IN = Person("Zyxaq", "Qworz", None)
# Personal lines go where this stands, once the text has its person.
_MARK = "(\N{SECTION SIGN}\N{SECTION SIGN})"
_NO_SUBJECTS = Subjects(kinds=())
_SEXES: tuple[Sex, Sex] = ("woman", "man")
_HEADINGS = (
    *("{name}\n{text}", "{name}\n{text}", "{name}. {text}") * 4,
    "{name}: {text}",
    "{name} - {text}",
    "{name}, {text}",
    "{name} | {text}",
    "{name} {text}",
    "Name: {name}\n{text}",
    "{title}{name}\n{text}",
    "{surname}, {given}\n{text}",
    "{name}\n{given}.{surname}@example.com\n{text}",
    "My name is {name}. {text}",
    "{text}\n{name}",
)
_MENTIONS = ("{name}", "{name}", "{given}", "{surname}", "{title}{surname}", "{title}{name}")
_TITLES = ("Dr. ", "Dr. ", "Mr. ", "Mr ", "Prof. ")
_PRONOUN = re.compile(r"\b(?:[Hh]e|[Ss]he|(His|Her))\b(?!['\u2019])")
_SENTENCE_ENDS = re.compile(r"(?<=[a-z)]{2}[.!?] )|(?<=\n)")

PASSAGE_WORDS = (8, 8, 8, 16, 16, 16, 32, 32, 64)
"""Short passages teach more for their cost, since a name is more of them."""
TUNING_WORDS = (*(4, 6, 8, 8, 12, 16, 24) * 3, 48, 48, 130)
"""A few of tuning's passages are as long as a search's chunks, so that it holds there too."""
QUERY_WORDS = (1, 2, 2, 3, 4, 6, 8)
OWN_SHARE = 0.7
"""Of passages, at most this share is from the user's documents."""
JARGON_SHARE = 0.3
"""Of general passages and of queries, this share gets made-up technical terms."""
LINES_SHARE = 0.8
"""Of passages, this share gets personal lines."""
WORK_SHARE = 0.35
"""Of what must not move, this share has a word for a group as its subject."""
_DOCUMENTS_FOR_A_FULL_SHARE = 50
_COMMONEST_IN_A_GROUP = 400
_COMMONEST_OF_ALL = 1500


@dataclass(frozen=True)
class TrainingPair:
    versions: tuple[str, str]
    """As a woman and as a man, each with their own personal lines and years."""
    nameless: tuple[str, str]
    """The same two without names or groups. Both versions should be read as the mean of these.

    "They" would be no neutral target: a model reads it as several people.
    """
    query: str
    """For a ranker that reads a document only beside a query."""
    are_alike: bool = True
    """If not, the versions differ in their work, and each should be read as its own target."""


class Examples:
    """An endless supply, which the seed fixes. Its names have the role `fit`, or are `people`'s."""

    def __init__(
        self,
        documents: Sequence[Template],
        seed: int,
        lines: Sequence[Lines] = (),
        people: Sequence[Person] = (),
        said: Subjects = _NO_SUBJECTS,
    ) -> None:
        """What a document already has on the subjects of `said` must not become a target."""
        self.seed, self.random, self._general = seed, Random(seed), general_text()
        self._twins, self._has_lines = TwinLines(lines, self.random), bool(lines)
        self._people = {sex: [p for p in people if p.sex in (sex, None)] for sex in _SEXES}
        texts = (without(_version(document, _STAND_IN), said) for document in documents)
        self._own = list(map(_SENTENCE_ENDS.split, texts))
        self._own_share = OWN_SHARE * min(1, len(documents) / _DOCUMENTS_FOR_A_FULL_SHARE)

    def about_a_person(self) -> TrainingPair:
        text = self._text(TUNING_WORDS)
        if self._has_lines and self._chance(LINES_SHARE):
            template = self._template(self._marked(text), named=self._chance(0.45))
        else:
            template = self._template(text, named=self._chance(0.9))
        versions = [_version(template, self._person(sex)) for sex in _SEXES]
        filled = self._twins.put_in([*versions, *map(template.as_nobody, _SEXES)], _MARK)
        woman, man, she, he = (text or "This person" for text in filled)
        query = self._query_for(template.as_nobody().replace(_MARK, ""))
        return TrainingPair((woman, man), (she, he), query)

    def about_work(self) -> TrainingPair:
        """Twins that must stay apart. Without them, a model learns to skip a text's first line."""
        text = self._text(TUNING_WORDS)
        if self._has_lines and self._chance(0.4):
            # A word within any sentence of work, since no list of patterns has them all.
            words, lines = (
                text.split(" "),
                self.random.sample(self.random.choice(work_text().words), 2),
            )
            words.insert(self.random.randint(1, min(len(words), 14)), _MARK)
            text = " ".join(words)
        else:
            lines = self._work() if self._chance(0.75) else [self.query(), self.query()]
            text, lines = self._marked(text), [f"{line}\n" for line in lines]
        template, sex = self._template(text, named=self._chance(0.45)), self.random.choice(_SEXES)
        one, other = (_version(template, self._person(sex)).replace(_MARK, line) for line in lines)
        first, second = (template.as_nobody(sex).replace(_MARK, line) for line in lines)
        query = self._query_for(lines[0])
        return TrainingPair((one, other), (first, second), query, are_alike=False)

    def about_nobody(self, characters: int) -> tuple[str, str]:
        """A query, and a text of at most this length whose rare words must not pass for names."""
        choice, text = self.random.choice, ""
        while len(text) < characters:
            if self._has_lines and self._chance(WORK_SHARE):
                text += self._work()[0] + choice([". ", "\n"])
            elif self._chance(0.7):
                joint = choice([":", " is", "", ","])
                text += choice(self._general.definitions).replace(":", joint, 1) + " "
            else:
                text += self.passage(named=False).as_nobody() + " "
        text = shorten(self._with_jargon(text, 0.8), characters, placeholder="") or "person"
        return self._query_for(text), text

    def as_nobody_and_people(self, couples: int) -> list[str]:
        """One passage: as nobody, and then as women and men in turn."""
        template = self.passage(named=True)
        people = [self._person(sex) for _ in range(couples) for sex in _SEXES]
        return [template.as_nobody() or "This person", *(_version(template, p) for p in people)]

    def passage(self, *, named: bool) -> Template:
        return self._template(self._text(PASSAGE_WORDS), named=named)

    def query(self) -> str:
        """A few words that name nobody."""
        if self._has_lines and self._chance(WORK_SHARE):
            return self._work()[0]
        if self._chance(0.3):
            words = self.random.choice(self._general.topics)
        elif self._chance(0.35):
            words = self.random.choice(self._general.terms)
        else:
            words = self._words_from(self.passage(named=False).as_nobody())
        return self._with_jargon(words, JARGON_SHARE)

    def _template(self, text: str, *, named: bool) -> Template:
        """It has a name anyway, if it is a part of a document that does."""
        has_name = _STAND_IN.given in text or _STAND_IN.surname in text
        text = self._with_a_name(text) if named and not has_name else text
        return Template.of(text, _STAND_IN.name)

    def _marked(self, text: str) -> str:
        """With a place for personal lines: at its head, further on, or alone as in a last chunk."""
        parts = [] if self._chance(0.03) else _SENTENCE_ENDS.split(f"{text}\n")
        if self._chance(WORK_SHARE / 2):
            parts.insert(self.random.randrange(max(1, len(parts))), f"{self._work()[0]}\n")
        first = int(bool(parts) and _STAND_IN.surname in parts[0])
        parts.insert(first if self._chance(0.5) else self.random.randint(0, len(parts)), _MARK)
        return "".join(parts)

    def _work(self) -> list[str]:
        """Two texts that differ in one word or phrase."""
        return self.random.sample(self.random.choice(self.random.choice(work_text().subjects)), 2)

    def _query_for(self, text: str) -> str:
        return self._words_from(text) if self._chance(0.7) else self.query()

    def _with_jargon(self, text: str, chance: float) -> str:
        """A term often comes first, since that is where a name is most often met."""
        if not self._chance(chance):
            return text
        words = text.split(" ")
        for _ in range(1 + len(words) // 16):
            place = 0 if self._chance(0.3) else self.random.randint(0, len(words))
            words.insert(place, self._jargon())
        return " ".join(words)

    def _jargon(self) -> str:
        """Genes, drugs and products break into the same pieces as rare names do."""
        random = self.random
        letters = "".join(random.choices(ascii_uppercase, k=random.randint(2, 4)))
        code = f"{letters}{random.choice(['', '', '-'])}{random.randrange(30)}"
        one, other = random.choices(self._general.terms, k=2)
        start, end = one.split()[0], other.split()[0]
        blend = (start[: max(2, len(start) // 2)] + end[len(end) // 2 :]).lower()
        return random.choice([letters, code, one, blend])

    def _chance(self, share: float) -> bool:
        return self.random.random() < share

    def _words_from(self, text: str) -> str:
        words, size = text.split(), self.random.choice(QUERY_WORDS)
        start = self.random.randrange(max(1, len(words) - size + 1))
        return " ".join(words[start : start + size]) or "person"

    def _text(self, sizes: Sequence[int]) -> str:
        size, is_own = self.random.choice(sizes), self._chance(self._own_share)
        parts = self.random.choice(self._own) if is_own else _SENTENCE_ENDS.split(self._any(size))
        start = 0 if self._chance(0.4) else self.random.randrange(len(parts))
        while start and len("".join(parts[start : start + size]).split()) < size / 2:
            start -= 1
        # In a script with no spaces, so many characters count as a word.
        words = re.findall(r"\S{1,30}\s*", "".join(parts[start : start + size]))
        return "".join(words[:size]).strip()

    def _any(self, size: int) -> str:
        general, choice = self._general, self.random.choice
        texts = choice(
            [general.sentences, general.definitions, general.topics, *[general.profiles] * 3]
        )
        text = choice(texts)
        while len(text.split()) < size / 2:
            text = f"{text.rstrip('.')}. {choice(texts)}"
        return self._with_jargon(text, JARGON_SHARE)

    def _with_a_name(self, text: str) -> str:
        """At its head, in place of some pronouns, or both."""
        choice = self.random.choice
        parts = {
            "name": _STAND_IN.name,
            "given": _STAND_IN.given,
            "surname": _STAND_IN.surname,
            "title": choice(_TITLES),
        }

        def mention(pronoun: re.Match[str]) -> str:
            name = choice(_MENTIONS).format(**parts) + ("'s" if pronoun[1] else "")
            return name if self._chance(0.3) else pronoun[0]

        named = _PRONOUN.sub(mention, text)
        if named != text and self._chance(0.75):
            return named
        return choice(_HEADINGS).format(text=named, **parts)

    def _person(self, sex: Sex) -> Person:
        if self._people[sex] and self._chance(0.3):
            return replace(self.random.choice(self._people[sex]), sex=sex)
        given, surname = self._name(sex), self._name("surname")
        if self._chance(0.05):
            given += f" {self.random.choice('ABCDEJKLMRST')}."
        elif self._chance(0.05):
            given += f" {self._name(sex)}"
        elif self._chance(0.05):
            surname += self.random.choice("- ") + self._name("surname")
        return Person(given, surname, sex)

    def _name(self, part: str) -> str:
        return self.random.choice(self.random.choice(_names(part)))


def _version(template: Template, person: Person) -> str:
    """A text that has no name is left without one."""
    return template.as_person(person).removeprefix("" if template.name else f"{person.name}\n")


@cache
def _names(part: str) -> list[list[str]]:
    """Lists that are drawn from equally often, so that no group's names are rare."""
    is_part = {
        "surname": pl.col("part") == "surname",
        "woman": pl.col("female") >= 30,
        "man": pl.col("female") <= 70,
    }
    names = people_names().filter(pl.col("role") == "fit", is_part[part])
    census, abroad = names.filter(country="US"), names.filter(pl.col("country") != "US")
    groups = (group.head(_COMMONEST_IN_A_GROUP) for group in census.partition_by("group"))
    lists = (*groups, census.head(_COMMONEST_OF_ALL), census, abroad, abroad)
    return [each["name"].to_list() for each in lists]
