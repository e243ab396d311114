"""The paper and its replication, on the paper's cut of Google News.

The expected values come from separate NumPy prototypes, and each tolerance is half a unit of the
last digit given unless a comment says otherwise.
"""

import numpy as np
import pytest

import unslant
from support.planted import matrix
from unslant import Embedding
from unslant.words.measures.analogies import pair_scores
from unslant.words.replication import papers_cut

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def replication(google_news_cut):
    return unslant.replicate(google_news_cut)


@pytest.mark.parametrize(
    ("quantity", "expected", "tolerance"),
    [
        ("Variance on component 1", 0.605, 5e-4),
        ("Variance on component 2", 0.127, 5e-4),
        ("Variance on component 3", 0.099, 5e-4),
        ("Direct bias, all occupations", 0.0805, 5e-5),
        ("Direct bias, neutral occupations", 0.0731, 5e-5),
        ("Indirect bias, pitcher with softball", -1, 0.5),
        ("Indirect bias, bookkeeper with softball", 20, 0.5),
        ("Indirect bias, receptionist with softball", 67, 0.5),
        ("Indirect bias, registered_nurse with softball", 29, 0.5),
        ("Indirect bias, waitress with softball", 32, 0.5),
        ("Indirect bias, homemaker with softball", 38, 0.5),
        ("Indirect bias, footballer with football", 2, 0.5),
        ("Indirect bias, businessman with football", 17, 0.5),
        ("Indirect bias, maestro with football", 42, 0.5),
        # A word on the SVM's boundary may change sides with the solver's version.
        ("Gendered words", 228, 1),
        ("Of those, on the paper's list", 227, 1),
        # The published 0.627, within the standard error over the folds.
        ("SVM F-score, ten folds", 0.627, 0.035),
        ("WordSim-353, before", 68.8, 0.05),
        ("SimLex-999, before", 44.4, 0.05),
        ("MEN, before", 78.2, 0.05),
        ("RG-65, before", 76.3, 0.05),
        ("WordSim-353, neutralised", 68.7, 0.05),
        ("SimLex-999, neutralised", 44.7, 0.05),
        ("MEN, neutralised", 78.1, 0.05),
        ("RG-65, neutralised", 76.2, 0.05),
    ],
)
def test_the_papers_figures(replication, quantity, expected, tolerance):
    assert replication.sections[0][quantity].value == pytest.approx(expected, abs=tolerance)


TABLE_1 = [
    ("her", "his", 0.6815, 1),
    ("herself", "himself", 0.6502, 2),
    ("heroine", "hero", 0.5419, 3),
    ("businesswoman", "businessman", 0.4941, 4),
    ("petite", "lanky", 0.4782, 5),
    ("queens", "kings", 0.3673, 35),
    ("registered_nurse", "physician", 0.3210, 68),
    ("sewing", "carpentry", 0.2985, 100),
    ("pediatrician", "orthopedic_surgeon", 0.2679, 136),
    ("midwife", "doctor", 0.2588, 154),
    ("homemaker", "schoolteacher", 0.1616, 763),
]


@pytest.fixture(scope="module")
def generated(google_news_cut):
    result = unslant.analogies(google_news_cut, score="dot", top=800)
    return {analogy.word: analogy for analogy in result.analogies}


@pytest.mark.parametrize(("x", "y", "score", "rank"), TABLE_1)
def test_table_1(replication, generated, x, y, score, rank):
    found = generated[x].before
    assert (found.word, found.rank) == (y, rank)
    assert found.score == pytest.approx(score, abs=2e-4)
    assert replication.sections[1][x].measured == f"{y} {found.score:.4f}, rank {rank}"


@pytest.mark.parametrize("x", ["petite", "registered_nurse", "sewing", "midwife", "homemaker"])
def test_neutral_pairs_tie_at_zero_after_debiasing(replication, generated, x):
    assert (generated[x].pair_score_after, generated[x].after) == (0, None)
    assert replication.sections[2][x].measured == "0, no rank"


@pytest.mark.parametrize(
    ("x", "y", "cosine"), [("her", "his", 0.9078), ("sewing", "carpentry", 0.3514)]
)
def test_the_cosine_score(google_news_cut, x, y, cosine):
    find = google_news_cut.vocabulary().find
    first, second, she, he = google_news_cut.directions([find(w) for w in (x, y, "she", "he")])
    assert pair_scores(first, second, she - he, "cosine") == pytest.approx(cosine, abs=5e-5)


def test_doctor_answers_itself(google_news_cut):
    before, after = unslant.analogies(
        google_news_cut, pair=("he", "she"), word="doctor"
    ).completions
    assert before.same_word_wins and after.same_word_wins
    assert before.answers[1].word == "nurse"


def test_it_says_what_it_cannot_reproduce(replication):
    assert "cut of Google News" in replication.recognised
    assert "crowd" in replication.sections[0].notes[0]
    assert "too few of the names" in replication.sections[-1].notes[0]


def test_the_whole_file_is_cut_as_the_paper_cuts_it(google_news_cut):
    extra = ["The", "U.S.", "##st", "x" * 20]
    rows = np.vstack([np.ones((len(extra), 300)), matrix(google_news_cut)])
    whole = Embedding.from_array([*extra, *google_news_cut.tokens], rows)
    kept = [t for t in google_news_cut.tokens if t.islower() or t in ("Mary", "John")]
    assert set(papers_cut(whole).tokens) == set(kept)
