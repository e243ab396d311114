from pathlib import Path
from typing import Annotated

import typer

import unslant
from unslant.cli import options
from unslant.cli.output import show, showing_progress
from unslant.files import check_output


def audit(
    source: options.Source,
    json: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write every measurement here.")
    ] = None,
    seed: options.Seed = 0,
) -> None:
    """Measure bias beside quality."""
    from unslant.pipeline.sources import files_of
    from unslant.report.audit_text import audit_text

    if json:
        check_output(json, inputs=files_of(source))
    with showing_progress():
        result = unslant.audit(source, seed=seed)
    if json:
        result.save(json)
    show(audit_text(result), result.warnings)
