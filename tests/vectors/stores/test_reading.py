"""Vectors that are matched to ids, as a search audit reads them."""

import numpy as np
import polars as pl
import pyarrow.parquet as pq
import pytest

from unslant import UnslantError
from unslant.vectors.stores.reading import VectorFile

IDS = ["1", "2", "3"]
ROWS = [[1, 2], [3, 4], [5, 6]]


def read(given, wanted=IDS):
    places, rows = zip(*VectorFile(given, IDS, "docs.csv").blocks(wanted), strict=True)
    return np.concatenate(rows)[np.concatenate(places).argsort()].tolist()


def saved(path, **columns):
    if path.suffix == ".jsonl":
        pl.DataFrame(columns).write_ndjson(path)
    else:
        pq.write_table(pl.DataFrame(columns).to_arrow(), path, row_group_size=2)
    return path


@pytest.mark.parametrize("dtype", [np.int8, np.float16, np.float64])
def test_a_matrix_is_in_the_order_of_the_ids(tmp_path, dtype):
    np.save(tmp_path / "v.npy", np.array(ROWS, dtype))
    for given in (tmp_path / "v.npy", np.array(ROWS, dtype)):
        assert read(given, ["3", "1"]) == [[5, 6], [1, 2]]


@pytest.mark.parametrize("name", ["v.parquet", "v.jsonl"])
def test_a_table_goes_by_its_ids_or_else_by_order(tmp_path, name):
    assert read(saved(tmp_path / name, _id=[3, 2, 1], tags=[["a"]] * 3, emb=ROWS[::-1])) == ROWS
    assert read(saved(tmp_path / name, numbers=ROWS)) == ROWS


@pytest.mark.parametrize("name", ["v.parquet", "v.jsonl"])
@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"id": IDS[:2], "v": ROWS[:2]}, "no vector for 3 of docs.csv"),
        ({"id": [*IDS, "2"], "v": [*ROWS, [0, 0]]}, "several vectors for 2"),
        ({"v": ROWS[:2]}, "has 2 rows, and docs.csv has 3"),
        ({"id": IDS, "v": [[1, 2], None, [5, 6]]}, "vector of '2' is not finite"),
        ({"id": IDS, "v": [[1, 2], [3, 4], [5]]}, "not as long as the others|as many numbers"),
        ({"v": ROWS, "w": ROWS}, "needs one column of vectors"),
    ],
)
def test_a_faulty_table_is_refused(tmp_path, name, columns, message):
    with pytest.raises(UnslantError, match=f"{name}.*({message})"):
        read(saved(tmp_path / name, **columns))


@pytest.mark.parametrize("name", ["v.npy", "v.parquet", "v.jsonl", "v.csv"])
def test_a_missing_file_is_named(tmp_path, name):
    with pytest.raises(UnslantError, match=f"Cannot read .*{name}"):
        read(tmp_path / name)
