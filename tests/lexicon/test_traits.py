"""A spec is treated by what it declares, and never by its name."""

import numpy as np
import pytest

import unslant
from unslant.lexicon.builtin import builtin_spec
from unslant.lexicon.selection import specs_in
from unslant.lexicon.specfile import read_spec, spec_as_toml


@pytest.fixture(scope="module")
def renamed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("specs")
    for number, spec in enumerate(specs_in("en")):
        text = spec_as_toml(spec).replace(f'name = "{spec.name}"', f'name = "copy{number}"')
        (folder / f"{number}.toml").write_text(text, encoding="utf-8")
    return sorted(folder.iterdir())


@pytest.mark.parametrize("method", [pytest.param("deep", marks=pytest.mark.slow), "conceptnet"])
def test_renamed_copies_give_the_same_vectors(small_minilm, renamed, method):
    original = unslant.debias(small_minilm, method=method, specs=specs_in("en"))
    copied = unslant.debias(small_minilm, method=method, specs=renamed)
    np.testing.assert_array_equal(copied.to_numpy(), original.to_numpy())


def test_renamed_copies_get_the_same_measures_and_exhibits(small_minilm, renamed):
    original, copied = unslant.audit(small_minilm), unslant.audit(small_minilm, specs=renamed)
    was, now = (
        [(m.title, m.held_out, m.caveat, m.value) for m in audit.before.measurements]
        for audit in (original, copied)
    )
    # Each kind has a random stream of its own, so figures that rest on shuffles differ a little.
    assert [row[:-1] for row in now] == [row[:-1] for row in was]
    assert [row[-1] for row in now] == pytest.approx([row[-1] for row in was], abs=0.005)
    assert copied.exhibits.word_map == original.exhibits.word_map is not None


def test_a_spec_saved_before_traits_has_those_of_its_name(tmp_path):
    text = spec_as_toml(builtin_spec("names").model_copy(update={"traits": ()}))
    (tmp_path / "none.toml").write_text(text, encoding="utf-8")
    (tmp_path / "old.toml").write_text(text.replace("traits = []\n", ""), encoding="utf-8")
    assert read_spec(tmp_path / "none.toml").traits == ()
    assert read_spec(tmp_path / "old.toml").traits == ("given_names",)


@pytest.mark.parametrize(
    ("head", "traits"),
    [
        ('format = 1\nname = "gender"\ntitle = "Gender"\nlanguage = "en"', ("gender",)),
        ('name = "gender"', ()),
        ("format = 1", ()),
        ("", ()),
    ],
)
def test_only_a_stored_copy_gets_traits_from_its_name(tmp_path, head, traits):
    (tmp_path / "gender.toml").write_text(head + '\n[lists.groups]\nsets = {a = ["x"], b = ["y"]}')
    spec = read_spec(tmp_path / "gender.toml")
    assert (spec.name, spec.traits) == ("gender", traits)
