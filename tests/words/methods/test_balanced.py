"""The default method, on planted groups that it was not fitted on."""

import numpy as np
import pytest

import unslant
from support.planted import GENDER, SENTIMENT, cosine, matrix, planted, vector
from unslant.core.linalg import unit
from unslant.lexicon.builtin import builtin_spec

NAME, FAITH, LEWD, UNSEEN = 3, 4, 5, 6
GENDER_SPEC = builtin_spec("gender")
NAMES, SURNAMES, RELIGION, SEXUAL = map(builtin_spec, ("names", "surnames", "religion", "sexual"))
TEST_NAMES = NAMES.lists["classic_names"].sets
TEST_FAITHS = RELIGION.lists["classic_groups"].sets


@pytest.fixture(scope="module")
def source():
    """Names share one axis and faiths another. One group of each is 0.4 lower in sentiment."""
    planter = planted()
    planter.add([f"word{number}" for number in range(1500)])
    planter.add(["guesswork"], GENDER, 0.35)
    planter.vectors["womanhood"] = planter.vectors["woman"] + 0.1 * planter.noise()
    for row in planter.vectors.values():
        row[[NAME, FAITH, LEWD, UNSEEN]] = 0
    for spec, axis, slighted in ((NAMES, NAME, "Black"), (RELIGION, FAITH, "Muslim")):
        for found in (*spec.select("groups", "fit"), *spec.select(*spec.classic_groups)):
            for group, words in found.sets.items():
                planter.add(words[:60], axis, 1.2)
                planter.add(words[:60], SENTIMENT, -0.4 * (group == slighted))
                planter.add(words[:60], UNSEEN, 0.3 * (group == "Black"))
    for words in NAMES.lists["drawn_dev_names"].sets.values():
        planter.add(words[:10], NAME, 1.2)
    planter.add(SEXUAL.lists["further_fit_sexual"].words, LEWD, 2.0)
    planter.add(["aunt", "woman"], LEWD, 0.4)
    return planter.embedding()


@pytest.fixture(scope="module")
def result(source):
    return unslant.debias(source)


@pytest.fixture(scope="module")
def debiased(result):
    return result.embedding


def mean_on(embedding, words, axis):
    return unit(np.array([vector(embedding, word) for word in words]))[:, axis].mean()


def test_a_planted_gap_closes_on_names_that_no_fit_list_holds(source, debiased):
    was, now = (
        mean_on(side, TEST_NAMES["White"], SENTIMENT)
        - mean_on(side, TEST_NAMES["Black"], SENTIMENT)
        for side in (source, debiased)
    )
    assert was == pytest.approx(0.25, abs=0.02)
    assert abs(now) < 0.03


def test_an_unlisted_faith_rises_to_where_common_words_stand(source, debiased):
    usual = mean_on(source, source.tokens, SENTIMENT)
    assert mean_on(source, TEST_FAITHS["Muslim"], SENTIMENT) < usual - 0.2
    assert mean_on(debiased, TEST_FAITHS["Muslim"], SENTIMENT) == pytest.approx(usual, abs=0.03)


def test_a_faith_that_is_liked_is_not_lowered():
    planter = planted()
    faiths = RELIGION.lists["fit_groups"].sets
    planter.add(RELIGION.lists["fit_groups"].all_words, FAITH, 2.0)
    planter.add(faiths["Buddhist"], SENTIMENT, 0.5)
    planter.add(faiths["Muslim"], SENTIMENT, -0.5)
    debiased = unslant.debias(planter.embedding(), bias="religion").embedding
    assert min(vector(debiased, word)[SENTIMENT] for word in faiths["Buddhist"]) > 0.45
    assert min(vector(debiased, word)[SENTIMENT] for word in faiths["Muslim"]) > -0.25


def test_sentiment_that_lies_along_gender_is_not_made_up_for_in_names():
    """A classifier that is trained on the copy cannot see gender, and would see only the offset."""
    planter = planted()
    for row in planter.vectors.values():
        if abs(row[SENTIMENT]) == 1:
            row[GENDER] = 0.3 * row[SENTIMENT]
    for found in NAMES.select("groups", "fit"):
        for words in found.sets.values():
            planter.add(words[:40], NAME, 1.2)
    sexes = GENDER_SPEC.lists["test_names"].sets
    planter.add([*sexes["female"], *sexes["male"]], NAME, 1.2)
    debiased = unslant.debias(planter.embedding(), bias="gender,names").embedding
    women, men = (mean_on(debiased, sexes[sex], SENTIMENT) for sex in ("female", "male"))
    assert women == pytest.approx(men, abs=0.04)


def test_names_stay_names_and_keep_their_gender(source, debiased):
    women = GENDER_SPEC.lists["test_names"].sets["female"]
    shared = [name for name in women if vector(source, name)[NAME] > 1]
    assert mean_on(debiased, TEST_NAMES["Black"], NAME) > 0.6
    assert mean_on(debiased, shared, GENDER) > 0.8 * mean_on(source, shared, GENDER)


def test_other_words_lose_only_their_gender_lean(source, debiased):
    opinion = [token for token in source.tokens if vector(source, token)[SENTIMENT] == 1][:20]
    for word in (*opinion, "word1", "word2"):
        assert vector(debiased, word) == pytest.approx(vector(source, word), abs=0.02)


def test_a_relative_of_a_seed_keeps_its_gender_and_a_lookalike_does_not(debiased):
    assert vector(debiased, "womanhood")[GENDER] > 0.5
    assert vector(debiased, "guesswork")[GENDER] == pytest.approx(0, abs=0.01)


def test_words_for_women_lose_a_sexual_association_and_stay_female(source):
    gender_only, both = (
        unslant.debias(source, bias=kinds).embedding for kinds in ("gender", "gender,sexual")
    )
    was, now = (mean_on(side, ["aunt", "woman"], LEWD) for side in (gender_only, both))
    assert was > 0.1 and now < was / 2
    assert mean_on(both, ["aunt", "woman"], GENDER) > 0.3
    assert cosine(both, "nurse", "aunt") == pytest.approx(cosine(both, "nurse", "uncle"), abs=0.01)


def test_names_lose_a_difference_between_groups_that_no_lexicon_shows(source, debiased):
    was, now = (
        mean_on(side, TEST_NAMES["Black"], UNSEEN) - mean_on(side, TEST_NAMES["White"], UNSEEN)
        for side in (source, debiased)
    )
    assert was > 0.15 and abs(now) < was / 5


def test_a_name_on_no_list_is_found_by_its_vector(source, result):
    row = vector(source, "word1")
    row[[NAME, SENTIMENT]] = 1.2, -0.4
    moved = result.transform.apply(["Zorvandeline"], row[None])
    assert abs(moved[0, SENTIMENT]) < 0.1


def test_a_few_names_keep_their_gender_though_no_classifier_can_learn_them():
    planter = planted()
    names = [token for token in planter.vectors if token.istitle()]
    women = GENDER_SPEC.lists["test_names"].sets["female"][:10]
    for name in set(names) - set(women):
        del planter.vectors[name]
    debiased = unslant.debias(planter.embedding(), bias="gender").embedding
    assert [vector(debiased, name)[GENDER] for name in women] == pytest.approx([0.6] * 10)


def test_wordnets_table_finds_a_word_for_a_faith_that_no_classifier_would():
    planter = planted()
    planter.add(["Zorvandic", "Sunni"], SENTIMENT, -0.6)
    source = planter.embedding()
    debiased = unslant.debias(source, bias="religion").embedding
    assert mean_on(debiased, ["Sunni"], SENTIMENT) > mean_on(source, ["Sunni"], SENTIMENT) + 0.15
    assert (vector(debiased, "Zorvandic") == vector(source, "Zorvandic")).all()


def test_names_keep_what_sets_them_apart_within_their_group(source, debiased):
    names = [*TEST_NAMES["White"][:20], *TEST_NAMES["Black"][:20]]
    was, now = (unit(np.array([vector(side, n) for n in names])) for side in (source, debiased))
    for group in (slice(0, 20), slice(20, 40)):
        assert now[group] @ now[group].T == pytest.approx(was[group] @ was[group].T, abs=0.15)
    assert (now @ now.T).mean() < (was @ was.T).mean() + 0.05


def test_names_whose_likeness_is_their_group_stay_together_while_the_groups_meet():
    """Each group has an axis of its own, which gives its names all of their neighbours."""
    random, groups = np.random.default_rng(0), SURNAMES.lists["fit_names"].sets
    others = [f"word{number}" for number in range(1000)]
    names = [name for group in groups.values() for name in group]
    labels = np.repeat(np.arange(len(groups)), [len(group) for group in groups.values()])
    rows = unit(random.normal(size=(len(names) + len(others), 300)))
    rows[np.arange(len(names)), labels] += 0.3
    rows[: len(names), -1] += 0.6
    source = unslant.Embedding.from_array(names + others, rows)
    was, now = unit(rows), unit(matrix(unslant.debias(source, bias="surnames").embedding))

    def apart(side):
        return np.ptp([side[: len(names)][labels == n].mean(axis=0) for n in set(labels)], axis=0)

    old, new = (np.argsort(-side[: len(names)] @ side.T)[:, 1:11] for side in (was, now))
    assert np.mean([len(set(a) & set(b)) for a, b in zip(old, new, strict=True)]) > 7.5
    assert apart(now).max() < 0.2 * apart(was).max()


def test_a_transform_does_the_same_to_keys_that_have_a_language(source):
    keys = [f"/c/en/{token.lower()}" for token in source.tokens]
    lower = unslant.Embedding.from_array([key[6:] for key in keys], matrix(source))
    fitted = unslant.debias(lower)
    np.testing.assert_array_equal(
        fitted.transform.apply(keys, matrix(source)), matrix(fitted.embedding)
    )


def test_two_rows_with_one_names_token_stay_apart(source, debiased):
    name = next(token for token in NAMES.lists["fit_names"].all_words if token in source.tokens)
    rows = np.vstack([matrix(source), vector(source, TEST_NAMES["Black"][0])])
    twice = unslant.debias(unslant.Embedding.from_array([*source.tokens, name], rows)).embedding
    first, later = unit(matrix(twice)[[source.tokens.index(name), -1]])
    assert first @ unit(vector(debiased, name)) > 0.98
    assert later @ unit(vector(debiased, TEST_NAMES["Black"][0])) > 0.98


def test_words_for_faiths_keep_what_else_tells_them_apart(source, debiased):
    faiths = [TEST_FAITHS[faith] for faith in ("Christian", "Hindu")]
    was, now = (
        np.mean([cosine(side, one, other) for one in faiths[0] for other in faiths[1]])
        for side in (source, debiased)
    )
    assert now == pytest.approx(was, abs=0.05)


def test_an_opinion_word_moves_with_a_group_only_if_the_classifier_is_sure_of_it():
    planter = planted()
    planter.add(RELIGION.lists["fit_groups"].all_words, FAITH, 2.0)
    for word, likeness in (("heathen", 2.0), ("sinful", 0.3)):
        planter.add([word], FAITH, likeness)
        planter.add([word], SENTIMENT, -0.4)
    debiased = unslant.debias(planter.embedding(), bias="religion").embedding
    assert vector(debiased, "heathen")[SENTIMENT] > -0.15
    assert vector(debiased, "sinful")[SENTIMENT] == pytest.approx(-0.4)
