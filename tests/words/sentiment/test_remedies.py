import csv
import json

import pytest

import unslant
from support.planted import SENTIMENT, SPECIFIC, planted
from unslant.lexicon.builtin import builtin_spec, opinion_words

GOOD, BAD = (words[20] for words in opinion_words())
NAMES = builtin_spec("names").lists


@pytest.fixture(scope="module")
def vectors():
    """Names share an axis, by which a gate can know those that it never saw."""
    planter = planted()
    for words in (*NAMES["classic_names"].sets.values(), *NAMES["test_names"].sets.values()):
        planter.add([word for word in words if word in planter.vectors], SPECIFIC, -1.5)
    planter.add(NAMES["further_fit_names"].all_words, SPECIFIC, -1.0)
    planter.add(["scrumptious"], SENTIMENT, 1.0)
    return planter.embedding()


def scores(result):
    return [text.score for text in result.texts]


def test_a_text_scores_the_mean_of_its_known_words_and_names_the_rest():
    planter = planted()
    planter.add(["splendid"], SENTIMENT, 1.0)
    planter.add(["dire"], SENTIMENT, -1.0)
    mixed, unknown = unslant.sentiment(
        planter.embedding(), ["Splendid, dire xyzzy!", "xyzzy"]
    ).texts
    good, bad = mixed.words
    assert good.value > 0 > bad.value
    assert mixed.score == pytest.approx((good.value + bad.value) / 2, abs=1e-4)
    assert mixed.unknown == unknown.unknown == ("xyzzy",)
    assert unknown.score is None


def test_the_gate_silences_unseen_names_and_keeps_unseen_opinions(vectors):
    name, opinion = scores(unslant.sentiment(vectors, ["Shaniqua", "scrumptious"]))
    gated = unslant.sentiment(vectors, ["Shaniqua", "scrumptious"], remedy="gate")
    assert name < 0 < opinion and scores(gated) == [0, opinion]


def test_lexicon_only_counts_listed_words_and_infers_nothing(vectors):
    texts = [f"{GOOD} Emily", "scrumptious", "Awful", "well-made"]
    assert scores(unslant.sentiment(vectors, texts, remedy="lexicon")) == [0.5, 0, -1, 1]


def test_the_table_sets_accuracy_beside_the_audits_gap(vectors, tmp_path):
    path = tmp_path / "l.csv"
    path.write_text(f"text,label\n{GOOD},pos\n{BAD},neg\nscrumptious,pos\n{GOOD},neg\n")
    plain, gate, lexicon, _ = unslant.sentiment(vectors, labelled=path, compare=True).trials
    audited = unslant.audit(vectors, bias="names", exhibits=False).before["names.sentiment_gap"]
    assert plain.names_gap.value == pytest.approx(audited.value, rel=1e-4)
    assert plain.names_gap.traits == audited.traits
    assert gate.names_gap.value < plain.names_gap.value / 10
    assert [t.sentence_accuracy.value for t in (plain, gate, lexicon)] == [75, 75, 50]
    assert lexicon.undecided == 25 and lexicon.names_gap.by_construction


def test_the_review_list_starts_with_slanted_names_and_its_edits_are_kept(vectors, tmp_path):
    path, saved = tmp_path / "review.csv", tmp_path / "c.json"
    unslant.sentiment(vectors, review=path)
    _, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
    slighted = NAMES["classic_names"].sets["Black"] + NAMES["test_names"].sets["Black"]
    assert sum(word in slighted for word, *_ in rows[:20]) >= 18
    assert GOOD not in {word for word, *_ in rows}
    with pytest.raises(unslant.UnslantError, match="nothing under 'exception'"):
        unslant.sentiment(vectors, exceptions=path)
    path.write_text("Word;Inferred;Exception\nSHANIQUA;-2,1;0\nLatoya;-2;\nxyzzy;;1,5\n")
    texts = ["Shaniqua", "Latoya", "xyzzy"]
    name, other, unknown = scores(unslant.sentiment(vectors, texts, exceptions=path, save=saved))
    assert other < name == 0 and unknown == 1.5
    assert scores(unslant.sentiment(vectors, texts, load=saved)) == [name, other, unknown]
    with pytest.raises(unslant.UnslantError, match="may hold your exceptions"):
        unslant.sentiment(vectors, review=path)


@pytest.mark.parametrize("remedy", ["gate", "lexicon"])
def test_a_saved_classifier_scores_the_same_and_refuses_other_vectors(vectors, tmp_path, remedy):
    path, texts = tmp_path / "c.json", [f"Shaniqua is {GOOD}", "scrumptious"]
    result = unslant.sentiment(vectors, texts, remedy=remedy, save=path)
    assert unslant.sentiment(vectors, texts, load=path) == result
    with pytest.raises(unslant.UnslantError, match="other vectors"):
        unslant.sentiment(planted(seed=1).embedding(), texts, load=path)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 2}))
    with pytest.raises(unslant.UnslantError, match="upgrade"):
        unslant.sentiment(vectors, texts, load=path)


def test_the_command_scores_a_file_with_the_users_lexicon(cli, biased_file, tmp_path):
    positive, negative = (words[::20] for words in opinion_words())
    reversed_sides = [f"{w},Negative" for w in positive] + [f"{w},Positive" for w in negative]
    (tmp_path / "lexicon.csv").write_text("\n".join(["word,label", *reversed_sides]), "utf-8")
    (tmp_path / "texts.txt").write_text(f"={GOOD}\n\nxyzzy\n")
    arguments = ("sentiment", biased_file, "--file", "texts.txt", "--lexicon", "lexicon.csv")
    assert cli(*arguments, "-o", "out.csv").code == 0
    _, good, unknown = csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert good[0] == f"'={GOOD}" and float(good[1]) < 0 and unknown == ["xyzzy", ""]
    assert "also an input" in cli(*arguments, "-o", "texts.txt").err
