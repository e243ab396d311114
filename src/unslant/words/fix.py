"""From the user's options to a chain of methods, fitted on word vectors."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from operator import index
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from unslant.core import progress
from unslant.core.embedding import Embedding
from unslant.core.errors import TooFewWords, UnslantError
from unslant.core.measurement import Setting
from unslant.core.text import listed
from unslant.core.vocabulary import fold
from unslant.inputs.given import as_words
from unslant.lexicon.binding import Binding
from unslant.lexicon.selection import check_language
from unslant.lexicon.spec import Spec, fit_words_of
from unslant.models.fixes import Copy, Fit, Fix, Request, changed_copy, check_unit
from unslant.models.sources.source import Source, WordSource, with_words
from unslant.models.sources.word_vectors import WordVectors
from unslant.vectors.transform.partial import Blend
from unslant.vectors.transform.space import Space
from unslant.vectors.transform.steps import Step
from unslant.words.methods.fitting import Fitted, Settings, each_kind, output_of
from unslant.words.methods.registry import DEFAULT_LAMBDA, METHODS, Method

_ONLY_WORDS_CHECKED = 30_000
_METHOD_DEFAULTS = {"components": None, "lambda_": DEFAULT_LAMBDA}


class WordFix(Fix):
    def __init__(
        self,
        methods: Iterable[str],
        request: Request,
        options: Mapping[str, Any],
        *,
        cross_validate: bool = False,
    ) -> None:
        self.request = request
        self.methods = [METHODS[name] for name in methods]
        self.name = ",".join(method.name for method in self.methods)
        self._options = {**_method_options(options), "cross_validate": cross_validate}
        only = options.get("only")
        self.settings = Settings(
            protect=as_words(options.get("protect", ()), "protect"),
            neutralise=as_words(options.get("neutralise", ()), "neutralise"),
            only=None if only is None else as_words(only, "only"),
            language=request.language,
            seed=request.seed,
        )

    @property
    def given_options(self) -> list[str]:
        """Of the options that only word methods take, those that the user gave."""
        lists = [name for name in ("protect", "only", "neutralise") if getattr(self.settings, name)]
        return lists + [n for n, usual in _METHOD_DEFAULTS.items() if self._options[n] != usual]

    def fit(self, source: WordSource) -> Fit:
        request, settings, fitted, kinds = self.request, self.settings, Fitted(()), []
        check_unit(source, request.unit)
        wanted = (*settings.protect, *settings.neutralise, *fit_words_of(request.own))
        words = source.words_to_fit((*wanted, *(settings.only or ())))
        for method in self.methods:
            specs = request.specs(method.kinds)
            with progress.step(f"Fitting {method.name}"):
                latest = self._fit(method, specs, output_of(words, fitted, settings), words)
            kinds += [spec.name for spec in specs if spec.name not in latest.skipped]
            fitted = fitted.then(latest)
        space = Space.of(words, request.language)
        warnings = (
            *request.warnings,
            *self.unknown_words(words),
            *self._idle_options(),
            *self._unmoved(words, output_of(words, fitted, settings)),
            *fitted.warnings,
        )
        return Fit(
            request.transform(self.name, fitted.steps, space, self._record(kinds)),
            tuple(dict.fromkeys(warnings)),
            fitted.specific_words,
            fitted.gate,
        )

    def applied(self, source: Source, output: Path | None) -> AbstractContextManager[Copy]:
        return word_copy(source, self.fit(with_words(source)), output)

    def _fit(
        self, method: Method, specs: Sequence[Spec], current: Embedding, original: Embedding
    ) -> Fitted:
        vocabulary = original.vocabulary(self.request.language)
        check_language(original, specs, named=self.request.names_language)
        bindings = [Binding(spec, vocabulary) for spec in specs]
        options = {name: self._options[name] for name in method.options}
        function = partial(resolve_name(f"unslant.words.methods.{method.function}"), **options)
        fit = partial(each_kind, function) if method.per_kind else function
        try:
            fitted: Fitted = fit(current, bindings, self.settings)
        except TooFewWords as error:
            raise _cannot(method, original, str(error)) from error
        if fitted.skipped and (self.request.asked or not fitted.steps):
            raise _cannot(method, original, "; ".join(fitted.skipped.values()))
        warnings = [f"{method.name} skipped {name}: {why}." for name, why in fitted.skipped.items()]
        warnings += [
            f"{binding.spec.title}: {original.name} has no words to fit on for {listed(absent)}."
            for binding in bindings
            if binding.spec.name not in fitted.skipped and (absent := _absent_groups(binding))
        ]
        steps = self._limited(fitted.steps, method)
        return replace(fitted, steps=steps, warnings=(*warnings, *fitted.warnings))

    def _limited(self, steps: tuple[Step, ...], method: Method) -> tuple[Step, ...]:
        """Hold the steps to `strength`, `protect` and `only`, which no method need do itself."""
        settings, strength = self.settings, self.request.strength
        only = None if settings.only is None else settings.keys(settings.only + settings.neutralise)
        if strength == 1 and not settings.protect and only is None:
            return steps
        protect = settings.keys(settings.protect)
        return (Blend(steps, strength, method.keeps_lengths, protect, only),)

    def _record(self, kinds: Iterable[str]) -> dict[str, Setting]:
        settings = self.settings
        record = self.request.settings(kinds) | {
            "components": self._options["components"],
            "protect": settings.protect,
            "only": settings.only,
            "neutralise": settings.neutralise,
        }
        return record | ({"lambda": self._options["lambda_"]} if self._takes("lambda_") else {})

    def _takes(self, option: str) -> bool:
        return any(option in method.options for method in self.methods)

    def unknown_words(self, embedding: Embedding) -> tuple[str, ...]:
        """The user's words that the embedding lacks."""
        settings = self.settings
        named = {
            "protect": settings.protect,
            "neutralise": settings.neutralise,
            "move": settings.only or (),
        }
        spellings = embedding.vocabulary(settings.language).spellings
        return tuple(
            f"{embedding.name} lacks some of the words to {purpose}: {listed(unknown)}."
            for purpose, words in named.items()
            if (unknown := [word for word in words if not spellings(word)])
        )

    def _idle_options(self) -> Iterator[str]:
        names = ", ".join(method.name for method in self.methods)
        for option in self.given_options:
            if option in _METHOD_DEFAULTS and not self._takes(option):
                yield f"--{option.rstrip('_')} has no effect on {names}."

    def _unmoved(self, original: Embedding, debiased: Embedding) -> Iterator[str]:
        settings = self.settings
        if not (settings.only and self.request.strength):
            return
        find = original.vocabulary(settings.language).find
        protected = settings.keys(settings.protect)
        found = [
            (word, row)
            for word in settings.only[:_ONLY_WORDS_CHECKED]
            if (row := find(word)) is not None and fold(word, settings.language) not in protected
        ]
        rows = [row for _, row in found]
        same = (debiased.rows(rows) == original.rows(rows)).all(axis=1)
        if spared := [word for (word, _), stays in zip(found, same, strict=True) if stays]:
            yield (
                f"The method spares some of the only words to move: {listed(spared)}. "
                "To move them, list them under --neutralise."
            )


@contextmanager
def word_copy(source: Source, fit: Fit, output: Path | None) -> Iterator[Copy]:
    """A written fastText model also says what became of the words that it has not seen."""
    with changed_copy(source, fit, output) as copy:
        words = source.words() if output and isinstance(source, WordVectors) else None
        if words and words.spells_unseen_words and fit.transform.steps:
            # The measures are slow to import, and only this needs them.
            from unslant.words.audit import WordTests
            from unslant.words.unseen import unseen_warnings

            tests, removed = WordTests.of(fit.transform), fit.transform.listed("bias")
            specs = [spec for spec in tests.specs if spec.name in removed]
            found = unseen_warnings(words, with_words(copy.source).words(), specs, tests.seed)
            warnings = (*copy.treatment.warnings, *found)
            copy = replace(copy, treatment=copy.treatment.model_copy(update={"warnings": warnings}))
        yield copy


def _method_options(options: Mapping[str, Any]) -> dict[str, Setting]:
    """The options that only some methods take. They are checked before any slow work begins."""
    components, lambda_ = options.get("components"), float(options.get("lambda_", DEFAULT_LAMBDA))
    if components is not None and (components := index(components)) < 1:
        raise UnslantError(f"The subspace cannot have {components} components. Give 1 or more.")
    if not 0 <= lambda_ < math.inf:
        raise UnslantError(f"Lambda cannot be {lambda_}. Give a number from 0 up.")
    return {"components": components, "lambda_": lambda_}


def _absent_groups(binding: Binding) -> list[str]:
    if len(binding.tuples("pairs", "fit")):
        return []
    return [group for group, words in binding.sets("groups", "fit").items() if not len(words)]


def _cannot(method: Method, embedding: Embedding, reason: str) -> UnslantError:
    return UnslantError(
        f"Cannot debias {embedding.name} with {method.name}: {reason}. Use a file with more of "
        "these words, or lists that suit it (--bias, --language, --spec)."
    )
