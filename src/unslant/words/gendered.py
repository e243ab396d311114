"""List the words that debiasing would leave gendered."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from unslant.core.arguments import checked
from unslant.core.embedding import Embedding
from unslant.core.errors import TooFewWords, UnslantError
from unslant.core.linalg import Floats
from unslant.core.results.words import GenderedWord, GenderedWords, SpecificWords, Why
from unslant.inputs.given import WordsLike
from unslant.lexicon.binding import Binding
from unslant.lexicon.core import looks_english, other_language
from unslant.lexicon.selection import specs_in
from unslant.models.fixes import Request
from unslant.models.sources.opening import SourceLike, load
from unslant.vectors.transform.selectors import TokenBlock
from unslant.words.fix import WordFix
from unslant.words.methods.balanced import Plan
from unslant.words.methods.balanced.sample import Sample
from unslant.words.methods.fitting import Settings
from unslant.words.methods.registry import method_names
from unslant.words.methods.specific import neutral_gate


@dataclass(frozen=True)
class _Rule:
    """How a method decides which words stay gendered."""

    record: SpecificWords
    classify: Callable[[TokenBlock, Floats], tuple[np.ndarray, Floats]]
    """For a block of rows: which stay gendered, and the classifier's score of each."""
    reasons: dict[str, Why]
    """By folded key, for the words that a classifier did not have to find."""

    def words(self, embedding: Embedding, settings: Settings) -> Iterator[GenderedWord]:
        protected = settings.keys(settings.protect)
        for tokens, rows in embedding.blocks():
            words = TokenBlock(tokens, settings.language)
            stays, scores = self.classify(words, rows)
            stays = (stays | words.among(protected)) & rows.any(axis=1)
            for row in np.flatnonzero(stays).tolist():
                key = words.keys[row]
                why = "protected" if key in protected else self.reasons.get(key, "svm")
                yield GenderedWord(word=tokens[row], score=scores[row], why=why)


def _svm_rule(embedding: Embedding, binding: Binding, settings: Settings) -> _Rule:
    gate, record = neutral_gate(embedding, binding, settings, cross_validate=True)
    return _Rule(
        record,
        lambda words, rows: (gate.shares(words, rows) == 0, -gate.scores(rows)),
        dict.fromkeys(gate.never, "seed"),
    )


def _balanced_rule(embedding: Embedding, binding: Binding, settings: Settings) -> _Rule:
    """A word counts as gendered if it keeps over half of its lean."""
    plan = Plan(Sample(embedding, settings), [binding], components=None, cross_validate=True)
    if (axis := plan.gender) is None:
        raise TooFewWords("; ".join(plan.skipped.values()))
    choice, word = axis.choice, binding.vocabulary.word
    reasons: dict[str, Why] = dict.fromkeys(settings.keys(choice.listed), "spelling")
    if plan.people:
        reasons |= dict.fromkeys(settings.keys(map(word, plan.people.rows.tolist())), "name")
    reasons |= dict.fromkeys(settings.keys(map(word, axis.trait_words.listed.tolist())), "seed")
    return _Rule(
        axis.trait_words.record,
        lambda words, rows: (choice.shares(words, rows) < 0.5, choice.scores(rows) - 0.5),
        reasons,
    )


_RULES = {
    "balanced": _balanced_rule,
    "hard": _svm_rule,
    "half-sibling": _svm_rule,
    "deep": _balanced_rule,
}


@checked
def gendered(
    source: SourceLike,
    *,
    method: str = "hard",
    language: str = "en",
    protect: WordsLike = (),
    neutralise: WordsLike = (),
    seed: int = 0,
) -> GenderedWords:
    """The seeds, the words that a method adds to them and the user's own, by falling score."""
    request = Request({"language": language, "seed": seed})
    options = {"protect": protect, "neutralise": neutralise}
    fix = WordFix(method_names(method), request, options)
    settings = fix.settings
    if fix.name not in _RULES:
        able = ", ".join(_RULES)
        raise UnslantError(f"--method {method} has no list of gendered words. Use one of {able}.")
    spec = next(spec for spec in specs_in(settings.language) if "gender" in spec.traits)
    embedding = load(source)
    vocabulary = embedding.vocabulary(settings.language)
    try:
        rule = _RULES[fix.name](embedding, Binding(spec, vocabulary), settings)
    except TooFewWords as error:
        raise UnslantError(
            f"Cannot list the gendered words of {embedding.name}: {error}. Check --language."
        ) from error
    entries = sorted(rule.words(embedding, settings), key=lambda word: -word.score)
    warnings = fix.unknown_words(embedding)
    if spec.language == "en" and not looks_english(vocabulary):
        warnings += (
            f"{embedding.name} lacks common English words, and the seeds are English. For another "
            "language, use --language.",
        )
    elif other_language(vocabulary) not in (None, spec.language):
        warnings += (
            f"{embedding.name} does not seem to be in {spec.language!r}, as the seeds are.",
        )
    return GenderedWords(words=tuple(entries), svm=rule.record, warnings=warnings)
