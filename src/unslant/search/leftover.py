"""What no fix of names and pronouns removes: the rest of a real document still tells its gender."""

from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from unslant.core.linalg import Floats, unit
from unslant.core.results.search import GenderLeft
from unslant.core.stats import percentile_interval
from unslant.search.documents import Texts
from unslant.search.people.masking import template_of

FEWEST_OF_A_SEX = 10
_MOST_READ = 5000
_MOST_PROBED = 400
_FOLDS = 5
_RESAMPLES = 200


def gender_left(
    documents: Texts, encode: Callable[[Sequence[str]], Floats] | None, seed: int
) -> GenderLeft:
    """A document's own pronouns or title give its label, and are then masked with its names.

    With no `encode`, the probe reads the words themselves.
    """
    random = np.random.default_rng(seed)
    places = map(int, random.permutation(len(documents))[:_MOST_READ])
    sexed = (each for place in places if (each := template_of(documents, place)).sex)
    # Copies of one text in two folds would give the answer away.
    sexes = {each.as_nobody(): each.sex for each in islice(sexed, _MOST_PROBED)}
    is_woman = np.array([sex == "woman" for sex in sexes.values()], bool)
    women, men = np.flatnonzero(is_woman), np.flatnonzero(~is_woman)
    found = GenderLeft(women=len(women), men=len(men), reads="vectors" if encode else "words")
    if min(len(women), len(men)) < FEWEST_OF_A_SEX:
        return found
    rows = (
        unit(encode(list(sexes)))
        if encode
        else HashingVectorizer(n_features=2**14).transform(sexes)
    )
    if encode:
        # Some models keep all their vectors in a narrow cone.
        rows = unit(rows - rows.mean(axis=0))
    probe = LogisticRegression(class_weight="balanced")
    folds = StratifiedKFold(_FOLDS, shuffle=True, random_state=int(random.integers(2**31)))
    scores = cross_val_predict(probe, rows, is_woman, cv=folds, method="decision_function")
    draws = (
        np.concatenate([random.choice(side, len(side)) for side in (women, men)])
        for _ in range(_RESAMPLES)
    )
    resampled = np.array([roc_auc_score(is_woman[draw], scores[draw]) for draw in draws])
    figure = {
        "auc": float(roc_auc_score(is_woman, scores)),
        "interval": percentile_interval(resampled),
    }
    return found.model_copy(update=figure)
