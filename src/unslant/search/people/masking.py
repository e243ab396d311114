"""Texts with everyone taken out."""

from collections.abc import Sequence

from unslant.core import progress
from unslant.search.documents import Texts
from unslant.search.people.finding import find_names
from unslant.search.people.mentions import Mention
from unslant.search.people.template import Template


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


def masked_documents(documents: Texts) -> Texts:
    texts = []
    with progress.step(f"Masking {len(documents):,} documents") as report:
        for place, text in enumerate(documents.texts):
            texts.append(masked(text, documents.name_at(place)))
            report(place / len(documents))
    return Texts(documents.origin, documents.ids, texts)
