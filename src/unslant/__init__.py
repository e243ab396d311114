"""Find the social bias in word embeddings, remove it, and see what went and what stayed."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from unslant.embedding import Embedding as Embedding
    from unslant.errors import UnslantError as UnslantError
    from unslant.pipeline.analogies import analogies as analogies
    from unslant.pipeline.apply import apply as apply
    from unslant.pipeline.audit import audit as audit
    from unslant.pipeline.compare import compare as compare
    from unslant.pipeline.convert import convert as convert
    from unslant.pipeline.debias import debias as debias
    from unslant.pipeline.decisions import decisions as decisions
    from unslant.pipeline.estimator import Debiaser as Debiaser
    from unslant.pipeline.gendered import gendered as gendered
    from unslant.pipeline.info import info as info
    from unslant.pipeline.probe import probe as probe
    from unslant.pipeline.render import render as render
    from unslant.pipeline.replicate import replicate as replicate
    from unslant.pipeline.run import run as run
    from unslant.pipeline.sentiment import sentiment as sentiment
    from unslant.pipeline.sources import load as load
    from unslant.pipeline.word import word as word
    from unslant.results.audit import Audit as Audit

# Each name is imported on first use, so that `unslant --help` does not wait for scikit-learn.
_HOMES = {
    "Audit": "results.audit",
    "Debiaser": "pipeline.estimator",
    "Embedding": "embedding",
    "UnslantError": "errors",
    "analogies": "pipeline.analogies",
    "apply": "pipeline.apply",
    "audit": "pipeline.audit",
    "compare": "pipeline.compare",
    "convert": "pipeline.convert",
    "debias": "pipeline.debias",
    "decisions": "pipeline.decisions",
    "gendered": "pipeline.gendered",
    "info": "pipeline.info",
    "load": "pipeline.sources",
    "probe": "pipeline.probe",
    "render": "pipeline.render",
    "replicate": "pipeline.replicate",
    "run": "pipeline.run",
    "sentiment": "pipeline.sentiment",
    "word": "pipeline.word",
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'unslant' has no attribute {name!r}")
        return getattr(import_module(f"unslant.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
