from typing import Annotated

import typer

import unslant
from unslant.cli import options
from unslant.cli.output import show, showing_progress


def sentiment(
    source: options.Source,
    texts: Annotated[list[str], typer.Argument(metavar="TEXT...", help="Quote each text.")],
    seed: options.Seed = 0,
) -> None:
    """Score texts with a plain sentiment classifier."""
    from unslant.report.sentiment_text import sentiments_text

    with showing_progress():
        result = unslant.sentiment(source, texts, seed=seed)
    show(sentiments_text(result))
