"""The base of everything that a saved transform holds."""

from pydantic import ConfigDict


class Savable:
    """A dataclass of arrays, JSON values and other such dataclasses, checked as it is loaded."""

    __pydantic_config__ = ConfigDict(
        arbitrary_types_allowed=True, extra="forbid", allow_inf_nan=False
    )
