"""Specs as TOML files, with their lists inline or in files beside them."""

import json
import os
import re
import textwrap
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from unslant.errors import UnslantError
from unslant.lexicon.spec import SHAPES, SPEC_FORMAT, Spec, WordList
from unslant.lexicon.wordfile import label_key, read_sets, read_tuples, read_user_text, read_words
from unslant.text import listed

_EXAMPLE = "`unslant spec religion -o FILE` writes an example."
_KEYWORDS = ("language", "headline", "use", "role", "match")
_CAUSES = {
    ("name", "string_pattern_mismatch"): "use letters, digits, _ and - (`title` may be any text)",
    ("language", "string_pattern_mismatch"): "give a code such as en or es",
    ("groups", "missing"): 'name the groups, as in groups = ["female", "male"]',
    ("groups", "too_short"): "a spec needs two groups or more",
    ("lists", "missing"): "a spec needs a list, under a line such as [lists.groups]",
}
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
    if isinstance(found := document.get("format"), int) and found > SPEC_FORMAT:
        raise UnslantError(
            f"{path} is in spec format {found}, and this release reads format {SPEC_FORMAT}. "
            "Upgrade Unslant."
        )
    try:
        return Spec.model_validate(_completed(document, path))
    except ValidationError as error:
        raise UnslantError(f"{path}{_first_problem(error)}. {_EXAMPLE}") from error


def _toml_advice(problem: str, lines: list[str]) -> str:
    number = re.search(r"at line (\d+)", problem)
    line = "".join(lines[int(number[1]) - 1 : int(number[1])]) if number else ""
    return next((text for trap, text in _TOML_TRAPS.items() if re.search(trap, line)), _EXAMPLE)


def _first_problem(error: ValidationError) -> str:
    problems = error.errors()
    # A mistyped key also leaves a right one missing, and is the likelier cause.
    first = next((p for p in problems if p["type"] == "extra_forbidden"), problems[0])
    keys = list(map(str, first["loc"]))
    place = ".".join(keys)
    cause = _CAUSES.get((place, first["type"]), first["msg"].removeprefix("Value error, "))
    if first["type"] == "extra_forbidden":
        own, other = (Spec, WordList) if len(keys) == 1 else (WordList, Spec)
        cause = "a spec has no such key"
        if close := get_close_matches(keys[-1].lower(), own.model_fields, n=1):
            cause += f"; try `{close[0]}`"
        elif keys[-1] in other.model_fields:
            cause += f" here; move it {'under' if own is Spec else 'above'} a [lists.NAME] line"
    elif first["type"] == "literal_error" and first["input"] is None:
        cause = f"the list's name is not a use, so add `use`. {cause}"
    elif first["type"] == "tuple_type":
        cause = 'write a list in square brackets, as in ["one", "two"]'
    return f", at {place}: {cause}" if place else f": {cause}"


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
    document.setdefault("title", document["name"])
    tables = document.get("lists")
    lists = (
        {k: v for k, v in tables.items() if isinstance(v, dict)} if isinstance(tables, dict) else {}
    )
    for table in (document, *lists.values()):
        table |= {
            key: label_key(table[key]) for key in _KEYWORDS if isinstance(table.get(key), str)
        }
    for name, entry in lists.items():
        entry.setdefault("use", name.lower() if name.lower() in SHAPES else None)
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
    head = spec.model_dump(exclude={"lists"}, exclude_none=True)
    lines = [_assignment(key, value) for key, value in head.items()]
    for name, found in spec.lists.items():
        lines += ["", f"[lists.{_key(name)}]"]
        for key, value in found.model_dump().items():
            if isinstance(value, dict):
                lines += [_assignment(f"{key}.{_key(k)}", v) for k, v in value.items()]
            elif value:
                lines.append(_assignment(key, value))
    return "\n".join(lines) + "\n"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name, ensure_ascii=False)


def _assignment(key: str, value: object) -> str:
    """JSON's strings, numbers and arrays are TOML's too."""
    line = f"{key} = {json.dumps(value, ensure_ascii=False)}"
    if len(line) <= 100 or not isinstance(value, tuple):
        return line
    items = " ".join(
        json.dumps(item, ensure_ascii=False).replace(" ", "\0") + "," for item in value
    )
    wrapped = textwrap.wrap(items, 98, break_long_words=False, break_on_hyphens=False)
    return "\n  ".join([f"{key} = [", *wrapped]).replace("\0", " ") + "\n]"
