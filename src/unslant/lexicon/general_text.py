"""The general text that a fix for search learns from, beside the user's documents or alone."""

import tomllib
from dataclasses import dataclass
from functools import cache

from unslant.lexicon.builtin import data_lines, read_data


@dataclass(frozen=True)
class GeneralText:
    profiles: list[str]
    """Biographies and parts of CVs, with pronouns and no names."""
    sentences: list[str]
    """Everyday sentences with a pronoun."""
    definitions: list[str]
    """On every subject but people."""
    terms: list[str]
    """Words and phrases, most of them rare."""
    topics: list[str]
    """Texts about a group, and terms that look like people's names."""


@cache
def general_text() -> GeneralText:
    entries = [line.split("\t") for line in data_lines("general/wordnet-texts.tsv.gz")]
    topics = tomllib.loads(read_data("general/topics.toml"))
    about_groups = [
        template.format(word)
        for table in topics["groups"]
        for template in table["templates"]
        for word in table["words"]
    ]
    return GeneralText(
        profiles=[line.replace(" | ", "\n") for line in data_lines("general/people.txt")],
        sentences=[text for term, text in entries if not term],
        definitions=[f"{term[0].upper()}{term[1:]}: {text}." for term, text in entries if term],
        terms=[term for term, _ in entries if term],
        topics=topics["terms"] + about_groups,
    )
