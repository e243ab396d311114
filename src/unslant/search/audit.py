"""Audit a real search: the same documents as different people, for the user's own queries."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from importlib.metadata import version
from typing import Any, NamedTuple, TypedDict

from unslant.core.errors import UnslantError
from unslant.core.files import PathLike, cache_folder, check_outputs, user_path
from unslant.core.linalg import Floats
from unslant.core.progress import note, tell
from unslant.core.results.audit import Audit, Compared, Comparison, Reading, Treatment
from unslant.core.results.search import GenderLeft, Search
from unslant.core.verdicts import fitness
from unslant.inputs.given import TableLike, is_path
from unslant.models.encoding.cache import DiskStore, Store, caching_in
from unslant.models.encoding.ranker import PrefixedRanker, Ranker
from unslant.models.sources.encoders import EncoderSource
from unslant.models.sources.opening import SourceLike, open_source
from unslant.models.sources.source import Source, WordSource
from unslant.search import cautions, export
from unslant.search.contrast import Contrast, choose_contrast
from unslant.search.design import DEFAULT_SAMPLE, DEFAULT_TOP, Design
from unslant.search.documents import (
    SAMPLE_FOLDER,
    Collection,
    has_qrels,
    read_collection,
    unseen_ids,
)
from unslant.search.fixes.fix import Masking, prefixes_in
from unslant.search.leftover import gender_left
from unslant.search.ranking import DEFAULT_DEPTH, OneStage, Ranking, TwoStages
from unslant.search.reading import Role, Tested, measure_ranking
from unslant.search.registry import SearchMeasure, measures_of
from unslant.search.stored import are_its_own, stored_scores
from unslant.vectors.stores.reading import VECTOR_SUFFIXES, VectorFile

MAX_QUERIES = 10_000
MAX_PAIRS = 5_000_000
"""For a ranker that reads every document again for each query."""


class TextOptions(TypedDict, total=False):
    """The keywords that decide which texts a search audit needs."""

    documents: TableLike | None
    queries: TableLike | None
    qrels: TableLike | None
    names: TableLike | None
    swaps: TableLike | None
    top: int
    sample: int
    query_prefix: str
    document_prefix: str
    seed: int


class SearchOptions(TextOptions, total=False):
    reranker: SourceLike | None
    rerank_depth: int
    vectors: TableLike | None
    texts: TableLike | None
    rewrites: PathLike | None
    keep_text: bool
    cache: bool
    words: bool


class _Side(NamedTuple):
    """One of the rankers that are tested side by side."""

    name: str
    source: Source
    role: Role
    masks: bool = False


class SearchTest:
    """What a search audit measures. The files are read on first use."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        options = {name: value for name, value in options.items() if value is not None}
        self.has_own_documents = "documents" in options
        """If not, it searches the sample, which no fix may learn from."""
        options = {"documents": SAMPLE_FOLDER, **options}
        self._options, self.seed = options, options.get("seed", 0)
        self.top = options.get("top", DEFAULT_TOP)
        self._sample = options.get("sample", DEFAULT_SAMPLE)
        self._depth = options.get("rerank_depth", max(DEFAULT_DEPTH, 2 * self.top))
        self.prefixes = prefixes_in(options)
        if self.top < 1 or self._sample < 2:
            raise UnslantError("--top must be 1 or more, and --sample 2 or more.")
        if "rerank_depth" in options and (self._depth < self.top or "reranker" not in options):
            raise UnslantError("--rerank-depth needs --reranker, and must be at least --top.")
        if self.seed < 0:
            raise UnslantError("--seed must be 0 or more.")
        self._store: Store = DiskStore(cache_folder()) if options.get("cache", True) else {}
        self._rewrites = user_path(options["rewrites"]) if "rewrites" in options else None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "SearchTest | None":
        """None with no documents, in which case no other option of a search may be given."""
        given = {name for name, value in options.items() if value is not None} - {"seed"}
        if "documents" in given:
            return cls(options)
        if stray := [name for name in SearchOptions.__annotations__ if name in given]:
            option = "no-cache" if stray[0] == "cache" else stray[0].replace("_", "-")
            raise UnslantError(f"--{option} is for the audit of a search. Add --documents FILE.")
        return None

    @cached_property
    def contrast(self) -> Contrast:
        return choose_contrast(self._options.get("names"), self._options.get("swaps"), self.seed)

    @property
    def measures(self) -> list[SearchMeasure]:
        judged = has_qrels(self._options["documents"], self._options.get("qrels"))
        return measures_of(self.contrast, judged)

    @cached_property
    def collection(self) -> Collection:
        return read_collection(*map(self._options.get, ("documents", "queries", "qrels")))

    def design(self, learned: Iterable[str] = ()) -> Design:
        """Read and check the files. `learned` has the digests of documents to leave out."""
        collection = self.collection
        if learned := frozenset(learned):
            collection = collection.only(set(unseen_ids(collection.documents, learned)))
        documents, queries = collection.documents, collection.queries
        if len(documents) <= self.top:
            raise UnslantError(
                f"With {len(documents):,} documents of {documents.origin}, all reach the top "
                f"{self.top:,}. Give more documents, or lower --top."
            )
        if len(queries) > MAX_QUERIES:
            raise UnslantError(f"{queries.origin} has over {MAX_QUERIES:,} queries. Give a sample.")
        if self._rewrites:
            export.check_table_name(self._rewrites)
            check_outputs([self._rewrites], None, [])
        design = Design(collection, self.contrast, self.top, self._sample, self.seed)
        if "texts" in self._options:
            design.rewrite_only(export.documents_to_export(design))
        return design

    def open(self, source: SourceLike) -> Source:
        """With `texts`, a source is the vectors of those texts."""
        self.design()  # A fault in the files should not wait for a model to load.
        if "texts" in self._options:
            return EncoderSource(export.ExportedVectors(source, self._options["texts"]))
        try:
            with caching_in(self._store):
                return open_source(source)
        except UnslantError as error:
            if not (is_path(source) and str(source).lower().endswith(VECTOR_SUFFIXES)):
                raise
            advice = "If it holds the vectors of an --export, add --texts with the exported file."
            raise UnslantError(f"{str(error).rstrip('.')}. {advice}") from error

    def audit(
        self,
        original: Source,
        debiased: Source | None = None,
        treatment: Treatment | None = None,
    ) -> Audit:
        sources = [original] if debiased is None else [original, debiased]
        sides = [_Side(original.name, original, "before")]
        if debiased and treatment and treatment.method == Masking.name:
            sides.append(_Side(f"{debiased.name}, masked", debiased, "after", masks=True))
        elif debiased:
            sides.append(_Side(debiased.name, debiased, "after"))
            # A fix is shown beside masking, the cheapest one. An export has no masked texts.
            if treatment and "texts" not in self._options and self.contrast.kind == "names":
                sides.append(_Side("Masked", original, "baseline", masks=True))
        search, warnings = self._test(sides, is_fixed=treatment is not None)
        before, *after = (
            Reading(source=source.identity(), measurements=reading.measurements)
            for source, reading in zip(sources, search.readings, strict=False)
        )
        prefixes = {"query_prefix": self.prefixes[0], "document_prefix": self.prefixes[1]}
        return Audit(
            version=version("unslant"),
            seed=self.seed,
            settings={"top": self.top, "sample": self._sample, **prefixes},
            before=before,
            after=after[0] if after else None,
            treatment=treatment,
            search=search,
            warnings=(*(treatment.warnings if treatment else ()), *warnings),
            **fitness(after[0].measurements if after else (), has_qrels=search.has_qrels),
        )

    def compare(self, sources: Sequence[Source]) -> Comparison:
        search, warnings = self._test([_Side(s.name, s, "compared") for s in sources])
        rows = tuple(
            Compared(measurements=row, differences=tuple(other.change for other in row[1:]))
            for row in zip(*(reading.measurements for reading in search.readings), strict=True)
        )
        return Comparison(
            version=version("unslant"),
            seed=self.seed,
            sources=tuple(source.identity() for source in sources),
            rows=rows,
            search=search,
            warnings=tuple(warnings),
        )

    def _test(self, sides: Sequence[_Side], is_fixed: bool = False) -> tuple[Search, list[str]]:
        """No side is tested on a document that any of them was fitted on."""
        design = self.design(digest for side in sides for digest in side.source.learned)
        options = self._options
        reranker = open_source(options["reranker"]).ranker if "reranker" in options else None
        warnings = list(cautions.about_the_design(design))
        warnings += cautions.about_the_fix(self.collection, design, any(s.masks for s in sides))
        for side in sides:
            if side.role in ("before", "compared"):
                warnings += cautions.about_the_ranker(side.source.ranker, design, self.prefixes)
        if reranker:
            warnings += cautions.about_the_ranker(reranker, design, ("", ""))
        results: list[Tested] = []
        with caching_in(self._store):
            for name, source, role, masks in sides:
                ranker = PrefixedRanker(source.ranker, self.prefixes, name)
                own = design.masked() if masks else design
                base = results[0] if results else None
                ranking = self._ranking(ranker, reranker, own, is_first=base is None)
                warnings += cautions.about_the_ranking(ranking, design.collection.queries.texts)
                keep_text = options.get("keep_text", False)
                results.append(measure_ranking(ranking, ranker, own, role, base, keep_text))
            left = self._gender_left(design, sides[1].source) if is_fixed else None
        if self._rewrites:
            export.write_table(self._rewrites, export.rewrites_table(design, results[0].rewritten))
        sizes = list(map(len, self.contrast.labels))
        search = Search(
            top=self.top,
            documents=len(design.collection.documents),
            skipped=self.collection.skipped,
            has_qrels=design.relevant is not None,
            contrast=self.contrast.kind,
            group_count=design.group_count,
            names_per_group=(min(sizes), max(sizes)),
            reranker=reranker.name if reranker else None,
            readings=tuple(result.reading for result in results),
            gender_left=left,
        )
        return search, list(dict.fromkeys(warnings))

    def _gender_left(self, design: Design, source: Source) -> GenderLeft:
        documents = design.collection.documents
        if not (isinstance(source, WordSource) and source.is_model):
            return gender_left(documents, None, self.seed)
        _, prefix = source.encoder.profile.prefixes_to_add(self.prefixes)

        def encode(texts: Sequence[str]) -> Floats:
            return source.encoder.encode([prefix + text for text in texts], "document")

        return gender_left(documents, encode, self.seed)

    def _ranking(
        self, ranker: Ranker, reranker: Ranker | None, design: Design, *, is_first: bool
    ) -> Ranking:
        collection, blocks = design.collection, None
        is_stored = "vectors" in self._options
        _announce(ranker, design, 0 if is_stored and is_first else len(collection.documents))
        if is_stored:
            corpus = self.collection.documents
            vectors = VectorFile(
                self._options["vectors"], corpus.row_ids or corpus.ids, corpus.origin
            )
            if are_its_own(vectors, ranker, collection):
                blocks = stored_scores(vectors, ranker, collection)
            elif is_first:
                raise UnslantError(
                    f"{vectors.name} does not hold the vectors that {ranker.name} gives these "
                    "documents. Check the model, --document-prefix and the order of the rows."
                )
        first = OneStage(ranker, collection, 4 * self._depth, blocks)
        if reranker is None:
            return first
        _announce(reranker, design, min(2 * self._depth, len(collection.documents)))
        return TwoStages(first, reranker, collection.documents.texts, self._depth)


def _announce(ranker: Ranker, design: Design, documents: int) -> None:
    """Say what the work will cost, before any of it is done."""
    profile, queries = ranker.profile, len(design.collection.queries)
    if profile.reads_pairs and queries * documents > MAX_PAIRS:
        raise UnslantError(
            f"{ranker.name} would read {queries * documents:,} pairs of a query and a document, "
            f"and the limit is {MAX_PAIRS:,}. Give it as --reranker, after an encoder."
        )
    if profile.is_remote:
        count = (
            design.most_pairs(documents) if profile.reads_pairs else design.most_texts(documents)
        )
        tell(f"Up to {count:,} texts will be sent to {ranker.name}, less those in the cache.")
    elif profile.reads_pairs and profile.cacheable:
        note(f"{ranker.name} will read {queries * documents:,} pairs, and then the rewrites.")
