"""The main job: audit, debias, write, read back, audit again, report."""

from pathlib import Path
from typing import Unpack

from unslant.api.arguments import checked
from unslant.api.audit import Scope, with_paths
from unslant.api.copies import write_copy
from unslant.api.plan import Options, Plan
from unslant.api.render import render
from unslant.api.search import SearchOptions, search_options_in
from unslant.files import PathLike, check_outputs, locked, together, user_path
from unslant.measures.judging import Sizes
from unslant.notices import tell
from unslant.results.audit import Audit
from unslant.sources.opening import DEFAULT_SOURCE, SourceLike, files_of, open_source
from unslant.text import listed

DEFAULT_FOLDER = "unslant-out"
TRANSFORM_FILE = "transform.safetensors"
AUDIT_FILE = "audit.json"
REPORT_FILE = "report.html"


class RunOptions(Options, SearchOptions, total=False):
    pass


@checked
def run(
    source: SourceLike = DEFAULT_SOURCE,
    output: PathLike = DEFAULT_FOLDER,
    *,
    full: bool = False,
    reference: SourceLike | None = None,
    show_offensive: bool = False,
    figures: PathLike | None = None,
    force: bool = False,
    matters: float | Sizes | None = None,
    **options: Unpack[RunOptions],
) -> Audit:
    """Fill the folder `output` with `debiased.<ext>`, its transform, an audit and a report.

    "After" is measured on the written file, read back. The options are those of `debias` and
    `audit`; `bias`, `specs` and `language` choose both what is removed and what is measured.
    """
    plan = Plan(options, cross_validate=full)
    folder = user_path(output)
    pictures = None if figures is None else user_path(figures)
    check_outputs([], pictures, [])
    scope = Scope(
        {
            **search_options_in(options),
            "bias": options.get("bias", ()),
            "specs": plan.own,
            "language": plan.settings.language,
            "full": full,
            "matters": matters,
            "reference": None if reference is None else open_source(reference),
            "show_offensive": show_offensive,
            "seed": plan.settings.seed,
        }
    )
    original = scope.open(source)
    copy = folder / f"debiased{original.suffix}"
    original.check_writable(copy)
    outputs = [folder / name for name in (copy.name, TRANSFORM_FILE, AUDIT_FILE, REPORT_FILE)]
    with locked(folder), together(*outputs, folder=pictures):
        inputs = [*original.files, *(files_of(scope.reference) if scope.reference else ())]
        check_outputs(outputs, pictures, inputs, replace=force)
        transform, fitted = plan.fit(original)
        result = write_copy(original, transform, fitted, copy, scope).audit
        assert result is not None
        result = with_paths(result, source)
        transform.save(folder / TRANSFORM_FILE)
        result.save(folder / AUDIT_FILE)
        # The page offers a command that reads the copy. The JSON moves with its folder.
        render(with_paths(result, source, copy), folder / REPORT_FILE, figures=pictures)
    _warn_of_other_copies(copy)
    return result


def _warn_of_other_copies(copy: Path) -> None:
    """An earlier run may have had another format. Its copy is the user's to delete."""
    names = sorted(path.name for path in copy.parent.glob("debiased*"))
    if others := [name for name in names if not f"{name}.".startswith(f"{copy.name}.")]:
        tell(f"{copy.parent} also holds {listed(others)}, which the new audit does not describe.")
