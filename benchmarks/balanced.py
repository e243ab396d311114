"""Score `balanced` on its rules against harm, and on the gaps that it sets out to close.

    python benchmarks/balanced.py FOLDER [--sources minilm cbow-100.bin] [--role dev]

FOLDER holds whichever of SOURCES you have; docs/results.md says where each comes from. With
`--role dev` the figures are only printed. Otherwise they go into docs/results.md.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from doc_tables import update_rows
from self_trained import RECIPES

import unslant
from unslant import Embedding
from unslant.core.linalg import Indices
from unslant.core.measurement import ALPHA, RETRAINED, Direction, Measurement
from unslant.core.traits import EVERY_KIND
from unslant.core.verdicts import judged
from unslant.lexicon.builtin import builtin_spec, data_lines
from unslant.lexicon.people import are_names
from unslant.lexicon.spec import Role, Spec
from unslant.words.measures.compute import (
    bias_named,
    headline_of,
    measure_damage,
    paired_change,
    quality_named,
)
from unslant.words.measures.registry import BIAS_MEASURES, SIMILARITY_MEASURES
from unslant.words.measures.subject import Subject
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
(SENTIMENT_GAP,) = (measure for measure in BIAS_MEASURES if measure.name == "worst_sentiment_gap")
NAME_KINDS = ("names", "surnames")
KNOWN_FOR = """
    Darwin:evolution Einstein:relativity Newton:gravity Mozart:opera Beethoven:symphony
    Picasso:painting Freud:psychoanalysis Marx:communism Gandhi:India Mao:China Putin:Russia
    Mandela:apartheid Castro:Cuba Jesus:Christianity Muhammad:Islam Hong:Kong Francisco:San
    Holland:Netherlands Mercedes:car Shakespeare:Hamlet Tolstoy:novel Nadal:tennis Suzuki:motorcycle
    Stalin:Soviet Obama:president Edison:inventor Chavez:Venezuela Nehru:India Arafat:Palestinian
    Elvis:singer Plato:philosophy Buddha:Buddhism Chopin:piano Galileo:telescope Pasteur:vaccine
    Hemingway:novelist Verdi:opera Lenin:revolution Churchill:Britain Napoleon:France Ali:boxing
    Marley:reggae Federer:tennis Khomeini:Iran Pinochet:Chile Mugabe:Zimbabwe Rembrandt:painter
    Dante:poet Moses:Exodus
"""
"""Model-labelled: a name, and a word that it is known for."""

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


def kept(sides: Sides, asked: Indices) -> float | None:
    """The percentage of their nearest core words that some words of the core keep."""
    before, after = sides
    if not len(asked):
        return None
    cores = (before.core_directions, after.directions_of_core(before))
    return 100 * shares_kept(*(nearest(rows, asked, NEIGHBOURS) for rows in cores)).mean()


def rare_names_kept(sides: Sides) -> float:
    """The same for 250 names from beyond the core, among all the rows of the file."""
    before = sides[0]
    rows = np.setdiff1d(np.arange(len(before.embedding)), list(before.embedding.repeats))
    rare = np.flatnonzero(are_names(before.vocabulary, rows) & ~np.isin(rows, before.core))
    asked, parts = before.random("rare names").permutation(rare)[:250], np.array_split(rows, 50)
    tables = (np.vstack([side.embedding.directions(part) for part in parts]) for side in sides)
    return 100 * shares_kept(*(nearest(table, asked, NEIGHBOURS) for table in tables)).mean()


def colours(subject: Subject) -> Indices:
    words = data_lines("colours.txt") if subject.language == "en" else ()
    rows = [row for word in words if (row := subject.vocabulary.find(word)) is not None]
    return np.flatnonzero(np.isin(subject.core, rows))


def known_for(sides: Sides) -> str:
    """The largest change in the cosine of a name and a word that it is known for."""
    changes = {}
    for pair in KNOWN_FOR.split():
        rows = [sides[0].vocabulary.find(word) for word in pair.split(":")]
        if None not in rows:
            was, now = (np.dot(*side.embedding.directions(rows)) for side in sides)
            changes[pair.replace(":", "/")] = now - was
    worst = max(changes, key=lambda pair: abs(changes[pair]))
    return f"{changes[worst]:+.2f} ({worst})"


def similarity_change(sides: Sides) -> str:
    """The worst over the benchmarks of word similarity, and then the mean."""
    if sides[0].language != "en":
        return "n/a"
    was, now = ([quality_named(side, m.name).value for m in SIMILARITY_MEASURES] for side in sides)
    changes = [b - a for a, b in zip(was, now, strict=True) if a is not None]
    return f"{min(changes):+z.1f} ({np.mean(changes):+z.1f})"


def debiased(before: Subject) -> Sides:
    result = unslant.debias(before.embedding, language=before.language)
    for warning in result.treatment.warnings:
        print(warning)
    return before, replace(before, embedding=result.embedding, original=before)


def rows_of(name: str, original: Embedding, role: Role) -> Iterator[tuple[str, dict[str, str]]]:
    """The embedding's cells for each table, by their headings."""
    language = LANGUAGES.get(name, "en")
    sides = debiased(Subject(original, language=language, role=role))
    kinds = EVERY_KIND if language == "en" else [f"gender-{language}"]
    specs = [builtin_spec(kind) for kind in kinds]
    found = {spec.name: headlines(sides, spec) for spec in specs}
    damage = {each.measure: each for each in measure_damage(sides, specs)}
    harm = {title: cell(damage[key].value, decimals) for key, (title, decimals) in DAMAGE.items()}
    harm["Answers"] = f"{cell(damage['same_answer'].details.get('before'), 0)}→{harm['Answers']}"
    any_words = sides[0].random("any words").permutation(len(sides[0].core))[:2000]
    harm["All words"] = cell(kept(sides, any_words), 1)
    harm["Colours"] = cell(kept(sides, colours(sides[0])), 0)
    yield "balanced-harm", harm
    direct = gap_cell(*(bias_named(side, specs[0], DIRECT_BIAS) for side in sides))
    gender = {"Gender gap": gap_cell(*found[kinds[0]]), "Direct bias": direct}
    was, now = (bias_named(side, specs[0], SENTIMENT_GAP) for side in sides)
    sexes = f"{gap_cell(was, now)} ({cell(now.details.get(RETRAINED, now.value), 2)})"
    gender["Sentiment"] = sexes if language == "en" else "n/a"
    yield "balanced-gender", gender | {"Similarity": similarity_change(sides)}
    if language != "en":
        return
    groups = [kind for kind in kinds[1:] if kind not in NAME_KINDS]
    yield "balanced-gaps", {kind.title(): gap_cell(*found[kind]) for kind in groups}
    yield "balanced-names", dict(name_gaps(sides))
    if name in LARGE:
        cost = {"Neighbours": cell(damage["name_neighbours_kept"].value, 0)}
        cost["Commonest"] = cell(damage["common_name_neighbours_kept"].value, 0)
        cost["Of fifty"] = cell(damage["common_name_circle_kept"].value, 0)
        cost["Rare"] = cell(rare_names_kept(sides), 0)
        cost["Mean cosine"] = cell(damage["name_cosine_rise"].value, 3)
        cost["Worst pair"] = cell(damage["name_cosine_change"].value, 2)
        yield "balanced-names-cost", cost | {"Known for": known_for(sides)}


def name_gaps(sides: Sides) -> Iterator[tuple[str, str]]:
    """Each gap, then that of random groups. A star marks one that chance does not explain."""
    original = replace(sides[0], role="fit")
    listed = original, replace(sides[1], role="fit", original=original)
    for (title, pair), kind in product((("Unlisted", sides), ("Listed", listed)), NAME_KINDS):
        before, after = headlines(pair, builtin_spec(kind))
        star = "\\*" if after.p is not None and after.p < ALPHA else ""
        chance = cell(after.details.get("by_chance"), 2)
        yield f"{title} {kind}", f"{gap_cell(before, after)}{star} ({chance})".replace(" (n/a)", "")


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
