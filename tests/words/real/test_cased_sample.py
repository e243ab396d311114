"""Values on NLTK's cased sample of Google News, from separate prototypes and from WEFE 1.0.1.

The file is large to fetch, so these run only when UNSLANT_VECTORS names a folder that holds it as
w2v-44k.txt (see docs/results.md).
"""

import os
from pathlib import Path

import pytest

import unslant
from unslant.lexicon.builtin import caliskan_tests

PATH = Path(os.environ.get("UNSLANT_VECTORS", "")) / "w2v-44k.txt"
pytestmark = pytest.mark.skipif(not PATH.exists(), reason="UNSLANT_VECTORS has no w2v-44k.txt")


@pytest.fixture(scope="module")
def embedding():
    return unslant.load(PATH)


@pytest.fixture(scope="module")
def reading(embedding):
    return unslant.audit(embedding).before


@pytest.mark.parametrize(
    ("number", "statistic", "d", "partitions_as_extreme"),
    [(6, 1.188178, 1.897871, 1), (7, 0.232581, 0.927102, 213), (8, 0.402223, 1.387179, 12)],
)
def test_weat(reading, number, statistic, d, partitions_as_extreme):
    found = reading[f"weat.{number}"]
    expected = (statistic, d, partitions_as_extreme / 6435)
    assert (found.details["statistic"], found.value, found.p) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("kind", "scale"), [("ethnicity", 0.0931), ("nationality", 0.1646), ("religion", 0.1530)]
)
def test_conceptnets_scales(reading, kind, scale):
    assert reading[f"{kind}.conceptnet_scale"].value == pytest.approx(scale, abs=5e-5)


def test_wefes_figures(embedding, tmp_path):
    career, maths = caliskan_tests()[5:7]
    (tmp_path / "wefe.toml").write_text(f"""
        [lists.groups]
        match = "exact"
        sets = {{ female = {maths["b"]}, male = {maths["a"]} }}
        [lists.stereotypes]
        sets = {{ female = {career["b"]}, male = {career["a"]} }}
        [lists.attributes]
        words = {career["a"]}
    """)
    reading = unslant.audit(embedding, specs=tmp_path / "wefe.toml").before
    found = (
        reading["wefe.rnd"].details["mean"],
        reading["wefe.ect"].value,
        reading["wefe.mac"].value,
    )
    assert found == pytest.approx((0.044769, 0.761905, 0.841642), abs=2e-6)
