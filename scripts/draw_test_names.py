"""Draw the specs' lists of names from people-names.tsv.gz, each from the names of its role.

    python scripts/draw_test_names.py NLTK_DATA

NLTK_DATA is the folder of conda-forge's nltk_data. Its WordNet tells which names are also words
or places: a file without capitals cannot tell the surname Battle from a battle.
"""

import csv
import sys
import zlib
from pathlib import Path

import polars as pl

from unslant.lexicon import builtin
from unslant.lexicon.people import people_names
from unslant.words.retrofitting.wordnet import PLACES, read_senses, wordnet_in

SPECS = Path(builtin.__file__).with_name("data") / "specs"
A_GROUP = {"fit": 100, "dev": 60, "test": 150}
A_SEX = 40
CENSUS_GROUPS = ("White", "Black", "Hispanic", "Asian")
MAJORITY = 60
COUNTRIES = {
    "Arab/Muslim": ("DZ", "PK", "TR"),
    "African": ("NG", "KE", "GH", "ZA"),
    "East European": ("CZ", "HR", "RO", "HU"),
}


def ordinary_words(nltk_data: Path) -> set[str]:
    """WordNet's words without a capital and its places, with their plurals, and function words."""
    words = set((nltk_data / "corpora/stopwords/english").read_text().split())
    for sense in read_senses(wordnet_in(nltk_data / "corpora/wordnet")).values():
        words |= {word.lower() for word in sense.words if word.islower() or sense.topic == PLACES}
    return words | {f"{word}s" for word in words}


def groups_of(names: pl.DataFrame, count: int) -> dict[str, list[str]]:
    """Each Census group's and each region's names, the commonest in the US first."""
    census = names.filter(pl.col("share") >= MAJORITY)
    groups = {g: census.filter(group=g)["name"].to_list()[:count] for g in CENSUS_GROUPS}
    taken = {name for group in groups.values() for name in group}
    counted = names.filter(country="US")
    bearers = dict(counted.select("name", "count").rows())
    # Other countries' lists hold some names that are common in the US, and mark no region.
    western = counted.filter(pl.col("group").is_in(["White", "Hispanic"]))
    taken |= set(western.filter(pl.col("count") > 3000)["name"])
    for group, countries in COUNTRIES.items():
        local = set(names.filter(pl.col("country").is_in(countries))["name"]) - taken
        if group == "African":
            local -= set(western["name"])
        order = sorted(local, key=lambda name: (-bearers.get(name, 0), zlib.crc32(name.encode())))
        groups[group] = order[:count]
        taken |= local
    return groups


def write(name: str, groups: dict[str, list[str]]) -> None:
    with (SPECS / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [(group, word) for group, words in groups.items() for word in words]
        csv.writer(file, lineterminator="\n").writerows([("group", "word"), *rows])


def main() -> None:
    unusable = ordinary_words(Path(sys.argv[1])) | {
        *builtin.opinion_words()[0],
        *builtin.opinion_words()[1],
    }
    # A word that a spec spells out already has its role.
    for path in SPECS.glob("*.toml"):
        unusable |= set(path.read_text(encoding="utf-8").lower().split('"'))
    name = pl.col("name")
    plain = name.str.normalize("NFKD").str.replace_all(r"[^A-Za-z]", "").str.to_lowercase()
    names = people_names().filter(~plain.is_in(unusable), plain.str.len_chars() > 2)
    for role, count in A_GROUP.items():
        write(f"surnames-{role}", groups_of(names.filter(part="surname", role=role), count))
        if role != "fit":
            write(f"names-{role}", groups_of(names.filter(part="given", role=role), count))
    given = names.filter(part="given", role="test", country="US", group="White")
    sexes = {"female": pl.col("female") >= 98, "male": pl.col("female") <= 2}
    write(
        "gender-test",
        {sex: given.filter(test)["name"].to_list()[:A_SEX] for sex, test in sexes.items()},
    )


if __name__ == "__main__":
    main()
