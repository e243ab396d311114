"""A transform's file: safetensors, with versioned JSON in its metadata that names the arrays."""

import json
import os
from dataclasses import fields
from pathlib import Path
from typing import Any, Final, TypeVar

import numpy as np
from pydantic import TypeAdapter, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from unslant.core.errors import UnslantError
from unslant.core.files import note_input
from unslant.lexicon.spec import Spec
from unslant.vectors.transform.partial import Blend, PartialStep, SelectedStep
from unslant.vectors.transform.selectors import LinearSelector, RowSelector, Savable
from unslant.vectors.transform.space import Space
from unslant.vectors.transform.steps import (
    Affine,
    GroupShift,
    Patch,
    Rescale,
    SharedPatch,
    Transport,
    UnitAffine,
    Weights,
)

TRANSFORM_FORMAT: Final = 1

KINDS: Final[dict[str, type[Savable]]] = {
    "affine": Affine,
    "blend": Blend,
    "choice": RowSelector,
    "eased": PartialStep,
    "gate": LinearSelector,
    "group_shift": GroupShift,
    "patch": Patch,
    "selected": SelectedStep,
    "rescale": Rescale,
    "shared_patch": SharedPatch,
    "space": Space,
    "transport": Transport,
    "turn": UnitAffine,
    "weights": Weights,
}
"""The name under which each class is saved. A released name never changes its meaning."""

_METADATA_KEY = "unslant.transform"
_REMEDY = "`unslant debias --save-transform FILE` writes one."

T = TypeVar("T", bound=Savable)


def as_bytes(transform: Savable) -> bytes:
    tensors: dict[str, np.ndarray] = {}
    names = {kind: name for name, kind in KINDS.items()}

    def encoded(value: Any) -> object:
        if isinstance(value, np.ndarray):
            name = str(len(tensors))
            tensors[name] = np.ascontiguousarray(value)
            return {"$tensor": name}
        if isinstance(value, frozenset):
            return sorted(value)
        if isinstance(value, Spec):
            return value.model_dump(mode="json", exclude_defaults=True)
        return {"$kind": names[type(value)], **_fields(value)}

    document = {"format": TRANSFORM_FORMAT, **_fields(transform)}
    # One key, because safetensors writes several in no fixed order.
    metadata = {_METADATA_KEY: json.dumps(document, default=encoded, allow_nan=False)}
    return bytes(save(tensors, metadata))


def _fields(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(value)}


def read(path: Path, kind: type[T]) -> T:
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name too long)
        raise UnslantError(f"There is no transform file {path}. Check the path; {_REMEDY}")
    note_input(path)
    try:
        with safe_open(path, framework="numpy") as file:
            return TypeAdapter(kind).validate_python(_document(path, file))
    except OSError as error:
        raise UnslantError(f"Cannot read {path}: {error}. Check its permissions.") from error
    except SafetensorError as error:
        raise UnslantError(
            f"{path} is not a transform, or was cut short ({error}). {_REMEDY}"
        ) from error
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"{part}: " for part in first["loc"][:1])
        raise _damaged(path, place + first["msg"].removeprefix("Value error, ")) from error
    except (ValueError, TypeError, RecursionError) as error:
        raise _damaged(path, str(error)) from error


def _document(path: Path, file: Any) -> dict[str, Any]:
    text = (file.metadata() or {}).get(_METADATA_KEY)
    if text is None:
        raise UnslantError(f"{path} holds tensors but is not a transform. {_REMEDY}")
    plain = json.loads(text)
    if not isinstance(plain, dict) or not isinstance(plain.get("format"), int):
        raise ValueError("it gives no format")
    if plain["format"] != TRANSFORM_FORMAT:
        raise UnslantError(
            f"{path} is in transform format {plain['format']}, and this release reads format "
            f"{TRANSFORM_FORMAT}. Upgrade Unslant."
        )

    def decoded(entry: dict[str, Any]) -> object:
        if "$tensor" in entry:
            tensor = file.get_tensor(entry["$tensor"])
            if tensor.dtype.kind not in "fiu" or not np.isfinite(tensor).all():
                raise ValueError(f"tensor {entry['$tensor']} does not hold finite numbers")
            return tensor
        if "$kind" not in entry:
            return entry
        name = entry.pop("$kind")
        if name not in KINDS:
            raise UnslantError(
                f"{path} has a step of the kind {name!r}, which this release does not know. "
                "Upgrade Unslant."
            )
        return TypeAdapter(KINDS[name]).validate_python(entry)

    document: dict[str, Any] = json.loads(text, object_hook=decoded)
    del document["format"]
    return document


def _damaged(path: Path, cause: str) -> UnslantError:
    return UnslantError(
        f"{path} is damaged ({cause}). Save the transform again or, if a later release wrote it, "
        "upgrade Unslant."
    )
