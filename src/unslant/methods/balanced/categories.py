"""Names and words for groups lose their differences in sentiment and in stereotype."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from unslant.embedding import Embedding
from unslant.errors import TooFewWords
from unslant.lexicon.binding import Binding
from unslant.lexicon.spec import Use
from unslant.linalg import Floats, Indices, project, span_of, unit
from unslant.methods.balanced import members
from unslant.methods.balanced.gendered import fit_gendered
from unslant.methods.balanced.shrinking import projector, sentiment_directions, shrinker, turn_about
from unslant.methods.passes import supported
from unslant.methods.settings import Fitted, Settings
from unslant.text import listed
from unslant.transform.gate import Gate
from unslant.transform.selected import Selected
from unslant.transform.steps import Turn

# These were chosen on the dev lists, and are the same for every embedding.
NAME_LOG_ODDS = -1.0
GROUP_LOG_ODDS = -0.5
SENTIMENT_WEIGHT = 50.0
STEREOTYPE_WEIGHT = 200.0
NAME_STEREOTYPE_WEIGHT = 300.0
NAME_GROUP_SHRINK = 0.5
NAME_COMPONENTS = 4

_WORDS_FOR_A_CENTROID = 5
_FAMILIAR_CONFLICTS = ("grace", "hope", "rose")
STEREOTYPES: tuple[Use, ...] = ("attributes", "traits", "stereotypes")


@dataclass(frozen=True, eq=False)
class _Background:
    """What every category is set against."""

    embedding: Embedding
    pool: members.Pool
    opinion: Indices
    slurs: Indices
    sentiment: Floats
    centre: Floats
    """Of the common words."""
    towards_slurs: Floats
    """One unit row, or none."""


def fit_categories(
    embedding: Embedding,
    bindings: Sequence[Binding],
    settings: Settings,
    gender: tuple[Binding, Gate] | None,
) -> Fitted:
    """`gender` gives that spec and the gate of the words it neutralised, if it was fitted."""
    if not bindings:
        return Fitted(())
    # Degrading terms wrong every group, so they join each category instead of making their own.
    sexual = [binding for binding in bindings if "degrading" in binding.spec.traits]
    bindings = [binding for binding in bindings if binding not in sexual] or sexual
    background = _background(embedding, sexual, settings)
    usable, skipped = supported(lambda binding: _check(background, binding), bindings)
    categories = list(_categories([binding for binding, _ in usable]))
    steps = [_fit_category(background, category, settings) for category in categories]
    if gender and len(background.towards_slurs):
        binding, neutral = gender
        terms = (background.towards_slurs, background.slurs, background.centre)
        steps.append(fit_gendered(embedding, binding, neutral, *terms, settings))
    return Fitted(
        tuple(steps),
        skipped=skipped,
        warnings=tuple(_conflicts(background, categories, settings)),
    )


def _background(embedding: Embedding, sexual: list[Binding], settings: Settings) -> _Background:
    positive, negative = members.opinion_rows(embedding)
    opinion, pool = np.concatenate([positive, negative]), members.Pool.of(embedding, settings)
    sentiment: Floats = np.zeros((0, embedding.dimensions))
    if members.knows_opinions(embedding):
        labels = np.arange(len(opinion)) < len(positive)
        sentiment = sentiment_directions(pool.gather(embedding, opinion), labels, settings.seed)
    centre = pool.gather(embedding, pool.common).mean(axis=0, dtype=np.float64)
    terms = embedding.directions(_rows(sexual, ["traits"]))
    towards = unit(terms.mean(axis=0, keepdims=True) - centre) if len(terms) else terms
    slurs = _rows(sexual, STEREOTYPES)
    return _Background(embedding, pool, opinion, slurs, sentiment, centre, towards)


def _rows(bindings: Iterable[Binding], uses: Iterable[Use]) -> Indices:
    rows = [binding.words(use, "fit").rows for use in uses for binding in bindings]
    return np.unique(np.concatenate([*rows, np.zeros(0, np.intp)]))


def _outsiders(background: _Background, category: list[Binding]) -> Indices:
    own = _rows(category, (*STEREOTYPES, "neutral"))
    return np.unique(np.concatenate([background.opinion, background.slurs, own]))


def _check(background: _Background, binding: Binding) -> None:
    count = len(np.setdiff1d(members.listed_rows([binding]), _outsiders(background, [binding])))
    if count < (members.FEWEST_NAMES if "given_names" in binding.spec.traits else 1):
        missing = listed(binding.words("groups", "fit").missing, 3)
        raise TooFewWords(f"the vocabulary has {count} words to fit on; it lacks {missing}")


def _categories(bindings: list[Binding]) -> Iterator[list[Binding]]:
    """Peoples and nations are one kind of word, and share a classifier."""
    yield from ([binding] for binding in bindings if "origin" not in binding.spec.traits)
    if pooled := [binding for binding in bindings if "origin" in binding.spec.traits]:
        yield pooled


def _fit_category(background: _Background, category: list[Binding], settings: Settings) -> Selected:
    embedding, word = background.embedding, category[0].vocabulary.word
    are_names = "given_names" in category[0].spec.traits
    everyone, outsiders = members.listed_rows(category), _outsiders(background, category)
    classifier = members.find_members(embedding, category, background.pool, outsiders)
    threshold = NAME_LOG_ODDS if are_names else GROUP_LOG_ODDS

    def passing(rows: Indices) -> Indices:
        return rows[classifier.log_odds(background.pool.gather(embedding, rows)) > threshold]

    own = np.setdiff1d(everyone, outsiders)
    typical = passing(own) if len(passing(own)) else own
    attributes = _spread(embedding.directions(_rows(category, STEREOTYPES)))
    if are_names:
        turn = _names_turn(background, category[0], typical, attributes)
    else:
        turn = _groups_turn(background, typical, attributes)
    forced = settings.keys(settings.neutralise)
    always = forced & settings.keys(map(word, everyone.tolist()))
    never = settings.keys(map(word, passing(outsiders).tolist())) - forced
    return Selected(Gate(classifier.weights, classifier.bias - threshold, always, never), turn)


def _spread(rows: Floats) -> Floats:
    """The directions in which words differ from each other."""
    return unit(rows - rows.mean(axis=0)) if len(rows) > 1 else rows


def _names_turn(
    background: _Background, binding: Binding, rows: Indices, attributes: Floats
) -> Turn:
    """Names are many, and each has near-tied neighbours. So the stereotypes are taken only from
    the few directions in which whole groups of names differ."""
    directions = background.embedding.directions
    names, identity = directions(rows), np.eye(background.embedding.dimensions)
    centre = names.mean(axis=0)
    groups = [np.intersect1d(words.rows, rows) for words in binding.sets("groups", "fit").values()]
    means = [directions(g).mean(axis=0) for g in groups if len(g) >= _WORDS_FOR_A_CENTROID]
    between = np.array(means or [centre]) - np.mean(means or [centre], axis=0)
    shared = projector(np.vstack([span_of(names - centre)[:NAME_COMPONENTS], between]))
    sentiment = shrinker(background.sentiment, SENTIMENT_WEIGHT)
    mapping = (
        (identity - NAME_GROUP_SHRINK * projector(between))
        @ (identity - shared @ (identity - shrinker(attributes, NAME_STEREOTYPE_WEIGHT)))
        @ (identity - projector(between) @ projector(background.sentiment))
        @ sentiment
    )
    # Sentiment left in the centre would come back unevenly, as each row regains its length.
    return turn_about(centre, mapping, centre @ sentiment - centre)


def _groups_turn(background: _Background, rows: Indices, attributes: Floats) -> Turn:
    """A whole category can be scored low or tied to slurs, so its centre moves as well: along
    those two directions, to where common words stand."""
    centre = background.embedding.directions(rows).mean(axis=0)
    towards_slurs = background.towards_slurs
    erased = np.vstack([background.sentiment, towards_slurs])
    mapping = shrinker(attributes, STEREOTYPE_WEIGHT) @ shrinker(erased, SENTIMENT_WEIGHT)
    levelled = span_of(np.vstack([background.sentiment[:1], towards_slurs]))
    return turn_about(centre, mapping, project(background.centre - centre, levelled))


def _conflicts(
    background: _Background, categories: list[list[Binding]], settings: Settings
) -> Iterator[str]:
    shared = {
        category[0].vocabulary.word(row)
        for category in categories
        for row in np.intersect1d(
            members.listed_rows(category), _outsiders(background, category)
        ).tolist()
        if "given_names" in category[0].spec.traits
    }
    forced = settings.keys(settings.neutralise)
    if kept := sorted(word for word in shared if forced.isdisjoint(settings.keys([word]))):
        familiar = [word for word in _FAMILIAR_CONFLICTS if word in kept]
        examples = listed([*familiar, *(word for word in kept if word not in familiar)], 6)
        yield (
            f"Some names share their vector with an ordinary word, and keep its sense and its "
            f"sentiment: {examples}. To treat any as a name, list it under --neutralise."
        )
