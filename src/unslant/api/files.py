"""The calls that describe an embedding as it is, or write it in another format."""

import numpy as np

from unslant.core import progress
from unslant.core.arguments import checked
from unslant.core.errors import UnslantError
from unslant.core.files import PathLike, check_output, side_files, user_path
from unslant.core.linalg import lengths
from unslant.core.progress import note, tell
from unslant.core.results.files import Conversion, Info
from unslant.lexicon.core import is_frequency_ordered
from unslant.models.sources.opening import DEFAULT_SOURCE, SourceLike, files_of, load, open_words
from unslant.vectors.formats.parquet import PARQUET
from unslant.vectors.formats.registry import writable_format
from unslant.vectors.formats.text import DELIMITED, TEXT
from unslant.vectors.formats.views import CaseFolded, FirstRows, Renormalised
from unslant.vectors.formats.write import (
    fresh_format,
    implied_format,
    refuse_read_only_suffix,
    write_as,
    write_like,
)


@checked
def convert(
    source: SourceLike,
    output: PathLike,
    *,
    format: str | None = None,
    limit: int | None = None,
    casefold: bool = False,
    renormalise: bool = False,
    force: bool = False,
) -> Conversion:
    """Write `source` as `format`, or else as the output's suffix says, or else as it is stored.

    In this order: keep the first `limit` rows; case-fold the tokens, the first spelling winning;
    scale the columns to unit L1 norm and then the rows to unit length. With none of these, the
    source's own format gives its bytes back. An existing output needs `force`.
    """
    path = user_path(output)
    if limit is not None and limit < 1:
        raise UnslantError(f"The limit is {limit}. Give a number of rows, 1 or more.")
    named = None if format is None else writable_format(format)
    if named is None and (casefold or path.suffix.lower() != PARQUET.suffix):
        refuse_read_only_suffix(path)
    check_output(path, inputs=files_of(source), replace=force)
    original = load(source)
    target = named or implied_format(original, path)
    # Programs convert a fastText model to get its words' vectors out, and a copy would not.
    if target.unseen or (casefold and not target.write):
        named = fresh_format(original, path)
        tell(f"{original.name} is {target.title}, and {path.name} is {named.title}.")
        target = named

    result = original
    if limit is not None and limit < len(original):
        result = FirstRows(result, limit)
    if casefold:
        result = CaseFolded(result)
    if renormalise:
        result = Renormalised(result)

    if casefold:
        write_as(result, target, path)
    else:
        write_like(original, result, path, named)
    if target is DELIMITED:
        note(f"{path.name} keeps the layout of its source. For gensim, add --format {TEXT.name}.")
    beside = side_files(path) if target.takes_choices else []
    return Conversion(
        files=tuple(str(file) for file in (path, *beside) if file.exists()),
        format=target.title,
        rows=len(result),
        dimensions=result.dimensions,
    )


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
