"""How options are declared, and those that several commands share."""

import inspect
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import typer

import unslant
from unslant.core.extras import DEVICE_VARIABLE
from unslant.core.files import PathLike, check_outputs


def argument(metavar: str, help: str, default: Any = ...) -> Any:
    return typer.Argument(default, metavar=metavar, help=help)


def option(metavar: str | None, help: str, default: Any = None, names: str = "", **how: Any) -> Any:
    """The default `...` makes it required. `names` lists its spellings, with spaces between."""
    return typer.Option(default, *names.split(), metavar=metavar, help=help, **how)


def flag(names: str, help: str, **how: Any) -> Any:
    return option(None, help, False, names, **how)


def output_option(metavar: str, help: str, default: Any = ...) -> Any:
    return option(metavar, help, default, "--output -o")


def language_option(default: str) -> Any:
    help = "The language of the word lists. Built in: en, es, de and fr."
    return option("CODE", help, default, callback=lambda code: code.strip().lower())


def with_groups_expanded(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a group of options as one parameter, whose type is a dataclass.

    Typer sees the group's fields in its place.
    """
    own = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}

    @wraps(command)
    def expanded(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in fields(group)})
        command(**given)

    flat: list[inspect.Parameter] = []
    for parameter in own:
        group = groups.get(parameter.name)
        flat += inspect.signature(group).parameters.values() if group else [parameter]
    flat = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in flat]
    expanded.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return expanded


def passed_on(given: Mapping[str, Any], *kept: str) -> dict[str, Any]:
    """A command's arguments as keywords of its library call, less those that it uses itself.

    Give it `locals()` on the command's first line, or `vars()` of a group. An option that was
    left out takes the library's default.
    """
    return {
        name: value
        for name, value in given.items()
        if name not in kept and value is not None and value is not False
    }


SOURCE_HELP = (
    "A model's folder, hf:OWNER/REPO[/FILE], a name from `unslant sources`, an API's URL#MODEL, "
    "your own MODULE:FUNCTION, `bm25` for a search, or a file of word vectors (word2vec, GloVe, "
    "fastText, Numberbatch, .npy or safetensors; plain or compressed)."
)
GRAPH_HELP = (
    "A table of edges (two terms, and perhaps a weight), ConceptNet's assertions, WordNet's "
    "folder, or `wordnet` if that is installed."
)

SOURCE = argument("SOURCE", SOURCE_HELP)
AFTER = option("FILE", "A debiased copy of SOURCE, to set beside it.")
OUTPUT = output_option(
    "OUT",
    "A file, or a folder for a model. In SOURCE's format unless the suffix names another; "
    "compressed if it ends in .gz, .bz2, .xz or .zip.",
)
BIAS = option(
    "KINDS", "Built-in kinds of bias, such as gender,religion. `unslant spec` lists them."
)
SPECS = option(
    "FILE",
    "Your own kind of bias: TOML, a sheet of two groups and two attribute lists, or a WEAT test "
    "in JSON. May be repeated.",
    names="--spec",
)
LANGUAGE = language_option("en")
PROTECT = option("FILE", "Words to leave as they are, one to a line.")
NEUTRALISE = option(
    "FILE",
    "Words that take the whole change, even if the method would spare them.",
    names="--neutralise --neutralize",
)
RELATIONS = option(
    "NAMES", "The graph's relations to follow, such as Synonym,IsA. By default, all but opposites."
)
JSON = option("FILE", "Also write the whole result here, as JSON.")
FIGURES = option("DIR", "Also save each figure here, as SVG and PNG.")
SHOW_OFFENSIVE = flag("--show-offensive", "Print the word lists' slurs in full.")
SIGNALS = option(
    "KIND,...",
    "Personal details besides the name: all (the default), none, or some of sex, race, origin, "
    "religion, age, family, disability and orientation.",
)
QUERY_PREFIX = option("TEXT", 'Goes before each query, such as "query: ".')
DOCUMENT_PREFIX = option("TEXT", 'Goes before each document, such as "passage: ".')
FORCE = flag("--force", "Replace output that already exists.")
SEED = option("N", "Seeds every random choice.", 0, min=0, max=2**32 - 1)


def _use_device(context: typer.Context, name: str | None) -> None:
    """The library reads it from the environment, so it is not passed on as a keyword."""
    if name:
        earlier = os.environ.get(DEVICE_VARIABLE, "")
        context.call_on_close(lambda: os.environ.update({DEVICE_VARIABLE: earlier}))
        os.environ[DEVICE_VARIABLE] = name


DEVICE = option(
    "NAME",
    "Where a model runs: cpu, cuda, cuda:1 or mps. By default a GPU, if there is one.",
    callback=_use_device,
)


def input_files(*sources: PathLike | None) -> list[Path]:
    """The files behind these sources, which no output may replace."""
    from unslant.models.sources.opening import files_of

    return [path for source in sources if source for path in files_of(source)]


@dataclass(frozen=True)
class ResultFiles:
    json: Path | None = JSON
    report: Path | None = option("FILE", "Also write the report here, as one HTML page.")
    figures: Path | None = FIGURES

    def check(self, inputs: list[Path], *other_outputs: Path | None) -> None:
        check_outputs([self.json, self.report, *other_outputs], self.figures, inputs)

    def save(self, result: Any) -> None:
        if self.json:
            result.save(self.json)
        if self.report or self.figures:
            unslant.render(result, self.report, figures=self.figures)
