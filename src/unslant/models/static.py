"""A static model: each text is its pieces, pooled as the model's own library pools them."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

from unslant.core import progress
from unslant.core.errors import UnslantError
from unslant.core.files import sha256_of
from unslant.core.linalg import Floats, Indices
from unslant.lexicon import model_words as words
from unslant.lexicon.builtin import common_words, fit_words, measured_words
from unslant.models import folders
from unslant.models.encoding.encoder import Profile, TextEncoder, TextRole
from unslant.models.folders import ModelLocation
from unslant.models.pieces import carry_over
from unslant.models.token_table import MODEL2VEC, Table, read_table
from unslant.vectors.transform.transform import Transform

STATIC_MODULES: tuple[list[str], ...] = ([], ["StaticEmbedding"], ["StaticEmbedding", "Normalize"])
_HEADS = ("pipeline.skops", "head.safetensors")
_WORD_START = "\u2581\u0120"
"""How SentencePiece and byte-level tokenizers mark the space before a word."""


class StaticModel(TextEncoder):
    warnings: tuple[str, ...] = ()

    def __init__(self, name: str, location: ModelLocation, place: Path, table: Table) -> None:
        """`place` is the folder of the table, within the model's."""
        self.name, self.location, self._place, self.table = name, location, place, table
        self.dimensions = table.rows.shape[1]
        self.library = "model2vec" if table.key == MODEL2VEC else "sentence-transformers"
        self.profile = Profile(
            similarity=folders.similarity_of(location.folder),
            max_tokens=table.max_length if table.key == MODEL2VEC else None,
            token_counts=lambda texts: list(map(len, table.pieces(texts))),
        )

    @classmethod
    def read(cls, location: ModelLocation, modules: Sequence[folders.Module]) -> "StaticModel":
        place = Path(modules[0].path if modules else "")
        with progress.step(f"Reading {location.name}"):
            table = read_table(
                location.folder / place,
                normalises=len(modules) > 1,
                settings=folders.settings_in(location.folder / folders.CONFIG),
            )
            model = cls(location.name, location, place, table)
            if not model.tokens_to_measure():
                raise UnslantError(
                    f"The tokenizer of {location.name} knows no words. {folders.REMEDY}"
                )
        return model

    @cached_property
    def fingerprint(self) -> str:
        folder = self.location.folder / self._place
        return sha256_of([folder / folders.WEIGHTS, folder / folders.TOKENIZER])

    def encode(self, texts: Sequence[str], role: TextRole = "text") -> Floats:
        return self.table.encode(texts)

    def knows(self, text: str) -> bool:
        (pieces,) = self.table.pieces([text])
        return bool(pieces) and self.table.unknown not in pieces

    def tokens_to_fit(self, wanted: Iterable[str] = ()) -> list[str]:
        """The tokenizer's whole words and the lists to fit on, but no word that only tests."""
        return self._extended(self._usual_tokens[0], wanted)

    def tokens_to_measure(self, wanted: Iterable[str] = ()) -> list[str]:
        return self._extended(self._usual_tokens[1], wanted)

    @cached_property
    def _usual_tokens(self) -> tuple[list[str], list[str]]:
        listed = chain(common_words(), fit_words())
        to_fit = self._extended(_whole_words(self.table), listed)
        return to_fit, self._extended(to_fit, measured_words())

    def rows_of(self, tokens: Sequence[str]) -> Callable[[Indices], Floats]:
        """A function from positions in `tokens` to rows, which tokenises only once."""
        pooling = self.table.pooling(self.table.pieces(list(map(words.as_text, tokens))))
        return lambda rows: self.table.output(pooling[rows] @ self.table.rows)

    def changed_by(self, transform: Transform) -> "StaticModel":
        protected = transform.listed("protect")
        named = transform.listed("neutralise") + transform.listed("only")
        with progress.step("Solving for the pieces"):
            tokens = self.tokens_to_fit((*protected, *named, *transform.fitted_words))
            pieces, changes = carry_over(self.table, transform, tokens, protected, named)
        table = self.table.moved(pieces, changes, transform.seed)
        changed = StaticModel(f"{self.name} (debiased)", self.location, self._place, table)
        changed.fingerprint = hashlib.sha256(
            self.fingerprint.encode() + bytes(transform)
        ).hexdigest()
        changed.warnings, changed._usual_tokens = self._changes_to(table), self._usual_tokens
        return changed

    def write(self, folder: Path) -> None:
        folders.copy_model(self.location.folder, folder)
        self.table.write(folder / self._place / folders.WEIGHTS)
        settings = folders.settings_in(folder / folders.CONFIG)
        if "mapping" not in self.table.tensors and settings.pop("vocabulary_quantization", None):
            folders.write_json(folder / folders.CONFIG, settings)

    def _extended(self, known: list[str], listed: Iterable[str]) -> list[str]:
        """A word with an unknown piece is left out: what remains of it is not that word."""
        upper, lower = self.table.pieces(["Emily The", "emily the"])
        tokens = words.new_tokens(listed, known, cased=upper != lower)
        pieces = self.table.pieces(list(map(words.as_text, tokens)))
        return known + [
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
        if any((self.location.folder / name).exists() for name in _HEADS):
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
    spellings = zip(candidates.items(), alone, spaced, strict=True)
    return list(dict.fromkeys(word for (number, word), *forms in spellings if [number] in forms))
