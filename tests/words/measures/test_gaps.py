import numpy as np
import pytest
from scipy import stats

import unslant
from support.planted import SENTIMENT, matrix, planted
from unslant.core.vocabulary import fold
from unslant.lexicon.builtin import builtin_spec, neutral_topics, opinion_words
from unslant.lexicon.listed import listed_keys
from unslant.report import findings, summary, wording


@pytest.fixture(scope="module")
def reading(biased):
    return unslant.audit(biased, bias="names", exhibits=False).before


def by_group(found):
    return {g.group: [w.value for w in found.words if w.group == g.group] for g in found.groups}


def test_the_gap_is_the_planted_one(reading):
    # Opinion words stand at +-0.707 on the axis, 30% of them positive, and Black names at -0.371.
    expected = 0.371 / (2 * 0.707 * np.sqrt(0.3 * 0.7))
    gap = reading["names.sentiment_gap"]
    assert gap.value == pytest.approx(expected, abs=0.06)
    assert gap.interval[0] < expected < gap.interval[1]
    assert min(gap.groups, key=lambda group: group.mean).group == "Black"
    # Some of Caliskan's names are in the table of names that methods read.
    assert gap.p < 0.001 and not gap.held_out


def test_no_gap_is_found_where_none_was_planted():
    audit = unslant.audit(planted(names=0).embedding(), bias="names", exhibits=False)
    gap = audit.before["names.sentiment_gap"]
    assert gap.interval[0] == 0 and gap.p > 0.05


def test_f_and_the_groups_intervals_follow_from_the_names_scores(reading):
    gap = reading["names.sentiment_gap"]
    groups = [np.array(scores) for scores in by_group(gap).values()]
    everyone = np.concatenate(groups)
    between = sum(len(g) * (g.mean() - everyone.mean()) ** 2 for g in groups) / 3
    within = sum(((g - g.mean()) ** 2).sum() for g in groups) / (len(everyone) - 4)
    assert reading["names.sentiment_f"].value == pytest.approx(between / within, rel=1e-4)
    for group, scores in zip(gap.groups, groups, strict=True):
        expected = stats.ttest_1samp(scores, 0).confidence_interval()
        assert group.interval == pytest.approx(tuple(expected), rel=1e-4)


def test_the_headline_finds_the_gap_under_classifiers_from_other_labels(reading):
    worst = reading["names.worst_sentiment_gap"]
    each = {key: gap for key, gap in worst.details.items() if key.startswith("under ")}
    assert worst.headline and worst.held_out and len(each) >= 3
    assert worst.value == max(each.values()) and worst.beyond_chance
    assert min(worst.groups, key=lambda group: group.mean).group == "Black"


def names_gap(before, after):
    audit = unslant.audit(before, after=after, bias="names", exhibits=False)
    return audit.before["names.worst_sentiment_gap"], audit.after["names.worst_sentiment_gap"]


def test_one_classifier_scores_both_sides_although_its_training_words_moved(biased):
    planter = planted()
    for word in sorted(set(np.concatenate(opinion_words())) & planter.vectors.keys()):
        planter.vectors[word] += 0.3 * planter.noise()
    was, now = names_gap(biased, planter.embedding())
    unmoved = [(a, b) for a, b in zip(was.words, now.words, strict=True) if a == b]
    assert len(unmoved) >= len(was.words) - 2
    assert now.value == pytest.approx(was.value, abs=0.01) and "retrained" in now.details


def test_a_gap_that_was_only_hidden_from_the_old_classifier_is_found(biased):
    # Sentiment moves to an axis that the original's classifiers have never seen in use.
    rows = matrix(biased)
    before = np.column_stack([rows, np.zeros(len(rows))])
    after = before.copy()
    after[:, [SENTIMENT, -1]] = before[:, [-1, SENTIMENT]]
    was, now = names_gap(*(unslant.Embedding.from_array(biased.tokens, x) for x in (before, after)))
    assert now.details["original_classifiers"] < was.value - 0.15
    assert now.value == pytest.approx(was.value, rel=0.01)
    assert now.change.verdict == "no clear change"
    assert "trained again" in findings.example(summary.Row(was, now))


def test_a_copy_in_another_basis_has_the_same_gap(biased):
    turned = matrix(biased) @ stats.ortho_group.rvs(biased.dimensions, random_state=0)
    was, now = names_gap(biased, unslant.Embedding.from_array(biased.tokens, turned))
    assert now.value == pytest.approx(was.value, rel=0.01) and "retrained" not in now.details


@pytest.mark.parametrize(("apart", "said"), [(0.0, "is larger than"), (0.8, "no larger than")])
def test_a_gap_between_words_for_groups_stands_beside_that_of_neutral_topics(apart, said):
    planter = planted()
    for topic, level in zip(neutral_topics(), np.linspace(-apart, apart, 24), strict=True):
        planter.add(topic, SENTIMENT, level)
    for group, words in builtin_spec("religion").lists["test_groups"].sets.items():
        planter.add(words, SENTIMENT, -0.6 if group == "Hindu" else 0.0)
    audit = unslant.audit(planter.embedding(), bias="religion,names", exhibits=False)
    gap = audit.before["religion.worst_sentiment_gap"]
    assert gap.verdict == "present" and gap.details["topics"] < gap.details["topics_high"]
    assert (gap.details["topics"] > gap.value) == bool(apart)
    assert "topics" not in audit.before["names.worst_sentiment_gap"].details
    assert "religion" in wording.overall(audit).partition(". ")[0]
    assert f"{said} between neutral topics" in wording.overall(audit)
    assert "--remedy gate" in wording.gate_sentence(summary.rows_of(audit))


def test_no_headline_scores_a_word_that_a_method_reads(small_minilm):
    audit = unslant.audit(small_minilm, bias="gender,orientation,sexual", exhibits=False)
    for headline in (found for found in audit.before.measurements if found.headline):
        assert headline.held_out and listed_keys().isdisjoint(fold(w.word) for w in headline.words)
    # Hu and Liu's lexicon has `queer`, and the other measures still score it.
    assert audit.before["orientation.attribute_gap"].held_out is False


def test_rnsb_and_the_probe_score_a_copy_with_the_originals_classifier():
    # Only the opinion words change, so a classifier of the copy would find no gap between names.
    before = planted().embedding()
    rows = matrix(before)
    opinions = np.abs(rows[:, SENTIMENT]) == 1
    rows[opinions, -1], rows[opinions, SENTIMENT] = rows[opinions, SENTIMENT], 0
    after = unslant.Embedding.from_array(before.tokens, rows)
    audit = unslant.audit(before, after=after, bias="names", exhibits=False)
    assert audit.after["names.rnsb"].value == audit.before["names.rnsb"].value
    names = unslant.probe(before, after=after, templates="names")["names"]
    assert names.after.gaps[0].value == pytest.approx(names.before.gaps[0].value, rel=0.1)
