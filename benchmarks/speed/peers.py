"""The peers' side of each timing. It imports nothing of Unslant, so WEFE's Python can run it."""

import json
import sys
import time
from pathlib import Path

from gensim.models import KeyedVectors


def _load(path):
    return KeyedVectors.load_word2vec_format(path, binary=path.endswith(".bin"))


def read(path):
    return lambda: _load(path)


def write(path, output):
    vectors = _load(path)
    return lambda: vectors.save_word2vec_format(output)


def copy(path, output):
    return lambda: _load(path).save_word2vec_format(output, binary=True)


def product(path):
    rows = _load(path).get_normed_vectors()
    # Given one array twice, NumPy computes half of the product and mirrors it.
    columns = rows.T.copy()
    return lambda: rows @ columns


def debias(path, output, words):
    from wefe.debias.hard_debias import HardDebias
    from wefe.word_embedding_model import WordEmbeddingModel

    def work():
        lists = json.loads(Path(words).read_text())
        model = WordEmbeddingModel(_load(path), "vectors")
        method = HardDebias().fit(model, lists["pairs"], lists["equalise"])
        method.transform(model, ignore=lists["specific"], copy=False).wv.save_word2vec_format(
            output
        )

    return work


if __name__ == "__main__":
    work = globals()[sys.argv[1]](*sys.argv[2:])
    start = time.perf_counter()
    work()
    print(time.perf_counter() - start)
