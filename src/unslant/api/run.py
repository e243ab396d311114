"""The main job: audit, debias, write, read back, audit again, report."""

from pathlib import Path
from typing import Unpack

from unslant.api.arguments import checked
from unslant.api.audit import Scope
from unslant.api.copies import write_copy
from unslant.api.plan import Options, Plan
from unslant.api.render import render
from unslant.files import PathLike, check_outputs, make_folder
from unslant.results.audit import Audit
from unslant.sources.opening import DEFAULT_SOURCE, SourceLike, files_of, open_source

DEFAULT_FOLDER = "unslant-out"
TRANSFORM_FILE = "transform.safetensors"
AUDIT_FILE = "audit.json"
REPORT_FILE = "report.html"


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
    **options: Unpack[Options],
) -> Audit:
    """Fill the folder `output` with `debiased.<ext>`, its transform, an audit and a report.

    "After" is measured on the written file, read back. The options are those of `debias` and
    `audit`; `bias`, `specs` and `language` choose both what is removed and what is measured.
    """
    plan = Plan(options, cross_validate=full)
    folder = Path(output).expanduser()
    pictures = None if figures is None else Path(figures).expanduser()
    check_outputs([], pictures, [])
    original = open_source(source)
    scope = Scope(
        {
            "bias": options.get("bias", ()),
            "specs": options.get("specs", ()),
            "language": plan.settings.language,
            "full": full,
            "reference": None if reference is None else open_source(reference),
            "show_offensive": show_offensive,
            "seed": plan.settings.seed,
        }
    )
    copy = folder / f"debiased{original.suffix}"
    original.check_writable(copy)
    if folder.is_dir():
        inputs = [*original.files, *(files_of(scope.reference) if scope.reference else ())]
        outputs = [folder / name for name in (copy.name, TRANSFORM_FILE, AUDIT_FILE, REPORT_FILE)]
        check_outputs(outputs, None, inputs, replace=force)

    transform, fitted = plan.fit(original)
    make_folder(folder)
    result = write_copy(original, transform, fitted, copy, scope).audit
    assert result is not None
    transform.save(folder / TRANSFORM_FILE)
    result.save(folder / AUDIT_FILE)
    render(result, folder / REPORT_FILE, figures=pictures)
    return result
