"""Which methods a source gets: those that were named, if it can take them, or else its default."""

from collections.abc import Iterable, Sequence

from unslant.core.errors import UnslantError
from unslant.core.traits import Need
from unslant.models.sources.source import Source
from unslant.words.methods.registry import DEFAULT_METHOD, Method, default_method, methods_named

_WORKS_ON: dict[Need, str] = {
    "words": "word vectors",
    "texts": "a model that gives a vector for a whole text",
    "weights": "the files of an encoder or a cross-encoder that starts with a transformer",
}


def choose_methods(
    named: Sequence[Method], source: Source, preferred: Iterable[Need]
) -> tuple[list[Method], list[str]]:
    """Also returns a warning, if one is due."""
    usual, warnings = default_method(source.offers, preferred), []
    # For compatibility, `--method balanced` on an encoder runs the encoder's own default.
    if named == methods_named(DEFAULT_METHOD) and "words" not in source.offers:
        named = []
        warnings.append(
            f"{DEFAULT_METHOD} changes word vectors, and {source.name} has none, so "
            f"{usual.name} was used. Name that method, or none."
        )
    methods = list(named) or [usual]
    for method in methods:
        if method.needs not in source.offers:
            raise UnslantError(
                f"--method does not apply to {source.name} as given: {method.name} works on "
                f"{_WORKS_ON[method.needs]}. Leave it out, to use {usual.name}."
            )
    first, *later = methods
    for method in later:
        if method.needs != first.needs or first.needs in ("weights", "ranker"):
            raise UnslantError(
                f"{method.name} cannot follow {first.name} in one chain, as it does not work on "
                "what that gives. Debias twice."
            )
    return methods, warnings
