import numpy as np
import pytest

import unslant
from support.planted import GENDER, Planter, matrix, vector
from unslant import Embedding, UnslantError
from unslant.lexicon.builtin import builtin_spec
from unslant.words.methods.registry import METHODS


def test_each_method_of_a_chain_is_fitted_on_the_output_of_the_one_before(biased):
    first = unslant.debias(biased, method="soft").embedding
    expected = unslant.debias(first, method="leace").to_numpy()
    chained = unslant.debias(biased, method="Soft, leace")
    np.testing.assert_array_equal(chained.to_numpy(), expected)
    assert chained.treatment.method == "soft,leace"


def test_a_default_kind_that_the_vocabulary_lacks_is_skipped_with_a_warning(biased):
    treatment = unslant.debias(biased, method="conceptnet").treatment
    assert "gender" in treatment.settings["bias"] and "religion" not in treatment.settings["bias"]
    assert any("skipped religion" in warning for warning in treatment.warnings)


@pytest.mark.parametrize("options", [{"language": "es"}, {"bias": "gender-es"}])
def test_another_language_is_fitted_and_saved_under_its_own_prefix(options, tmp_path):
    planter = Planter()
    for female, male in builtin_spec("gender-es").lists["definitional"].tuples:
        planter.add([female], GENDER, 0.7)
        planter.vectors[male] = planter.vectors[female] * np.r_[-1, np.ones(47)]
    planter.add([f"palabra{n}" for n in range(300)])
    planter.add(["costura", "cocina"], GENDER, 0.3)
    plain = planter.embedding()
    source = Embedding.from_array([f"/c/es/{token}" for token in plain.tokens], matrix(plain))
    saved = tmp_path / "saved"
    unslant.debias(source, method="hard", protect=["cocina"], save_transform=saved, **options)
    debiased = unslant.apply(saved, source).embedding
    assert vector(debiased, "/c/es/costura")[GENDER] == pytest.approx(0, abs=1e-6)
    assert vector(debiased, "/c/es/cocina")[GENDER] == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strength": 1.5}, "0 to 1"),
        ({"strength": float("nan")}, "0 to 1"),
        ({"lambda_": -1}, "from 0 up"),
        ({"only": []}, "empty"),
        ({"method": ""}, "leace"),
        ({"method": "hard,magic"}, "'magic'"),
        ({"bias": "height"}, "religion"),
        ({"language": "sw"}, "--spec"),
        ({"bias": "religion", "language": "es"}, "not 'es'"),
    ],
)
def test_bad_options_are_refused_before_the_file_is_read(options, message):
    with pytest.raises(UnslantError, match=message):
        unslant.debias("no-such-file.bin", **options)


def test_options_that_do_nothing_are_named(biased):
    result = unslant.debias(biased, method="hard", lambda_=5, only=["bride", "nurse", "xyzzy"])
    unknown, idle, spared = result.treatment.warnings
    assert "xyzzy" in unknown and "--lambda" in idle and "bride" in spared and "nurse" not in spared


def test_the_help_lists_every_method(cli):
    text = "".join(cli("debias", "--help").out.split())
    assert all(name in text for name in METHODS)


def test_a_spec_with_nothing_to_fit_on_is_refused(biased, tmp_path):
    spec = tmp_path / "only-test.toml"
    spec.write_text(
        'groups = ["a", "b"]\n[lists.groups]\nrole = "test"\nsets.a = ["she"]\nsets.b = ["he"]\n'
    )
    with pytest.raises(unslant.UnslantError, match="no list to debias with"):
        unslant.debias(biased, specs=spec)
