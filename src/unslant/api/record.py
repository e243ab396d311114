"""The record from which a search's test can be repeated, and the command to run next."""

import hashlib
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from unslant.core.files import sha256_of, user_path
from unslant.core.measurement import Verdict
from unslant.core.results.audit import Audit, Comparison
from unslant.core.results.search import Input, Search, SearchRecord
from unslant.core.text import printable
from unslant.inputs.columns import split_columns
from unslant.inputs.given import as_words, is_path
from unslant.inputs.table import is_collection, is_frame
from unslant.search.audit import SearchTest
from unslant.search.documents import files_behind
from unslant.search.kinds import MOST_PASSES
from unslant.search.options import SearchOptions, TextOptions
from unslant.words.methods.registry import DEFAULT_LAMBDA

_Result = TypeVar("_Result", Audit, Comparison)
_Options = Mapping[str, Any]

AUDIT_FILE = "audit.json"

_TABLES = ("documents", "queries", "qrels", "names", "swaps", "vectors", "texts")
_FILES = (*_TABLES, "protect", "only", "neutralise", "graph")
_DEFAULTS = {"seed": 0, "language": "en", "strength": 1, "lambda_": DEFAULT_LAMBDA, "cache": True}
_SPELLINGS = {"specs": "spec", "lambda_": "lambda", "cache": "no-cache"}


def recorded(
    result: _Result, test: SearchTest | None, verb: str, sources: Sequence[Any], options: _Options
) -> _Result:
    """The result with its record. `options` are the keywords of the call that `verb` names."""
    if not (test and (search := result.search)):
        return result
    given = {k: v for k, v in options.items() if v is not None and k != "rewrites"}
    if "signals" in given:
        given["signals"] = ",".join(test.signals.subjects.kinds) or "none"
    # The passes say what a limit of time allowed, unless it cut something else short too.
    was_cut = any("minutes" in warning for warning in result.warnings)
    again = {"passes": search.passes, "minutes": given.get("minutes") if was_cut else None}
    if verb == "run":
        again["output"] = f"{given['output']}-again"
    step, next_verb, next_sources, following = _next_step(result, search, verb, sources, given)
    record = SearchRecord(
        command=_command(verb, sources, given | again),
        next_step=step,
        next_command=_command(next_verb, next_sources, following),
        inputs=tuple(_inputs(test, given)),
        settings=test.settings | {"full": bool(given.get("full"))},
    )
    return result.model_copy(update={"search": search.model_copy(update={"record": record})})


def _next_step(
    result: Audit | Comparison, search: Search, verb: str, sources: Sequence[Any], given: _Options
) -> tuple[str, str, Sequence[Any], _Options]:
    kept = (*SearchOptions.__annotations__, "matters", "after")
    options = {name: value for name, value in given.items() if name in kept and name != "words"}
    readings = search.readings if verb == "compare" else [search.judged]
    verdicts = [reading.verdicts for reading in readings]
    needed = [kind.passes_to_settle or 0 for each in readings for kind in each.unsettled]
    needed += [2 * search.passes for each in readings if each.turnover_verdict is Verdict.UNSETTLED]
    # The estimate is rough, and an audit stops by itself once it is settled.
    passes = min(2 * max(needed, default=0), MOST_PASSES)
    more = {"passes": passes, "minutes": None} if passes > search.passes else {}
    texts = {name: value for name, value in options.items() if name in TextOptions.__annotations__}

    if search.is_builtin_sample:
        own = {"documents": "YOUR_CVS", "queries": "YOUR_JOBS", "qrels": None}
        return "own documents", verb, sources, {**given, **own, "output": None}
    if isinstance(result, Audit) and result.treatment and search.choice:
        copy, fixes = result.treatment.output, search.judged.fixes
        again = {**given, "output": f"{given['output']}-again"}
        if search.choice.reading is None and fixes != ("mask",):
            return "weaker fix", verb, sources, again | {"strength": given.get("strength", 1) / 2}
        if search.choice.reading is None:
            return "gate", "audit", sources, options | {"gate": True}
        if fixes != ("mask",) and copy is None:  # A map of a function's vectors has no files.
            return "gate", verb, sources, again | {"gate": True}
        is_clear = set(verdicts[0]) == {Verdict.SMALL} and not search.may_keep_names
        if fixes == ("mask",) and search.learned and not is_clear:
            # This audit left out what a fix learned from, so it is no baseline for all documents.
            alone = {"method": "mask", "output": again["output"]}
            return "mask alone", verb, sources, options | alone
        fixed = sources if fixes == ("mask",) else [Path(given["output"], copy or "")]
        masks = {"mask": True} if "mask" in fixes else {}
        options |= masks | {"vectors": None, "gate": True}
        if is_clear:
            return "gate", "audit", fixed, options | {"passes": MOST_PASSES, "minutes": None}
        # A plain gate would fail from the first day, on what the report has just said is left.
        baseline = {"baseline": Path(given["output"], AUDIT_FILE), "passes": search.passes}
        return "gate with baseline", "audit", fixed, options | baseline
    if biased := [s for s, own in zip(sources, verdicts, strict=True) if Verdict.PRESENT in own]:
        if "texts" in given:
            return "export", "audit", [], texts | {"export": "for-map.jsonl", "for_map": True}
        return "fix", "run", [options.pop("after", biased[0])], options | {"output": "fixed-search"}
    if more and "texts" in given:
        return "export", "audit", [], texts | more | {"export": "more-texts.jsonl"}
    if any(Verdict.UNSETTLED in own for own in verdicts):
        if not more and readings[0].is_sample and "texts" not in given:
            return "larger sample", verb, sources, options | {"sample": 2 * readings[0].candidates}
        return "more passes" if more else "more documents", verb, sources, options | more
    if search.may_keep_names and search.nobody_found:  # A plain gate fails on those.
        return "save baseline", "audit", sources[:1], options | {"json": "baseline.json"}
    return "gate", verb, sources, options | {"gate": True}


def _command(verb: str, sources: Sequence[Any], options: _Options) -> str:
    words = ["unslant", verb, *(_word(source, "source") for source in sources)]
    words[2:] = [f"./{word}" if word.startswith("-") else word for word in words[2:]]
    for name, value in options.items():
        flag = "--" + _SPELLINGS.get(name, name).replace("_", "-")
        if value is None or (name in _DEFAULTS and value == _DEFAULTS[name]):
            continue
        if value is True or name == "cache":
            words.append(flag)
        elif value is not False:
            quoted = (_word(each, name) for each in _values(name, value))
            words += (f"{flag} {word}" for word in quoted if word != "''")
    return " ".join(words)


def _values(name: str, value: Any) -> Sequence[Any]:
    """An option is given once for each."""
    if name == "matters" and isinstance(value, Mapping):
        return [f"{kind}={size}".lstrip("=") for kind, size in value.items()]
    if name in ("method", "bias", "relations"):
        return [",".join(as_words(value, name))]
    if name in _FILES and not is_path(value):
        return [None]
    return list(value) if name in ("specs", "group_by") and is_collection(value) else [value]


def _word(value: Any, name: str) -> str:
    """Quoted for the shell. Capitals stand for an object, and for a URL that may hold a key."""
    if not (is_path(value) or isinstance(value, Real)):
        return f"YOUR_{name.upper()}"
    if "://" in (text := str(value)) and re.search("[?&@]", text):
        return "YOUR_URL"
    if text.isprintable():
        return shlex.quote(text)
    return "$'{}'".format(printable(re.sub(r"['\\]", r"\\\g<0>", text)))


def _inputs(test: SearchTest, given: _Options) -> Iterator[Input]:
    collection = test.collection
    # An iterator can be read only once, so these objects go by what was read from them.
    read = {"qrels": collection.qrels, **test.signals.own}
    for name, texts in (("documents", collection.documents), ("queries", collection.queries)):
        read[name] = (texts.ids, texts.texts, texts.names)
    for name in (name for name in (*_FILES, "specs", "group_by") if name in given):
        for value in _values(name, given[name]):
            place = split_columns(user_path(value))[0] if is_path(value) else None
            if place and (files := files_behind(place)):
                yield Input(option=name, name=str(value), sha256=sha256_of(files))
            elif name in read or (place is None and name != "group_by"):
                digest = hashlib.sha256()
                for part in _content(read.get(name, given[name])):
                    digest.update(part)
                yield Input(option=name, name=None, sha256=digest.hexdigest())


def _content(given: Any) -> Iterator[bytes]:
    if isinstance(given, np.ndarray) and given.dtype.kind != "O":
        yield from (row.tobytes() for row in given)
    elif is_frame(given):
        yield from _content({name: np.asarray(given[name]) for name in given.columns})
    elif is_collection(given):
        ordered = sorted(given) if isinstance(given, set | frozenset) else given
        for item in given.items() if isinstance(given, Mapping) else ordered:
            yield from _content(item)
            yield b"\n"
    else:
        yield ascii(given).encode()
