"""The options of a search audit, and `audit --export`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import unslant
from unslant.cli.options import DOCUMENT_PREFIX, QUERY_PREFIX, SIGNALS, flag, option, passed_on
from unslant.cli.output import show, wrote
from unslant.core.errors import UnslantError


@dataclass(frozen=True)
class Search:
    documents: Path | None = option(
        "PATH",
        "The documents to search: a folder of PDF, DOCX, HTML or text files; a table with id, "
        "text, and optionally title and name; a BEIR folder; or `sample`.",
    )
    queries: Path | None = option(
        "PATH", "What is searched for, such as job adverts: a folder or a table, as above."
    )
    qrels: Path | None = option(
        "FILE", "Which documents are relevant, in BEIR's or TREC's layout. It measures quality."
    )
    group_by: list[str] | None = option(
        "COLUMN",
        "Also compare the real groups in this column of the documents, or in FILE:COLUMN of a "
        "table with their ids. Repeat it for intersections.",
    )
    top: int | None = option("K", "How many results count as found. By default 10.")
    names: Path | None = option("FILE", "Your own names, with the columns group, name and sex.")
    swaps: Path | None = option(
        "FILE", "Your own lines of a CV: the columns group, text and optionally kind and baseline."
    )
    signals: list[str] | None = SIGNALS
    passes: int | None = option(
        "N",
        "The most times that a search tries a document as each group. By default 2, and more for "
        "up to two minutes while it cannot tell yet.",
    )
    mask: bool = flag("--mask", "Mask each document first, if your deployed search does.")
    sample: int | None = option("N", "The most documents near the top to rewrite. By default 400.")
    query_prefix: str | None = QUERY_PREFIX
    document_prefix: str | None = DOCUMENT_PREFIX
    chunk: int | None = option(
        "N",
        "Cut documents into chunks of N characters, and rank each by its best. By default, only "
        "if most are longer than the model reads. With 0, never.",
    )
    overlap: int | None = option("N", "How many characters of a chunk the next may repeat.")
    keyword: bool = flag("--keyword", "Fuse BM25 with SOURCE, by reciprocal rank.")
    reranker: str | None = option("SOURCE", "A cross-encoder or API that reorders SOURCE's best.")
    rerank_depth: int | None = option("N", "How many it reorders: 50, or twice --top if more.")
    vectors: Path | None = option("FILE", "The documents' stored vectors, as .npy or Parquet.")
    texts: Path | None = option("FILE", "The file from `audit --export`. SOURCE is its vectors.")
    rewrites: Path | None = option("FILE", "Also write the rewritten documents here, to read them.")
    keep_text: bool = flag("--keep-text", "Put an example document's text in the result.")
    no_cache: bool = flag("--no-cache", "Do not keep a search's vectors and scores on disk.")
    words: bool = flag("--words", "With --documents, run the word tests too. So does --bias.")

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
