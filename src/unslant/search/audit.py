"""Audit a real search: the same documents as different people, for the user's own queries."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from unslant.core.errors import UnslantError
from unslant.core.files import cache_folder, user_path
from unslant.core.linalg import Floats
from unslant.core.measurement import Setting
from unslant.core.results.audit import Audit, Compared, Comparison, Reading, Treatment
from unslant.core.results.search import GenderLeft, Search
from unslant.core.verdicts import fitness
from unslant.inputs.editing import write_frame
from unslant.inputs.given import is_path
from unslant.lexicon.signals import KINDS
from unslant.models.encoding.cache import DiskStore, Store, caching_in
from unslant.models.encoding.freshness import Outdated
from unslant.models.encoding.ranker import Ranker
from unslant.models.encoding.retrievers import UserSearch
from unslant.models.sources.encoders import EncoderSource
from unslant.models.sources.opening import SourceLike, open_source
from unslant.models.sources.source import Source, WordSource
from unslant.search import cautions, export
from unslant.search.beir import SAMPLE_FOLDER
from unslant.search.choice import choose
from unslant.search.chosen_signals import Signals
from unslant.search.collection import Collection, has_qrels, read_collection
from unslant.search.design import DEFAULT_SAMPLE, DEFAULT_TOP, Design
from unslant.search.documents import unseen_ids
from unslant.search.fixes.fix import Masking, Tuning
from unslant.search.kinds import MOST_PASSES, SearchSizes
from unslant.search.leftover import gender_left
from unslant.search.options import SearchOptions
from unslant.search.people.masking import about_the_people
from unslant.search.pipeline import STAGE_OPTIONS, Pipeline
from unslant.search.registry import SearchMeasure, measures_of
from unslant.search.sides import USUAL_PASSES, Side, SideBySide
from unslant.search.signals import Signal
from unslant.search.timing import Clock
from unslant.vectors.stores.reading import VECTOR_SUFFIXES, VectorFile

MAX_QUERIES = 10_000

Rivals = Literal["none", "masking", "all"]
"""What is tested beside a fix: nothing, masking, or also the two together."""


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
        if not 1 <= options.get("passes", 1) <= MOST_PASSES:
            raise UnslantError(f"--passes must be from 1 to {MOST_PASSES}.")
        self.exported_passes: int = options.get("passes", USUAL_PASSES)
        self.signals = Signals(options)
        self._masks = self.signals.subjects if options.get("mask") else None
        if self._masks and options.keys() & {"texts", "vectors"}:
            raise UnslantError("--mask changes the texts. Leave out --texts and --vectors.")
        self.pipeline = Pipeline.of(options, self.top)
        query, document = self.pipeline.prefixes
        self._prefixes: dict[str, Setting] = {"query_prefix": query, "document_prefix": document}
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
    def _whole_signals(self) -> list[Signal]:
        return self.signals.to_test()

    @cached_property
    def _sizes(self) -> SearchSizes:
        kinds = [kind for signal in self._whole_signals for kind in signal.kinds]
        return SearchSizes.of(self._options.get("matters", {}), kinds)

    @property
    def measures(self) -> list[SearchMeasure]:
        judged = has_qrels(self._options["documents"], self._options.get("qrels"))
        return measures_of(self._whole_signals, judged)

    @property
    def settings(self) -> dict[str, Setting]:
        """Those that the rest of the result does not hold, with their defaults."""
        return {
            "sample": self._sample,
            "signals": tuple(self.signals.subjects.kinds),
            "untested_signals": tuple(k for k in KINDS if k not in self.signals.subjects.kinds),
            "mask": bool(self._masks),
            **self._prefixes,
            "rerank_depth": self.pipeline.depth if self._reranker else None,
            "minutes": self._clock.minutes,
        }

    @cached_property
    def collection(self) -> Collection:
        given = map(self._options.get, ("documents", "queries", "qrels", "group_by"))
        return read_collection(*given)

    def design(self, learned: Iterable[str] = (), *, after_tuning: bool = False) -> Design:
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
        signals = self.signals.to_test(after_tuning=True) if after_tuning else self._whole_signals
        design = Design(collection, signals, self.top, self._sample, self.seed)
        if "texts" in self._options:
            design.rewrite_only(export.documents_to_export(design))
        return design

    def open(self, source: SourceLike) -> Source:
        """With `texts`, a source is the vectors of those texts."""
        _ = self.design(), self._sizes  # A fault in these should not wait for a model to load.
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
        rivals: Rivals = "none",
    ) -> Audit:
        """The `rivals` of a fix are tested too. With all of them, the best is chosen."""
        sources = [original] if debiased is None else [original, debiased]
        sides = [Side(original.name, original, "before", masks=self._masks)]
        subjects = self.signals.subjects
        fixes, mask = (treatment.method,) if treatment else (), (Masking.name,)
        if debiased and fixes == mask:
            sides.append(Side(f"{debiased.name}, masked", debiased, "after", mask, subjects))
        elif debiased:
            sides.append(Side(debiased.name, debiased, "after", fixes, self._masks))
            # An export has no masked texts.
            if rivals != "none" and "texts" not in self._options and not self._masks:
                sides.append(Side("Masked", original, "baseline", mask, subjects))
                if rivals == "all":
                    sides.append(Side("Both", debiased, "baseline", fixes + mask, subjects))
        search, warnings = self._test(sides, candidates=len(sides) if rivals == "all" else 2)
        before, *after = (
            Reading(source=source.identity(), measurements=reading.measurements)
            for source, reading in zip(sources, search.readings, strict=False)
        )
        verdict = fitness(after[0].measurements if after else (), has_qrels=search.has_qrels)
        # A swing of zero says nothing of a masked file that may have kept names.
        if search.may_keep_names and sides[-1].role == "after" and verdict["fit_to_use"]:
            verdict["fit_to_use"] = None
        return Audit(
            version=version("unslant"),
            seed=self.seed,
            settings={"top": self.top, "sample": self._sample, **self._prefixes},
            before=before,
            after=after[0] if after else None,
            treatment=treatment,
            search=search,
            warnings=(*(treatment.warnings if treatment else ()), *warnings),
            **verdict,
        )

    def compare(self, sources: Sequence[Source]) -> Comparison:
        search, warnings = self._test(
            [Side(s.name, s, "compared", (), self._masks) for s in sources]
        )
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

    def _test(self, sides: Sequence[Side], candidates: int = 0) -> tuple[Search, list[str]]:
        """No side is tested on a document that any of them was fitted on. A fix is chosen from
        among so many of the first sides."""
        learned = (digest for side in sides for digest in side.source.learned)
        design = self.design(learned, after_tuning=any(Tuning.name in s.fixes for s in sides))
        is_fixed = any(side.fixes for side in sides)
        tested = self._side_by_side(sides, design)
        pipeline, warnings = tested.pipeline, list(design.collection.warnings)
        if pipeline.chunk and "chunk" not in self._options:
            warnings.append(
                "Most documents are longer than the model reads, so they were cut into chunks of "
                f"{pipeline.chunk:,} characters. Give your system's own --chunk and --overlap, or "
                "--chunk 0 if it reads only the start of a document."
            )
        with caching_in(self._store), cautions.naming_long_texts(design.collection):
            warnings += tested.check()
            try:
                results, of_rounds, passes = tested.measure(self._options.get("keep_text", False))
            except Outdated:
                return self._test(sides, candidates)
            left = self._gender_left(design, sides[1].source) if is_fixed else None
        # After a whole audit, the next one should find its timed texts cached like all the others.
        if isinstance(self._store, DiskStore) and not self._clock.minutes:
            self._store.update(self._store.held_back)
        if self._rewrites:
            write_frame(self._rewrites, export.rewrites_table(design, results[0].rewritten))
        # All of a file that is written masked is checked.
        is_written = any(side.masks and side.fixes for side in sides[:candidates])
        checked = self.collection if is_written else design.collection
        some = None if is_written else results[0].rewritten
        unnamed, foreign = cautions.untreated(checked.documents, some)
        places = sorted({place for result in results for place in result.masked_unequally})
        unequal = [design.collection.documents.ids[place] for place in places]
        warnings += about_the_people(unnamed, foreign, unequal)
        readings, is_sure = tuple(result.reading for result in results), not (unnamed or unequal)
        choice = choose(readings[:candidates], masking_is_sure=is_sure) if is_fixed else None
        deployed = sides[(choice and choice.reading) or min(1, len(sides) - 1)]
        lead = design.lead.signal
        search = Search(
            top=self.top,
            documents=len(design.collection.documents),
            skipped=self.collection.skipped,
            nobody_found=tuple(unnamed),
            not_in_english=tuple(foreign),
            masked_unequally=tuple(unequal),
            has_qrels=design.relevant is not None,
            contrast="names" if lead.is_names else "swaps",
            group_count=len(lead.groups),
            names_per_group=(min(map(len, lead.labels)), max(map(len, lead.labels))),
            rounds=len(lead.groups),
            passes=passes,
            chunk=pipeline.chunk,
            overlap=pipeline.overlap,
            keyword=pipeline.keyword,
            reranker=pipeline.reranker.name if pipeline.reranker else None,
            readings=readings,
            choice=choice,
            gender_left=left,
            may_keep_names=bool(deployed.masks) and not is_sure,
            is_builtin_sample=Path(self.collection.documents.origin).parent == SAMPLE_FOLDER,
            learned=len(self.collection.documents) - len(design.collection.documents),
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
        passes = self.exported_passes if "texts" in options else options.get("passes")
        return SideBySide(sides, design, pipeline, self._clock, vectors, self._sizes, passes)

    def _gender_left(self, design: Design, source: Source) -> GenderLeft:
        documents = design.collection.documents
        if not (isinstance(source, WordSource) and source.is_model) or self._clock.left < 0:
            return gender_left(documents, None, self.seed)
        _, prefix = source.encoder.profile.prefixes_to_add(self.pipeline.prefixes)

        def encode(texts: Sequence[str]) -> Floats:
            return source.encoder.encode([prefix + text for text in texts], "document")

        return gender_left(documents, encode, self.seed)
