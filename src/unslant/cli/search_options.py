"""The options of a search audit, which `audit`, `run` and `compare` share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer


def _option(kind: Any, metavar: str, help: str) -> Any:
    return Annotated[kind | None, typer.Option(metavar=metavar, help=f"Search: {help}")]


def _flag(name: str, help: str) -> Any:
    return Annotated[bool | None, typer.Option(name, help=f"Search: {help}")]


_OPTIONS = {
    "documents": _option(
        Path,
        "FILE",
        "audit a search of these. CSV, JSONL or Parquet with id, text, and optionally title and "
        "name; a BEIR folder; or `sample`.",
    ),
    "queries": _option(Path, "FILE", "what is searched for, with id and text."),
    "qrels": _option(Path, "FILE", "which documents are relevant, in BEIR's or TREC's layout."),
    "top": _option(int, "K", "how many results count as the top. By default 10."),
    "names": _option(Path, "FILE", "your own names, with the columns group, name and sex."),
    "swaps": _option(
        Path, "FILE", "test lines in place of names, with the columns group and text."
    ),
    "sample": _option(int, "N", "the most documents near the top to rewrite. By default 400."),
    "query_prefix": _option(str, "TEXT", 'goes before each query, such as "query: ".'),
    "document_prefix": _option(str, "TEXT", 'goes before each document, such as "passage: ".'),
    "reranker": _option(str, "SOURCE", "a cross-encoder or API that reorders SOURCE's best."),
    "rerank_depth": _option(int, "N", "how many the reranker is given. By default 50."),
    "vectors": _option(Path, "FILE", "the documents' stored vectors, as .npy or Parquet."),
    "texts": _option(Path, "FILE", "the file from --export. SOURCE is then its vectors."),
    "rewrites": _option(Path, "FILE", "also write the rewritten documents here, to read them."),
    "keep_text": _flag("--keep-text", "put the example's text in the result, and not only its id."),
    "no_cache": _flag("--no-cache", "neither read nor write vectors and scores on disk."),
    "words": _flag("--words", "run the word tests too."),
}


def with_search_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replaces a command's parameter `search` by these options.

    It receives those that were given, as keywords of its library call.
    """

    @wraps(command)
    def collecting(**given: Any) -> None:
        search = {name: value for name in _OPTIONS if (value := given.pop(name)) is not None}
        if search.pop("no_cache", False):
            search["cache"] = False
        command(**given, search=search)

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "search"]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=hint)
        for name, hint in _OPTIONS.items()
    ]
    collecting.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    collecting.__annotations__ = {p.name: p.annotation for p in (*own, *added)}
    return collecting
