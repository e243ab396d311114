"""What is asked of the hub's client, and what is said when it fails."""

from fnmatch import fnmatch

import pytest
from huggingface_hub.errors import GatedRepoError, RevisionNotFoundError

import unslant
from unslant import UnslantError
from unslant.models.sources.hub import download_model

COMMON = ["config.json", "chat_template.jinja", "1_Pooling/config.json", "2_Dense/config.json"]


@pytest.mark.parametrize(
    ("needed", "spare"),
    [
        (["pytorch_model.bin", "2_Dense/pytorch_model.bin"], ["training_args.bin"]),
        (["model.safetensors", "2_Dense/pytorch_model.bin"], ["pytorch_model.bin"]),
    ],
)
def test_each_weight_is_fetched_once_at_the_named_revision(tmp_path, monkeypatch, needed, spare):
    def snapshot(repository, revision, allow_patterns, ignore_patterns):
        assert (repository, revision) == ("own/model", "refs/pr/1")
        for name in (*COMMON, *needed, *spare):
            if any(fnmatch(name, pattern) for pattern in allow_patterns):
                (tmp_path / name).parent.mkdir(exist_ok=True)
                (tmp_path / name).touch()
        return tmp_path

    monkeypatch.setattr("huggingface_hub.snapshot_download", snapshot)
    assert download_model("own/model@refs%2Fpr%2F1").repository == "own/model"
    fetched = {p.relative_to(tmp_path).as_posix() for p in tmp_path.rglob("*") if p.is_file()}
    assert fetched == {*COMMON, *needed}


@pytest.mark.parametrize("source", ["hf:own/model", "hf:own/model@v2/vectors.txt"])
@pytest.mark.parametrize(
    ("kind", "remedy"),
    [
        (GatedRepoError, "hf auth login"),
        (RevisionNotFoundError, "no such revision"),
        (Exception, "proxy"),
    ],
)
def test_a_failed_download_names_its_remedy(monkeypatch, source, kind, remedy):
    def fail(*_, **__):
        raise kind.__new__(kind)  # Their constructors differ between the client's releases.

    monkeypatch.setattr("huggingface_hub.snapshot_download", fail)
    monkeypatch.setattr("unslant.models.sources.hub.hf_hub_download", fail)
    with pytest.raises(UnslantError, match=remedy):
        unslant.load(source)
