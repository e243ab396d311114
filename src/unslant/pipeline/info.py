"""What an embedding holds, found by reading and checking all of it."""

import numpy as np

from unslant import progress
from unslant.formats.read import describe
from unslant.formats.stored import StoredEmbedding
from unslant.lexicon.core import is_frequency_ordered
from unslant.linalg import lengths
from unslant.pipeline.sources import DEFAULT_SOURCE, SourceLike, load
from unslant.results.files import Info

_TOKENS_SHOWN = 8


def info(source: SourceLike = DEFAULT_SOURCE) -> Info:
    """The format and size of an embedding, and the traits that decide how words are found in it."""
    embedding = load(source)
    with progress.step(f"Looking through {embedding.name}"):
        vocabulary = embedding.vocabulary()
        sizes = np.concatenate([lengths(rows)[:, 0] for _, rows in embedding.blocks()])
        sizes = sizes[sizes > 0] if sizes.any() else sizes
    packed = embedding.origin.compression if isinstance(embedding, StoredEmbedding) else ""
    return Info(
        source=describe(embedding),
        compression=packed[1:] or None,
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
