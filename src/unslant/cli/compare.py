from typing import Annotated

import typer

import unslant
from unslant.cli import options
from unslant.cli.output import show, showing_progress, wrote


def compare(
    sources: Annotated[
        list[str], typer.Argument(metavar="SOURCE...", help="Two or more. The first is the base.")
    ],
    bias: options.Bias = None,
    specs: options.Specs = None,
    language: options.Language = "en",
    json: options.Json = None,
    report: options.Report = None,
    figures: options.Figures = None,
    show_offensive: options.ShowOffensive = False,
    seed: options.Seed = 0,
) -> None:
    """Put embeddings side by side, on the words that they share."""
    from unslant.files import check_outputs
    from unslant.report.terminal.comparison import comparison_text
    from unslant.sources.opening import files_of

    read = [path for source in sources for path in files_of(source)]
    check_outputs([json, report], figures, [*read, *(specs or ())])
    with showing_progress():
        result = unslant.compare(
            *sources,
            bias=bias or (),
            specs=specs or (),
            language=language,
            show_offensive=show_offensive,
            seed=seed,
        )
        if json:
            result.save(json)
        if report or figures:
            unslant.render(result, report, figures=figures)
    show([*comparison_text(result), *wrote(json, report, figures=figures)], result.warnings)
