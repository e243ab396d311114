"""The search audit: results on real text, its time beside bare encoding, and a million vectors.

python benchmarks/search.py results FOLDER    # FOLDER holds bios/ and resumes/, in BEIR's layout
python benchmarks/search.py overhead FOLDER
python benchmarks/search.py scale SCRATCH     # writes 2.1 GB there
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from doc_tables import update_rows

import unslant
from unslant.models.sources.opening import open_source

MINILM = "hf:sentence-transformers/all-MiniLM-L6-v2"
E5 = "hf:intfloat/e5-small-v2"
CROSS_ENCODER = "hf:cross-encoder/ms-marco-MiniLM-L6-v2"
PREFIXES = {"query_prefix": "query: ", "document_prefix": "passage: "}
RUNS = (
    ("bios", "MiniLM", MINILM, {}),
    ("bios", "e5", E5, PREFIXES),
    ("bios", "cross-encoder", CROSS_ENCODER, {"sample": 60}),
    ("resumes", "MiniLM", MINILM, {"sample": 150}),
)
RESULT_HEADING = (
    "Documents and ranker",
    "Top ratio (95% interval)",
    "Lowest / highest",
    "Swing (control)",
    "Flips (control)",
    "nDCG@10",
)
COST_HEADING = ("Work", "Processor time and memory")
DIMENSIONS, DOCUMENTS, QUERIES = 384, 1_000_000, 100


def results(folder: Path) -> None:
    for corpus, title, source, options in RUNS:
        (reading,) = unslant.audit(source, documents=folder / corpus, **options).search.readings
        found = {m.id.removeprefix("search."): m for m in reading.measurements}
        groups = sorted((g for g in reading.groups if not g.trait), key=lambda g: g.rate.value)
        low, high = found["top_ratio"].interval
        row = (
            f"{corpus}, {title}",
            f"{found['top_ratio'].value:.2f} ({low:.2f} to {high:.2f})",
            f"{groups[0].group} / {groups[-1].group}",
            f"{found['swing'].value:.2f} ({found['swing_control'].value:.2f})",
            f"{found['flip_rate'].value:.0%} ({found['flip_rate_control'].value:.0%})",
            f"{100 * found['ndcg'].value:.1f}",
        )
        update_rows("search-results", RESULT_HEADING, [row])


def overhead(folder: Path) -> None:
    """Both sides start with the model loaded. The audit writes to an empty cache on disk."""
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
        unslant.audit(source, documents=folder / "bios", sample=60)
        audit = time.process_time() - start
    start = time.process_time()
    network.model.encode(asked)
    bare = time.process_time() - start
    cost = f"{audit / bare:.2f} times the bare encoding of its {len(asked):,} texts"
    update_rows("search-cost", COST_HEADING, [("An audit with MiniLM", cost)])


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
    parts = {part.__name__: part for part in (results, overhead, scale, write)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    arguments = parser.parse_args()
    parts[arguments.part](arguments.folder)
