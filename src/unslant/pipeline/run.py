"""The main job: audit, debias, write, read back, audit again, report."""

from pathlib import Path
from typing import Unpack

from unslant.files import PathLike, check_output, make_folder
from unslant.formats.model import Model
from unslant.formats.write import source_of_copy, usual_suffix
from unslant.pipeline.audit import Scope
from unslant.pipeline.debiased import deliver
from unslant.pipeline.exhibits import with_exhibits
from unslant.pipeline.models import fit_any
from unslant.pipeline.outputs import check_outputs
from unslant.pipeline.plan import Options, Plan
from unslant.pipeline.render import render
from unslant.pipeline.sources import DEFAULT_SOURCE, SourceLike, files_of, load
from unslant.results.audit import Audit

DEFAULT_FOLDER = "unslant-out"
TRANSFORM_FILE = "transform.safetensors"
AUDIT_FILE = "audit.json"
REPORT_FILE = "report.html"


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
    original = load(source)
    scope = Scope(
        {
            "bias": options.get("bias", ()),
            "specs": options.get("specs", ()),
            "language": plan.settings.language,
            "full": full,
            "reference": None if reference is None else load(reference),
            "show_offensive": show_offensive,
            "seed": plan.settings.seed,
        }
    )
    suffix = "" if isinstance(original, Model) else usual_suffix(original)
    vectors = folder / f"debiased{suffix}"
    if folder.is_dir():
        inputs = [*files_of(original), *(files_of(scope.reference) if scope.reference else ())]
        for name in (vectors.name, TRANSFORM_FILE, AUDIT_FILE, REPORT_FILE):
            check_output(folder / name, inputs=inputs, replace=force)

    transform, fitted = fit_any(plan, original)
    make_folder(folder)
    done = deliver(original, transform, vectors, fitted, scope, plan.fitted_words)
    transform.save(folder / TRANSFORM_FILE)
    # A model has been read back and measured already, for its card.
    written = done.embedding if done.audit else load(source_of_copy(original, vectors))
    result = done.audit or scope.audit(original, written, done.treatment, plan.fitted_words)
    result = with_exhibits(result, original, written, fitted.gate)
    result.save(folder / AUDIT_FILE)
    render(result, folder / REPORT_FILE, figures=pictures)
    return result
