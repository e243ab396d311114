from typing import Annotated

import typer

import unslant
from unslant.cli import options
from unslant.cli.output import show, showing_progress


def word(
    source: options.Source,
    words: Annotated[list[str], typer.Argument(metavar="WORD...", help="The words to explain.")],
    after: options.After = None,
    bias: options.Bias = None,
    specs: options.Specs = None,
    language: options.Language = "en",
    guess: options.Guess = False,
    graph: options.GuessingGraph = None,
    show_offensive: options.ShowOffensive = False,
    seed: options.Seed = 0,
) -> None:
    """Show words' lean, sentiment and neighbours, before and after."""
    keywords = options.passed_on(locals())
    from unslant.report.terminal.words import words_text

    with showing_progress():
        result = unslant.word(**keywords)
    show(words_text(result))
