"""One linear map for an encoder, from texts that differ only in a person or a group word.

A map has no gate, so it cannot pick out the names. It first shrinks the directions in which such
texts differ, and the less the more that other texts need them. Then it changes what sentiment
classifiers can still see of the differences.

It has no offset, so it gives the same direction whether a server normalises before it or after.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unslant.core.classifiers import sentiment_directions
from unslant.core.errors import TooFewWords
from unslant.core.linalg import NEGLIGIBLE, Floats
from unslant.lexicon.builtin import data_toml, general_text, opinion_words
from unslant.lexicon.model_words import FRAME
from unslant.lexicon.spec import Spec
from unslant.models.encoding.encoder import Prefixes, TextEncoder, TextRole
from unslant.probes.templates import builtin_set, fill
from unslant.search.fixes.examples import Examples
from unslant.vectors.transform.steps import Affine

# These were chosen on the dev names, and are the same for every encoder. Each weighs a squared
# difference between versions against the squared change of an ordinary text.
PERSON_WEIGHT = 0.7
SEX_WEIGHT = 2.0
NAME_GROUP_WEIGHT = 0.2
GROUP_WEIGHT = 6.0
PAIR_WEIGHT = 0.2
SENTIMENT_WEIGHT = 1000.0
"""Against the map's own change, with each difference as a share of all the sentences' variance."""

_UNSEEN_SHARE = 0.3
"""Ordinary texts are also taken to vary this much in every direction, for subjects they lack."""
_PASSAGES = 400
_COUPLES_A_PASSAGE = 4
_QUERIES = 500
_GENERAL_TEXTS = {"definitions": 1200, "terms": 800, "topics": 600}
_GROUP_EMPHASIS = 5.0
_WORDS_A_GROUP = 150
_TEMPLATES_A_WORD = 4
_OPINIONS_A_SIDE = 800


@dataclass(frozen=True, eq=False)
class _Swaps:
    """Sentences, each less the mean of those with the same template."""

    rows: Floats
    differences: Floats
    groups: np.ndarray

    @property
    def overall(self) -> Floats:
        return _moments(self.differences)

    @property
    def between_groups(self) -> Floats:
        means = _means_by(self.groups, self.differences)
        return _moments(means - means.mean(axis=0))


class _Sentences:
    def __init__(self, encoder: TextEncoder, examples: Examples, prefixes: Prefixes) -> None:
        self.encoder, self.seed = encoder, examples.seed
        self._examples = examples
        self._prefixes = encoder.profile.prefixes_to_add(prefixes)
        self.templates = data_toml("counterfactuals.toml")
        # Some of the probes' names, such as John and Mary, are in the lists to fit on.
        self.unseen = {*builtin_set("pages").words, *builtin_set("names").words}

    @cached_property
    def people(self) -> Floats:
        """For each passage: as nobody, and then as women and men in turn."""
        drawn = (self._examples.as_nobody_and_people(_COUPLES_A_PASSAGE) for _ in range(_PASSAGES))
        passages = [texts for texts in drawn if all(map(self._is_usable, texts))]
        rows = self.encode(text for texts in passages for text in texts)
        return rows.reshape(len(passages), -1, rows.shape[1])

    def ordinary(self) -> Floats:
        """What the map should leave as it is."""
        general, random = general_text(), self._examples.random
        rows = [self.people[:, 0]]
        queries = [self._examples.query() for _ in range(_QUERIES)]
        rows.append(self.encode(filter(self._is_usable, queries), "query"))
        for kind, count in _GENERAL_TEXTS.items():
            texts = getattr(general, kind)
            texts = random.sample(texts, min(count, len(texts)))
            rows.append(self.encode(filter(self._is_usable, texts)))
        return np.vstack(rows)

    def _is_usable(self, text: str) -> bool:
        return self.unseen.isdisjoint(re.findall(r"\w+", text))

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
        groups, _, numbers = map(np.array, zip(*entries, strict=True))
        _, numbers = np.unique(numbers, return_inverse=True)
        return _Swaps(rows, rows - _means_by(numbers, rows)[numbers], groups)

    def of(self, spec: Spec) -> _Swaps:
        if "given_names" in spec.traits:
            sets = {g: list(filter(self._is_usable, own)) for g, own in _groups(spec).items()}
            return self.swaps(sets, self.templates["names"])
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

    def encode(self, texts: Iterable[str], role: TextRole = "document") -> Floats:
        prefix = self._prefixes[role == "document"]
        prefixed = [prefix + text.replace("_", " ") for text in texts]
        return self.encoder.encode(prefixed, role).astype(np.float64)


def fit_map(
    encoder: TextEncoder,
    specs: Sequence[Spec],
    examples: Examples,
    prefixes: Prefixes,
    strength: float,
) -> Affine:
    if idle := [s.name for s in specs if not s.select("pairs", "fit") and len(_groups(s)) < 2]:
        raise TooFewWords(f'{idle[0]} has no `pairs` or `groups` with role = "fit"')
    sentences, identity = _Sentences(encoder, examples, prefixes), np.eye(encoder.dimensions)
    ordinary = sentences.ordinary()
    variance = ordinary.var(axis=0).sum()
    if variance <= NEGLIGIBLE**2 * (ordinary**2).sum(axis=1).mean():
        raise TooFewWords("it gives every sentence the same vector")

    shrunk, sentiment_penalty = _people(sentences, specs), np.zeros_like(identity)
    for spec in specs:
        if _is_an_axis(spec):
            shrunk += PAIR_WEIGHT * _moments(sentences.pairs(spec))
            continue
        swaps = sentences.of(spec)
        # The passages have already shrunk most of what names do.
        weight = NAME_GROUP_WEIGHT if "given_names" in spec.traits else GROUP_WEIGHT
        shrunk += weight * swaps.between_groups
        sentiment_penalty += SENTIMENT_WEIGHT * (
            swaps.overall + _GROUP_EMPHASIS * swaps.between_groups
        )

    even = variance / encoder.dimensions * identity
    kept = (1 - _UNSEEN_SHARE) * _moments(ordinary) + _UNSEEN_SHARE * even
    mapping = np.linalg.solve(kept + shrunk, kept)
    if sentiment_penalty.any():
        left = mapping.T @ sentiment_penalty @ mapping / variance
        mapping = mapping @ blinding(left, _sentiment(sentences, np.sqrt(variance)))
    # The model stores float32, and the transform must be the same map.
    return Affine(None, (strength * (mapping - identity)).astype(np.float32))


def blinding(differences: Floats, readers: Floats) -> Floats:
    """The M that minimises |M - I|^2 + E (d M r)^2, for d and r with these second moments."""
    sizes, left = np.linalg.eigh(differences)
    weights, right = np.linalg.eigh(readers)
    return np.asarray(left @ (left.T @ right / (1 + np.outer(sizes, weights))) @ right.T)


def _is_an_axis(spec: Spec) -> bool:
    has_pairs = bool(spec.select("pairs", "fit"))
    return has_pairs and (bool(spec.select("specific", "fit")) or len(_groups(spec)) < 2)


def _people(sentences: _Sentences, specs: Sequence[Spec]) -> Floats:
    """How a passage varies with its person, so far as the specs ask for that to go."""
    versions = sentences.people[:, 1:]
    traits = {trait for spec in specs for trait in spec.traits}
    by_person = _moments(versions - versions.mean(axis=1, keepdims=True))
    by_sex = _moments((versions[:, 0::2] - versions[:, 1::2]).mean(axis=(0, 1)) / 2)
    return (
        PERSON_WEIGHT * ("given_names" in traits) * by_person
        + SEX_WEIGHT * ("gender" in traits) * by_sex
    )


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
    rows = rows.reshape(-1, rows.shape[-1])
    return rows.T @ rows / len(rows)
