import numpy as np
import pytest
import spacy
from spacy.vectors import Vectors

import unslant
from support.planted import GENDER, matrix, vector
from unslant import Embedding, UnslantError
from unslant.lexicon.core import core_rows
from unslant.vectors.formats.write import write_like
from unslant.vectors.transform.partial import Blend
from unslant.vectors.transform.space import Space
from unslant.vectors.transform.transform import Transformed
from unslant.words.methods.balanced.sample import Sample
from unslant.words.methods.fitting import Settings

FURTHER_KEYS = {
    "SHE": "she",
    "sHe": "she",
    "Dressmaker": "dressmaker",
    "PERSON": "forest",
    "mine": "maestro",
}


@pytest.fixture(scope="module")
def model(biased, tmp_path_factory):
    """Rows in another order than the keys, and one row with no key."""
    made = spacy.blank("en")
    data = np.vstack([matrix(biased)[::-1], np.ones((1, biased.dimensions), np.float32)])
    made.vocab.vectors = Vectors(strings=made.vocab.strings, data=data)
    rows = {token: row for row, token in reversed(list(enumerate(reversed(biased.tokens))))}
    for key, row in (rows | {key: rows[word] for key, word in FURTHER_KEYS.items()}).items():
        made.vocab.vectors.add(made.vocab.strings.add(key), row=row)
    path = tmp_path_factory.mktemp("spacy") / "model"
    made.to_disk(path)
    return path


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_every_key_is_found_and_the_core_holds_each_row_once(model, biased):
    loaded = unslant.load(model)
    assert loaded.tokens == [*biased.tokens, *FURTHER_KEYS]
    row = loaded.vocabulary().find("PERSON", "exact")
    np.testing.assert_array_equal(loaded.rows([row])[0], vector(biased, "forest"))
    assert core_rows(loaded.vocabulary(), 0).tolist() == list(range(len(biased)))


def test_converting_to_the_same_format_gives_the_same_folder(model, tmp_path):
    unslant.convert(model, tmp_path / "copy")
    assert contents(tmp_path / "copy") == contents(model)


def test_spacy_loads_the_debiased_model(model, biased, tmp_path):
    result = unslant.debias(model, tmp_path / "out", method="hard", protect=["mine"])
    vocab = spacy.load(tmp_path / "out").vocab
    she, he = (vocab[word].vector / vocab[word].vector_norm for word in ("she", "he"))
    lean = vocab["dressmaker"].vector @ (she - he)
    assert abs(lean) < 1e-5 < abs(vector(biased, "dressmaker")[GENDER])
    np.testing.assert_allclose(vocab["sHe"].vector, vector(result.embedding, "she"), atol=1e-6)
    assert not np.allclose(vocab["she"].vector, vector(biased, "she"))
    np.testing.assert_array_equal(vocab["maestro"].vector, vector(biased, "maestro"))
    assert (vocab.vectors.data[-1] == 1).all()


def test_a_saved_patch_places_every_key_that_shares_a_row(model, tmp_path):
    loaded = unslant.load(model)
    direction = np.eye(1, loaded.dimensions)
    patch = Sample(loaded, Settings()).patch(np.array([loaded.tokens.index("she")]), direction)
    unslant.Transform((patch,), space=Space.of(loaded, "en")).save(tmp_path / "patch")
    rows = unslant.Transform.load(tmp_path / "patch").apply(loaded.tokens, matrix(loaded))
    placed = np.flatnonzero((rows != matrix(loaded)).any(axis=1))
    assert [loaded.tokens[row] for row in placed] == ["she", "SHE", "sHe"]
    assert not rows[placed, 1:].any()


def test_a_protected_word_keeps_the_row_that_it_shares_with_a_name(model, tmp_path):
    loaded = unslant.load(model)
    name = np.array([loaded.tokens.index("maestro")])
    patch = Sample(loaded, Settings()).patch(name, np.eye(1, loaded.dimensions))
    for protect, changed in ((frozenset(), 2), (frozenset({"mine"}), 0)):
        transform = unslant.Transform((Blend((patch,), protect=protect),))
        assert (
            write_like(loaded, Transformed(loaded, transform), tmp_path / f"{changed}") == changed
        )


def test_a_placed_key_wins_over_a_spared_key_of_another_word(model, tmp_path, monkeypatch):
    original = unslant.load(model)
    rows = matrix(original)
    rows[original.tokens.index("maestro")] = 1
    changed = Embedding.from_array(original.tokens, rows)
    assert write_like(original, changed, tmp_path / "spared") == 0
    monkeypatch.setattr(type(changed), "placed", {"maestro"})
    assert write_like(original, changed, tmp_path / "placed") == 2
    assert (vector(unslant.load(tmp_path / "placed"), "mine") == 1).all()


def test_spacy_loads_a_model_made_from_another_format(biased, tmp_path):
    unslant.convert(biased, tmp_path / "new", format="spacy")
    (word,) = spacy.load(tmp_path / "new")("dressmaker")
    np.testing.assert_array_equal(word.vector, vector(biased, "dressmaker"))


def test_force_replaces_a_model_but_no_other_folder(cli, model, tmp_path):
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers" / "thesis").write_text("mine")
    assert "is a folder" in cli("convert", model, "-o", "papers", "--force").err
    assert "also an input" in cli("convert", model, "-o", model, "--force").err
    assert "inside it" in cli("convert", model, "-o", model / "copy").err
    assert cli("convert", model, "-o", "out", "--limit", 3).code == 0
    assert "--force" in cli("convert", model, "-o", "out").err
    assert cli("convert", model, "-o", "out", "--force").code == 0
    assert contents(tmp_path / "out") == contents(model)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "papers"]


def test_run_writes_a_folder_and_can_do_so_again(cli, biased, tmp_path):
    unslant.convert(biased, tmp_path / "model", format="spacy", limit=30)
    for _ in range(2):
        assert cli("run", "model", "--method", "hard", "--force").code == 0
    assert (tmp_path / "unslant-out" / "debiased" / "config.cfg").exists()


def test_a_model_with_no_vectors_or_damaged_keys_is_refused(tmp_path):
    spacy.blank("en").to_disk(tmp_path / "small")
    with pytest.raises(UnslantError, match="no word vectors"):
        unslant.load(tmp_path / "small")
    (tmp_path / "small" / "vocab" / "key2row").write_bytes(b"\x85\x01")
    with pytest.raises(UnslantError, match="key2row"):
        unslant.load(tmp_path / "small")
