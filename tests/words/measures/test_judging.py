"""Paired changes, and the harms that make a copy of word vectors unfit."""

import numpy as np
import pytest

import unslant
from support.planted import GENDER, SENTIMENT, planted
from unslant.lexicon.builtin import builtin_spec, caliskan_tests, opinion_words
from unslant.report import summary, wording


@pytest.mark.parametrize("size", ["nmaes=0.2", "0", "big"])
def test_a_bad_size_is_refused_before_any_work(cli, size):
    outcome = cli("audit", "absent.txt", "--matters", size)
    assert outcome.code == 1 and "--matters" in outcome.err


def test_a_few_stray_words_do_not_stand_for_a_kind():
    planter = planted()
    nationality = builtin_spec("nationality")
    for word in nationality.words_in("test") | nationality.words_in("reference"):
        planter.vectors.pop(word, None)
    planter.add(["white", "china", "turkey"], SENTIMENT, -0.9)
    planter.add(nationality.select("attributes", "test")[0].words, SENTIMENT, -0.9)
    audit = unslant.audit(planter.embedding(), bias="nationality", exhibits=False)
    measured = [m for m in audit.before.measurements if m.kind == "nationality"]
    assert measured and all(m.reason for m in measured)
    assert wording.overall(audit) == "There are too few words to tell whether bias is present."


def test_a_reversed_weat_makes_the_copy_unfit_although_the_headline_fell():
    test, sides = caliskan_tests()[7], []
    for gender, lean in ((0.3, 0.1), (0.0, -0.3)):
        planter = planted(gender=gender)
        for words, along in (("a", -0.8), ("b", 0.8), ("x", -lean), ("y", lean)):
            planter.add(test[words], GENDER, along)
        sides.append(planter.embedding())
    audit = unslant.audit(sides[0], after=sides[1], bias="gender", exhibits=False)
    assert audit.after["gender.stereotype_gap"].change.verdict == "smaller"
    assert audit.after["weat.8"].change.verdict == "reversed"
    assert "weat.8" in audit.harms and audit.fit_to_use is False
    assert "WEAT 8 (science or arts" in wording.overall(audit)


def test_an_audit_and_a_comparison_name_the_same_losses(biased):
    planter = planted()
    for word in np.concatenate(opinion_words())[::3]:
        if word in planter.vectors:
            planter.vectors[word][SENTIMENT] = 0
    copy = planter.embedding()
    audit = unslant.audit(biased, after=copy, bias="names", exhibits=False)
    compared = summary.rows_between(unslant.compare(biased, copy, bias="names"), 1)
    quality = [row for row in compared if row.before.kind == "quality"]
    assert [row.change for row in quality] == [audit.after[r.before.id].change for r in quality]
    assert "quality.sentiment_accuracy" in audit.harms
    assert "Sentiment accuracy by" in wording.losses_sentence(compared)


def test_no_test_is_counted_twice(small_minilm):
    audit = unslant.audit(small_minilm, bias="gender,names", exhibits=False)
    counted = {test.id for test in summary.further_tests(summary.rows_of(audit))}
    assert {"names.conceptnet_excess", "names.sentiment_gap", "gender.conceptnet_scale"} <= counted
    assert counted.isdisjoint({"names.conceptnet_scale", "names.sentiment_f", "gender.weat"})
