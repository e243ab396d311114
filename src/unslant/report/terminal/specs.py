"""The list of specs in the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from unslant.core.text import listed
from unslant.lexicon.offensive import NOTICE
from unslant.lexicon.spec import Spec
from unslant.report.terminal.console import table


def specs_text(specs: Sequence[Spec]) -> Iterator[RenderableType]:
    made = table("Name", "Language", ">Fit", ">Dev", ">Test", "Groups")
    for spec in specs:
        counts = (f"{len(spec.words_in(role)):,}" for role in ("fit", "dev", "test"))
        made.add_row(spec.name, spec.language, *counts, listed(spec.groups, 7))
    yield made
    yield ""
    yield "The counts are words. `unslant spec NAME -o FILE` writes a spec out, with its sources."
    yield NOTICE
