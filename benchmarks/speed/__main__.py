"""Time Unslant and its peers side by side, one row of docs/speed.md at a time.

python benchmarks/speed ROW [ROW ...] --folder DIR --vectors FILE [--wefe PYTHON]
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
UNSLANT = (sys.executable, "-m", "unslant")
PERMUTATIONS = 10_000


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.peak_bytes / 1e6:,.0f} MB"


def process(*command: object) -> tuple[Cost, str]:
    """A whole process's time and peak resident memory, and its output."""
    start = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(output)
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(time.perf_counter() - start, usage.ru_maxrss * unit), output


def job(script: str, *arguments: object, python: str = sys.executable) -> Cost:
    """The time that a job gives for its own work, with no imports or set-up."""
    cost, output = process(python, HERE / script, *arguments)
    return Cost(float(output.split()[-1]), cost.peak_bytes)


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.output = options.folder / "output"

    def file(self, rows: int, suffix: str) -> Path:
        """Made once, in a process of its own so that its memory counts for no job."""
        rows = int(rows * self.options.scale)
        path = self.options.folder / f"tiled-{rows}{suffix}"
        if not path.exists():
            process(sys.executable, HERE / "tiles.py", self.options.vectors, path, rows)
        return path

    def clear(self) -> Path:
        shutil.rmtree(self.output, ignore_errors=True)
        self.output.mkdir(parents=True)
        return self.output

    def wefe(self) -> str:
        return self.options.wefe or sys.exit("This row needs --wefe, the Python that has WEFE.")

    def words(self) -> Path:
        path = self.options.folder / "words.json"
        path.write_text(process(sys.executable, HERE / "ours.py", "words")[1].splitlines()[0])
        return path

    def files(self) -> None:
        """Make the inputs of every row but run-9m ahead of time."""
        made = [self.file(rows, ".txt") for rows in (200_000, 220_000)]
        made += [self.file(rows, ".bin") for rows in (200_000, 300_000, 3_000_000)]
        print(", ".join(path.name for path in made))

    def read_text(self) -> None:
        path = self.file(200_000, ".txt")
        compare(job("ours.py", "read", path), "gensim", job("peers.py", "read", path))

    def write_text(self) -> None:
        path = self.file(200_000, ".bin")
        ours = job("ours.py", "write", path, self.clear() / "v.txt")
        compare(ours, "gensim", job("peers.py", "write", path, self.clear() / "v.txt"))

    def debias_text(self) -> None:
        path, python, words = self.file(220_000, ".txt"), self.wefe(), self.words()
        ours = self._debias(path, "hard")
        peer, _ = process(python, HERE / "peers.py", "debias", path, self.clear() / "v.txt", words)
        compare(ours, "gensim + WEFE", peer)

    def debias_binary(self) -> None:
        path = self.file(3_000_000, ".bin")
        ours = self._debias(path, "hard")
        peer, _ = process(sys.executable, HERE / "peers.py", "copy", path, self.clear() / "v.bin")
        compare(ours, "gensim's load and save", peer)

    def debias_deep(self) -> None:
        print(self._debias(self.file(3_000_000, ".bin"), "deep"))

    def analogies(self) -> None:
        peer = job("peers.py", "product", self.options.vectors)
        for score in ("cosine", "dot"):
            ours = job("ours.py", "analogies", self.options.vectors, score)
            compare(ours, f"({score}) one matrix product", peer)

    def weat(self) -> None:
        vectors, words, fewer = self.options.vectors, self.words(), self.options.wefe_permutations
        peer = job("peers.py", "weat", vectors, words, fewer, python=self.wefe())
        scaled = Cost(peer.seconds * PERMUTATIONS / fewer, peer.peak_bytes)
        compare(
            job("ours.py", "weat", vectors), f"WEFE, scaled from {fewer:,} permutations", scaled
        )

    def run(self) -> None:
        small, large = (self._run(self.file(rows, ".bin")) for rows in (300_000, 3_000_000))
        print(f"{small}; ten times the rows {large}: {large.seconds / small.seconds:.2f} times")

    def run_9m(self) -> None:
        print(self._run(self.file(9_000_000, ".bin")))

    def _debias(self, path: Path, method: str) -> Cost:
        output = self.clear() / path.name
        return process(*UNSLANT, "debias", path, "-o", output, "--method", method)[0]

    def _run(self, path: Path) -> Cost:
        return process(*UNSLANT, "run", path, "-o", self.clear())[0]


def compare(ours: Cost, name: str, peer: Cost) -> None:
    print(f"Unslant {ours}; {name} {peer}: {peer.seconds / ours.seconds:,.1f} times as fast")


def main() -> None:
    rows = [name.replace("_", "-") for name in vars(Benchmark) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rows", nargs="+", choices=rows[rows.index("files") :])
    parser.add_argument("--folder", type=Path, required=True, help="for inputs and outputs")
    parser.add_argument("--vectors", type=Path, required=True, help="real rows, as word2vec binary")
    parser.add_argument("--wefe", help="the Python of an environment with WEFE 1.0.1")
    parser.add_argument("--wefe-permutations", type=int, default=100)
    parser.add_argument("--scale", type=float, default=1, help="multiplies every count of rows")
    options = parser.parse_args()
    benchmark = Benchmark(options)
    for row in options.rows:
        benchmark.clear()
        print(f"{row}: ", end="", flush=True)
        getattr(benchmark, row.replace("-", "_"))()
        shutil.rmtree(benchmark.output)


if __name__ == "__main__":
    main()
