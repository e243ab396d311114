from typing import TYPE_CHECKING

import unslant
from unslant.cli import audit_options, options
from unslant.cli.output import show, showing_progress

if TYPE_CHECKING:
    from unslant.pipeline.audit import ScopeOptions


def audit(
    source: options.Source,
    after: audit_options.After = None,
    bias: audit_options.Bias = "",
    specs: audit_options.Specs = None,
    language: audit_options.Language = "en",
    full: audit_options.Full = False,
    reference: audit_options.Reference = None,
    json: audit_options.Json = None,
    report: audit_options.Report = None,
    figures: audit_options.Figures = None,
    fail_above: audit_options.FailAbove = None,
    show_offensive: audit_options.ShowOffensive = False,
    seed: options.Seed = 0,
) -> None:
    """Measure every kind of bias, beside quality."""
    from unslant.pipeline.outputs import check_outputs
    from unslant.pipeline.sources import files_of
    from unslant.report.audit_text import audit_text

    scope: ScopeOptions = {
        "bias": bias,
        "specs": specs or (),
        "language": language,
        "full": full,
        "reference": reference,
        "show_offensive": show_offensive,
        "seed": seed,
    }
    limits = audit_options.AuditLimits(fail_above, scope)
    read = [path for name in (source, after, reference) if name for path in files_of(name)]
    check_outputs([json, report], figures, [*read, *(specs or ())])
    with showing_progress():
        result = unslant.audit(source, after=after, exhibits=any((json, report, figures)), **scope)
        if json:
            result.save(json)
        if report or figures:
            unslant.render(result, report, figures=figures)
    show([*audit_text(result), *audit_options.wrote(report, figures)], result.warnings)
    limits.enforce(result)
