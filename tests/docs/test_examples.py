"""The docs' `sh` and `python` blocks run. A `console` block is only parsed."""

import json
import re
import shlex
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import typer

from support.networks import save_transformer
from support.pages import FENCED, ROOT, blocks
from support.search import QUICKLY, embed
from unslant.cli import app

# The `py` blocks import large frameworks, and tests/search/test_own_stack.py runs them.
KINDS = {"sh", "python", "py", "console", "toml", "csv", "json", "text"}
GUIDE = ROOT / "docs/search-guide.md"


def commands(block):
    lines = block.replace("\\\n", " ").splitlines()
    return filter(None, (shlex.split(line, comments=True) for line in lines))


def run(examples, cli, adapt=lambda arguments: arguments):
    """Run the blocks in order. Gives the Python blocks' variables."""
    names = {}
    for kind, code in examples:
        assert kind in KINDS
        if kind != "sh" and (named := re.match(r"# (\S+\.\w+)\n", code)):
            Path(named[1]).write_text(code, encoding="utf-8")
        elif kind == "python":
            exec(code, names)
        elif kind == "sh":
            for program, *arguments in commands(code):
                assert program == "unslant", f"Mark the block with `{program}` as console."
                arguments = adapt(arguments)
                assert not any("https:" in str(each) for each in arguments), "Use a stand-in."
                outcome = cli(*arguments)
                # The manual's limits suit the real vectors, and the small cut may exceed them.
                codes = (0, 3) if "--fail-above" in arguments else (0,)
                assert outcome.code in codes and outcome.out, f"{arguments}: {outcome}"
    return names


@pytest.mark.slow
def test_the_examples_run(page, small_minilm, cli, monkeypatch):
    if page == GUIDE:
        pytest.skip("each of its parts has a test below")
    monkeypatch.setattr("unslant.models.sources.hub.load_minilm", lambda: small_minilm)
    run(blocks(page), cli)


@pytest.fixture
def follow(cli):
    """Follows one part of the search guide, with a stand-in for its model or service."""
    shutil.copytree(ROOT / "examples", "examples")

    def follow(heading, stand_in=None, run_options=()):
        def adapt(arguments):
            command, source, *options = arguments
            source = stand_in if source.startswith(("hf:", "https:")) else source
            quick = {"audit": QUICKLY, "run": (*QUICKLY, *run_options)}.get(command, ())
            return [command, source, *options, *quick]

        parts = GUIDE.read_text(encoding="utf-8").split("\n## ")
        (part,) = (part for part in parts if part.startswith(heading))
        return run(FENCED.findall(part), cli, adapt)

    return follow


def test_the_search_guide_has_no_untested_part():
    headings = re.findall(r"(?m)^## (.*)", GUIDE.read_text(encoding="utf-8"))
    assert headings == ["The usual pipeline", "Your own stack", "An embedding API"]


def test_the_guide_to_the_usual_pipeline(follow, library, tmp_path):
    model = save_transformer("BertModel", tmp_path / "tiny")
    names = follow("The usual pipeline", model, ("--steps", 2))
    assert len(names["index"]) == len(list(Path("examples/cvs").iterdir()))


@pytest.mark.slow
def test_the_guide_to_your_own_stack(follow):
    follow("Your own stack")
    assert "Alice" not in Path("for-stack.jsonl").read_text(encoding="utf-8")


class Embeddings(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        rows = enumerate(embed(body["input"]).tolist())
        self.send_response(200)
        self.end_headers()
        reply = {"data": [{"index": number, "embedding": row} for number, row in rows]}
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *arguments):
        pass


@pytest.mark.slow
def test_the_guide_to_an_embedding_api(follow, monkeypatch):
    monkeypatch.setenv("UNSLANT_API_KEY", "made-up")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Embeddings) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            follow("An embedding API", f"http://127.0.0.1:{server.server_port}/v1/embeddings#m")
        finally:
            server.shutdown()
    assert "Alice" not in Path("api/masked.jsonl").read_text(encoding="utf-8")


def test_examples_that_are_not_run_use_real_options(page):
    known = typer.main.get_command(app).commands
    for kind, code in blocks(page):
        for program, *arguments in commands(code) if kind == "console" else ():
            if program == "unslant":
                known[arguments[0]].make_context(arguments[0], arguments[1:])
