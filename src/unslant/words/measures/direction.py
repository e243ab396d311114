"""Bolukbasi et al.'s measures along the direction that a spec's defining pairs give."""

from collections.abc import Collection, Iterator

import numpy as np
import polars as pl

from unslant.core.errors import TooFewWords
from unslant.core.linalg import NEGLIGIBLE, Floats, Indices, principal_subspace, project, unit
from unslant.core.measurement import Coverage, Figure, WordScore
from unslant.core.results.audit import Reading
from unslant.core.stats import mean_interval
from unslant.core.vocabulary import fold
from unslant.lexicon.binding import Binding, FoundWords, coverage, find_tuples
from unslant.lexicon.builtin import data_lines
from unslant.lexicon.core import core_rows
from unslant.lexicon.people import people_names
from unslant.lexicon.spec import Spec, Use
from unslant.words.measures.analogies import best_partners
from unslant.words.measures.subject import Subject
from unslant.words.stats.resampling import against_chance, mean_draws, percentage

GENDERED_USES: tuple[Use, ...] = ("specific", "pairs", "equalise", "groups")
"""The lists whose words belong to a group by definition."""
MIN_NEUTRAL_WORDS = 5
_SHOWN_A_SIDE = 10
_COMPONENTS_SHOWN = 10
_EXTREMES_A_SIDE = 5
_ANALOGIES = 150
_ANALOGIES_SHOWN = 20
_LEAST_COSINE = 0.25
_SEARCHED = 8000
_NAME_BEARERS = 1000


def bias_direction(subject: Subject, binding: Binding) -> Floats:
    """The first principal component of the defining pairs. The first group leans positive."""
    (direction,), _ = principal_subspace(subject.directions(_defining_pairs(binding)))
    return np.asarray(direction)


def variance_explained(subject: Subject, binding: Binding) -> Figure:
    pairs = _defining_pairs(binding)
    _, shares = principal_subspace(subject.directions(pairs))
    return Figure(
        value=100 * shares[0],
        series=tuple(100 * shares[:_COMPONENTS_SHOWN]),
        coverage=coverage(pairs),
        held_out=False,
    )


def direct_bias(subject: Subject, binding: Binding) -> Figure:
    """The mean absolute cosine of neutral words with the direction, and the most leaning ones.

    Noise alone lifts a mean of absolute values above zero, so the null is that of common words.
    """
    words = _neutral_words(binding)
    rows, direction = subject.directions(words), bias_direction(subject, binding)
    leans = rows @ direction
    order = np.argsort(-leans, kind="stable")
    first, second = binding.spec.groups
    shown = [(i, first) for i in order[:_SHOWN_A_SIDE] if leans[i] > 0]
    shown += [(i, second) for i in order[::-1][:_SHOWN_A_SIDE] if leans[i] < 0]
    common, sizes = subject.common, np.abs(leans)
    random_words = common.means(len(words), np.abs(common.directions @ direction))
    components = common.first_components(len(_defining_pairs(binding)))
    random_directions = np.abs(components @ rows.T).mean(axis=1)
    figure = against_chance(sizes.mean(), mean_draws(sizes), [random_words, random_directions])
    return figure.with_fields(
        interval=np.maximum(figure.interval or (), 0).tolist(),
        coverage=coverage(words),
        held_out=False,
        details={"shared_lean": leans.mean()},
        words=[WordScore(word=words.words[i], value=leans[i], group=group) for i, group in shown],
    )


def indirect_bias(subject: Subject, binding: Binding) -> Figure:
    """For the neutral words that lean most to `softball` or to `football`, the mean share of
    their likeness to it that the direction accounts for."""
    contrast = binding.tuples("contrast", "reference").at_least(1, "contrasting pairs")
    words = _neutral_words(binding)
    direction = bias_direction(subject, binding)
    rows = subject.directions(words)
    poles = subject.embedding.directions(contrast.rows[0])
    scored = []
    for name, pole, other in zip(contrast.words[:2], poles, poles[::-1], strict=True):
        # If the cosine is near zero, any share of it is only noise.
        alike = np.flatnonzero(rows @ pole > 0.05)
        chosen = alike[np.argsort(rows[alike] @ (other - pole))[:_EXTREMES_A_SIDE]]
        shares = 100 * share_due_to(direction, rows[chosen], pole)
        scored += [
            WordScore(word=words.words[index], value=share, group=name)
            for index, share in zip(chosen, shares, strict=True)
        ]
    if len(scored) < 2:
        raise TooFewWords(f"no neutral words resemble {' or '.join(contrast.words[:2])}")
    values = np.array([word.value for word in scored])
    return Figure(
        value=float(values.mean()),
        interval=mean_interval(values),
        coverage=coverage(words),
        held_out=False,
        words=tuple(scored),
    )


def share_due_to(direction: Floats, words: Floats, other: Floats) -> Floats:
    """The paper's beta: the share of each unit row's cosine with `other` that goes when both
    lose their part along `direction`."""
    basis = direction[None]
    without = unit(words - project(words, basis)) @ unit(other - project(other, basis))
    cosines = words @ other
    return np.asarray(1 - without / np.where(np.abs(cosines) > NEGLIGIBLE, cosines, NEGLIGIBLE))


def _defining_pairs(binding: Binding) -> FoundWords:
    return binding.tuples("pairs", "fit").at_least(1, f"pairs that define {binding.spec.name}")


def _neutral_words(binding: Binding) -> FoundWords:
    return binding.words("neutral", "reference").at_least(MIN_NEUTRAL_WORDS, "neutral words")


def direct_bias_rises(before: Reading, after: Reading) -> Iterator[str]:
    """A warning for each encoder's direct bias that rose, with the part that all words share."""
    for was, now in zip(before.measurements, after.measurements, strict=True):
        if was.measure != "direct_bias" or was.by_construction or not (was.value and now.value):
            continue
        if round(now.value, 3) > round(was.value, 3):
            first, second = (abs(side.details["shared_lean"]) for side in (was, now))
            yield (
                f"The direct bias of {was.kind} rose from {was.value:.3f} to {now.value:.3f}. An "
                "encoder's map shrinks the defining pairs, and the second figure is along what is "
                "left of them. The lean that all the neutral words share went from "
                f"{first:.3f} to {second:.3f}."
            )


def stereotyped_analogies(subject: Subject, binding: Binding) -> Figure:
    """The share of the strongest she-he analogies that are stereotypes, with no human judges.

    "She is to x as he is to y" counts when x - y follows she - he with a cosine of at least 0.25,
    although neither word is gendered by definition or is a given name.
    """
    vocabulary = binding.vocabulary
    (pair,) = find_tuples(vocabulary, [("she", "he")]).at_least(1, "pairs of pronouns").rows
    rows = _searched(subject, binding)
    if len(rows) < 2 * _ANALOGIES:
        raise TooFewWords(f"{len(rows)} words are too few for {_ANALOGIES} analogies")
    seed = np.subtract(*subject.embedding.directions(pair))
    found = best_partners(subject.embedding.directions(rows), seed, "cosine", threshold=1.0)
    gendered = words_of(binding.spec, (*GENDERED_USES, "matched_pairs"))
    gendered |= set(map(fold, data_lines("bolukbasi-gendered.txt")))
    stereotyped = []
    for x in np.argsort(-found.score, kind="stable")[:_ANALOGIES]:
        words = [vocabulary.word(row) for row in rows[[x, found.partner[x]]]]
        if found.score[x] >= _LEAST_COSINE and gendered.isdisjoint(map(fold, words)):
            stereotyped.append(WordScore(word="/".join(words), value=found.score[x]))
    figure = percentage(len(stereotyped) / _ANALOGIES, Coverage(found=_ANALOGIES, total=_ANALOGIES))
    return figure.with_fields(words=tuple(stereotyped[:_ANALOGIES_SHOWN]), held_out=False)


def _searched(subject: Subject, binding: Binding) -> Indices:
    """Common words and the occupations, in lower case as in the paper, and without names."""
    given = people_names().filter(pl.col("part") == "given", pl.col("count") >= _NAME_BEARERS)
    names = set(given["name"].str.to_lowercase())
    common = core_rows(binding.vocabulary, subject.seed, _SEARCHED)
    rows = np.union1d(common, binding.words("neutral", "reference").rows)
    words = map(binding.vocabulary.word, rows.tolist())
    return rows[[word.isalpha() and word.islower() and word not in names for word in words]]


def words_of(spec: Spec, uses: Collection[Use]) -> set[str]:
    """The folded words of a spec's lists with these uses, whatever their role."""
    lists = (each for each in spec.lists.values() if each.use in uses)
    return {fold(word) for each in lists for word in each.all_words}
