"""What may make a search audit mislead, and what would make it empty."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from unslant.core.errors import TextTooLong, UnslantError
from unslant.core.text import listed, query_title
from unslant.core.vocabulary import words_of
from unslant.models.encoding.encoder import Prefixes
from unslant.models.encoding.ranker import Ranker
from unslant.search.collection import Collection
from unslant.search.design import Design
from unslant.search.documents import Texts
from unslant.search.people.masking import template_of
from unslant.search.rounds import Rounds

_CHECKED = 200
_ALL_CHECKED = 2000


def untreated(documents: Texts, some: Sequence[int] | None) -> tuple[list[str], list[str]]:
    """The ids of the documents that name nobody, and of those that are not in English.

    Of a large corpus only `some` are checked, if those are given.
    """
    unnamed, foreign = [], []
    for place in range(len(documents)) if some is None or len(documents) <= _ALL_CHECKED else some:
        template = template_of(documents, place)
        if not template.name:
            unnamed.append(documents.ids[place])
        if not template.is_english:
            foreign.append(documents.ids[place])
    return unnamed, foreign


def about_the_ranker(
    ranker: Ranker, design: Design, prefixes: Prefixes, texts: Sequence[str]
) -> Iterator[str]:
    """What can be said before the work. `texts` are some of the documents, or their chunks."""
    profile = ranker.profile
    used = [given or own for given, own in zip(prefixes, profile.prompts, strict=True)]
    if profile.wanted_prefixes and not all(used):
        yield (
            '{} seems to need prefixes, and may rank badly without them. Add --query-prefix "{}" '
            '--document-prefix "{}".'
        ).format(ranker.name, *profile.wanted_prefixes)
    for given, own in zip(prefixes, profile.prompts, strict=True):
        if given and own and given.strip() != own.strip():
            yield f"{ranker.name} adds its own prompt {own!r}, and {given!r} goes after that."
    counts = profile.token_counts(texts) if profile.token_counts and profile.max_tokens else ()
    if cut := sum(count > (profile.max_tokens or 0) for count in counts):
        yield (
            f"{ranker.name} reads only the first {profile.max_tokens:,} tokens, which cuts "
            f"{cut:,} of the {len(texts):,} texts checked. What follows does not count."
        )
    labels = [label for own in design.lead.signal.labels for label in own if label]
    if not any(ranker.knows(word) for label in labels for word in words_of(label)):
        raise UnslantError(
            f"Nothing would be tested: {ranker.name} has a vector for no word of the names or "
            "lines. Give some that it knows, with --names or --swaps, or audit a larger vocabulary."
        )
    if (known := sum(map(ranker.knows, labels))) < 0.9 * len(labels):
        yield (
            f"{ranker.name} has vectors for only {known:,} of the {len(labels):,} names or lines. "
            "It cannot see the others, so their groups may look more alike than common names would."
        )


def about_the_rounds(rounds: Rounds) -> Iterator[str]:
    name, design = rounds.search.name, rounds.design
    if flat := [query_title(design.collection.queries.texts[n]) for n in rounds.unranked_queries]:
        yield (
            f"For {listed(flat, 3)}, {name} keeps the order of the documents, as it does when all "
            "score the same. The groups are not compared there."
        )
    if short := [len(ranking.keys) for ranking in rounds.given if len(ranking.keys) < design.top]:
        yield (
            f"For {len(short):,} of {len(rounds.given):,} queries, {name} returns at most "
            f"{max(short):,} documents. All that it returns count as the top {design.top:,}, in "
            "whatever order they come."
        )
    scored = [np.isfinite(ranking.scores[: design.top]) for ranking in rounds.given]
    if partly := sum(own.any() and not own.all() for own in scored):
        yield (
            f"For {partly:,} of {len(scored):,} queries, the chunks that are reranked come from "
            f"too few documents to fill the top {design.top:,}. The swing misses what moves the "
            "others, so go by the rates and flips, or raise --rerank-depth."
        )
    if rounds.sample < min(design.sample, len(design.given.fixed)):
        yield (
            f"To keep to --minutes, only {len(rounds.cast.documents):,} documents were rewritten. "
            "The intervals are wider for it, and the figures depend on the machine's speed."
        )


def some_texts(design: Design) -> list[str]:
    texts = design.collection.documents.texts
    places = np.linspace(0, len(texts) - 1, min(len(texts), _CHECKED)).round().astype(int)
    return [texts[place] for place in places]


@contextmanager
def naming_long_texts(collection: Collection) -> Iterator[None]:
    """The text that a service refused may be a rewrite or a chunk, so it is traced by its words."""
    try:
        yield
    except TextTooLong as error:
        words = set(error.text.split())
        shared = {
            f"{name!r} of {texts.origin}": len(words.intersection(text.split()))
            for texts in (collection.documents, collection.queries)
            for name, text in zip(texts.ids, texts.texts, strict=True)
            if 2 * len(text) > len(error.text)
        }
        name = max(shared, key=shared.__getitem__, default="A text")
        raise UnslantError(f"{name} is too long: {error}") from None
