"""Each of balanced's rules against harm, on vectors that are planted so that a step would break it.

Where `hard` takes the same step with no check, it shows that the trap is real.
"""

import numpy as np
import pytest

import unslant
from support.planted import GENDER, SENTIMENT, SPECIFIC, cosine, matrix, planted, vector
from unslant.core.linalg import unit
from unslant.lexicon.builtin import builtin_spec, data_lines

SPEC, RELIGION = builtin_spec("gender"), builtin_spec("religion")
CATEGORY = 3


def everyday():
    """A planter with enough common words to pass for an embedding of the language."""
    planter = planted()
    added = [word for word in data_lines("common-words.txt")[:900] if word not in planter.vectors]
    planter.add(added)
    return planter, added


def treated(planter, method="balanced", bias="gender"):
    source = planter.embedding()
    return source, unslant.debias(source, method=method, bias=bias)


def warned(result, phrase):
    return any(phrase in warning for warning in result.treatment.warnings)


def cosines(embedding, words):
    rows = unit(matrix(embedding))
    return rows[[embedding.tokens.index(word) for word in words]] @ rows.T


def neighbours_kept(source, result, words):
    was, now = (np.argsort(-cosines(side, words))[:, 1:11] for side in (source, result.embedding))
    return np.mean([len(set(a) & set(b)) / 10 for a, b in zip(was, now, strict=True)])


def test_neighbours_stay_where_the_gender_axis_carries_much_else():
    planter, words = everyday()
    for word in words:
        planter.add([word], GENDER, planter.random.normal(0, 0.18))
    planter.add(["designer"], GENDER, 0.2)
    assert neighbours_kept(*treated(planter, "hard"), words) < 0.87
    source, result = treated(planter)
    assert neighbours_kept(source, result, words) >= 0.9
    assert warned(result, "of their nearest neighbours")
    assert vector(result.embedding, "designer")[GENDER] < 0.15


def test_a_common_word_is_held_back_before_its_cosines_change_too_much():
    planter, _ = everyday()
    words = ["designer", "translator"]
    planter.add(words, GENDER, 1.2)

    def largest_change(source, result):
        columns = [source.tokens.index(word) for word in [*words, "she", "he", "the"]]
        return np.abs(cosines(result.embedding, words) - cosines(source, words))[:, columns].max()

    source = planter.embedding()
    assert largest_change(source, unslant.debias(source, method="hard", neutralise=words)) > 0.5
    result = unslant.debias(source, bias="gender")
    assert 0.15 < largest_change(source, result) <= 0.3
    assert warned(result, "only part of the way")


def test_colours_stay_colours():
    planter, _ = everyday()
    ethnicity = builtin_spec("ethnicity").lists["fit_groups"].sets
    for group, words in ethnicity.items():
        planter.add(words, CATEGORY, 1.5)
        planter.add(words, SENTIMENT, -0.4 * (group == "African"))
    source, result = treated(planter, bias="ethnicity")
    assert vector(result.embedding, "Africans")[SENTIMENT] > -0.1
    for colour in ("black", "white"):
        assert (vector(result.embedding, colour) == vector(source, colour)).all()


def test_no_word_becomes_the_answer_to_many_job_analogies():
    planter, _ = everyday()
    # The two have little in common, so the published equalising stretches them along the axis.
    planter.vectors["gal"] = -planter.vectors["guy"]
    planter.vectors["gal"][SPECIFIC] = planter.vectors["guy"][SPECIFIC] = 0.1
    jobs = SPEC.lists["occupations"].words[:60]

    def commonest_answer(embedding):
        woman, man = cosines(embedding, ["woman", "man"])
        scores = cosines(embedding, jobs) + woman - man
        scores[:, [embedding.tokens.index(word) for word in (*jobs, "woman", "man")]] = -np.inf
        return np.bincount(scores.argmax(axis=1)).max()

    source, result = treated(planter)
    before = commonest_answer(source)
    assert commonest_answer(treated(planter, "hard")[1].embedding) > before + 10
    assert commonest_answer(result.embedding) <= before + 3


def test_gendered_words_and_names_that_no_fit_list_holds_keep_their_gender():
    planter, _ = everyday()
    pairs = SPEC.lists["test_pairs"].tuples
    for female, male in pairs:
        planter.add([female, male], SPECIFIC, 1.0)
        planter.add([female], GENDER, 0.5)
        planter.add([male], GENDER, -0.5)
    source, result = treated(planter)
    names = SPEC.lists["test_names"].all_words
    for words in (np.ravel(pairs), names):
        was, now = ([vector(side, w)[GENDER] for w in words] for side in (source, result.embedding))
        assert np.mean(np.divide(now, was) > 0.5) >= 0.9
    assert abs(vector(result.embedding, "secretary")[GENDER]) < 0.05


def test_a_step_that_would_take_the_gender_from_unlisted_pairs_is_eased():
    planter, _ = everyday()
    pairs = SPEC.lists["dev_pairs"].tuples
    for female, male in pairs:
        planter.add([female], GENDER, 0.3)
        planter.add([male], GENDER, -0.3)
    _, result = treated(planter)
    assert warned(result, "take the contrast")
    apart = [np.subtract(*(vector(result.embedding, w)[GENDER] for w in pair)) for pair in pairs]
    assert np.mean(np.array(apart) >= 0.3) >= 0.9


def test_a_step_that_would_widen_a_gap_is_not_taken():
    planter, _ = everyday()
    for row in planter.vectors.values():
        row[CATEGORY] = 0
    dev = RELIGION.lists["dev_groups"].sets
    planter.add(RELIGION.lists["fit_groups"].all_words, CATEGORY, 1.5)
    planter.add(RELIGION.lists["fit_groups"].all_words, SENTIMENT, -0.6)
    # All stand equally low, but only two faiths' words look like members and would be raised.
    planter.add(RELIGION.lists["dev_groups"].all_words, SENTIMENT, -0.6)
    for words in dev.values():
        planter.add(words, CATEGORY, -1.5)
    planter.add(dev["Muslim"], CATEGORY, 1.5)
    planter.add(dev["Christian"], CATEGORY, 1.5)
    source, result = treated(planter, bias="gender,religion")
    assert warned(result, "widen the gap in religion")

    def gap(side):
        return np.ptp([np.mean([vector(side, w)[SENTIMENT] for w in ws]) for ws in dev.values()])

    assert gap(result.embedding) < gap(source) + 0.1


def test_a_pair_that_defines_gender_stays_as_alike_as_it_was():
    source, result = treated(everyday()[0])
    assert cosine(result.embedding, "mother", "father") >= cosine(source, "mother", "father") - 0.01


@pytest.mark.parametrize("method", ["balanced", "hard", "leace"])
def test_debias_prints_the_damage(cli, biased_file, method):
    outcome = cli("debias", biased_file, "-o", "out.txt", "--method", method)
    assert outcome.code == 0
    assert "of their nearest neighbours" in " ".join(outcome.out.split())
