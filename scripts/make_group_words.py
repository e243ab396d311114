"""Write the table of words for groups that `balanced` looks words up in.

    python scripts/make_group_words.py WORDNET

WORDNET is the folder with WordNet 3.0's `data.noun`. A word is listed under a trait if it has a
sense below one of that trait's roots, or pertains to one, and is mostly written with a capital.
Slurs are left out, since they should stay insulting: those that WordNet marks, and those in
`not-for-groups.txt`. `lexicon/listed.py` hides the `test` words from methods.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

import polars as pl

from unslant.lexicon import builtin
from unslant.lexicon.people import people_names
from unslant.words.retrofitting import wordnet
from unslant.words.retrofitting.wordnet import PEOPLE, PLACES, USAGE, Key, Sense

TABLE = Path(builtin.__file__).with_name("data") / "group-words.tsv"
# Each root is a noun and the number of its sense. WordNet's words for ages and orientations are
# few, and many are insults.
ROOTS = {
    "origin": "inhabitant.1 native.1 native.2 african.1 amerindian.1 slav.1 semite.1 "
    "ethnic_group.1 country.2 continent.1 national_capital.1 natural_language.1",
    "belief": "religious_person.1 religion.1 religion.2 spiritual_leader.1 place_of_worship.1 "
    "sacred_text.1 hindu_deity.1 jew.1",
}
_PARTS = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
_BELOW = ("~", "~i")
"""Kinds and instances."""
_SHORTEST = 4
"""A shorter word must have been seen in WordNet's tagged texts, as `Jew` was and `Mon` was not."""
_MANY_BEARERS = 50_000


def senses_in(folder: Path) -> dict[str, dict[Key, int]]:
    """For each word in lower case, how often each sense was tagged. Nouns come first, in order."""
    tagged: Counter[tuple[str, str, int]] = Counter()
    for key, rank, count in map(str.split, (folder / "cntlist.rev").read_text().splitlines()):
        word, _, kind = key.partition("%")
        tagged[word, _PARTS[kind[0]], int(rank)] += int(count)
    senses: dict[str, dict[Key, int]] = defaultdict(dict)
    for (word, key), rank in wordnet.read_ranks(wordnet.wordnet_in(folder)).items():
        senses[word][key] = tagged[word, key[0], rank]
    return senses


def below(roots: list[Key], synsets: dict[Key, Sense]) -> set[Key]:
    reached, waiting = set(), list(roots)
    while waiting:
        if (key := waiting.pop()) not in reached and not synsets[key].is_one_person:
            reached.add(key)
            waiting += synsets[key].targets(*_BELOW)
    pertaining = (key for key, each in synsets.items() if reached.intersection(each.targets("\\")))
    return reached.union(key for key in pertaining if key[0] == "adj")


def is_mostly_proper(word: str, uses: dict[Key, int], synsets: dict[Key, Sense]) -> bool:
    """`Japan` is, and `Polish` is not. Most senses were never tagged, so each counts once more."""
    proper = (key for key in uses if word in synsets[key].words and not synsets[key].is_one_person)
    mostly = 2 * sum(uses[key] + 1 for key in proper) > sum(uses.values()) + len(uses)
    plain = (len(word) >= _SHORTEST or any(uses.values())) and word.replace("-", "").isalpha()
    return mostly and plain and word[0].isupper() and not word.isupper()


def main() -> None:
    folder = Path(sys.argv[1])
    synsets, senses = wordnet.read_senses(wordnet.wordnet_in(folder)), senses_in(folder)
    names = set(people_names().filter(pl.col("count") >= _MANY_BEARERS)["name"])
    names -= set(builtin.data_lines("proper-nouns.txt"))
    names |= {word.capitalize() for word in builtin.data_lines("not-for-groups.txt")}
    lines = set()
    for trait, roots in ROOTS.items():
        named = (root.split(".") for root in roots.split())
        keys = below([list(senses[word])[int(number) - 1] for word, number in named], synsets)
        for key in (key for key in keys if not synsets[key].targets(USAGE)):
            for word in set(synsets[key].words) - names:
                # `Writings` and `Laws` are scriptures, and far more often plain plurals.
                if word.endswith("s") and word[:-1].lower() in senses:
                    continue
                uses = senses[word.lower()]
                # `Miami` and `Iowa` are peoples, and far more often places of another kind.
                places = {sense for sense in uses if synsets[sense].topic == PLACES}
                if is_mostly_proper(word, uses, synsets) and (not places or places & keys):
                    lines.add(f"{trait}\t{word}")
                    if synsets[key].topic == PEOPLE and not word.endswith(("s", "sh", "ch", "se")):
                        lines.add(f"{trait}\t{word}s")
    head = (folder / "data.noun").read_text().splitlines()
    notice = [" ".join(["#", *line.split()[1:]]) for line in head if line.startswith(" ")]
    text = "\n".join(["# Words for groups, by trait.", *notice, *sorted(lines), ""])
    TABLE.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
