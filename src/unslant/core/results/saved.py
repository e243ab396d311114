"""Results as files of JSON, each with its `kind` and `format`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from unslant.core.errors import UnslantError
from unslant.core.files import PathLike, note_input, user_path, write_text
from unslant.core.results.measurement import Record

_LARGEST_RESULT = 200_000_000
_REMEDY = "Give the JSON that `unslant run` writes, or `audit`, `compare` or `probe` with --json."


class Saved(Record):
    """Once released, a format's fields can only be added to, with defaults."""

    def save(self, path: PathLike) -> None:
        write_text(user_path(path), self.model_dump_json(indent=1) + "\n")


T = TypeVar("T", bound=Saved)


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
        return model.model_validate(stored)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the top"
        raise UnslantError(
            f"{path} is not a whole {stored['kind']} (at {place}: {first['msg']}). "
            "Make it again or, if a later release wrote it, upgrade Unslant."
        ) from error
