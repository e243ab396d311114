"""Hard debiasing (Bolukbasi et al. 2016): neutralise the neutral words, equalise the pairs.

Afterwards a neutral word has no part in the bias subspace, and is as close to one word of an
equalised pair as to the other. Bias outside the subspace stays.
"""

import numpy as np

from unslant.embedding import Embedding
from unslant.lexicon.binding import Binding, find_tuples
from unslant.linalg import NEGLIGIBLE, Floats, Indices, lengths, principal_subspace, project, unit
from unslant.methods.settings import Fitted, Settings
from unslant.methods.specific import neutral_gate
from unslant.transform.steps import Affine, Patch
from unslant.vocabulary import fold


def fit_hard(embedding: Embedding, binding: Binding, settings: Settings) -> Fitted:
    pairs = binding.tuples("pairs", "fit").at_least(1, f"pairs that define {binding.spec.name}")
    basis, _ = principal_subspace(embedding.directions(pairs.rows), settings.components)
    gate, specific_words = neutral_gate(embedding, binding, settings)
    rows = _tuples_to_equalise(binding, settings)
    tuples = embedding.directions(rows)
    # Words that do not differ inside the subspace have no side to be put on.
    apart = (lengths(_offsets(tuples, basis)) > NEGLIGIBLE).all(axis=(1, 2))
    patch = Patch(
        tuple(embedding.tokens[row] for row in rows[apart].ravel().tolist()),
        equalise(tuples[apart], basis).reshape(-1, embedding.dimensions),
    )
    return Fitted((Affine.rejecting(basis, gate), patch), gate, specific_words)


def equalise(tuples: Floats, basis: Floats) -> Floats:
    """Unit rows that share their tuple's mean outside the subspace, and differ only inside it."""
    mean = tuples.mean(axis=1, keepdims=True)
    shared = mean - project(mean, basis)
    room = np.sqrt(np.clip(1 - lengths(shared) ** 2, 0, None))
    return np.asarray(shared + room * unit(_offsets(tuples, basis)))


def _offsets(tuples: Floats, basis: Floats) -> Floats:
    return project(tuples - tuples.mean(axis=1, keepdims=True), basis)


def _tuples_to_equalise(binding: Binding, settings: Settings) -> Indices:
    """Each listed tuple, also capitalised and in capitals, unless the user has claimed a word."""
    vocabulary = binding.vocabulary
    listed = [words for found in binding.spec.select("equalise", "fit") for words in found.tuples]
    candidates = []
    if listed:
        cased = [
            [case(word) for word in words]
            for case in (str.lower, str.capitalize, str.title, str.upper)
            for words in listed
        ]
        candidates = find_tuples(vocabulary, cased, "exact").rows.tolist()
        candidates += binding.tuples("equalise", "fit").rows.tolist()
    claimed = {fold(word, vocabulary.language) for word in settings.protect + settings.neutralise}
    taken = {row for key in claimed for row in vocabulary.spellings(key)}
    chosen = []
    for rows in candidates:
        if taken.isdisjoint(rows):
            taken.update(rows)
            chosen.append(rows)
    return np.array(chosen, dtype=np.intp).reshape(-1, len(binding.spec.groups))
