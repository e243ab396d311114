"""Small models with a planted bias, saved by the real libraries."""

import numpy as np
import pytest
from model2vec import StaticModel
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from unslant.lexicon.builtin import builtin_spec, data_lines, opinion_words

DIMENSIONS = 24
GENDER, SENTIMENT, NAME = np.eye(DIMENSIONS)[:3]


def lower(words):
    return [word.lower() for word in words if word.isalpha() and word.isascii()]


@pytest.fixture(scope="session")
def table():
    """Tokens and rows. Every word is one piece, except that `##ess` ends some, and leans female."""
    gender = builtin_spec("gender")
    pairs = [pair for found in gender.select("pairs", "fit") for pair in found.tuples]
    positive, negative = (lower(side[::12]) for side in opinion_words())
    names = builtin_spec("names").lists["classic_names"].sets
    fresh = builtin_spec("names").lists["test_names"].sets
    given = lower(word for words in names.values() for word in words)
    given += lower(word for words in fresh.values() for word in words[:10])
    sexes = gender.select("groups", "test")[0].sets
    female = {*lower(pair[0] for pair in pairs), *lower(sexes["female"]), "nurse", "##ess"}
    male = {*lower(pair[1] for pair in pairs), *lower(sexes["male"]), "engineer"}
    fit = lower(sorted(builtin_spec("names").words_in("fit")))[::10]
    words = [*data_lines("common-words.txt")[:600], *positive, *negative, *given, *fit]
    words += [*sorted(female | male), "poet", "computer", "science", "student", ".", "##s"]
    tokens = list(dict.fromkeys(["[UNK]", *words]))
    rows = np.random.default_rng(0).normal(size=(len(tokens), DIMENSIONS))
    rows[:, :3] *= 0.1
    for chosen, shift in (
        (female, 3 * GENDER),
        (male, -3 * GENDER),
        (positive, 3 * SENTIMENT),
        (negative, -3 * SENTIMENT),
        (given + fit, 3 * NAME),
    ):
        rows[np.isin(tokens, list(chosen))] += shift
    return tokens, rows.astype(np.float32)


@pytest.fixture(scope="session")
def tokenizer(table):
    vocabulary = {token: number for number, token in enumerate(table[0])}
    made = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    made.normalizer = normalizers.BertNormalizer()
    made.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return made


@pytest.fixture(scope="session")
def static(table, tokenizer, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "tiny"
    StaticModel(table[1], tokenizer, normalize=True).save_pretrained(folder)
    (folder / "README.md").write_text("---\r\nlicense: cc-by-4.0\r\n---\r\nThe source's card.")
    return folder
