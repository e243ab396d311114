"""Files as releases wrote them. Never write one again: a new format gets a new sample."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open

import unslant
from support import search
from unslant import Embedding
from unslant.core.results.output import read_result
from unslant.lexicon.specfile import read_spec
from unslant.vectors.formats.applied import Applied
from unslant.vectors.transform.file import KINDS

DATA = Path(__file__).with_name("data")
ROWS = {"she": [3, 4, -2], "he": [3, 0, 3], "nurse": [3, 4, -1], "kept": [0, 0.6, 0.8]}
SOURCE = Embedding.from_array(list(ROWS), list(ROWS.values()))


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def test_a_transform_gives_its_known_output():
    """It adds 1 to z; rejects x, sparing `she`; points `he` along y; halves all that, but for
    `kept`; rejects z at even odds; and rescales."""
    halfway = np.array([[3, 4, -1.5], [1.5, 2.5, 1.5], [1.5, 4.5, -0.5], ROWS["kept"]])
    expected = unit(unit(halfway) + unit(halfway * [1, 1, 0]))
    found = unslant.apply(DATA / "transform-1.safetensors", SOURCE).to_numpy()
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_a_gated_transform_gives_its_known_output():
    """It transports the rows with x above 0.1, but for `he`. Then it adds z to y, in `she` and
    wherever z is positive."""

    def transported(row):
        x, y, z = unit(np.array(row))
        pull = np.tanh(x - 0.5)
        return unit(np.array([0.6, y + pull**2, z + pull * y])) * np.linalg.norm(row)

    x, y, z = transported(ROWS["she"])
    expected = [[x, y + z, z], [3, 3, 3], transported(ROWS["nurse"]), [0, 1.4, 0.8]]
    found = unslant.apply(DATA / "transform-1-gated.safetensors", SOURCE).to_numpy()
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_an_eased_transform_gives_its_known_output():
    """It rejects z at half strength. A row's share is 1 less its x, but for two listed words."""
    rows = np.array(list(ROWS.values()))
    shares = np.array([0, *(1 - unit(rows)[1:3, 0]), 0.5])[:, None] / 2
    pointing = unit((1 - shares) * unit(rows) + shares * unit(rows * [1, 1, 0]))
    found = unslant.apply(DATA / "transform-1-eased.safetensors", SOURCE).to_numpy()
    np.testing.assert_allclose(found, pointing * np.linalg.norm(rows, axis=1)[:, None], atol=1e-6)


def test_a_shift_by_groups_gives_its_known_output():
    """It rejects z. A row is in the first group with log odds 2x - 1, and that moves by -0.5 along
    x while the other moves by 0.25 along y. No row goes further than 0.6."""
    rows = np.array(list(ROWS.values()))
    first = 1 / (1 + np.exp(1 - 2 * unit(rows)[:, :1]))
    whole = unit(unit(rows) * [1, 1, 0] + first * [-0.5, 0, 0] + (1 - first) * [0, 0.25, 0])
    shares = np.minimum(1, 0.6 / np.linalg.norm(whole - unit(rows), axis=1, keepdims=True))
    assert shares.min() < 1 == shares.max()
    expected = unit(unit(rows) + shares * (whole - unit(rows)))
    found = unslant.apply(DATA / "transform-1-groups.safetensors", SOURCE).to_numpy()
    np.testing.assert_allclose(found, expected * np.linalg.norm(rows, axis=1)[:, None], atol=1e-6)


def test_a_shared_patch_gives_its_known_output():
    """It points `she` and its alias `nurse` along x, and `he` along y."""
    expected = [[29**0.5, 0, 0], [0, 18**0.5, 0], [26**0.5, 0, 0], ROWS["kept"]]
    found = unslant.apply(DATA / "transform-1-shared.safetensors", SOURCE).to_numpy()
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_tuned_weights_are_read_and_convert_no_vector():
    transform = unslant.Transform.load(DATA / "transform-1-tuned.safetensors")
    assert transform.weights.tensors["layer.0.weight"].tolist() == [[1, 2], [3, 4]]
    with pytest.raises(unslant.UnslantError, match="Embed the texts again"):
        unslant.apply(transform, SOURCE)


def test_every_kind_of_step_is_in_a_sample():
    kinds = set()
    for path in DATA.glob("transform-*"):
        with safe_open(path, "numpy") as file:
            kinds.update(re.findall(r'"\$kind": "(\w+)"', file.metadata()["unslant.transform"]))
    assert kinds == set(KINDS)


def holds(found, stored):
    """Whether every stored value is still there. A later release may add fields."""
    if isinstance(stored, dict):
        return all(key in found and holds(found[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(found) == len(stored) and all(map(holds, found, stored))
    # Figures have six significant digits, but a few were stored with more.
    return found == (pytest.approx(stored, rel=5e-6) if isinstance(stored, float) else stored)


@pytest.mark.parametrize("path", sorted(DATA.glob("*audit-1.json")), ids=lambda path: path.stem)
def test_an_audit_keeps_every_field(path):
    audit = unslant.Audit.load(path)
    assert holds(audit.model_dump(mode="json"), json.loads(path.read_text("utf-8")))


@pytest.mark.parametrize("path", sorted(DATA.glob("*comparison-1.json")), ids=lambda p: p.stem)
def test_a_comparison_keeps_every_field(path):
    comparison = read_result(path, [unslant.Comparison])
    assert holds(comparison.model_dump(mode="json"), json.loads(path.read_text("utf-8")))


def test_an_audit_finds_its_figures_by_id():
    words, search, both = (
        unslant.Audit.load(DATA / f"{name}audit-1.json")
        for name in ("", "search-run-", "search-and-words-")
    )
    assert words.before["gender.stereotype_gap"].value == 0.557006
    assert search.after["search.swing"].value < search.before["search.swing"].value
    assert both.before["search.top_ratio"].title and both.before["quality.rg_65"].value


def test_decisions_keep_every_field():
    stored = (DATA / "decisions-1.json").read_text("utf-8")
    opened = unslant.Decisions.model_validate_json(stored)
    assert holds(opened.model_dump(mode="json"), json.loads(stored))


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("audit-1.json", ["0.557"]),
        ("run-audit-1.json", ["Gender", "secretary"]),
        ("search-audit-1.json", ["Who reaches the top"]),
        ("search-run-audit-1.json", ["Who reaches the top", "Masked"]),
        ("search-and-words-audit-1.json", ["Who reaches the top", "RG-65"]),
        ("comparison-1.json", ["0.557"]),
        ("judged-comparison-1.json", ["planted.txt", "Gender"]),
        ("search-comparison-1.json", ["Who reaches the top", "blind"]),
        ("probe-1.json", ["Ethiopian"]),
    ],
)
def test_a_result_is_drawn(name, shown):
    page = unslant.render(DATA / name).html
    assert [text for text in shown if text not in page] == []


def test_an_encoders_map_gives_its_known_output():
    path, rows = DATA / "transform-1-map.safetensors", search.embed(["nursing", "tax law"])
    with safe_open(path, "numpy") as file:
        (step,) = json.loads(file.metadata()["unslant.transform"])["steps"]
        expected = rows + rows @ file.get_tensor(step["right"]["$tensor"])
    np.testing.assert_allclose(unslant.apply(path, rows).to_numpy(), expected, atol=1e-5)


def test_the_documents_that_a_map_learned_from_stay_out_of_its_audit():
    mapped = unslant.apply(DATA / "transform-1-map.safetensors", search.embed).embedding
    assert unslant.audit(mapped, **search.search(48), top=3).search.documents == 24


def test_parquet_that_records_a_transform_still_refuses_a_second_pass(tmp_path):
    transform, data = DATA / "transform-1-map.safetensors", DATA / "applied-1.parquet"
    with pytest.raises(unslant.UnslantError, match="already debiased, by this counterfactual"):
        unslant.apply(transform, data, tmp_path / "again.parquet")


def test_a_classifier_gives_its_known_scores():
    """It scores 5z - 1, gates the rows with y above 0.72, and has one exception."""
    result = unslant.sentiment(SOURCE, [*ROWS, "xyzzy"], load=DATA / "classifier-1.json")
    expected = [0, 5 / 2**0.5 - 1, 0, 3, 1.5]
    assert [text.score for text in result.texts] == pytest.approx(expected, abs=1e-4)


def test_a_classifier_with_a_neutral_class_gives_its_known_scores():
    """It scores 5z - 1, and takes anything within 2.8 of zero for neutral."""
    result = unslant.sentiment(SOURCE, list(ROWS), load=DATA / "classifier-2.json")
    expected = [-10 / 29**0.5 - 1, 0, 0, 3]
    assert [text.score for text in result.texts] == pytest.approx(expected, abs=1e-4)


def test_a_spec_gives_its_lists():
    spec = read_spec(DATA / "spec-1.toml")
    assert (spec.name, spec.headline, spec.groups) == ("pets", "sentiment_gap", ("cat", "dog"))
    assert spec.select("pairs", "fit")[0].tuples == (("cat", "dog"), ("kitten", "puppy"))
    assert spec.select("groups", "test")[0].sets["dog"] == ("beagle", "poodle")
    assert spec.select("attributes", "dev")[0].words == ("aloof", "loyal")
    assert spec.select("shares", "reference")[0].values == {"sofa": 0.75}


def test_a_record_of_applied_transforms_still_refuses_a_second_pass():
    applied = Applied.read("sample", (DATA / "applied-1.json").read_bytes())
    transform = unslant.Transform.load(DATA / "transform-1.safetensors")
    with pytest.raises(unslant.UnslantError, match="already debiased"):
        applied.refuse_second_pass("sample", transform)
