"""Write an embedding in another format, or cut, case-fold or renormalise it."""

from unslant.core.arguments import checked
from unslant.core.errors import UnslantError
from unslant.core.files import PathLike, check_output, side_files, user_path
from unslant.core.progress import note, tell
from unslant.core.results.files import Conversion
from unslant.models.sources.opening import SourceLike, files_of, load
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
