import io
import sys

import numpy as np
import pytest
from distributed import LocalCluster

import unslant
from support import s3
from support.tables import AFFINE, contents, mapped, vectors, write_dataset
from unslant import UnslantError

FILE = "in/year=2000/part-0.parquet"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    nowhere = tmp_path_factory.mktemp("aws") / "none"
    with pytest.MonkeyPatch.context() as patch, s3.serving(patch, nowhere) as server:
        yield server


@pytest.fixture
def bucket(server, tmp_path):
    """It holds `in/`. The local `in` is the same, and the local `out` is its debiased copy."""
    write_dataset(tmp_path / "in", files=2)
    (tmp_path / "in/_SUCCESS").write_text("done")
    unslant.apply(AFFINE, tmp_path / "in", tmp_path / "out")
    server.objects = {f"in/{name}": data for name, data in contents(tmp_path / "in").items()}
    server.is_read_only = False
    return server.objects


def under(bucket, prefix):
    return {
        key.removeprefix(prefix): data for key, data in bucket.items() if key.startswith(prefix)
    }


def test_a_dataset_goes_from_bucket_to_bucket_and_force_replaces_all_of_it(cli, bucket, tmp_path):
    bucket["t"] = bytes(AFFINE)
    command = ("apply", "s3://vectors/t", "s3://vectors/in/", "-o", "s3://vectors/out")
    assert "Wrote s3://vectors/out" in cli(*command).out
    assert "--force" in cli(*command).err
    bucket["out/stale.parquet"] = bucket["out-of-reach"] = b""
    assert cli(*command, "--force").code == 0
    assert under(bucket, "out/") == contents(tmp_path / "out")
    assert {key.split("/")[0] for key in bucket} == {"t", "in", "out", "out-of-reach"}


def test_one_file_goes_up_or_down(bucket, tmp_path):
    expected = (tmp_path / "out" / FILE[3:]).read_bytes()
    result = unslant.apply(AFFINE, tmp_path / FILE, "s3://vectors/up.parquet")
    unslant.apply(AFFINE, f"s3://vectors/{FILE}", tmp_path / "down.parquet")
    assert bucket["up.parquet"] == (tmp_path / "down.parquet").read_bytes() == expected
    np.testing.assert_allclose(result.to_numpy()[1], mapped(vectors(50))[1], atol=1e-6)


def test_a_matrix_takes_its_record_along(bucket):
    np.save(stored := io.BytesIO(), vectors(9))
    bucket["v.npy"] = stored.getvalue()
    unslant.apply(AFFINE, "s3://vectors/v.npy", "s3://vectors/w.npy")
    np.testing.assert_allclose(np.load(io.BytesIO(bucket["w.npy"])), mapped(vectors(9)), atol=1e-6)
    with pytest.raises(UnslantError, match="already debiased"):
        unslant.apply(AFFINE, "s3://vectors/w.npy", "s3://vectors/x.npy")


def test_workers_share_one_remote_file(bucket, tmp_path):
    options = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp://"}
    with LocalCluster(n_workers=1, processes=False, **options) as cluster:
        address = cluster.scheduler_address
        unslant.apply(AFFINE, f"s3://vectors/{FILE}", "s3://vectors/a.parquet", scheduler=address)
    assert under(bucket, "a.") == {"parquet": (tmp_path / "out" / FILE[3:]).read_bytes()}
    assert not under(bucket, ".")


@pytest.mark.parametrize(
    ("source", "output", "message"),
    [
        ("vectors/none.parquet", "vectors/a.parquet", "none.parquet.*Check the address"),
        (f"vectors/{FILE}", "other/a.parquet", "a bucket that exists"),
        (f"vectors/{FILE}", f"vectors/{FILE}", "also an input"),
        (f"vectors/{FILE}", "vectors/in", "also an input"),
        ("vectors/in", "vectors/in/new", "inside the input"),
        ("vectors/in/year=2000", "vectors/in/year=2001", "is a folder"),
        ("vectors/in/_SUCCESS", "vectors/a", "only those are read"),
    ],
)
def test_a_refusal_leaves_the_bucket_as_it_was(bucket, source, output, message):
    before = dict(bucket)
    with pytest.raises(UnslantError, match=message):
        unslant.apply(AFFINE, f"s3://{source}", f"s3://{output}", force=True)
    assert bucket == before


def test_a_store_that_refuses_a_write_is_named(server, bucket):
    server.is_read_only = True
    with pytest.raises(UnslantError, match=r"s3://vectors/a\.parquet.*AccessDenied"):
        unslant.apply(AFFINE, f"s3://vectors/{FILE}", "s3://vectors/a.parquet")


def test_other_back_ends_work_and_a_missing_one_is_named(bucket, tmp_path, monkeypatch):
    unslant.apply(AFFINE, (tmp_path / "in").as_uri(), "memory://test-remote")
    with pytest.raises(UnslantError, match="already debiased"):
        unslant.apply(AFFINE, "memory://test-remote", tmp_path / "again")
    with pytest.raises(UnslantError, match="fsspec back end"):
        unslant.apply(AFFINE, "unheard://a/b.parquet", tmp_path / "again")
    monkeypatch.setitem(sys.modules, "upath", None)
    with pytest.raises(UnslantError, match=r"pip install .*\[remote\]"):
        unslant.apply(AFFINE, "s3://vectors/in", tmp_path / "again")
