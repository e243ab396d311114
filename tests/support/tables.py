"""Parquet files of vectors, and a transform whose result is easy to work out by hand."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from unslant.vectors.transform.space import Space
from unslant.vectors.transform.steps import Affine
from unslant.vectors.transform.transform import Transform

WIDTH = 6
_RIGHT = np.random.default_rng(1).normal(size=(WIDTH, WIDTH)) / 4
_OFFSET = np.arange(WIDTH) / 10
AFFINE = Transform(
    (Affine(None, _RIGHT, _OFFSET),), space=Space("toy", ("a",), np.ones((1, WIDTH))), method="toy"
)


def mapped(rows):
    rows = np.asarray(rows, np.float64)
    return rows + rows @ _RIGHT + _OFFSET


def vectors(count, seed=0):
    return np.random.default_rng(seed).normal(size=(count, WIDTH)).astype(np.float32)


def write_dataset(folder, files=6, rows=50):
    """Partitioned by year, with ids that count up through the files, and some null vectors."""
    for number in range(files):
        path = folder / f"year={2000 + number % 3}" / f"part-{number}.parquet"
        path.parent.mkdir(parents=True, exist_ok=True)
        column = [None if row % 7 == 0 else v for row, v in enumerate(vectors(rows, number))]
        ids = range(number * rows, (number + 1) * rows)
        pq.write_table(pa.table({"id": ids, "embedding": column}), path, row_group_size=20)
    return folder


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}
