"""From the user's options to a fitted transform."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from operator import index
from typing import Any, TypedDict

from unslant.api.choosing import choose_methods
from unslant.core import progress
from unslant.core.embedding import Embedding
from unslant.core.errors import TooFewWords, UnslantError
from unslant.core.files.paths import cache_folder
from unslant.core.results.measurement import Setting
from unslant.core.text import listed
from unslant.core.traits import Need
from unslant.inputs.given import TableLike, WordsLike, as_words
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import is_builtin
from unslant.lexicon.halves import halved, how_halved
from unslant.lexicon.selection import (
    Names,
    SpecFiles,
    check_language,
    choose_specs,
    own_specs,
    specs_in,
)
from unslant.lexicon.spec import Spec
from unslant.models.encoding.encoder import MappedEncoder, TextEncoder, Trainable
from unslant.models.encoding.ranker import Ranker
from unslant.models.sources.encoded_words import no_words
from unslant.models.sources.source import Source
from unslant.search.documents import Texts
from unslant.search.learned import to_learn_from
from unslant.search.people.template import Template
from unslant.vectors.transform.partial import Blend
from unslant.vectors.transform.space import Space
from unslant.vectors.transform.steps import Rescale, Step
from unslant.vectors.transform.transform import Transform
from unslant.words.methods.passes import output_of
from unslant.words.methods.registry import DEFAULT_LAMBDA, DEFAULT_STEPS, Method, methods_named
from unslant.words.methods.settings import Fitted, Settings

_ONLY_WORDS_CHECKED = 30_000
_MOST_DOCUMENTS = 2000
"""Tuning reads only some thousands of passages."""
_MOST_CHARACTERS = 4000
_PEOPLE = frozenset({"gender", "given_names", "surnames"})
_ONLY_FOR_WORDS = ("protect", "only", "neutralise", "components", "lambda_")


class Options(TypedDict, total=False):
    """The keywords that `debias`, `run` and `Debiaser` share."""

    method: Names | None
    bias: Names
    specs: SpecFiles
    language: str | None
    strength: float
    components: int | None
    lambda_: float
    unit: bool
    protect: WordsLike
    only: WordsLike | None
    neutralise: WordsLike
    seed: int


class TuningOptions(TypedDict, total=False):
    """The further keywords of `debias` and `run`, for a model that serves a search."""

    documents: TableLike | None
    query_prefix: str
    document_prefix: str
    steps: int
    minutes: float | None


class DebiasOptions(Options, TuningOptions, total=False):
    pass


class Plan:
    """Options, checked before any slow work begins."""

    def __init__(self, options: Mapping[str, Any], *, cross_validate: bool = False) -> None:
        method = options.get("method")
        self.methods = [] if method is None else methods_named(method)
        """With none named, `choose` takes the source's default."""
        self._substituted: list[str] = []
        self.learned: tuple[str, ...] = ()
        """The digests of the documents that it fits on."""
        self.unit = bool(options.get("unit", False))
        language = (options.get("language") or "").strip().lower()
        self._names_language = bool(language)
        bias, seed = options.get("bias", ()), index(options.get("seed", 0))
        whole = own_specs(options.get("specs", ()))
        self.own = [halved(spec, seed) for spec in whole]
        """The user's specs, as an audit of the result must see them."""
        self._halving = [how_halved(spec, seed) for spec in whole if spec.split]
        self.asked = choose_specs(bias, self.own, language or "en") if bias or whole else []
        """The specs that the user named. With none, each method takes its own."""
        only, components = options.get("only"), options.get("components")
        self.settings = Settings(
            components=None if components is None else index(components),
            lambda_=float(options.get("lambda_", DEFAULT_LAMBDA)),
            strength=float(options.get("strength", 1)),
            protect=as_words(options.get("protect", ()), "protect"),
            neutralise=as_words(options.get("neutralise", ()), "neutralise"),
            only=None if only is None else as_words(only, "only"),
            language=language or (self.asked[0].language if self.asked else "en"),
            seed=seed,
            cross_validate=cross_validate,
            prefixes=(options.get("query_prefix", ""), options.get("document_prefix", "")),
            steps=index(options.get("steps", DEFAULT_STEPS)),
            minutes=None if (minutes := options.get("minutes")) is None else float(minutes),
            checkpoints=cache_folder() / "tuning",
        )
        if idle := [spec.name for spec in self.asked if not spec.words_in("fit")]:
            raise UnslantError(
                f"{listed(idle)} has no list to debias with. Add `pairs` or `groups` with role = "
                '"fit", apart from the words that test, or let `split = true` halve those.'
            )
        if not self.asked:
            specs_in(self.settings.language)
        for spec in choose_specs(bias, (), language) if bias and language else ():
            if spec.language != language:
                raise UnslantError(
                    f"The built-in spec {spec.name} is in {spec.language!r}, not {language!r}. "
                    "Leave out --language, or pass your own lists with --spec."
                )

    def _specs(self, method: Method) -> list[Spec]:
        if self.asked:
            return self.asked
        language = self.settings.language
        available = specs_in(language)
        return [spec for spec in choose_specs(method.kinds, (), language) if spec in available]

    def choose(self, source: Source, preferred: Iterable[Need] = ()) -> Method:
        """Settle on methods whose needs the source meets, and return the first."""
        self.methods, warnings = choose_methods(self.methods, source, preferred)
        self._substituted += warnings
        return self.methods[0]

    def learn_from(self, documents: Texts, spare: int = 0) -> None:
        """Take half of them at most, and leave at least `spare`, so that the rest can judge."""
        if not self._reads("documents"):
            return
        most = min(_MOST_DOCUMENTS, len(documents) - spare)
        places = to_learn_from(documents, most, self.settings.seed)
        templates = (
            Template.of(documents.texts[place][:_MOST_CHARACTERS], documents.name_at(place))
            for place in places.values()
        )
        self.settings = replace(self.settings, documents=tuple(templates))
        self.learned = tuple(sorted(places))

    def fit(self, source: Source) -> tuple[Transform, Fitted]:
        settings, fitted, kinds = self.settings, Fitted(()), []
        is_for_rows = self.choose(source).needs in ("words", "texts")
        unit = self.unit or (is_for_rows and bool(source.unit_rows))
        check_unit(source, unit)
        transform = Transform(
            (),
            settings.language,
            method=",".join(method.name for method in self.methods),
            settings=self._record((), unit),
            bias=tuple(spec.name for spec in self.asked if is_builtin(spec)),
            specs=tuple(spec for spec in self.asked if not is_builtin(spec)),
        )
        wanted = (*transform.fitted_words, *(settings.only or ()))
        words = (
            source.words_to_fit(wanted) if is_for_rows and source.has_words else no_words(source)
        )
        for method in self.methods:
            with progress.step(f"Fitting {method.name}"):
                if method.needs == "words":
                    latest = self._fit_words(method, output_of(words, fitted, settings), words)
                else:
                    latest = self._fit_texts(method, source, fitted)
            kinds += [spec.name for spec in self._specs(method) if spec.name not in latest.skipped]
            fitted = fitted.then(latest)
        transform = replace(
            transform,
            steps=(*fitted.steps, Rescale()) if unit else fitted.steps,
            space=Space.of(words, settings.language),
            settings=self._record(kinds, unit),
        )
        warnings = (
            *self._substituted,
            *self._halving,
            *self.warnings(words),
            *self._idle_settings(),
            *self._unmoved(words, output_of(words, fitted, settings)),
            *fitted.warnings,
        )
        return transform, replace(fitted, warnings=tuple(dict.fromkeys(warnings)))

    def _fit_texts(self, method: Method, source: Source, earlier: Fitted) -> Fitted:
        for name in _ONLY_FOR_WORDS:
            if getattr(self.settings, name) != getattr(Settings, name):
                raise UnslantError(
                    f"--{name.rstrip('_')} does not apply to {method.name}, which treats every "
                    "text alike. Use --bias, --spec or --strength."
                )
        model: TextEncoder | Trainable | Ranker
        if method.needs == "texts":
            model = MappedEncoder(source.encoder, Transform(earlier.steps))
        elif self.unit or not all(_PEOPLE.intersection(spec.traits) for spec in self.asked):
            raise UnslantError(
                f"{method.name} treats names and gendered pronouns, and takes no --unit or other "
                "kind of bias. Leave those out, or use `--method counterfactual`."
            )
        else:
            model = (
                source.network if method.needs == "weights" and source.network else source.ranker
            )
        try:
            return method.fit_texts(model, self._specs(method), self.settings)
        except TooFewWords as error:
            raise UnslantError(f"Cannot debias {source.name}: {error}.") from error

    def _fit_words(self, method: Method, current: Embedding, original: Embedding) -> Fitted:
        vocabulary = original.vocabulary(self.settings.language)
        check_language(original, self._specs(method), named=self._names_language)
        bindings = [Binding(spec, vocabulary) for spec in self._specs(method)]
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

    def _record(self, kinds: Iterable[str], unit: bool) -> dict[str, Setting]:
        settings = self.settings
        record: dict[str, Setting] = {
            "bias": tuple(dict.fromkeys(kinds)),
            "language": settings.language,
            "strength": settings.strength,
            "components": settings.components,
            "unit": unit,
            "protect": settings.protect,
            "only": settings.only,
            "neutralise": settings.neutralise,
            "seed": settings.seed,
        }
        record |= {"lambda": settings.lambda_} if self._reads("lambda_") else {}
        if self._reads("steps"):
            record |= {"steps": settings.steps, "minutes": settings.minutes}
        if self._reads("prefixes") and any(settings.prefixes):
            record["query_prefix"], record["document_prefix"] = settings.prefixes
        if self.learned:
            record |= {"documents": len(self.learned), "learned": self.learned}
        return record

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
        for setting in ("components", "lambda_", "steps", "minutes"):
            given = getattr(self.settings, setting) != getattr(Settings, setting)
            if given and not self._reads(setting):
                yield f"--{setting.rstrip('_')} has no effect on {names}."

    def _unmoved(self, original: Embedding, debiased: Embedding) -> Iterator[str]:
        settings = self.settings
        if not (settings.only and settings.strength):
            return
        find, protected = (
            debiased.vocabulary(settings.language).find,
            settings.keys(settings.protect),
        )
        words = [word for word in settings.only[:_ONLY_WORDS_CHECKED] if find(word) is not None]
        rows = [row for word in words if (row := find(word)) is not None]
        same = (debiased.rows(rows) == original.rows(rows)).all(axis=1)
        if spared := [
            word
            for word, stays in zip(words, same, strict=True)
            if stays and protected.isdisjoint(settings.keys([word]))
        ]:
            yield (
                f"The method spares some of the only words to move: {listed(spared)}. "
                "To move them, list them under --neutralise."
            )


def check_unit(source: Source, unit: bool) -> None:
    if unit and source.unit_rows is False:
        raise UnslantError(
            f"--unit does not suit {source.name}: in a static model, the lengths of the rows "
            "weigh the pieces. Leave it out."
        )


def _absent_groups(binding: Binding) -> list[str]:
    if len(binding.tuples("pairs", "fit")):
        return []
    return [group for group, words in binding.sets("groups", "fit").items() if not len(words)]


def _cannot(method: Method, embedding: Embedding, reason: str) -> UnslantError:
    return UnslantError(
        f"Cannot debias {embedding.name} with {method.name}: {reason}. Use a file with more of "
        "these words, or lists that suit it (--bias, --language, --spec)."
    )
