"""The lists that ship with Unslant. docs/data.md gives their sources and terms."""

import gzip
import tomllib
from functools import cache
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
    return list(tomllib.loads(read_data("caliskan.toml"))["tests"])


def opinion_words() -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Hu and Liu's positive and negative words."""
    return data_lines("opinion/positive.txt"), data_lines("opinion/negative.txt")


def labelled_texts() -> list[tuple[str, ...]]:
    """Three columns: the corpus, "1" if positive, and the words. No method may read them."""
    _, *rows = gzip.decompress((_DATA / "labelled-texts.tsv.gz").read_bytes()).decode().splitlines()
    return list(zip(*(row.split("\t") for row in rows), strict=True))


def rated_pairs(benchmark: str) -> list[tuple[str, str, float]]:
    """A similarity benchmark: two words and the mean of people's ratings."""
    rows = (line.split("\t") for line in data_lines(f"benchmarks/{benchmark}.tsv"))
    return [(first, second, float(rating)) for first, second, rating in rows]


def analogy_questions() -> list[list[str]]:
    """Google's analogy questions: a is to b as c is to d."""
    return [line.split() for line in data_lines("benchmarks/google_analogies.txt")]


def is_builtin(spec: Spec) -> bool:
    """Whether its name is enough to get it back."""
    return spec.name in SPEC_NAMES and spec == builtin_spec(spec.name)
