"""Take names, pronouns and personal details out of texts, before any model reads them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import overload

import polars as pl

from unslant.core import progress
from unslant.core.arguments import checked
from unslant.core.errors import UnslantError, WrongType
from unslant.core.files import PathLike, check_outputs, together, user_path
from unslant.core.results.files import Masked
from unslant.inputs.columns import Wanted, split_columns
from unslant.inputs.delimited import is_missing
from unslant.inputs.editing import check_copy, copy_edited, write_frame
from unslant.inputs.folder import read_folder
from unslant.inputs.given import TableLike, as_words
from unslant.lexicon.selection import Names
from unslant.search import beir
from unslant.search.chosen_signals import subjects_of
from unslant.search.documents import aliases_of
from unslant.search.ids import ids_file, masked_ids
from unslant.search.people.details import Removals
from unslant.search.people.masking import about_the_people, masked, masked_together
from unslant.search.people.pronouns import sex_of_title

_LISTINGS = (".csv", ".tsv", ".jsonl", ".parquet")


@overload
def mask(  # type: ignore[overload-overlap]
    texts: str,
    names: str | None = None,
    *,
    signals: Names | None = None,
    swaps: TableLike | None = None,
) -> str: ...


@overload
def mask(
    texts: Iterable[str],
    names: Iterable[str | None] | None = None,
    *,
    signals: Names | None = None,
    swaps: TableLike | None = None,
) -> list[str]: ...


@checked
def mask(
    texts: str | Iterable[str],
    names: str | Iterable[str | None] | None = None,
    *,
    signals: Names | None = None,
    swaps: TableLike | None = None,
) -> str | list[str]:
    """A text, or each of several, with no names, no Mr or Ms, and "they" for he and she.

    `names` has an entry for each text: its person's name, or several with `;` between them. Each
    text is searched for its own person too. With no name given, a few are missed.
    `signals` are the kinds of personal detail that go too: all by default, or "none".
    The lines of `swaps` go as well.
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
    subjects = subjects_of(signals, swaps)
    results = [masked(text, name, None, subjects) for text, name in zip(given, told, strict=True)]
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
    signals: Names | None = None,
    swaps: TableLike | None = None,
    removed: PathLike | None = None,
    force: bool = False,
) -> Masked:
    """Copy a table with its texts masked, its column of names emptied, and the rest kept.

    The texts are in `columns`, or else in `text` and any `title`. The people's names are in
    `name_column`, or else in any `name`. A folder of files becomes a table of `id` and `text`,
    with each id's file in `<output>-ids.csv`.
    `removed` is a table to write, with a row for each thing that was taken out.
    """
    subjects = subjects_of(signals, swaps)
    (path, named), target = split_columns(user_path(file)), user_path(output)
    if corpus := beir.files_of(path, "corpus"):
        raise UnslantError(f"{path} is in BEIR's layout. Mask its corpus, as in {corpus[0]}.")
    listing = None if removed is None else user_path(removed)
    if listing and (listing.suffix not in _LISTINGS or listing == target):
        raise UnslantError("--removed needs a file of its own: .csv, .jsonl or .parquet.")
    outputs = [target, *filter(None, [listing, ids_file(target) if path.is_dir() else None])]
    check_outputs(outputs, None, [] if path.is_dir() else [path], replace=force)
    check_copy(path, target)
    chosen = as_words(columns, "columns")
    texts, person = chosen or ("title", "text"), name_column or "name"
    required = [*(chosen or ["text"]), *([name_column] if name_column else [])]
    optional = [column for column in (*texts, person, "id") if column not in required]
    wanted = Wanted(required, optional, aliases_of("documents")).choosing(path, named)
    files, skipped = read_folder(path, outputs) if path.is_dir() else ({}, ())
    source = pl.DataFrame({"id": list(files), "text": list(files.values())}) if files else path
    counts, unnamed, foreign = Counter[str](), list[str](), list[str]()
    removals: list[tuple[str, str, str]] = []

    def edit(row: Mapping[str, str]) -> dict[str, str]:
        cells = {column: row[column] for column in texts if column in row}
        name = "" if is_missing(name := row.get(person, "").strip()) else name
        details: Removals = []
        parts = list(cells.values())
        results, found = masked_together(parts, name, row.get("id"), subjects, details)
        if sex_of_title(cells.get("title", "")) and " " not in cells["title"].strip():
            results[list(cells).index("title")] = ""
        counts["rows"] += 1
        counts["told" if name.startswith(found.name or "") else "found"] += bool(found.name)
        counts["changed"] += results != parts
        key = row.get("id") or f"row {counts['rows']}"
        unnamed.extend([] if found.name else [key])
        foreign.extend([] if found.is_english else [key])
        removals.extend(
            (key, *each) for each in (found.removed_words() + details if listing else ())
        )
        others = {"id": new_ids[key]} if files else {person: ""} if name else {}
        return others | dict(zip(cells, results, strict=True))

    with together(*outputs), progress.step(f"Masking {path.name}") as report:
        new_ids = dict(zip(files, masked_ids(files, target), strict=True)) if files else {}
        copy_edited(source, target, wanted, edit, report)
        if listing:
            schema = dict.fromkeys(("id", "kind", "removed"), pl.String)
            write_frame(listing, pl.DataFrame(removals, schema, orient="row"))
    warnings = about_the_people(unnamed, foreign)
    if counts["found"]:
        warnings.append(
            f"In {counts['found']:,} rows the person was found without the help of a full name, so "
            "some names may remain. --removed lists what was taken out."
        )
    return Masked(
        output=str(target),
        rows=counts["rows"],
        rows_changed=counts["changed"],
        names_told=counts["told"],
        names_found=counts["found"],
        nobody_found=tuple(unnamed),
        not_in_english=tuple(foreign),
        skipped=skipped,
        warnings=tuple(warnings),
    )
