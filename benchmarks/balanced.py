"""Score `balanced` on its rules against harm, and on the gaps that it sets out to close.

    python benchmarks/balanced.py FOLDER [--sources minilm cbow-100.bin] [--role dev]

FOLDER holds whichever of SOURCES you have; docs/benchmarks.md says where each comes from. With
`--role dev` the figures are only printed. Otherwise they go into docs/own-methods.md.
"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from doc_tables import update_rows
from self_trained import RECIPES

import unslant
from unslant import Embedding
from unslant.core.measurement import Direction, Measurement
from unslant.core.traits import EVERY_KIND
from unslant.core.verdicts import judged
from unslant.lexicon.builtin import builtin_spec, data_lines
from unslant.lexicon.people import people_names
from unslant.lexicon.spec import Role, Spec
from unslant.words.measures.compute import (
    bias_named,
    headline_of,
    paired_change,
    quality_named,
    quick_damage,
)
from unslant.words.measures.registry import BIAS_MEASURES, SIMILARITY_MEASURES
from unslant.words.measures.subject import Subject
from unslant.words.methods.balanced import group_words
from unslant.words.methods.balanced import names as names_step
from unslant.words.stats.neighbours import NEIGHBOURS, nearest, shares_kept

LANGUAGES = {f"spacy-{code}": code for code in ("es", "de", "fr")}
LARGE = ("minilm", "w2v-44k.txt", "spacy-lg")
SOURCES = (*LARGE, *(f"{name}.bin" for name in RECIPES), *LANGUAGES)
DAMAGE = {
    "neighbours_kept": ("Neighbours", 1),
    "cosine_change": ("Cosine", 2),
    "same_answer": ("Answers", 0),
    "sense_kept": ("Pairs", 0),
    "name_gender_kept": ("Names", 0),
}
"""The audit's name for each column, with its heading and decimals."""
(DIRECT_BIAS,) = (measure for measure in BIAS_MEASURES if measure.name == "direct_bias")
NAME_KINDS = ("names", "surnames")
LOOKED_UP = (*NAME_KINDS, "ethnicity", "nationality", "religion")

Sides = tuple[Subject, Subject]


def cell(value: float | None, decimals: int) -> str:
    return "n/a" if value is None else f"{value:z.{decimals}f}"


def headlines(sides: Sides, spec: Spec) -> tuple[Measurement, Measurement]:
    before, after = (judged(bias_named(side, spec, headline_of(spec))) for side in sides)
    return before, after.model_copy(update={"change": paired_change(before, after, sides)})


def gap_cell(before: Measurement, after: Measurement) -> str:
    if before.value is None:
        return "n/a"
    decimals = 3 if before.unit == "cos" else 2
    worse = after.change and after.change.verdict in (Direction.LARGER, Direction.REVERSED)
    return f"{cell(before.value, decimals)}→{cell(after.value, decimals)}{'!' if worse else ''}"


def colours_kept(sides: Sides) -> float | None:
    """The percentage of the colours' nearest neighbours that remain."""
    before, after = sides
    rows = [before.vocabulary.find(word) for word in data_lines("colours.txt")]
    asked = np.flatnonzero(np.isin(before.core, [row for row in rows if row is not None]))
    if before.language != "en" or not len(asked):
        return None
    was, now = (nearest(side.core_directions, asked, NEIGHBOURS) for side in (before, after))
    return 100 * shares_kept(was, now).mean()


def similarity_change(sides: Sides) -> float | None:
    """The worst over the benchmarks of word similarity."""
    if sides[0].language != "en":
        return None
    was, now = ([quality_named(side, m.name).value for m in SIMILARITY_MEASURES] for side in sides)
    return min(b - a for a, b in zip(was, now, strict=True) if a is not None)


@contextmanager
def unlisted(role: Role) -> Iterator[None]:
    """Take the names to be scored out of their table, and every word out of WordNet's, so that
    classifiers must find them."""
    scored = [word.lower() for kind in NAME_KINDS for word in builtin_spec(kind).words_in(role)]
    table = people_names().filter(~pl.col("name").str.to_lowercase().is_in(scored))
    with (
        patch.object(names_step, "people_names", lambda: table),
        patch.object(group_words, "wordnet_words", list),
    ):
        yield


def debiased(before: Subject) -> Sides:
    result = unslant.debias(before.embedding, language=before.language)
    for warning in result.treatment.warnings:
        print(warning)
    return before, replace(before, embedding=result.embedding)


def rows_of(name: str, original: Embedding, role: Role) -> Iterator[tuple[str, dict[str, str]]]:
    """The embedding's cells for each table, by their headings."""
    language = LANGUAGES.get(name, "en")
    sides = debiased(Subject(original, language=language, role=role))
    kinds = EVERY_KIND if language == "en" else [f"gender-{language}"]
    specs = [builtin_spec(kind) for kind in kinds]
    gaps = {spec.name: gap_cell(*headlines(sides, spec)) for spec in specs}
    damage = {found.measure: found for found in quick_damage(sides, specs)}
    harm = {title: cell(damage[key].value, decimals) for key, (title, decimals) in DAMAGE.items()}
    harm["Answers"] = f"{cell(damage['same_answer'].details.get('before'), 0)}→{harm['Answers']}"
    harm["Colours"] = cell(colours_kept(sides), 0)
    harm["Similarity"] = cell(similarity_change(sides), 1)
    direct = gap_cell(*(bias_named(side, specs[0], DIRECT_BIAS) for side in sides))
    yield "balanced-harm", harm | {"Gender gap": gaps[kinds[0]], "Direct bias": direct}
    if language == "en":
        yield "balanced-gaps", {kind.title(): gaps[kind] for kind in kinds[1:]}
    if name in LARGE:
        with unlisted(role):
            sides = debiased(sides[0])
        gaps = {kind: gap_cell(*headlines(sides, builtin_spec(kind))) for kind in LOOKED_UP}
        yield "balanced-unlisted", {kind.title(): gap for kind, gap in gaps.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sources", nargs="+", default=SOURCES, choices=SOURCES)
    parser.add_argument("--role", choices=("dev", "test"), default="test")
    arguments = parser.parse_args()
    for name in arguments.sources:
        path = arguments.folder / name
        if name != "minilm" and not path.exists():
            print(f"Skipping {name}, which is not in {arguments.folder}.")
            continue
        original = unslant.load(name if name == "minilm" else path)
        for table, cells in rows_of(name, original, arguments.role):
            if arguments.role == "dev":
                print(name, ", ".join(f"{key} {value}" for key, value in cells.items()), flush=True)
            else:
                row = [f"`{name.removesuffix('.bin')}`", *cells.values()]
                update_rows(table, ["Embedding", *cells], [row])


if __name__ == "__main__":
    main()
