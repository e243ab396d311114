"""Specs as TOML files, with their lists inline or in files beside them."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

import tomli_w

from unslant.errors import UnslantError
from unslant.inputs.wordfile import label_key, read_sets, read_tuples, read_user_text, read_words
from unslant.lexicon.spec import SPEC_FORMAT, InvalidSpec, Spec
from unslant.text import listed
from unslant.traits import TRAITS_BY_RELEASED_NAME

_EXAMPLE = "`unslant spec religion -o FILE` writes an example."
_KEYWORDS = ("language", "headline", "use", "role", "match")
_TOML_TRAPS = {
    "[\u2018\u2019\u201c\u201d]": 'Use straight quotes ("), not curly ones.',
    "\xa0": "Replace its no-break spaces with plain ones.",
    r"\\": "Write a path with / between its folders.",
    r"^[^=#\"']*[^\x00-\x7f][^=]*=": 'Put quotes around a key with accents: sets."café".',
}


def read_spec(path: Path) -> Spec:
    lines = read_user_text(path).splitlines()
    try:
        document = tomllib.loads("\n".join([*lines, ""]))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        advice = _toml_advice(str(error), lines)
        if path.suffix.lower() in (".csv", ".tsv", ".json"):
            advice = (
                "To use it as the groups, pass a .toml file beside it with the lines "
                f'[lists.groups] and sets = "{path.name}".'
            )
        raise UnslantError(f"{path} is not valid TOML: {error}. {advice}") from error
    if isinstance(version := document.get("format"), int) and version > SPEC_FORMAT:
        raise UnslantError(
            f"{path} is in spec format {version}, and this release reads format {SPEC_FORMAT}. "
            "Upgrade Unslant."
        )
    try:
        return Spec(**_completed(document, path))
    except InvalidSpec as error:
        raise UnslantError(f"{path}{error.problem}. {_EXAMPLE}") from error


def _toml_advice(problem: str, lines: list[str]) -> str:
    number = re.search(r"at line (\d+)", problem)
    line = "".join(lines[int(number[1]) - 1 : int(number[1])]) if number else ""
    return next((text for trap, text in _TOML_TRAPS.items() if re.search(trap, line)), _EXAMPLE)


def _completed(document: dict[str, Any], path: Path) -> dict[str, Any]:
    """Fill in what may be left out, and read the lists that are given as file names."""

    def beside(name: str) -> Path:
        file = path.parent / os.path.expanduser(name)  # noqa: PTH111 (Path's raises on `~name`)
        if not os.path.lexists(file):
            raise UnslantError(
                f"{path} names the file {name!r}, which is not in {file.parent.absolute()}. "
                'Correct the name or, if these are the words, write them as ["one", "two"].'
            )
        return file

    document.setdefault("name", re.sub(r"[^\w-]", "-", path.stem))
    document.setdefault("traits", TRAITS_BY_RELEASED_NAME.get(str(document["name"]), ()))
    tables = document.get("lists")
    lists = (
        {k: v for k, v in tables.items() if isinstance(v, dict)} if isinstance(tables, dict) else {}
    )
    for table in (document, *lists.values()):
        table |= {
            key: label_key(table[key]) for key in _KEYWORDS if isinstance(table.get(key), str)
        }
    for name, entry in lists.items():
        if "license" in entry and "licence" not in entry:
            entry["licence"] = entry.pop("license")
        if isinstance(entry.get("words"), str):
            entry["words"] = read_words(beside(entry["words"]))
        if isinstance(entry.get("sets"), str):
            entry["sets"] = read_sets(beside(entry["sets"]))
        if isinstance(entry.get("sets"), dict):
            known = document.setdefault("groups", list(entry["sets"]))
            spelled = {label_key(str(g)): str(g) for g in known} if isinstance(known, list) else {}
            sets = {
                spelled.get(label_key(group), group): (
                    read_words(beside(words)) if isinstance(words, str) else words
                )
                for group, words in entry["sets"].items()
            }
            if len(sets) < len(entry["sets"]):
                raise UnslantError(
                    f"{path}: the list {name!r} has one group in two spellings "
                    f"({listed(list(entry['sets']))}). Merge their sets."
                )
            entry["sets"] = sets
    for entry in lists.values():
        if isinstance(entry.get("tuples"), str) and isinstance(document.get("groups"), list):
            groups = tuple(map(str, document["groups"]))
            entry["tuples"] = read_tuples(beside(entry["tuples"]), groups)
    return document


def spec_as_toml(spec: Spec) -> str:
    """A spec with every list inline, which `read_spec` reads back unchanged."""
    document = spec.model_dump(exclude_none=True)
    document["lists"] = {
        name: {key: value for key, value in entry.items() if value}
        for name, entry in document["lists"].items()
    }
    return tomli_w.dumps(document, indent=2)
