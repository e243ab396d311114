"""Measure the bias and quality of word vectors: alone, beside a debiased copy, or side by side."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from itertools import chain
from typing import Any

from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.core.measurement import DEBIASING_ALONE, QUALITY, WEAT, Measurement
from unslant.core.results.audit import Audit, Compared, Comparison, Reading, Treatment
from unslant.core.text import listed
from unslant.core.verdicts import Sizes, fitness, judged, sizes_that_matter
from unslant.core.vocabulary import fold
from unslant.lexicon.builtin import SPEC_NAMES, builtin_spec, words_in_specs
from unslant.lexicon.core import looks_english, with_unknown_tag
from unslant.lexicon.listed import listed_keys
from unslant.lexicon.offensive import censored
from unslant.lexicon.selection import choose_specs
from unslant.lexicon.spec import Spec
from unslant.models.fixes import Copy
from unslant.models.sources.opening import SourceLike, open_words
from unslant.models.sources.source import Source, WordSource, with_words
from unslant.vectors.transform.transform import Transform
from unslant.words.exhibits import with_exhibits
from unslant.words.measures.compute import (
    damage_named,
    headline_of,
    measure_all,
    measure_damage,
    measurement_ids,
    paired_change,
    results_of,
)
from unslant.words.measures.direction import direct_bias_rises
from unslant.words.measures.registry import OVERCORRECTION
from unslant.words.measures.subject import Subject, shared_spec

_CHANGED_BY_A_GRAPH = (
    *("neighbours_kept", "name_neighbours_kept", "moved_neighbours_kept", "cosine_change"),
    *("common_name_neighbours_kept", "common_name_circle_kept"),
    *("name_cosine_rise", "merged_words", "nearest_word_lost"),
)


class WordTests:
    """What an audit of words measures. It is checked before any slow work begins."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self.language = options.get("language", "en")
        self.specs = choose_specs(options.get("bias", ()), options.get("specs", ()), self.language)
        self.full = options.get("full", False)
        self.reference = options.get("reference")
        self.show_offensive = options.get("show_offensive", False)
        self.seed = options.get("seed", 0)
        self.sizes = sizes_that_matter(options.get("matters"), [spec.name for spec in self.specs])

    @classmethod
    def of(cls, transform: Transform) -> "WordTests":
        """The tests of the kinds that the user named when the transform was fitted."""
        language = str(transform.settings.get("language", transform.language))
        if not transform.specs and all(builtin_spec(n).language != language for n in SPEC_NAMES):
            language = "en"
        asked = {"bias": transform.bias, "specs": transform.specs, "language": language}
        return cls(asked | {"seed": transform.seed})

    @property
    def limitable(self) -> dict[str, str]:
        """The names that `--fail-above` takes, and the id of each. A kind means its headline."""
        leads = {s.name: f"{s.name}.{lead.name}" for s in self.specs if (lead := headline_of(s))}
        ids = measurement_ids(self.specs, slow=self.full)
        return leads | {name: name for name in ids}

    def words_of(self, source: WordSource) -> Embedding:
        """A model has a vector for every word of the user's specs too, once it is asked."""
        return source.words(words_in_specs(self.specs))

    def subject(
        self, source: WordSource, labels_from: Embedding | None = None, fitted: Iterable[str] = ()
    ) -> Subject:
        languages = {spec.language for spec in self.specs}
        return Subject(
            self.words_of(source),
            self.seed,
            language=languages.pop() if len(languages) == 1 else self.language,
            fitted=listed_keys(self.specs).union(map(fold, fitted)),
            labels_from=labels_from,
            encoder=source.encoder if source.is_model else None,
            in_sentences=not source.has_rows,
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

    def audit(self, source: Source, after: Source | None = None, *, exhibits: bool = True) -> Audit:
        """An embedding alone, or beside a copy of which nothing is known."""
        original = with_words(source)
        debiased = None if after is None else open_copy(after, original)
        # The copy may have been fitted on either half of a sheet.
        halved = [spec for spec in self.specs if debiased and spec.split]
        fitted = {word for spec in halved for word in spec.words_in("test")}
        return self._audit(original, debiased, fitted, exhibits=exhibits)

    def audit_copy(self, original: Source, copy: Copy, *, exhibits: bool = True) -> Audit:
        """An embedding beside the copy that a fix has just made of it."""
        sides = with_words(original), with_words(copy.source)
        return self._audit(*sides, copy.fit.transform.fitted_words, copy, exhibits=exhibits)

    def _audit(
        self,
        original: WordSource,
        debiased: WordSource | None,
        fitted: Iterable[str],
        copy: Copy | None = None,
        *,
        exhibits: bool,
    ) -> Audit:
        reference = original if self.reference is None else open_words(self.reference)
        labels_from, treatment = self.words_of(reference), copy.treatment if copy else None
        before = self.subject(original, labels_from, fitted)
        damage: tuple[Measurement, ...] = ()
        if debiased is None:
            after, was, now = None, self._reading(original, before), None
        else:
            after = replace(self.subject(debiased, labels_from, fitted), original=before)
            read_before = partial(self._reading, original, before)
            read_after = partial(self._reading, debiased, after)
            was, now = results_of([read_before, read_after], (before, after))
            now = _with_changes(was, now, (before, after), treatment)
            damage = measure_damage((before, after), self.specs)
            damage += (damage_named(OVERCORRECTION, now.measurements),)
            if copy and copy.retrofitted:
                damage = self._with_debiasing_alone(damage, with_words(copy.retrofitted), after)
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
                *(treatment.warnings if treatment else ()),
                *self.warnings(before.embedding),
                *(direct_bias_rises(was, now) if now else ()),
            ),
        )
        if not self.show_offensive:
            result = censored(result)
        if not exhibits:
            return result
        changed, gate = after.embedding if after else None, copy.fit.gate if copy else None
        return with_exhibits(result, self.specs, before.embedding, changed, gate)

    def quick_damage(self, original: WordSource, changed: WordSource) -> tuple[Measurement, ...]:
        subjects = self.subject(original), self.subject(changed)
        return measure_damage(subjects, self.specs, every_row=False)

    def _with_debiasing_alone(
        self, damage: Iterable[Measurement], retrofitted: WordSource, debiased: Subject
    ) -> tuple[Measurement, ...]:
        """A graph is meant to change neighbours, so only debiasing's part of that is a harm."""
        alone = {
            each.id: {DEBIASING_ALONE: each.value}
            for each in measure_damage((self.subject(retrofitted), debiased), self.specs)
            if each.measure in _CHANGED_BY_A_GRAPH and each.value is not None
        }
        return tuple(
            each.model_copy(update={"details": each.details | alone.get(each.id, {})})
            for each in damage
        )

    def _reading(self, source: WordSource, subject: Subject) -> Reading:
        measured = measure_all(subject, self.specs, slow=self.full)
        measurements = tuple(judged(measurement, self.sizes) for measurement in measured)
        return Reading(source=source.describe(subject.embedding), measurements=measurements)


def open_copy(source: SourceLike, original: WordSource) -> WordSource:
    """Open what should be a debiased copy of `original`."""
    copy = open_words(source)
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


def compare_words(sources: Sequence[Source], tests: WordTests) -> Comparison:
    opened = list(map(with_words, sources))
    embeddings = tuple(map(tests.words_of, opened))
    subjects = [replace(tests.subject(each, embeddings[0]), peers=embeddings) for each in opened]
    specs = [shared_spec(spec, embeddings) for spec in tests.specs]
    readings = [
        measure_all(subject, specs, slow=tests.full, headlines_only=not tests.full)
        for subject in subjects
    ]
    dropped = dict(map(_dropped, tests.specs, specs))
    result = Comparison(
        version=version("unslant"),
        seed=tests.seed,
        sources=tuple(o.describe(words) for o, words in zip(opened, embeddings, strict=True)),
        rows=tuple(_rows(readings, subjects, tests.sizes)),
        dropped={kind: words for kind, words in dropped.items() if words},
        full=tests.full,
        warnings=tuple(chain.from_iterable(map(tests.warnings, embeddings))),
    )
    return result if tests.show_offensive else censored(result)


def _dropped(whole: Spec, cut: Spec) -> tuple[str, tuple[str, ...]]:
    kept = cut.words_in("test")
    words = (
        word for each in whole.lists.values() if each.role == "test" for word in each.all_words
    )
    return whole.name, tuple(word for word in dict.fromkeys(words) if word not in kept)


def _rows(
    readings: Sequence[Sequence[Measurement]], subjects: Sequence[Subject], sizes: Sizes
) -> Iterator[Compared]:
    by_id = [{measurement.id: measurement for measurement in reading} for reading in readings]
    # A model has measures of its own, which a file of word vectors beside it lacks.
    for name in (name for name in by_id[0] if all(name in each for each in by_id)):
        first, *others = (judged(each[name], sizes) for each in by_id)
        changes = tuple(
            paired_change(first, other, (subjects[0], subject))
            for other, subject in zip(others, subjects[1:], strict=True)
        )
        yield Compared(measurements=(first, *others), differences=changes)
