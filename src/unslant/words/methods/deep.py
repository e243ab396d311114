"""Removing hidden gender: neutral words get one mean and one covariance, whichever way they leaned.

Projecting a direction out leaves words that leaned alike close together, and a classifier finds
them by where they lie and by how they spread. This stage removes both, and pays in neighbours.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unslant.core.embedding import Embedding
from unslant.core.errors import TooFewWords
from unslant.core.linalg import Floats, Indices, principal_subspace, span_of, unit
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import data_lines
from unslant.lexicon.core import core_rows
from unslant.vectors.transform.partial import PartialStep
from unslant.vectors.transform.steps import Transport, terms
from unslant.words.methods.balanced import Plan
from unslant.words.methods.balanced.axis import Axis
from unslant.words.methods.balanced.sample import Sample
from unslant.words.methods.fitting import Fitted, Settings

_MOST_RESHAPED = 0.63
"""A cap on the reshaping. The few directions that would change more are topics, not bias."""
_SATURATION = 2.5
"""In standard deviations of the main lean. Beyond it, the reshaping levels off."""
_VARIANCE_FLOOR = 0.01
_WORDS_A_DIMENSION = 10
_SMALLEST_LEAN = 1e-4
"""On unit rows, a lean below this is the rounding of a removed direction."""
_DIMENSIONS_A_LEAN = 25
"""Each lean costs the rows a dimension, so narrow vectors get fewer."""
_TABLE_WORDS_A_DIMENSION = 5
_TABLE_RIDGE = 0.1
_TABLE_CLIP = 3.0
_BORROWED_WEIGHT = 0.3
"""The weight of GPT-2's direction in the main lean. The embedding's own has a weight of one."""


def fit_deep(
    embedding: Embedding,
    bindings: Sequence[Binding],
    settings: Settings,
    components: int | None = None,
    cross_validate: bool = False,
) -> Fitted:
    """The transport runs first, since it reads the lean that `balanced` removes.

    The checks of `balanced` do not cover it: it costs more neighbours than they allow.
    """
    plan = Plan(Sample(embedding, settings), bindings, components, cross_validate)
    steps, warnings = [], []
    for axis in filter(_is_two_sided, plan.axes):
        try:
            steps.append(PartialStep(axis.choice, _fit_on_core(plan.sample, axis)))
        except TooFewWords as error:
            name = axis.binding.spec.name
            warnings.append(f"deep left the hidden bias of {name} in place: {error}.")
    base = plan.checked_steps()
    return replace(base, steps=(*steps, *base.steps), warnings=(*base.warnings, *warnings))


def _is_two_sided(axis: Axis) -> bool:
    """Whether the spec has pairs for two groups, and says which words rightly carry its trait."""
    binding = axis.binding
    paired = len(binding.spec.groups) == 2 and binding.has("pairs", "fit")
    return paired and binding.has("specific", "fit")


def _fit_on_core(sample: Sample, axis: Axis) -> Transport:
    embedding, binding = sample.embedding, axis.binding
    binding.tuples("pairs", "fit").at_least(1, f"pairs that define {binding.spec.name}")
    core = core_rows(binding.vocabulary, sample.settings.seed)
    rows = embedding.directions(core)
    neutral = axis.choice.shares(sample.tokens(core), rows) == 1
    if (count := neutral.sum()) < (needed := _WORDS_A_DIMENSION * embedding.dimensions):
        raise TooFewWords(f"the core has {count:,} neutral words and {needed:,} are needed")
    return fit_transport(rows[neutral], lean_directions(embedding, binding, core[neutral]))


def fit_transport(rows: Floats, directions: Floats) -> Transport:
    """Even out the mean of unit rows over every lean, and their covariance over the first."""
    mean = rows.mean(axis=0)
    axes = _standardised(np.cov(rows, rowvar=False), directions)
    axes[:, 0] /= _SATURATION
    known = terms(rows @ axes - mean @ axes)
    regress = np.linalg.pinv(known, rcond=_SMALLEST_LEAN)
    expected = regress @ rows
    rest = rows - known @ expected
    pull = known[:, 1:2]
    reshape = _reshaping(rest, pull - pull.mean())
    # Reshaping shifts the means a little, which a linear classifier would find.
    restored = -(regress * pull.T) @ rest @ reshape
    restored[0] += mean
    return Transport(axes, -mean @ axes, expected, reshape, restored)


def _standardised(covariance: Floats, directions: Floats) -> Floats:
    """Columns that give uncorrelated leans of variance one, less those that add nothing new."""
    axes = np.zeros((len(covariance), 0))
    for direction in directions:
        new = direction - axes @ (axes.T @ covariance @ direction)
        variance = new @ covariance @ new
        if variance > _SMALLEST_LEAN**2:
            axes = np.column_stack([axes, new / np.sqrt(variance)])
    return axes


def _reshaping(rest: Floats, pull: Floats) -> Floats:
    """The symmetric A with A S + S A = -C, where the covariance at a pull p is about S + p C.

    To first order, I + p A is the map that takes that covariance to S and moves rows least. Its
    eigenvalues are capped.
    """
    variances, axes = np.linalg.eigh(rest.T @ rest / len(rest))
    slope = axes.T @ ((rest * pull).T @ rest / (pull**2).sum()) @ axes
    floor = _VARIANCE_FLOOR * variances.mean() + _SMALLEST_LEAN**2
    changes, turned = np.linalg.eigh(-slope / (variances[:, None] + variances + floor))
    axes = axes @ turned
    return np.asarray(axes * np.clip(changes, -_MOST_RESHAPED, _MOST_RESHAPED) @ axes.T)


def lean_directions(embedding: Embedding, binding: Binding, neutral: Indices) -> Floats:
    """Several estimates of the way that words lean, the main one first, learnt from `neutral`."""
    pairs = binding.tuples("pairs", "fit").rows
    # Prefer the pair by which the literature labels words, provided that it is a `fit` pair.
    labelling = [
        p for p in binding.tuples("pairs", "reference").rows.tolist() if p in pairs.tolist()
    ]
    main, _ = principal_subspace(embedding.directions(labelling or pairs))
    first, second = embedding.directions(pairs.T)
    borrowed = _from_table(embedding, binding, neutral)
    rows = embedding.directions(neutral)
    if np.median(np.abs(rows @ main[0])) < _SMALLEST_LEAN:
        raise TooFewWords("the neutral words have no lean left, so start from the original")
    pooled = main.copy()
    for direction in borrowed:
        pooled += _BORROWED_WEIGHT * direction * (rows @ main[0]).std() / (rows @ direction).std()
    directions = np.vstack([pooled, main, span_of(first - second)])
    return directions[: max(2, embedding.dimensions // _DIMENSIONS_A_LEAN)]


def _from_table(embedding: Embedding, binding: Binding, neutral: Indices) -> Floats:
    """The direction that best predicts GPT-2's leans; no row if too few words are shared.

    Only the direction is kept, so words outside the table are treated like those in it.
    """
    nothing = np.zeros((0, embedding.dimensions))
    if "gender" not in binding.spec.english_traits:
        return nothing
    allowed = set(neutral.tolist())
    table = {
        row: float(lean)
        for word, lean in map(str.split, data_lines("gender-leans.tsv"))
        if (row := binding.vocabulary.find(word)) is not None and row in allowed
    }
    if len(table) < _TABLE_WORDS_A_DIMENSION * embedding.dimensions:
        return nothing
    rows, leans = embedding.directions(list(table)), np.array(list(table.values()))
    rows -= rows.mean(axis=0)
    leans = np.clip((leans - leans.mean()) / leans.std(), -_TABLE_CLIP, _TABLE_CLIP)
    scatter = rows.T @ rows
    scatter += _TABLE_RIDGE * scatter.diagonal().mean() * np.eye(len(scatter))
    weights = np.linalg.lstsq(scatter, rows.T @ leans, rcond=None)[0]
    return unit(weights[None])
