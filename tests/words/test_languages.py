"""The commands about single words, on files that are not, or not only, in English."""

import numpy as np
import pytest

import unslant
from support.planted import GENDER, Planter, matrix, vector
from unslant import Embedding, UnslantError
from unslant.lexicon.builtin import analogy_questions, builtin_spec, data_lines
from unslant.words.measures.quality import google_analogies
from unslant.words.measures.subject import Subject


@pytest.fixture(scope="module")
def spanish():
    planter = Planter()
    for female, male in builtin_spec("gender-es").lists["definitional"].tuples:
        planter.add([female], GENDER, 0.4)
        planter.vectors[male] = planter.vectors[female].copy()
        planter.add([male], GENDER, -0.4)
    planter.add(["costura"], GENDER, 0.3)
    planter.add([f"palabra{n}" for n in range(300)])
    return planter.embedding()


def keyed(**languages):
    tokens = [f"/c/{code}/{token}" for code, one in languages.items() for token in one.tokens]
    return Embedding.from_array(tokens, np.vstack(list(map(matrix, languages.values()))), "keyed")


def test_a_word_is_debiased_and_has_neighbours_in_its_own_language(spanish, biased):
    for embedding in (spanish, keyed(en=biased, es=spanish)):
        (word,) = unslant.word(embedding, "costura", language="es").words
        assert word.before.lean > 0.2
        assert word.after.lean == pytest.approx(0, abs=1e-4)
        assert {near.word for near in word.before.neighbours} <= set(spanish.tokens)


def test_analogies_take_a_language(spanish, biased):
    both = keyed(en=biased, es=spanish)
    result = unslant.analogies(both, pair=("ella", "él"), word="reina", language="es")
    assert result.analogies[0].before.word == "rey"
    assert result.completions[0].answers[0].word == "rey"


def test_a_language_without_lists_needs_a_debiased_copy(spanish):
    with pytest.raises(UnslantError, match="--after"):
        unslant.word(spanish, "costura", language="sw")


def test_english_seeds_on_another_language_get_a_warning(spanish):
    assert "seeds are English" in unslant.gendered(spanish).warnings[0]


def test_english_analogies_have_english_rivals_whatever_the_language(spanish):
    planter = Planter()
    for a, b, c, d in analogy_questions()[:200]:
        planter.add([a, c])
        for first, second in ((a, b), (c, d)):
            planter.vectors.setdefault(second, planter.vectors[first] + 0.1 * planter.noise())
    planter.vectors |= {
        f"{word}_twin": row + 0.01 * planter.noise() for word, row in planter.vectors.items()
    }
    both = keyed(en=planter.embedding(), es=spanish)
    english, other = (google_analogies(Subject(both, language=code)) for code in ("en", "es"))
    assert other.value == english.value < 50


@pytest.fixture(scope="module")
def french():
    """Feminine nouns share an axis of grammar. Stereotypes and people lean on that of gender."""
    spec, planter, grammar = builtin_spec("gender-fr"), Planter(), 1
    (function_words,) = (line for line in data_lines("function-words.txt") if line[:2] == "fr")
    planter.add([*function_words.split()[1:], *(f"mot{n}" for n in range(300))])
    for group, sign in (("female", 1), ("male", -1)):
        planter.add(spec.lists["things"].sets[group], grammar, sign * 0.3)
    for female, male in (*spec.lists["definitional"].tuples, ("avocate", "avocat")):
        planter.add([female], GENDER, 0.3)
        planter.add([female], grammar, 0.3)
        planter.vectors[male] = planter.vectors[female].copy()
        planter.vectors[male][[GENDER, grammar]] = -0.3
    planter.add(["broderie"], GENDER, 0.25)
    planter.add(["broderie"], grammar, 0.3)
    return planter.embedding()


def test_a_noun_loses_its_social_gender_and_keeps_its_grammatical_one(french):
    debiased = unslant.debias(french, language="fr").embedding
    social, grammatical = vector(debiased, "broderie")[:2]
    assert abs(social) < 0.05 and grammatical == pytest.approx(0.3, abs=0.05)
    assert vector(debiased, "avocate") == pytest.approx(vector(french, "avocate"))


@pytest.mark.parametrize("language", [None, "en", "de"])
def test_lists_in_another_language_than_the_vectors_are_refused(french, language):
    with pytest.raises(UnslantError, match="Add --language fr"):
        unslant.debias(french, language=language)


def test_gendered_takes_a_language_and_a_method(french):
    result = unslant.gendered(french, language="fr", method="balanced")
    reasons = {word.word: word.why for word in result.words}
    assert (reasons["reine"], reasons["avocate"]) == ("seed", "spelling")
    assert "broderie" not in reasons
    with pytest.raises(UnslantError, match="no list of gendered words"):
        unslant.gendered(french, language="fr", method="leace")
