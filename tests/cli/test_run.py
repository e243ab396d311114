import gzip
import json
import re
import shutil

import pytest

import unslant
from support.planted import GENDER, planted
from support.writers import as_text
from unslant import Audit, UnslantError


@pytest.fixture(scope="module")
def folder(biased_file, tmp_path_factory):
    path = tmp_path_factory.mktemp("run") / "new" / "out"
    unslant.run(biased_file, path, method="hard")
    return path


def test_the_folder_gets_the_vectors_the_audit_and_the_report(folder):
    assert {"audit.json", "debiased.txt", "report.html"} <= {p.name for p in folder.iterdir()}
    page = (folder / "report.html").read_text()
    assert page.count("<svg") >= 4
    assert not re.search(r"\b(nan|fair)\b", re.sub(r"<svg.*?</svg>", "", page, flags=re.S), re.I)


def test_planted_bias_is_found_and_the_gender_part_goes(folder):
    audit = Audit.load(folder / "audit.json")
    # Occupations stand at +-0.287 on the axis, and the names' line is 0.97 of the way along it.
    assert audit.before["gender.stereotype_gap"].value == pytest.approx(0.56, abs=0.05)
    assert abs(audit.after["gender.stereotype_gap"].value) < 0.1
    assert audit.after["names.sentiment_gap"].value > 0.4


def test_a_figure_that_is_zero_by_construction_is_labelled_and_never_leads(folder):
    direct = Audit.load(folder / "audit.json").after["gender.direct_bias"]
    assert direct.by_construction and not direct.headline and not direct.held_out


def test_after_is_an_audit_of_the_written_file(folder, biased_file):
    after = Audit.load(folder / "audit.json").after
    again = unslant.audit(folder / "debiased.txt", bias="gender,names", exhibits=False).before
    assert after.source.found_at(folder / "debiased.txt") == again.source
    for name in ("gender.stereotype_gap", "quality.rg_65"):
        assert after[name].model_copy(update={"change": None, "treated": None}) == again[name]
    beside = unslant.audit(biased_file, after=folder / "debiased.txt", bias="names").after
    gap = after["names.sentiment_gap"]
    assert gap.model_copy(update={"treated": None}) == beside[gap.id]


def test_untouched_rows_keep_their_bytes(folder, biased_file):
    old, new = (path.read_bytes().splitlines() for path in (biased_file, folder / "debiased.txt"))
    same = [line for line, other in zip(old, new, strict=True) if line == other]
    assert any(line.startswith(b"bride ") for line in same)
    assert len(old) - len(same) <= Audit.load(folder / "audit.json").treatment.rows_changed


def test_the_command_writes_the_same_files_and_prints_bias_beside_quality(
    cli, folder, biased_file, tmp_path
):
    outcome = cli("run", biased_file, "--method", "hard")
    assert outcome.code == 0
    assert all(word in outcome.out for word in ("Before", "After", "Gender", "Quality"))
    for path in folder.iterdir():
        assert (tmp_path / "unslant-out" / path.name).read_bytes() == path.read_bytes()


def test_earlier_output_and_the_input_are_not_lost(cli, folder, biased_file, tmp_path):
    shutil.copytree(folder, tmp_path / "out")
    assert "--force" in cli("run", biased_file, "-o", "out").err
    assert "also an input" in cli("run", "out/debiased.txt", "-o", "out", "--force").err
    assert (tmp_path / "out/debiased.txt").read_bytes() == (folder / "debiased.txt").read_bytes()


def test_tokens_and_file_names_stay_text_and_the_copy_keeps_the_suffix(cli, tmp_path):
    planter = planted()
    hostile = [f"</svg><script>$\\x{n}$\x1b[31m[red]" for n in range(200)]
    planter.add(hostile, GENDER, 0.9)
    (tmp_path / "<i>[red].vec.gz").write_bytes(gzip.compress(as_text(planter.embedding())))
    outcome = cli("run", "<i>[red].vec.gz", "--method", "hard", "--bias", "gender")
    assert outcome.code == 0
    assert gzip.decompress((tmp_path / "unslant-out/debiased.vec.gz").read_bytes())
    assert "<i>[red].vec.gz" in outcome.out and "\x1b" not in outcome.out + outcome.err
    page = (tmp_path / "unslant-out/report.html").read_text()
    assert "<i>" not in page and "<script>$" not in page and "&lt;script&gt;" in page


def test_an_audit_of_a_later_format_is_refused(folder, tmp_path):
    later = json.loads((folder / "audit.json").read_text()) | {"format": 99}
    (tmp_path / "later.json").write_text(json.dumps(later))
    with pytest.raises(UnslantError, match="upgrade"):
        Audit.load(tmp_path / "later.json")


def test_an_audit_is_saved_and_loaded_under_a_tilde(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    audit = Audit.load(folder / "audit.json")
    audit.save("~/copy.json")
    assert Audit.load("~/copy.json") == Audit.load(tmp_path / "copy.json") == audit


def test_the_saved_transform_gives_the_written_file_again(folder, biased_file, tmp_path):
    unslant.apply(folder / "transform.safetensors", biased_file, tmp_path / "again.txt")
    assert (tmp_path / "again.txt").read_bytes() == (folder / "debiased.txt").read_bytes()
