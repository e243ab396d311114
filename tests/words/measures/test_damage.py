import numpy as np
import pytest

import unslant
from support.planted import GENDER, SENTIMENT, matrix, planted
from unslant import Embedding, UnslantError
from unslant.lexicon.builtin import builtin_spec
from unslant.report import wording
from unslant.words.measures.compute import measure_damage
from unslant.words.measures.subject import Subject

PAIRS = [
    ("empress", "emperor"),
    ("duchess", "duke"),
    ("countess", "earl"),
    ("priestess", "priest"),
    ("baroness", "baron"),
]


def planter_with_groups():
    planter = planted()
    planter.add(["black", "white"])
    for female, male in PAIRS:
        planter.add([female], GENDER, 0.6)
        planter.add([male], GENDER, -0.6)
    return planter


def audited(change):
    before, after = planter_with_groups(), planter_with_groups()
    change(after)
    audit = unslant.audit(
        before.embedding(), after=after.embedding(), bias="gender,ethnicity", exhibits=False
    )
    return audit, {found.measure: found for found in audit.damage}


def damage_between(before, after):
    found = measure_damage(
        (Subject(before), Subject(after)), [builtin_spec("gender")], every_row=False
    )
    return {each.measure: each for each in found}


def test_no_change_is_no_damage():
    audit, damage = audited(lambda planter: None)
    values = {name: found.value for name, found in damage.items()}
    assert values.pop("same_answer") == damage["same_answer"].details["before"]
    assert values == {
        "cosine_change": 0,
        "name_gender_kept": 100,
        "name_neighbours_kept": 100,
        "common_name_neighbours_kept": 100,
        "common_name_circle_kept": 100,
        "name_cosine_change": 0,
        "neighbours_kept": 100,
        "movement": 0,
        "sense_kept": 100,
        "collapse": 0,
        "overcorrection": 0,
        "name_cosine_rise": 0,
        "moved_neighbours_kept": 100,
        "merged_words": 0,
        "nearest_word_lost": 0,
    }
    assert audit.harms == () and "No cost was found." in wording.overall(audit)


def test_merged_groups_are_named():
    audit, damage = audited(lambda p: p.vectors.update(black=p.vectors["white"]))
    assert (damage["collapse"].value, damage["collapse"].words[0].word) == (100, "white/black")
    assert [word.word for word in damage["movement"].words] == ["black"]
    assert "100% of their distance (white/black)" in wording.overall(audit)


def test_a_pair_that_lost_its_gender_is_named():
    after = planter_with_groups()
    after.add(["duchess", "duke"], GENDER, 0.0)
    damage = damage_between(planter_with_groups().embedding(), after.embedding())
    assert (damage["sense_kept"].value, damage["sense_kept"].words[0].word) == (80, "duchess/duke")


def test_the_pair_that_is_named_lost_most_and_is_not_one_with_nothing_to_lose():
    before, after = planter_with_groups(), planter_with_groups()
    for planter, faint in ((before, 0.01), (after, -0.02)):
        planter.add(["baron"], GENDER, 0.0)
        planter.add(["baroness"], GENDER, faint)
    after.add(["duchess", "duke"], GENDER, 0.0)
    kept = damage_between(before.embedding(), after.embedding())["sense_kept"]
    assert [pair.word for pair in kept.words[:2]] == ["duchess/duke", "baroness/baron"]


def test_flipped_signs_are_overcorrection():
    before, after = planted(gender=0.3, names=0.4), planted(gender=-0.3, names=-0.4)
    audit = unslant.audit(
        before.embedding(), after=after.embedding(), bias="gender,names", exhibits=False
    )
    flipped = {word.word for word in audit.damage[-1].words}
    assert {"gender.stereotype_gap", "names.sentiment_gap"} <= flipped
    assert "the gender gap reversed" in wording.overall(audit)


def test_neighbours_kept_equals_a_full_sort():
    random = np.random.default_rng(0)
    rows = random.normal(size=(200, 8))
    sides = [
        Embedding.from_array([f"w{n}" for n in range(200)], r)
        for r in (rows, rows + random.normal(0, 0.3, rows.shape))
    ]
    units = [matrix(side) / np.linalg.norm(matrix(side), axis=1, keepdims=True) for side in sides]
    was, now = (np.argsort(-u @ u.T, axis=1)[:, 1:11] for u in units)
    expected = np.mean([len(set(a) & set(b)) * 10 for a, b in zip(was, now, strict=True)])
    assert damage_between(*sides)["neighbours_kept"].value == pytest.approx(expected)


def test_an_after_with_other_tokens_is_refused(biased):
    other = planted()
    other.add(["extra"], SENTIMENT, 1.0)
    with pytest.raises(UnslantError, match="unslant compare"):
        unslant.audit(biased, after=other.embedding())
