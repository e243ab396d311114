"""Safe use of files: their paths, checks on outputs, and staged writing."""

from unslant.core.files.checks import (
    check_output,
    check_outputs,
    guarded,
    note_input,
    note_written,
    updating,
)
from unslant.core.files.paths import (
    DATASET_MARK,
    MODEL_AUDIT,
    PathLike,
    cache_folder,
    make_folder,
    real_path,
    sha256_of,
    side_files,
    user_path,
)
from unslant.core.files.staging import delete_when_written, locked, replacing, together, write_text

__all__ = [
    "DATASET_MARK",
    "MODEL_AUDIT",
    "PathLike",
    "cache_folder",
    "check_output",
    "check_outputs",
    "delete_when_written",
    "guarded",
    "locked",
    "make_folder",
    "note_input",
    "note_written",
    "real_path",
    "replacing",
    "sha256_of",
    "side_files",
    "together",
    "updating",
    "user_path",
    "write_text",
]
