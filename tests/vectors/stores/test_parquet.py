import json
import sys
from datetime import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import unslant
from support.tables import AFFINE, WIDTH, mapped, vectors
from unslant import UnslantError
from unslant.vectors.formats import parquet_io

LISTS = {"list": pa.list_, "large": pa.large_list, "fixed": lambda kind: pa.list_(kind, WIDTH)}


@pytest.fixture
def applied(tmp_path):
    source, output = tmp_path / "in.parquet", tmp_path / "out.parquet"

    def call(table=None, options=None, **style):
        if table is not None:
            pq.write_table(table, source, **style)
        result = unslant.apply(AFFINE, source, output, **options or {})
        return pq.ParquetFile(source), pq.ParquetFile(output), result

    return call


@pytest.mark.parametrize("kind", LISTS)
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_only_the_vectors_change(applied, monkeypatch, kind, dtype):
    monkeypatch.setattr(parquet_io, "BATCH_BYTES", 500)
    rows, present = vectors(40).astype(dtype), np.arange(40) % 3 > 0
    column = pa.array(
        [row if there else None for row, there in zip(rows, present, strict=True)],
        LISTS[kind](pa.from_numpy_dtype(dtype)),
    )
    others = {
        "text": pa.array([None, "é"] * 20, pa.large_string()),
        "label": pa.array(["x", "y"] * 20).dictionary_encode(),
        "when": pa.array(range(40), pa.timestamp("ns", "Asia/Tokyo")),
        "price": [Decimal("1.50")] * 40,
        "nested": [{"tags": ["a"], "score": 0.5}, None] * 20,
        "other": pa.array(list(vectors(40, seed=5))),
    }
    table = pa.table(others, metadata={"owner": "us"}).add_column(
        2, pa.field("embedding", column.type, metadata={"model": "toy"}), column
    )
    before, after, result = applied(
        table, {"column": "embedding"}, compression="zstd", row_group_size=25
    )
    assert after.schema_arrow.equals(before.schema_arrow, check_metadata=True)
    assert after.schema.equals(before.schema)
    notes = after.metadata.metadata
    assert json.loads(notes.pop(b"unslant.applied"))["transforms"][0]["method"] == "toy"
    assert notes == before.metadata.metadata
    assert after.metadata.row_group(0).column(0).compression == "ZSTD"
    assert after.read(list(others)).to_pylist() == before.read(list(others)).to_pylist()
    new = after.read()["embedding"].to_pylist()
    assert [row is not None for row in new] == present.tolist()
    tolerance = 2e-3 if dtype == np.float16 else 1e-6
    np.testing.assert_allclose(list(filter(None, new)), mapped(rows[present]), atol=tolerance)
    np.testing.assert_allclose(result.to_numpy()[present], mapped(rows[present]), atol=tolerance)
    assert (result.treatment.rows, result.treatment.rows_changed) == (40, present.sum())


def test_missing_and_zero_vectors_stay_as_they_are(applied):
    kept = [None, [], [None] * WIDTH, [float("nan")] * WIDTH, [0.0] * WIDTH]
    _, after, result = applied(pa.table({"v": [*kept, [1.0] * WIDTH]}))
    assert repr(after.read()["v"].to_pylist()[:-1]) == repr(kept)
    assert result.treatment.rows_changed == 1


@pytest.mark.parametrize("column", [pa.nulls(2), pa.array([[], None]), pa.array([], "null")])
def test_a_file_with_no_vector_is_copied(applied, column):
    before, after, _ = applied(pa.table({"v": column}), {"column": "v"})
    assert after.read().equals(before.read())


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_library_reads_back_what_it_wrote(applied, tmp_path, library):
    source, output, rows = tmp_path / "in.parquet", tmp_path / "out.parquet", vectors(4)
    if library == "pandas":
        frame = pd.DataFrame({"v": list(rows), "n": pd.array([1, None, 3, 4])}, list("abcd"))
        frame.to_parquet(source)
        applied()
        new = pd.read_parquet(output)
        pd.testing.assert_frame_equal(new[["n"]], frame[["n"]])
    else:
        frame = pl.DataFrame({"v": rows, "n": pl.Series(list("abab"), dtype=pl.Enum(["b", "a"]))})
        frame.write_parquet(source)
        applied()
        new = pl.read_parquet(output)
        assert new.schema == frame.schema
        assert new["n"].equals(frame["n"])
    np.testing.assert_allclose(list(new["v"].to_list()), mapped(rows), atol=1e-6)


def test_a_tensor_column_keeps_its_type(applied):
    column = pa.FixedShapeTensorArray.from_numpy_ndarray(vectors(3))
    _, after, _ = applied(pa.table({"v": column}))
    new = after.read()["v"].combine_chunks().to_numpy_ndarray()
    np.testing.assert_allclose(new, mapped(vectors(3)), atol=1e-6)


@pytest.mark.parametrize(
    ("times", "unit"),
    [
        (pa.array([datetime(9999, 12, 31), datetime(1, 1, 1, 0, 0, 1)]), "us"),
        (pa.array([[datetime(9999, 12, 31)], None]), "us"),
        (pa.array([1, 1_700_000_000_000_000_001], pa.timestamp("ns")), "ns"),
    ],
)
def test_the_timestamps_of_spark_and_hive_keep_their_range_and_digits(
    applied, tmp_path, times, unit
):
    table = pa.table({"t": times, "v": list(vectors(2))})
    before, after, _ = applied(table, use_deprecated_int96_timestamps=True, store_schema=False)
    assert after.schema.equals(before.schema)
    new = pq.read_table(tmp_path / "out.parquet", coerce_int96_timestamp_unit=unit)
    assert new["t"].to_pylist() == times.to_pylist()


ONES = [1.0] * WIDTH
HALF = pa.array([np.full(WIDTH, 65_000, np.float16)])


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"v": [ONES, None, [1.0]]}, {}, "row 3 has 1 dimensions and the transform 6"),
        ({"v": [None, [1.0, None, *ONES[2:]]]}, {}, "row 2: number 2 is missing"),
        ({"v": [[float("inf"), *ONES[1:]]]}, {}, "row 1: number 1 is missing or not finite"),
        ({"v": HALF}, {}, "would not fit float16"),
        ({"v": [ONES], "w": [ONES]}, {}, r"2 columns .*\(v, w\).*--column"),
        ({"v": [ONES]}, {"column": "V"}, "no column named 'V'. Its columns are v"),
        ({"v": ["[1.0]"]}, {"column": "v"}, "holds string, not lists of floats"),
        ({"v": [ONES], "n": [1]}, {"word_column": "n"}, "holds int64, not text"),
        ({"v": [ONES], "t": ["A sentence."]}, {"word_column": "t"}, "one word to a row"),
    ],
)
def test_bad_data_is_named_and_nothing_is_written(applied, tmp_path, columns, options, message):
    with pytest.raises(UnslantError, match=message):
        applied(pa.table(columns), options)
    assert [path.name for path in tmp_path.iterdir()] == ["in.parquet"]


def test_a_cut_file_is_refused(applied, tmp_path):
    source = tmp_path / "in.parquet"
    pq.write_table(pa.table({"v": list(vectors(50))}), source)
    source.write_bytes(source.read_bytes()[:-20])
    with pytest.raises(UnslantError, match=r"Cannot read .*in\.parquet as Parquet"):
        applied()


def test_a_missing_extra_gives_its_command(applied, tmp_path, monkeypatch):
    pq.write_table(pa.table({"v": [ONES]}), tmp_path / "in.parquet")
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UnslantError, match=r"pip install .*\[dask\]"):
        applied(options={"scheduler": "tcp://127.0.0.1:8786"})
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(UnslantError, match=r"pip install .*\[parquet\]"):
        applied()
