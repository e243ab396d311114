"""From the user's options to a fitted transform."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from operator import index
from typing import TypedDict

from unslant import progress
from unslant.embedding import Embedding
from unslant.errors import TooFewWords, UnslantError
from unslant.lexicon.binding import Binding
from unslant.lexicon.selection import Names, SpecFiles, choose_specs, specs_in
from unslant.lexicon.spec import Spec
from unslant.methods.passes import output_of
from unslant.methods.settings import Fitted, Settings
from unslant.methods.table import DEFAULT_LAMBDA, DEFAULT_METHOD, Method, methods_named
from unslant.results.measurement import Setting
from unslant.text import listed
from unslant.transform.space import Space
from unslant.transform.steps import Blend, Rescale, Step
from unslant.transform.transform import Transform, Transformed

_ONLY_WORDS_CHECKED = 30_000


class Options(TypedDict, total=False):
    """The keywords that `debias`, `run` and `Debiaser` share."""

    method: Names
    bias: Names
    specs: SpecFiles
    language: str | None
    strength: float
    components: int | None
    lambda_: float
    unit: bool
    protect: Iterable[str]
    only: Iterable[str] | None
    neutralise: Iterable[str]
    seed: int


class Plan:
    """Options, checked before any slow work begins."""

    def __init__(self, options: Options, *, cross_validate: bool = False) -> None:
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        self.methods = methods_named(options.get("method", DEFAULT_METHOD))
        self.unit = bool(options.get("unit", False))
        language = (options.get("language") or "").strip().lower()
        bias, files = options.get("bias", ()), options.get("specs", ())
        self.asked = choose_specs(bias, files, language or "en") if bias or files else []
        """The specs that the user named. With none, each method takes its own."""
        only, components = options.get("only"), options.get("components")
        self.settings = Settings(
            components=None if components is None else index(components),
            lambda_=float(options.get("lambda_", DEFAULT_LAMBDA)),
            strength=float(options.get("strength", 1)),
            protect=_words(options.get("protect", ())),
            neutralise=_words(options.get("neutralise", ())),
            only=None if only is None else _words(only),
            language=language or (self.asked[0].language if self.asked else "en"),
            seed=index(options.get("seed", 0)),
            cross_validate=cross_validate,
        )
        if idle := [spec.name for spec in self.asked if not spec.words_in("fit")]:
            raise UnslantError(
                f"{listed(idle)} has no list to debias with. Add `pairs` or `groups` with role = "
                '"fit", apart from the words that test.'
            )
        self._specs = {method: self.asked or self._defaults(method) for method in self.methods}
        for spec in choose_specs(bias, (), language) if bias and language else ():
            if spec.language != language:
                raise UnslantError(
                    f"The built-in spec {spec.name} is in {spec.language!r}, not {language!r}. "
                    "Leave out --language, or pass your own lists with --spec."
                )

    def _defaults(self, method: Method) -> list[Spec]:
        language = self.settings.language
        available = specs_in(language)
        return [spec for spec in choose_specs(method.kinds, (), language) if spec in available]

    @property
    def fitted_words(self) -> tuple[str, ...]:
        """The words that an audit must not count as held out."""
        listed_words = {word for spec in self.asked for word in spec.words_in("fit")}
        return (*self.settings.protect, *self.settings.neutralise, *sorted(listed_words))

    def fit(self, embedding: Embedding) -> tuple[Transform, Fitted]:
        settings, fitted, kinds = self.settings, Fitted(()), []
        for method in self.methods:
            with progress.step(f"Fitting {method.name}"):
                latest = self._fit_one(method, output_of(embedding, fitted, settings), embedding)
            kinds += [spec.name for spec in self._specs[method] if spec.name not in latest.skipped]
            fitted = fitted.then(latest)
        transform = Transform(
            (*fitted.steps, Rescale()) if self.unit else fitted.steps,
            settings.language,
            Space.of(embedding, settings.language),
            ",".join(method.name for method in self.methods),
            self._record(kinds),
        )
        warnings = (
            *self.warnings(embedding),
            *self._idle_settings(),
            *self._unmoved(output_of(embedding, fitted, settings)),
            *fitted.warnings,
        )
        return transform, replace(fitted, warnings=tuple(dict.fromkeys(warnings)))

    def _fit_one(self, method: Method, current: Embedding, original: Embedding) -> Fitted:
        vocabulary = original.vocabulary(self.settings.language)
        bindings = [Binding(spec, vocabulary) for spec in self._specs[method]]
        try:
            fitted = method.fit(current, bindings, self.settings)
        except TooFewWords as error:
            raise _cannot(method, original, str(error)) from error
        if fitted.skipped and (self.asked or not fitted.steps):
            raise _cannot(method, original, "; ".join(fitted.skipped.values()))
        warnings = [f"{method.name} skipped {name}: {why}." for name, why in fitted.skipped.items()]
        warnings += [
            f"{binding.spec.title}: {original.name} has no words to fit on for {listed(absent)}."
            for binding in bindings
            if binding.spec.name not in fitted.skipped and (absent := _absent_groups(binding))
        ]
        steps = self._steered(fitted.steps, method)
        return replace(fitted, steps=steps, warnings=(*warnings, *fitted.warnings))

    def _steered(self, steps: tuple[Step, ...], method: Method) -> tuple[Step, ...]:
        settings = self.settings
        only = None if settings.only is None else settings.keys(settings.only + settings.neutralise)
        if settings.strength == 1 and not settings.protect and only is None:
            return steps
        protect = settings.keys(settings.protect)
        return (Blend(steps, settings.strength, method.keeps_lengths, protect, only),)

    def _record(self, kinds: list[str]) -> dict[str, Setting]:
        settings = self.settings
        record: dict[str, Setting] = {
            "bias": tuple(dict.fromkeys(kinds)),
            "language": settings.language,
            "strength": settings.strength,
            "components": settings.components,
            "unit": self.unit,
            "protect": settings.protect,
            "only": settings.only,
            "neutralise": settings.neutralise,
            "seed": settings.seed,
        }
        return record | ({"lambda": settings.lambda_} if self._reads("lambda_") else {})

    def _reads(self, setting: str) -> bool:
        return any(setting in method.reads for method in self.methods)

    def warnings(self, embedding: Embedding) -> tuple[str, ...]:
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

    def _idle_settings(self) -> Iterator[str]:
        names = ", ".join(method.name for method in self.methods)
        for setting in ("components", "lambda_"):
            given = getattr(self.settings, setting) != getattr(Settings, setting)
            if given and not self._reads(setting):
                yield f"--{setting.rstrip('_')} has no effect on {names}."

    def _unmoved(self, debiased: Embedding) -> Iterator[str]:
        settings = self.settings
        if not (isinstance(debiased, Transformed) and settings.only and settings.strength):
            return
        find, protected = (
            debiased.vocabulary(settings.language).find,
            settings.keys(settings.protect),
        )
        words = [word for word in settings.only[:_ONLY_WORDS_CHECKED] if find(word) is not None]
        rows = [row for word in words if (row := find(word)) is not None]
        same = (debiased.rows(rows) == debiased.original.rows(rows)).all(axis=1)
        if spared := [
            word
            for word, stays in zip(words, same, strict=True)
            if stays and protected.isdisjoint(settings.keys([word]))
        ]:
            yield (
                f"The method spares some of the only words to move: {listed(spared)}. "
                "To move them, list them under --neutralise."
            )


def _absent_groups(binding: Binding) -> list[str]:
    if len(binding.tuples("pairs", "fit")):
        return []
    return [group for group, found in binding.sets("groups", "fit").items() if not len(found)]


def _cannot(method: Method, embedding: Embedding, reason: str) -> UnslantError:
    return UnslantError(
        f"Cannot debias {embedding.name} with {method.name}: {reason}. Use a file with more of "
        "these words, or lists that suit it (--bias, --language, --spec)."
    )


def _words(words: Iterable[str]) -> tuple[str, ...]:
    """A set has no order of its own, and the saved files must not depend on one."""
    if isinstance(words, str):
        return (words,)
    return tuple(sorted(words) if isinstance(words, set | frozenset) else words)
