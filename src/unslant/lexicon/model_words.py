"""How a word is put to a model, which has no list of words of its own."""

from collections.abc import Iterable

FRAME = "This is {}."
"""A sentence that says nothing of its own, after May et al. 2019."""


def new_tokens(words: Iterable[str], known: Iterable[str], *, cased: bool) -> list[str]:
    """Each word once, as a file would spell it: a model that ignores case has it in lower case."""
    seen = set(known)
    spelled = ("_".join((word if cased else word.lower()).split()) for word in words)
    return [token for token in dict.fromkeys(spelled) if token and token not in seen]


def as_text(token: str) -> str:
    return token.replace("_", " ")


def tokenisable(text: str) -> str:
    """Tokenizers refuse the surrogates that stand for bytes which were not UTF-8."""
    return text.encode("utf-8", "replace").decode("utf-8")
