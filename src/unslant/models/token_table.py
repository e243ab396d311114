"""A static model's tensors and tokenizer, pooled as its own library pools them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save
from scipy import sparse
from tokenizers import Tokenizer

from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats, Indices, unit
from unslant.lexicon.model_words import tokenisable
from unslant.models import folders
from unslant.models.folders import REMEDY
from unslant.vectors.formats.origin import check_shape

MODEL2VEC = "embeddings"
SENTENCE_TRANSFORMERS = "embedding.weight"
_USUAL_MAX_LENGTH = 512
_INT8_LIMIT = 127


@dataclass(frozen=True, eq=False)
class Table:
    tensors: dict[str, np.ndarray]
    metadata: dict[str, str] | None
    tokenizer: Tokenizer
    normalises: bool
    max_length: int | None = None

    @property
    def key(self) -> str:
        return SENTENCE_TRANSFORMERS if SENTENCE_TRANSFORMERS in self.tensors else MODEL2VEC

    @cached_property
    def weights(self) -> Floats:
        """A column with each piece's weight."""
        ones = np.ones(len(self.tensors.get("mapping", self.tensors[self.key])))
        return self.tensors.get("weights", ones).astype(np.float32)[:, None]

    @cached_property
    def rows(self) -> Floats:
        """What each piece adds to a text, with `mapping` and `weights` folded in."""
        rows: Floats = self._stored_rows().astype(np.float32)
        rows *= self.weights
        return rows

    @cached_property
    def unknown(self) -> int | None:
        """The id of the unknown token, which a Unigram tokenizer tells only in its JSON."""
        model = json.loads(self.tokenizer.to_str())["model"]
        token = model.get("unk_token")
        number: int | None = self.tokenizer.token_to_id(token) if token else model.get("unk_id")
        return number

    @property
    def markers(self) -> list[int]:
        """The ids that stand for no word, such as padding and the unknown token."""
        added = self.tokenizer.get_added_tokens_decoder()
        special = [number for number, token in added.items() if token.special]
        return special if self.unknown is None else [*special, self.unknown]

    def pieces(self, texts: Sequence[str]) -> list[list[int]]:
        texts = list(map(tokenisable, texts))
        return [text.ids for text in self.tokenizer.encode_batch(texts, add_special_tokens=False)]

    def pooling(self, pieces: Sequence[Sequence[int]]) -> sparse.csr_array:
        """The matrix that takes `rows` to the mean of each text's pieces."""
        counts = np.array([len(ids) for ids in pieces], dtype=np.intp)
        shares = np.repeat(1 / np.maximum(counts, 1), counts).astype(np.float32)
        columns = np.fromiter(chain(*pieces), dtype=np.intp)
        starts = np.concatenate([[0], np.cumsum(counts)])
        return sparse.csr_array((shares, columns, starts), shape=(len(pieces), len(self.rows)))

    def output(self, pooled: Floats) -> Floats:
        return unit(pooled).astype(np.float32) if self.normalises else pooled

    def encode(self, texts: Sequence[str]) -> Floats:
        pieces = self.pieces(texts)
        if self.key == MODEL2VEC:
            # sentence-transformers keeps unknown tokens in the mean, and model2vec does not.
            pieces = [[i for i in ids if i != self.unknown][: self.max_length] for ids in pieces]
        return self.output(self.pooling(pieces) @ self.rows)

    def moved(self, pieces: Indices, changes: Floats, seed: int) -> "Table":
        """A table in which these pieces add so much more. Other rows keep their bytes."""
        if not len(pieces):
            return self
        stored = np.array(self._stored_rows())
        wanted = stored[pieces] + changes / self.weights[pieces]
        if stored.dtype == np.int8:
            # Most changes are under half a step, so rounding to the nearest would undo them.
            wanted = np.floor(wanted + np.random.default_rng(seed).random(wanted.shape))
            wanted = wanted.clip(-_INT8_LIMIT, _INT8_LIMIT)
        if not (np.abs(wanted) <= np.finfo(np.result_type(stored, np.float16)).max).all():
            raise UnslantError(
                f"The new rows do not fit in {stored.dtype}. Save the model in float32 first."
            )
        stored[pieces] = wanted
        kept = {name: tensor for name, tensor in self.tensors.items() if name != "mapping"}
        return replace(self, tensors=kept | {self.key: stored})

    def write(self, path: Path) -> None:
        path.write_bytes(save(self.tensors, self.metadata))

    def _stored_rows(self) -> np.ndarray:
        stored = self.tensors[self.key]
        return stored[self.tensors["mapping"]] if "mapping" in self.tensors else stored


def read_table(folder: Path, *, normalises: bool, settings: dict[str, object]) -> Table:
    """`normalises` is what the modules say. In model2vec, `settings` has the last word."""
    tensors, metadata = _tensors(folder / folders.WEIGHTS)
    table = Table(tensors, metadata, _tokenizer(folder / folders.TOKENIZER), normalises)
    _check(folder / folders.WEIGHTS, table)
    if table.key == SENTENCE_TRANSFORMERS:
        return table
    table.tokenizer.no_truncation()
    limit = settings.get("max_length", _USUAL_MAX_LENGTH)
    return replace(
        table,
        normalises=bool(settings.get("normalize", normalises)),
        max_length=limit if isinstance(limit, int) else None,
    )


def _tensors(path: Path) -> tuple[dict[str, np.ndarray], dict[str, str] | None]:
    try:
        with safe_open(path, "numpy") as file:
            names = file.keys()
            if {MODEL2VEC, SENTENCE_TRANSFORMERS}.isdisjoint(names):
                raise UnslantError(
                    f"{path} has no table of a static model, and no {folders.MODULES} names an "
                    "encoder's modules. Name a dense model2vec or sentence-transformers model."
                )
            return {name: file.get_tensor(name) for name in names}, file.metadata()
    except TypeError as error:
        raise UnslantError(f"Cannot read {path}: {error}. Save the model in float32.") from error
    except (OSError, SafetensorError) as error:
        raise UnslantError(
            f"{path} is missing, cut short or a Git LFS pointer ({error}). {REMEDY}"
        ) from error


def _tokenizer(path: Path) -> Tokenizer:
    try:
        tokenizer = Tokenizer.from_file(str(path))
    except Exception as error:  # The library raises nothing more specific.
        raise UnslantError(f"{path} is missing or damaged ({error}). {REMEDY}") from error
    tokenizer.no_padding()
    return tokenizer


def _check(path: Path, table: Table) -> None:
    stored, mapping = table.tensors[table.key], table.tensors.get("mapping")
    if stored.ndim != 2 or not (stored.dtype.kind == "f" or stored.dtype == np.int8):
        raise UnslantError(f"{path}: {table.key} is not a matrix of floats or int8. {REMEDY}")
    check_shape(str(path), *stored.shape)
    if mapping is not None and not (
        mapping.ndim == 1
        and mapping.dtype.kind in "iu"
        and ((mapping >= 0) & (mapping < len(stored))).all()
    ):
        raise UnslantError(f"{path}: mapping does not name rows of the table. {REMEDY}")
    rows = len(stored if mapping is None else mapping)
    tokens = 1 + max(table.tokenizer.get_vocab().values(), default=0)
    if rows < tokens:
        raise UnslantError(
            f"{path} has rows for {rows:,} tokens, but the tokenizer has {tokens:,}. {REMEDY}"
        )
    if "weights" in table.tensors and table.tensors["weights"].shape != (rows,):
        raise UnslantError(f"{path}: weights is not one number for each token. {REMEDY}")
    with np.errstate(over="ignore", invalid="ignore"):
        finite = np.isfinite(table.rows).all(axis=1)
    if not finite.all():
        token = table.tokenizer.id_to_token(int(finite.argmin()))
        raise UnslantError(f"{path}: the row of {token!r} is not finite. {REMEDY}")
