from typing import Annotated, Any

import typer

import unslant
from unslant.cli import options
from unslant.cli.limits import AuditLimits
from unslant.cli.output import show, showing_progress, wrote
from unslant.cli.search_options import with_search_options


@with_search_options
def compare(
    search: Any,
    sources: Annotated[
        list[str], typer.Argument(metavar="SOURCE...", help="Two or more. The first is the base.")
    ],
    bias: options.Bias = None,
    specs: options.Specs = None,
    language: options.Language = "en",
    full: options.Full = False,
    json: options.Json = None,
    report: options.Report = None,
    figures: options.Figures = None,
    table: options.Table = None,
    matters: options.Matters = None,
    fail_above: options.FailAbove = None,
    fail_below: options.FailBelow = None,
    show_offensive: options.ShowOffensive = False,
    seed: options.Seed = 0,
) -> None:
    """Put embeddings side by side, on the words that they share or on a search."""
    from unslant.core.files import check_outputs
    from unslant.models.sources.opening import files_of
    from unslant.report.tables import check_table, write_table
    from unslant.report.terminal.audit import comparison_text

    scope = {"bias": bias or (), "specs": specs or (), "language": language} | search
    scope |= {"full": full, "matters": options.sizes(matters)}
    limits = AuditLimits(fail_above, fail_below, scope)
    read = [path for source in sources for path in files_of(source)]
    check_table(table)
    check_outputs([json, report, table, search.get("rewrites")], figures, [*read, *(specs or ())])
    with showing_progress():
        result = unslant.compare(*sources, show_offensive=show_offensive, seed=seed, **scope)
        if json:
            result.save(json)
        if table:
            write_table(result, table)
        if report or figures:
            unslant.render(result, report, figures=figures)
    written = wrote(json, table, report, search.get("rewrites"), figures=figures)
    show([*comparison_text(result), *written], result.warnings)
    limits.enforce(result)
