"""Tune a network to read a text as its original reads the same text with nobody in it.

This is self-distillation, so it needs no labels and no queries.
"""

import hashlib
from collections.abc import Sequence
from importlib.metadata import version

from unslant.lexicon.spec import Spec
from unslant.models.encoding.encoder import Trainable
from unslant.search.fixes.examples import Examples
from unslant.search.fixes.tune.student import Student
from unslant.search.fixes.tune.training import train
from unslant.vectors.transform.steps import Weights
from unslant.words.methods.settings import Fitted, Settings


def fit_tune(network: Trainable, specs: Sequence[Spec], settings: Settings) -> Fitted:
    student = Student(network, settings.prefixes)
    checkpoint = settings.checkpoints and settings.checkpoints / f"{_key(network, settings)}.pt"
    steps, warnings = settings.steps, []
    if settings.strength:
        examples = Examples(settings.documents, settings.seed)
        if (done := train(student, examples, settings, checkpoint)) < steps:
            warnings.append(
                f"Tuning reached its limit of {settings.minutes:g} minutes after {done:,} of "
                f"{steps:,} steps. A run that is cut short depends on the machine's speed."
            )
    if settings.language != "en":
        warnings.append("Names are treated in any language, but only English pronouns are.")
    weights = Weights(student.tensors(settings.strength), network.fingerprint)
    return Fitted((weights,), warnings=tuple(warnings), checkpoint=checkpoint)


def _key(network: Trainable, settings: Settings) -> str:
    """All that training depends on. The strength is applied afterwards."""
    texts = [(document.text, document.name) for document in settings.documents]
    options = (settings.seed, settings.steps, settings.minutes, settings.prefixes)
    everything = ascii((version("unslant"), network.fingerprint, options, texts))
    return hashlib.sha256(everything.encode()).hexdigest()[:32]
