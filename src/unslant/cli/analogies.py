from typing import Annotated, Literal

import typer

import unslant
from unslant.cli import options
from unslant.cli.output import show, showing_progress


def analogies(
    source: options.Source,
    pair: Annotated[tuple[str, str], typer.Option(metavar="A B", help="The seed pair.")] = (
        "she",
        "he",
    ),
    word: Annotated[
        str | None, typer.Option(metavar="W", help="Complete one analogy: A is to W as B is to ...")
    ] = None,
    score: Annotated[
        Literal["cosine", "dot"],
        typer.Option(help="The paper's cosine, or the dot product of its replication's table."),
    ] = "cosine",
    top: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="How many to show: 20, or 5 with --word.")
    ] = None,
    threshold: Annotated[
        float, typer.Option(metavar="D", help="The greatest distance between x and y.")
    ] = 1.0,
    after: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="A debiased copy to compare with, instead of hard debiasing."
        ),
    ] = None,
    language: options.Language = "en",
    show_offensive: options.ShowOffensive = False,
    seed: options.Seed = 0,
) -> None:
    """Generate analogies, ranked before and after debiasing."""
    keywords = options.passed_on(locals())
    from unslant.report.terminal.words import analogies_text

    with showing_progress():
        result = unslant.analogies(**keywords)
    show(analogies_text(result))
