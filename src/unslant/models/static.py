"""A static model as an embedding: each word is its pieces, pooled as the model pools them."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
from scipy import sparse

from unslant import progress
from unslant.errors import UnslantError
from unslant.formats.model import Home, Model
from unslant.linalg import Floats, Indices
from unslant.models import folders, words
from unslant.models.pieces import carry_over
from unslant.models.table import MODEL2VEC, Table, read_table
from unslant.transform.steps import Rescale
from unslant.transform.transform import Transform

UNIT_REFUSED = (
    "--unit does not suit {}: in a static model, the lengths of the rows weigh the pieces. "
    "Leave it out."
)
_HEADS = ("pipeline.skops", "head.safetensors")
_WORD_START = "\u2581\u0120"
"""How SentencePiece and byte-level tokenizers mark the space before a word."""


class StaticModel(Model):
    def __init__(
        self,
        home: Home,
        place: Path,
        table: Table,
        tokens: Sequence[str],
        warnings: tuple[str, ...] = (),
    ) -> None:
        """`place` is the folder of the table, within the model's."""
        super().__init__(tokens, table.rows.shape[1], home.name)
        self.home, self.table, self._place, self._warnings = home, table, place, warnings
        self.title = "model2vec" if table.key == MODEL2VEC else "StaticEmbedding"

    @classmethod
    def read(cls, home: Home, modules: Sequence[folders.Module]) -> "StaticModel":
        place = Path(modules[0].path if modules else "")
        with progress.step(f"Reading {home.name}"):
            table = read_table(
                home.folder / place,
                normalises=len(modules) > 1,
                settings=folders.settings_in(home.folder / folders.CONFIG),
            )
            listed = chain(words.common_words(), words.fit_words(), words.measured_words())
            model = cls(home, place, table, _whole_words(table)).knowing(listed)
        if not len(model):
            raise UnslantError(f"The tokenizer of {home.name} knows no words. {folders.REMEDY}")
        return model

    def rows(self, indices: Sequence[int] | Indices) -> Floats:
        pooling = self._pooling[np.asarray(indices, dtype=np.intp)]
        return self.table.output(pooling @ self.table.rows)

    def encode(self, texts: Sequence[str]) -> Floats:
        return self.table.encode(texts)

    def knows(self, text: str) -> bool:
        (pieces,) = self.table.pieces([text])
        return bool(pieces) and self.table.unknown not in pieces

    def knowing(self, listed: Iterable[str]) -> "StaticModel":
        further = self._spelled(listed, self.tokens)
        return self._with(self.table, [*self.tokens, *further]) if further else self

    def for_fitting(self, own: Iterable[str]) -> "StaticModel":
        """Without the words that only measures use. The tokenizer's whole words all stay."""
        whole = _whole_words(self.table)
        listed = chain(words.common_words(), words.fit_words(), own)
        return self._with(self.table, [*whole, *self._spelled(listed, whole)])

    def changed_by(self, transform: Transform, fitted: Iterable[str] = ()) -> "StaticModel":
        if any(isinstance(step, Rescale) for step in transform.steps):
            raise UnslantError(UNIT_REFUSED.format(self.name))
        protected = _listed(transform, "protect")
        named = _listed(transform, "neutralise") + _listed(transform, "only")
        with progress.step("Solving for the pieces"):
            tokens = self.for_fitting((*protected, *named, *fitted)).tokens
            pieces, changes = carry_over(self.table, transform, tokens, protected, named)
        seed = transform.settings.get("seed")
        table = self.table.moved(pieces, changes, seed if isinstance(seed, int) else 0)
        return StaticModel(self.home, self._place, table, self.tokens, self._changes_to(table))

    def write(self, folder: Path) -> None:
        folders.copy_model(self.home.folder, folder)
        self.table.write(folder / self._place / folders.WEIGHTS)
        settings = folders.settings_in(folder / folders.CONFIG)
        if "mapping" not in self.table.tensors and settings.pop("vocabulary_quantization", None):
            folders.write_json(folder / folders.CONFIG, settings)

    @property
    def files(self) -> list[Path]:
        return [self.home.folder / self._place / n for n in (folders.WEIGHTS, folders.TOKENIZER)]

    @property
    def warnings(self) -> tuple[str, ...]:
        return self._warnings

    @cached_property
    def _pooling(self) -> sparse.csr_array:
        return self.table.pooling(self.table.pieces(list(map(words.as_text, self.tokens))))

    def _with(self, table: Table, tokens: Sequence[str]) -> "StaticModel":
        return StaticModel(self.home, self._place, table, tokens, self._warnings)

    def _spelled(self, listed: Iterable[str], known: Iterable[str]) -> list[str]:
        """A word with an unknown piece is left out: what remains of it is not that word."""
        upper, lower = self.table.pieces(["Emily The", "emily the"])
        tokens = words.new_tokens(listed, known, cased=upper != lower)
        pieces = self.table.pieces(list(map(words.as_text, tokens)))
        return [
            token
            for token, ids in zip(tokens, pieces, strict=True)
            if ids and self.table.unknown not in ids
        ]

    def _changes_to(self, table: Table) -> tuple[str, ...]:
        was, now = (len(side.tensors[side.key]) for side in (self.table, table))
        warnings = []
        if "mapping" in self.table.tensors and "mapping" not in table.tensors:
            warnings.append(
                f"In {self.name}, tokens share {was:,} rows. Each now has its own, so that a name "
                f"can move alone: the table has {now:,} rows."
            )
        if any((self.home.folder / name).exists() for name in _HEADS):
            warnings.append(
                f"The classifier in {self.name} learnt from the old vectors. Test or retrain it."
            )
        return tuple(warnings)


def _whole_words(table: Table) -> list[str]:
    """The words that are one piece each, alone or after a space, in the tokenizer's order."""
    ids = sorted(table.tokenizer.get_vocab().values())
    texts = table.tokenizer.decode_batch([[number] for number in ids])
    candidates = {
        number: word
        for number, word in zip(ids, (t.strip().lstrip(_WORD_START) for t in texts), strict=True)
        if word.isalnum() and (len(word) > 1 or word.isascii()) and number != table.unknown
    }
    alone = table.pieces(list(candidates.values()))
    spaced = table.pieces([f" {word}" for word in candidates.values()])
    found = zip(candidates.items(), alone, spaced, strict=True)
    return list(dict.fromkeys(word for (number, word), *forms in found if [number] in forms))


def _listed(transform: Transform, setting: str) -> tuple[str, ...]:
    found = transform.settings.get(setting)
    return found if isinstance(found, tuple) else ()
