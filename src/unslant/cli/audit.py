from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import unslant
from unslant.cli import options
from unslant.cli.limits import AuditLimits
from unslant.cli.output import show, showing_progress, wrote
from unslant.cli.search_options import with_search_options
from unslant.core.errors import UnslantError

if TYPE_CHECKING:
    from unslant.api.audit import ScopeOptions


@with_search_options
def audit(
    search: Any,
    source: options.OptionalSource = None,
    after: options.After = None,
    bias: options.Bias = None,
    specs: options.Specs = None,
    language: options.Language = "en",
    full: options.Full = False,
    reference: options.Reference = None,
    json: options.Json = None,
    report: options.Report = None,
    figures: options.Figures = None,
    table: options.Table = None,
    matters: options.Matters = None,
    fail_above: options.FailAbove = None,
    fail_below: options.FailBelow = None,
    show_offensive: options.ShowOffensive = False,
    seed: options.Seed = 0,
    export: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Search: only write the texts to embed elsewhere."),
    ] = None,
    for_map: Annotated[
        bool, typer.Option("--for-map", help="Search: export what `run` needs to fit a map.")
    ] = False,
) -> None:
    """Measure every kind of bias, beside quality. With --documents, audit a search."""
    if export:
        others = (source, after, bias, specs, full, json, report, figures, fail_above, fail_below)
        _export(
            export,
            search | {"seed": seed},
            for_map=for_map,
            has_others=any((*others, table, matters)),
        )
        return
    if for_map:
        raise UnslantError("--for-map changes what is exported. Add --export FILE.")
    if source is None:
        raise typer.BadParameter("name what to audit, such as minilm.", param_hint="SOURCE")
    from unslant.core.files import check_outputs
    from unslant.models.sources.opening import files_of
    from unslant.report.tables import check_table, write_table
    from unslant.report.terminal.audit import audit_text

    scope: ScopeOptions = {
        "bias": bias or (),
        "specs": specs or (),
        "language": language,
        "full": full,
        "matters": options.sizes(matters),
        "reference": reference,
        "show_offensive": show_offensive,
        "seed": seed,
    }
    scope |= search
    limits = AuditLimits(fail_above, fail_below, scope)
    read = [path for name in (source, after, reference) if name for path in files_of(name)]
    check_table(table)
    check_outputs([json, report, table, search.get("rewrites")], figures, [*read, *(specs or ())])
    with showing_progress():
        result = unslant.audit(source, after=after, exhibits=any((json, report, figures)), **scope)
        if json:
            result.save(json)
        if table:
            write_table(result, table)
        if report or figures:
            unslant.render(result, report, figures=figures)
    written = wrote(json, table, report, search.get("rewrites"), figures=figures)
    show([*audit_text(result), *written], result.warnings)
    limits.enforce(result)


def _export(path: Path, search: dict[str, Any], *, for_map: bool, has_others: bool) -> None:
    from unslant.search.audit import TextOptions

    if has_others or search.keys() - TextOptions.__annotations__.keys():
        raise UnslantError(
            "--export only writes texts. Leave out SOURCE and the options that need one, and give "
            "them when you come back with the vectors."
        )
    with showing_progress():
        count = len(unslant.export_texts(path, for_map=for_map, **search))
    command = "`unslant run` with the same options and no --for-map," if for_map else "this again"
    advice = (
        f"Embed its {count:,} texts in order, and save the vectors as .npy. Then run {command} "
        "with that file as SOURCE, and --texts in place of --export."
    )
    show([*wrote(path), advice])
