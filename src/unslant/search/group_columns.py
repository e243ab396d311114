"""The columns that `--group-by` names, and each document's real group by them."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from unslant.core.errors import UnslantError
from unslant.core.files import user_path
from unslant.inputs.columns import heading_key, label_key, split_columns
from unslant.inputs.given import as_names
from unslant.inputs.sheet import Sheet

NOT_GIVEN = "not given"
_MOST_GROUPS = 100
_OWN_COLUMNS = ("id", "text", "title", "name")
_IS_OWN = "is the documents' id, text, title or name. Give a column of groups, such as sex."


def group_columns(entries: Sequence[str]) -> tuple[Path | None, tuple[str, ...]]:
    """The table that `FILE:COLUMN` names, if any, and the columns."""
    split = [split_columns(user_path(entry)) for entry in entries if ":" in entry]
    tables = {table for table, named in split if named}
    if len(tables) > 1 or (tables and len(split) < len(entries)):
        raise UnslantError("--group-by takes all its columns from one table, as in FILE:sex,age.")
    columns = as_names([c for _, named in split for c in named] if tables else entries, "group_by")
    table = min(tables, default=None)
    if table and (renamed := [column for column in columns if "=" in column]):
        table = Path(f"{table}:{','.join(renamed)}")
        columns = [column.partition("=")[0] for column in columns if not column.startswith("id=")]
    if own := [column for column in columns if heading_key(column) in _OWN_COLUMNS]:
        raise UnslantError(f"--group-by {own[0]} {_IS_OWN}")
    return table, tuple({heading_key(column): column for column in columns}.values())


def groups_in(sheet: Sheet, columns: Sequence[str], ids: Sequence[str]) -> dict[str, str]:
    """Cells that differ in case or spacing are one group, under their commonest spelling."""
    labels = []
    for column in columns:
        if column not in sheet.columns:
            raise no_column(str(sheet.path), column)
        if sheet.columns[column] in map(sheet.columns.get, _OWN_COLUMNS):
            raise UnslantError(f"--group-by {column} {_IS_OWN}")
        cells = [" ".join(cell.split()) or NOT_GIVEN for cell in sheet.optional(column)]
        rarest_first = reversed(Counter(cells).most_common())
        spellings = {label_key(cell): cell for cell, _ in rarest_first} | {NOT_GIVEN: NOT_GIVEN}
        # The results list the groups, so they must not be names or texts under another heading.
        if len(spellings) - 1 > max(3, (len(cells) - cells.count(NOT_GIVEN)) / 2):
            raise UnslantError(
                f"{sheet.path}: {column!r} has a value of its own for most people. Give --group-by "
                "a column of groups, and merge values such as ages into bands."
            )
        labels.append([spellings[label_key(cell)] for cell in cells])
    groups = list(map(" & ".join, zip(*labels, strict=True)))
    if len(set(groups)) > _MOST_GROUPS:
        raise UnslantError(
            f"{sheet.path}: --group-by gives over {_MOST_GROUPS} groups. Merge some."
        )
    return dict(zip(ids, groups, strict=True))


def no_column(origin: str, column: str) -> UnslantError:
    return UnslantError(
        f"{origin} has no column {column!r}. Check --group-by, or give it a table of the "
        "documents' ids and groups, as in people.csv:sex. A file's id is its path in the folder."
    )
