"""How much of the bias goes from the words that a fastText model has never seen."""

from collections.abc import Iterator, Sequence

import numpy as np

from unslant.core.embedding import Embedding, row_numbers
from unslant.core.linalg import Floats, Indices
from unslant.lexicon.binding import Binding
from unslant.lexicon.spec import Spec, Use
from unslant.words.measures.compute import bias_named, headline_of
from unslant.words.measures.subject import Subject


class _AsIfUnseen(Embedding):
    """An embedding in which some words have only what their spelling gives them."""

    def __init__(self, known: Embedding, forgotten: dict[int, Floats]) -> None:
        super().__init__(known.tokens, known.dimensions, known.name)
        self._known, self._forgotten = known, forgotten
        self.zero_rows, self._vocabularies = known.zero_rows, known._vocabularies

    def rows(self, indices: Sequence[int] | Indices) -> Floats:
        rows = self._known.rows(indices)
        for place, row in enumerate(row_numbers(indices).tolist()):
            rows[place] = self._forgotten.get(row, rows[place])
        return rows


def headline_if_unseen(embedding: Embedding, spec: Spec, seed: int) -> float | None:
    """The spec's headline if its stereotypes, or else its groups' words, had never been seen."""
    binding = Binding(spec, embedding.vocabulary(spec.language))
    use: Use = "stereotypes" if binding.has("stereotypes", "test") else "groups"
    rows, measure = binding.words(use, "test").rows.tolist(), headline_of(spec)
    if not rows or not measure:
        return None
    vectors = embedding.unseen([embedding.tokens[row] for row in rows])
    if vectors is None:
        return None
    spelt = {row: vector for row, vector in zip(rows, vectors, strict=True) if np.any(vector)}
    subject = Subject(_AsIfUnseen(embedding, spelt), seed, spec.language)
    return bias_named(subject, spec, measure).value


def unseen_warnings(
    before: Embedding, after: Embedding, specs: Sequence[Spec], seed: int
) -> Iterator[str]:
    changes = []
    for spec in specs:
        was, now = (headline_if_unseen(side, spec, seed) for side in (before, after))
        if was is not None and now is not None and (measure := headline_of(spec)):
            changes.append(f"{spec.name} {measure.title} {was:.3f} to {now:.3f} {measure.unit}")
    if changes:
        yield (
            "Unseen words get only the part of the change that is the same for every word. With "
            f"the test words taken as unseen, bias went: {'; '.join(changes)}."
        )
