import re
import tomllib
from importlib.resources import files

import pytest
from typer.main import get_command

from unslant.cli import app

LAYOUT = tomllib.loads(files("unslant.cli").joinpath("help.toml").read_text("utf-8"))
COMMANDS = get_command(app).commands


def options_of(command):
    return {"--help"} | {name for each in COMMANDS[command].params for name in each.opts}


def test_every_command_has_a_job(cli):
    shown = cli("--help").out
    assert sorted(re.findall(r"(?m)^  ([a-z]+)  ", shown)) == sorted(COMMANDS)
    assert "Commands:" not in shown
    assert shown.index("  mask ") < shown.index("word vectors only:") < shown.index("  analogies ")


@pytest.mark.parametrize("command", COMMANDS)
def test_no_option_is_lost_from_the_help(cli, command):
    shown = " ".join(re.findall(r"(?m)^  (-.*?)(?:  |$)", cli(command, "--help").out))
    options = {name for name in options_of(command) if name.startswith("--")}
    assert sorted(re.findall(r"--[\w-]+", shown)) == sorted(options)


@pytest.mark.parametrize("table", LAYOUT["options"], ids=lambda table: table["commands"])
def test_the_headings_cover_the_options_and_name_no_others(cli, table):
    commands = table["commands"].split()
    assert not any("\nOptions:" in cli(command, "--help").out for command in commands)
    listed = " ".join(table["sections"].values()).split()
    assert set(listed) <= set().union(*map(options_of, commands))
