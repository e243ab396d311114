import csv

import pytest

import unslant
from unslant.report.tables import write_table


def test_csv_has_every_measure_of_both_sides_in_full(audit, tmp_path):
    write_table(audit, tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {(row["id"], row["source"]): row for row in csv.DictReader(file)}
    assert len(rows) == 2 * len(audit.before.measurements) + len(audit.damage)
    gap, row = audit.after["gender.stereotype_gap"], rows["gender.stereotype_gap", "After"]
    assert [float(row[key]) for key in ("value", "low", "high")] == [gap.value, *gap.interval]
    assert (row["verdict"], row["change_verdict"]) == (gap.verdict, "smaller")


@pytest.mark.parametrize(
    ("name", "between", "heading"), [("t.md", " | ", r"50%\_a\&b"), ("t.tex", " & ", r"50\%\_a\&b")]
)
def test_a_papers_table_has_intervals_and_keeps_a_name_as_text(
    audit, tmp_path, name, between, heading
):
    source = audit.before.source.model_copy(update={"name": "50%_a&b"})
    alone = {"before": audit.before.model_copy(update={"source": source}), "after": None}
    write_table(audit.model_copy(update=alone), tmp_path / name)
    text, gap = (tmp_path / name).read_text("utf-8"), audit.before["gender.stereotype_gap"]
    assert between.join(["Measure", heading, "Verdict"]) in text
    assert (
        "{:.3f} ({:.3f} to {:.3f})".format(gap.value, *gap.interval) + between + "present" in text
    )


def test_a_full_comparison_has_every_measure_of_an_audit(cli, biased, biased_file, tmp_path):
    flags = ["--bias", "names", "--full", "--table", "t.csv"]
    outcome = cli("compare", biased_file, biased_file, *flags)
    assert outcome.code == 0 and "conceptnet_excess" in outcome.out
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        ids = [row["id"] for row in csv.DictReader(file)]
    audit = unslant.audit(biased, bias="names", full=True, exhibits=False)
    assert ids[::2] == ids[1::2] == [m.id for m in audit.before.measurements]


def test_an_unknown_ending_is_refused_before_any_work(cli):
    assert ".csv, .md or .tex" in cli("audit", "absent.txt", "--table", "t.xlsx").err
