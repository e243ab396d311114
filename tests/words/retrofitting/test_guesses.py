import pytest

import unslant
from support.planted import SENTIMENT, planted

GRAPH = [("splendid", "scrumptious", 3), ("splendid", "yummy", 1), ("splendid", "unheard")]


@pytest.fixture(scope="module")
def vectors():
    planter = planted()
    planter.add(["scrumptious", "yummy"], SENTIMENT, 1.0)
    planter.add(["splenetic"], SENTIMENT, -1.0)
    for word in ("splendid", "unheard"):
        planter.vectors.pop(word, None)
    return planter.embedding()


def test_a_guess_is_on_request_and_tries_the_graph_before_the_prefix(vectors):
    texts = ["splendid", "yummiest", "xqzt 1234"]
    assert [text.score for text in unslant.sentiment(vectors, texts).texts] == [None] * 3
    by_prefix = unslant.sentiment(vectors, texts, guess=True).texts[0]
    assert by_prefix.score < 0 and by_prefix.guesses[0].by == "prefix"
    result = unslant.sentiment(vectors, texts, graph=GRAPH)
    graph, prefix, nothing = result.texts
    shares = {each.word: each.value for each in graph.guesses[0].words}
    assert graph.score > 0 and shares == {"scrumptious": 0.75, "yummy": 0.25}
    assert prefix.score == pytest.approx(unslant.sentiment(vectors, "yummy").texts[0].score)
    assert (nothing.score, nothing.unknown, nothing.guesses) == (None, ("xqzt", "1234"), ())
    assert result.to_frame()["guessed"].to_list() == [1, 1, 0]


def test_the_command_marks_guesses(vectors, cli, tmp_path):
    unslant.convert(vectors, "v.txt")
    shown = cli("sentiment", "v.txt", "yummy yummiest", "--guess").out
    assert "yummiest? +" in shown and "yummy +" in shown and "start like it: yummy" in shown
    cli("sentiment", "v.txt", "yummy yummiest", "--guess", "-o", "s.csv")
    assert (tmp_path / "s.csv").read_text("utf-8-sig").endswith(',"yummiest"\n')


def test_word_explains_a_guess_before_and_after(vectors, cli):
    unslant.convert(vectors, "v.txt")
    halved = unslant.debias(vectors, "half.txt", method="hard", strength=0.5).embedding
    with pytest.raises(unslant.UnslantError, match="no vector"):
        unslant.word(vectors, "matron2", after=halved, guess=True)
    graph = [("matron2", "beautician")]
    guessed, known = unslant.word(vectors, graph[0], after=halved, graph=graph).words
    assert (guessed.word, guessed.guess.by, known.guess) == ("matron2", "graph", None)
    assert guessed.before.lean == known.before.lean > guessed.after.lean == known.after.lean
    shown = cli("word", "v.txt", "beauticians", "--guess", "--after", "half.txt").out
    assert "beauticians?" in shown and "are a guess" in shown
