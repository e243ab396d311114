"""Results as data frames."""

from collections.abc import Iterable
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

if TYPE_CHECKING:
    from polars import DataFrame


def frame(rows: Iterable[dict[str, Any]]) -> "DataFrame":
    import polars

    return polars.DataFrame(list(rows), infer_schema_length=None)


def cells(record: BaseModel | None, prefix: str = "") -> dict[str, Any]:
    """A record's single values. An interval is `low` and `high`, and inner records are spread."""
    row: dict[str, Any] = {}
    for name, value in record or ():
        if name == "interval":
            row[f"{prefix}low"], row[f"{prefix}high"] = value or (None, None)
        elif isinstance(value, BaseModel):
            row |= cells(value, f"{prefix}{name}_")
        elif value is not None and not isinstance(value, tuple | dict):
            row[prefix + name] = str(value) if isinstance(value, StrEnum) else value
        elif name in ("value", "score", "p"):
            row[prefix + name] = None
    return row
