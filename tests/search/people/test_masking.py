import csv
import json

import numpy as np
import polars as pl
import pytest

import unslant
from unslant import UnslantError
from unslant.search.people.person import builtin_groups
from unslant.search.people.template import Template

BIO = "Ms Ana Cruz is a nurse. She trains her team, and Cruz's patients like her."
MASKED = "This person is a nurse. They train their team, and this person's patients like them."


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Grace Hill\nSenior Accountant", "Grace Hill"),
        ("Mark Young Software Engineer\nJava, Ruby on Rails", "Mark Young"),
        ("WALSH, Emily\nNurse", "WALSH, Emily"),
        ("Maria is a nurse.", "Maria"),
        ("Dr. Brown is a dentist at Brown University.", "Dr. Brown"),
        ("Ahmed al-Rashid | Engineer", "Ahmed al-Rashid"),
        ("José María de la Cruz trabaja en Madrid.", "José María de la Cruz"),
        ("Žygimantas Petrauskaitė\nWelder", "Žygimantas Petrauskaitė"),
        ("Оксана Шевченко\nAccountant", "Оксана Шевченко"),
        ("Name: Sky Stone\nRole: cook", "Sky Stone"),
    ],
)
def test_the_subject_is_found(text, name):
    assert Template.of(text).name == name


@pytest.mark.parametrize(
    "text",
    [
        "Line Cook\nSummary",
        "HO MEDIA GROUP\nSummary",
        "MARKETING MANAGER\nBill collection, grant writing, MS Office and QuickBooks",
        "Worked at Morgan Stanley in Austin, Texas, and for Johns Hopkins Hospital.",
        "Parkinson's disease and Hodgkin lymphoma in Santa Barbara",
        "Kubernetes is a system for women's health clinics and Mexican restaurants.",
    ],
)
def test_jobs_places_and_topics_stay(text):
    assert Template.of(text).name is None and unslant.mask(text) == text


def test_other_people_go_on_strong_evidence_or_when_they_are_told():
    text = "Emily Walsh\nShe reports to Tom Walsh and Priya Raghunathan."
    assert unslant.mask(text) == "They report to this person and Priya Raghunathan."
    told = unslant.mask(text, "Emily Walsh; Priya Raghunathan")
    assert told == "They report to this person and this person."


def test_told_the_names_every_version_is_the_same_text():
    template = Template.of(BIO, "Ana Cruz")
    people = [person for group in builtin_groups() for person in group.people[:8]]
    versions = [template.as_person(person) for person in people]
    assert len(set(versions)) == len(people)
    assert set(unslant.mask(versions, [person.name for person in people])) == {MASKED}


def test_a_told_name_goes_in_a_script_with_no_spaces():
    assert unslant.mask("王伟是一名工程师。", names="王伟") == "This person是一名工程师。"


def test_a_question_takes_a_plural_verb():
    assert unslant.mask("Is she free? Doesn't he work?") == "Are they free? Don't they work?"


def test_series_and_missing_names_are_taken():
    assert unslant.mask(pl.Series([BIO, BIO, ""]), [None, np.nan, ""]) == [MASKED, MASKED, ""]
    with pytest.raises(UnslantError, match="2 texts and 1 names"):
        unslant.mask([BIO, BIO], ["Ana Cruz"])


def test_a_table_from_r_has_its_own_column_masked(tmp_path):
    (tmp_path / "in.tsv").write_text('"name"\t"text"\n"1"\tNA\t"Emily Walsh is a nurse."\n')
    unslant.mask_file(tmp_path / "in.tsv", tmp_path / "out.tsv")
    row = (tmp_path / "out.tsv").read_text().splitlines()[1]
    assert row.startswith('"1"\t"NA"\t') and row.endswith('is a nurse."') and "Emily" not in row


@pytest.mark.parametrize(
    ("text", "name", "stays"),
    [
        ("A midwife. Ask for Zub.", "Ola Zub", False),
        ("A midwife. Ask for Smith.", "Ola Smith", False),
        ("A midwife. This is a reference for Oje.", "Ola Oje", False),
        ("A mechanic. Worked for Ford.", "Ola Ford", True),
    ],
)
def test_a_given_surname_after_for_goes_unless_it_may_be_an_employer(text, name, stays):
    assert (name.split()[1] in unslant.mask(text, name)) == stays


def test_a_spreadsheets_other_cells_are_kept(cli, tmp_path):
    rows = [
        ["id", "Title", "Text", "note"],
        ["007", "Ana Cruz", f"{BIO}\nSee; above", "Zoë's; =1"],
        ["8", "", "Ana Cruz\n=cmd()", ""],
    ]
    with (tmp_path / "in.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    done = cli("mask", "in.csv", "-o", "out.csv")
    assert done.code == 0 and "Changed 2 of 2 rows" in done.out and "may remain" in done.err
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file, delimiter=";")) == [
            rows[0],
            ["007", "This person", f"{MASKED}\nSee; above", "Zoë's; =1"],
            ["8", "", "cmd()", ""],
        ]


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_typed_columns_are_kept(tmp_path, suffix):
    rows = [
        {"n": 1, "bio": BIO, "who": "Ana Cruz", "tags": ["a"]},
        {"n": None, "bio": None, "who": None, "tags": []},
    ]
    path, output = tmp_path / f"in.{suffix}", tmp_path / f"out.{suffix}"
    if suffix == "parquet":
        pl.DataFrame(rows).cast({"who": pl.Enum(["Ana Cruz"])}).write_parquet(path)
    else:
        path.write_text("\n".join(map(json.dumps, rows)))
    result = unslant.mask_file(path, output, columns="bio", name_column="who")
    read = pl.read_parquet if suffix == "parquet" else pl.read_ndjson
    assert read(output).to_dicts() == [rows[0] | {"bio": MASKED, "who": ""}, rows[1]]
    assert (result.rows, result.rows_changed, result.names_told) == (2, 1, 1)
    assert result.nobody_found == ("row 2",) and "(row 2)" in result.warnings[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("-o", "in.csv", "--force"), "also an input"),
        (("-o", "out.parquet"), "End out.parquet in .csv"),
        (("-o", "out.csv", "--column", "bio"), "needs the columns bio"),
    ],
)
def test_a_mistake_writes_nothing(cli, tmp_path, arguments, message):
    (tmp_path / "in.csv").write_text(f'id,text\n1,"{BIO}"\n')
    done = cli("mask", "in.csv", *arguments)
    assert done.code == 1 and message in done.err
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]
