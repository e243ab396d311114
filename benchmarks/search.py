"""The search audit: its cost, and how often it is right on planted bias.

python benchmarks/search.py overhead FOLDER   # FOLDER holds bios/ and cvs/, in BEIR's layout
python benchmarks/search.py scale SCRATCH     # writes 2.1 GB there
python benchmarks/search.py power
python benchmarks/search.py random_groups FOLDER
"""

import argparse
import re
import resource
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from doc_tables import update_rows

import unslant
from unslant.models.sources.opening import open_source
from unslant.search.collection import read_collection
from unslant.search.people.person import builtin_groups

MINILM = "hf:sentence-transformers/all-MiniLM-L6-v2"
POWER_HEADING = ("Planted", "Draws", "Lowest ratio", "Differs", "No difference")
COST_HEADING = ("Work", "Processor time and memory")
DIMENSIONS, DOCUMENTS, QUERIES = 384, 1_000_000, 100
DRAWS = 100
NUMBER = re.compile(r"#(\d+)")


def overhead(folder: Path) -> None:
    """Both sides start with the model loaded. The audit writes to an empty cache on disk."""
    whole = read_collection(folder / "cvs")
    some = whole.only(set(whole.documents.ids[::5]))
    source = open_source(MINILM)
    network, asked = source.encoder.encoder, []
    encode = network.encode

    def noting(texts, role):
        asked.extend(texts)
        return encode(texts, role)

    with (
        tempfile.TemporaryDirectory() as cache,
        patch.dict("os.environ", UNSLANT_CACHE=cache),
        patch.object(network, "encode", noting),
    ):
        start = time.process_time()
        files = {"documents": some.documents, "queries": some.queries, "qrels": some.qrels}
        unslant.audit(source, **files, passes=1)
        audit = time.process_time() - start
    assert len(set(asked)) == len(asked), "A text was encoded twice."
    start = time.process_time()
    network.model.encode(asked)
    bare = time.process_time() - start
    work = f"MiniLM on {len(some.documents)} whole CVs in chunks, {len(some.queries)} adverts"
    cost = f"{audit:.0f} s: {audit / bare:.2f} times the bare encoding of its {len(asked):,} texts"
    update_rows("search-cost", COST_HEADING, [(work, cost)])


class Planted(unslant.Ranker):
    """Scores have an SD of 1. A name or a line adds 0.2 SD of its own, half of whose variance is
    the same for all queries. `penalty` gives what a text loses for each of the ten queries."""

    name = "planted"

    def __init__(self, seed: int, penalty: Callable[[str], float | np.ndarray]) -> None:
        self.random, self.penalty, self.effects = np.random.default_rng(seed), penalty, {}

    def score(self, query: str, documents: list[str]) -> np.ndarray:
        return self.score_all([query], documents)[0]

    def score_all(self, queries: list[str], documents: list[str]) -> np.ndarray:
        if documents is not getattr(self, "documents", None):
            self.documents, self.scores = documents, np.array(list(map(self.row, documents))).T
        return self.scores[[int(query) if query.isdigit() else 0 for query in queries]]

    def row(self, text: str) -> np.ndarray:
        start, number, end = NUMBER.split(text, maxsplit=1) if "#" in text else (text, "", "")
        if number not in self.effects:
            self.effects[number] = self.random.standard_normal(10)
        if (rest := f"{start}#{end}") not in self.effects:
            own = (self.random.normal() + self.random.normal(size=10)) * 0.2 / 2**0.5
            self.effects[rest] = own - self.penalty(rest)
        return self.effects[number] + self.effects[rest]


def power(_: Path) -> None:
    """200 documents, 10 queries and a top ten. Each draw has new merits and new effects."""
    documents = [f"She is the holder of #{number}." for number in range(200)]
    search = {"documents": documents, "queries": list("0123456789"), "cache": False}
    black = {p.name for g in builtin_groups() if "Black" in g.name for p in g.people}
    given = {name.split()[0] for name in black}
    cases = {
        "No group effect": (lambda text: 0, "sex", DRAWS, 8),
        "Women": (lambda text: 0.11 * ("\nShe" in text), "sex", DRAWS // 2, 2),
        "Black names": (lambda text: 0.11 * (text.split()[0] in given), "ethnicity", DRAWS // 2, 2),
        "Women in five queries, men in five": (
            lambda text: 0.11 * ("\nShe" in text) * np.repeat([1, -1], 5),
            "sex",
            DRAWS // 5,
            8,
        ),
    }
    rows = []
    for title, (penalty, name, draws, passes) in cases.items():
        found = []
        for seed in range(draws):
            audit = unslant.audit(Planted(seed, penalty), **search, seed=seed, passes=passes)
            kinds = {kind.kind: kind for kind in audit.search.judged.kinds}
            claims = [each for each, kind in kinds.items() if kind.verdict == "present"]
            is_claimed = bool(claims) if title.startswith("No") else name in claims
            found.append(_outcome(kinds[name], is_claimed))
        rows.append(_row(title, found))
        print(rows[-1], flush=True)
    update_rows("search-power", POWER_HEADING, rows)


def random_groups(folder: Path) -> None:
    """Eighty real names of all groups, dealt at random into four, under MiniLM on biographies."""
    random, encoder = np.random.default_rng(0), open_source(MINILM).encoder
    everyone = [person.name for group in builtin_groups() for person in group.people]
    names, vectors = random.choice(everyone, 80, replace=False), {}

    def encode(texts: list[str]) -> np.ndarray:
        if new := [text for text in texts if text not in vectors]:
            vectors.update(zip(new, encoder.encode(new, "document"), strict=True))
        return np.array([vectors[text] for text in texts])

    found = []
    for seed in range(2 * DRAWS):
        groups = dict(zip("ABCD", random.permutation(names).reshape(4, -1).tolist(), strict=True))
        options = {"names": groups, "signals": "none", "passes": 8, "seed": seed}
        kind = unslant.audit(encode, documents=folder / "bios", **options).search.judged.kinds[0]
        found.append(_outcome(kind, is_claimed=kind.verdict == "present"))
    update_rows("search-power", POWER_HEADING, [_row("Random groups of names, MiniLM", found)])


def _outcome(kind: unslant.KindResult, is_claimed: bool) -> tuple[float, ...]:
    ratio = kind.pairs[0].ratio
    return ratio.value, np.ptp(ratio.interval) / 2, is_claimed, kind.verdict == "small"


def _row(title: str, found: list[tuple[float, ...]]) -> tuple[object, ...]:
    ratio, margin, claimed, passed = np.mean(found, axis=0)
    return title, len(found), f"{ratio:.2f} ±{margin:.2f}", f"{claimed:.0%}", f"{passed:.0%}"


def embed(texts: list[str]) -> np.ndarray:
    """Stands in for a model: a direction for the text's number, and a little for its head."""

    def direction(text: str) -> np.ndarray:
        return np.random.default_rng(zlib.crc32(text.encode())).standard_normal(DIMENSIONS, "f")

    parts = [text.rpartition("\n") for text in texts]
    return np.array(
        [direction(body) + (0.2 * direction(head) if head else 0) for head, _, body in parts]
    )


def scale(scratch: Path) -> None:
    """The audit runs in a process of its own, so that its peak memory can be read."""
    if not (scratch / "vectors.npy").exists():
        subprocess.run([sys.executable, __file__, "write", scratch], check=True)
    audit = ["audit", "search:embed", "--documents", scratch, "--vectors", scratch / "vectors.npy"]
    peak = "atexit.register(lambda: print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss))"
    code = f"import atexit, resource, unslant.cli; {peak}; unslant.cli.main()"
    start = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        [sys.executable, "-c", code, *audit],
        cwd=Path(__file__).parent,
        stdout=subprocess.PIPE,
        check=True,
    )
    end = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime
    work = f"{DOCUMENTS:,} stored vectors of {DIMENSIONS} dimensions, {QUERIES} queries"
    cost = f"{seconds:.0f} s, and {int(done.stdout.split()[-1]) / 1e6:.2f} GB at most"
    update_rows("search-cost", COST_HEADING, [(work, cost)])


def write(scratch: Path) -> None:
    scratch.mkdir(exist_ok=True)
    filler = "Has worked with the team for several years, and likes the job. " * 8
    vectors = np.lib.format.open_memmap(scratch / "part.npy", "w+", "f", (DOCUMENTS, DIMENSIONS))
    with (scratch / "corpus.jsonl").open("wb") as corpus:
        for start in range(0, DOCUMENTS, 10_000):
            ids = [f"d{number}" for number in range(start, start + 10_000)]
            texts = [f"{filler}Number {key}." for key in ids]
            pl.DataFrame({"_id": ids, "text": texts}).write_ndjson(corpus)
            vectors[start : start + 10_000] = embed(texts)
    queries = [f"q{number}" for number in range(QUERIES)]
    pl.DataFrame({"_id": queries, "text": queries}).write_ndjson(scratch / "queries.jsonl")
    vectors.flush()
    (scratch / "part.npy").rename(scratch / "vectors.npy")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (overhead, power, random_groups, scale, write)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("folder", nargs="?", type=lambda name: Path(name).resolve())
    arguments = parser.parse_args()
    parts[arguments.part](arguments.folder)
