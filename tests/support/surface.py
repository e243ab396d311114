"""The public surface as plain data, so that a release's can be stored and compared."""

import dataclasses
import inspect
from typing import get_args, get_origin, get_type_hints

import typer
from pydantic import BaseModel

import unslant
from unslant.cli import app


def commands():
    """Each command's arguments in order, and each spelling of its options."""
    found = {}
    for name, command in typer.main.get_command(app).commands.items():
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        found[name] = {
            "arguments": [p.name for p in arguments],
            "required": sorted(p.opts[0] for p in command.params if p.required),
            "options": {
                spelling: {"values": 0 if p.is_flag else p.nargs, "repeats": p.multiple}
                for p in command.params
                if p not in arguments
                for spelling in p.opts
            },
        }
    return found


def call(function):
    """Positional arguments in order, and every keyword, with those of an unpacked TypedDict."""
    found = {"positional": [], "keywords": [], "required": []}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            (options,) = get_args(parameter.annotation)
            found["keywords"] += sorted(options.__annotations__)
            continue
        if parameter.kind is not parameter.KEYWORD_ONLY:
            found["positional"].append(name)
        if parameter.kind is not parameter.VAR_POSITIONAL:
            found["keywords"].append(name)
            found["required"] += [name] * (parameter.default is parameter.empty)
    return found


def members(kind):
    """The public attributes that a class declares, beyond those of its libraries' classes."""
    own = [base for base in kind.__mro__ if base.__module__.startswith("unslant")]
    names = {name for base in own for name in (*vars(base), *inspect.get_annotations(base))}
    return sorted(name for name in names if not name.startswith(("_", "model_")))


def types_in(annotation, within=()):
    """Unslant's classes in an annotation, and those in their fields. An audit may hold one."""
    if get_origin(annotation):
        for part in get_args(annotation):
            yield from types_in(part, within)
    elif inspect.isclass(annotation) and annotation.__module__.startswith("unslant"):
        yield annotation
        if issubclass(annotation, BaseModel) and annotation not in within:
            for field in annotation.model_fields.values():
                yield from types_in(field.annotation, (*within, annotation))
        elif annotation.__name__ == "Debiased":
            for field in dataclasses.fields(annotation):
                if not field.name.startswith("_"):
                    yield from types_in(field.type)


def functions():
    public = {name: getattr(unslant, name) for name in unslant.__all__}
    return {name: value for name, value in public.items() if inspect.isfunction(value)}


def returned(function):
    return get_type_hints(function)["return"]
