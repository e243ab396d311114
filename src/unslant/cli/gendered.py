from pathlib import Path
from typing import Annotated

import typer

import unslant
from unslant.cli import options
from unslant.cli.output import show, showing_progress, wrote
from unslant.core.files import check_output


def gendered(
    source: options.Source,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write the words here, one to a line."),
    ] = None,
    method: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="Whose words: hard, for the paper's SVM, or balanced, the default of debias.",
        ),
    ] = "hard",
    language: options.Language = "en",
    protect: options.Protect = None,
    neutralise: options.Neutralise = None,
    force: options.Force = False,
    show_offensive: options.ShowOffensive = False,
    seed: options.Seed = 0,
) -> None:
    """List the words that debiasing leaves gendered."""
    from unslant.lexicon.offensive import masked
    from unslant.models.sources.opening import files_of
    from unslant.report.terminal.words import gendered_text

    if output:
        check_output(output, inputs=files_of(source), replace=force)
    with showing_progress():
        result = unslant.gendered(
            source,
            method=method,
            language=language,
            protect=protect or (),
            neutralise=neutralise or (),
            seed=seed,
        )
    if output:
        result.save(output)
    # The file is read back by --protect, so only the screen is masked.
    shown = result if show_offensive else masked(result)
    show([*gendered_text(shown, with_words=output is None), *wrote(output)], result.warnings)
