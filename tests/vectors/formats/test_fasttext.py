import gzip
import re
import struct

import numpy as np
import pytest
from gensim.models import FastText
from gensim.models.fasttext import load_facebook_vectors, save_facebook_model

import unslant
from support.planted import matrix
from unslant import UnslantError

UNSEEN = ["nursery-maid", "zebrafish", "naïveté", "qq"]


@pytest.mark.parametrize(("shortest", "longest"), [(3, 6), (1, 2), (3, 0)])
def test_fasttext_words_get_the_vectors_that_gensim_gives_them(tmp_path, shortest, longest):
    words = ["a", "nurse", "naïve", "日本語", "🙂x", "<b>"]
    model = FastText([words], vector_size=4, min_count=1, bucket=50, min_n=shortest, max_n=longest)
    save_facebook_model(model, str(tmp_path / "model.bin"))
    loaded = unslant.load(tmp_path / "model.bin")
    assert loaded.tokens == model.wv.index_to_key
    np.testing.assert_allclose(matrix(loaded), model.wv.vectors, atol=1e-6)
    content = (tmp_path / "model.bin").read_bytes()
    for size in (20, 100, 240):
        (tmp_path / "cut.bin").write_bytes(content[:size])
        with pytest.raises(UnslantError, match=r"cut.bin ends before"):
            unslant.load(tmp_path / "cut.bin")


@pytest.fixture(scope="module")
def model(biased, tmp_path_factory):
    """Its known words are the planted ones, and each n-gram leans as the words that hold it do."""
    model = FastText(vector_size=biased.dimensions, min_count=1, bucket=40_000, min_n=4, max_n=5)
    model.build_vocab([list(biased.tokens)])
    keyed, rows = model.wv, dict(zip(biased.tokens, matrix(biased), strict=True))
    for word, buckets in zip(keyed.index_to_key, keyed.buckets_word, strict=True):
        keyed.vectors_ngrams[buckets] += rows[word]
    for row, (word, buckets) in enumerate(zip(keyed.index_to_key, keyed.buckets_word, strict=True)):
        total = rows[word] * (len(buckets) + 1)
        keyed.vectors_vocab[row] = total - keyed.vectors_ngrams[buckets].sum(axis=0)
    path = tmp_path_factory.mktemp("fasttext") / "model.bin"
    save_facebook_model(model, str(path))
    return path


@pytest.fixture(scope="module")
def before(model):
    return load_facebook_vectors(str(model))


def test_an_affine_transform_carries_over_exactly_to_unseen_words(model, before, tmp_path):
    result = unslant.debias(model, tmp_path / "out.bin", method="leace", bias="gender")
    after = load_facebook_vectors(str(tmp_path / "out.bin"))
    np.testing.assert_allclose(after.vectors, result.to_numpy(), atol=1e-4)
    np.testing.assert_allclose(
        after[UNSEEN], result.transform.apply(None, before[UNSEEN]), atol=1e-4
    )


def test_known_words_get_a_gated_transform_and_unseen_ones_its_projection(model, before, tmp_path):
    result = unslant.debias(model, tmp_path / "out.bin", method="hard", bias="gender")
    after = load_facebook_vectors(str(tmp_path / "out.bin"))
    np.testing.assert_allclose(after.vectors, result.to_numpy(), atol=1e-4)
    axis = after["she"] - after["he"]
    spelt = [f"{word}s" for word in ("nurse", "engineer", "carpenter", "librarian")]
    assert np.abs(after[spelt] @ axis).sum() < 0.3 * np.abs(before[spelt] @ axis).sum()
    told = re.search(r"stereotype gap (\S+) to (\S+)", " ".join(result.treatment.warnings))
    assert abs(float(told[2])) < 0.3 * float(told[1])


def test_a_transform_of_a_few_words_leaves_the_other_rows_bytes(model, before, tmp_path):
    result = unslant.debias(model, tmp_path / "out.bin.gz", method="hard", only=["nurse"])
    old, new = model.read_bytes(), gzip.decompress((tmp_path / "out.bin.gz").read_bytes())
    changed = np.flatnonzero(np.frombuffer(old, np.uint8) != np.frombuffer(new, np.uint8))
    assert result.treatment.rows_changed == 1
    assert 0 < changed[-1] - changed[0] < 4 * before.vector_size


def test_convert_still_takes_the_words_vectors_out(model, tmp_path):
    assert unslant.convert(model, tmp_path / "out.bin").format == "word2vec binary"


def test_the_layout_of_2016_is_read_and_kept(model, before, tmp_path):
    new = model.read_bytes()
    rows = len(before) + before.bucket
    table = new.index(struct.pack("<qq", rows, before.vector_size))
    output = table + 16 + 4 * rows * before.vector_size
    # It has no magic number or version, no count of pruned rows, and no flags for quantising.
    old = new[8:84] + new[92 : table - 1] + new[table:output] + new[output + 1 :]
    (tmp_path / "old.bin").write_bytes(old)
    np.testing.assert_allclose(
        matrix(unslant.load(tmp_path / "old.bin")), before.vectors, atol=1e-5
    )
    result = unslant.debias(
        tmp_path / "old.bin", tmp_path / "out.bin", method="leace", bias="gender"
    )
    assert (tmp_path / "out.bin").read_bytes()[: table - 17] == old[: table - 17]
    after = load_facebook_vectors(str(tmp_path / "out.bin"))
    np.testing.assert_allclose(after.vectors, result.to_numpy(), atol=1e-4)
