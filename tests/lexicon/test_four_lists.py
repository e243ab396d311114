"""A sheet or a WEAT test as a spec."""

import json
from itertools import zip_longest

import numpy as np
import polars
import pytest

import unslant
from unslant import UnslantError
from unslant.core.vocabulary import fold
from unslant.lexicon.builtin import builtin_spec
from unslant.lexicon.listed import listed_keys
from unslant.lexicon.spec import halved
from unslant.lexicon.specfile import read_spec

X, Y, A, B = ["x1", "x2"], ["y1"], ["a1"], ["b1", "b2"]


def named(keys, name, words):
    lists = zip(keys, ("One", "Two", "Good", "Bad"), (X, Y, A, B), strict=True)
    return {key: {name: title, words: own} for key, title, own in sorted(lists)}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", "One,Two,Good,Bad\nx1,y1,a1,b1\nx2,,,b2"),
        ("t.txt", "group\tword\nOne\tx1\nTwo\ty1\nOne\tx2\nGood\ta1\nBad\tb1\nBad\tb2"),
        ("t.csv:One,Two,Good,Bad", "Bad,Good,notes,One,Two\nb1,a1,,x1,y1\nb2,,hm,x2,"),
        ("t.jsonl", named(("targ1", "targ2", "attr1", "attr2"), "category", "examples")),
        ("t.json", {"One": X, "Two": Y, "Good": A, "Bad": B}),
        ("t.json", {"attributes": {"Good": A, "Bad": B}, "targets": {"One": X, "Two": Y}}),
        ("t.json", named("XYAB", "name", "words")),
    ],
)
def test_every_layout_gives_one_spec(tmp_path, name, content):
    text = content if isinstance(content, str) else json.dumps(content, indent=1)
    (tmp_path / name.partition(":")[0]).write_text(text)
    spec = read_spec(tmp_path / name)
    assert (spec.name, spec.groups) == ("t", ("One", "Two"))
    assert spec.lists["groups"].sets == {"One": tuple(X), "Two": tuple(Y)}
    assert spec.lists["stereotypes"].sets == {"One": tuple(A), "Two": tuple(B)}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "a,b,c\nx,y,z", "has 3 lists"),
        ("t.json", '{"targ1": {"examples": ["x"]}, "attr1": {"examples": ["y"]}}', "has 2 lists"),
        ("t.json", json.dumps([{"X": X, "Y": Y, "A": A, "B": B}] * 2), "a file of its own"),
        ("t.toml", f"format = {'9' * 5000}", "too long a number"),
        ("t.toml", f"{'a.' * 5000}b = 1", "too many dots"),
    ],
    ids=range(5),
)
def test_other_files_are_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(UnslantError, match=message):
        read_spec(tmp_path / name)


@pytest.fixture(scope="module")
def lists(biased):
    gender, known = builtin_spec("gender"), set(biased.tokens)
    sets = [gender.select(use, "test")[0].sets for use in ("groups", "stereotypes")]
    words = [[w for w in each[sex] if w in known] for each in sets for sex in gender.groups]
    return dict(zip(("women", "men", "hers", "his"), words, strict=True))


@pytest.fixture(scope="module")
def sheet(lists, tmp_path_factory):
    path = tmp_path_factory.mktemp("sheet") / "weat.csv"
    rows = [lists, *zip_longest(*lists.values(), fillvalue="")]
    path.write_text("\n".join(map(",".join, rows)))
    return path


@pytest.fixture(scope="module")
def vectors(biased, lists):
    """Only the sheet's words, so that no time goes on other measures."""
    words = list(dict.fromkeys(word for words in lists.values() for word in words))
    return unslant.Embedding.from_array(words, biased.rows(list(map(biased.tokens.index, words))))


def test_an_audit_gives_the_weat_of_all_the_words(biased, lists, sheet):
    x, y, a, b = (biased.directions(list(map(biased.tokens.index, w))) for w in lists.values())
    first, second = ((t @ a.T).mean(axis=1) - (t @ b.T).mean(axis=1) for t in (x, y))
    d = (first.mean() - second.mean()) / np.concatenate([first, second]).std(ddof=1)
    for specs, name in ((sheet, "own-weat"), (polars.read_csv(sheet), "own")):
        audit = unslant.audit(biased, specs=specs, exhibits=False)
        assert audit.before[f"{name}.weat"].value == pytest.approx(d, abs=1e-4)


def test_a_run_fits_on_one_half_and_tests_on_the_other(vectors, lists, sheet, tmp_path):
    audit = unslant.run(vectors, tmp_path, specs=sheet, method="hard", seed=3)
    (spec,) = unslant.Transform.load(tmp_path / "transform.safetensors").specs
    fit, test = spec.words_in("fit"), spec.words_in("test")
    assert fit.isdisjoint(test) and fit | test == {w for words in lists.values() for w in words}
    was, now = (side["own-weat.stereotype_gap"] for side in (audit.before, audit.after))
    unlisted = set(map(fold, test)) - listed_keys()
    assert now.held_out and now.coverage.total == len(unlisted) > 70
    assert abs(now.value) < was.value / 2
    assert any("split at random with seed 3" in warning for warning in audit.warnings)
    later = unslant.audit(vectors, after=tmp_path / "debiased.bin", specs=sheet, exhibits=False)
    assert not later.after["own-weat.stereotype_gap"].held_out


def test_the_seed_decides_the_halves_and_a_word_has_one_role():
    words = [f"w{n}" for n in range(20)]
    sets = {"groups": {"a": words[:10], "b": words[10:]}, "stereotypes": {"a": words, "b": ["W1"]}}
    spec = unslant.Spec(name="s", split=True, lists={use: {"sets": s} for use, s in sets.items()})
    fits = [halved(spec, seed).words_in("fit") for seed in (0, 0, 1)]
    assert fits[0] == fits[1] != fits[2]
    assert {word.lower() for word in fits[0]}.isdisjoint(halved(spec, 0).words_in("test"))
