"""The commands that only word vectors have."""

from pathlib import Path
from typing import Literal

import unslant
from unslant.cli import options
from unslant.cli.options import argument, flag, option, output_option, passed_on
from unslant.cli.output import show, wrote
from unslant.core.errors import UnslantError
from unslant.core.files import check_output, check_outputs

_GUESS = flag("--guess", "Guess at a word with no vector, from words that start like it.")
_GRAPH_TO_GUESS_FROM = option(
    "GRAPH", f"Guess first from a word's neighbours here. {options.GRAPH_HELP}", names="--graph"
)


def word(
    source: str = options.SOURCE,
    words: list[str] = argument("WORD...", "The words to explain."),
    after: str | None = options.AFTER,
    bias: list[str] | None = options.BIAS,
    specs: list[Path] | None = options.SPECS,
    language: str = options.LANGUAGE,
    guess: bool = _GUESS,
    graph: str | None = _GRAPH_TO_GUESS_FROM,
    show_offensive: bool = options.SHOW_OFFENSIVE,
    seed: int = options.SEED,
) -> None:
    """Show words' lean, sentiment and neighbours, before and after."""
    result = unslant.word(**passed_on(locals()))
    from unslant.report.terminal.words import words_text

    show(words_text(result))


def analogies(
    source: str = options.SOURCE,
    pair: tuple[str, str] = option("A B", "The seed pair.", ("she", "he")),
    word: str | None = option("W", "Complete one analogy: A is to W as B is to ..."),
    score: Literal["cosine", "dot"] = option(
        None, "Rank by cosine, as Bolukbasi et al. do, or by dot product.", "cosine"
    ),
    top: int | None = option("N", "How many to show: 20, or 5 with --word.", min=1),
    threshold: float = option("D", "The greatest distance between an analogy's two words.", 1.0),
    after: str | None = option(
        "FILE", "A debiased copy to compare with, instead of hard debiasing."
    ),
    language: str = options.LANGUAGE,
    show_offensive: bool = options.SHOW_OFFENSIVE,
    seed: int = options.SEED,
) -> None:
    """Generate analogies, ranked before and after debiasing."""
    result = unslant.analogies(**passed_on(locals()))
    from unslant.report.terminal.words import analogies_text

    show(analogies_text(result))


def gendered(
    source: str = options.SOURCE,
    output: Path | None = output_option("FILE", "Write the words here, one to a line.", None),
    method: str = option(
        "NAME",
        "The method whose words to list: hard, or balanced, the default of `debias`.",
        "hard",
    ),
    language: str = options.LANGUAGE,
    protect: Path | None = options.PROTECT,
    neutralise: Path | None = options.NEUTRALISE,
    force: bool = options.FORCE,
    show_offensive: bool = options.SHOW_OFFENSIVE,
    seed: int = options.SEED,
) -> None:
    """List the words that debiasing leaves gendered."""
    keywords = passed_on(locals(), "output", "force", "show_offensive")
    from unslant.lexicon.offensive import censored
    from unslant.report.terminal.words import gendered_text

    if output:
        check_output(output, inputs=options.input_files(source), replace=force)
    result = unslant.gendered(**keywords)
    if output:
        result.save(output)
    # The file is read back by --protect, so only the screen is censored.
    shown = result if show_offensive else censored(result)
    show([*gendered_text(shown, with_words=output is None), *wrote(output)], result.warnings)


def sentiment(
    source: str = options.SOURCE,
    texts: list[str] | None = argument("TEXT", "Quote each text.", None),
    file: Path | None = option(
        "FILE", "Texts, one to a line or in a CSV's `text`.", names="--file"
    ),
    output: Path | None = output_option("FILE", "Write the scores as CSV.", None),
    remedy: Literal["none", "gate", "lexicon"] = option(
        None,
        "gate gives names and groups no sentiment. lexicon scores only the lexicon's words.",
        "none",
    ),
    lexicon: Path | None = option(
        "FILE", "Your own positive, negative and, if you like, neutral words."
    ),
    review: Path | None = option("FILE", "Write the most suspicious words as CSV."),
    exceptions: Path | None = option("FILE", "The file from --review, as you edited it."),
    labelled: Path | None = option(
        "FILE", "A CSV of text and label, for accuracy.", names="--labelled --labeled"
    ),
    compare: bool = flag("--compare", "Show each remedy's accuracy and names gap."),
    save: Path | None = option("FILE", "Save the classifier as JSON."),
    load: Path | None = option("FILE", "Use a saved classifier."),
    guess: bool = _GUESS,
    graph: str | None = _GRAPH_TO_GUESS_FROM,
    force: bool = options.FORCE,
    seed: int = options.SEED,
) -> None:
    """Score texts with a plain sentiment classifier, or mend it."""
    keywords = passed_on(locals(), "texts", "file", "output", "force")
    from unslant.inputs.sheet import Cell, read_lines, write_sheet
    from unslant.report.terminal.words import sentiments_text

    texts = [*(texts or ()), *(read_lines(file, "text") if file else ())]
    if not texts and (output or not (labelled or compare or review or save)):
        raise UnslantError("There is nothing to score. Give a text in quotes, or --file.")
    check_outputs([output, review, save], None)
    inputs = options.input_files(source, lexicon, exceptions, labelled, load)
    check_outputs([save, output], None, inputs, replace=force)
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


def retrofit(
    source: str = options.SOURCE,
    graph: str = option("GRAPH", options.GRAPH_HELP, ..., "--graph"),
    output: Path = options.OUTPUT,
    relations: list[str] | None = options.RELATIONS,
    language: str = option("CODE", "The language of the vectors, and of the edges.", "en"),
    specs: list[Path] | None = options.SPECS,
    expand: bool = flag("--expand", "Add the terms that only the graph knows."),
    force: bool = options.FORCE,
) -> None:
    """Draw related words together, by a graph such as WordNet.

    This does not debias. `unslant run --graph` does both, and audits the result.
    """
    result = unslant.retrofit(**passed_on(locals()))
    from unslant.report.treatment import retrofitting_sentences

    advice = "Retrofitting removes no bias, and can add some. `unslant run --graph` debiases too."
    show([*retrofitting_sentences(result.summary), advice, *wrote(output)])


def replicate(
    source: str = options.SOURCE,
    treat_as: str | None = option(
        "NAME",
        "What SOURCE is, if it is not recognised: google-news, google-news-cut, glove-42b or "
        "numberbatch.",
        names="--as",
    ),
) -> None:
    """Print published figures of bias beside measured ones."""
    from unslant.report.terminal.words import replication_text

    show(replication_text(unslant.replicate(source, treat_as=treat_as)))
