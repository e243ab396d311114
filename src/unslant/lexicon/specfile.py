"""Specs as TOML files, with their lists inline or in files beside them."""

import json
import re
import textwrap
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from unslant.errors import UnslantError
from unslant.lexicon.spec import SHAPES, SPEC_FORMAT, Spec
from unslant.lexicon.wordfile import read_sets, read_tuples, read_user_text, read_words

_EXAMPLE = "`unslant spec religion -o FILE` writes an example."


def read_spec(path: Path) -> Spec:
    try:
        document = tomllib.loads("\n".join([*read_user_text(path).splitlines(), ""]))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UnslantError(f"{path} is not valid TOML: {error}. {_EXAMPLE}") from error
    if document.get("format", SPEC_FORMAT) != SPEC_FORMAT:
        raise UnslantError(
            f"{path} is in spec format {document['format']}, and this release reads format "
            f"{SPEC_FORMAT}. Upgrade Unslant."
        )
    try:
        return Spec.model_validate(_completed(document, path))
    except ValidationError as error:
        problems = error.errors()
        # A mistyped key also leaves a right one missing, and is the likelier cause.
        first = next((p for p in problems if p["type"] == "extra_forbidden"), problems[0])
        place = "".join(f", at {'.'.join(map(str, loc))}" for loc in [first["loc"]] if loc)
        cause = first["msg"].removeprefix("Value error, ")
        if first["type"] == "extra_forbidden":
            cause = "a spec has no such key"
        raise UnslantError(f"{path}{place}: {cause}. {_EXAMPLE}") from error


def _completed(document: dict[str, Any], path: Path) -> dict[str, Any]:
    """Fill in what may be left out, and read the lists that are given as file names."""
    document.setdefault("name", re.sub(r"[^\w-]", "-", path.stem))
    document.setdefault("title", document["name"])
    tables = document.get("lists")
    lists = (
        {k: v for k, v in tables.items() if isinstance(v, dict)} if isinstance(tables, dict) else {}
    )
    for name, entry in lists.items():
        entry.setdefault("use", name if name in SHAPES else None)
        if isinstance(entry.get("words"), str):
            entry["words"] = read_words(path.parent / entry["words"])
        if isinstance(entry.get("sets"), str):
            entry["sets"] = read_sets(path.parent / entry["sets"])
        if isinstance(entry.get("sets"), dict):
            known = document.setdefault("groups", list(entry["sets"]))
            spelled = {str(g).casefold(): g for g in known} if isinstance(known, list) else {}
            entry["sets"] = {
                spelled.get(group.casefold(), group): (
                    read_words(path.parent / words) if isinstance(words, str) else words
                )
                for group, words in entry["sets"].items()
            }
    for entry in lists.values():
        if isinstance(entry.get("tuples"), str) and isinstance(document.get("groups"), list):
            groups = tuple(map(str, document["groups"]))
            entry["tuples"] = read_tuples(path.parent / entry["tuples"], groups)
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
