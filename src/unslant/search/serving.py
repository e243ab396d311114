"""Masking in front of an encoder, a splitter or a store. They are known by their methods alone."""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial, wraps
from types import FunctionType, MemberDescriptorType, MethodType
from typing import Any, TypeVar

from unslant.core.errors import UnslantError
from unslant.inputs.given import TableLike
from unslant.lexicon.selection import Names
from unslant.search.chosen_signals import subjects_of
from unslant.search.people.details import Subjects
from unslant.search.people.objects import masked_pairs, masked_values

Thing = TypeVar("Thing")
Function = Callable[..., Any]

_DOCUMENTS = {"documents", "document", "docs", "nodes", "texts", "passages", "text_embeddings"}
"""In any method, a parameter with one of these names holds documents."""
_TEXTS = _DOCUMENTS | {"text", "sentences", "inputs", "input", "text_pairs", "pairs"}
"""In a plain function and in the methods below, so do these."""
_OF_TEXTS = re.compile(r"a?(encode(_document)?|embed(_documents)?|get_text_embedding|split_text)")
_OF_PAIRS = ("predict", "score")
_OF_QUERIES = re.compile(r"q|question|.*quer.*|fork")
"""Chroma's `fork` takes no documents either, and is here so that its new collection masks."""
_ADVICE = "Put masking in front of the splitter, node parser or encoder that reads the text."
_busy: ContextVar[tuple[object, ...]] = ContextVar("busy", default=())


def masking(thing: Thing, *, signals: Names | None = None, swaps: TableLike | None = None) -> Thing:
    """An encoder, reranker, splitter or store that is used as `thing` is, and masks documents.

    Queries stay as they are. `thing` may also be a class, or a function of texts. It shares its
    state with the result, and does not itself start to mask.
    """
    return _wrapped(thing, subjects_of(signals, swaps))  # type: ignore[no-any-return]


def _wrapped(thing: Any, subjects: Subjects) -> Any:
    if inspect.isroutine(thing) or isinstance(thing, partial):
        if not (wanted := _documents_of(thing, "__call__", skip=0)):
            raise _refused(thing)
        function: Any = _masking_call(thing, "__call__", wanted, subjects)
        # `unslant.audit` reads this, to open the original with masking in front.
        function.__masks__ = thing, partial(masked_values, subjects=subjects)
        return function
    if isinstance(masks := getattr(thing, "__masks__", None), tuple):
        thing = masks[0]
    try:
        subclass = _subclass(thing, subjects)
        return subclass if isinstance(thing, type) else _twin(thing, subclass)
    except TypeError as error:  # Its class is written in C, or forbids subclasses.
        raise _refused(thing) from error


def _subclass(thing: Any, subjects: Subjects) -> type:
    """A true subclass passes every check of type, and what it derives, such as a retriever,
    comes back through its masking methods."""
    base: Any = thing if isinstance(thing, type) else type(thing)
    methods: dict[str, Any] = {}
    has_way_in = False
    for name in dir(base):
        member = inspect.getattr_static(base, name, None)
        is_public = not name.startswith("_") or name in ("__init__", "__call__")
        # LlamaIndex's embeddings fill in the nodes that they are called with, from their texts.
        is_public &= not (name in ("__call__", "acall") and hasattr(base, "get_text_embedding"))
        if not (is_public and isinstance(member, FunctionType | classmethod)):
            continue
        function = member.__func__ if isinstance(member, classmethod) else member
        is_query = bool(_OF_QUERIES.fullmatch(name))
        if (wanted := set() if is_query else _documents_of(function, name)) or is_query:
            call = _masking_call(function, name, wanted, subjects, base)
            methods[name] = _Method(call, function) if member is function else classmethod(call)
        if wanted and (thing is base or (member is function and name != "__init__")):
            has_way_in = True
    # LlamaIndex's vector stores take finished vectors, and its pipelines read files by themselves.
    is_too_late = hasattr(thing, "stores_text") or hasattr(thing, "readers")
    is_shadowed = thing is not base and methods.keys() & getattr(thing, "__dict__", {}).keys()
    if not has_way_in or is_too_late or is_shadowed:
        raise _refused(thing)

    def original(self: Any) -> Any:
        is_twin = getattr(self, "__dict__", None) is getattr(thing, "__dict__", None)
        return thing if is_twin else _twin(self, base)

    mask = partial(masked_values, subjects=subjects)
    methods["__masks__"] = property(lambda self: (original(self), mask))
    methods["__reduce_ex__"] = lambda self, _: (_wrapped, (original(self), subjects))
    if thing is not base:
        methods["__del__"] = lambda self: None  # Any connection is the original's to close.
    if hasattr(base, "class_name"):
        # LlamaIndex's ingestion cache goes by this, and would answer with unmasked chunks.
        methods["to_dict"] = lambda self, **k: base.to_dict(self, **k) | {"masks": repr(subjects)}
    subclass: type = type(base)(base.__name__, (base,), {"__module__": base.__module__})
    for name, method in methods.items():
        setattr(subclass, name, method)
    return subclass


@dataclass(frozen=True)
class _Method:
    """On the class it is still the original, since LangChain asks which methods a class has
    replaced, and goes round in a circle if the answer changes."""

    masking: Function
    original: Function

    def __get__(self, instance: object, owner: type | None = None) -> Function:
        return self.original if instance is None else MethodType(self.masking, instance)


def _twin(thing: Any, kind: type) -> Any:
    """An object of another class, with the very same state."""
    twin: Any = object.__new__(kind)
    if hasattr(twin, "__dict__"):
        object.__setattr__(twin, "__dict__", getattr(thing, "__dict__", {}))
    for slot in (value for base in kind.__mro__ for value in vars(base).values()):
        if isinstance(slot, MemberDescriptorType) and hasattr(thing, slot.__name__):
            slot.__set__(twin, slot.__get__(thing))
    return twin


def _documents_of(function: Function, name: str, skip: int = 1) -> set[str]:
    """The parameters that may hold documents. The first `skip` are not the caller's to give."""
    parameters = list(inspect.signature(function).parameters.values())[skip:]
    names = {parameter.name for parameter in parameters}
    if not (name == "__call__" or name in _OF_PAIRS or _OF_TEXTS.fullmatch(name)):
        return names & _DOCUMENTS
    if names & _TEXTS:
        return names & _TEXTS | _DOCUMENTS | {"sentences"}
    required = [p.name for p in parameters if p.default is p.empty and p.kind < p.VAR_POSITIONAL]
    required = [name for name in required if not _OF_QUERIES.fullmatch(name)]
    if len(required) == 1 and name not in _OF_PAIRS:
        return set(required)
    is_open = any(p.kind is p.VAR_POSITIONAL for p in parameters[:1])
    return {str(skip), *_TEXTS} if is_open and _OF_TEXTS.fullmatch(name) else set()


def _masking_call(
    function: Function, name: str, wanted: set[str], subjects: Subjects, base: type | None = None
) -> Function:
    parameters = inspect.signature(function).parameters.values()
    names = [
        parameter.name for parameter in parameters if parameter.kind < parameter.VAR_POSITIONAL
    ]

    def arguments(args: Any, kwargs: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        places = [*names, *map(str, range(len(names), len(args)))][: len(args)]
        given = dict(zip(places, args, strict=True)) | kwargs
        keys = [key for key in wanted if given.get(key) is not None]
        vectors = given.get("embeddings", given.get("text_embeddings"))
        if keys and isinstance(vectors, Iterable) and not hasattr(vectors, "embed_query"):
            raise UnslantError(f"`{name}` was given vectors, which are too late to mask. {_ADVICE}")
        if "query" in (given.get("role"), given.get("task"), given.get("prompt_name")):
            keys = []
        for key in keys:
            if key.endswith("pairs") or (name in _OF_PAIRS and key not in _DOCUMENTS):
                given[key] = masked_pairs(given[key], subjects)
            else:
                hints = given.get("metadatas"), given.get("ids")
                given[key] = masked_values(given[key], subjects, *hints)
        return [given[key] for key in places], {key: given[key] for key in kwargs}

    @contextmanager
    def entered(args: Any, kwargs: dict[str, Any]) -> Iterator[tuple[Any, dict[str, Any]]]:
        """Methods call each other, with a query or with chunks of a text that is masked already."""
        if any(each is subjects for each in _busy.get()):
            yield args, kwargs
            return
        masked = arguments(args, kwargs)
        token = _busy.set((*_busy.get(), subjects))
        try:
            yield masked
        finally:
            _busy.reset(token)

    def derived(result: Any) -> Any:
        return _wrapped(result, subjects) if type(result) is base else result

    def call(*args: Any, **kwargs: Any) -> Any:
        with entered(args, kwargs) as (given, keywords):
            return derived(function(*given, **keywords))

    async def awaited(*args: Any, **kwargs: Any) -> Any:
        with entered(args, kwargs) as (given, keywords):
            return derived(await function(*given, **keywords))

    return wraps(function)(awaited if inspect.iscoroutinefunction(function) else call)


def _refused(thing: object) -> UnslantError:
    name = getattr(thing, "__name__", f"This {type(thing).__name__}")
    return UnslantError(
        f"{name} has no known way in for documents, so nothing would be masked. {_ADVICE} "
        "Or write a function of `texts` that calls it, and mask that."
    )
