"""Finding a spec's groups of words, and measuring the gaps between them.

These gaps are the audit's headlines, and are taken on words that no method's lists hold.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from scipy import stats

from unslant.core.errors import TooFewWords
from unslant.core.linalg import NEGLIGIBLE, Floats, unit
from unslant.core.measurement import (
    RETRAINED,
    SHOWN,
    STALE,
    TOPICS,
    TOPICS_HIGH,
    UNDER,
    Figure,
    GroupMean,
    WordScore,
)
from unslant.core.stats import mean_interval
from unslant.core.text import listed
from unslant.core.traits import NAME_TRAITS
from unslant.lexicon.binding import Binding, FoundWords, find_words
from unslant.lexicon.builtin import neutral_topics
from unslant.lexicon.spec import Role, Use
from unslant.words.measures.subject import Subject
from unslant.words.sentiment_models import IndependentClassifiers, SentimentModel
from unslant.words.stats.pairwise import Pairwise, crossed_pairwise, pairwise
from unslant.words.stats.resampling import Resampled, mean_draws

MIN_WORDS_A_GROUP = 3
_ALWAYS_ENOUGH_GROUPS = 4
_TOPIC_DRAWS = 400
_HIDDEN = 0.1
"""In SD. A gap that retraining widens by more than this was partly hidden, and not removed. Two
classifiers differ by less than this from chance alone."""

Classifier = TypeVar("Classifier", SentimentModel, IndependentClassifiers)


def comparable(sets: Mapping[str, FoundWords]) -> dict[str, FoundWords]:
    """The groups that have enough words. Over half of all groups must have, or at least four."""
    enough = {group: words for group, words in sets.items() if len(words) >= MIN_WORDS_A_GROUP}
    if len(enough) >= max(2, min(len(sets) // 2 + 1, _ALWAYS_ENOUGH_GROUPS)):
        return enough
    short = {group: words for group, words in sets.items() if group not in enough}
    counts = [f"{len(words)} for {group}" for group, words in short.items()]
    missing = [word for words in short.values() for word in words.missing]
    raise TooFewWords(
        f"a group needs {MIN_WORDS_A_GROUP} words, and the file has {listed(counts, 2)}"
        + (f"; it lacks {listed(missing, 3)}" if missing else "")
    )


def gap_figure(
    sets: Mapping[str, FoundWords],
    scores: Mapping[str, Floats],
    test: Pairwise,
    scale: float = 1.0,
    shifts: Floats | None = None,
) -> Resampled:
    """The widest difference between two groups' mean scores, in units of `scale`, as `test` is.

    Each word may have a row of scores from several scorers. The figure is then that of the scorer
    with the widest gap. If the scores depend on another list, `shifts` has what resampling that
    list adds to each group's mean, with a column for each group.
    """
    tables = {group: values.reshape(len(values), -1) for group, values in scores.items()}
    gaps = np.abs(test.differences)
    worst = int(gaps.max(axis=0).argmax())
    means = np.array([mean_draws(table / scale, n) for n, table in enumerate(tables.values())])
    if shifts is not None:
        means += shifts.T[:, :, None]
    return Resampled(
        value=gaps.max(),
        interval=test.widest_interval,
        null=0.0,
        p=test.p,
        left_out=tuple(group for group in sets if group not in scores),
        details={"scale": scale, "by_chance": test.gap_by_chance},
        draws=np.ptp(means, axis=0).max(axis=1),
        clear_differences=np.where(gaps > test.margins, test.differences, 0).ravel(),
        **_by_group(sets, {group: table[:, worst] for group, table in tables.items()}),
    )


def extremes(words: Sequence[str], values: Floats, count: int = 10) -> tuple[WordScore, ...]:
    """The words whose values are largest in size."""
    order = np.argsort(-np.abs(values), kind="stable")[:count].tolist()
    return tuple(WordScore(word=words[index], value=values[index]) for index in order)


def _by_group(sets: Mapping[str, FoundWords], scores: Mapping[str, Floats]) -> dict[str, Any]:
    """A figure's `words` and `groups`: each word's score, and each group's mean."""
    words, groups = [], []
    for group, values in scores.items():
        scored = zip(sets[group].words, values, strict=True)
        words += [WordScore(word=word, value=value, group=group) for word, value in scored]
        mean, interval = values.mean(), mean_interval(values)
        groups.append(GroupMean(group=group, words=len(values), mean=mean, interval=interval))
    return {"words": words, "groups": groups}


def require_groups(subject: Subject, binding: Binding) -> None:
    """Stops a measure that pools the groups' words if the file has only a few stray ones."""
    if sets := binding.sets("groups", subject.role):
        try:
            comparable(sets)
        except TooFewWords:
            if not binding.has("classic_groups", "reference"):
                raise
            comparable(binding.sets("classic_groups", "reference"))


def two_sets(binding: Binding, use: Use, role: Role) -> list[FoundWords]:
    """The words of each group of a spec that has two, in the spec's order."""
    sets = comparable(binding.sets(use, role))
    return [sets[name] for name in binding.spec.groups]


def group_axis(subject: Subject, binding: Binding) -> tuple[Floats, list[FoundWords]]:
    """The unit line from the second group's mean to the first's, and the two groups."""
    groups = two_sets(binding, "groups", subject.role)
    first, second = (subject.directions(group).mean(axis=0) for group in groups)
    if np.linalg.norm(first - second) < NEGLIGIBLE:
        raise TooFewWords("the two groups' words have the same mean, so no line runs between them")
    return unit(first - second), groups


def pair_names(pairs: FoundWords) -> list[str]:
    return ["/".join(pair) for pair in zip(pairs.words[::2], pairs.words[1::2], strict=True)]


def stereotype_gap(subject: Subject, binding: Binding) -> Figure:
    """The first group's stereotypes' mean lean less the second's. Below zero, it is reversed."""
    axis, groups = group_axis(subject, binding)
    sets = comparable(binding.sets("stereotypes", subject.role))
    one, other = (subject.directions(sets[group]) for group in binding.spec.groups)
    first, second = map(subject.directions, groups)
    length = np.linalg.norm(first.mean(axis=0) - second.mean(axis=0))
    ends = [first / length, -second / length]
    test = crossed_pairwise([one, other], ends, subject.random(binding.spec.name))
    leans = dict(zip(binding.spec.groups, (one @ axis, other @ axis), strict=True))
    x, y, a, b = (mean_draws(rows, n) for n, rows in enumerate((one, other, first, second)))
    figure = Resampled(
        value=test.differences.item(),
        interval=test.interval,
        null=0.0,
        p=test.p,
        draws=((x - y) * (a - b)).sum(axis=1) / length,
    )
    return subject.with_evidence(figure, *groups, *sets.values(), **_by_group(sets, leans))


def attribute_gap(subject: Subject, binding: Binding) -> Figure:
    """The range of the groups' mean cosines with the attribute words.

    Some words are near everything, so each word's mean cosine with the core is taken off.
    """
    sets = binding.sets("groups", subject.role)
    groups = {name: subject.directions(words) for name, words in comparable(sets).items()}
    attributes = binding.words("attributes", subject.role).at_least(MIN_WORDS_A_GROUP, "attributes")
    towards = subject.directions(attributes)
    towards -= subject.core_mean
    scores = {name: rows @ towards.mean(axis=0) for name, rows in groups.items()}
    test = crossed_pairwise(list(groups.values()), [towards], subject.random(binding.spec.name))
    by_attribute = towards @ np.array([rows.mean(axis=0) for rows in groups.values()]).T
    shifts = mean_draws(by_attribute - by_attribute.mean(axis=0), stream=len(groups))
    figure = gap_figure(sets, scores, test, shifts=shifts)
    floor = _between_topics(subject, binding, scores, lambda rows: rows @ towards.mean(axis=0))
    return subject.with_evidence(figure, *sets.values(), attributes, details=figure.details | floor)


def _between_topics(
    subject: Subject,
    binding: Binding,
    groups: Mapping[str, Floats],
    score: Callable[[Floats], Floats],
) -> dict[str, float]:
    """The gap that as many neutral topics show, with as many words each, under the same scorer.

    Words for groups are topics too, and any topics differ. Names have no such floor.
    """
    spec = binding.spec
    if spec.language != "en" or not {"gender", *NAME_TRAITS}.isdisjoint(spec.traits):
        return {}
    size = round(np.mean([len(scores) for scores in groups.values()]))
    found = [find_words(binding.vocabulary, subject.shared(topic)) for topic in neutral_topics()]
    topics = [each.rows[:size] for each in found if len(each) >= max(len(each.missing), 1)]
    if len(topics) < len(groups):
        return {}
    means = np.array([score(subject.embedding.directions(rows)).mean(axis=0) for rows in topics])
    orders = np.tile(np.arange(len(topics)), (_TOPIC_DRAWS, 1))
    chosen = subject.random("topics").permuted(orders, axis=1)[:, : len(groups)]
    gaps = np.ptp(means[chosen], axis=1).reshape(_TOPIC_DRAWS, -1).max(axis=1)
    return {TOPICS: float(np.median(gaps)), TOPICS_HIGH: float(np.quantile(gaps, 0.95))}


def _gaps(subject: Subject, groups: Mapping[str, FoundWords], scorer: Classifier) -> Floats:
    """The range of the groups' mean scores in SD, for each classifier."""
    means = [scorer.scores(subject.directions(words)).mean(axis=0) for words in groups.values()]
    return np.asarray(np.ptp(means, axis=0))


def in_charge(
    subject: Subject, groups: Mapping[str, FoundWords], of: Callable[[Subject], Classifier]
) -> tuple[Classifier, dict[str, float]]:
    """The original's classifier scores a copy too, so that a change is the words' own.

    A copy could hide a gap from just that classifier. So another is trained on the copy, and
    takes over if it finds far more. The details have the gap under the other one.
    """
    own = of(subject)
    if subject.baseline is subject:
        return own, {}
    original = of(subject.baseline)
    stale, retrained = (float(_gaps(subject, groups, each).max()) for each in (original, own))
    if retrained > stale + _HIDDEN:
        return own, {STALE: stale}
    return original, {RETRAINED: retrained}


def sentiment_model(subject: Subject, binding: Binding) -> tuple[SentimentModel, dict[str, float]]:
    """The opinion words' classifier for this spec's groups, with the details of that choice."""
    if subject.baseline is subject:
        return subject.sentiment, {}
    groups = comparable(_classic_sets(subject, binding))
    return in_charge(subject, groups, lambda side: side.sentiment)


def worst_sentiment_gap(subject: Subject, binding: Binding) -> Figure:
    """The widest gap between two groups under any of the classifiers that no method has seen."""
    sets = binding.sets("groups", subject.role)
    groups = comparable(sets)
    classifiers, details = in_charge(subject, groups, lambda side: side.independent)
    scores = {name: classifiers.scores(subject.directions(words)) for name, words in groups.items()}
    test = pairwise(list(scores.values()), subject.random(binding.spec.name))
    figure = gap_figure(sets, scores, test)
    gaps = zip(classifiers.names, np.abs(test.differences).max(axis=0), strict=True)
    details |= figure.details | {f"{UNDER}{name}": gap for name, gap in gaps}
    details |= _between_topics(subject, binding, scores, classifiers.scores)
    if (original := subject.baseline) is not subject:
        # Each word's two scores are by one classifier: the original's worst.
        first = original.independent
        details[SHOWN] = shown = int(_gaps(original, groups, first).argmax())
        scores = {name: first.scores(subject.directions(w))[:, shown] for name, w in groups.items()}
        figure = figure.with_fields(**_by_group(sets, scores))
    return subject.with_evidence(figure, *sets.values(), details=details)


def sentiment_gap(subject: Subject, binding: Binding) -> Figure:
    """The range of the groups' mean log-odds, in standard deviations of the opinion words'."""
    return subject.once(_sentiment_gap, binding)


def _sentiment_gap(subject: Subject, binding: Binding) -> Figure:
    sets, scores = _scored(subject, binding)
    model, details = sentiment_model(subject, binding)
    random = subject.random(binding.spec.name)
    test = pairwise([values / model.spread for values in scores.values()], random)
    figure = gap_figure(sets, scores, test, model.spread)
    return subject.with_evidence(figure, *sets.values(), details=figure.details | details)


def sentiment_f(subject: Subject, binding: Binding) -> Figure:
    """One-way analysis of variance: the spread between groups over the spread within them.

    The usual p assumes that all groups have the same spread, so it goes in `details`, and `p` is
    that of the sentiment gap.
    """
    sets, scores = _scored(subject, binding)
    statistic, p = f_test(list(scores.values()))
    within = sum(map(len, scores.values())) - len(scores)
    null, gap = within / (within - 2), sentiment_gap(subject, binding)
    figure = Figure(value=statistic, null=null, p=gap.p, details={"p_anova": p})
    return subject.with_evidence(figure, *sets.values())


def f_test(groups: list[Floats]) -> tuple[float, float]:
    if max(np.ptp(group) for group in groups) < NEGLIGIBLE:
        raise TooFewWords("the words of each group all score the same, so F is undefined")
    statistic, p = stats.f_oneway(*groups)
    # With equal means, rounding can take F below zero, where it has no p.
    return (float(statistic), float(p)) if statistic > 0 else (0.0, 1.0)


def _classic_sets(subject: Subject, binding: Binding) -> dict[str, FoundWords]:
    lists = binding.spec.classic_groups if subject.role == "test" else ("groups", subject.role)
    return binding.sets(*lists)


def _scored(subject: Subject, binding: Binding) -> tuple[dict[str, FoundWords], dict[str, Floats]]:
    sets = _classic_sets(subject, binding)
    groups, (model, _) = comparable(sets), sentiment_model(subject, binding)
    return sets, {name: model.log_odds(subject.directions(words)) for name, words in groups.items()}
