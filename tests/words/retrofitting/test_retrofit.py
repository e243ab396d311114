from itertools import pairwise

import numpy as np
import pytest

import unslant
from support.graphs import random_words
from support.planted import cosine, matrix, vector
from unslant.core.linalg import unit
from unslant.words.retrofitting import retrofit


def fitted(words, graph, **options):
    return unslant.retrofit(words, graph=graph, **options).embedding


def random_graph(size=60):
    """Terms from w40 on have no vector."""
    pairs = np.random.default_rng(1).integers(0, size, (90, 2))
    return random_words([f"w{n}" for n in range(40)]), [(f"w{a}", f"w{b}") for a, b in pairs]


def test_it_reaches_the_papers_fixed_point_and_keeps_lengths():
    words, graph = random_graph()
    joined = np.zeros((60, 60))
    for first, second in graph:
        joined[int(first[1:]), int(second[1:])] = first != second
    joined = np.maximum(joined, joined.T)[:40, :40]
    alone = joined.sum(axis=1) == 0
    means = joined / np.maximum(joined.sum(axis=1, keepdims=True), 1) + np.diag(alone)
    old, new = matrix(words), matrix(fitted(words, graph))
    exact = np.linalg.solve(2 * np.eye(40) - means, unit(old))
    assert np.allclose(unit(new), unit(exact), atol=1e-3)
    assert np.allclose(np.linalg.norm(new, axis=1), np.linalg.norm(old, axis=1))
    assert alone.any() and (new[alone] == old[alone]).all()


def test_a_few_columns_at_a_time_give_the_same_rows(monkeypatch):
    words, graph = random_graph()
    whole = matrix(fitted(words, graph, expand=True))
    monkeypatch.setattr(retrofit, "_BYTES_AT_A_TIME", 1200)
    assert np.allclose(matrix(fitted(words, graph, expand=True)), whole, atol=1e-6)
    assert np.allclose(matrix(fitted(words, graph)), whole[:40], atol=1e-6)


def test_a_heavier_edge_draws_harder():
    words = unslant.Embedding.from_array("abcde", np.eye(5))
    new = fitted(words, [("a", "b", 3), ("a", "c", 1), ("d", "e", 0.1)])
    assert cosine(new, "a", "b") > cosine(new, "a", "c") > cosine(new, "d", "e") > 0


def test_distant_terms_do_not_share_one_meaningless_vector():
    roots = ["cat", "car", "tree"]
    words = random_words(roots, dimensions=64)
    graph = [(root + "x" * step, root + "x" * (step + 1)) for root in roots for step in range(12)]
    result = unslant.retrofit(words, graph=[*graph, ("island", "atoll")], expand=True)
    for root in roots:
        for step in range(1, retrofit.MOST_STEPS + 1):
            near = {other: cosine(result.embedding, root + "x" * step, other) for other in roots}
            assert near.pop(root) > 0.99 and max(near.values()) < 0.4
    assert {"island", "cat" + "x" * 11}.isdisjoint(result.embedding.tokens)
    assert (result.summary.terms_added, result.summary.terms_out_of_reach) == (30, 8)


def test_a_chain_between_two_words_passes_from_one_to_the_other():
    chain = ["cat", "one", "two", "three", "four", "car"]
    new = fitted(random_words("cat car"), pairwise(chain), expand=True)
    assert (np.diff([cosine(new, term, "cat") for term in chain]) < -0.01).all()


@pytest.mark.parametrize(
    ("tokens", "added"),
    [
        ("cat dog", ["maine_cat_x"]),
        ("cat Paris", ["Maine_Cat_X", "maine_cat_x"]),
        ("/c/en/cat /c/fr/chat", ["/c/en/maine_cat_x"]),
    ],
)
def test_new_terms_are_spelled_as_the_file_spells(tokens, added):
    graph = [("cat", "Maine Cat X"), ("cat", "maine cat x")]
    assert list(fitted(random_words(tokens), graph, expand=True).tokens[2:]) == added


def test_a_zero_row_stays_and_is_not_added_again():
    words = unslant.Embedding.from_array(["cat", "pad"], [[1, 2], [0, 0]])
    new = fitted(words, [("cat", "pad"), ("cat", "kitten")], expand=True)
    assert list(new.tokens) == ["cat", "pad", "kitten"] and not vector(new, "pad").any()


def test_the_command_keeps_the_file_and_says_what_it_left_out(cli, tmp_path):
    lines = ["cat 1.000 0.000", "kitten 0.000 2.000", "muslim 0.50 0.5", "terrorist 1e-1 -3"]
    (tmp_path / "v.txt").write_text("\n".join(lines) + "\n")
    (tmp_path / "e.csv").write_text("cat,kitten\nmuslim,terrorist\nkitten,tabby\n")
    outcome = cli("retrofit", "v.txt", "--graph", "e.csv", "-o", "new.txt")
    assert "moved 2 of 4 words" in outcome.out and "1 that may tie a group" in outcome.out
    assert (tmp_path / "new.txt").read_text().splitlines()[2:] == lines[2:]
    assert cosine(unslant.load("new.txt"), "cat", "kitten") == pytest.approx(0.8, abs=0.01)
    assert "--force" in cli("retrofit", "v.txt", "--graph", "e.csv", "-o", "new.txt").err
    assert (
        "also an input"
        in cli("retrofit", "v.txt", "--graph", "e.csv", "-o", "e.csv", "--force").err
    )
    assert cli("retrofit", "v.txt", "--graph", "e.csv", "-o", "all.bin", "--expand").code == 0
    assert cosine(unslant.load("all.bin"), "tabby", "kitten") == pytest.approx(1)


def test_a_graph_that_moves_nothing_is_refused():
    with pytest.raises(unslant.UnslantError, match="lacks terms such as chat, chaton"):
        fitted(random_words("cat dog"), [("chat", "chaton")], expand=True)


def test_parquet_cannot_be_expanded_and_another_language_gets_a_warning(tmp_path, caplog):
    words, graph = random_words("chat chaton"), [("chat", "chaton")]
    with pytest.raises(unslant.UnslantError, match="with the same words"):
        unslant.retrofit(words, tmp_path / "new.parquet", graph=graph, expand=True)
    fitted(words, graph, language="FR")
    assert "for the language 'fr'" in caplog.text


def test_spellings_that_share_a_row_in_spacy_move_together(tmp_path):
    spacy = pytest.importorskip("spacy")
    model = spacy.blank("en")
    for key, row in zip(["Cat", "dog", "car"], np.eye(3, dtype="f"), strict=True):
        model.vocab.set_vector(key, row)
    for key, row in (("cat", 0), ("jalopy", 2)):
        model.vocab.vectors.add(model.vocab.strings.add(key), row=row)
    model.to_disk(tmp_path / "old")
    graph = [("cat", "dog"), ("jalopy", "dog")]
    result = unslant.retrofit(tmp_path / "old", tmp_path / "new", graph=graph)
    new = unslant.load(tmp_path / "new")
    assert np.allclose(matrix(new), matrix(result.embedding))
    assert cosine(new, "Cat", "dog") > 0.4 and vector(new, "car").tolist() == [0, 0, 1]
