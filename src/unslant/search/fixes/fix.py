"""Each fix for a search, with its options. Their numerical work is imported only when it runs."""

import hashlib
from abc import abstractmethod
from collections.abc import Mapping
from contextlib import AbstractContextManager
from importlib.metadata import version
from operator import index
from pathlib import Path
from typing import Any

from unslant.core import progress
from unslant.core.errors import TooFewWords, UnslantError
from unslant.core.extras import enough_memory
from unslant.core.files import cache_folder
from unslant.core.measurement import Setting
from unslant.core.results.audit import Treatment
from unslant.core.traits import NAME_TRAITS
from unslant.lexicon.spec import fit_words_of
from unslant.models.encoding.encoder import Prefixes
from unslant.models.fixes import Copy, Fit, Fix, Request, changed_copy, check_unit
from unslant.models.network import Trainable
from unslant.models.sources.source import Model, Source, VectorSource, WordSource
from unslant.search.chosen_signals import Signals
from unslant.search.documents import Texts, to_learn_from
from unslant.search.fixes import DEFAULT_STEPS, MASKED_FILE
from unslant.search.fixes.examples import Examples
from unslant.search.people.template import Template
from unslant.vectors.transform.space import Space
from unslant.vectors.transform.steps import Step, Weights
from unslant.vectors.transform.transform import Transform

_KINDS = ("gender", "names")
"""Each kind that is removed changes every text a little, so only these are on by default."""
_MOST_DOCUMENTS = 2000
"""Tuning reads only some thousands of passages."""
_FILLINGS = 30
"""Each pattern of a personal line is filled with this many draws of words."""


class LearningFix(Fix):
    """A fix that learns from general text, and from the user's documents if it is given any."""

    def __init__(self, request: Request, options: Mapping[str, Any]) -> None:
        self.request, self.specs = request, request.specs(_KINDS)
        self.prefixes = prefixes_in(options)
        self.documents: tuple[Template, ...] = ()
        self.learned: tuple[str, ...] = ()
        """The digests of those documents."""

    def learn_from(self, documents: Texts, spare: int = 0) -> None:
        """Take half of them at most, and leave at least `spare` for the audit."""
        most = min(_MOST_DOCUMENTS, len(documents) - spare)
        places = to_learn_from(documents, most, self.request.seed)
        self.documents = tuple(
            Template.of(documents.texts[place], documents.name_at(place), documents.ids[place])
            for place in places.values()
        )
        self.learned = tuple(sorted(places))

    @abstractmethod
    def fit(self, source: Source) -> Fit: ...

    def applied(self, source: Source, output: Path | None) -> AbstractContextManager[Copy]:
        with progress.step(f"Fitting {self.name}"):
            fit = self.fit(source)
        return changed_copy(source, fit, output)

    def _transform(self, step: Step, space: Space, **own: Setting) -> Transform:
        settings = self.request.settings(spec.name for spec in self.specs) | own
        if any(self.prefixes):
            settings["query_prefix"], settings["document_prefix"] = self.prefixes
        if self.learned:
            settings |= {"documents": len(self.learned), "learned": self.learned}
        return self.request.transform(self.name, (step,), space, settings)


class LinearMap(LearningFix):
    name = "counterfactual"

    def fit(self, source: Source) -> Fit:
        from unslant.search.fixes.linear_map import fit_map

        assert isinstance(source, VectorSource)
        request = self.request
        examples = Examples(self.documents, request.seed)
        check_unit(source, request.unit)
        try:
            step = fit_map(source.encoder, self.specs, examples, self.prefixes, request.strength)
        except TooFewWords as error:
            raise UnslantError(f"Cannot debias {source.name}: {error}.") from error
        if isinstance(source, WordSource):
            space = Space.of(source.words_to_fit(fit_words_of(request.own)), request.language)
        else:
            space = Space.without_words(source.name, source.encoder.dimensions)
        warnings = list(request.warnings)
        if request.language != "en":
            warnings.append("The sentences around the words are English, to fit and to measure.")
        unit = request.unit or source.normalises
        return Fit(self._transform(step, space, unit=unit), tuple(warnings))


class Tuning(LearningFix):
    name = "tune"

    def __init__(self, request: Request, options: Mapping[str, Any]) -> None:
        super().__init__(request, options)
        _check_is_about_people(self.name, request)
        signals = Signals(options)
        self.lines, self.people = signals.lines_to_fit(_FILLINGS), signals.people_to_fit()
        self.said = signals.subjects
        self.steps = index(options.get("steps", DEFAULT_STEPS))
        self.minutes = None if (minutes := options.get("minutes")) is None else float(minutes)
        if self.steps < 1:
            raise UnslantError(f"Tuning cannot take {self.steps} steps. Give 1 or more.")
        if self.minutes is not None and not self.minutes > 0:
            raise UnslantError(f"Tuning cannot take {self.minutes} minutes. Give more than 0.")

    def fit(self, source: Source) -> Fit:
        from unslant.search.fixes.tune.student import Student
        from unslant.search.fixes.tune.training import train

        assert isinstance(source, Model) and source.network
        request, network, warnings = self.request, source.network, list(self.request.warnings)
        with enough_memory(network.name):
            student = Student(network, self.prefixes)
        checkpoint = cache_folder() / "tuning" / f"{self._key(network)}.pt"
        if request.strength:
            examples = Examples(self.documents, request.seed, self.lines, self.people, self.said)
            with enough_memory(network.name):
                done = train(student, examples, self.steps, self.minutes, checkpoint)
            if done < self.steps:
                warnings.append(
                    f"Tuning reached its limit of {self.minutes:g} minutes after {done:,} of "
                    f"{self.steps:,} steps. A run that is cut short depends on the machine's speed."
                )
        if request.language != "en":
            warnings.append(
                "Names are treated in any language, but only English pronouns and lines are."
            )
        weights = Weights(student.tensors(request.strength), network.fingerprint)
        space = Space.without_words(source.name, source.identity().dimensions)
        signals = tuple(dict.fromkeys(each.kind for each in self.lines))
        transform = self._transform(
            weights, space, steps=self.steps, minutes=self.minutes, signals=signals
        )
        return Fit(transform, tuple(warnings), checkpoint=checkpoint)

    def _key(self, network: Trainable) -> str:
        """All that training depends on. The strength is applied afterwards."""
        texts = [(document.text, document.name) for document in self.documents]
        options = (self.request.seed, self.steps, self.minutes, self.prefixes)
        taught = (texts, self.lines, self.people, self.said)
        everything = ascii((version("unslant"), network.fingerprint, options, taught))
        return hashlib.sha256(everything.encode()).hexdigest()[:32]


class Masking:
    """It changes the documents, and leaves the source as it is."""

    name = "mask"

    def __init__(self, request: Request) -> None:
        _check_is_about_people(self.name, request)
        self.request = request

    def treatment(self) -> Treatment:
        return Treatment(
            method=self.name,
            settings=self.request.settings(spec.name for spec in self.request.specs(_KINDS)),
            output=MASKED_FILE,
            rows=0,
            rows_changed=None,
            warnings=tuple(self.request.warnings),
        )


def prefixes_in(options: Mapping[str, Any]) -> Prefixes:
    return options.get("query_prefix", ""), options.get("document_prefix", "")


def is_about_people(request: Request) -> bool:
    traits = {"gender", *NAME_TRAITS}
    return not request.unit and all(traits.intersection(spec.traits) for spec in request.asked)


def _check_is_about_people(name: str, request: Request) -> None:
    if not is_about_people(request):
        raise UnslantError(
            f"{name} treats names and gendered pronouns, and other groups by --signals. It takes "
            "no --unit or other --bias. Leave those out, or use `--method counterfactual`."
        )
