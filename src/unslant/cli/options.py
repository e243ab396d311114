"""Arguments that several commands share."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from unslant.core.errors import UnslantError
from unslant.words.methods.registry import DEFAULT_STEPS, METHODS

_SOURCE = typer.Argument(
    metavar="SOURCE",
    help="An embedding file (word2vec, GloVe, fastText, Numberbatch, .npy or safetensors; plain or "
    "compressed), a model's folder, a name from `unslant sources`, hf:OWNER/REPO[/FILE], an API's "
    "URL#MODEL, or MODULE:FUNCTION.",
)
Source = Annotated[str, _SOURCE]
OptionalSource = Annotated[str | None, _SOURCE]
Seed = Annotated[
    int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="Seeds every random choice.")
]
Force = Annotated[bool, typer.Option("--force", help="Replace output that already exists.")]
Method = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help=f"How to debias: {', '.join(METHODS)}. Several, with commas, run in that order. "
        "By default balanced, and for an encoder counterfactual, or tune if it has --documents.",
    ),
]
Steps = Annotated[
    int | None,
    typer.Option(metavar="N", help=f"How long tune trains. By default {DEFAULT_STEPS} steps."),
]
Minutes = Annotated[
    float | None, typer.Option(metavar="M", help="End tune's training within this time.")
]
Bias = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KINDS",
        help="Built-in kinds of bias, such as gender,religion. `unslant spec` lists them.",
    ),
]
Specs = Annotated[
    list[Path] | None,
    typer.Option(
        "--spec",
        metavar="FILE",
        help="Your own kind of bias: TOML, a sheet of two groups and two attribute lists, or a "
        "WEAT test in JSON. May be repeated.",
    ),
]
Language = Annotated[
    str,
    typer.Option(
        metavar="CODE",
        callback=lambda code: code.strip().lower(),
        help="The language of the word lists. Built in: en, es, de and fr.",
    ),
]
Strength = Annotated[
    float, typer.Option(metavar="S", help="How much of the change to make, from 0 to 1.")
]
Lambda = Annotated[
    float,
    typer.Option("--lambda", metavar="L", help="For soft: the weight of bias against distortion."),
]
Output = Annotated[
    Path,
    typer.Option(
        "--output",
        "-o",
        metavar="OUT",
        help="A file, or a folder for a model. In SOURCE's format unless the suffix names another; "
        "compressed if it ends in .gz, .bz2, .xz or .zip.",
    ),
]
Components = Annotated[
    int | None,
    typer.Option(
        "--components",
        "-k",
        min=1,
        metavar="K",
        help="Dimensions of each bias subspace. By default, one fewer than its groups.",
    ),
]
Unit = Annotated[bool, typer.Option("--unit", help="Write rows of length one, as the paper does.")]
Protect = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Words to leave as they are, one to a line.")
]
Only = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The only words that may move, one to a line.")
]
Neutralise = Annotated[
    Path | None,
    typer.Option(
        "--neutralise",
        "--neutralize",
        metavar="FILE",
        help="Words that take the whole change, even if the method would spare them.",
    ),
]
GRAPHS = (
    "A table of edges (two terms, and perhaps a weight), ConceptNet's assertions, WordNet's "
    "folder, or `wordnet` if that is installed."
)
Relations = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAMES",
        help="The graph's relations to follow, such as Synonym,IsA. By default, all but opposites.",
    ),
]
Guess = Annotated[
    bool,
    typer.Option("--guess", help="Guess at a word with no vector, from words that start like it."),
]
GuessingGraph = Annotated[
    str | None,
    typer.Option(
        "--graph", metavar="GRAPH", help=f"Guess first from a word's neighbours here. {GRAPHS}"
    ),
]
Full = Annotated[bool, typer.Option("--full", help="Run the slow probes, and print every measure.")]
Matters = Annotated[
    list[str] | None,
    typer.Option(
        metavar="[NAME=]SIZE",
        help="The smallest gap that matters, in SD. Or name a kind, a unit or quality: "
        "gender=0.02. By default SD=0.2, cos=0.03 and quality=2 points.",
    ),
]
Table = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Also write the figures here, as .csv, .md or .tex."),
]
Reference = Annotated[
    str | None,
    typer.Option(metavar="OTHER", help="Label the hidden-bias probes' words by this embedding."),
]
After = Annotated[
    str | None, typer.Option(metavar="FILE", help="A debiased copy of SOURCE, to set beside it.")
]
ShowOffensive = Annotated[
    bool, typer.Option("--show-offensive", help="Do not mask the word lists' slurs in the output.")
]
Json = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also write the whole result here, as JSON.")
]
Report = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also write the report here, as one HTML page.")
]
Figures = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Also save each figure here, as SVG and PNG.")
]
FailAbove = Annotated[
    list[str] | None,
    typer.Option(
        metavar="MEASURE=VALUE",
        help="Exit with 3 if a measure, or a kind's headline (names=0.3), is larger.",
    ),
]

FailBelow = Annotated[
    list[str] | None,
    typer.Option(
        metavar="MEASURE=VALUE",
        help="Exit with 3 if a ratio or a measure of quality (search.top_ratio=0.9) is smaller.",
    ),
]


def sizes(given: list[str] | None) -> dict[str, float]:
    """`--matters` as the library takes it."""
    parsed = {}
    for text in given or ():
        name, _, size = text.rpartition("=")
        try:
            parsed[name.strip() or "SD"] = float(size)
        except ValueError as error:
            raise UnslantError(
                f"--matters {text!r} is not a number or NAME=NUMBER. Write 0.1, or gender=0.02."
            ) from error
    return parsed


def passed_on(given: Mapping[str, Any], *kept: str) -> dict[str, Any]:
    """A command's arguments as keywords of its library call, less those that it uses itself.

    Give it `locals()` on the command's first line. An option that was left out takes the
    library's default.
    """
    return {name: value for name, value in given.items() if value is not None and name not in kept}
