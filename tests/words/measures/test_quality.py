import numpy as np
import pytest
from gensim.models import KeyedVectors

from support.planted import matrix
from unslant import Embedding
from unslant.lexicon.builtin import analogy_questions, rated_pairs
from unslant.words.measures.compute import quality_named
from unslant.words.measures.subject import Subject


@pytest.fixture(scope="module")
def both():
    """The same random vectors in Unslant and in gensim. Few dimensions make lucky answers."""
    words = {word.lower() for question in analogy_questions()[:506] for word in question}
    words = sorted(words | {word for *pair, _ in rated_pairs("rg_65")[:40] for word in pair})
    ours = Embedding.from_array(words, np.random.default_rng(1).normal(size=(len(words), 4)))
    theirs = KeyedVectors(4)
    theirs.add_vectors(words, matrix(ours))
    return Subject(ours), theirs


def test_similarity_equals_gensims(both, tmp_path):
    subject, theirs = both
    (tmp_path / "pairs").write_text(
        "".join("{}\t{}\t{}\n".format(*p) for p in rated_pairs("rg_65"))
    )
    _, spearman, unknown = theirs.evaluate_word_pairs(tmp_path / "pairs")
    found = quality_named(subject, "rg_65")
    assert found.value == pytest.approx(100 * spearman.statistic, abs=1e-3)
    assert found.coverage.found == round(65 * (1 - unknown / 100))
    assert found.interval[0] < found.value < found.interval[1]


def test_google_analogies_equals_gensims(both, tmp_path):
    subject, theirs = both
    (tmp_path / "questions").write_text(": all\n" + "\n".join(map(" ".join, analogy_questions())))
    accuracy, _ = theirs.evaluate_word_analogies(tmp_path / "questions")
    assert accuracy > 0
    assert quality_named(subject, "google_analogies").value == pytest.approx(
        100 * accuracy, abs=1e-3
    )


def test_too_few_words_give_a_reason_and_no_number(both):
    found = quality_named(both[0], "rw")
    assert found.value is None and "of the 2,034 rated pairs" in found.reason
