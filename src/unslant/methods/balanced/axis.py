"""A trait with a direction, such as gender: words that do not carry it lose their lean."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from unslant.lexicon.binding import Binding
from unslant.linalg import NEGLIGIBLE, Floats, lengths, project, span_of, unit
from unslant.methods.balanced.carriers import NEUTRAL, Carriers, find_carriers
from unslant.methods.balanced.people import People
from unslant.methods.balanced.proposal import Proposal
from unslant.methods.balanced.sample import NO_ROWS, Finder, Sample, each, rows_to_fit
from unslant.methods.balanced.spelling import gendered_forms
from unslant.methods.hard import tuples_to_equalise
from unslant.methods.subspace import defining_tuples, subspace_of
from unslant.transform.eased import Choice, Eased
from unslant.transform.gate import Gate
from unslant.transform.steps import Patch, Turn

_NAME_LOG_ODDS = (0.0, 1.0)
_LIKE_A_JOB_LOG_ODDS = (-1.0, 0.0)
_NEAR_ZERO = 0.06
"""Where all rows point one way, the median lean is further from zero, and words are put at it."""
_AGREEMENT = 0.4
"""The least cosine with the pairs' direction at which that of names is more than noise."""
_FEWEST_NOUNS = 10
_FORMS_COSINE = 0.4
"""Two spellings that are less alike than this are two words, as `casa` and `caso` are."""
_WIDEST_EQUALISING = 0.3
"""The furthest that a unit row moves to match its partner, unless the two define the trait.
`granny` and `fella` differ in more than gender, and so do `queen` and `king`."""


@dataclass(frozen=True, eq=False)
class Axis:
    binding: Binding
    basis: Floats
    """Orthonormal rows."""
    carriers: Carriers
    choice: Choice
    """How far each word is neutralised."""
    social: Floats
    """The basis, less its part along grammatical gender."""
    level: Floats
    """The part in `social` that every neutral word is given."""

    @property
    def turn(self) -> Turn:
        return Turn(self.social.T, -self.social, self.level)

    def proposal(self, sample: Sample) -> Proposal:
        return Proposal([self.binding], Eased(self.choice, self.turn), self._gentler(sample))

    def _gentler(self, sample: Sample) -> Iterator[tuple[str, Eased]]:
        """Small embeddings use the trait's direction for much else, and cannot do without it."""
        choice = self.choice
        if len(self.social) == 1:
            # Turned into a direction that words hardly use, the lean leaves neutral words' cosines
            # with each other as they were, and no longer pulls them towards either group's words.
            quiet = sample.quiet_direction(self.basis)
            median = np.median(sample.directions @ self.social.T)
            turn = Turn(self.social.T, quiet - self.social, self.level - median * quiet)
            how = "it turns each word's lean aside, where a classifier can still find it"
            yield how, Eased(choice, turn)
        if len(alike := rows_to_fit([self.binding], NEUTRAL)) >= _FEWEST_NOUNS:
            like = sample.finder_of([alike], NO_ROWS, 1.0).ramp(*_LIKE_A_JOB_LOG_ODDS)
            weights = np.vstack([choice.weights, -like.weights])
            choice = replace(
                choice, weights=weights, biases=np.append(choice.biases, 1 - like.biases)
            )
            yield "it moves only words like those for people and jobs", Eased(choice, self.turn)

    def gate(self, sample: Sample) -> Gate:
        """One classifier for all sides, by which the report's map sorts its words."""
        finder, word = self.carriers.finder, sample.vocabulary.word
        count = max(1, len(finder.biases))
        rows = sample.rows[finder.log_odds(sample.directions) > 0.5]
        spared = sample.settings.keys(map(word, np.union1d(rows, self.carriers.rows).tolist()))
        bias = 0.5 - finder.biases.sum() / count
        return Gate(-finder.weights.sum(axis=0) / count, float(bias), never=spared)


def fit_axis(sample: Sample, binding: Binding, people: People | None) -> Axis:
    """With `people`, the trait is one that their names carry too."""
    tuples = defining_tuples(sample.embedding, binding)
    defining = subspace_of(tuples, sample.settings)
    means = tuples.mean(axis=0)
    carriers = find_carriers(sample, binding, unit(project(means - means.mean(axis=0), defining)))
    basis, finders = defining, [carriers.finder]
    shares: dict[int, float] = {}
    if people:
        # Halfway to the direction of names, it takes the lean towards those too, at no more cost.
        of_names = people.gender_direction(sample)
        halfway = defining[:1] + of_names[of_names @ defining[0] > _AGREEMENT].sum(axis=0)
        basis = np.vstack([defining[1:], unit(halfway - project(halfway, defining[1:]))])
        finders.append(people.finder.ramp(*_NAME_LOG_ODDS))
        shares = each(people.rows, 0.0)
    social = _without_grammar(sample, binding, basis)
    median = np.median(sample.directions @ social.T, axis=0)
    level = np.where(np.abs(median) < _NEAR_ZERO, 0, median) @ social
    if "gender" in binding.spec.traits:
        shares = _shares_of_forms(sample, defining[0], social, level) | shares
    neutral = sample.in_any_spelling(rows_to_fit([binding], NEUTRAL))
    shares |= each(neutral, 1.0) | each(carriers.rows, 0.0)
    shares |= each(sample.spellings(sample.settings.neutralise), 1.0)
    finder = Finder.joined(finders, sample.embedding.dimensions)
    choice = sample.choice(finder, shares, inverted=True)
    return Axis(binding, basis, carriers, choice, social, level)


def _without_grammar(sample: Sample, binding: Binding, basis: Floats) -> Floats:
    """The part of a basis at right angles to grammatical gender (Zhou et al. 2019).

    That direction is the linear discriminant of nouns for things, whose gender means nothing.
    """
    sets = binding.sets("grammatical", "fit").values()
    nouns = [sample.gather(words.rows) for words in sets if len(words) >= _FEWEST_NOUNS]
    if len(nouns) < 2:
        return basis
    means = np.array([rows.mean(axis=0) for rows in nouns], dtype=np.float64)
    variances, axes = sample.spectrum
    grammar = span_of((means[1:] - means[0]) @ axes / (variances + variances.mean()) @ axes.T)
    return span_of(basis - project(basis, grammar))


def _shares_of_forms(
    sample: Sample, direction: Floats, social: Floats, level: Floats
) -> dict[int, float]:
    """A feminine form and its masculine lose only the lean that they share, so they stay apart."""
    pairs = sample.owners(gendered_forms(sample.vocabulary))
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


def equalising_step(sample: Sample, axis: Axis) -> Proposal:
    """The words of a listed pair come to differ only by the trait, and by no more than they did.

    A neutral word is then as near the one as the other. The published method also stretches the
    pair along the axis, which makes `granny` more female than `she`.
    """
    rows = tuples_to_equalise(axis.binding, sample.settings)
    rows = rows[(sample.owners(rows) == rows).all(axis=1)]
    tuples, basis = sample.embedding.directions(rows), axis.social
    mean = tuples.mean(axis=1, keepdims=True)
    apart = project(tuples - mean, basis) + axis.level
    # What the pair differs by in grammatical gender has to stay.
    apart += project(tuples - mean, span_of(axis.basis - project(axis.basis, basis), 0.01))
    shared = unit(mean - project(mean, basis))
    equalised = unit(apart + shared * np.sqrt(np.clip(1 - lengths(apart) ** 2, 0, None)))
    gentle = (lengths(equalised - tuples) < _WIDEST_EQUALISING).all(axis=(1, 2))
    gentle |= np.isin(rows, axis.binding.tuples("pairs", "fit").rows).all(axis=1)
    rows, dimensions = rows[gentle].ravel(), sample.embedding.dimensions
    tokens = tuple(sample.embedding.tokens[row] for row in rows.tolist())
    patch = Patch(tokens, equalised[gentle].reshape(-1, dimensions))
    choice = Choice(np.zeros((0, dimensions)), np.zeros(0), dict.fromkeys(tokens, 1.0))
    return Proposal([axis.binding], Eased(choice, patch), what="equalising of pairs")
