import os
import socket
from datetime import datetime

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from distributed import Client, LocalCluster, get_task_stream

import unslant
from support.tables import AFFINE, contents, vectors, write_dataset
from unslant import UnslantError
from unslant.vectors.stores import copying


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as local, Client(local) as client:
        yield client


@pytest.fixture
def expected(tmp_path):
    unslant.apply(AFFINE, write_dataset(tmp_path / "in"), tmp_path / "alone")
    return contents(tmp_path / "alone")


def test_a_cluster_writes_the_bytes_of_one_process_each_time(cli, client, expected, tmp_path):
    AFFINE.save("t")
    for _ in range(2):
        outcome = cli(
            "apply", "t", "in", "-o", "out", "--scheduler", client.scheduler.address, "--force"
        )
        assert "changed 252 of 300 rows" in outcome.out
        assert contents(tmp_path / "out") == expected


@pytest.mark.parametrize(
    "style",
    [
        {},
        {"write_page_index": True, "compression": "zstd"},
        {"use_deprecated_int96_timestamps": True, "store_schema": False},
    ],
)
def test_one_file_is_shared_out_by_row_group(client, tmp_path, style):
    ids, kinds = [f"row {n}" for n in range(165)], pa.array(list("abc") * 55).dictionary_encode()
    times = [datetime(2020, 1, 1)] * 164 + [datetime(9999, 12, 31)]
    table = pa.table({"id": ids, "kind": kinds, "time": times, "v": list(vectors(165))})
    pq.write_table(table, tmp_path / "in.parquet", row_group_size=10, **style)
    unslant.apply(AFFINE, tmp_path / "in.parquet", tmp_path / "alone")
    with get_task_stream(client) as tasks:
        address = client.scheduler.address
        unslant.apply(AFFINE, tmp_path / "in.parquet", tmp_path / "shared", scheduler=address)
    assert len(tasks.data) == 17
    assert (tmp_path / "shared").read_bytes() == (tmp_path / "alone").read_bytes()


def test_a_matrix_goes_through_a_cluster_too(client, tmp_path):
    np.save(tmp_path / "v.npy", vectors(100))
    unslant.apply(AFFINE, tmp_path / "v.npy", tmp_path / "a", scheduler=client.scheduler.address)
    unslant.apply(AFFINE, tmp_path / "v.npy", tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_workers_refusal_reaches_the_user(client, expected, tmp_path):
    pl.DataFrame({"embedding": [[1.0]]}).write_parquet(tmp_path / "in/z.parquet")
    with pytest.raises(UnslantError, match=r"z\.parquet, row 1 has 1 dimensions"):
        unslant.apply(AFFINE, tmp_path / "in", tmp_path / "out", scheduler=client.scheduler.address)
    assert not (tmp_path / "out").exists()


def test_a_worker_that_dies_inside_a_file_loses_and_repeats_no_row(client, expected, tmp_path):
    died = tmp_path / "died"

    def sabotage():
        """The first worker to write its fifth row group exits there, in its second file."""
        from pyarrow.parquet import ParquetWriter

        write, calls = ParquetWriter.write_batch, []

        def write_batch(writer, *arguments):
            write(writer, *arguments)
            calls.append(1)
            if len(calls) == 5 and not died.exists():
                died.touch()
                os._exit(1)

        ParquetWriter.write_batch = write_batch

    client.run(sabotage)
    result = unslant.apply(
        AFFINE, tmp_path / "in", tmp_path / "out", scheduler=client.scheduler.address
    )
    assert died.exists()
    assert contents(tmp_path / "out") == expected
    assert sorted(pl.read_parquet(tmp_path / "out")["id"]) == list(range(300))
    assert result.treatment.rows_changed == 252
    assert sorted(path.name for path in tmp_path.iterdir()) == ["alone", "died", "in", "out"]


def test_a_scheduler_that_does_not_answer_is_named(expected, tmp_path, monkeypatch):
    monkeypatch.setattr(copying, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(UnslantError, match=f"No Dask scheduler answers at {address}"):
            unslant.apply(AFFINE, tmp_path / "in", tmp_path / "out", scheduler=address)
    with pytest.raises(UnslantError, match="missing port"):
        unslant.apply(AFFINE, tmp_path / "in", tmp_path / "out", scheduler="127.0.0.1")
