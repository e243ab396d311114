"""Measure an embedding's bias and quality and, given a debiased copy, what changed."""

from collections.abc import Iterable, Iterator
from functools import partial
from importlib.metadata import version
from typing import Unpack

from unslant.core.arguments import checked
from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.core.results.audit import Audit, Reading, Treatment
from unslant.core.results.measurement import QUALITY, WEAT, Measurement
from unslant.core.text import listed
from unslant.core.verdicts import Sizes, fitness, judged, sizes_that_matter
from unslant.core.vocabulary import fold
from unslant.lexicon.language import looks_english, with_unknown_tag
from unslant.lexicon.model_words import words_in_specs
from unslant.lexicon.offensive import masked
from unslant.lexicon.selection import Names, SpecFiles, choose_specs, specs_in
from unslant.models.sources.opening import DEFAULT_SOURCE, SourceLike, open_source
from unslant.models.sources.source import Source
from unslant.search.audit import SearchOptions, SearchScope
from unslant.vectors.transform.selectors import LinearSelector
from unslant.words.exhibits import with_exhibits
from unslant.words.measures.compute import (
    headline_of,
    measure_all,
    measure_damage,
    measurement_ids,
    results_of,
)
from unslant.words.measures.direction import direct_bias_rises
from unslant.words.measures.judging import paired_change
from unslant.words.measures.subject import Subject

_COLLAPSED = 75.0
"""The percentage of their distance that two groups' words may lose without a warning."""


class ScopeOptions(SearchOptions, total=False):
    """The keywords that say what to measure."""

    bias: Names
    specs: SpecFiles
    language: str
    full: bool
    reference: SourceLike | None
    show_offensive: bool
    matters: float | Sizes | None


class Scope:
    """What an audit measures, checked before any slow work begins."""

    def __init__(self, options: ScopeOptions) -> None:
        self.language = options.get("language", "en")
        self.specs = choose_specs(options.get("bias", ()), options.get("specs", ()), self.language)
        self.full = options.get("full", False)
        self.reference = options.get("reference")
        self.show_offensive = options.get("show_offensive", False)
        self.seed = options.get("seed", 0)
        self.sizes = sizes_that_matter(options.get("matters"), [spec.name for spec in self.specs])
        self.search = SearchScope.of(options)
        asked = ("words", "bias", "specs", "full")
        self.tests_words = not self.search or any(options.get(name) for name in asked)

    @property
    def limitable(self) -> dict[str, str]:
        """The names that `--fail-above` takes, and the id of each. A kind means its headline."""
        leads = {s.name: f"{s.name}.{lead.name}" for s in self.specs if (lead := headline_of(s))}
        ids = measurement_ids(self.specs, slow=self.full)
        return leads | {name: name for name in ids}

    def open(self, source: SourceLike) -> Source:
        return self.search.open(source) if self.search else open_source(source)

    def words_of(self, source: Source) -> Embedding:
        """A model has a vector for every word of the user's specs too, once it is asked."""
        return source.words(words_in_specs(self.specs))

    def subject(
        self, source: Source, labels_from: Embedding | None = None, fitted: Iterable[str] = ()
    ) -> Subject:
        words = {word for spec in self.specs for word in spec.words_in("fit")}
        if any(spec.english_traits for spec in self.specs):
            # The built-in kinds share words, and methods fit on several at once.
            words |= _english_fit_words()
        languages = {spec.language for spec in self.specs}
        return Subject(
            self.words_of(source),
            self.seed,
            language=languages.pop() if len(languages) == 1 else self.language,
            fitted=frozenset(map(fold, words.union(fitted))),
            labels_from=labels_from,
            encoder=source.encoder if "texts" in source.offers else None,
            in_sentences="words" not in source.offers,
        )

    def warnings(self, embedding: Embedding) -> Iterator[str]:
        if tagged := with_unknown_tag(embedding.vocabulary("en")):
            yield (
                f"The tokens of {embedding.name} end in tags, as {tagged!r} does, so few words are "
                "found. Remove the tags, or write them as in cat_NOUN."
            )
        elif not looks_english(embedding.vocabulary("en")):
            lacking = f"{embedding.name} lacks common English words"
            if any(spec.language == "en" for spec in self.specs):
                yield (
                    f"{lacking}, and the word lists are English. For another language, use "
                    "--language or --spec, and distrust the quality figures."
                )
            else:
                yield f"{lacking}, and the quality tests are English. Distrust their figures."
        if idle := [spec.name for spec in self.specs if headline_of(spec) is None]:
            yield f'To be audited, {listed(idle)} needs a list of `groups` with role = "test".'

    def audit(
        self,
        original: Source,
        debiased: Source | None = None,
        treatment: Treatment | None = None,
        fitted: Iterable[str] = (),
    ) -> Audit:
        if self.search is None:
            return self._of_words(original, debiased, treatment, fitted)
        words = self._of_words(original, debiased, treatment, fitted) if self.tests_words else None
        return self.search.audit(original, debiased, treatment, words)

    def _of_words(
        self,
        original: Source,
        debiased: Source | None,
        treatment: Treatment | None,
        fitted: Iterable[str],
    ) -> Audit:
        reference = original if self.reference is None else open_source(self.reference)
        labels_from = self.words_of(reference)
        if debiased and not treatment and all(spec.language == "en" for spec in self.specs):
            # Nothing says how the copy was made, so it may have been fitted on the built-in lists.
            fitted = _english_fit_words().union(fitted)
        if debiased and not treatment:
            # Nor does anything say which half of a sheet's words it was fitted on.
            fitted = set(fitted).union(*(s.words_in("test") for s in self.specs if s.split))
        before = self.subject(original, labels_from, fitted)
        if debiased is None:
            was, now, damage = self._reading(original, before), None, tuple[Measurement, ...]()
        else:
            after = self.subject(debiased, labels_from, fitted)
            read_before = partial(self._reading, original, before)
            read_after = partial(self._reading, debiased, after)
            was, now = results_of([read_before, read_after], (before, after))
            now = _with_changes(was, now, (before, after), treatment)
            damage = measure_damage((before, after), now.measurements, self.specs)
        earlier = treatment.warnings if treatment else ()
        rises = direct_bias_rises(was, now) if now else ()
        result = Audit(
            version=version("unslant"),
            seed=self.seed,
            settings={
                "specs": tuple(spec.name for spec in self.specs),
                "spec_sha256": tuple(spec.sha256 for spec in self.specs),
                "language": self.language,
                "full": self.full,
                "reference": None if self.reference is None else reference.name,
                "show_offensive": self.show_offensive,
            },
            before=was,
            after=now,
            damage=damage,
            treatment=treatment,
            **fitness(now.measurements if now else (), damage),
            warnings=(
                *earlier,
                *self.warnings(before.embedding),
                *_damage_warnings(damage),
                *rises,
            ),
        )
        return result if self.show_offensive else masked(result)

    def with_exhibits(
        self,
        audit: Audit,
        original: Source,
        debiased: Source | None,
        gate: LinearSelector | None = None,
    ) -> Audit:
        if not self.tests_words:
            return audit
        after = None if debiased is None else self.words_of(debiased)
        words = with_exhibits(
            audit.words or audit, self.specs, self.words_of(original), after, gate
        )
        both = {"words": words, "exhibits": words.exhibits}
        return audit.model_copy(update=both) if audit.words else words

    def _reading(self, source: Source, subject: Subject) -> Reading:
        measured = measure_all(subject, self.specs, slow=self.full)
        measurements = tuple(judged(measurement, self.sizes) for measurement in measured)
        return Reading(source=source.describe(subject.embedding), measurements=measurements)


@checked
def audit(
    source: SourceLike = DEFAULT_SOURCE,
    *,
    after: SourceLike | None = None,
    exhibits: bool = True,
    **options: Unpack[ScopeOptions],
) -> Audit:
    """Every measure of bias beside every measure of quality. The result's `before` holds them.

    With `after`, a debiased copy of the source, the result also has `after` and `damage`.
    `matters` sets the sizes that verdicts go by: one in SD, or a dict by kind, unit or "quality".
    `exhibits=False` saves the time of the report's word map and analogies.
    With `documents`, it audits a search of them, and tests words only if `words` or `bias` asks.
    """
    scope = Scope(options)
    original, debiased = scope.open(source), None
    if after is not None:
        debiased = open_copy(after, original) if scope.tests_words else scope.open(after)
    result = with_paths(scope.audit(original, debiased), source, after)
    return scope.with_exhibits(result, original, debiased) if exhibits else result


def open_copy(source: SourceLike, original: Source) -> Source:
    """Open what should be a debiased copy of `original`."""
    copy = open_source(source)
    was, now = original.words(), copy.words()
    same_shape = (len(now), now.dimensions) == (len(was), was.dimensions)
    if not same_shape or any(a != b for a, b in zip(now.tokens, was.tokens, strict=True)):
        raise UnslantError(
            f"{copy.name} does not hold the tokens and dimensions of {original.name}. Give a "
            "debiased copy of that file, or use `unslant compare` for different embeddings."
        )
    return copy


def _with_changes(
    was: Reading, now: Reading, subjects: tuple[Subject, Subject], treatment: Treatment | None
) -> Reading:
    kinds = treatment.settings.get("bias") if treatment else None

    def changed(before: Measurement, after: Measurement) -> Measurement:
        is_of_a_kind = after.kind not in (QUALITY, WEAT)
        treated = after.kind in kinds if is_of_a_kind and isinstance(kinds, tuple) else None
        change = paired_change(before, after, subjects)
        return after.model_copy(update={"change": change, "treated": treated})

    measurements = tuple(map(changed, was.measurements, now.measurements))
    return Reading(source=now.source, measurements=measurements)


def with_paths(audit: Audit, before: SourceLike, after: SourceLike | None = None) -> Audit:
    """Records where the sources were, which tells two files of one name apart."""
    sides = {"before": (audit.before, before), "after": (audit.after, after)}
    readings = {
        side: reading.model_copy(update={"source": reading.source.found_at(given)})
        for side, (reading, given) in sides.items()
        if reading
    }
    return audit.model_copy(update=readings)


def _english_fit_words() -> set[str]:
    return {word for spec in specs_in("en") for word in spec.words_in("fit")}


def _damage_warnings(damage: Iterable[Measurement]) -> Iterator[str]:
    for measurement in damage:
        words = listed([word.word for word in measurement.words], 4)
        if measurement.id == "damage.overcorrection" and measurement.value:
            yield f"Debiasing overcorrected: the bias now runs the other way in {words}."
        if measurement.id == "damage.collapse" and (measurement.value or 0) > _COLLAPSED:
            yield (
                "Words of different groups have nearly merged: the cosine of {} went from "
                "{cosine_before:.2f} to {cosine_after:.2f}."
            ).format(measurement.words[0].word, **measurement.details)
