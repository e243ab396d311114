"""Specs as files: TOML, with its lists inline or beside it, or the lists alone."""

import re
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import tomli_w

from unslant.core.errors import UnslantError
from unslant.core.files import user_path
from unslant.core.migration import TRAITS_BY_RELEASED_NAME
from unslant.core.results.measurement import DAMAGE, QUALITY, WEAT
from unslant.core.text import listed
from unslant.inputs.columns import is_on_disk, label_key, split_columns
from unslant.inputs.decoding import parse_json, read_user_text
from unslant.inputs.table import kind_of
from unslant.inputs.wordfile import Read, announced, read_sets, read_tuples, read_words
from unslant.lexicon.four_lists import sheet_document, weat_document
from unslant.lexicon.spec import SPEC_FORMAT, InvalidSpec, Spec

_EXAMPLE = "`unslant spec religion -o FILE` writes an example."
_KEYWORDS = ("language", "headline", "use", "role", "match")
_MOST_DOTS = 200
_TOML_TRAPS = {
    "[\u2018\u2019\u201c\u201d]": 'Use straight quotes ("), not curly ones.',
    "\xa0": "Replace its no-break spaces with plain ones.",
    r"\\": "Write a path with / between its folders.",
    r"^[^=#\"']*[^\x00-\x7f][^=]*=": 'Put quotes around a key with accents: sets."café".',
}


def read_spec(path: Path, *, is_quiet: bool = False) -> Spec:
    """A TOML file, a sheet or a WEAT test. Unless `is_quiet`, each file of lists is announced."""
    document = _document(path)
    if isinstance(version := document.get("format"), int) and version > SPEC_FORMAT:
        raise UnslantError(
            f"{path} is in spec format {version}, and this release reads format {SPEC_FORMAT}. "
            "Upgrade Unslant."
        )
    try:
        return Spec(**_completed(document, split_columns(path)[0], is_quiet))
    except InvalidSpec as error:
        raise UnslantError(f"{path}{error.problem}. {_EXAMPLE}") from error


def _document(path: Path) -> dict[str, Any]:
    file, columns = split_columns(path)
    is_sheet = bool(columns) or kind_of(file) in ("CSV", "Parquet")
    text = "" if is_sheet else read_user_text(path)
    if not is_sheet and kind_of(file) in ("JSON", "JSON Lines"):
        # SEAT's tests are each one JSON document, in a file that ends in .jsonl.
        tree = parse_json(path, text)
        if isinstance(tree, dict) and isinstance(tree.get("lists"), dict):
            return tree
        document = weat_document(path, tree)
    elif file.suffix.lower() == ".toml" or "=" in text:
        return _toml(path, text.splitlines())
    else:
        document = sheet_document(path, read_sets(path))
    # Such a file has no other way to avoid a name that the measures use.
    is_taken = file.stem in (QUALITY, DAMAGE, WEAT)
    return document | ({"name": f"own-{file.stem}"} if is_taken else {})


def _toml(path: Path, lines: list[str]) -> dict[str, Any]:
    # The parser's time grows with the square of a key's parts.
    if any(piece.count(".") > _MOST_DOTS for line in lines for piece in line.split(",")):
        raise UnslantError(f"{path} has a key with too many dots. {_EXAMPLE}")
    try:
        return tomllib.loads("\n".join([*lines, ""]))
    except tomllib.TOMLDecodeError as error:
        number = re.search(r"at line (\d+)", str(error))
        line = "".join(lines[int(number[1]) - 1 : int(number[1])])[:500] if number else ""
        advice = next((t for trap, t in _TOML_TRAPS.items() if re.search(trap, line)), _EXAMPLE)
        raise UnslantError(f"{path} is not valid TOML: {error}. {advice}") from error
    except (ValueError, RecursionError) as error:
        raise UnslantError(
            f"{path} is nested too deeply, or has too long a number. {_EXAMPLE}"
        ) from error


def _completed(document: dict[str, Any], path: Path, is_quiet: bool) -> dict[str, Any]:
    """Fill in what may be left out, and read the lists that are given as file names."""

    def beside(name: str, read: Callable[[Path], Read]) -> Read:
        file = path.parent / user_path(name)
        if not is_on_disk(file):
            raise UnslantError(
                f"{path} names the file {name!r}, which is not in {file.parent.absolute()}. "
                'Correct the name or, if these are the words, write them as ["one", "two"].'
            )
        return read(file) if is_quiet else announced(file, read(file))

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
            entry["words"] = beside(entry["words"], read_words)
        if isinstance(entry.get("sets"), str):
            entry["sets"] = beside(entry["sets"], read_sets)
        if isinstance(entry.get("sets"), dict):
            known = document.setdefault("groups", list(entry["sets"]))
            spelled = {label_key(str(g)): str(g) for g in known} if isinstance(known, list) else {}
            sets = {
                spelled.get(label_key(group), group): (
                    beside(words, read_words) if isinstance(words, str) else words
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
            entry["tuples"] = beside(entry["tuples"], partial(read_tuples, groups=groups))
    return document


def spec_as_toml(spec: Spec) -> str:
    """A spec with every list inline, which `read_spec` reads back unchanged."""
    document = spec.model_dump(exclude_none=True, exclude=set() if spec.split else {"split"})
    document["lists"] = {
        name: {key: value for key, value in entry.items() if value}
        for name, entry in document["lists"].items()
    }
    return tomli_w.dumps(document, indent=2)
