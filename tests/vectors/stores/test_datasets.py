import numpy as np
import polars as pl
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest

import unslant
from support.tables import AFFINE, contents, mapped, write_dataset
from unslant import UnslantError


@pytest.fixture
def dataset(tmp_path):
    return write_dataset(tmp_path / "in")


def test_partitions_stay_and_both_readers_take_the_copy(dataset, tmp_path):
    unslant.apply(AFFINE, dataset, tmp_path / "out")
    assert contents(tmp_path / "out").keys() == {*contents(dataset), "_UNSLANT"}
    old, new = (pl.read_parquet(folder).sort("id") for folder in (dataset, tmp_path / "out"))
    assert new.drop("embedding").equals(old.drop("embedding"))
    np.testing.assert_allclose(
        new["embedding"].drop_nulls().to_list(),
        mapped(old["embedding"].drop_nulls().to_list()),
        atol=1e-6,
    )
    assert pq.read_table(tmp_path / "out").schema == pq.read_table(dataset).schema


def test_side_files_are_copied_rebuilt_or_left_out(dataset, tmp_path):
    (dataset / "year=2000/part-0.parquet").rename(dataset / "year=2000/000000_0")
    footers = []
    for name in contents(dataset):
        footers.append(pq.read_metadata(dataset / name))
        footers[-1].set_file_path(name)
    schema = footers[0].schema.to_arrow_schema()
    pq.write_metadata(schema, dataset / "_metadata", footers)
    pq.write_metadata(schema, dataset / "_common_metadata")
    write_dataset(dataset / "_temporary", files=1)
    for name in ("_SUCCESS", "README.md", "year=2001/.part-1.parquet.crc"):
        (dataset / name).write_text(name)
    result = unslant.apply(AFFINE, dataset, tmp_path / "out")
    old, new = contents(dataset), contents(tmp_path / "out")
    assert all(new[name] == old[name] for name in ("_SUCCESS", "README.md", "_common_metadata"))
    assert new["year=2000/000000_0"] != old["year=2000/000000_0"]
    assert not any("crc" in name or "_temporary" in name for name in new)
    assert result.treatment.warnings[-1].endswith("not copied: _temporary.")
    summary = pq.read_metadata(tmp_path / "out/_metadata").row_group(2).column(1)
    footer = pq.read_metadata(tmp_path / "out" / summary.file_path).row_group(2).column(1)
    assert summary.data_page_offset == footer.data_page_offset
    assert ds.parquet_dataset(tmp_path / "out/_metadata").to_table().num_rows == 300


def test_a_rerun_replaces_the_whole_output_and_only_with_force(dataset, tmp_path):
    output = tmp_path / "out"
    unslant.apply(AFFINE, dataset, output)
    first = contents(output)
    with pytest.raises(UnslantError, match="--force"):
        unslant.apply(AFFINE, dataset, output)
    (dataset / "year=2000/part-0.parquet").unlink()
    unslant.apply(AFFINE, dataset, output, force=True)
    del first["year=2000/part-0.parquet"]
    assert contents(output) == first


def test_an_output_that_is_named_from_inside_itself_is_not_lost(dataset, tmp_path, monkeypatch):
    output = tmp_path / "out"
    unslant.apply(AFFINE, dataset, output)
    first = contents(output)
    monkeypatch.chdir(output)
    with pytest.raises(UnslantError, match="Give a new name"):
        unslant.apply(AFFINE, dataset, ".", force=True)
    unslant.apply(AFFINE, dataset, "../out", force=True)
    assert contents(output) == first


def test_a_fault_in_the_last_file_leaves_the_old_output(dataset, tmp_path):
    unslant.apply(AFFINE, dataset, tmp_path / "out")
    first = contents(tmp_path / "out")
    pl.DataFrame({"embedding": [[1.0]]}).write_parquet(dataset / "z.parquet")
    with pytest.raises(UnslantError, match=r"z\.parquet, row 1"):
        unslant.apply(AFFINE, dataset, tmp_path / "out", force=True)
    assert contents(tmp_path / "out") == first
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out"]


def test_the_input_and_other_folders_are_never_replaced(dataset, tmp_path):
    other = write_dataset(tmp_path / "other")
    for output, message in ((dataset, "input"), (dataset / "new", "input"), (other, "is a folder")):
        with pytest.raises(UnslantError, match=message):
            unslant.apply(AFFINE, dataset, output, force=True)


def test_a_delta_table_is_refused(dataset, tmp_path):
    (dataset / "_delta_log").mkdir()
    with pytest.raises(UnslantError, match="Delta"):
        unslant.apply(AFFINE, dataset, tmp_path / "out")
