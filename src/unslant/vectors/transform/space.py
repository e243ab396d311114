"""Recognising a vector space by the vectors of a few anchor words, in any file."""

from dataclasses import dataclass

import numpy as np

from unslant.core.embedding import Embedding
from unslant.core.linalg import Floats, lengths, unit
from unslant.core.text import listed
from unslant.lexicon.builtin import data_lines
from unslant.lexicon.core import core_rows
from unslant.vectors.transform.selectors import Savable

_COMMON_ANCHORS = 24
_SPREAD_ANCHORS = 24
_FEWEST_ANCHORS = 3
# Rounding to three decimals or to eight bits moves a unit row about 0.01. Debiasing moves it more.
_TOLERANCE = 0.025
_SHARE_THAT_MAY_DIFFER = 0.1


@dataclass(frozen=True, eq=False)
class Space(Savable):
    name: str
    """The name of the embedding that the anchors came from."""
    words: tuple[str, ...]
    vectors: Floats

    def __post_init__(self) -> None:
        if self.vectors.ndim != 2 or len(self.vectors) != len(self.words):
            raise ValueError("each anchor word needs one vector")

    @classmethod
    def of(cls, embedding: Embedding, language: str = "en") -> "Space":
        """Anchor on common words, which most cuts of a file keep, and on a spread of others."""
        vocabulary = embedding.vocabulary(language)
        common = map(vocabulary.find, data_lines("common-words.txt")[: 20 * _COMMON_ANCHORS])
        core = core_rows(vocabulary, seed=0)
        spread = core[:: max(1, len(core) // _SPREAD_ANCHORS)][:_SPREAD_ANCHORS].tolist()
        rows = sorted({*[row for row in common if row is not None][:_COMMON_ANCHORS], *spread})
        return cls(embedding.name, tuple(map(vocabulary.word, rows)), embedding.rows(rows))

    @classmethod
    def without_words(cls, name: str, dimensions: int = 0) -> "Space":
        """For a model that cannot be asked for words, or whose weights identify it."""
        return cls(name, (), np.zeros((0, dimensions), np.float32))

    @property
    def dimensions(self) -> int:
        return int(self.vectors.shape[1])

    def doubt(self, embedding: Embedding, language: str) -> str | None:
        """A reason, if the embedding has too few anchor words to tell which space it is in."""
        spellings = embedding.vocabulary(language).spellings
        count = sum(bool(spellings(word)) for word in self.words)
        if count >= min(_FEWEST_ANCHORS, len(self.words)):
            return None
        return (
            f"it has {count} of the {len(self.words)} words that identify the space "
            f"({listed(self.words, 5)}), too few to tell whether it is the same one"
        )

    def objection(self, embedding: Embedding, language: str, *, by_length: bool) -> str | None:
        """A reason, if the embedding's anchor words show that it is in another space."""
        spellings = embedding.vocabulary(language).spellings
        count, turned, stretched = 0, [], []
        for word, anchor in zip(self.words, self.vectors, strict=True):
            if not (rows := spellings(word)):
                continue
            count += 1
            candidates = embedding.rows(rows)
            distances = lengths(unit(candidates) - unit(anchor))[:, 0]
            if distances.min() > _TOLERANCE:
                turned.append(word)
            elif not np.isclose(
                lengths(candidates[distances.argmin()]), lengths(anchor), rtol=_TOLERANCE, atol=0
            ):
                stretched.append(word)
        if len(turned) > _SHARE_THAT_MAY_DIFFER * count:
            return (
                f"{len(turned)} of the {count} anchor words that it has point another way "
                f"({listed(turned, 5)}), so it is another space or is already debiased"
            )
        if by_length and len(stretched) > _SHARE_THAT_MAY_DIFFER * count:
            return (
                f"its rows have other lengths ({listed(stretched, 5)}), "
                "and this transform's offset is only right at the lengths that it was fitted on"
            )
        return None
