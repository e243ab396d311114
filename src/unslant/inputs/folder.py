"""A folder in which each file, at any depth, is one text."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from concurrent.futures import BrokenExecutor
from pathlib import Path

from unslant.core import progress
from unslant.core.errors import UnslantError
from unslant.core.files import MODEL_AUDIT, note_input, real_path
from unslant.core.results.search import Skipped
from unslant.core.text import counted, listed
from unslant.inputs.extraction import READERS, Unreadable, can_limit_time, extract

_KINDS = "PDF, DOCX, HTML, Markdown or text"
# Hidden files, Office's locks on open files, and what Windows and macOS leave in folders.
_CLUTTER = (".", "~$", "__macosx", "thumbs.db", "desktop.ini")
_OWN_REPORT = b'<meta name="generator" content="Unslant">'
# Starting a process takes about as long as reading this many CVs.
_PDFS_PER_WORKER = 4
_MOST_NAMED = 20


def read_folder(
    folder: Path, without: Iterable[Path] = ()
) -> tuple[dict[str, str], tuple[Skipped, ...]]:
    """Each text by its path within the folder, and the files that were skipped with a warning."""
    found = dict(walk(folder, set(map(real_path, without))))
    paths = [path for path, fault in found.items() if fault is None]
    note_input(*paths)
    texts, reasons = dict[str, str](), dict[str, str]()
    with progress.step(f"Reading {len(paths):,} files") as report:
        for path, text in (found | dict(_extracted(paths, report))).items():
            key = os.fsencode(path.relative_to(folder).as_posix()).decode(errors="backslashreplace")
            (texts if isinstance(text, str) else reasons)[key] = str(text)
    skipped = tuple(Skipped(id=key, reason=reason) for key, reason in reasons.items())
    if not texts:
        raise UnslantError(
            f"{folder} has no file that can be read. {''.join(_by_reason(skipped))}"
            f"Give a folder of {_KINDS} files, or a table of the texts."
        )
    progress.note(f"Read {folder}: {len(texts):,} of {len(found):,} files.")
    for sentence in _by_reason(skipped):
        progress.tell(f"{folder}: {sentence}".strip())
    return texts, skipped


def walk(folder: Path, without: Set[Path]) -> Iterator[tuple[Path, Unreadable | None]]:
    """The files in order of name, each with any reason not to open it."""
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        try:
            if path.name.lower().startswith(_CLUTTER) or real_path(path) in without:
                continue
            if _is_own_output(path):
                continue
            if path.is_dir() and not path.is_symlink():
                yield from walk(path, without)
            elif not path.is_file():
                yield path, Unreadable("a link to a folder, or not an ordinary file")
            else:
                yield path, None if path.suffix.lower() in READERS else Unreadable(f"not {_KINDS}")
        except OSError as error:
            yield path, Unreadable(error.strerror)


def _is_own_output(path: Path) -> bool:
    """An earlier run's report, or its folder, must not become a document of the next."""
    if path.is_dir():
        is_from_run = (path / "audit.json").exists() and (path / "report.html").exists()
        return is_from_run or (path / MODEL_AUDIT).exists()
    if path.suffix != ".html" or not path.is_file():
        return False
    with path.open("rb") as file:
        return _OWN_REPORT in file.read(512)


def _extracted(
    paths: Sequence[Path], report: progress.Report
) -> Iterator[tuple[Path, str | Unreadable]]:
    from joblib import Parallel, cpu_count, delayed

    pdfs = sum(path.suffix.lower() == ".pdf" for path in paths)
    # The other kinds are read some fifty times as fast.
    workers = min(cpu_count(), (pdfs + len(paths) // 50) // _PDFS_PER_WORKER)
    # The time limit works in a worker even where it cannot in the caller's thread.
    fewest = 2 if pdfs and not can_limit_time() else 1
    # Unlike multiprocessing's workers, loky's do not run the caller's script again.
    run = Parallel(max(workers, fewest), backend="loky", return_as="generator")
    done = 0
    try:
        for text in run(delayed(extract)(path.absolute()) for path in paths):
            yield paths[done], text
            done += 1
            report(done / len(paths))
    except BrokenExecutor:
        raise UnslantError(
            f"The process that was reading {paths[done]} or a file after it was killed, perhaps "
            "for lack of memory. Free some, or set LOKY_MAX_CPU_COUNT=1 to read one file at a time."
        ) from None


def _by_reason(skipped: Iterable[Skipped]) -> Iterator[str]:
    groups = defaultdict(list)
    for file in skipped:
        groups[file.reason].append(file.id)
    for reason, ids in groups.items():
        yield f"Skipped {counted(len(ids), 'file')} ({reason}): {listed(ids, _MOST_NAMED)}. "
