"""Write an embedding in another format, or cut, case-fold or renormalise it."""

from pathlib import Path

from unslant.embedding import Embedding
from unslant.errors import UnslantError
from unslant.files import PathLike, check_output, side_files
from unslant.formats.origin import unpacked_name
from unslant.formats.stored import Format, StoredEmbedding, tell
from unslant.formats.table import FORMATS, writable_format
from unslant.formats.views import CaseFolded, FirstRows, Renormalised
from unslant.formats.write import usual_format, write_as, write_like
from unslant.pipeline.sources import SourceLike, files_of, load
from unslant.results.files import Conversion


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
    path = Path(output).expanduser()
    if limit is not None and limit < 1:
        raise UnslantError(f"The limit is {limit}. Give a number of rows, 1 or more.")
    named = None if format is None else writable_format(format)
    if named is None:
        _refuse_read_only_suffix(path)
    check_output(path, inputs=files_of(source), replace=force)
    original = load(source)
    target = named or _implied_format(original, path)

    result = original
    if limit is not None and limit < len(original):
        result = FirstRows(result, limit)
    if casefold:
        result = CaseFolded(result)
    if renormalise:
        result = Renormalised(result)

    own = original.format if isinstance(original, StoredEmbedding) else None
    keeps_rows = not casefold and (len(result) == len(original) or target.copy_can_cut)
    if own and own.name in (target.name, *target.covers) and keeps_rows:
        write_like(original, result, path)
    else:
        write_as(result, target, path)
        if own and not own.copy and not named:
            tell(f"{own.title} is only read, so {path.name} is {target.title}.")
    beside = side_files(path) if target.takes_choices else []
    return Conversion(
        files=tuple(str(file) for file in (path, *beside) if file.exists()),
        format=target.title,
        rows=len(result),
        dimensions=result.dimensions,
    )


def _suffix(path: Path) -> str:
    return Path(unpacked_name(path.name)).suffix.lower()


def _refuse_read_only_suffix(path: Path) -> None:
    fitting = [format for format in FORMATS if format.suffix == _suffix(path)]
    if fitting and not any(format.write for format in fitting):
        raise UnslantError(
            f"Cannot write {path}: {fitting[0].title} is only read. End its name in .bin or .txt."
        )


def _implied_format(embedding: Embedding, path: Path) -> Format:
    usual, suffix = usual_format(embedding), _suffix(path)
    if isinstance(embedding, StoredEmbedding) and suffix == embedding.origin.suffix:
        return usual
    fitting = (f for f in (usual, *FORMATS) if f.write and suffix and f.suffix == suffix)
    return next(fitting, usual)
