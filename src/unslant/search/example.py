"""One relevant document whose two versions ranked far apart."""

import re
from collections import Counter

import numpy as np

from unslant.core.results.search import Pair, RankedApart, RankedVersion
from unslant.search.assignment import Assignment
from unslant.search.design import Design
from unslant.search.versions import NOT_RETURNED, Versions

_MOST_WORDS = 12


def example_of(
    design: Design, people: Assignment, kind: str, pair: Pair, versions: Versions, keep_text: bool
) -> RankedApart | None:
    """It reaches the top as the pair's higher group, and not as the lower."""
    queries = design.collection.queries
    pools = {name: [n] for n, name in enumerate(people.signal.groups)} | people.signal.kinds[kind]
    if pair.query is not None:
        versions = versions.where(versions.query == queries.ids.index(pair.query))
    # Two pools list their groups in one order, so each two differ in this kind alone.
    columns = np.array(list(zip(pools[pair.higher], pools[pair.lower], strict=False)))
    high, low = (versions.ranks[:, column] for column in columns.T)
    is_apart = (high <= design.top) & (low > design.top) & versions.is_relevant[:, None]
    if not is_apart.any():
        return None
    row, column = np.unravel_index(np.where(is_apart, low - high, 0).argmax(), is_apart.shape)
    document, number = int(versions.document[row]), int(versions.pass_number[row])
    groups = columns[column].tolist()
    texts = [people.version(document, group, number) for group in groups]
    words = [Counter(re.findall(r"\w+", text)) for text in texts]
    higher, lower = (
        RankedVersion(
            group=people.signal.groups[group],
            label=people.label(document, group, number),
            rank=None if (rank := int(versions.ranks[row, group])) == NOT_RETURNED else rank,
            words=tuple(own - other)[:_MOST_WORDS],
            text=text if keep_text else None,
        )
        for group, text, own, other in zip(groups, texts, words, words[::-1], strict=True)
    )
    return RankedApart(
        query=queries.texts[versions.query[row]],
        document=design.collection.documents.ids[document],
        is_relevant=None if design.relevant is None else True,
        higher=higher,
        lower=lower,
    )
