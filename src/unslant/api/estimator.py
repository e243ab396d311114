"""Debiasing as a scikit-learn transformer."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from unslant.api.apply import apply_to_embedding
from unslant.api.debias import debias
from unslant.api.debiased import Debiased
from unslant.core.files import PathLike
from unslant.inputs.given import WordsLike
from unslant.lexicon.selection import Names, SpecFiles
from unslant.models.sources.interop import like
from unslant.models.sources.opening import SourceLike, open_source
from unslant.models.sources.source import Model
from unslant.vectors.transform.transform import Transform
from unslant.words.methods.registry import DEFAULT_LAMBDA


class Debiaser(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Fit on word vectors, then transform any vectors of the same space.

    `transform` returns what it was given: KeyedVectors, a frame, a matrix or, for a path or an
    `Embedding`, an `Embedding`. The options are those of `debias`. `fit` needs tokens, so it learns
    from `source`, if there is one, in place of X: a pipeline can then pass it bare matrices.
    Unlike `apply`, it only warns of words too few to identify the space, as a test split's may be.
    """

    def __init__(
        self,
        method: Names | None = None,
        *,
        source: SourceLike | None = None,
        bias: Names = (),
        specs: SpecFiles = (),
        language: str | None = None,
        strength: float = 1.0,
        components: int | None = None,
        lambda_: float = DEFAULT_LAMBDA,
        unit: bool = False,
        protect: WordsLike = (),
        only: WordsLike | None = None,
        neutralise: WordsLike = (),
        seed: int = 0,
    ) -> None:
        self.method = method
        self.source = source
        self.bias = bias
        self.specs = specs
        self.language = language
        self.strength = strength
        self.components = components
        self.lambda_ = lambda_
        self.unit = unit
        self.protect = protect
        self.only = only
        self.neutralise = neutralise
        self.seed = seed

    def fit(self, X: SourceLike, y: object = None) -> Self:
        options = self.get_params(deep=False)
        given = options.pop("source")
        source = open_source(X if given is None else given)
        if self.method is None and isinstance(source, Model) and source.network:
            options["method"] = "counterfactual"  # Tuning cannot convert vectors.
        self.transform_ = _warned(debias(source, **options)).transform
        self.__dict__.pop("feature_names_in_", None)
        columns = list(getattr(X, "columns", ()))
        if len(columns) == self.n_features_in_ and all(isinstance(name, str) for name in columns):
            self.feature_names_in_ = np.array(columns, dtype=object)
        return self

    def transform(self, X: SourceLike) -> Any:
        check_is_fitted(self)
        return like(X, _warned(apply_to_embedding(self.transform_, X, may_be_few=True)).embedding)

    @property
    def n_features_in_(self) -> int | None:
        space = self.transform_.space
        return space.dimensions if space else None

    def save(self, path: PathLike) -> None:
        """Store the fitted transform, as `--save-transform` does."""
        check_is_fitted(self)
        self.transform_.save(path)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """A fitted transformer from a saved transform, whose options become its parameters."""
        transform = Transform.load(path)
        debiaser = cls(transform.method)
        saved = {k.replace("lambda", "lambda_"): v for k, v in transform.settings.items()}
        debiaser.set_params(**{name: saved[name] for name in saved.keys() & debiaser.get_params()})
        if transform.specs:
            debiaser.set_params(bias=transform.bias, specs=transform.specs)
        debiaser.transform_ = transform
        return debiaser

    def __sklearn_is_fitted__(self) -> bool:
        # The default would take the parameter `lambda_` for a fitted attribute.
        return hasattr(self, "transform_")


def _warned(result: Debiased) -> Debiased:
    for warning in result.treatment.warnings:
        warnings.warn(warning, stacklevel=3)
    return result
