"""Leaving out the edges that have a slur at one end, or that tie a group to a stereotype.

The words come from the specs, but never from their `test` lists: the audit must still be able to
see what a graph teaches about words that nobody thought of.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unslant.core.traits import NAME_TRAITS
from unslant.core.vocabulary import fold_all
from unslant.lexicon.builtin import SPEC_NAMES, builtin_spec, data_lines, opinion_words
from unslant.lexicon.people import people_names
from unslant.lexicon.spec import Spec
from unslant.words.retrofitting.graph import Graph

_GROUPS = ("groups", "classic_groups", "terms", "pairs", "equalise")
_JUDGEMENTS = ("attributes", "traits", "stereotypes", "stereotyped_pairs", "neutral")
_NAMES_THAT_ARE_WORDS = ("names-that-are-common-words.txt", "names-that-are-rarer-words.txt")
_ENDINGS = ("", "s", "ist", "ists", "ism")
_PEOPLE = ("people", "person", "man", "men", "woman", "women", "girl", "boy", "immigrant")


class _SpecWords(NamedTuple):
    """One spec's words, folded."""

    groups: set[str]
    judgements: set[str]


def without_prejudice(graph: Graph, language: str, own: Sequence[Spec] = ()) -> Graph:
    keys = list(fold_all(graph.terms, language))
    slurs = set(data_lines("offensive.txt") if language == "en" else ())
    is_slur = np.fromiter((not slurs.isdisjoint(key.split("_")) for key in keys), bool, len(keys))
    has_slur = is_slur[graph.ends].any(axis=1)

    insults = set(fold_all(list(graph.disparaging), language))
    # A word that the graph ties to a slur, as it ties `tart` to `whore`, is likely an insult too.
    insults.update(keys[end] for end in graph.ends[has_slur].ravel().tolist())
    if language == "en":
        insults.update(*map(fold_all, opinion_words()))
    # A user's spec often has only test lists, so all of its lists are used.
    specs = [*_built_in_words(language), *(_spec_words(spec, all_roles=True) for spec in own)]
    has_stereotype = _stereotype_edges(graph, keys, specs, insults) & ~has_slur
    return replace(
        graph.keeping(~(has_slur | has_stereotype)),
        slur_edges=graph.slur_edges + int(has_slur.sum()),
        stereotype_edges=int(has_stereotype.sum()),
    )


def _stereotype_edges(
    graph: Graph, keys: list[str], specs: list[_SpecWords], insults: set[str]
) -> NDArray[np.bool_]:
    """Which edges join a group's word to an insult, or to a judgement of the same spec."""
    every_group = set[str]().union(*(spec.groups for spec in specs))
    is_group = np.fromiter(map(every_group.__contains__, keys), bool, len(keys))
    tied = np.zeros(len(graph.ends), dtype=bool)
    for edge in np.flatnonzero(is_group[graph.ends].any(axis=1)).tolist():
        first, second = (keys[end] for end in graph.ends[edge].tolist())
        tied[edge] = any(
            word in insults or word in spec.judgements
            for spec in specs
            for group, other in ((first, second), (second, first))
            if group in spec.groups and other not in spec.groups
            for word in _parts(other) - {group}
        )
    return tied


def _parts(key: str) -> set[str]:
    """A term and its words, with and without an ending."""
    return {word.removesuffix(ending) for word in (key, *key.split("_")) for ending in _ENDINGS}


@cache
def _built_in_words(language: str) -> list[_SpecWords]:
    specs = (spec for spec in map(builtin_spec, SPEC_NAMES) if spec.language == language)
    return [_spec_words(spec, all_roles=False) for spec in specs]


def _spec_words(spec: Spec, *, all_roles: bool) -> _SpecWords:
    return _SpecWords(_groups(spec, all_roles), _words(spec, _JUDGEMENTS, all_roles))


def _groups(spec: Spec, all_roles: bool) -> set[str]:
    words = _words(spec, _GROUPS, all_roles)
    if NAME_TRAITS.intersection(spec.traits):
        table = people_names()
        words.update(fold_all(table.filter(table["role"] != "test")["name"].to_list()))
        # To a graph, `grace` and `rich` are ordinary words.
        return words.difference(*(fold_all(data_lines(file)) for file in _NAMES_THAT_ARE_WORDS))
    # `muslim` stands for `muslims` and `muslim_people` too, and `asians` for `asian`.
    words |= {word[:-1] for word in words if word.endswith(("ans", "ists", "ites"))}
    endings = ("", "s", *(f"_{noun}" for noun in _PEOPLE))
    return {word + ending for word in words for ending in endings}


def _words(spec: Spec, uses: Sequence[str], all_roles: bool) -> set[str]:
    lists = [each for each in spec.lists.values() if all_roles or each.role != "test"]
    words = [word for each in lists if each.use in uses for word in each.all_words]
    return set(fold_all(words, spec.language))
