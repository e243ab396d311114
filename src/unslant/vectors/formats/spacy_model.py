"""A spaCy model's folder. Each key is a token here, so several tokens may share a stored row."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from unslant.core import progress
from unslant.core.embedding import BLOCK_ROWS, Embedding
from unslant.core.errors import UnslantError
from unslant.core.extras import optional
from unslant.core.linalg import NEGLIGIBLE, Floats, Indices, differing, lengths, unit
from unslant.core.progress import tell
from unslant.core.vocabulary import fold
from unslant.vectors.formats.format import Format, RowStore, StoredEmbedding, cannot_hold
from unslant.vectors.formats.matrix import matrix_in
from unslant.vectors.formats.origin import Origin

_VECTORS = "vocab/vectors"


class _Keyed(StoredEmbedding):
    """Keys in the model's own order, which in spaCy's models is that of frequency."""

    def __init__(self, origin: Origin, keys: list[str], row_of: Indices, store: RowStore) -> None:
        super().__init__(origin, SPACY, keys, store)
        self.row_of = row_of
        self.zero_rows = frozenset(np.flatnonzero(np.isin(row_of, store.zero_rows)).tolist())

    def rows(self, indices: Sequence[int] | Indices) -> Floats:
        distinct, back = np.unique(self.row_of[np.asarray(indices, np.intp)], return_inverse=True)
        return self.store.rows(distinct)[back]

    def span(self, start: int, stop: int) -> Floats:
        return self.rows(np.arange(start, min(stop, len(self))))

    @cached_property
    def repeats(self) -> Collection[int]:
        return frozenset(np.flatnonzero(self.first_keys() != np.arange(len(self))).tolist())

    def first_keys(self) -> Indices:
        _, first, back = np.unique(self.row_of, return_index=True, return_inverse=True)
        return first[back]


def _files(origin: Origin) -> list[Path]:
    return [origin.path / name for name in (_VECTORS, "vocab/key2row", "vocab/strings.json")]


def _read(origin: Origin) -> StoredEmbedding:
    vectors, key2row, strings = _files(origin)
    settings = vectors.with_suffix(".cfg")
    with progress.step(f"Reading the keys of {origin.name}"):
        spacy, srsly = optional("spacy", "spacy"), optional("srsly", "spacy")
        try:
            if settings.exists() and srsly.read_json(settings).get("mode") == "floret":
                raise UnslantError(
                    f"{origin} has floret vectors, which are hashed pieces and not words. "
                    "Use a model with a table of words."
                )
            rows = srsly.read_msgpack(key2row)
            key_of = spacy.strings.get_string_id
            text_of = {key_of(text): text for text in srsly.read_json(strings)}
            # spaCy does not store the strings that are its own symbols.
            text_of |= {key: text for text, key in spacy.symbols.IDS.items()}
            keys = [text_of[key] for key in rows]
            row_of = np.fromiter(rows.values(), np.intp, len(rows))
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
            raise UnslantError(
                f"{key2row} or {strings.name} is damaged, or a key has no string. "
                "Get or save the model again."
            ) from error
    if not keys:
        raise UnslantError(f"{origin} has no word vectors. Use a model that has: `md` or `lg`.")
    store = matrix_in(Origin(vectors)).load(Origin(vectors))
    if row_of.min() < 0 or row_of.max() >= len(store):
        raise UnslantError(
            f"{key2row} names rows {row_of.min():,} to {row_of.max():,}, but {vectors} holds "
            f"{len(store):,}. Get or save the model again."
        )
    return _Keyed(origin, keys, row_of, store)


def _copy(original: StoredEmbedding, changed: Embedding, path: Path) -> int:
    """Returns the count of keys whose row changed, since each key is a token."""
    folder = original.origin.path
    if not isinstance(original, _Keyed) or folder.resolve() in path.resolve().parents:
        raise UnslantError(f"Cannot write a copy of {folder} inside it. Write to another folder.")
    vectors = Origin(folder / _VECTORS)
    edited = np.zeros(len(original.store), dtype=bool)

    def edits() -> Iterator[tuple[Indices, Floats]]:
        for indices, rows in _row_changes(original, changed, path.name):
            edited[indices] = True
            yield indices, rows

    shutil.copytree(
        folder,
        path,
        ignore=lambda at, _: ["vectors"] if Path(at) == vectors.path.parent else [],
        copy_function=shutil.copyfile,
    )
    matrix_in(vectors).copy(vectors, edits(), path / _VECTORS)
    trained = [model.parent.name for model in sorted(folder.glob("*/model"))]
    if edited.any() and trained:
        tell(
            f"The trained parts of {original.name} ({', '.join(trained)}) learnt from the old "
            "vectors. Evaluate or retrain them with the new ones."
        )
    return int(edited[original.row_of].sum())


def _row_changes(
    original: _Keyed, changed: Embedding, name: str
) -> Iterator[tuple[Indices, Floats]]:
    """One new vector for each stored row that changes, whatever its keys would each become."""
    order = np.argsort(original.row_of, kind="stable")
    stored, starts = np.unique(original.row_of[order], return_index=True)
    bounds = np.append(starts, len(order))
    placed = changed.placed
    with progress.step(f"Writing {name}") as report:
        for first in range(0, len(stored), BLOCK_ROWS):
            edges = bounds[first : first + BLOCK_ROWS + 1]
            keys, edges = order[edges[0] : edges[-1]], edges - edges[0]
            rows = stored[first : first + BLOCK_ROWS]
            old, wanted = original.store.rows(rows), changed.rows(keys)
            new = wanted[edges[:-1]]
            row_of_key = np.repeat(np.arange(len(rows)), np.diff(edges))
            for row in np.unique(row_of_key[differing(new[row_of_key], wanted)]):
                own = slice(edges[row], edges[row + 1])
                tokens = [original.tokens[key] for key in keys[own]]
                new[row] = wanted[own][_deciding_key(tokens, old[row], wanted[own], placed)]
            moved = differing(old, new)
            yield rows[moved], new[moved]
            report(first / len(stored))


def _deciding_key(tokens: list[str], old: Floats, wanted: Floats, placed: Collection[str]) -> int:
    """The key that a shared row follows: one placed by name, or else the one that turns least.

    Words are spared in all their spellings, so where `she` turns and `sHe` does not, it is
    because `she` was equalised.
    """
    turns = lengths(unit(wanted) - unit(old))[:, 0]
    spellings = defaultdict(list)
    for key, token in enumerate(tokens):
        if token in placed:
            return key
        spellings[fold(token)].append(key)
    for keys in spellings.values():
        if turns[keys].min() < NEGLIGIBLE < turns[keys].max():
            return keys[turns[keys].argmax()]
    return int(turns.argmin())


def _write(embedding: Embedding, path: Path) -> None:
    """A blank English pipeline that holds the vectors."""
    spacy = optional("spacy", "spacy")
    for token, count in Counter(embedding.tokens).items():
        if count > 1 or not token or token.encode(errors="replace").decode() != token:
            raise cannot_hold(
                "A spaCy model", token, "Its keys are distinct, valid UTF-8; write text or npy."
            )
    with progress.step(f"Writing {path.name}"):
        model = spacy.blank("en")
        keys = [model.vocab.strings.add(token) for token in embedding.tokens]
        model.vocab.vectors = spacy.vectors.Vectors(
            strings=model.vocab.strings,
            data=np.array(embedding.span(0, len(embedding)), dtype=np.float32),
            keys=keys,
        )
        model.to_disk(path)


SPACY = Format(
    "spacy",
    "spaCy model",
    "",
    _read,
    claims=lambda origin: (origin.path / _VECTORS).is_file(),
    write=_write,
    copy=_copy,
    files=_files,
)
