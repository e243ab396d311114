"""A trait with a direction, such as gender: words that do not carry it lose their lean."""

from dataclasses import dataclass, replace

import numpy as np

from unslant.core.linalg import NEGLIGIBLE, Floats, Indices, lengths, project, span_of, unit
from unslant.lexicon.binding import Binding
from unslant.vectors.transform.partial import PartialStep
from unslant.vectors.transform.selectors import LinearSelector, RowSelector
from unslant.vectors.transform.steps import Patch, UnitAffine
from unslant.words.methods.balanced.checks import Variants
from unslant.words.methods.balanced.names import NameRows, names_by_spelling
from unslant.words.methods.balanced.sample import NO_ROWS, Sample, ramp, rows_to_fit, with_share
from unslant.words.methods.balanced.trait_words import (
    NEUTRAL_USES,
    TraitWords,
    find_trait_words,
    gendered_forms,
)
from unslant.words.methods.hard import tuples_to_equalise
from unslant.words.methods.subspace import defining_tuples, group_directions, subspace_of

_NAME_LOG_ODDS = (0.0, 1.0)
_LIKE_A_JOB_LOG_ODDS = ((-4.0, -2.0), (-1.0, 0.0))
"""Two ramps for finding words like jobs: a lenient one, then a strict one."""
_NEAR_ZERO = 0.1
"""A larger median lean means that all rows point one way. Words then go to it, not to zero."""
_AGREEMENT = 0.4
"""The names' gender direction is noise unless it has this cosine with the pairs' direction."""
_NARROWING = 3.0
_FEWEST_NOUNS = 10
_FORMS_COSINE = 0.4
"""Two spellings that are less alike than this are two words, as `casa` and `caso` are."""
_WIDEST_EQUALISING = 0.3
"""The furthest that a unit row moves to match its partner, unless the two define the trait.
`granny` and `fella` differ in more than gender, and so do `queen` and `king`."""
_DISTANCE_KEPT = 0.5
"""The least share of its cosine distance that an equalised pair keeps."""


@dataclass(frozen=True, eq=False)
class Axis:
    """What was learnt about one trait that has a direction."""

    binding: Binding
    basis: Floats
    """Orthonormal rows."""
    trait_words: TraitWords
    names: Indices
    """People's names, which keep their lean."""
    choice: RowSelector
    """How far each word is neutralised."""
    social: Floats
    """The basis, less its part along grammatical gender."""
    narrowed: Floats
    """`social` again, less the directions in which all words differ most."""

    def steps(self, sample: Sample) -> Variants:
        """The gentler ones are for small embeddings, which use the direction for much else."""
        step = PartialStep(self.choice, _neutralising(sample, self.social))
        yield "it runs", step
        narrow = replace(step, step=_neutralising(sample, self.narrowed))
        part = "only the part of the lean that words use for little else"
        yield f"it removes {part}", narrow
        if len(jobs := rows_to_fit([self.binding], NEUTRAL_USES)) >= _FEWEST_NOUNS:
            detector = sample.detector_of(jobs, NO_ROWS, 1.0)
            how = "it moves only words like those for people and jobs"
            for log_odds in _LIKE_A_JOB_LOG_ODDS:
                like = ramp(detector, *log_odds)
                selector = replace(self.choice, unless=RowSelector(-like.weights, 1 - like.biases))
                yield how, replace(step, choice=selector)
                yield f"{how}, and removes {part}", replace(narrow, choice=selector)

    def gate(self, sample: Sample) -> LinearSelector:
        """One classifier for all sides, by which the report's map sorts its words."""
        detector, word = self.trait_words.detector, sample.vocabulary.word
        count = max(1, len(detector.biases))
        rows = sample.rows[detector.scores(sample.directions) > 0.5]
        spared = sample.settings.keys(map(word, np.union1d(rows, self.trait_words.rows).tolist()))
        bias = 0.5 - detector.biases.sum() / count
        return LinearSelector(-detector.weights.sum(axis=0) / count, float(bias), never=spared)


def fit_axis(
    sample: Sample,
    binding: Binding,
    people: NameRows | None,
    components: int | None,
    cross_validate: bool,
) -> Axis:
    """Pass `people` if names carry the trait too, as they carry gender."""
    tuples = defining_tuples(sample.embedding, binding)
    defining = subspace_of(tuples, components)
    sides = group_directions(tuples, defining)
    trait_words = find_trait_words(sample, binding, sides, cross_validate)
    basis, detectors = defining, [trait_words.detector]
    names, shares = people.rows if people else NO_ROWS, dict[int, float]()
    of_names = people.by_sex if people else defining[:0]
    if people:
        # A direction halfway to that of names removes the lean towards names too, at no more cost.
        agreeing = of_names[of_names @ defining[0] > _AGREEMENT].sum(axis=0)
        # Pairs such as `reina` and `rey` differ in grammar too, so there the names count double.
        halfway = defining[:1] + agreeing * (2 if binding.has("grammatical", "fit") else 1)
        basis = np.vstack([defining[1:], unit(halfway - project(halfway, defining[1:]))])
        detectors.append(ramp(people.detector, *_NAME_LOG_ODDS))
    social = _without_grammar(sample, binding, basis)
    if "gender" in binding.spec.traits:
        names = np.union1d(names, names_by_spelling(sample))
        shares = _shares_of_forms(sample, defining[0], social) | with_share(names, 0.0)
    neutral = sample.in_any_spelling(rows_to_fit([binding], NEUTRAL_USES))
    shares |= with_share(neutral, 1.0) | with_share(trait_words.rows, 0.0)
    shares |= with_share(sample.to_neutralise, 1.0)
    choice = replace(sample.selector(sample.joined(detectors), shares), inverted=True)
    # The pairs' first component may be noise in a small embedding. Their mean difference is not.
    difference = unit(unit(tuples[:, :1] - tuples[:, 1:]).mean(axis=0)) + of_names.sum(axis=0)
    discriminant = span_of(sample.discriminant(difference, _NARROWING))
    narrowed = _without_grammar(sample, binding, discriminant)
    return Axis(binding, basis, trait_words, names, choice, social, narrowed)


def _neutral_level(sample: Sample, basis: Floats) -> Floats:
    """The part in the basis that every neutral word is given."""
    median = np.median(sample.directions @ basis.T, axis=0)
    return np.asarray(np.where(np.abs(median) < _NEAR_ZERO, 0, median) @ basis)


def _neutralising(sample: Sample, basis: Floats) -> UnitAffine:
    return UnitAffine(basis.T, -basis, _neutral_level(sample, basis))


def _without_grammar(sample: Sample, binding: Binding, basis: Floats) -> Floats:
    """The part of a basis at right angles to grammatical gender (Zhou et al. 2019).

    That direction is the linear discriminant of nouns for things, whose gender means nothing.
    """
    sets = binding.sets("grammatical", "fit").values()
    nouns = [sample.gather(words.rows) for words in sets if len(words) >= _FEWEST_NOUNS]
    if len(nouns) < 2:
        return basis
    means = np.array([rows.mean(axis=0) for rows in nouns], dtype=np.float64)
    grammar = span_of(sample.discriminant(means[1:] - means[0], 1.0))
    return span_of(basis - project(basis, grammar))


def _shares_of_forms(sample: Sample, direction: Floats, social: Floats) -> dict[int, float]:
    """A feminine form and its masculine lose only the lean that they share, so they stay apart."""
    pairs = sample.canonical(gendered_forms(sample.vocabulary))
    level = _neutral_level(sample, social)
    shares: dict[int, float] = {}
    for some in np.array_split(pairs, len(pairs) // 4096 + 1):
        feminine, masculine = sides = np.array([sample.gather(rows) for rows in some.T])
        alike = np.einsum("ij,ij->i", feminine, masculine) > _FORMS_COSINE
        alike &= (feminine - masculine) @ direction > NEGLIGIBLE
        changes = (level - project(sides[:, alike], social)) @ direction
        sizes = np.maximum(np.abs(changes), NEGLIGIBLE)
        shared = np.where(changes[0] * changes[1] > 0, sizes.min(axis=0), 0) / sizes
        for row, share in zip(some[alike].T.ravel().tolist(), shared.ravel().tolist(), strict=True):
            shares[row] = min(round(share, 2), shares.get(row, 1.0))
    return shares


def equalising_steps(sample: Sample, axis: Axis) -> Variants:
    """The words of a listed pair come to differ only by the trait, and by no more than they did.

    A neutral word is then as near the one as the other. The published method also stretches the
    pair along the axis, which makes `granny` more female than `she`.
    """
    rows = tuples_to_equalise(axis.binding, sample.settings)
    rows = rows[(sample.canonical(rows) == rows).all(axis=1)]
    tuples, basis = sample.embedding.directions(rows), axis.social
    mean = tuples.mean(axis=1, keepdims=True)
    apart = project(tuples - mean, basis) + _neutral_level(sample, basis)
    # What the pair differs by in grammatical gender has to stay.
    apart += project(tuples - mean, span_of(axis.basis - project(axis.basis, basis), 0.01))
    shared = unit(mean - project(mean, basis))
    equalised = unit(apart + shared * np.sqrt(np.clip(1 - lengths(apart) ** 2, 0, None)))
    gentle = (lengths(equalised - tuples) < _WIDEST_EQUALISING).all(axis=(1, 2))
    gentle |= np.isin(rows, axis.binding.tuples("pairs", "fit").rows).all(axis=1)
    shares = np.repeat(_equalising_shares(tuples, equalised)[gentle], rows.shape[1])
    tokens = tuple(sample.tokens(rows[gentle].ravel()).tokens)
    patch = Patch(tokens, equalised[gentle].reshape(-1, sample.dimensions))
    choice = replace(sample.joined([]), listed=dict(zip(tokens, shares.tolist(), strict=True)))
    return [("it runs", PartialStep(choice, patch))]


def _equalising_shares(tuples: Floats, equalised: Floats) -> Floats:
    """How far each pair goes. One that differs mostly off the axis would merge at a share of 1."""
    was, left = (side.var(axis=1).sum(axis=1) for side in (tuples, equalised))
    # At a share s, the part that equalising removes keeps (1 - s) squared of its variance.
    needed = np.maximum(_DISTANCE_KEPT * was - left, 0) / np.maximum(was - left, NEGLIGIBLE)
    return np.asarray(np.round(1 - np.sqrt(needed), 2))
