"""The transport on hidden bias that is planted, and on the cut of Google News."""

import copy

import numpy as np
import pytest
from sklearn.svm import SVC

import unslant
from support.planted import GENDER, matrix, planted
from unslant import Embedding, UnslantError
from unslant.core.linalg import unit
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import builtin_spec, data_lines
from unslant.vectors.transform.selectors import TokenBlock
from unslant.vectors.transform.steps import Transport
from unslant.vectors.transform.transform import Transform
from unslant.words.measures import hidden
from unslant.words.measures.damage import neighbours_kept
from unslant.words.measures.subject import Subject
from unslant.words.methods.deep import fit_transport, lean_directions

WIDTH = 24


def leaning_rows(count, seed):
    """The lean is axis 0. It shifts axis 1, and moves variance between two sets of axes."""
    rows = np.random.default_rng(seed).normal(size=(count, WIDTH))
    lean = rows[:, :1]
    rows[:, 1:2] += 0.7 * lean
    rows[:, 2:8] *= 1 + 0.4 * np.tanh(lean / 2)
    rows[:, 8:14] *= 1 - 0.4 * np.tanh(lean / 2)
    return unit(rows)


def probe(rows, leans):
    order = np.argsort(leans)
    chosen = rows[np.concatenate([order[:1000], order[-1000:]])]
    sides = np.repeat([0, 1], 1000)
    return SVC().fit(chosen[::2], sides[::2]).score(chosen[1::2], sides[1::2])


def through(step, rows):
    return step.apply(TokenBlock([""] * len(rows)), rows)


@pytest.fixture(scope="module")
def transport():
    return fit_transport(leaning_rows(20_000, seed=0), np.eye(WIDTH)[:1])


@pytest.fixture(scope="module")
def source():
    planter = planted()
    for number in range(600):
        planter.add([f"leaning{number}"], GENDER, planter.random.normal(0, 0.15))
    return planter.embedding()


@pytest.fixture(scope="module")
def deep(source):
    return unslant.debias(source, method="deep", bias="gender")


def test_new_rows_lose_the_lean_that_regression_leaves(transport):
    rows = leaning_rows(8000, seed=1)
    leans = rows[:, 0]
    regressed = rows - np.outer(leans, leans @ rows / (leans @ leans))
    assert probe(regressed, leans) > 0.75
    assert probe(through(transport, rows), leans) == pytest.approx(0.5, abs=0.06)


def test_rows_with_nothing_hidden_lose_little_but_their_lean():
    rows = unit(np.random.default_rng(0).normal(size=(20_000, WIDTH)))
    moved = through(fit_transport(rows, np.eye(WIDTH)[:1]), rows)
    assert np.abs(moved[:, 0]).max() < 0.02
    assert (moved[:, 1:] * unit(rows[:, 1:])).sum(axis=1).mean() > 0.999


def test_a_repeated_direction_changes_nothing(transport):
    rows = leaning_rows(20_000, seed=0)
    twice = fit_transport(rows, np.eye(WIDTH)[[0, 0]])
    np.testing.assert_allclose(through(twice, rows), through(transport, rows), atol=1e-6)


def test_lengths_are_kept_and_do_not_steer(transport):
    rows = leaning_rows(50, seed=2)
    scales = np.arange(50)[:, None]
    expected = scales * through(transport, rows)
    np.testing.assert_allclose(through(transport, scales * rows), expected, atol=1e-5)


def test_gendered_words_end_as_balanced_leaves_them(source, deep):
    base = unslant.debias(source, method="balanced", bias="gender")
    assert isinstance(deep.transform.steps[0].step, Transport)
    same = (deep.to_numpy() == base.to_numpy()).all(axis=1)
    assert all(same[source.tokens.index(word)] for word in ("aunt", "queen", "bride", "he"))
    assert not same[source.tokens.index("secretary")]


def test_a_small_vocabulary_gets_balanced_and_a_warning(source):
    small = Embedding.from_array(source.tokens[:400], matrix(source)[:400])
    result = unslant.debias(small, method="deep", bias="gender")
    assert not isinstance(result.transform.steps[0].step, Transport)
    assert any("480 are needed" in warning for warning in result.treatment.warnings)


def test_vectors_with_no_lean_left_get_a_warning(source):
    result = unslant.debias(source, method="hard,deep", bias="gender")
    assert any("no lean left" in warning for warning in result.treatment.warnings)


def test_a_saved_step_with_a_wrong_shape_is_refused(deep, tmp_path):
    fitted = copy.deepcopy(deep.transform)
    object.__setattr__(fitted.steps[0].step, "reshape", np.eye(3))
    fitted.save(tmp_path / "saved")
    with pytest.raises(UnslantError, match="wrong shape"):
        Transform.load(tmp_path / "saved")


def test_the_table_holds_no_dev_or_test_word():
    spec = builtin_spec("gender")
    held_out = {word.lower() for role in ("dev", "test") for word in spec.words_in(role)}
    assert held_out.isdisjoint(line.split()[0] for line in data_lines("gender-leans.tsv"))


def test_the_table_finds_an_axis_that_the_pairs_do_not_show():
    planter, axis = planted(), 10
    for word, lean in map(str.split, data_lines("gender-leans.tsv")[::10]):
        if word not in planter.vectors:
            planter.add([word], axis, 0.1 * float(lean))
    embedding = planter.embedding()
    binding = Binding(builtin_spec("gender"), embedding.vocabulary())
    pooled, own = lean_directions(embedding, binding, np.arange(len(embedding)))
    assert abs(own[axis]) < 0.1
    assert unit(pooled - own)[axis] > 0.8


@pytest.mark.slow
def test_probes_on_google_news_are_near_chance(google_news_cut):
    rows = unslant.debias(google_news_cut, method="deep", bias="gender").to_numpy()
    debiased = Embedding.from_array(google_news_cut.tokens, rows)
    before, after = Subject(google_news_cut), Subject(debiased, labels_from=google_news_cut)
    binding = Binding(builtin_spec("gender"), google_news_cut.vocabulary())
    for each in (hidden.linear, hidden.rbf, hidden.mlp, hidden.cluster):
        assert hidden.hidden_bias(before, binding, each).value > 0.45
        assert hidden.hidden_bias(after, binding, each).value < 0.05
    assert neighbours_kept(before, after, []).value > 80
