import os
from pathlib import Path
from typing import Annotated, Literal

import typer

import unslant
from unslant.cli import options
from unslant.cli.output import show, showing_progress, wrote
from unslant.core.errors import UnslantError
from unslant.core.files import check_output


def sentiment(
    source: options.Source,
    texts: Annotated[
        list[str] | None, typer.Argument(metavar="[TEXT]...", help="Quote each text.")
    ] = None,
    file: Annotated[
        Path | None,
        typer.Option("--file", metavar="FILE", help="Texts, one to a line or in a CSV's `text`."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the scores as CSV.")
    ] = None,
    remedy: Annotated[
        Literal["none", "gate", "lexicon"],
        typer.Option(help="Give names and groups no sentiment, or score lexicon words only."),
    ] = "none",
    lexicon: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Your own positive, negative and, if you like, neutral words."
        ),
    ] = None,
    review: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the most suspicious words as CSV.")
    ] = None,
    exceptions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The review list, as you edited it.")
    ] = None,
    labelled: Annotated[
        Path | None,
        typer.Option(
            "--labelled", "--labeled", metavar="FILE", help="A CSV of text and label, for accuracy."
        ),
    ] = None,
    compare: Annotated[
        bool, typer.Option("--compare", help="Show each remedy's accuracy and names gap.")
    ] = False,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the classifier as JSON.")
    ] = None,
    load: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Use a saved classifier.")
    ] = None,
    guess: options.Guess = False,
    graph: options.GuessingGraph = None,
    force: options.Force = False,
    seed: options.Seed = 0,
) -> None:
    """Score texts with a plain sentiment classifier, or mend it."""
    keywords = options.passed_on(locals(), "texts", "file", "output", "force")
    from unslant.inputs.sheet import Cell, read_lines, write_sheet
    from unslant.models.sources.opening import files_of
    from unslant.report.terminal.words import sentiments_text

    texts = [*(texts or ()), *(read_lines(file, "text") if file else ())]
    if not texts and (output or not (labelled or compare or review or save)):
        raise UnslantError("There is nothing to score. Give a text in quotes, or --file.")
    outputs = [os.path.realpath(path) for path in (output, review, save) if path]
    if len(set(outputs)) < len(outputs):
        raise UnslantError("One file is named for two outputs. Give each a name of its own.")
    named = (source, lexicon, exceptions, labelled, load)
    inputs = [path for name in named if name for path in files_of(name)]
    for path in filter(None, (save, output)):
        check_output(path, inputs=inputs, replace=force)
    with showing_progress():
        result = unslant.sentiment(texts=texts, **keywords)
    if output:
        columns: dict[str, list[Cell]] = {
            "text": list(texts),
            "score": [scored.score for scored in result.texts],
        }
        if guess or graph:
            columns["guessed"] = [" ".join(g.word for g in each.guesses) for each in result.texts]
        write_sheet(output, list(columns), zip(*columns.values(), strict=True))
    show([*sentiments_text(result, with_texts=not output), *wrote(output, review, save)])
