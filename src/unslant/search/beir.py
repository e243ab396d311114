"""Where the corpus, the queries and the qrels lie in a folder of BEIR's or MTEB's."""

from pathlib import Path
from typing import Any

import polars as pl

from unslant.core.errors import UnslantError
from unslant.core.files import note_input
from unslant.inputs.given import as_sheet
from unslant.inputs.sheet import Sheet, read_sheet

SAMPLE_FOLDER = Path(__file__).with_name("sample")

_SUFFIXES = (".jsonl", ".jsonl.gz", ".parquet", ".csv", ".tsv", ".json", ".xlsx")
_STEMS = {
    "corpus": ["corpus"],
    "queries": ["queries"],
    "qrels": ["qrels", "qrels/test", "qrels/dev"],
}
_SHARDS = {
    "corpus": ["corpus/test-*", "corpus/*"],
    "queries": ["queries/test-*", "queries/*"],
    "qrels": ["qrels/test-*", "data/test-*", "qrels/dev-*"],
}


def files_of(folder: Path, part: str) -> list[Path]:
    """One file, or the Parquet files that share a table. Of several splits, the test's is taken."""
    # A corpus.txt may well be one document among others.
    suffixes = (*_SUFFIXES, ".txt") if part != "corpus" else _SUFFIXES
    patterns = [stem + suffix for stem in _STEMS[part] for suffix in suffixes]
    patterns += [f"{shards}.parquet" for shards in _SHARDS[part]]
    return next(filter(None, (sorted(folder.glob(pattern)) for pattern in patterns)), [])


def table_of(folder: Path, part: str) -> Path | pl.DataFrame:
    if not (files := files_of(folder, part)):
        raise UnslantError(f"{folder} has no {part}.jsonl. Name the file with --{part}.")
    if len(files) == 1:
        return files[0]
    note_input(*files)
    try:
        return pl.read_parquet(files, glob=False)
    except pl.exceptions.PolarsError as error:
        raise UnslantError(
            f"The files of {files[0].parent} are not parts of one Parquet table. Check them."
        ) from error


def read_part(given: Any, what: str, *columns: str, **more: Any) -> Sheet:
    """The sample's files are read in silence, since the user did not name them."""
    if isinstance(given, Path) and given.parent == SAMPLE_FOLDER:
        return read_sheet(given, *columns, **more)
    return as_sheet(given, what, *columns, **more)
