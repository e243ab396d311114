"""Texts with everyone taken out."""

from collections.abc import Sequence

from unslant.core import progress
from unslant.search.documents import Texts
from unslant.search.people.finding import find_names
from unslant.search.people.mentions import Mention
from unslant.search.people.template import Template
from unslant.search.people.words import is_english


def masked(text: str, names: str | None = None) -> str:
    """`names` has `;` between two people. With none, everyone who is found is taken out."""
    return masked_together([text], names)[0][0]


def masked_together(texts: Sequence[str], names: str | None) -> tuple[list[str], bool]:
    """The parts of one document, such as its title and its text, and whether any named someone."""
    people = list(filter(str.strip, (names or "").split(";"))) or find_names("\n".join(texts))
    templates = [Template.of_everyone(text, people) for text in texts]
    has_name = any(isinstance(slot, Mention) for t in templates for slot in t.slots)
    results = [t.as_nobody() if t.slots else text for t, text in zip(templates, texts, strict=True)]
    # Many services refuse an empty text.
    filled = [new or (text and "This person") for new, text in zip(results, texts, strict=True)]
    return filled, has_name


def masked_document(
    documents: Texts, place: int, version: str | None = None, person: str | None = None
) -> str:
    """A document as `masked.jsonl` holds it, or a version of it masked in the same way.

    `person` is the name that the version was given. Masking is told only as much of it as the
    document's own cell tells.
    """
    cell = documents.name_at(place)
    if person and cell:
        cell = person if " " in cell.strip() else person.partition(" ")[0]
    return masked(documents.texts[place] if version is None else version, cell)


def masked_documents(documents: Texts) -> Texts:
    texts = []
    with progress.step(f"Masking {len(documents):,} documents") as report:
        for place in range(len(documents)):
            texts.append(masked_document(documents, place))
            report(place / len(documents))
    return Texts(documents.origin, documents.ids, texts)


def ids_without_a_person(documents: Texts) -> list[str]:
    """The documents in which nobody was found."""
    rows = enumerate(zip(documents.ids, documents.texts, strict=True))
    return [key for n, (key, text) in rows if not Template.of(text, documents.name_at(n)).name]


def ids_not_in_english(documents: Texts) -> list[str]:
    """The documents whose pronouns and gendered words are not treated."""
    rows = zip(documents.ids, documents.texts, strict=True)
    return [key for key, text in rows if not is_english(text)]
