"""Output appears whole or not at all."""

import os
from pathlib import Path

import pytest

from unslant import UnslantError
from unslant.core.files import guarded, replacing, together, write_text


@pytest.mark.parametrize("failing", range(5))
def test_a_fault_at_any_rename_undoes_the_others(tmp_path, monkeypatch, failing):
    paths, rename, calls = [tmp_path / name for name in "abc"], Path.rename, iter(range(99))

    def faulty(source, target):
        if next(calls) == failing:
            raise PermissionError(13, "Permission denied")
        return rename(source, target)

    for path in paths[:2]:
        path.write_text("old")
    monkeypatch.setattr(Path, "rename", faulty)
    monkeypatch.setattr("gc.collect", lambda: 0)  # It is slow here, and no file is mapped.
    with pytest.raises(UnslantError, match="Permission denied"), together(*paths):
        for path in paths:
            write_text(path, "new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old", "b": "old"}


def test_a_replaced_folder_keeps_its_modes(tmp_path):
    (model := tmp_path / "model").mkdir(0o700)
    (model / "weights").touch(0o640)
    with replacing(model) as temporary:
        temporary.mkdir()
        (temporary / "weights").write_text("new")
    assert [p.stat().st_mode & 0o777 for p in (model, model / "weights")] == [0o700, 0o640]
    assert list(tmp_path.iterdir()) == [model]


def test_a_pipe_is_never_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(UnslantError, match="not an ordinary file"):
        write_text(pipe, "text")
    assert pipe.is_fifo()


def test_any_other_error_of_the_system_gets_a_message(tmp_path):
    with pytest.raises(UnslantError, match="absent: No such file"), guarded():
        (tmp_path / "absent").read_text()
