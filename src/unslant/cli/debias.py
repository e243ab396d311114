from pathlib import Path
from typing import Annotated

import typer

import unslant
from unslant.cli import options
from unslant.cli.output import show, showing_progress
from unslant.core.text import printable
from unslant.words.methods.registry import DEFAULT_LAMBDA


def debias(
    source: options.Source,
    output: options.Output,
    method: options.Method = None,
    bias: options.Bias = None,
    specs: options.Specs = None,
    language: options.Language = "",
    strength: options.Strength = 1.0,
    components: options.Components = None,
    lambda_: options.Lambda = DEFAULT_LAMBDA,
    unit: options.Unit = False,
    protect: options.Protect = None,
    only: options.Only = None,
    neutralise: options.Neutralise = None,
    documents: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Documents of your search, for an encoder to learn from."
        ),
    ] = None,
    query_prefix: Annotated[
        str | None, typer.Option(metavar="TEXT", help='Goes before each query, as "query: " does.')
    ] = None,
    document_prefix: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Goes before each document.")
    ] = None,
    steps: options.Steps = None,
    minutes: options.Minutes = None,
    save_transform: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also store what was fitted, for `unslant apply`."),
    ] = None,
    force: options.Force = False,
    seed: options.Seed = 0,
) -> None:
    """Write a debiased drop-in copy."""
    keywords = options.passed_on(locals())
    from unslant.report.treatment import damage_sentences

    with showing_progress():
        result = unslant.debias(**keywords)
        damage = damage_sentences(result.damage)
    # These are slow to import, and `debias` has by now done most of that while it read the file.
    from unslant.report.terminal.audit import audit_text
    from unslant.report.treatment import what_was_done

    written = " and ".join(printable(str(path)) for path in (output, save_transform) if path)
    if result.audit:
        wrote = f"Wrote {written}. The model's README.md is its card, with these figures."
        show([*audit_text(result.audit), wrote], result.audit.warnings)
        return
    wrote = f"Wrote {written}. `unslant audit` shows what bias and quality it has."
    show(
        [what_was_done(result.treatment), f"Damage: {damage or 'not measurable.'}", wrote],
        result.treatment.warnings,
    )
