"""What an embedding holds, found by reading and checking all of it."""

import numpy as np

from unslant.core import progress
from unslant.core.arguments import checked
from unslant.core.linalg import lengths
from unslant.core.results.files import Info
from unslant.lexicon.core import is_frequency_ordered
from unslant.models.sources.opening import DEFAULT_SOURCE, SourceLike, open_words

_TOKENS_SHOWN = 8


@checked
def info(source: SourceLike = DEFAULT_SOURCE) -> Info:
    """The format and size of an embedding, and the traits that decide how words are found in it."""
    opened = open_words(source)
    embedding = opened.words()
    with progress.step(f"Looking through {embedding.name}"):
        vocabulary = embedding.vocabulary()
        sizes = np.concatenate([lengths(rows)[:, 0] for _, rows in embedding.blocks()])
        sizes = sizes[sizes > 0] if sizes.any() else sizes
    return Info(
        source=opened.describe(embedding),
        compression=embedding.compression,
        first_tokens=tuple(embedding.tokens[:_TOKENS_SHOWN]),
        cased=vocabulary.is_cased,
        frequency_ordered=is_frequency_ordered(vocabulary),
        duplicate_tokens=len(embedding) - len(set(embedding.tokens)),
        tokens_with_spaces=sum(" " in token for token in embedding.tokens),
        tokens_sharing_a_row=len(embedding.repeats),
        zero_rows=len(embedding.zero_rows),
        shortest_row=sizes.min(),
        median_row=float(np.median(sizes)),
        longest_row=sizes.max(),
    )
