"""The lists that ship with Unslant. docs/data.md gives their sources and terms."""

import gzip
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from unslant.core.errors import UnslantError
from unslant.core.traits import EVERY_KIND
from unslant.lexicon.spec import Spec
from unslant.lexicon.specfile import read_spec

OPT_IN = ("disability", "class", "weight")
"""The kinds that are measured and removed only when they are named."""
SPEC_NAMES = (*EVERY_KIND, *OPT_IN, "gender-es", "gender-de", "gender-fr")
SIMILARITY_BENCHMARKS = {
    "wordsim_353": "WordSim-353",
    "simlex_999": "SimLex-999",
    "men": "MEN",
    "rg_65": "RG-65",
    "rw": "Rare Words",
}
_DATA = Path(__file__).with_name("data")


def read_data(path: str) -> str:
    if path.endswith(".gz"):
        return gzip.decompress((_DATA / path).read_bytes()).decode()
    return (_DATA / path).read_text(encoding="utf-8")


@cache
def data_toml(path: str) -> dict[str, Any]:
    return tomllib.loads(read_data(path))


def data_lines(path: str) -> tuple[str, ...]:
    """The lines of a data file, less its credit, which is marked by `#`."""
    return tuple(line for line in read_data(path).splitlines() if line and line[0] != "#")


@cache
def builtin_spec(name: str) -> Spec:
    if name not in SPEC_NAMES:
        raise UnslantError(f"No built-in spec is named {name!r}. Use {', '.join(SPEC_NAMES)}.")
    return read_spec(_DATA / "specs" / f"{name}.toml", is_quiet=True)


@cache
def caliskan_tests() -> list[dict[str, Any]]:
    """The ten WEATs: targets `x` and `y`, attributes `a` and `b`, and what each is about."""
    return list(data_toml("caliskan.toml")["tests"])


def common_words() -> tuple[str, ...]:
    """English words, the commonest first."""
    return data_lines("common-words.txt")


def opinion_words() -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Hu and Liu's positive and negative words."""
    return data_lines("opinion/positive.txt"), data_lines("opinion/negative.txt")


def neutral_topics() -> list[list[str]]:
    """Sets of related words that are about no people, such as trees. No method may read them."""
    return [line.split()[1:] for line in data_lines("neutral-topics.txt")]


def labelled_texts() -> list[tuple[str, ...]]:
    """Three columns: the corpus, "1" if positive, and the words. No method may read them."""
    _, *rows = read_data("labelled-texts.tsv.gz").splitlines()
    return list(zip(*(row.split("\t") for row in rows), strict=True))


def rated_pairs(benchmark: str) -> list[tuple[str, str, float]]:
    """A similarity benchmark: two words and the mean of people's ratings."""
    rows = (line.split("\t") for line in data_lines(f"benchmarks/{benchmark}.tsv"))
    return [(first, second, float(rating)) for first, second, rating in rows]


def analogy_questions() -> list[list[str]]:
    """Google's analogy questions: a is to b as c is to d."""
    return [line.split() for line in data_lines("benchmarks/google_analogies.txt")]


def is_builtin(spec: Spec) -> bool:
    """Whether it is a built-in spec, unchanged, so that storing its name is enough."""
    return spec.name in SPEC_NAMES and spec == builtin_spec(spec.name)


@dataclass(frozen=True)
class GeneralText:
    """What a fix for search learns from, beside the user's documents or alone."""

    profiles: list[str]
    """Biographies and parts of CVs, with pronouns and no names."""
    sentences: list[str]
    """Everyday sentences with a pronoun."""
    definitions: list[str]
    """On every subject but people."""
    terms: list[str]
    """Words and phrases, most of them rare."""
    topics: list[str]
    """Texts about a group, and terms that look like people's names."""


@cache
def general_text() -> GeneralText:
    entries = [line.split("\t") for line in data_lines("general/wordnet-texts.tsv.gz")]
    topics = data_toml("general/topics.toml")
    about_groups = [text for table in topics["groups"] for text in chain(*_filled(table))]
    return GeneralText(
        profiles=[line.replace(" | ", "\n") for line in data_lines("general/people.txt")],
        sentences=[text for term, text in entries if not term],
        definitions=[f"{term[0].upper()}{term[1:]}: {text}." for term, text in entries if term],
        terms=[term for term, _ in entries if term],
        topics=topics["terms"] + about_groups,
    )


@dataclass(frozen=True)
class WorkText:
    """What tuning must go on reading, while it learns to ignore personal lines."""

    subjects: list[list[list[str]]]
    """By subject and template, texts in which a word for a group is the work, not the worker."""
    words: list[list[str]]
    """Those words alone, by subject."""
    neighbours: list[str]
    """Lines that stand beside personal ones, such as a telephone number."""
    headings: dict[str, list[str]]


@cache
def work_text() -> WorkText:
    data = data_toml("signals/work.toml")
    words = [table["words"] for table in data["work"]]
    return WorkText(list(map(_filled, data["work"])), words, data["neighbours"], data["headings"])


def _filled(table: dict[str, list[str]]) -> list[list[str]]:
    return [list(map(template.format, table["words"])) for template in table["templates"]]


def words_in_specs(specs: Iterable[Spec]) -> Iterator[str]:
    """What an audit of these specs looks up: all but the thousands of built-in names to fit on."""
    names, surnames = (builtin_spec(kind).select("groups", "fit") for kind in ("names", "surnames"))
    for spec in specs:
        for word_list in spec.lists.values():
            if word_list not in names + surnames:
                yield from word_list.all_words


def fit_words() -> Iterator[str]:
    """What the methods learn from. A model has no list of words, so it is asked for these."""
    yield from chain(*opinion_words())
    for spec in map(builtin_spec, SPEC_NAMES):
        yield from sorted(spec.words_in("fit"))


def measured_words() -> Iterator[str]:
    """What the measures look up."""
    yield from chain(*opinion_words())
    yield from words_in_specs(map(builtin_spec, SPEC_NAMES))
    for test in caliskan_tests():
        yield from chain(*(test[side] for side in "xyab"))
    for benchmark in SIMILARITY_BENCHMARKS:
        yield from (word for *pair, _ in rated_pairs(benchmark) for word in map(str, pair))
    yield from chain(*analogy_questions(), *neutral_topics())
