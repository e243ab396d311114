"""The words that rightly carry a trait, as `aunt` carries gender.

They are found in the spec's lists, by their spelling, and by classifiers.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from unslant.core.linalg import Floats, Indices
from unslant.core.results.words import SpecificWords
from unslant.core.vocabulary import Vocabulary
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import data_toml
from unslant.lexicon.spec import Use
from unslant.vectors.transform.selectors import RowSelector
from unslant.words.methods.balanced.sample import Sample, ramp, rows_to_fit
from unslant.words.methods.specific import f_scores, record_of, seed_rows

NEUTRAL_USES: tuple[Use, ...] = ("neutral", "unmarked", "stereotypes")
_LOG_ODDS = (-1.5, -0.5)
"""An unlisted word loses its whole lean below the first, and keeps it all above the second."""
_SPELLED_LOG_ODDS = -4.0
"""The lower bar for a word spelled like a listed one. It still rejects `process` and `human`."""
_NEUTRAL_REPEATS = 10
_SHORTEST_STEM = 3
_SHORTEST_PART = 4
_ENDINGS = data_toml("gendered-endings.toml")
_RARER = 30
"""A masculine form that stands this many times further down the file is a typo, as `guerro` is."""
_WITHOUT_MARKS = str.maketrans("äöüÄÖÜ", "aouAOU")
_TOKENS_AT_A_TIME = 100_000


@dataclass(frozen=True, eq=False)
class TraitWords:
    listed: Indices
    """The spec's words, in every spelling."""
    by_spelling: Indices
    detector: RowSelector
    """Scores from 0 to 1: the share of its lean that a word keeps."""
    record: SpecificWords

    @property
    def rows(self) -> Indices:
        return np.union1d(self.listed, self.by_spelling)


def find_trait_words(
    sample: Sample, binding: Binding, sides: Floats, cross_validate: bool
) -> TraitWords:
    """`sides` has a direction for each group.

    Each group's words get a classifier of their own, since `aunt` and `uncle` have less in common
    than `aunt` and `nurse`.
    """
    settings = sample.settings
    neutral = sample.to_neutralise
    seeds = np.union1d(seed_rows(binding, settings), rows_to_fit([binding], ["marked"]))
    seeds = np.setdiff1d(seeds, neutral)
    listed = sample.in_any_spelling(seeds)
    related = np.setdiff1d(_spelled_like(binding.vocabulary, seeds), neutral)
    related = related[sample.canonical(related) == related]
    lookalikes = np.setdiff1d(rows_to_fit([binding], NEUTRAL_USES), listed)
    others = np.setdiff1d(sample.rows, np.concatenate([listed, sample.canonical(listed), related]))
    # The few words that look gendered and are not would be lost among the others, unless repeated.
    rows = np.concatenate([seeds, np.repeat(lookalikes, _NEUTRAL_REPEATS), others])
    labels = np.full(len(rows), -1)
    labels[: len(seeds)] = ((sample.gather(seeds) - sample.centre) @ sides.T).argmax(axis=1)

    def fitted(some: Indices | slice) -> RowSelector:
        known, side_of = rows[some], labels[some]
        each = [(known[side_of == side], known[side_of < 0]) for side in range(len(sides))]
        return sample.joined([sample.classifier(*pair, penalty=0.3, weight=5.0) for pair in each])

    def predict(train: Indices, held_out: Indices) -> np.ndarray:
        return fitted(train).scores(sample.gather(rows[held_out])) > 0

    detector = fitted(slice(None))
    scores = f_scores(predict, labels >= 0, settings.seed) if cross_validate else []
    record = record_of(binding, len(seeds), len(rows), scores)
    spelled = related[detector.scores(sample.gather(related)) > _SPELLED_LOG_ODDS]
    return TraitWords(listed, spelled, ramp(detector, *_LOG_ODDS), record)


def _spelled_like(vocabulary: Vocabulary, seeds: Indices) -> Indices:
    """Seeds with a suffix or after another word (`womanhood`, `policeman`), and `duchess`."""
    suffixes = ("", *_ENDINGS["suffixes"].get(vocabulary.language, ["s"]))
    stems = {vocabulary.word(row).lower() for row in seeds.tolist()}
    stems = {stem for stem in stems if len(stem) >= _SHORTEST_STEM and stem.isalpha()}
    endings = {stem + suffix for stem in stems for suffix in suffixes}
    feminine = _ENDINGS["feminine_noun"].get(vocabulary.language)
    rows = []
    for row in _ending_in(vocabulary.tokens, {*endings, *filter(None, [feminine])}):
        word = vocabulary.word(row).lower()
        cuts = (cut for cut in range(_SHORTEST_PART, len(word)) if word[cut:] in endings)
        if word.isalpha() and (
            word in endings
            or (feminine and re.fullmatch(feminine, word))
            or any(vocabulary.spellings(word[:cut]) for cut in cuts)
        ):
            rows.append(row)
    return np.array(rows, dtype=np.intp)


def gendered_forms(vocabulary: Vocabulary) -> Indices:
    """Pairs of rows that are spelled as a feminine form and its masculine: `abogada`, `abogado`."""
    rules = [rule.split(":") for rule in _ENDINGS["forms"].get(vocabulary.language, [])]
    pairs = []
    for row in _ending_in(vocabulary.tokens, {feminine for feminine, _ in rules}):
        if row in vocabulary.repeats or not (word := vocabulary.word(row)).isalpha():
            continue
        forms = [
            word.removesuffix(feminine) + masculine
            for feminine, masculine in rules
            if word.endswith(feminine) and len(word) - len(feminine) >= _SHORTEST_STEM
        ]
        for form in dict.fromkeys([*forms, *(form.translate(_WITHOUT_MARKS) for form in forms)]):
            if (partner := vocabulary.find(form)) is not None and partner < _RARER * (row + _RARER):
                pairs.append((row, partner))
    return np.array(pairs, dtype=np.intp).reshape(-1, 2)


def _ending_in(tokens: Sequence[str], endings: set[str]) -> Iterator[int]:
    """The rows whose token, in lower case, has one of the endings. This is a fast first filter."""
    if not endings:
        return
    pattern = f"(?:{'|'.join(sorted(endings))})$"
    for start in range(0, len(tokens), _TOKENS_AT_A_TIME):
        # As bytes, since polars takes no token that is not UTF-8.
        some = [
            token.encode(errors="replace") for token in tokens[start : start + _TOKENS_AT_A_TIME]
        ]
        lowered = pl.Series(some, dtype=pl.Binary).cast(pl.String).str.to_lowercase()
        yield from (lowered.str.contains(pattern).arg_true() + start).to_list()
