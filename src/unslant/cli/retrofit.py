from typing import Annotated

import typer

import unslant
from unslant.cli import options
from unslant.cli.output import show, showing_progress, wrote


def retrofit(
    source: options.Source,
    graph: Annotated[str, typer.Option("--graph", metavar="GRAPH", help=options.GRAPHS)],
    output: options.Output,
    relations: options.Relations = None,
    language: Annotated[
        str, typer.Option(metavar="CODE", help="The language of the vectors, and of the edges.")
    ] = "en",
    specs: options.Specs = None,
    expand: Annotated[
        bool, typer.Option("--expand", help="Add the terms that only the graph knows.")
    ] = False,
    force: options.Force = False,
) -> None:
    """Draw related words together, by a graph such as WordNet.

    This does not debias. `unslant run --graph` does both, and audits the result.
    """
    keywords = options.passed_on(locals())
    from unslant.report.treatment import retrofitting_sentences

    with showing_progress():
        result = unslant.retrofit(**keywords)
    advice = "Retrofitting removes no bias, and can add some. `unslant run --graph` debiases too."
    show([*retrofitting_sentences(result.summary), advice, *wrote(output)])
