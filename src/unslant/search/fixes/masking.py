"""Masking learns nothing. It is a method so that `run` can choose it, and audit it as any other."""

from collections.abc import Sequence

from unslant.lexicon.spec import Spec
from unslant.models.encoding.ranker import Ranker
from unslant.words.methods.settings import Fitted, Settings


def fit_mask(ranker: Ranker, specs: Sequence[Spec], settings: Settings) -> Fitted:
    return Fitted((), masks=True)
