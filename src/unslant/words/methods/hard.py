"""Hard debiasing (Bolukbasi et al. 2016): neutralise the neutral words, equalise the pairs.

Afterwards a neutral word has no part in the bias subspace, and is as close to one word of an
equalised pair as to the other. Bias outside the subspace stays. With more than two groups, tuples
take the place of pairs (Manzini et al. 2019).
"""

import numpy as np

from unslant.core.embedding import Embedding
from unslant.core.linalg import NEGLIGIBLE, Floats, Indices, lengths, project, unit
from unslant.lexicon.binding import Binding, find_tuples
from unslant.lexicon.spec import Use
from unslant.vectors.transform.steps import Patch, UnitAffine
from unslant.words.methods.fitting import Fitted, Settings
from unslant.words.methods.specific import gated, neutral_gate, spellings
from unslant.words.methods.subspace import defining_tuples, subspace_of


def fit_hard(
    embedding: Embedding,
    binding: Binding,
    settings: Settings,
    components: int | None = None,
    cross_validate: bool = False,
) -> Fitted:
    basis = subspace_of(defining_tuples(embedding, binding), components)
    gate, record = neutral_gate(embedding, binding, settings, cross_validate)
    rows = tuples_to_equalise(binding, settings)
    tuples = embedding.directions(rows)
    # Words that do not differ inside the subspace have no side to be put on.
    apart = (lengths(_offsets(tuples, basis)) > NEGLIGIBLE).all(axis=(1, 2))
    patch = Patch(
        tuple(embedding.tokens[row] for row in rows[apart].ravel().tolist()),
        equalise(tuples[apart], basis).reshape(-1, embedding.dimensions),
    )
    return gated((UnitAffine.rejecting(basis, gate), patch), gate, record, binding)


def equalise(tuples: Floats, basis: Floats) -> Floats:
    """Unit rows that share their tuple's mean outside the subspace, and differ only inside it."""
    mean = tuples.mean(axis=1, keepdims=True)
    shared = mean - project(mean, basis)
    room = np.sqrt(np.clip(1 - lengths(shared) ** 2, 0, None))
    return np.asarray(shared + room * unit(_offsets(tuples, basis)))


def _offsets(tuples: Floats, basis: Floats) -> Floats:
    return project(tuples - tuples.mean(axis=1, keepdims=True), basis)


def tuples_to_equalise(binding: Binding, settings: Settings) -> Indices:
    """Each listed tuple, also capitalised and in capitals, unless the user overrides a word."""
    vocabulary = binding.vocabulary
    use: Use = "equalise" if binding.has("equalise", "fit") else "pairs"
    listed = [words for word_list in binding.spec.select(use, "fit") for words in word_list.tuples]
    candidates = []
    if listed:
        cased = [
            [case(word) for word in words]
            for case in (str.lower, str.capitalize, str.title, str.upper)
            for words in listed
        ]
        candidates = find_tuples(vocabulary, cased, "exact").rows.tolist()
        candidates += binding.tuples(use, "fit").rows.tolist()
    if settings.only is not None:
        free = set(spellings(vocabulary, settings.only).tolist())
        candidates = [rows for rows in candidates if free.issuperset(rows)]
    taken = set(spellings(vocabulary, settings.protect + settings.neutralise).tolist())
    chosen = []
    for rows in candidates:
        if taken.isdisjoint(rows):
            taken.update(rows)
            chosen.append(rows)
    return np.array(chosen, dtype=np.intp).reshape(-1, len(binding.spec.groups))
