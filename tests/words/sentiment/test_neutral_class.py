import json

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import unslant
from support.planted import SENTIMENT, Planter

LEXICON = {
    label: [f"{label}{n}" for n in range(60)] for label in ("positive", "negative", "neutral")
}
UNSEEN = [f"word{n}" for n in range(41)]


@pytest.fixture(scope="module")
def vectors():
    """The neutral words lie between the others, where no single boundary could fence them in."""
    planter = Planter()
    for words, amount in zip(LEXICON.values(), (2, -2, 0), strict=True):
        planter.add(words, SENTIMENT, amount)
    for word, amount in zip(UNSEEN, np.linspace(-2, 2, len(UNSEEN)), strict=True):
        planter.add([word], SENTIMENT, amount)
    return planter.embedding()


def scores(vectors, **options):
    return [text.score for text in unslant.sentiment(vectors, UNSEEN, **options).texts]


def test_it_is_a_three_class_classifier_whose_neutral_words_score_zero(vectors):
    rows = vectors.directions(range(len(vectors)))
    model = LogisticRegression(C=2).fit(rows[:180], np.repeat([1, -1, 0], 60))
    expected = model.predict(rows[180:])
    assert set(expected) == {-1, 0, 1}
    assert np.sign(scores(vectors, lexicon=LEXICON)).tolist() == expected.tolist()
    result = unslant.sentiment(vectors, "word1", lexicon=LEXICON)
    assert result.has_neutral_class and result.accuracy.coverage.found == 180
    assert result.accuracy.value > 95


def test_numbers_may_label_it_and_it_is_saved_in_its_own_format(vectors, tmp_path):
    labelled = zip(LEXICON.values(), (1, -1, 0), strict=True)
    rows = [f"{word},{label}\n" for words, label in labelled for word in words]
    (tmp_path / "l.csv").write_text("word,label\n" + "".join(rows))
    saved = tmp_path / "c.json"
    expected = scores(vectors, lexicon=LEXICON)
    assert scores(vectors, lexicon=tmp_path / "l.csv", save=saved) == expected
    assert scores(vectors, load=saved) == expected
    assert json.loads(saved.read_text())["format"] == 2


def test_too_few_neutral_words_are_named(vectors):
    with pytest.raises(unslant.UnslantError, match="1 of the 1 neutral words"):
        scores(vectors, lexicon=LEXICON | {"neutral": ["neutral1"]})
