"""`--help`, with the commands and their options under the headings of `help.toml`."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from typer.core import TyperCommand, TyperGroup

_LAYOUT = tomllib.loads(files("unslant.cli").joinpath("help.toml").read_text("utf-8"))


class Commands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        rows = {name: (name, each.get_short_help_str(200)) for name, each in self.commands.items()}
        _write(formatter, rows, _LAYOUT["commands"], "Commands")


class Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        rows = {}
        for each in self.get_params(ctx):
            long_names = [name for name in each.opts if name.startswith("--")]
            rows[(long_names or each.opts)[0]] = each.get_help_record(ctx)
        sections = {"Arguments": " ".join(name for name in rows if not name.startswith("-"))}
        for table in _LAYOUT["options"]:
            sections |= table["sections"] if self.name in table["commands"].split() else {}
        _write(formatter, rows, sections, "Options")


def _write(formatter: Any, rows: dict[str, Any], sections: Mapping[str, str], rest: str) -> None:
    for heading, names in (*sections.items(), (rest, " ".join(rows))):
        if own := [rows.pop(name) for name in names.split() if name in rows]:
            with formatter.section(heading):
                formatter.write_dl(own, col_max=24)
