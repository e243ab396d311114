"""An output's record of the transforms that made it, by which a second pass is refused."""

import hashlib
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from unslant.core.errors import UnslantError
from unslant.vectors.transform.transform import Transform

PARQUET_KEY = b"unslant.applied"


class Pass(BaseModel, frozen=True):
    sha256: str
    """Of the transform's file."""
    method: str
    fitted_on: str
    anchors_sha256: str

    @classmethod
    def of(cls, transform: Transform) -> "Pass":
        space = transform.space
        return cls(
            sha256=hashlib.sha256(bytes(transform)).hexdigest(),
            method=transform.method,
            fitted_on=space.name if space else "",
            anchors_sha256=hashlib.sha256(space.vectors.tobytes() if space else b"").hexdigest(),
        )


class Applied(BaseModel, frozen=True):
    kind: Literal["applied"] = "applied"
    format: Literal[1] = 1
    transforms: tuple[Pass, ...] = ()
    """In the order in which they were applied."""
    matrix_sha256: str | None = None
    """Of the matrix's first bytes, so that a record beside a replaced matrix is ignored."""

    @classmethod
    def read(cls, place: object, text: bytes | None) -> "Applied":
        try:
            return cls.model_validate_json(text) if text else cls()
        except ValidationError as error:
            raise UnslantError(
                f"{place} records a transform in a form that this release cannot read. Upgrade "
                "Unslant, or use the vectors from before that transform."
            ) from error

    @classmethod
    def in_footer(cls, place: object, parquet_file: Any) -> "Applied":
        return cls.read(place, (parquet_file.metadata.metadata or {}).get(PARQUET_KEY))

    def then(self, transform: Transform) -> "Applied":
        return Applied(transforms=(*self.transforms, Pass.of(transform)))

    def refuse_second_pass(self, place: object, transform: Transform) -> None:
        """A transform that was fitted on the debiased model may follow; one for the old may not."""
        for old in self.transforms:
            new = Pass.of(transform)
            if old.anchors_sha256 == new.anchors_sha256 or old.fitted_on == new.fitted_on:
                which = "this" if old.sha256 == new.sha256 else "another"
                raise UnslantError(
                    f"{place} is already debiased, by {which} {old.method} transform for "
                    f"{old.fitted_on}, and a second pass would harm it. Use it as it is, or apply "
                    "the transform to the original vectors."
                )
