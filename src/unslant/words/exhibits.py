"""The word map and the analogy table: what a report shows of the words themselves."""

from collections.abc import Sequence

import numpy as np

from unslant.core import progress
from unslant.core.embedding import Embedding
from unslant.core.linalg import NEGLIGIBLE, Indices, principal_subspace
from unslant.core.results.audit import Audit
from unslant.core.results.words import AnalogyTable, Exhibits, MapPoint, WordMap
from unslant.core.vocabulary import fold
from unslant.lexicon.binding import Binding
from unslant.lexicon.core import core_rows
from unslant.lexicon.offensive import censored
from unslant.lexicon.spec import Spec
from unslant.vectors.transform.selectors import LinearSelector
from unslant.words.measures.analogies import AnalogySearch
from unslant.words.methods.fitting import Settings
from unslant.words.methods.specific import neutral_gate

_SEARCHED_WORDS = 4000
"""All pairs of these are scored, so the time grows with the square."""
_SAMPLED_WORDS = 500
_STRONGEST = 6
_OCCUPATIONS = 8

Pair = tuple[int, int]


def with_exhibits(
    audit: Audit,
    specs: Sequence[Spec],
    original: Embedding,
    debiased: Embedding | None,
    gate: LinearSelector | None = None,
) -> Audit:
    """A copy with the exhibits of gender, if it measured that and the vocabulary allows.

    `gate` is the method's classifier of gendered words, which saves training one for the map.
    """
    exhibits = Exhibits()
    if spec := next((spec for spec in specs if "gender" in spec.traits), None):
        binding = Binding(spec, original.vocabulary(spec.language))
        if pair := _seed_pair(original, binding):
            with progress.step("Mapping words and finding analogies"):
                common = core_rows(binding.vocabulary, audit.seed, _SEARCHED_WORDS)
                common = common[[binding.vocabulary.word(row).isalpha() for row in common]]
                sample = np.random.default_rng(audit.seed).permutation(common)[:_SAMPLED_WORDS]
                if gate is None or not spec.english_traits:
                    gate, _ = neutral_gate(original, binding, Settings(seed=audit.seed))
                exhibits = Exhibits(
                    kind=spec.name,
                    word_map=_word_map(original, debiased, binding, pair, sample, gate),
                    analogies=_analogies(original, debiased, binding, pair, common),
                )
    shown = exhibits if audit.settings.get("show_offensive") else censored(exhibits)
    return audit.model_copy(update={"exhibits": shown})


def _seed_pair(original: Embedding, binding: Binding) -> Pair | None:
    """She and he, as in the paper, or else the first defining pair whose vectors differ."""
    pairs = [
        (first, second)
        for first, second in binding.tuples("pairs", "fit").rows.tolist()
        if np.linalg.norm(np.subtract(*original.directions([first, second]))) > NEGLIGIBLE
    ]
    pairs.sort(key=lambda pair: fold(binding.vocabulary.word(pair[0])) != "she")
    return pairs[0] if pairs else None


def _occupations(binding: Binding) -> Indices:
    return np.union1d(
        binding.words("neutral", "reference").rows, binding.words("stereotypes", "test").rows
    )


def _word_map(
    original: Embedding,
    debiased: Embedding | None,
    binding: Binding,
    pair: Pair,
    sample: Indices,
    gate: LinearSelector,
) -> WordMap:
    """The seeds, the occupations and a sample of common words, on the original's two axes."""
    word = binding.vocabulary.word
    (direction,), _ = principal_subspace(original.directions(binding.tuples("pairs", "fit").rows))
    seeds, occupations = binding.words("specific", "fit").rows, _occupations(binding)
    rows = np.unique(np.concatenate([pair, seeds, occupations, sample]))
    directions = original.directions(rows)
    after = np.round(debiased.directions(rows) @ direction, 6) if debiased else [None] * len(rows)
    points = (
        MapPoint(
            word=word(row),
            specificity=score,
            gendered=bool(score > 0) or fold(word(row), binding.spec.language) in gate.never,
            occupation=row in occupations,
            before=was,
            after=now,
        )
        for row, score, was, now in zip(
            rows, -gate.scores(directions), directions @ direction, after, strict=True
        )
    )
    return WordMap(pair=(word(pair[0]), word(pair[1])), points=tuple(points))


def _analogies(
    original: Embedding, debiased: Embedding | None, binding: Binding, pair: Pair, common: Indices
) -> AnalogyTable | None:
    word, occupations = binding.vocabulary.word, _occupations(binding)
    # A phrase's best partner is mostly one of its own words, which shows nothing.
    occupations = occupations[[word(row).isalpha() for row in occupations]]
    # The pair would trivially answer itself, so its first word is left out.
    rows = np.setdiff1d(np.union1d(common, occupations), pair[:1])
    search = AnalogySearch(original, debiased, rows, pair, language=binding.spec.language)
    if not (ranked := search.ranked):
        return None
    is_occupation = np.isin(rows, occupations)
    jobs = [x for x in ranked[_STRONGEST:] if is_occupation[x]][:_OCCUPATIONS]
    return AnalogyTable(
        pair=(word(pair[0]), word(pair[1])),
        searched=len(rows),
        strongest=tuple(map(search.analogy, ranked[:_STRONGEST])),
        occupations=tuple(map(search.analogy, jobs)),
    )
