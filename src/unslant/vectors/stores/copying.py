"""Writing a corpus's new files, in this process or on a Dask cluster."""

import secrets
import shutil
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from unslant.core import progress
from unslant.core.errors import UnslantError
from unslant.core.extras import optional
from unslant.core.progress import tell
from unslant.vectors.stores.part import Part
from unslant.vectors.stores.reading import Change
from unslant.vectors.stores.remote import is_remote, reaching, remove_folder

CONNECT_SECONDS = 10
_LARGE_SHARE, _LARGE_NUMBERS = 0.25, 2**28
"""On a cluster, a file is shared out if it has this much of the corpus, or this many numbers."""


def write_all(
    targets: Mapping[Part, Path], change: Change, output: Path, scheduler: str | None
) -> int:
    """Write each part to its target, and count the rows that changed.

    Each attempt at a file has a name of its own, and only this process puts one in place. So a
    worker that dies, or that repeats another's work, can neither lose nor add a row.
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

        def report_within(part: Part, share: float) -> None:
            report((done + share * part.rows) / total)

        if scheduler is None:
            attempts = ((part, work(part, partial(report_within, part))) for part in whole)
        else:
            attempts = _on_cluster(scheduler, work, list(whole))
        with closing(attempts):
            for piece, (attempt, moved) in attempts:
                written[piece], part = attempt, whole[piece]
                if all(other in written for other in pieces[part]):
                    targets[part].parent.mkdir(parents=True, exist_ok=True)
                    piece.join([written[other] for other in pieces[part]], targets[part])
                done, changed = done + piece.rows, changed + moved
                report(done / total)
    (remove_folder if is_remote(scratch) else shutil.rmtree)(scratch)
    return changed


def _is_large(part: Part, total: int) -> bool:
    return part.rows > _LARGE_SHARE * total or part.rows * part.dimensions > _LARGE_NUMBERS


def _attempt(
    change: Change,
    scratch: Path,
    home: Path,
    name: str,
    part: Part,
    report: progress.Report = lambda share: None,
) -> tuple[Path, int]:
    """Returns the copy and its count of changed rows. `name` decides a matrix's compression."""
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


def _on_cluster(
    address: str, work: Callable[[Part], tuple[Path, int]], parts: Sequence[Part]
) -> Generator[tuple[Part, tuple[Path, int]], None, None]:
    """One result for each part, as they finish. `work` may run twice if its worker dies."""
    dask = optional("distributed", "dask", "--scheduler")
    try:
        # A client that is given a malformed address hangs when it is collected.
        dask.comm.get_address_host_port(address)
        client = dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UnslantError(
            f"No Dask scheduler answers at {address} ({error}). "
            "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
        ) from error
    with client:
        try:
            if not client.nthreads():
                tell(f"The cluster at {address} has no workers. Waiting for one.")
            pending = dict(zip(client.map(work, parts, pure=False), parts, strict=True))
            for future in dask.as_completed(pending, loop=client.loop):
                yield pending.pop(future), future.result()
                # While a result is wanted, Dask computes it again if its worker dies.
                future.release()
        except (dask.KilledWorker, CancelledError, ImportError, OSError, RuntimeError) as error:
            raise UnslantError(
                f"The cluster at {address} did not finish, and nothing was written ({error}). "
                "Check its logs, and that the scheduler and workers have this release of "
                "`unslant[dask]`."
            ) from error
