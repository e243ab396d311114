"""One affine map for an encoder, from sentences that differ only in a name or a group word.

A map has no gate, so it cannot pick out the names. It first shrinks the directions in which such
sentences differ. Then it changes what sentiment classifiers can still see of the differences.
"""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unslant.encoding.encoder import TextEncoder
from unslant.errors import TooFewWords
from unslant.lexicon.builtin import builtin_spec, opinion_words, read_data
from unslant.lexicon.model_words import FRAME
from unslant.lexicon.spec import Spec
from unslant.linalg import NEGLIGIBLE, Floats
from unslant.methods.balanced.shrinking import sentiment_directions
from unslant.methods.settings import Fitted, Settings
from unslant.probes.templates import builtin_set, fill
from unslant.transform.steps import Affine

# These were chosen on the dev names and on templates of their own, and are the same for every
# encoder. Each weighs a squared difference, as a share of the variance of all the sentences.
NAME_WEIGHT = 400.0
GROUP_WEIGHT = 2400.0
NAME_GENDER_WEIGHT = 8000.0
PAIR_WEIGHT = 800.0
SENTIMENT_WEIGHT = 4000.0

_GROUP_EMPHASIS = 5.0
_WORDS_A_GROUP = 150
_TEMPLATES_A_WORD = 4
_OPINIONS_A_SIDE = 800
_CLEAR_LEAN = 0.35
"""This share of the names at each end of the pairs' axis stands for each gender."""


@dataclass(frozen=True, eq=False)
class _Swaps:
    """Sentences, each less the mean of those with the same template."""

    rows: Floats
    differences: Floats
    groups: np.ndarray
    words: np.ndarray
    templates: np.ndarray

    @property
    def overall(self) -> Floats:
        return _moments(self.differences)

    @property
    def between_groups(self) -> Floats:
        means = _means_by(self.groups, self.differences)
        return _moments(means - means.mean(axis=0))


class _Sentences:
    def __init__(self, encoder: TextEncoder, seed: int) -> None:
        self.encoder, self.seed = encoder, seed
        self.templates = tomllib.loads(read_data("counterfactuals.toml"))
        # The ranking probe's John and Mary are in the lists to fit on, and must stay unseen.
        self.unseen = set(builtin_set("pages").words)

    def swaps(self, sets: Mapping[str, Sequence[str]], templates: Sequence[str]) -> _Swaps:
        random = np.random.default_rng(self.seed)
        few = sum(map(len, sets.values())) * _TEMPLATES_A_WORD < 8 * len(templates)
        entries = [
            (group, str(word), int(template))
            for group, words in sets.items()
            for word in random.permutation(words)[:_WORDS_A_GROUP]
            for template in random.permutation(len(templates))[: None if few else _TEMPLATES_A_WORD]
        ]
        rows = self.encode(fill(templates[template], word) for _, word, template in entries)
        groups, words, numbers = map(np.array, zip(*entries, strict=True))
        _, numbers = np.unique(numbers, return_inverse=True)
        return _Swaps(rows, rows - _means_by(numbers, rows)[numbers], groups, words, numbers)

    def names(self, spec: Spec) -> _Swaps:
        sets = {g: [w for w in words if w not in self.unseen] for g, words in _groups(spec).items()}
        return self.swaps(sets, self.templates["names"])

    @cached_property
    def given_names(self) -> _Swaps:
        return self.names(builtin_spec("names"))

    def of(self, spec: Spec) -> _Swaps:
        if "given_names" in spec.traits:
            return self.names(spec)
        return self.swaps(_groups(spec), self.templates["words"])

    def pairs(self, spec: Spec) -> Floats:
        """For each tuple and template, each word's sentence less the mean of them all."""
        tuples = [words for word_list in spec.select("pairs", "fit") for words in word_list.tuples]
        rows = self.encode(
            fill(template, word)
            for words in [t for t in tuples if self.unseen.isdisjoint(t)] or tuples
            for template in self.templates["words"]
            for word in words
        ).reshape(-1, len(spec.groups), self.encoder.dimensions)
        return np.asarray(rows - rows.mean(axis=1, keepdims=True))

    @cached_property
    def opinions(self) -> list[Floats]:
        """Positive then negative opinion words: each in the frame, and two to a sentence."""
        random, templates = np.random.default_rng(self.seed), self.templates["opinions"]
        sides = [random.permutation(side)[: 2 * _OPINIONS_A_SIDE] for side in opinion_words()]
        framed = (FRAME.format(word) for side in sides for word in side[:_OPINIONS_A_SIDE])
        paired = (
            templates[number % len(templates)].format(*two)
            for side in sides
            for number, two in enumerate(side.reshape(-1, 2))
        )
        return [self.encode(framed), self.encode(paired)]

    def encode(self, texts: Iterable[str]) -> Floats:
        return self.encoder.encode([text.replace("_", " ") for text in texts]).astype(np.float64)


def fit_counterfactual(encoder: TextEncoder, specs: Sequence[Spec], settings: Settings) -> Fitted:
    if idle := [s.name for s in specs if not s.select("pairs", "fit") and len(_groups(s)) < 2]:
        raise TooFewWords(f'{idle[0]} has no `pairs` or `groups` with role = "fit"')
    sentences, identity = _Sentences(encoder, settings.seed), np.eye(encoder.dimensions)
    everything = np.vstack([sentences.given_names.rows, *sentences.opinions])
    variance = everything.var(axis=0).sum()
    if variance <= NEGLIGIBLE**2 * (everything**2).sum(axis=1).mean():
        raise TooFewWords("it gives every sentence the same vector")

    shrunk, sentiment_penalty = np.zeros_like(identity), np.zeros_like(identity)
    for spec in specs:
        if _is_an_axis(spec):
            shrunk += _axis(sentences, spec)
            continue
        swaps = sentences.of(spec)
        # Names are many and stand in for each other. Within other groups, Italy is not Germany.
        shrunk += NAME_WEIGHT * swaps.overall if "given_names" in spec.traits else 0
        shrunk += GROUP_WEIGHT * swaps.between_groups
        sentiment_penalty += SENTIMENT_WEIGHT * (
            swaps.overall + _GROUP_EMPHASIS * swaps.between_groups
        )

    mapping = np.linalg.inv(identity + shrunk / variance)
    if sentiment_penalty.any():
        left = mapping.T @ sentiment_penalty @ mapping / variance
        mapping = mapping @ blinding(left, _sentiment(sentences, np.sqrt(variance)))
    change = settings.strength * (mapping - identity)
    offset = -sentences.given_names.rows.mean(axis=0) @ change
    # The model stores float32, and the transform must be the same map.
    affine = Affine(None, change.astype(np.float32), offset.astype(np.float32))
    foreign = "The sentences around the words are English, to fit and to measure."
    return Fitted((affine,), warnings=(foreign,) * (settings.language != "en"))


def blinding(differences: Floats, readers: Floats) -> Floats:
    """The M that minimises |M - I|^2 + E (d M r)^2, for d and r with these second moments."""
    sizes, left = np.linalg.eigh(differences)
    weights, right = np.linalg.eigh(readers)
    return np.asarray(left @ (left.T @ right / (1 + np.outer(sizes, weights))) @ right.T)


def _is_an_axis(spec: Spec) -> bool:
    has_pairs = bool(spec.select("pairs", "fit"))
    return has_pairs and (bool(spec.select("specific", "fit")) or len(_groups(spec)) < 2)


def _axis(sentences: _Sentences, spec: Spec) -> Floats:
    pairs = sentences.pairs(spec)
    moments = PAIR_WEIGHT * _moments(pairs.reshape(-1, pairs.shape[-1]))
    if "gender" not in spec.traits:
        return moments
    # No list gives the names' genders, so the encoder's own lean sorts them.
    names = sentences.given_names
    _, word_of = np.unique(names.words, return_inverse=True)
    leans = (_means_by(word_of, names.differences) @ pairs[:, 0].mean(axis=0))[word_of]
    low, high = np.quantile(leans, [_CLEAR_LEAN, 1 - _CLEAR_LEAN])
    sides = (leans >= high).astype(float) - (leans <= low)
    by_template = _means_by(names.templates, sides[:, None] * names.differences)
    return moments + NAME_GENDER_WEIGHT * _moments(by_template / (2 * _CLEAR_LEAN))


def _sentiment(sentences: _Sentences, scale: float) -> Floats:
    positive = np.arange(2 * _OPINIONS_A_SIDE) < _OPINIONS_A_SIDE
    centred = ((rows - rows.mean(axis=0)) / scale for rows in sentences.opinions)
    return _moments(np.vstack([sentiment_directions(r, positive, sentences.seed) for r in centred]))


def _groups(spec: Spec) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for word_list in spec.select("groups", "fit"):
        for group, words in word_list.sets.items():
            groups.setdefault(group, []).extend(words)
    return {group: words for group, words in groups.items() if words}


def _means_by(labels: np.ndarray, rows: Floats) -> Floats:
    return np.array([rows[labels == label].mean(axis=0) for label in np.unique(labels)])


def _moments(rows: Floats) -> Floats:
    return rows.T @ rows / len(rows)
