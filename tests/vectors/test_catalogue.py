"""Downloads, against a server on this machine."""

import gzip
import hashlib
import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

import unslant
from unslant import UnslantError
from unslant.core import progress
from unslant.models.sources.hub import REPOSITORY
from unslant.vectors.catalogue import catalogue

ARCHIVE = gzip.compress(b"2 2\nshe 1 2\nhe 3 4\n")
SUMMED, UNSUMMED = "word2vec-google-news", "numberbatch-en-17.04b"


@pytest.fixture
def server(monkeypatch, tmp_path):
    state = SimpleNamespace(
        status=200, body=ARCHIVE, length=None, paths=[], cache=tmp_path / "cache"
    )

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.paths.append(self.path)
            self.send_response(state.status)
            self.send_header("Content-Length", str(state.length or len(state.body)))
            self.end_headers()
            self.wfile.write(state.body)

        def log_message(self, *_):
            pass

    checksum = f"md5:{hashlib.md5(ARCHIVE).hexdigest()}"
    entry = replace(catalogue()[SUMMED], size=len(ARCHIVE), checksum=checksum)
    monkeypatch.setitem(catalogue(), SUMMED, entry)
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        monkeypatch.setenv("UNSLANT_MIRROR", f"http://127.0.0.1:{running.server_port}/")
        monkeypatch.setenv("UNSLANT_CACHE", str(state.cache))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield state
        running.shutdown()


@pytest.mark.parametrize("name", [SUMMED, UNSUMMED])
def test_a_name_is_downloaded_once_with_progress(server, name):
    shares = {}

    @contextmanager
    def listener(description):
        yield shares.setdefault(description.split()[0], []).append

    with progress.listening(listener):
        assert unslant.load(name).tokens == unslant.load(name).tokens == ["she", "he"]
    assert server.paths == ["/" + catalogue()[name].url.rpartition("/")[2]]
    assert shares["Downloading"][-1] == 1


@pytest.mark.parametrize(
    ("name", "fault", "message"),
    [
        (SUMMED, {"body": ARCHIVE[:20], "length": len(ARCHIVE)}, "IncompleteRead"),
        (SUMMED, {"body": ARCHIVE[:20]}, "got 20 bytes"),
        (SUMMED, {"body": ARCHIVE[:-1] + b"x"}, "MD5 hash"),
        (SUMMED, {"status": 404}, "404"),
        (UNSUMMED, {"body": b"<html>Sign in</html>"}, "error page"),
        (UNSUMMED, {"body": ARCHIVE[:-4]}, "cut or damaged"),
    ],
)
def test_a_bad_download_is_refused_and_not_kept(server, name, fault, message):
    vars(server).update(fault)
    with pytest.raises(UnslantError, match=f"Cannot download {name}.*{message}"):
        unslant.load(name)
    assert not list(server.cache.iterdir())
    vars(server).update(status=200, body=ARCHIVE, length=None)
    assert len(unslant.load(name)) == 2


def test_only_an_exact_name_downloads(cli, server):
    assert "did you mean `glove-42b`" in cli("info", "glove-42B").err
    for source in ("./glove-42b", "owner/repo/file.bin", Path("glove-42b")):
        with pytest.raises(UnslantError, match="no file"):
            unslant.load(source)
    assert not server.paths


def test_a_local_file_comes_before_a_name_and_the_user_is_told(cli, server, tmp_path, caplog):
    (tmp_path / SUMMED).write_text("local 1 2\n")
    assert "'local'" in cli("info", SUMMED).out
    assert f"./{SUMMED}" in caplog.text and not server.paths


def test_a_folder_of_results_does_not_hide_a_name(cli, server, tmp_path):
    (tmp_path / SUMMED).mkdir()
    assert "'she'" in cli("info", SUMMED).out


def test_sources_lists_every_name_with_size_and_terms(cli, server):
    shown = cli("sources").out
    assert all(name in shown for name in ["minilm", *catalogue()])
    assert "1.9 GB" in shown and "CC BY-SA 4.0" in shown and not server.paths


@pytest.mark.usefixtures("minilm")
def test_a_file_on_the_hub_is_read_with_its_vocabulary():
    loaded = unslant.load(f"hf:{REPOSITORY}/model.safetensors")
    assert (len(loaded), loaded.dimensions, loaded.tokens[101]) == (30_522, 384, "[CLS]")


def test_an_address_on_the_hub_must_name_a_file():
    with pytest.raises(UnslantError, match="hf:OWNER/REPO/FILE"):
        unslant.load("hf:owner")
