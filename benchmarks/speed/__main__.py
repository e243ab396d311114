"""Time Unslant and its peers side by side, one row of the table in docs/results.md at a time.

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
sys.path.append(str(HERE.parent))
from doc_tables import update_rows  # noqa: E402

HEADING = ("Work", "Unslant", "Peer", "Times as fast")
UNSLANT = (sys.executable, "-m", "unslant")


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.peak_bytes / 1e6:,.0f} MB"


def process(*command: object, **variables: str) -> tuple[Cost, str]:
    """A whole process's time and peak resident memory, and its output."""
    start = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | variables,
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
        """Make the inputs of every row ahead of time."""
        made = [self.file(rows, ".txt") for rows in (50_000, 220_000)]
        made += [self.file(rows, ".bin") for rows in (50_000, 3_000_000)]
        print(", ".join(path.name for path in made))

    def read_text(self) -> None:
        path = self.file(50_000, ".txt")
        ours, peer = (job(side, "read", path) for side in ("ours.py", "peers.py"))
        self._record("Read text, 50,000 rows", ours, "gensim", peer)

    def write_text(self) -> None:
        path = self.file(50_000, ".bin")
        ours, peer = (
            job(side, "write", path, self.clear() / "v.txt") for side in ("ours.py", "peers.py")
        )
        self._record("Write text, 50,000 rows", ours, "gensim", peer)

    def debias_text(self) -> None:
        path, python, words = self.file(220_000, ".txt"), self.wefe(), self.words()
        ours = self._debias(path, "hard")
        peer, _ = process(python, HERE / "peers.py", "debias", path, self.clear() / "v.txt", words)
        self._record("`hard`, text to text, 220,000 rows", ours, "gensim and WEFE", peer)

    def debias_binary(self) -> None:
        path = self.file(3_000_000, ".bin")
        ours = self._debias(path, "hard")
        peer, _ = process(sys.executable, HERE / "peers.py", "copy", path, self.clear() / "v.bin")
        self._record("`hard`, binary, 3 million rows", ours, "gensim's bare load and save", peer)

    def analogies(self) -> None:
        ours = job("ours.py", "analogies", self.options.vectors, "cosine")
        peer = job("peers.py", "product", self.options.vectors)
        self._record("All-pairs analogies, 26,423 words", ours, "One matrix product", peer)

    def weat(self) -> None:
        self._record("WEAT, 10,000 permutations", job("ours.py", "weat", self.options.vectors))

    def run(self) -> None:
        self._run("minilm")  # The timed run should not wait for the download, or for a cold disk.
        self._record("The default `run`", self._run("minilm"))

    def run_large(self) -> None:
        self._record("`run`, binary, 3 million rows", self._run(self.file(3_000_000, ".bin")))

    def debias_deep(self) -> None:
        ours = self._debias(self.file(3_000_000, ".bin"), "deep")
        self._record("`deep`, binary, 3 million rows", ours)

    def _debias(self, path: Path, method: str) -> Cost:
        """The second of two runs. The first reads from a cold disk, which the peer never does."""
        for _ in range(2):
            output = self.clear() / path.name
            cost, _ = process(*UNSLANT, "debias", path, "-o", output, "--method", method)
        return cost

    def _run(self, source: object) -> Cost:
        return process(*UNSLANT, "run", source, "-o", self.clear())[0]

    def _record(self, work: str, ours: Cost, name: str = "", peer: Cost | None = None) -> None:
        beside = (f"{name}: {peer}", f"{peer.seconds / ours.seconds:,.1f}") if peer else ("", "")
        if self.options.scale == 1:
            update_rows("speed", HEADING, [(work, ours, *beside)])
        else:
            print(work, ours, *beside, sep=" | ")


def main() -> None:
    rows = [name.replace("_", "-") for name in vars(Benchmark) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rows", nargs="+", choices=rows[rows.index("files") :])
    parser.add_argument("--folder", type=Path, required=True, help="for inputs and outputs")
    parser.add_argument("--vectors", type=Path, required=True, help="real rows, as word2vec binary")
    parser.add_argument("--wefe", help="the Python of an environment with WEFE 1.0.1")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every count of rows")
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package is compiled only once.
    benchmark = Benchmark(options)
    for row in options.rows:
        benchmark.clear()
        getattr(benchmark, row.replace("-", "_"))()
        shutil.rmtree(benchmark.output)


if __name__ == "__main__":
    main()
