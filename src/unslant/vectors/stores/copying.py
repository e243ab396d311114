"""Writing the new files, here or on a cluster."""

import secrets
import shutil
from collections.abc import Generator, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from unslant.core import progress
from unslant.core.errors import UnslantError
from unslant.vectors.stores.cluster import run_on_cluster
from unslant.vectors.stores.joining import join
from unslant.vectors.stores.part import Change, Part
from unslant.vectors.stores.remote import is_remote, reaching

_LARGE_SHARE, _LARGE_NUMBERS = 0.25, 2**28
"""On a cluster, a file is shared out if it has this much of the corpus, or this many numbers."""


def write_all(
    targets: Mapping[Part, Path], change: Change, output: Path, scheduler: str | None
) -> int:
    """Each attempt at a file has a name of its own, and only this process puts one in place.

    So a worker that dies, or that repeats another's work, can neither lose nor add a row.
    """
    scratch = output.absolute().parent / f"attempts-{secrets.token_hex(6)}"
    scratch.mkdir(exist_ok=True)
    total, done, changed = sum(part.rows for part in targets) or 1, 0, 0
    pieces = {
        part: part.pieces() if scheduler and _is_large(part, total) else [part] for part in targets
    }
    whole = {piece: part for part in targets for piece in pieces[part]}
    written: dict[Part, Path] = {}
    work = partial(_attempt, change, scratch, Path.cwd(), output.name)
    with progress.step(f"Writing {output.name}") as report:

        def run_here() -> Generator[tuple[Part, tuple[Path, int]], None, None]:
            for part in whole:
                yield part, work(part, partial(report_within, part))

        def report_within(part: Part, share: float) -> None:
            report((done + share * part.rows) / total)

        attempts = run_here() if scheduler is None else run_on_cluster(scheduler, work, list(whole))
        with closing(attempts):
            for piece, (attempt, moved) in attempts:
                written[piece], part = attempt, whole[piece]
                if all(other in written for other in pieces[part]):
                    _put([written[other] for other in pieces[part]], targets[part])
                done, changed = done + piece.rows, changed + moved
                report(done / total)
    _remove(scratch)
    return changed


def _is_large(part: Part, total: int) -> bool:
    return part.rows > _LARGE_SHARE * total or part.rows * part.dimensions > _LARGE_NUMBERS


def _put(attempts: list[Path], target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if len(attempts) == 1:
        attempts[0].rename(target)
        return
    join(attempts, target)
    for attempt in attempts:
        attempt.unlink()


def _remove(folder: Any) -> None:
    if is_remote(folder):
        with suppress(FileNotFoundError):  # A store has no empty folders.
            folder.fs.rm(folder.path, recursive=True)
    else:
        shutil.rmtree(folder)


def _attempt(
    change: Change,
    scratch: Path,
    home: Path,
    name: str,
    part: Any,
    report: progress.Report = lambda share: None,
) -> tuple[Path, int]:
    """`name` is the output's, since it decides the compression of a matrix."""
    if Path.cwd() != home and not is_remote(part.path):
        part = replace(part, path=home / part.path)
    local = [path for path in (part.path, scratch) if not is_remote(path)]
    if unseen := [path for path in local if not path.exists()]:
        raise UnslantError(
            f"A worker cannot see {unseen[0]}. The input and the output's folder must be at the "
            "same paths on every machine."
        )
    with reaching(part.path, scratch.parent.parent / name):
        folder = scratch / secrets.token_hex(6)
        folder.mkdir(exist_ok=True)
        return folder / name, part.rewrite(change, folder / name, report)
