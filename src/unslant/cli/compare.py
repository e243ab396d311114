from typing import Annotated

import typer

import unslant
from unslant.cli import audit_options, options
from unslant.cli.output import show, showing_progress
from unslant.files import check_output


def compare(
    sources: Annotated[
        list[str], typer.Argument(metavar="SOURCE...", help="Two or more. The first is the base.")
    ],
    bias: audit_options.Bias = "",
    specs: audit_options.Specs = None,
    language: audit_options.Language = "en",
    json: audit_options.Json = None,
    show_offensive: audit_options.ShowOffensive = False,
    seed: options.Seed = 0,
) -> None:
    """Put embeddings side by side, on the words that they share."""
    from unslant.pipeline.sources import files_of
    from unslant.report.comparison_text import comparison_text

    if json:
        check_output(
            json, inputs=[*(path for s in sources for path in files_of(s)), *(specs or ())]
        )
    with showing_progress():
        result = unslant.compare(
            *sources,
            bias=bias,
            specs=specs or (),
            language=language,
            show_offensive=show_offensive,
            seed=seed,
        )
    if json:
        result.save(json)
    show(comparison_text(result), result.warnings)
