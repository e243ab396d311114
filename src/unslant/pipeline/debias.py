"""Fit a method and write the debiased embedding."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict, Unpack

from unslant.embedding import Embedding
from unslant.errors import TooFewWords, UnslantError
from unslant.files import PathLike, check_output
from unslant.formats.write import write_like
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import builtin_spec
from unslant.methods.settings import Fitted, Settings
from unslant.methods.table import method_named
from unslant.pipeline.sources import SourceLike, files_of, load
from unslant.results.audit import Treatment
from unslant.text import listed
from unslant.transform.steps import Rescale
from unslant.transform.transform import Transform, Transformed

DEFAULT_METHOD = "hard"


class Options(TypedDict, total=False):
    """The keywords that `debias` and `run` share."""

    method: str
    components: int
    unit: bool
    protect: Iterable[str]
    neutralise: Iterable[str]
    seed: int


@dataclass(frozen=True)
class Debiased:
    embedding: Embedding
    """The debiased vectors, computed as they are read."""
    treatment: Treatment


class Plan:
    """Options, checked before any slow work begins."""

    def __init__(self, options: Options, *, cross_validate: bool = False) -> None:
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        self.method = method_named(options.get("method", DEFAULT_METHOD))
        self.unit = options.get("unit", False)
        self.settings = Settings(
            components=options.get("components", 1),
            protect=_words(options.get("protect", ())),
            neutralise=_words(options.get("neutralise", ())),
            seed=options.get("seed", 0),
            cross_validate=cross_validate,
        )

    def fit(self, embedding: Embedding) -> tuple[Transformed, Fitted]:
        binding = Binding(builtin_spec("gender"), embedding.vocabulary())
        try:
            fitted = self.method.fit(embedding, binding, self.settings)
        except TooFewWords as error:
            raise UnslantError(
                f"Cannot debias {embedding.name}: {error}. The built-in lists are English; "
                "use a file that holds more of them."
            ) from error
        steps = (*fitted.steps, Rescale()) if self.unit else fitted.steps
        return Transformed(embedding, Transform(steps)), fitted

    def write(self, debiased: Transformed, fitted: Fitted, output: Path | None) -> Treatment:
        original, settings = debiased.original, self.settings
        return Treatment(
            method=self.method.name,
            settings={
                "components": settings.components,
                "unit": self.unit,
                "protect": settings.protect,
                "neutralise": settings.neutralise,
            },
            output=output.name if output else None,
            rows=len(original),
            rows_changed=write_like(original, debiased, output) if output else None,
            specific_words=(fitted.specific_words,) if fitted.specific_words else (),
            warnings=self.warnings(original),
        )

    def warnings(self, embedding: Embedding) -> tuple[str, ...]:
        named = {"protect": self.settings.protect, "neutralise": self.settings.neutralise}
        spellings = embedding.vocabulary().spellings
        return tuple(
            f"{embedding.name} lacks some of the words to {purpose}: {listed(unknown)}."
            for purpose, words in named.items()
            if (unknown := [word for word in words if not spellings(word)])
        )


def debias(
    source: SourceLike,
    output: PathLike | None = None,
    *,
    force: bool = False,
    **options: Unpack[Options],
) -> Debiased:
    """Debias an embedding and, if `output` is given, write it in the source's format.

    The file keeps its tokens, their order and the rows' lengths (`unit=True` makes every length
    one). Rows that the method spares keep their bytes. An existing file needs `force`.
    """
    plan = Plan(options)
    path = None if output is None else Path(output).expanduser()
    if path:
        check_output(path, inputs=files_of(source), replace=force)
    debiased, fitted = plan.fit(load(source))
    return Debiased(debiased, plan.write(debiased, fitted, path))


def _words(words: Iterable[str]) -> tuple[str, ...]:
    return (words,) if isinstance(words, str) else tuple(words)
