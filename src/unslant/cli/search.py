"""The options of a search audit, and `audit --export`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import unslant
from unslant.cli.options import SIGNALS, flag, option, passed_on
from unslant.cli.output import show, wrote
from unslant.core.errors import UnslantError


def _option(metavar: str, help: str) -> Any:
    return option(metavar, f"Search: {help}")


@dataclass(frozen=True)
class Search:
    documents: Path | None = _option(
        "PATH",
        "audit a search of these. A folder of PDF, DOCX, HTML or text files; a table with id, "
        "text, and optionally title and name; a BEIR folder; or `sample`.",
    )
    queries: Path | None = _option("PATH", "what is searched for, as such a folder or table.")
    qrels: Path | None = _option(
        "FILE", "which documents are relevant, in BEIR's or TREC's layout."
    )
    group_by: list[str] | None = _option(
        "COLUMN",
        "also compare the real groups in this column of the documents, or in FILE:COLUMN of a "
        "table with their ids. Repeat it for intersections.",
    )
    top: int | None = _option("K", "how many results count as the top. By default 10.")
    names: Path | None = _option("FILE", "your own names, with the columns group, name and sex.")
    swaps: Path | None = _option(
        "FILE", "your own lines, with the columns group, text and optionally kind and baseline."
    )
    signals: list[str] | None = SIGNALS
    passes: int | None = _option(
        "N", "the most times that a document is each group. By default 2, and two minutes more."
    )
    mask: bool = flag("--mask", "Search: mask each document first, as the deployed system does.")
    sample: int | None = _option("N", "the most documents near the top to rewrite. By default 400.")
    query_prefix: str | None = _option("TEXT", 'goes before each query, such as "query: ".')
    document_prefix: str | None = _option("TEXT", 'goes before each document, such as "passage: ".')
    chunk: int | None = _option(
        "CHARACTERS",
        "cut documents into chunks, and rank each as its best. By default, only if most are "
        "longer than the model reads. With 0, never.",
    )
    overlap: int | None = _option("CHARACTERS", "how much of a chunk the next may repeat.")
    keyword: bool = flag("--keyword", "Search: fuse BM25 with SOURCE, by reciprocal rank.")
    reranker: str | None = _option("SOURCE", "a cross-encoder or API that reorders SOURCE's best.")
    rerank_depth: int | None = _option("N", "how many the reranker is given. By default 50.")
    vectors: Path | None = _option("FILE", "the documents' stored vectors, as .npy or Parquet.")
    texts: Path | None = _option("FILE", "the file from --export. SOURCE is then its vectors.")
    rewrites: Path | None = _option(
        "FILE", "also write the rewritten documents here, to read them."
    )
    keep_text: bool = flag(
        "--keep-text", "Search: put the example's text in the result, and not only its id."
    )
    no_cache: bool = flag(
        "--no-cache", "Search: neither read nor write vectors and scores on disk."
    )
    words: bool = flag("--words", "Search: run the word tests too.")

    def keywords(self) -> dict[str, Any]:
        return passed_on(vars(self), "no_cache") | ({"cache": False} if self.no_cache else {})


def export_texts(
    path: Path, search: Search, seed: int, *, for_map: bool, force: bool, has_others: bool
) -> None:
    """`audit --export`. `has_others` says that options outside `search` were given too."""
    from unslant.search.options import TextOptions

    if has_others or search.keywords().keys() - TextOptions.__annotations__.keys():
        raise UnslantError(
            "--export only writes texts. Leave out SOURCE and the options that need one, and give "
            "them when you come back with the vectors."
        )
    texts = unslant.export_texts(path, for_map=for_map, force=force, seed=seed, **search.keywords())
    command = "`unslant run` with the same options and no --for-map," if for_map else "this again"
    advice = (
        f"Embed its {len(texts):,} texts in order, and save the vectors as .npy. Then run "
        f"{command} with that file as SOURCE, and --texts in place of --export."
    )
    show([*wrote(path), advice])
