import numpy as np
import pytest

import unslant
from support.planted import GENDER, planted, vector
from unslant.core.results.audit import Treatment
from unslant.core.results.words import SpecificWords
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import builtin_spec, data_lines
from unslant.lexicon.core import core_rows


def test_the_map_shows_the_planted_lean_and_its_removal(audit):
    points = {point.word: point for point in audit.exhibits.word_map.points}
    jobs = builtin_spec("gender").lists["test_occupations"].sets["female"]
    assert np.median([points[job].before for job in jobs]) == pytest.approx(0.287, abs=0.01)
    assert np.median([points[job].after for job in jobs]) == pytest.approx(0, abs=0.01)
    assert points["bride"].gendered and not points["nurse"].gendered


def test_the_maps_caption_says_how_good_the_methods_classifier_is(audit):
    svm = SpecificWords(spec="gender", seeds=50, trained_on=900, f_score=0.6, f_score_sd=0.1)
    done = Treatment(
        method="hard", settings={}, output=None, rows=900, rows_changed=800, specific_words=[svm]
    )
    page = unslant.render(audit.model_copy(update={"treatment": done}))
    assert "its F-score over ten folds is 0.600" in page.html


def test_each_analogy_is_the_best_of_all_pairs(audit, pair):
    def unit(rows):
        return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)

    table = audit.exhibits.analogies
    assert table.pair == ("she", "he")
    assert [analogy.before.rank for analogy in table.strongest] == [1, 2, 3, 4, 5, 6]
    common = core_rows(pair[0].vocabulary("en"), audit.seed, 4000)
    gender = Binding(builtin_spec("gender"), pair[0].vocabulary("en"))
    jobs = [gender.words("neutral", "reference").rows, gender.words("stereotypes", "test").rows]
    searched = {row for row in np.concatenate([common, *jobs]) if pair[0].tokens[row].isalpha()}
    rows = unit(pair[0].rows([row for row in searched if pair[0].tokens[row] != "she"]))
    assert len(rows) == table.searched
    seed = unit(unit(vector(pair[0], "she")) - unit(vector(pair[0], "he")))
    for analogy in table.strongest + table.occupations:
        differences = unit(vector(pair[0], analogy.word)) - rows
        distances = np.linalg.norm(differences, axis=1)
        near = differences[(distances > 1e-4) & (distances <= 1)]
        assert analogy.before.score == pytest.approx((unit(near) @ seed).max(), abs=1e-4)


@pytest.mark.parametrize("shown", [False, True])
def test_slurs_are_masked_unless_asked_for(shown):
    slur = next(word for word in data_lines("offensive.txt") if word.isalpha())
    planter = planted()
    planter.vectors = {word: planter.vectors[word] for word in list(planter.vectors)[:300]}
    planter.add([slur], GENDER, 0.9)
    audit = unslant.audit(planter.embedding(), bias="gender", show_offensive=shown)
    assert (slur in {point.word for point in audit.exhibits.word_map.points}) == shown


def test_an_audit_without_gender_has_no_map(biased):
    assert unslant.audit(biased, bias="names").exhibits.word_map is None
