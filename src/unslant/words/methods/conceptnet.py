"""ConceptNet Numberbatch's debiasing (Speer 2017).

Words for people lose their part in the span of words for prejudices, and then neutral words lose
the gender axis. Each row changes as far as a classifier thinks that the pass is meant for it.
The original rejects the prejudices one after another, which leaves some of each, since they are
not orthogonal. Here their span is rejected whole.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from scipy.special import logit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC

from unslant.core.embedding import Embedding
from unslant.core.errors import TooFewWords
from unslant.core.linalg import Floats, Indices, span_of
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import builtin_spec
from unslant.vectors.transform.selectors import LinearSelector
from unslant.vectors.transform.steps import UnitAffine
from unslant.words.methods.fitting import Fitted, Settings, output_of, supported
from unslant.words.methods.specific import GROUP_USES, neutral_rows
from unslant.words.methods.subspace import (
    centroids,
    defining_tuples,
    present_groups,
    removable,
    subspace_of,
)

_CATEGORIES = ({"origin"}, {"belief"}, {"gender", "orientation", "age"})
"""The traits whose specs share a pass. Any other spec has a pass to itself."""
_FEWEST_WORDS = 3
_FOLDS = 5
_SAMPLED_NEUTRAL_WORDS = 200
# The small difference between two near-synonyms is noise, and not part of the prejudice.
_WEAKEST_DIRECTION = 0.1


def fit_conceptnet(embedding: Embedding, bindings: Sequence[Binding], settings: Settings) -> Fitted:
    people, no_category = supported(_check_category, list(filter(_prejudice_lists, bindings)))
    axes, no_axis = supported(
        partial(_check_axis, settings=settings), list(filter(_has_axis, bindings))
    )
    # Gender has two passes, and the vocabulary may support only one.
    served = {binding.spec.name for binding, _ in people + axes}
    reasons = no_category | no_axis
    fitted = Fitted(
        (),
        skipped={name: why for name, why in reasons.items() if name not in served},
        warnings=tuple(
            f"conceptnet skipped a pass: {why}." for name, why in reasons.items() if name in served
        ),
    )
    for category in _categories([binding for binding, _ in people]):
        step = _category_pass(output_of(embedding, fitted, settings), category, settings)
        fitted = fitted.then(Fitted((step,)))
    for binding, _ in axes:
        step = _axis_pass(output_of(embedding, fitted, settings), binding, settings)
        fitted = fitted.then(Fitted((step,)))
    return fitted


def _categories(bindings: list[Binding]) -> Iterator[list[Binding]]:
    for category in _CATEGORIES:
        if members := [binding for binding in bindings if _category_of(binding) == category]:
            yield members
    yield from ([binding] for binding in bindings if not _category_of(binding))


def _category_of(binding: Binding) -> set[str] | None:
    return next((traits for traits in _CATEGORIES if traits & {*binding.spec.english_traits}), None)


def _prejudice_lists(binding: Binding) -> list[Binding]:
    """A spec's own attributes; for Numberbatch's categories, its prejudiced and sexual terms."""
    lists = [binding] if binding.has("attributes", "fit") else []
    if _category_of(binding):
        lists.append(Binding(builtin_spec("sexual"), binding.vocabulary))
    return lists


def _has_axis(binding: Binding) -> bool:
    return binding.has("neutral", "fit") or not _prejudice_lists(binding)


def _prejudices(bindings: Sequence[Binding]) -> Indices:
    lists = (owner for binding in bindings for owner in _prejudice_lists(binding))
    return np.unique(np.concatenate([owner.words("attributes", "fit").rows for owner in lists]))


def _members(bindings: Sequence[Binding]) -> Indices:
    """The words for the groups. Aligned tuples may be pronouns, so they are only a last resort."""
    rows = [
        binding.words(use, "fit").rows
        for binding in bindings
        for use in (("groups", "terms") if binding.has("groups", "fit") else GROUP_USES)
    ]
    return np.unique(np.concatenate(rows))


def _neutral(binding: Binding, settings: Settings) -> Indices:
    if binding.has("neutral", "fit"):
        return binding.words("neutral", "fit").rows
    rows = np.random.default_rng(settings.seed).permutation(neutral_rows(binding, settings))
    return rows[:_SAMPLED_NEUTRAL_WORDS]


def _check_category(binding: Binding) -> None:
    _check(binding, _members([binding]), "words for its groups")
    _check(binding, _prejudices([binding]), "words for prejudices")


def _check_axis(binding: Binding, settings: Settings) -> None:
    _check(binding, _members([binding]), "words for its groups")
    _check(binding, _neutral(binding, settings), "neutral words")
    if not len(binding.tuples("pairs", "fit")):
        present_groups(binding)


def _check(binding: Binding, rows: Indices, what: str) -> None:
    if len(rows) < _FEWEST_WORDS:
        raise TooFewWords(
            f"{binding.spec.name} needs {_FEWEST_WORDS} {what} to fit on, "
            f"and the vocabulary has {len(rows)}"
        )


def _category_pass(embedding: Embedding, bindings: list[Binding], settings: Settings) -> UnitAffine:
    members, prejudices = map(embedding.directions, (_members(bindings), _prejudices(bindings)))
    basis = span_of(prejudices, _WEAKEST_DIRECTION)[: removable(embedding)]
    return UnitAffine.rejecting(basis, probability_gate(members, prejudices, settings))


def _axis_pass(embedding: Embedding, binding: Binding, settings: Settings) -> UnitAffine:
    if sum(map(bool, binding.sets("groups", "fit").values())) >= 2:
        tuples = centroids(embedding, binding)[None]
    else:
        tuples = defining_tuples(embedding, binding)
    neutral, members = map(embedding.directions, (_neutral(binding, settings), _members([binding])))
    basis = subspace_of(tuples)
    return UnitAffine.rejecting(basis, probability_gate(neutral, members, settings))


def probability_gate(inside: Floats, outside: Floats, settings: Settings) -> LinearSelector:
    """A linear SVM with Platt's scaling, as in the original."""
    rows = np.vstack([inside, outside])
    folds = min(_FOLDS, len(inside), len(outside))
    model = CalibratedClassifierCV(
        SVC(kernel="linear", class_weight="balanced"),
        cv=StratifiedKFold(folds, shuffle=True, random_state=settings.seed),
        ensemble=False,
    ).fit(rows, np.arange(len(rows)) < len(inside))
    # Its log odds are linear, so their values at zero and near it give the coefficients.
    step = 1e-3
    probes = step * np.vstack([np.zeros(rows.shape[1]), np.eye(rows.shape[1])])
    bias, *moved = logit(model.predict_proba(probes)[:, 1])
    weights = (np.array(moved) - bias) / step
    return LinearSelector(
        weights, float(bias), always=settings.keys(settings.neutralise), soft=True
    )
