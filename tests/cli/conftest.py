import pytest


@pytest.fixture
def tiny(tmp_path):
    (tmp_path / "tiny.txt").write_text("she 1 0 1\nhe -1 0 1\nnurse 0.5 1 0\nzero 0 0 0\n")
    (tmp_path / "foreign.txt").write_text("chat 1 0\nchien 0 1\n")
    return "tiny.txt"
