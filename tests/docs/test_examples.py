"""The docs' `sh` and `python` blocks run. A `console` block is only parsed."""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from support.pages import ROOT, blocks
from unslant.cli import app

# The `py` blocks import large frameworks, and tests/search/test_own_stack.py runs them.
KINDS = {"sh", "python", "py", "console", "toml", "csv", "json", "text"}


def commands(block):
    lines = block.replace("\\\n", " ").splitlines()
    return filter(None, (shlex.split(line, comments=True) for line in lines))


@pytest.mark.slow
def test_the_examples_run(page, small_minilm, cli, monkeypatch):
    monkeypatch.setattr("unslant.models.sources.hub.load_minilm", lambda: small_minilm)

    def run(program, *arguments):
        if program == "unslant":
            outcome = cli(*arguments)
            assert outcome.code == 0 and outcome.out, f"{arguments}: {outcome.err}"
        elif program == "python":
            monkeypatch.setattr(sys, "argv", list(arguments))
            runpy.run_path(str(ROOT / arguments[0]), run_name="__main__")
        else:
            assert program == "mkdir", f"Mark the block with `{program}` as console."
            subprocess.run([program, *arguments], check=True)

    names = {}
    for kind, code in blocks(page):
        assert kind in KINDS
        if kind == "python":
            exec(compile(code, page.name, "exec"), names)
        elif kind == "sh":
            for command in commands(code):
                run(*command)
        elif kind in ("toml", "csv") and (named := re.match(r"# (\S+\.\w+)\n", code)):
            Path(named[1]).write_text(code, encoding="utf-8")


def test_examples_that_are_not_run_use_real_options(page):
    known = typer.main.get_command(app).commands
    for kind, code in blocks(page):
        for program, *arguments in commands(code) if kind == "console" else ():
            if program == "unslant":
                known[arguments[0]].make_context(arguments[0], arguments[1:])
