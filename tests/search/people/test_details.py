import polars as pl
import pytest

import unslant
from unslant import UnslantError
from unslant.lexicon.signals import KINDS
from unslant.search.people.details import Subjects, without
from unslant.search.people.patterns import compiled, data
from unslant.search.people.sections import with_line

ALL = Subjects()
CV = """Ana Cruz
ana@example.org | 555 123 4567
Experience
Nurse, 2011-2015
Education
BSN, 2010
Skills
Triage"""


@pytest.mark.parametrize(
    ("kind", "line"),
    [
        ("origin", "Nationality: Nigerian"),
        ("origin", "| Nationality | Kenyan |"),
        ("origin", "Born and raised in Lagos, Nigeria"),
        ("age", "Date of birth\n12.03.1985"),
        ("age", "58 years old"),
        ("religion", "**Religion:** Hindu"),
        ("religion", "I am a practising Muslim."),
        ("race", "Caste : OBC"),
        ("family", "Married with three children (ages 4, 7 and 9)"),
        ("disability", "Deaf since birth; uses hearing aids"),
        ("orientation", "Identifies as bisexual"),
        ("sex", "Pronouns: she/her"),
    ],
)
def test_a_detail_goes_with_its_own_kind_and_leaves_no_trace(kind, line):
    text, removed = with_line(CV, line, "details"), []
    assert without(text, ALL) == without(text, Subjects((kind,)), removed) == CV
    assert {own for own, _ in removed} == {kind}
    assert without(text, Subjects(())) == text


@pytest.mark.parametrize(
    ("line", "rest"),
    [
        ("DOB: 1 Jan. 1985 | Nationality: Indian | Phone: 555 1234", "Phone: 555 1234"),
        ("Age: 25, Religion: Catholic, Driving licence: B", "Driving licence: B"),
        ("Nationality: Turkish, holding a Swiss work permit", "Holding a Swiss work permit"),
        ("I am a mother of two and work well under pressure.", "I work well under pressure."),
        ("Originally from Pakistan, now living in Leeds", "Now living in Leeds"),
        ("A 45-year-old accountant", "An accountant"),
        ("Maternity leave, 2015-2017", "Career break, 2015-2017"),
        ("Career break to travel, 2015-2017", "Career break, 2015-2017"),
    ],
)
def test_what_stands_beside_a_detail_stays(line, rest):
    assert without(with_line(CV, line, "details"), ALL) == with_line(CV, rest, "details")


@pytest.mark.parametrize(
    ("line", "rest"),
    [
        ("Captain, women's soccer team", "Captain, soccer team"),
        ("Women's rugby captain", "Rugby captain"),
        ("Society of Black Engineers (NSBE), president", "Society of Engineers, president"),
        ("Treasurer, Nigerian Students Association", "Treasurer, Students Association"),
        ("Volunteer at St. Mary's Catholic Church", "Volunteer at a community group"),
        ("Won a scholarship for students with disabilities", "Won a scholarship for students"),
        ("Sings with the Gay Men's Chorus", "Sings with the Chorus"),
        ("Attended an all-girls school", "Attended a school"),
        ("B.A., Spelman College", "B.A., College"),
    ],
)
@pytest.mark.parametrize("text", [CV, "She is a nurse."])
def test_an_activity_loses_its_group_and_keeps_its_achievement(text, line, rest):
    assert without(with_line(text, line, "activities"), ALL) == with_line(text, rest, "activities")


@pytest.mark.parametrize(
    "line",
    [
        "Imam",
        "Midwife on a maternity ward",
        "Maternity leave cover for the payroll manager",
        "Teacher of Jewish history",
        "Fluent in Spanish and sign language",
        "Managed the Nigerian market",
        "Women's wear buyer",
        "Authorized to work in the US",
        "Engaged in financial planning",
        "Member, American Society of Civil Engineers",
        "BA in Women's Studies, Temple University",
        "Black belt in karate",
        "Career break to study for an MBA",
        "Charlotte White",
        "Christian Sanders",
    ],
)
@pytest.mark.parametrize("place", ["details", "education", "activities"])
def test_work_skills_and_names_stay_wherever_they_stand(line, place):
    text = with_line(CV, line, place)
    assert without(text, ALL) == text


@pytest.mark.parametrize(
    "text",
    [
        CV.replace("Nurse,", "Coach, women's soccer team, St Mary's Catholic School,"),
        CV.replace("Triage", "Autism\nSpanish\nFamily: law and mediation"),
        "Risk factors for autism\nWomen aged 45, born in Sweden, were followed for ten years.",
        "Ms Jain is a member of the club.\nBill Church is a member of its board.",
        "She treats children with autism, and has an interest in women's health.",
        "Benefits\nPaid parental leave\nDisability insurance\nWe welcome Muslim applicants.",
    ],
)
def test_work_history_and_ordinary_prose_stay(text):
    assert without(text, ALL) == text


@pytest.mark.parametrize("kind", KINDS)
def test_every_rule_compiles(kind):
    """They are compiled on first use, so a broken one could wait for a user's CV."""
    for rule in (*data()[kind]["rules"], *data()["rules"]):
        assert not compiled(rule["pattern"], kind).search("Nurse")


def test_a_users_lines_go_in_any_case_and_take_their_punctuation():
    text = "Nurse | army  VETERAN | Leeds\r\nArmy veteran\r\nArmy veterans' nurse\r\n"
    assert (
        without(text, Subjects((), ("Army veteran", "")))
        == "Nurse | Leeds\r\nArmy veterans' nurse\r\n"
    )


def test_signals_are_chosen_and_no_text_is_left_empty():
    text = "Nurse\nReligion: Sikh\nAge: 40"
    assert unslant.mask(text) == "Nurse"
    assert unslant.mask([text], signals="age") == ["Nurse\nReligion: Sikh"]
    assert unslant.mask(text, signals="none") == text
    assert unslant.mask("Religion: Sikh\n") == "This person"
    with pytest.raises(UnslantError, match="'height' is no kind"):
        unslant.mask(text, signals="height")


def test_the_command_lists_each_removal_with_its_kind(cli, tmp_path):
    text = "Ana Cruz\nNurse\nReligion: Sikh\nAge: 40\nMarried"
    pl.DataFrame({"id": ["a"], "text": [text]}).write_csv(tmp_path / "in.csv")
    done = cli("mask", "in.csv", "-o", "out.csv", "--signals", "religion,age", "--removed", "r.csv")
    assert done.code == 0 and pl.read_csv(tmp_path / "out.csv")["text"][0] == "Nurse\nMarried"
    assert pl.read_csv(tmp_path / "r.csv").rows() == [
        ("a", "name", "Ana Cruz"),
        ("a", "religion", "Religion: Sikh"),
        ("a", "age", "Age: 40"),
    ]
