"""How much bias goes from the words that a fastText model has not seen.

    python benchmarks/unseen.py VECTORS

VECTORS is a fastText model, or any word vectors. For the latter a model is built, whose n-grams
are fitted by least squares to every word but the test words, which they have therefore not seen.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from doc_tables import write_table
from gensim.models import FastText
from gensim.models.fasttext import save_facebook_model
from scipy.sparse import csr_array

import unslant
from unslant.core.linalg import unit
from unslant.core.vocabulary import fold
from unslant.lexicon.builtin import builtin_spec
from unslant.words.measures.compute import bias_named, headline_of
from unslant.words.measures.subject import Subject
from unslant.words.unseen import headline_if_unseen

SPEC = builtin_spec("gender")
METHODS = ("balanced", "hard", "leace")
HEADING = (
    "Method",
    "Gender gap, known words",
    "Unseen words",
    "Misspelt words' cosine",
)
BUCKETS, STEPS = 100_000, 25


def build_model(words: unslant.Embedding, path: Path) -> None:
    model = FastText(vector_size=words.dimensions, min_count=1, bucket=BUCKETS)
    model.build_vocab([list(words.tokens)])
    keyed, held_out = model.wv, set(map(fold, SPEC.words_in("test")))
    rows = words.rows([words.vocabulary().find(word, "exact") for word in keyed.index_to_key])
    sizes = np.array([len(buckets) for buckets in keyed.buckets_word])
    places = (np.repeat(np.arange(len(rows)), sizes), np.concatenate(keyed.buckets_word))
    sums = csr_array((np.ones(sizes.sum(), np.float32), places), shape=(len(rows), BUCKETS))
    seen = np.flatnonzero([fold(word) not in held_out for word in keyed.index_to_key])
    fitted, counts = sums[seen], sizes[:, None].astype(np.float32)
    uses = np.maximum(fitted.sum(axis=0), 1)[:, None]
    keyed.vectors_ngrams[:] = 0
    for _ in range(STEPS):  # Each n-gram moves by the mean error of the words that hold it.
        errors = rows[seen] - fitted @ keyed.vectors_ngrams / counts[seen]
        keyed.vectors_ngrams += fitted.T @ errors / uses
    keyed.vectors_vocab[:] = rows * (counts + 1) - sums @ keyed.vectors_ngrams
    save_facebook_model(model, str(path))


def figures(words: unslant.Embedding) -> tuple[str, str]:
    known = bias_named(Subject(words), SPEC, headline_of(SPEC)).value
    return f"{known:.3f}", f"{headline_if_unseen(words, SPEC, 0):.3f}"


def main(source: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        original, copy = unslant.load(source), Path(folder, "copy.bin")
        if not original.spells_unseen_words:
            build_model(original, Path(folder, "model.bin"))
            original = unslant.load(Path(folder, "model.bin"))
        misspelt = [word + word[-1] for word in original.tokens[::10]]
        rows = [("none", *figures(original), "")]
        for method in METHODS:
            unslant.debias(original, copy, method=method, bias="gender", force=True)
            after = unslant.load(copy)
            cosines = (unit(original.unseen(misspelt)) * unit(after.unseen(misspelt))).sum(axis=1)
            rows.append((f"`{method}`", *figures(after), f"{np.median(cosines):.3f}"))
    write_table("unseen", HEADING, rows)


if __name__ == "__main__":
    main(sys.argv[1])
