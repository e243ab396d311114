"""What every fix shares: the user's request, and the path from a transform to a written copy."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from importlib.metadata import version
from operator import index
from pathlib import Path
from typing import Any

from unslant.core.errors import UnslantError
from unslant.core.files import delete_when_written
from unslant.core.measurement import Setting
from unslant.core.progress import tell
from unslant.core.results.audit import Audit, Reading, Treatment
from unslant.core.results.words import SpecificWords
from unslant.core.text import listed
from unslant.lexicon.builtin import is_builtin
from unslant.lexicon.selection import choose_specs, own_specs, specs_in
from unslant.lexicon.spec import Spec, halved, how_halved
from unslant.models.sources.source import Changeable, Model, Source, WordSource, Writable
from unslant.vectors.transform.selectors import LinearSelector
from unslant.vectors.transform.space import Space
from unslant.vectors.transform.steps import Rescale, Step
from unslant.vectors.transform.transform import Transform

_TO_MEASURE = "so nothing is known of the copy. Run `unslant audit SOURCE --after COPY`."
_SKIPPED = f"The audit was skipped, {_TO_MEASURE}"
_INTERRUPTED = f"The audit was interrupted, {_TO_MEASURE}"


class Request:
    """Which bias to remove, and how much of it. It is checked before any slow work begins."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self.seed = index(options.get("seed", 0))
        self.unit = bool(options.get("unit", False))
        self.strength = float(options.get("strength", 1))
        if not 0 <= self.strength <= 1:
            raise UnslantError(f"The strength cannot be {self.strength}. Give 0 to 1.")
        bias, whole = options.get("bias", ()), own_specs(options.get("specs", ()))
        language = (options.get("language") or "").strip().lower()
        self.own = [halved(spec, self.seed) for spec in whole]
        """The user's specs, as an audit of the result must see them."""
        self.asked = choose_specs(bias, self.own, language or "en") if bias or whole else []
        """The specs that the user named. With none, each method takes its own."""
        self.names_language = bool(language)
        self.language = language or (self.asked[0].language if self.asked else "en")
        self.warnings = [how_halved(spec, self.seed) for spec in whole if spec.split]
        if idle := [spec.name for spec in self.asked if not spec.words_in("fit")]:
            raise UnslantError(
                f"{listed(idle)} has no list to debias with. Add `pairs` or `groups` with role = "
                '"fit", apart from the words that test, or let `split = true` halve those.'
            )
        if not self.asked:
            specs_in(self.language)  # This refuses a language that has no built-in lists.
        for spec in choose_specs(bias, (), language) if bias and language else ():
            if spec.language != language:
                raise UnslantError(
                    f"The built-in spec {spec.name} is in {spec.language!r}, not {language!r}. "
                    "Leave out --language, or pass your own lists with --spec."
                )

    def specs(self, default_kinds: Iterable[str]) -> list[Spec]:
        if self.asked:
            return self.asked
        available = specs_in(self.language)
        usual = choose_specs(default_kinds, (), self.language)
        return [spec for spec in usual if spec in available]

    def settings(self, kinds: Iterable[str]) -> dict[str, Setting]:
        """What is recorded of every fix. `kinds` are those that it treated."""
        return {
            "bias": tuple(dict.fromkeys(kinds)),
            "language": self.language,
            "strength": self.strength,
            "unit": self.unit,
            "seed": self.seed,
        }

    def transform(
        self, method: str, steps: tuple[Step, ...], space: Space, settings: dict[str, Setting]
    ) -> Transform:
        return Transform(
            (*steps, Rescale()) if settings["unit"] else steps,
            self.language,
            space,
            method,
            settings,
            bias=tuple(spec.name for spec in self.asked if is_builtin(spec)),
            specs=tuple(spec for spec in self.asked if not is_builtin(spec)),
        )


@dataclass(frozen=True)
class Fit:
    """A transform, and what its fitting has to tell an audit."""

    transform: Transform
    warnings: tuple[str, ...] = ()
    specific_words: tuple[SpecificWords, ...] = ()
    gate: LinearSelector | None = None
    """The method's classifier of gendered words, if it has one."""
    checkpoint: Path | None = None
    """To delete once the copy is safe."""


@dataclass(frozen=True)
class Copy:
    fit: Fit
    treatment: Treatment
    in_memory: Source
    source: Source
    """What to measure: the copy as it was read back, if it was written."""
    retrofitted: Source | None = None
    """What debiasing started from, if a graph moved the original first."""

    @property
    def model(self) -> Model | None:
        """The copy, if it was written as a model's folder, which needs a card."""
        return self.source if self.treatment.output and isinstance(self.source, Model) else None

    def audited(self, original: Source, measure: Callable[[], Audit | None]) -> Audit:
        """Measure the copy, unless `measure` gives None, and give a written model its card.

        A model outlives Ctrl-C, with an audit that has no figures. The caller then finishes its
        files and calls `stop_if_interrupted`.
        """
        try:
            audit = measure() or self._unmeasured(original, _SKIPPED)
        except KeyboardInterrupt:
            if not self.model:
                raise
            audit = self._unmeasured(original, _INTERRUPTED)
        if self.model:
            self.model.write_card(audit)
        return audit

    def _unmeasured(self, original: Source, reason: str) -> Audit:
        return Audit(
            version=version("unslant"),
            seed=self.fit.transform.seed,
            before=Reading(source=original.identity(), measurements=()),
            after=Reading(source=self.source.identity(), measurements=()),
            treatment=self.treatment,
            warnings=(*self.treatment.warnings, reason),
        )


def stop_if_interrupted(audit: Audit | None, output: Path | None) -> None:
    if audit and _INTERRUPTED in audit.warnings:
        tell(f"The model was written to {output}. {_INTERRUPTED}")
        raise KeyboardInterrupt


class Fix(ABC):
    """A way to debias a source. Each reads and checks its own options."""

    name: str

    @abstractmethod
    def applied(self, source: Source, output: Path | None) -> AbstractContextManager[Copy]:
        """Fit, and yield the copy. The output takes its name when the block succeeds."""


@contextmanager
def changed_copy(source: Source, fit: Fit, output: Path | None) -> Iterator[Copy]:
    """Audits measure what was written, so that a fault in writing shows in them."""
    assert isinstance(source, Changeable)
    changed = source.changed_by(fit.transform)
    staged: AbstractContextManager[tuple[Source, int | None]] = nullcontext((changed, None))
    if output:
        staged = writable(changed, output).staged(output)
    with staged as (copy, rows_changed):
        treatment = Treatment(
            method=fit.transform.method,
            settings={k: v for k, v in fit.transform.settings.items() if k != "learned"},
            output=output.name if output else None,
            rows=len(changed.words()) if isinstance(changed, WordSource) else 0,
            rows_changed=rows_changed,
            specific_words=fit.specific_words,
            warnings=fit.warnings + changed.warnings,
        )
        yield Copy(fit, treatment, changed, copy)
    if fit.checkpoint:
        delete_when_written(fit.checkpoint)


def writable(source: Source, output: Path) -> Writable:
    """Refuse, before the work, a copy that could not be written."""
    if not isinstance(source, Writable):
        raise UnslantError(
            f"{source.name} has no files, so no copy of it can be written. Call `debias` with no "
            "output, and apply the result's transform to the vectors that it gives."
        )
    if output.is_file() and isinstance(source, Model):
        raise UnslantError(f"{output} is a file, and a model is a folder. Write to another name.")
    return source


def check_unit(source: Source, unit: bool) -> None:
    if unit and isinstance(source, WordSource) and source.is_model and source.has_rows:
        raise UnslantError(
            f"--unit does not suit {source.name}: in a static model, the lengths of the rows "
            "weigh the pieces. Leave it out."
        )
