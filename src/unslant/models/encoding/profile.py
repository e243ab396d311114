"""What it takes to run an encoder or a ranker well. A wrapper passes on its inner one's."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

Prefixes = tuple[str, str]
"""What goes before a query, and what before a document."""

_BY_NAME: dict[str, Prefixes] = {
    r"\be5-(small|base|large)(?!-instruct)": ("query: ", "passage: "),
    r"\bnomic-embed-text": ("search_query: ", "search_document: "),
}


@dataclass(frozen=True)
class Profile:
    prompts: Prefixes = ("", "")
    """What it adds by itself."""
    wanted_prefixes: Prefixes | None = None
    """What its name or its card asks for."""
    max_tokens: int | None = None
    token_counts: Callable[[Sequence[str]], Sequence[int]] | None = None
    at_a_time: int = 1024
    """How many texts may be lost to an interrupt."""
    is_worth_keeping: bool = False
    """Its answers cost time or money, and will be the same in a later run."""
    is_remote: bool = False
    reads_pairs: bool = False
    """It reads a document again for each query."""

    def lacking(self, prefixes: Prefixes) -> Prefixes:
        """Of the user's prefixes, those that it does not add by itself."""
        query, document = (
            "" if given.strip() == own.strip() else given
            for given, own in zip(prefixes, self.prompts, strict=True)
        )
        return query, document


def wanted_prefixes(name: str, card: str = "") -> Prefixes | None:
    for pattern, prefixes in _BY_NAME.items():
        quoted = all(re.search(f"[\"'`]{prefix}", card) for prefix in prefixes)
        if quoted or re.search(pattern, name.lower()):
            return prefixes
    return None
