"""Peak memory of `unslant retrofit` on random rows, with random edges that reach every one.

    python benchmarks/retrofit_memory.py DIR [--rows 3000000] [--edges 5000000]

At that size it needs 8 GB in DIR, and 4 GB in the temporary folder.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

DIMENSIONS = 300
BLOCK = 10_000


def write_inputs(folder: Path, rows: int, edges: int) -> None:
    random = np.random.default_rng(0)
    with (folder / "v.bin").open("wb") as file:
        file.write(b"%d %d\n" % (rows, DIMENSIONS))
        for start in range(0, rows, BLOCK):
            block = random.standard_normal((min(BLOCK, rows - start), DIMENSIONS), np.float32)
            file.writelines(b"word_%d %s" % (n, v.tobytes()) for n, v in enumerate(block, start))
    with (folder / "e.tsv").open("w") as file:
        drawn = zip(random.integers(rows, size=edges), 0.5 + random.random(edges), strict=True)
        file.writelines(f"word_{n % rows}\tword_{m}\t{w:.2f}\n" for n, (m, w) in enumerate(drawn))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=3_000_000)
    parser.add_argument("--edges", type=int, default=5_000_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.folder) as scratch:
        write_inputs(Path(scratch), arguments.rows, arguments.edges)
        command = ["unslant", "retrofit", "v.bin", "--graph", "e.tsv", "-o", "new.bin"]
        subprocess.run([sys.executable, "-m", *command], cwd=scratch, check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{peak / 1e9:.2f} GB at the peak, in {usage.ru_utime + usage.ru_stime:.0f} s")


if __name__ == "__main__":
    main()
