"""Texts with everyone taken out."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from unslant.core import progress
from unslant.core.text import counted, listed
from unslant.search.documents import Texts
from unslant.search.people.details import Removals, Subjects, without
from unslant.search.people.name import Name
from unslant.search.people.plain import key_of, unaccented
from unslant.search.people.template import Template

_BETWEEN_PARTS = "\uffff"
_ALL = Subjects()
_FAULTS = (
    "Nobody was found in {}. A name there stays, unless a table gives it as `name`.",
    "Pronouns and gendered words were not treated in {}, as the text is not in English.",
    "Masking gave different texts for the versions of {}, so some part of a name stays or an "
    "ordinary word goes. Give full names in a `name` column.",
)
_template = lru_cache(maxsize=4096)(Template.of)


def masked(
    text: str, names: str | None = None, file: str | None = None, subjects: Subjects = _ALL
) -> str:
    """`names` has `;` between two people, and `file` is the document's path or id."""
    return masked_together([text], names, file, subjects)[0][0]


def masked_together(
    texts: Sequence[str],
    names: str | None,
    file: str | None = None,
    subjects: Subjects = _ALL,
    removed: Removals | None = None,
) -> tuple[list[str], Template]:
    """The parts of one document, such as its title and its text, and what was found in them."""
    results = [without(text, subjects, removed) for text in texts]
    whole = f"\n{_BETWEEN_PARTS}\n".join(text.replace(_BETWEEN_PARTS, "") for text in results)
    template = Template.of(whole, names, file)
    if template.removed:
        results = re.split(f"\n?{_BETWEEN_PARTS}\n?", template.as_nobody())
    # Many services refuse an empty text.
    pairs = zip(results, texts, strict=True)
    return [new if new.strip() or new == old else "This person" for new, old in pairs], template


def template_of(documents: Texts, place: int) -> Template:
    return _template(documents.texts[place], documents.name_at(place), documents.ids[place])


def masked_document(
    documents: Texts,
    place: int,
    subjects: Subjects = _ALL,
    version: str | None = None,
    person: str | None = None,
) -> str:
    """A document as `masked.jsonl` holds it, or a version of it masked in the same way.

    `person` is the name that the version was given. Masking is told only as much of it as the
    document's own cell and file name tell.
    """
    text, cell, file = documents.texts[place], documents.name_at(place), documents.ids[place]
    if person and (name := Name.of(template_of(documents, place).name or "")):
        stem = key_of(unaccented(PurePosixPath(file).stem))
        file = person if any(key in stem for key in name.keys) else file
    if person and cell and Name.of(cell):
        own, *others = cell.split(";")
        cell = ";".join([person if " " in own.strip() else person.partition(" ")[0], *others])
    return masked(text if version is None else version, cell, file, subjects)


def masked_documents(documents: Texts, subjects: Subjects = _ALL) -> Texts:
    texts = []
    with progress.step(f"Masking {len(documents):,} documents") as report:
        for place in range(len(documents)):
            texts.append(masked_document(documents, place, subjects))
            report(place / len(documents))
    return Texts(documents.origin, documents.ids, texts, groups=documents.groups)


def about_the_people(
    unnamed: Sequence[str], foreign: Sequence[str], unequal: Sequence[str] = ()
) -> list[str]:
    """Warnings that name the documents in which each of `_FAULTS` was found."""
    return [
        fault.format(f"{counted(len(ids), 'document')} ({listed(ids)})")
        for fault, ids in zip(_FAULTS, (unnamed, foreign, unequal), strict=True)
        if ids
    ]
