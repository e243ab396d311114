"""Masked copies of what programs pass as documents: texts, pairs, and frameworks' objects."""

import copy
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

from unslant.core.errors import WrongType
from unslant.inputs.extraction import READERS
from unslant.inputs.table import is_collection, is_frame
from unslant.search.documents import aliases_of
from unslant.search.people.details import Subjects
from unslant.search.people.masking import masked
from unslant.search.people.template import Template

_NAMES = ("name", *aliases_of("documents")["name"])
_FILES = ("file_name", "filename", "file_path", "source", "id")
_METADATA = re.compile(r"(?:[a-z_]+: .*\n)+\n")
"""LlamaIndex writes a node's metadata above its text."""
_FILE_LINE = re.compile(r"(?m)^(?:file_?name|file_path|source|url): (.*)\n")
_PREFIX = re.compile(r"(?:passage|search_document): ")
"""Some models need one, and it would hide a name at the head of the text."""
_PAGES_READ = 10


def masked_values(given: Any, subjects: Subjects, metadatas: Any = None, ids: Any = None) -> Any:
    """One document, several, or a dict of them by id. Their metadata helps to find the person."""
    if isinstance(given, Mapping):
        masked_ones = masked_values(given.values(), subjects, ids=list(given))
        return dict(zip(given, masked_ones, strict=True))
    if is_frame(given) or not is_collection(given) or hasattr(given, "metadata"):
        return masked_values([given], subjects, metadatas, ids)[0]
    items = list(given)
    rows, keys = (dict(enumerate(_several(hints))) for hints in (metadatas, ids))
    texts, names, files = list(map(_text_of, items)), [], []
    pages = defaultdict(list)
    for place, item in enumerate(items):
        known = {"id": keys.get(place), **(getattr(item, "metadata", rows.get(place)) or {})}
        names.append(next((known[key] for key in _NAMES if isinstance(known.get(key), str)), None))
        files.append(next((str(known[key]) for key in _FILES if known.get(key)), None))
        if PurePath(files[-1] or "").suffix.lower() in READERS:
            pages[known.get("file_path"), files[-1]].append(place)
    # Loaders give a PDF page by page, and a later page may not say whose it is.
    for (_, file), places in pages.items():
        if len(places) > 1:
            whole = "\n".join(texts[place] for place in places[:_PAGES_READ])
            person = Template.of(whole, None, file).name
            for place in places:
                names[place] = names[place] or person
    results = (_masked(*each, subjects) for each in zip(texts, names, files, strict=True))
    return list(map(_with_text, items, results))


def masked_pairs(given: Any, subjects: Subjects) -> Any:
    """A query and a document, or several such pairs."""
    pairs = given if isinstance(given, str) else list(given)
    if isinstance(pairs, list) and len(pairs) == 2 and isinstance(pairs[0], str):
        return [pairs[0], masked_values(pairs[1], subjects)]
    if not pairs or isinstance(pairs[0], str):  # These are texts, and not pairs after all.
        return masked_values(pairs, subjects)
    return [masked_pairs(pair, subjects) for pair in pairs]


def _several(hints: Any) -> Sequence[Any]:
    """Chroma takes one id, or one document's metadata, without a list around it."""
    return [] if hints is None else [hints] if isinstance(hints, str | Mapping) else list(hints)


def _masked(text: str, name: str | None, file: str | None, subjects: Subjects) -> str:
    if prefix := _PREFIX.match(text):
        return prefix[0] + masked(text[prefix.end() :], name, file, subjects)
    if (above := _METADATA.match(text)) and (path := _FILE_LINE.search(above[0])):
        file, text = path[1], (_FILE_LINE.sub("", above[0]) + text[above.end() :]).lstrip("\n")
    return masked(text, name, file, subjects)


def _text_of(item: Any) -> str:
    if hasattr(item, "get_content"):
        return str(item.get_content(metadata_mode="none"))
    if isinstance(text := getattr(item, "page_content", item), str):
        return text
    raise WrongType("Each document", item, "a string, or a LangChain or LlamaIndex document")


def _with_text(item: Any, text: str) -> Any:
    if isinstance(item, str):
        return text
    result = copy.copy(item)
    if hasattr(item, "page_content"):
        result.page_content = text
    elif hasattr(item, "node"):  # A reranker is given nodes with their scores.
        result.node = _with_text(item.node, text)
    else:
        result.set_content(text)
        # Metadata stays with the node, but only the text is embedded, as in an audit.
        result.excluded_embed_metadata_keys = list(item.metadata)
        if result.get_content(metadata_mode="embed") != item.get_content(metadata_mode="embed"):
            result.embedding = None
    return result
