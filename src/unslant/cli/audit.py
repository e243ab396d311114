from typing import TYPE_CHECKING

import unslant
from unslant.cli import options
from unslant.cli.limits import AuditLimits
from unslant.cli.output import show, showing_progress, wrote

if TYPE_CHECKING:
    from unslant.api.audit import ScopeOptions


def audit(
    source: options.Source,
    after: options.After = None,
    bias: options.Bias = None,
    specs: options.Specs = None,
    language: options.Language = "en",
    full: options.Full = False,
    reference: options.Reference = None,
    json: options.Json = None,
    report: options.Report = None,
    figures: options.Figures = None,
    fail_above: options.FailAbove = None,
    show_offensive: options.ShowOffensive = False,
    seed: options.Seed = 0,
) -> None:
    """Measure every kind of bias, beside quality."""
    from unslant.files import check_outputs
    from unslant.report.terminal.audit import audit_text
    from unslant.sources.opening import files_of

    scope: ScopeOptions = {
        "bias": bias or (),
        "specs": specs or (),
        "language": language,
        "full": full,
        "reference": reference,
        "show_offensive": show_offensive,
        "seed": seed,
    }
    limits = AuditLimits(fail_above, scope)
    read = [path for name in (source, after, reference) if name for path in files_of(name)]
    check_outputs([json, report], figures, [*read, *(specs or ())])
    with showing_progress():
        result = unslant.audit(source, after=after, exhibits=any((json, report, figures)), **scope)
        if json:
            result.save(json)
        if report or figures:
            unslant.render(result, report, figures=figures)
    show([*audit_text(result), *wrote(json, report, figures=figures)], result.warnings)
    limits.enforce(result)
