import json

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import save_file

import unslant
from support.planted import matrix, planted
from support.writers import as_binary, as_text
from unslant import Embedding, UnslantError


@pytest.fixture(scope="module")
def hard(biased):
    return unslant.debias(biased, method="hard")


@pytest.fixture(scope="module")
def leace(biased):
    return unslant.debias(biased, method="leace")


def test_apply_writes_what_debias_wrote(cli, biased_file, tmp_path):
    options = ["--method", "hard,leace", "--strength", "0.8", "--save-transform", "t.safetensors"]
    assert cli("debias", biased_file, "-o", "first.txt", *options).code == 0
    assert "hard,leace" in cli("apply", "t.safetensors", biased_file, "-o", "second.txt").out
    assert (tmp_path / "first.txt").read_bytes() == (tmp_path / "second.txt").read_bytes()
    assert "also an input" in cli("apply", "t.safetensors", biased_file, "-o", "t.safetensors").err
    assert "--force" in cli("debias", biased_file, "-o", "third.txt", *options).err
    assert "two outputs" in cli("debias", biased_file, "-o", "same", "--save-transform", "same").err


def test_a_larger_reordered_and_rounded_file_of_the_same_vectors_is_accepted(
    biased, hard, tmp_path
):
    rows = np.vstack([np.ones((1, biased.dimensions)), 3 * matrix(biased)[::-1]])
    larger = Embedding.from_array(["new", *biased.tokens[::-1]], rows)
    (tmp_path / "larger.txt").write_bytes(as_text(larger, header=False, number=b"%.3f"))
    applied = unslant.apply(hard.transform, tmp_path / "larger.txt").to_numpy()
    np.testing.assert_allclose(applied[:0:-1], 3 * hard.to_numpy(), atol=2e-3)
    assert abs(applied[0, 0]) < 0.1


def test_another_space_is_refused_with_the_reason(biased, hard, leace):
    others = {
        "point another way": planted(seed=1).embedding(),
        "47 dimensions": Embedding.from_array(biased.tokens, matrix(biased)[:, 1:]),
        "too few to tell": Embedding.from_array(["chat"], matrix(biased)[:1]),
        "other lengths": Embedding.from_array(biased.tokens, 2 * matrix(biased)),
        "already debiased": leace.embedding,
    }
    for reason, other in others.items():
        with pytest.raises(UnslantError, match=reason):
            unslant.apply(leace.transform, other)


def test_rows_without_tokens_get_a_warning_or_a_reason(biased, hard, leace):
    applied = unslant.apply(leace.transform, matrix(biased))
    np.testing.assert_array_equal(applied.to_numpy(), leace.to_numpy())
    assert "only its 48 dimensions were checked" in applied.treatment.warnings[0]
    with pytest.raises(UnslantError, match="by name"):
        unslant.apply(hard.transform, matrix(biased))


def test_tokens_that_are_not_utf_8_survive(biased, tmp_path):
    source = Embedding.from_array(["caf\udce9", *biased.tokens[1:]], matrix(biased))
    (tmp_path / "v.bin").write_bytes(as_binary(source))
    saved = tmp_path / "saved"
    first = unslant.debias(source, method="soft", protect=["caf\udce9"], save_transform=saved)
    np.testing.assert_array_equal(
        unslant.apply(saved, tmp_path / "v.bin").to_numpy(), first.to_numpy()
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda document, tensors: document.update(format=2), "format 2.*Upgrade"),
        (lambda document, tensors: document.pop("format"), "no format"),
        (lambda document, tensors: document.pop("space"), "no space"),
        (lambda document, tensors: document["steps"][0].update({"$kind": "new"}), "'new'.*Upgrade"),
        (lambda document, tensors: document["steps"][0].update(new=1), "damaged.*new"),
        (lambda document, tensors: document["steps"][0].pop("right"), "damaged.*right"),
        (lambda document, tensors: document["steps"][0]["gate"].update(bias=np.nan), "finite"),
        (lambda document, tensors: document.update(steps=[3]), "damaged"),
        (lambda document, tensors: tensors.update({"0": tensors["0"][1:]}), "wrong shape"),
        (lambda document, tensors: tensors.update({"0": np.array(1.0)}), "wrong shape"),
        (lambda document, tensors: tensors["1"].fill(np.inf), "finite"),
        (lambda document, tensors: tensors.pop("1"), "cut short"),
    ],
)
def test_a_damaged_or_later_file_is_refused(biased, hard, tmp_path, damage, message):
    path = tmp_path / "saved"
    hard.transform.save(path)
    with safe_open(path, "numpy") as file:
        document = json.loads(file.metadata()["unslant.transform"])
        tensors = {name: file.get_tensor(name).copy() for name in file.keys()}  # noqa: SIM118
    damage(document, tensors)
    save_file(tensors, path, {"unslant.transform": json.dumps(document)})
    with pytest.raises(UnslantError, match=message):
        unslant.apply(path, biased)


def test_a_file_that_is_cut_or_is_no_transform_is_refused(biased, hard, biased_file, tmp_path):
    hard.transform.save(tmp_path / "whole")
    whole = (tmp_path / "whole").read_bytes()
    for size in (0, 5, 100, len(whole) - 1):
        (tmp_path / "cut").write_bytes(whole[:size])
        with pytest.raises(UnslantError, match="cut short"):
            unslant.apply(tmp_path / "cut", biased)
    save_file({"weights": np.zeros(2)}, tmp_path / "model")
    for path in (tmp_path / "model", biased_file):
        with pytest.raises(UnslantError, match="not a transform"):
            unslant.apply(path, biased)
