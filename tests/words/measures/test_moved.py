"""Damage among the words that moved, and how the verdict tells the cost."""

import numpy as np
import pytest

import unslant
from support.planted import matrix, planted
from unslant import Embedding
from unslant.core.linalg import unit
from unslant.lexicon.builtin import builtin_spec
from unslant.lexicon.people import people_names
from unslant.report import wording
from unslant.report.card import model_card
from unslant.report.treatment import damage_clause
from unslant.words.measures import moved
from unslant.words.measures.subject import Subject

NAMES = [
    name for names in builtin_spec("names").lists["test_names"].sets.values() for name in names
]


def audit_of(change):
    before, after = planted(), planted()
    for planter in (before, after):
        planter.add(["darwin"])
        planter.vectors["evolution"] = planter.vectors["darwin"] + 0.5 * planter.noise()
    change(after)
    return unslant.audit(before.embedding(), after=after.embedding(), bias="names", exhibits=False)


def lump_of_names(planter):
    centre = planter.noise()
    for name in {"darwin", *NAMES} & planter.vectors.keys():
        planter.vectors[name] = centre + 0.1 * planter.vectors[name]


def test_names_that_became_one_vector_are_not_fit_to_use_although_their_gap_closed():
    audit = audit_of(lump_of_names)
    assert audit.after["names.worst_sentiment_gap"].verdict == "small"
    harms = {"merged_words", "collapse", "name_cosine_rise", "name_neighbours_kept"}
    assert audit.fit_to_use is False and {f"damage.{name}" for name in harms} <= set(audit.harms)
    (lost,) = (each for each in audit.damage if each.measure == "nearest_word_lost")
    assert lost.id in audit.harms
    verdict = wording.overall(audit)
    assert verdict.startswith("Not fit to use unless you accept this harm: about 280 words became")
    card = model_card(audit, "model2vec", None, {}, None)
    assert card.index("nearly one with another") < card.index("## Source")


def test_a_name_that_lost_the_word_that_it_is_known_for_is_named():
    audit = audit_of(lambda planter: planter.vectors.update(darwin=planter.noise()))
    assert "lost their nearest word (darwin/evolution, 0." in wording.overall(audit)


def test_a_copy_that_is_fit_to_use_still_gives_its_largest_cost():
    def blur(planter):
        for name in sorted(set(NAMES) & planter.vectors.keys()):
            planter.vectors[name] += 0.04 * planter.noise()

    audit = audit_of(blur)
    (kept,) = (each for each in audit.damage if each.measure == "moved_neighbours_kept")
    assert audit.fit_to_use and 90 < kept.value < 100
    cost = (
        f"The largest cost: the words that moved kept {kept.value:.0f}% of their nearest neighbours"
    )
    assert f"{cost}, where the limit is 70%." in wording.overall(audit)


def survey_of(was, now):
    tokens = [f"w{n}" for n in range(len(was))]
    sides = (Subject(Embedding.from_array(tokens, rows)) for rows in (was, now))
    return moved.Survey(*sides, every_row=True)


def test_a_small_lump_is_found_among_many_rows_that_all_moved():
    random = np.random.default_rng(0)
    was = random.normal(size=(80_000, 24))
    now = was + random.normal(0, 0.02, was.shape)
    now[-60:] = 1 + 0.05 * was[-60:]
    survey = survey_of(was, now)
    merged = moved.merged_words(survey)
    assert len(survey.rows) < 41_000 and merged.coverage.total == 80_000
    assert merged.value == pytest.approx(100 * 60 / merged.coverage.found)
    assert moved.moved_neighbours_kept(survey).value > 90


def test_the_moved_words_neighbours_equal_a_full_sort():
    random = np.random.default_rng(0)
    was = random.normal(size=(300, 8))
    now = np.vstack([was[:100] + random.normal(0, 0.8, (100, 8)), was[100:]])
    first, second = (unit(rows)[:100] @ unit(rows).T for rows in (was, now))
    old, new = (np.argsort(-cosines, axis=1)[:, 1:11] for cosines in (first, second))
    kept = [10 * len(set(a) & set(b)) for a, b in zip(old, new, strict=True)]
    lost = [a[0] not in new[n] and (first - second)[n, a[0]] > 0.15 for n, a in enumerate(old)]
    survey = survey_of(was, now)
    assert moved.moved_neighbours_kept(survey).value == pytest.approx(np.mean(kept))
    assert moved.nearest_word_lost(survey).value == pytest.approx(sum(lost)) and sum(lost) > 10


def test_words_that_were_always_one_vector_did_not_merge(biased):
    was = np.repeat(matrix(biased)[:100], 2, axis=0)
    assert moved.merged_words(survey_of(was, was + 0.01)).value == 0


def test_the_commonest_names_are_not_hidden_among_rare_ones():
    surnames = people_names().filter(part="surname", country="US")["name"]
    words = [*surnames[:200], *surnames[5000:7000], "the", "of"]
    rows, others = np.random.default_rng(0).standard_normal((2, len(words), 16))
    changed = np.vstack([others[:200], rows[200:]])
    before, after = (unslant.Embedding.from_array(words, each) for each in (rows, changed))
    audit = unslant.audit(before, after=after, bias="names", exhibits=False)
    damage = {each.measure: each for each in audit.damage}
    common = damage["common_name_neighbours_kept"]
    assert damage["name_neighbours_kept"].value > 70 and common.value < 5
    assert {common.id, "damage.common_name_circle_kept"} <= set(audit.harms)
    assert "the commonest names kept" in damage_clause(common)
    was, now = (unit(each[:-2]) @ unit(each[:-2]).T for each in (rows, changed))
    assert damage["name_cosine_change"].value == pytest.approx(abs(now - was).max(), abs=1e-3)
