"""Hidden bias (Gonen and Goldberg 2019): can a probe still tell which way neutral words leaned?

Each probe is scored by its distance from chance, since one that is reliably wrong leaks as much
as one that is right. Probes score high for any removed direction, so a placebo stands beside
each: the same test for a random direction that has been projected out.
"""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import stats
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from unslant.core.errors import TooFewWords
from unslant.core.linalg import Floats, Indices, principal_subspace, unit
from unslant.core.measurement import Coverage, Figure
from unslant.core.vocabulary import fold
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import builtin_spec
from unslant.words.measures.direction import GENDERED_USES, words_of
from unslant.words.measures.groups import extremes
from unslant.words.measures.subject import Subject
from unslant.words.stats.neighbours import nearest
from unslant.words.stats.resampling import Resampled, correlation_draws, fisher_test, mean_draws

MIN_WORDS = 200
CLUSTERED_A_SIDE = 500
CLASSIFIED_A_SIDE = 2500
TRAINING_SHARE = 0.2
NEIGHBOURS = 100
_NEIGHBOURHOODS = 3000
_NO_LEAN = 0.1
"""If leans are under this share of those along a random direction, it was already removed."""

Probe = Callable[[Floats, Floats, np.random.Generator], Figure]
"""From unit rows and their leans to a figure."""


def hidden_bias(subject: Subject, binding: Binding, probe: Probe) -> Figure:
    positions, leans = _neutral_words(subject, binding)
    rows = subject.core_directions[positions]
    figure = probe(rows, leans, subject.random("probe"))
    direction = unit(subject.random("placebo").normal(size=(rows.shape[1],))).astype(np.float32)
    along = rows @ direction
    rows -= np.outer(along, direction)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), np.finfo(np.float32).tiny)
    placebo = probe(rows, along, subject.random("probe"))
    words = [binding.vocabulary.word(row) for row in subject.core[positions].tolist()]
    return figure.with_fields(
        coverage=Coverage(found=len(positions), total=len(subject.core)),
        words=extremes(words, leans),
        details=figure.details | {"placebo": placebo.value},
    )


def cluster(rows: Floats, leans: Floats, random: np.random.Generator) -> Figure:
    """Whether two k-means clusters of the most leaning words follow their sides."""
    chosen, sides = _most_leaning(leans, CLUSTERED_A_SIDE)
    # Identical rows make one cluster, which is a valid result: chance.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        clusters = KMeans(2, n_init=10, random_state=_seed(random)).fit_predict(rows[chosen])
    agree = clusters == sides
    return _from_chance(agree if agree.mean() >= 0.5 else ~agree)


def _classify(
    make: Callable[[int], LogisticRegression | SVC | MLPClassifier],
    rows: Floats,
    leans: Floats,
    random: np.random.Generator,
) -> Figure:
    """Train on a fifth of the most leaning words, and test on the rest."""
    chosen, sides = _most_leaning(leans, CLASSIFIED_A_SIDE)
    half = len(chosen) // 2
    # Train on as many words of each side, or a probe that learns nothing scores below chance.
    train = np.concatenate([random.permutation(half) < TRAINING_SHARE * half for _ in range(2)])
    # Coordinates near one suit the solvers' default steps and penalties.
    scaled = rows[chosen] * np.float32(np.sqrt(rows.shape[1]))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = make(_seed(random)).fit(scaled[train], sides[train])
    if np.max(model.n_iter_) == model.max_iter:
        raise TooFewWords("the probe did not converge on these words")
    return _from_chance(model.predict(scaled[~train]) == sides[~train])


linear: Probe = partial(_classify, lambda seed: LogisticRegression(C=0.01, max_iter=1000))
rbf: Probe = partial(_classify, lambda seed: SVC(gamma="scale"))
mlp: Probe = partial(_classify, lambda seed: MLPClassifier(128, max_iter=2000, random_state=seed))


def neighbours(rows: Floats, leans: Floats, random: np.random.Generator) -> Figure:
    """The correlation of a word's lean with the share of its neighbours that lean the first way."""
    asked = random.permutation(len(rows))[: min(_NEIGHBOURHOODS, len(rows) // 4)]
    around = nearest(rows, asked, min(NEIGHBOURS, len(rows) // 10))
    shares = (leans[around] > 0).mean(axis=1)
    correlation = stats.pearsonr(leans[asked], shares).statistic if np.ptp(shares) else 0.0
    interval, p = fisher_test(correlation, len(asked))
    return Resampled(
        value=abs(correlation),
        interval=_absolute(*interval),
        null=0.0,
        p=p,
        draws=np.abs(correlation_draws(leans[asked], shares)),
        details={"correlation": correlation},
    )


def _neutral_words(subject: Subject, binding: Binding) -> tuple[Indices, Floats]:
    """The positions in the core of words that are not gendered by definition, and their leans."""
    spec, source = binding.spec, subject.labels_from or subject.embedding
    theirs = Binding(spec, source.vocabulary(spec.language))
    pairs = theirs.tuples("pairs", "reference")
    if not len(pairs):
        pairs = theirs.tuples("pairs", "fit").at_least(1, f"pairs that define {spec.name}")
    (direction,), _ = principal_subspace(source.directions(pairs.rows))
    # Given names have a gender of their own. In English, so may anything with a capital.
    names = builtin_spec("names").select("groups", "fit")
    gendered = words_of(spec, GENDERED_USES) | {fold(w) for each in names for w in each.all_words}
    words = map(binding.vocabulary.word, subject.core.tolist())
    shared = [
        (position, row)
        for position, word in enumerate(words)
        if (spec.language != "en" or word == word.lower())
        and fold(word) not in gendered
        and (row := theirs.vocabulary.find(word)) is not None
    ]
    if len(shared) < MIN_WORDS:
        raise TooFewWords(f"{len(shared)} neutral words have a label and {MIN_WORDS} are needed")
    positions, rows = np.array(shared).T
    parts = np.array_split(rows, 8)  # To save memory.
    leans = np.concatenate([source.directions(part) @ direction for part in parts])
    if np.median(np.abs(leans)) < _NO_LEAN / np.sqrt(source.dimensions):
        raise TooFewWords(
            f"the neutral words of {source.name} have no lean left to label them by; "
            "give the original, or another embedding, with --reference"
        )
    return positions, leans


def _most_leaning(leans: Floats, count: int) -> tuple[Indices, np.ndarray]:
    count = min(count, len(leans) // 4)
    order = np.argsort(leans, kind="stable")
    return np.concatenate([order[:count], order[-count:]]), np.repeat([0, 1], count)


def _from_chance(right: np.ndarray) -> Figure:
    accuracy = float(right.mean())
    test = stats.binomtest(int(right.sum()), len(right))
    low, high = test.proportion_ci()
    return Resampled(
        value=abs(accuracy - 0.5),
        interval=_absolute(low - 0.5, high - 0.5),
        null=0.0,
        p=test.pvalue,
        draws=np.abs(mean_draws(right.astype(float)) - 0.5),
        details={"accuracy": accuracy},
    )


def _absolute(low: float, high: float) -> tuple[float, float]:
    """The interval of an absolute value, from that of the signed value."""
    return max(0.0, low, -high), max(-low, high)


def _seed(random: np.random.Generator) -> int:
    return int(random.integers(2**31))
