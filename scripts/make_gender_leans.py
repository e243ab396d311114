"""Write the table of gender leans that `deep` learns one of its directions from.

It downloads three models, about 1.5 GB. A model whose leans label an audit of `deep` must not
be among them, or that audit is no longer independent.
"""

from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from tokenizers import Tokenizer

from unslant.lexicon.builtin import builtin_spec
from unslant.linalg import Floats, unit

TARGET = Path(__file__).parents[1] / "src/unslant/lexicon/data/gender-leans.tsv"
CREDIT = """\
# How far each word leans female (+) or male (-), in standard deviations: the mean over the token
# tables of GPT-2 (OpenAI, MIT), RoBERTa (Meta, MIT) and BERT (Google, Apache-2.0). These are the
# models' biases, not facts about the words. scripts/make_gender_leans.py writes this file.
"""
# Repository, revision, the token table's name, and the mark of a token that starts a word.
MODELS = (
    ("openai-community/gpt2", "607a30d783dfa663caf39e06633721c8d4cfcd7e", "wte.weight", "Ġ"),
    (
        "FacebookAI/roberta-base",
        "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
        "roberta.embeddings.word_embeddings.weight",
        "Ġ",
    ),
    (
        "google-bert/bert-base-uncased",
        "86b5e0934494bd15c9632b12f734a8a67f723594",
        "bert.embeddings.word_embeddings.weight",
        "",
    ),
)


def word_vectors(repository: str, revision: str, tensor: str, mark: str) -> dict[str, Floats]:
    """The unit row of each lower-case word that is one token."""
    tokenizer, weights = (
        hf_hub_download(repository, name, revision=revision)
        for name in ("tokenizer.json", "model.safetensors")
    )
    with safe_open(weights, framework="numpy") as file:
        table = unit(file.get_tensor(tensor))
    ids = Tokenizer.from_file(tokenizer).get_vocab()
    words = {token.removeprefix(mark): row for token, row in ids.items() if token.startswith(mark)}
    return {
        w: table[row] for w, row in words.items() if w.isascii() and w.isalpha() and w.islower()
    }


def pooled_leans() -> dict[str, float]:
    spec = builtin_spec("gender")
    pairs = [pair for found in spec.select("pairs", "fit") for pair in found.tuples]
    held_out = {word.lower() for word in (*spec.words_in("dev"), *spec.words_in("test"))}
    models = [word_vectors(*model) for model in MODELS]
    words = sorted(set.intersection(*map(set, models)) - held_out)
    leans = []
    for vectors in models:
        differences = [vectors[a] - vectors[b] for a, b in pairs if a in vectors and b in vectors]
        lean = np.array([vectors[word] for word in words]) @ np.mean(differences, axis=0)
        leans.append((lean - lean.mean()) / lean.std())
    return dict(zip(words, np.mean(leans, axis=0), strict=True))


if __name__ == "__main__":
    lines = [f"{word}\t{lean:z.1f}\n" for word, lean in pooled_leans().items()]
    TARGET.write_text(CREDIT + "".join(lines), encoding="utf-8")
