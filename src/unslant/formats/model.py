"""A folder that turns text into vectors, seen as an embedding of the words that it was asked."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from unslant.embedding import TextEncoder
from unslant.transform.transform import Transform


@dataclass(frozen=True)
class Home:
    """Where a model's files are, and what the user calls it."""

    folder: Path
    name: str
    repository: str | None = None
    """`OWNER/REPO`, if it came from the hub."""


class Model(TextEncoder):
    """A static model or a sentence encoder. `encode` gives what its own library does."""

    home: Home
    title: str
    """The kind of model."""

    @abstractmethod
    def knowing(self, listed: Iterable[str]) -> Self:
        """The same model, with any of these words that it lacks after its present tokens."""

    @abstractmethod
    def changed_by(self, transform: Transform, fitted: Iterable[str] = ()) -> Self:
        """The model that the transform makes of it. `fitted` are the user's words to fit on."""

    @abstractmethod
    def write(self, folder: Path) -> None:
        """Make a folder that loads as the source does."""

    @property
    @abstractmethod
    def files(self) -> list[Path]:
        """The files that decide its vectors."""

    @property
    def warnings(self) -> tuple[str, ...]:
        """What a user of the changed model must know."""
        return ()
