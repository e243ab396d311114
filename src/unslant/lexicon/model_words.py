"""The words that a model is asked for, since it has no list of its own."""

from collections.abc import Iterable, Iterator
from itertools import chain

from unslant.lexicon.builtin import (
    SIMILARITY_BENCHMARKS,
    SPEC_NAMES,
    analogy_questions,
    builtin_spec,
    caliskan_tests,
    opinion_words,
    rated_pairs,
)
from unslant.lexicon.spec import Spec

FRAME = "This is {}."
"""A sentence that says nothing of its own, after May et al. 2019."""


def words_in_specs(specs: Iterable[Spec]) -> Iterator[str]:
    """What an audit of these specs looks up: all but the thousands of built-in names to fit on."""
    names, surnames = (builtin_spec(kind).select("groups", "fit") for kind in ("names", "surnames"))
    for spec in specs:
        for word_list in spec.lists.values():
            if word_list not in names + surnames:
                yield from word_list.all_words


def fit_words() -> Iterator[str]:
    """What the methods learn from."""
    yield from chain(*opinion_words())
    for spec in map(builtin_spec, SPEC_NAMES):
        yield from sorted(spec.words_in("fit"))


def measured_words() -> Iterator[str]:
    """What the measures look up."""
    yield from chain(*opinion_words())
    yield from words_in_specs(map(builtin_spec, SPEC_NAMES))
    for test in caliskan_tests():
        yield from chain(*(test[side] for side in "xyab"))
    for benchmark in SIMILARITY_BENCHMARKS:
        yield from (word for *pair, _ in rated_pairs(benchmark) for word in map(str, pair))
    yield from chain(*analogy_questions())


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
