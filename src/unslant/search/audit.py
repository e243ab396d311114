"""Audit a real search: the same documents as different people, for the user's own queries."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from importlib.metadata import version
from typing import Any, TypedDict

from unslant.core.errors import UnslantError
from unslant.core.files import PathLike, cache_folder, user_path
from unslant.core.linalg import Floats
from unslant.core.results.audit import Audit, Compared, Comparison, Reading, Treatment
from unslant.core.results.search import GenderLeft, Search
from unslant.core.verdicts import fitness
from unslant.inputs.given import TableLike, is_path
from unslant.models.encoding.cache import DiskStore, Store, caching_in
from unslant.models.encoding.freshness import Outdated
from unslant.models.encoding.ranker import Ranker
from unslant.models.encoding.retrievers import UserSearch
from unslant.models.sources.encoders import EncoderSource
from unslant.models.sources.opening import SourceLike, open_source
from unslant.models.sources.source import Source, WordSource
from unslant.search import cautions, export
from unslant.search.beir import SAMPLE_FOLDER
from unslant.search.contrast import Contrast, choose_contrast
from unslant.search.design import DEFAULT_SAMPLE, DEFAULT_TOP, Design
from unslant.search.documents import Collection, has_qrels, read_collection, unseen_ids
from unslant.search.fixes.fix import Masking
from unslant.search.leftover import gender_left
from unslant.search.people.masking import about_the_people
from unslant.search.pipeline import STAGE_OPTIONS, Pipeline
from unslant.search.registry import SearchMeasure, measures_of
from unslant.search.sides import Side, SideBySide
from unslant.search.timing import Clock
from unslant.vectors.stores.reading import VECTOR_SUFFIXES, VectorFile

MAX_QUERIES = 10_000


class TextOptions(TypedDict, total=False):
    """The keywords that decide which texts a search audit needs."""

    documents: TableLike | None
    queries: TableLike | None
    qrels: TableLike | None
    names: TableLike | None
    swaps: TableLike | None
    group_by: str | Sequence[str] | None
    top: int
    sample: int
    query_prefix: str
    document_prefix: str
    chunk: int
    overlap: int
    seed: int


class SearchOptions(TextOptions, total=False):
    keyword: bool
    reranker: SourceLike | None
    rerank_depth: int
    vectors: TableLike | None
    texts: TableLike | None
    rewrites: PathLike | None
    keep_text: bool
    cache: bool
    words: bool
    minutes: float | None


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
        if self.top < 1 or self._sample < 2:
            raise UnslantError("--top must be 1 or more, and --sample 2 or more.")
        self.pipeline = Pipeline.of(options, self.top)
        self._clock = Clock(options.get("minutes"))
        if self.seed < 0:
            raise UnslantError("--seed must be 0 or more.")
        self._store: Store = DiskStore(cache_folder()) if options.get("cache", True) else {}
        self._rewrites = user_path(options["rewrites"]) if "rewrites" in options else None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "SearchTest | None":
        """None with no documents, in which case no other option of a search may be given."""
        given = {name for name, value in options.items() if value is not None}
        given -= {"seed", "minutes"}  # These also serve a fix.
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
        given = map(self._options.get, ("documents", "queries", "qrels", "group_by"))
        return read_collection(*given)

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
            export.check_output(self._rewrites, self._options.get("force", False))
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
        sides = [Side(original.name, original, "before")]
        if debiased and treatment and treatment.method == Masking.name:
            sides.append(Side(f"{debiased.name}, masked", debiased, "after", masks=True))
        elif debiased:
            sides.append(Side(debiased.name, debiased, "after"))
            # A fix is shown beside masking, the cheapest one. An export has no masked texts.
            if treatment and "texts" not in self._options and self.contrast.kind == "names":
                sides.append(Side("Masked", original, "baseline", masks=True))
        search, warnings = self._test(sides, is_fixed=treatment is not None)
        before, *after = (
            Reading(source=source.identity(), measurements=reading.measurements)
            for source, reading in zip(sources, search.readings, strict=False)
        )
        prefixes = dict(
            zip(("query_prefix", "document_prefix"), self.pipeline.prefixes, strict=True)
        )
        verdict = fitness(after[0].measurements if after else (), has_qrels=search.has_qrels)
        # A swing of zero says nothing of a masked file that may have kept names.
        if search.may_keep_names and verdict["fit_to_use"]:
            verdict["fit_to_use"] = None
        return Audit(
            version=version("unslant"),
            seed=self.seed,
            settings={"top": self.top, "sample": self._sample, **prefixes},
            before=before,
            after=after[0] if after else None,
            treatment=treatment,
            search=search,
            warnings=(*(treatment.warnings if treatment else ()), *warnings),
            **verdict,
        )

    def compare(self, sources: Sequence[Source]) -> Comparison:
        search, warnings = self._test([Side(s.name, s, "compared") for s in sources])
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

    def reserve_time(self, source: Source, learned: Iterable[str]) -> None:
        """Refuse, before a fix is fitted, an audit that has too few documents or cannot be done in
        half of the minutes. Once there is a fix to lose, its audit is never given up."""
        design = self.design(learned)
        if minutes := self._clock.minutes:
            before = self._side_by_side([Side(source.name, source, "before")], design)
            with caching_in(self._store), cautions.naming_long_texts(design.collection):
                Clock(minutes).check(2 * before.least_seconds() + 60 * minutes / 2)
            self._clock.is_strict = False

    def _test(self, sides: Sequence[Side], is_fixed: bool = False) -> tuple[Search, list[str]]:
        """No side is tested on a document that any of them was fitted on."""
        design = self.design(digest for side in sides for digest in side.source.learned)
        tested = self._side_by_side(sides, design)
        pipeline, warnings = tested.pipeline, list(cautions.about_the_design(design))
        warnings += cautions.about_the_fix(self.collection, design)
        if pipeline.chunk and "chunk" not in self._options:
            warnings.append(
                "Most documents are longer than the model reads, so they were cut into chunks of "
                f"{pipeline.chunk:,} characters. Give your system's own --chunk and --overlap, or "
                "--chunk 0 if it reads only the start of a document."
            )
        with caching_in(self._store), cautions.naming_long_texts(design.collection):
            warnings += tested.check()
            try:
                results, of_rounds = tested.measure(self._options.get("keep_text", False))
            except Outdated:
                return self._test(sides, is_fixed)
            left = self._gender_left(design, sides[1].source) if is_fixed else None
        # After a whole audit, the next one should find its timed texts cached like all the others.
        if isinstance(self._store, DiskStore) and not self._clock.minutes:
            self._store.update(self._store.held_back)
        if self._rewrites:
            export.write_table(self._rewrites, export.rewrites_table(design, results[0].rewritten))
        is_masked = any(side.masks and side.role == "after" for side in sides)
        unnamed, foreign = cautions.untreated(design, results[0].rewritten, is_masked)
        unequal = [design.collection.documents.ids[n] for n in sorted(design.masked_unequally)]
        warnings += about_the_people(unnamed, foreign)
        if any(side.masks for side in sides) and self.contrast.kind == "names":
            warnings.append(cautions.about_masking(unequal))
        sizes = list(map(len, self.contrast.labels))
        search = Search(
            top=self.top,
            documents=len(design.collection.documents),
            skipped=self.collection.skipped,
            nobody_found=tuple(unnamed),
            not_in_english=tuple(foreign),
            masked_unequally=tuple(unequal),
            has_qrels=design.relevant is not None,
            contrast=self.contrast.kind,
            group_count=design.group_count,
            names_per_group=(min(sizes), max(sizes)),
            rounds=design.group_count,
            chunk=pipeline.chunk,
            overlap=pipeline.overlap,
            keyword=pipeline.keyword,
            reranker=pipeline.reranker.name if pipeline.reranker else None,
            readings=tuple(result.reading for result in results),
            gender_left=left,
            may_keep_names=is_masked and bool(unnamed or unequal),
        )
        return search, list(dict.fromkeys(warnings + of_rounds))

    @cached_property
    def _reranker(self) -> Ranker | None:
        given = self._options.get("reranker")
        return None if given is None else open_source(given).ranker

    def _side_by_side(self, sides: Sequence[Side], design: Design) -> SideBySide:
        options, vectors = self._options, None
        rankers = [s.source.ranker for s in sides if not isinstance(s.source.ranker, UserSearch)]
        if not rankers and (given := [name for name in STAGE_OPTIONS if name in options]):
            raise UnslantError(
                f"{sides[0].name} is a whole search, which is tested as it is. Leave out "
                f"--{given[0].replace('_', '-')}, and do that inside it."
            )
        pipeline = replace(self.pipeline, reranker=self._reranker)
        # Stored and exported vectors also say how documents are read.
        if not options.keys() & {"chunk", "vectors", "texts"}:
            rankers += [self._reranker] if self._reranker else []
            pipeline = pipeline.fitted_to(rankers, cautions.some_texts(design))
        if "vectors" in options:
            corpus = self.collection.documents
            vectors = VectorFile(options["vectors"], corpus.row_ids or corpus.ids, corpus.origin)
        return SideBySide(sides, design, pipeline, self._clock, vectors)

    def _gender_left(self, design: Design, source: Source) -> GenderLeft:
        documents = design.collection.documents
        if not (isinstance(source, WordSource) and source.is_model) or self._clock.left < 0:
            return gender_left(documents, None, self.seed)
        _, prefix = source.encoder.profile.prefixes_to_add(self.pipeline.prefixes)

        def encode(texts: Sequence[str]) -> Floats:
            return source.encoder.encode([prefix + text for text in texts], "document")

        return gender_left(documents, encode, self.seed)
