"""List the words that debiasing would leave gendered."""

from typing import Literal

import numpy as np

from unslant.api.arguments import checked
from unslant.api.plan import Plan
from unslant.inputs.given import WordsLike
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import builtin_spec
from unslant.lexicon.language import looks_english
from unslant.methods.specific import neutral_gate
from unslant.results.gendered import GenderedWord, GenderedWords
from unslant.sources.opening import SourceLike, load
from unslant.transform.gate import Words
from unslant.vocabulary import fold


@checked
def gendered(
    source: SourceLike,
    *,
    protect: WordsLike = (),
    neutralise: WordsLike = (),
    seed: int = 0,
) -> GenderedWords:
    """The seeds, the words that the SVM adds to them and the user's own, by falling score."""
    plan = Plan({"protect": protect, "neutralise": neutralise, "seed": seed}, cross_validate=True)
    embedding = load(source)
    binding = Binding(builtin_spec("gender"), embedding.vocabulary())
    gate, svm = neutral_gate(embedding, binding, plan.settings)
    protected = set(map(fold, plan.settings.protect))

    def why(key: str) -> Literal["seed", "svm", "protected"]:
        return "protected" if key in protected else "seed" if key in gate.never else "svm"

    entries = []
    for tokens, rows in embedding.blocks():
        words, scores = Words(tokens), -gate.scores(rows)
        kept = np.flatnonzero((gate.shares(words, rows) == 0) & rows.any(axis=1)).tolist()
        entries += [
            GenderedWord(word=tokens[i], score=scores[i], why=why(words.keys[i])) for i in kept
        ]
    entries.sort(key=lambda word: -word.score)
    warnings = plan.warnings(embedding)
    if not looks_english(embedding.vocabulary()):
        warnings += (f"{embedding.name} lacks common English words, and the seeds are English.",)
    return GenderedWords(words=tuple(entries), svm=svm, warnings=warnings)
