"""Take names, gendered titles and pronouns out of texts, before any model reads them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import overload

import polars as pl

from unslant.core import progress
from unslant.core.arguments import checked
from unslant.core.errors import UnslantError, WrongType
from unslant.core.files import PathLike, check_output, user_path
from unslant.core.results.files import Masked
from unslant.core.results.search import Skipped
from unslant.inputs.columns import Wanted, split_columns
from unslant.inputs.delimited import is_missing
from unslant.inputs.editing import check_copy, copy_edited
from unslant.inputs.folder import read_folder
from unslant.inputs.given import as_words
from unslant.search import beir
from unslant.search.documents import aliases_of
from unslant.search.people.masking import masked, masked_together
from unslant.search.people.name import MENS_TITLES, WOMENS_TITLES


@overload
def mask(texts: str, names: str | None = None) -> str: ...  # type: ignore[overload-overlap]


@overload
def mask(texts: Iterable[str], names: Iterable[str | None] | None = None) -> list[str]: ...


@checked
def mask(
    texts: str | Iterable[str], names: str | Iterable[str | None] | None = None
) -> str | list[str]:
    """A text, or each of several, with no names, no Mr or Ms, and "they" for he and she.

    `names` has an entry for each text: its person's name, or several with `;` between them. Those
    are then removed exactly. Where there is none, names are looked for, and some are missed.
    """
    given = as_words(texts, "texts", "text")
    if names is None or isinstance(names, str):
        names = [None] * len(given) if names is None else [names]
    told = list(map(_name, names))
    if len(told) != len(given):
        raise UnslantError(
            f"There are {len(given):,} texts and {len(told):,} names. Give one entry for each "
            "text, with None where its name is not known."
        )
    results = list(map(masked, given, told))
    return results[0] if isinstance(texts, str) else results


def _name(entry: object) -> str | None:
    if isinstance(entry, str):
        return entry
    if entry is None or str(entry) in ("nan", "<NA>"):
        return None
    raise WrongType("Each item of names", entry, "a string or None")


@checked
def mask_file(
    file: PathLike,
    output: PathLike,
    *,
    columns: str | Iterable[str] = (),
    name_column: str | None = None,
    force: bool = False,
) -> Masked:
    """Copy a table with its texts masked, and every other column kept.

    The texts are in `columns`, or else in `text` and any `title`. The people's names are in
    `name_column`, or else in any `name`. A folder of files becomes a table of `id` and `text`.
    """
    (path, named), target = split_columns(user_path(file)), user_path(output)
    if corpus := beir.files_of(path, "corpus"):
        raise UnslantError(f"{path} is in BEIR's layout. Mask its corpus, as in {corpus[0]}.")
    check_output(target, inputs=[] if path.is_dir() else [path], replace=force)
    check_copy(path, target)
    chosen = as_words(columns, "columns")
    texts, person = chosen or ("title", "text"), name_column or "name"
    required = [*(chosen or ["text"]), *([name_column] if name_column else [])]
    optional = [column for column in (*texts, person) if column not in required]
    wanted = Wanted(required, optional, aliases_of("documents")).choosing(path, named)
    source, skipped = _table_of_folder(path, target) if path.is_dir() else (path, ())
    counts = Counter[str]()

    def edit(row: Mapping[str, str]) -> dict[str, str]:
        cells = {column: row[column] for column in texts if column in row}
        name = "" if is_missing(name := row.get(person, "").strip()) else name
        results, has_name = masked_together(list(cells.values()), name)
        if cells.get("title", "").strip(". ").title() in (*WOMENS_TITLES, *MENS_TITLES):
            results[list(cells).index("title")] = ""
        counts.update(
            rows=1,
            told=int(bool(name) and has_name),
            found=int(not name and has_name),
            unmentioned=int(bool(name) and not has_name),
            changed=int(results != list(cells.values())),
        )
        return dict(zip(cells, results, strict=True))

    with progress.step(f"Masking {path.name}") as report:
        headings = copy_edited(source, target, wanted, edit, report)
    warnings = list(_warnings(counts, headings.get(person, person)))
    if path.is_dir():
        warnings = [
            "Names were looked for, and some may remain. Each `id` is a file's path, which often "
            "holds its person's name: embed only `text`."
        ]
    return Masked(
        output=str(target),
        rows=counts["rows"],
        rows_changed=counts["changed"],
        names_told=counts["told"],
        names_found=counts["found"],
        skipped=skipped,
        warnings=tuple(warnings),
    )


def _table_of_folder(folder: Path, output: Path) -> tuple[pl.DataFrame, tuple[Skipped, ...]]:
    texts, skipped = read_folder(folder, [output])
    return pl.DataFrame({"id": list(texts), "text": list(texts.values())}), skipped


def _warnings(counts: Counter[str], person: str) -> Iterable[str]:
    told = counts["told"] + counts["unmentioned"]
    if told:
        yield f"The column {person!r} still holds the names. Do not embed it."
    if counts["unmentioned"] > counts["told"]:
        yield (
            f"In {counts['unmentioned']:,} of {told:,} rows, the text does not hold what is under "
            f"{person!r}. If that column is not people's names, rename it or pass --name-column."
        )
    if told < counts["rows"]:
        yield (
            f"{counts['rows'] - told:,} rows give no name, so names were looked for, and some may "
            "remain. A `name` column makes it exact."
        )
