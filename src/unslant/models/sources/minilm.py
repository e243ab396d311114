"""The default source: word vectors from the token table of all-MiniLM-L6-v2."""

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from unslant.core import progress
from unslant.core.embedding import Embedding
from unslant.lexicon.builtin import data_lines
from unslant.models.sources.hub import fetch

REPOSITORY = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
_TOKEN_TABLE = "embeddings.word_embeddings.weight"


def load_minilm() -> Embedding:
    """Each word is the mean of its pieces' rows.

    The tokenizer's whole words come first, in its order, then the fixed list of further words.
    """
    with progress.step("Loading minilm (a 91 MB download the first time)"):
        tokenizer = Tokenizer.from_file(str(fetch(REPOSITORY, "tokenizer.json", REVISION)))
        with safe_open(fetch(REPOSITORY, "model.safetensors", REVISION), "numpy") as weights:
            table = weights.get_tensor(_TOKEN_TABLE)
    tokenizer.no_padding()
    ids = tokenizer.get_vocab()
    whole = sorted((token for token in ids if _is_whole_word(token)), key=ids.__getitem__)
    further = [word for word in data_lines("minilm-words.txt") if word not in ids]
    phrases = [word.replace("_", " ") for word in further]
    pieces = tokenizer.encode_batch(phrases, add_special_tokens=False)
    pooled = [table[word.ids].mean(axis=0, dtype=np.float64) for word in pieces]
    vectors = np.vstack([table[[ids[token] for token in whole]], pooled])
    return Embedding.from_array(whole + further, vectors, name="minilm")


def _is_whole_word(token: str) -> bool:
    """Not a continuation (`##ing`), a marker (`[CLS]`), a symbol or a foreign script's letter."""
    return token.isalnum() and (len(token) > 1 or token.isascii())
