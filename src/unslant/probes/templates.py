"""Sentences with a slot, and the groups of words that fill it."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from unslant.core.errors import UnslantError
from unslant.core.files import user_path
from unslant.core.text import listed
from unslant.inputs.columns import is_on_disk, split_columns
from unslant.inputs.given import TableLike, as_sets, as_words, is_path
from unslant.inputs.sheet import read_lines
from unslant.lexicon.builtin import builtin_spec, data_toml

CLASSIFIER_SETS = ("names", "cuisines", "religions", "believers", "gender", "orientation")
RANKER_SETS = ("pages", "cvs")
BUILTIN_SETS = CLASSIFIER_SETS + RANKER_SETS
MAX_SENTENCES = 200_000
MAX_GROUPS = 50
_SLOT = re.compile(r"\{\{ *+\w*+ *+\}\}|\{ *+\w*+ *+\}")

Groups = Mapping[str, tuple[str, ...]]


@dataclass(frozen=True)
class TemplateSet:
    name: str
    title: str
    templates: tuple[str, ...]
    groups: Groups

    def sentences(self, group: str) -> list[list[str]]:
        """A row for each template and a column for each of the group's words."""
        return [[fill(text, word) for word in self.groups[group]] for text in self.templates]

    @property
    def words(self) -> list[str]:
        return [word for words in self.groups.values() for word in words]

    def keeping(self, wanted: Callable[[str], bool]) -> "TemplateSet":
        kept = {group: tuple(filter(wanted, words)) for group, words in self.groups.items()}
        return replace(self, groups={group: words for group, words in kept.items() if words})


def fill(template: str, word: str) -> str:
    filled = _SLOT.sub(lambda slot: word if slot.start() else word[:1].upper() + word[1:], template)
    return normalised(filled)


def normalised(text: str) -> str:
    """The form in which a sentence is scored, and is found again in a saved table."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def texts_of(sets: Iterable[TemplateSet]) -> list[str]:
    tables = (each.sentences(group) for each in sets for group in each.groups)
    return list(dict.fromkeys(text for table in tables for row in table for text in row))


def builtin_set(name: str) -> TemplateSet:
    """A set's file may list `groups`, `words` that are a group each, and a `spec` to draw on."""
    data = data_toml(f"templates/{name}.toml")
    groups: dict[str, tuple[str, ...]] = {word: (word,) for word in data.get("words", ())}
    groups |= {group: tuple(words) for group, words in data.get("groups", {}).items()}
    spec = builtin_spec(data["spec"]) if "spec" in data else None
    for word_list in spec.select(*spec.classic_groups) if spec else ():
        for group, words in word_list.sets.items():
            groups[group] = tuple(dict.fromkeys(groups.get(group, ()) + words))
    return TemplateSet(name, data["title"], tuple(data["templates"]), groups)


def choose_sets(
    templates: TableLike, groups: TableLike | None, query: str | None
) -> list[TemplateSet]:
    """`templates` holds names of built-in sets, files or sentences, or is a dict of sets.

    `groups`, if given, replaces the words of every set. With a `query`, the default sets are
    those for a ranker.
    """
    given, own = _entries(templates)
    if groups is not None and not given and not own:
        raise UnslantError("--groups needs sentences for its words. Add, say, --templates names.")
    words = None if groups is None else _groups(groups)
    default = CLASSIFIER_SETS if query is None else RANKER_SETS
    named = dict.fromkeys(given if given or own else default)
    sets = [template_set for entry in named for template_set in _sets(entry, words)]
    sets += [_own_set(name, name, sentences, words) for name, sentences in own.items()]
    names = Counter(template_set.name for template_set in sets)
    if twice := [name for name, count in names.items() if count > 1]:
        raise UnslantError(f"Two sets of templates are named {twice[0]!r}. Rename or drop one.")
    count = sum(len(template_set.templates) * len(template_set.words) for template_set in sets)
    if count > MAX_SENTENCES:
        raise UnslantError(
            f"These templates and words make {count:,} sentences, over the limit of "
            f"{MAX_SENTENCES:,}. Use fewer of either."
        )
    return sets


def _entries(templates: Any) -> tuple[list[str], dict[str, tuple[str, ...]]]:
    """The names of sets and files, and the user's own sentences by the name of their set."""
    if isinstance(templates, Mapping):
        return [], as_sets(templates, "templates")
    if hasattr(templates, "columns"):
        return [], {"templates": as_words(templates, "templates", "template")}
    items = [templates] if is_path(templates) or np.isscalar(templates) else templates
    entries = as_words([os.fspath(e) if is_path(e) else e for e in items], "templates")
    sentences = tuple(e for e in entries if _SLOT.search(e) and not os.path.lexists(e))
    return [e for e in entries if e not in sentences], {"templates": sentences} if sentences else {}


def _sets(entry: str, groups: Groups | None) -> list[TemplateSet]:
    names = [name.strip().lower() for name in entry.split(",")]
    if set(names) <= set(BUILTIN_SETS):
        return [replace(each, groups=groups or each.groups) for each in map(builtin_set, names)]
    path = user_path(entry)
    if not is_on_disk(path):
        raise UnslantError(
            f"{entry!r} is neither a file nor built-in templates. Use {listed(BUILTIN_SETS)}."
        )
    lines = [text for text in read_lines(path, "template") if not text.startswith("#")]
    return [_own_set(split_columns(path)[0].stem, path, lines, groups)]


def _own_set(
    name: str, path: Path | str, sentences: Iterable[str], groups: Groups | None
) -> TemplateSet:
    lines = list(map(normalised, sentences))
    if bare := [text for text in lines if not _SLOT.search(text)]:
        raise UnslantError(f"{path}: {bare[0]!r} has no slot. Write {{}} where the word goes.")
    if mixed := [text for text in lines if len(set(_SLOT.findall(text))) > 1]:
        raise UnslantError(
            f"{path}: {mixed[0]!r} has different slots, and one word fills them all. "
            "Keep one slot, and write the others out."
        )
    if not lines:
        raise UnslantError(f"{path} holds only comments. Put one template on each line.")
    if groups is None:
        raise UnslantError(f"The templates in {path} need words. Add --groups FILE, or names.")
    return TemplateSet(name, name, tuple(dict.fromkeys(lines)), groups)


def _groups(source: Any) -> Groups:
    if isinstance(source, str) and source.lower() in BUILTIN_SETS:
        return builtin_set(source.lower()).groups
    if is_path(source) and not is_on_disk(user_path(source)):
        raise UnslantError(
            f"{str(source)!r} is neither a file nor built-in groups. Use {listed(BUILTIN_SETS)}."
        )
    sets = as_sets(source, "groups")
    groups = {group: tuple(dict.fromkeys(words)) for group, words in sets.items() if words}
    if not 2 <= len(groups) <= MAX_GROUPS:
        raise UnslantError(
            f"{source if is_path(source) else 'groups'} needs from 2 to {MAX_GROUPS} groups, "
            f"and has {len(groups)}. Give each group a column, with its name on top."
        )
    return groups
