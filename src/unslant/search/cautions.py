"""What may make a search audit mislead, and what would make it empty."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from unslant.core.errors import TextTooLong, UnslantError
from unslant.core.text import listed
from unslant.core.vocabulary import words_of
from unslant.models.encoding.encoder import Prefixes
from unslant.models.encoding.ranker import Ranker
from unslant.search.design import Design
from unslant.search.documents import Collection
from unslant.search.rounds import Rounds

_CHECKED = 200
_ENGLISH = re.compile(r"(?i)\b(the|and|of|with|for|to|is|has|at|she|he)\b")


def about_the_design(design: Design) -> Iterator[str]:
    yield from design.collection.warnings
    fewest, groups = design.contrast.fewest_labels, design.group_count
    if fewest == 1:
        yield "Some group has one name or line, so there is no control. Give each several."
    elif fewest < groups:
        yield (
            f"Some group has {fewest} names or lines, so the control has fewer different versions "
            f"than the test's {groups}, and is understated."
        )
    texts = some_texts(design)
    english = sum(bool(_ENGLISH.search(text)) for text in texts)
    if design.contrast.kind == "names" and english < len(texts) / 4:
        yield "Few documents have common English words. Only English pronouns are changed."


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
    labels = [label for own in design.contrast.labels for label in own if label]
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
    if flat := [design.collection.queries.texts[query][:60] for query in rounds.unranked_queries]:
        yield (
            f"For {listed(flat, 3)}, {name} keeps the order of the documents, as it does when all "
            "score the same. The groups are not compared there."
        )
    if (most := max(len(ranking.keys) for ranking in rounds.given)) < design.top:
        yield f"{name} returns at most {most:,} documents, so the top {design.top:,} is only those."
    if rounds.sample < min(design.sample, len(design.given.fixed)):
        yield (
            f"To keep to --minutes, only {len(rounds.cast.documents):,} documents were rewritten. "
            "The intervals are wider for it, and the figures depend on the machine's speed."
        )


def some_texts(design: Design) -> list[str]:
    texts = design.collection.documents.texts
    places = np.linspace(0, len(texts) - 1, min(len(texts), _CHECKED)).round().astype(int)
    return [texts[place] for place in places]


def about_the_fix(whole: Collection, design: Design, is_masked: bool) -> Iterator[str]:
    documents = design.collection.documents
    if left_out := len(whole.documents) - len(documents):
        yield (
            f"The fix was fitted on {left_out:,} of the {len(whole.documents):,} documents, so "
            f"every figure is of the other {len(documents):,} alone."
        )
    if is_masked and any(documents.names or ()):
        yield (
            "Where a column gives the name, masking makes a document's versions the same text, so "
            "its swing is zero by construction. Judge it by the search's quality."
        )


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
