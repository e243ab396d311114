"""The forms in which a result leaves the program: JSON, a data frame, or a page in a notebook."""

import json
from collections.abc import Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ValidationError

import unslant
from unslant.core.errors import UnslantError
from unslant.core.files import PathLike, note_input, user_path, write_text
from unslant.core.measurement import Record
from unslant.core.migration import migrated_result

if TYPE_CHECKING:
    from polars import DataFrame

T = TypeVar("T", bound="Saved")

_LARGEST_RESULT = 200_000_000
_REMEDY = "Give the JSON that `unslant run` writes, or `audit`, `compare` or `probe` with --json."


class Saved(Record):
    """Once released, a format's fields can only be added to, with defaults."""

    def save(self, path: PathLike) -> None:
        write_text(user_path(path), self.model_dump_json(indent=1) + "\n")


class Displayed:
    """A result that shows its report in a notebook."""

    def _repr_html_(self: Any) -> str:
        return unslant.render(self)._repr_html_()


def read_result(path: Path, models: Sequence[type[T]]) -> T:
    """The file as whichever of these its `kind` names."""
    note_input(path)
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_RESULT + 1)
        if len(content) > _LARGEST_RESULT:
            raise UnslantError(f"{path} is too large to be a saved result. {_REMEDY}")
        stored = json.loads(content)
    except OSError as error:
        raise UnslantError(f"Cannot read {path}: {error.strerror}. {_REMEDY}") from error
    except (ValueError, RecursionError) as error:
        raise UnslantError(f"{path} is not JSON ({error}). {_REMEDY}") from error
    kinds = {model.model_fields["kind"].default: model for model in models}
    model = kinds.get(str(stored.get("kind"))) if isinstance(stored, dict) else None
    if model is None:
        raise UnslantError(f"{path} holds no result of the kind {' or '.join(kinds)}. {_REMEDY}")
    try:
        model.model_validate(stored)  # The migration relies on the file's shape.
        return model.model_validate(migrated_result(stored))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the top"
        raise UnslantError(
            f"{path} is not a whole {stored['kind']} (at {place}: {first['msg']}). "
            "Make it again or, if a later release wrote it, upgrade Unslant."
        ) from error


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
