"""Where a model's files are."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory


@dataclass(frozen=True)
class ModelLocation:
    folder: Path
    name: str
    """What the user calls it."""
    repository: str | None = None
    """`OWNER/REPO`, if it came from the hub."""
    scratch: TemporaryDirectory[str] | None = None
    """Keeps the saved copy of a live model for as long as it is in use."""
