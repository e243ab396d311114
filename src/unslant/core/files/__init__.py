"""Output that appears whole or not at all, and never in an input's place."""

from unslant.core.files.checks import (
    DATASET_MARK,
    MODEL_AUDIT,
    check_output,
    check_outputs,
    guarded,
    note_input,
    updating,
)
from unslant.core.files.paths import PathLike, make_folder, sha256_of, side_files, user_path
from unslant.core.files.staging import locked, replacing, together, write_text

__all__ = [
    "DATASET_MARK",
    "MODEL_AUDIT",
    "PathLike",
    "check_output",
    "check_outputs",
    "guarded",
    "locked",
    "make_folder",
    "note_input",
    "replacing",
    "sha256_of",
    "side_files",
    "together",
    "updating",
    "user_path",
    "write_text",
]
