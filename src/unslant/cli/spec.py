from pathlib import Path
from typing import Annotated

import typer

from unslant.cli import options
from unslant.cli.output import show
from unslant.core.errors import UnslantError
from unslant.core.files import check_output, write_text
from unslant.core.text import printable


def spec(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="The spec to write out as TOML.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Where to, instead of the terminal."),
    ] = None,
    force: options.Force = False,
) -> None:
    """List the built-in specs, or write one out as a starting point."""
    from unslant.lexicon.builtin import SPEC_NAMES, builtin_spec
    from unslant.lexicon.specfile import spec_as_toml
    from unslant.report.terminal.files import specs_text

    if name is None:
        if output:
            raise UnslantError(f"Name the spec to write: one of {', '.join(SPEC_NAMES)}.")
        show(specs_text([builtin_spec(name) for name in SPEC_NAMES]))
        return
    text = spec_as_toml(builtin_spec(name.lower()))
    warning = "Some lists hold offensive words, and a spec is written out unmasked."
    if output:
        check_output(output, replace=force)
        write_text(output, text)
        show([f"Wrote {printable(str(output))}. Edit it, and pass it with --spec."], [warning])
    else:
        show([], [warning])
        typer.echo(text.encode(), nl=False)
