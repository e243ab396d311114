"""Measure an embedding's bias and quality and, given a debiased copy, what changed."""

from collections.abc import Iterable, Iterator
from importlib.metadata import version
from typing import TypedDict, Unpack

from unslant.embedding import Embedding
from unslant.errors import UnslantError
from unslant.formats.model import Model
from unslant.formats.read import describe
from unslant.lexicon.language import looks_english
from unslant.lexicon.offensive import masked
from unslant.lexicon.selection import Names, SpecFiles, choose_specs, specs_in
from unslant.measures.subject import Subject
from unslant.measures.take import headline_of, measure_all, measure_damage, measurement_ids
from unslant.models import direct_bias
from unslant.models.encoder import Encoder
from unslant.models.sentences import sentence_ids, with_sentences
from unslant.models.words import words_of
from unslant.pipeline.exhibits import with_exhibits
from unslant.pipeline.sources import DEFAULT_SOURCE, SourceLike, load
from unslant.results.audit import Audit, Reading, Treatment
from unslant.results.measurement import Measurement
from unslant.text import listed
from unslant.vocabulary import fold

_COLLAPSED = 75.0
"""The percentage of their distance that two groups' words may lose without a warning."""


class ScopeOptions(TypedDict, total=False):
    """The keywords that say what to measure."""

    bias: Names
    specs: SpecFiles
    language: str
    full: bool
    reference: SourceLike | None
    show_offensive: bool
    seed: int


class Scope:
    """What an audit measures, checked before any slow work begins."""

    def __init__(self, options: ScopeOptions) -> None:
        if unknown := options.keys() - ScopeOptions.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        self.language = options.get("language", "en")
        self.specs = choose_specs(options.get("bias", ()), options.get("specs", ()), self.language)
        self.full = options.get("full", False)
        self.reference = options.get("reference")
        self.show_offensive = options.get("show_offensive", False)
        self.seed = options.get("seed", 0)

    @property
    def limitable(self) -> dict[str, str]:
        """The names that `--fail-above` takes, and the id of each. A kind means its headline."""
        leads = {s.name: f"{s.name}.{lead.name}" for s in self.specs if (lead := headline_of(s))}
        ids = measurement_ids(self.specs, slow=self.full) + sentence_ids(self.specs)
        return leads | {name: name for name in ids}

    def subject(
        self, embedding: Embedding, labels_from: Embedding | None = None, fitted: Iterable[str] = ()
    ) -> Subject:
        words = {word for spec in self.specs for word in spec.words_in("fit")}
        if any(spec in specs_in("en") for spec in self.specs):
            # The built-in kinds share words, and methods fit on several at once.
            words |= _english_fit_words()
        languages = {spec.language for spec in self.specs}
        return Subject(
            embedding,
            self.seed,
            language=languages.pop() if len(languages) == 1 else self.language,
            fitted=frozenset(map(fold, words.union(fitted))),
            labels_from=labels_from,
        )

    def warnings(self, embedding: Embedding) -> Iterator[str]:
        if not looks_english(embedding.vocabulary("en")):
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
        original: Embedding,
        debiased: Embedding | None = None,
        treatment: Treatment | None = None,
        fitted: Iterable[str] = (),
    ) -> Audit:
        original = self._covering(original)
        debiased = None if debiased is None else self._covering(debiased)
        labels_from = original if self.reference is None else self._covering(load(self.reference))
        if debiased is not None and self._may_have_used_english(treatment):
            fitted = _english_fit_words().union(fitted)
        before = self.subject(original, labels_from, fitted)
        was = self._reading(before)
        now, damage = None, tuple[Measurement, ...]()
        if debiased is not None:
            after = self.subject(debiased, labels_from, fitted)
            now = self._reading(after)
            readings = (was.measurements, now.measurements)
            damage = measure_damage((before, after), readings, self.specs)
        earlier = treatment.warnings if treatment else ()
        rises = direct_bias.rises(was, now) if now and isinstance(original, Encoder) else ()
        result = Audit(
            version=version("unslant"),
            seed=self.seed,
            settings={
                "specs": tuple(spec.name for spec in self.specs),
                "spec_sha256": tuple(spec.sha256 for spec in self.specs),
                "language": self.language,
                "full": self.full,
                "reference": None if self.reference is None else labels_from.name,
                "show_offensive": self.show_offensive,
            },
            before=was,
            after=now,
            damage=damage,
            treatment=treatment,
            warnings=(*earlier, *self.warnings(original), *_damage_warnings(damage), *rises),
        )
        return result if self.show_offensive else masked(result)

    def _covering(self, embedding: Embedding) -> Embedding:
        """A model has a vector for every word of the user's specs too, once it is asked."""
        return (
            embedding.knowing(words_of(self.specs)) if isinstance(embedding, Model) else embedding
        )

    def _may_have_used_english(self, treatment: Treatment | None) -> bool:
        if treatment is None:
            return all(spec.language == "en" for spec in self.specs)
        kinds = treatment.settings.get("bias")
        return isinstance(kinds, tuple) and any(spec.name in kinds for spec in specs_in("en"))

    def _reading(self, subject: Subject) -> Reading:
        measurements = measure_all(subject, self.specs, slow=self.full)
        if isinstance(subject.embedding, Model):
            measurements = tuple(with_sentences(measurements, subject, self.specs))
        if isinstance(subject.embedding, Encoder):
            measurements = tuple(map(direct_bias.for_encoder, measurements))
        return Reading(source=describe(subject.embedding), measurements=measurements)


def audit(
    source: SourceLike = DEFAULT_SOURCE,
    *,
    after: SourceLike | None = None,
    exhibits: bool = True,
    **options: Unpack[ScopeOptions],
) -> Audit:
    """Every measure of bias beside every measure of quality. The result's `before` holds them.

    With `after`, a debiased copy of the source, the result also has `after` and `damage`.
    `exhibits=False` saves the time of the report's word map and analogies.
    """
    scope = Scope(options)
    original = load(source)
    debiased = None if after is None else load_copy(after, original)
    result = scope.audit(original, debiased)
    return with_exhibits(result, original, debiased) if exhibits else result


def load_copy(source: SourceLike, original: Embedding) -> Embedding:
    """Open what should be a debiased copy of `original`."""
    copy = load(source)
    same_shape = (len(copy), copy.dimensions) == (len(original), original.dimensions)
    if not same_shape or any(a != b for a, b in zip(copy.tokens, original.tokens, strict=True)):
        raise UnslantError(
            f"{copy.name} does not hold the tokens and dimensions of {original.name}. Give a "
            "debiased copy of that file, or use `unslant compare` for different embeddings."
        )
    return copy


def _english_fit_words() -> set[str]:
    return {word for spec in specs_in("en") for word in spec.words_in("fit")}


def _damage_warnings(damage: Iterable[Measurement]) -> Iterator[str]:
    for found in damage:
        words = listed([word.word for word in found.words], 4)
        if found.id == "damage.overcorrection" and found.value:
            yield f"Debiasing overcorrected: the bias now runs the other way in {words}."
        if found.id == "damage.collapse" and (found.value or 0) > _COLLAPSED:
            yield (
                "Words of different groups have nearly merged: the cosine of {} went from "
                "{cosine_before:.2f} to {cosine_after:.2f}."
            ).format(found.words[0].word, **found.details)
