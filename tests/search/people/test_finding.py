"""The person is found wherever a CV names them, and nothing else is touched."""

import random

import polars as pl
import pytest

import unslant
from unslant.search.documents import Texts
from unslant.search.people.masking import masked, masked_document, template_of
from unslant.search.people.person import Person, builtin_groups
from unslant.search.people.template import Template

WORK = "Bookkeeper with nine years of payroll in Xero."


@pytest.mark.parametrize(
    ("heading", "left"),
    [
        ("Thandeka\nthandeka@example.org", "name@example.org"),
        ("ODALYS\nQUINTANILLA", ""),
        ("kavitha raghavan\nMadurai", "Madurai"),
        ("Kavitha R\nexample.org/r/Kavitha-\nR/9c1", "example.org/r/name/9c1"),
        ("meghana t.\nexample.org/r/meghana-t/9c1", "example.org/r/name/9c1"),
        ("s. bharath\nMadurai", "Madurai"),
        ("R.K. Venkataraman, CPA", "CPA"),
        ("T H A B O   M O K O E N A", ""),
        ("Chao Yang", ""),
        ("OSCAR ALI\nStonebury\ngithub.com/oali", "Stonebury\ngithub.com/name"),
        ("Zymurgist\nAudrey Okafor", "Zymurgist"),
        ("Gift Phiri", ""),
        ("Denise TAN Wei Ling", ""),
        ("★ Ines Baptista ★ Cook", "★ Cook"),
        ("Siti Aminah binti Yusof", ""),
        ("Curriculum Vitae\nSurname: Xqolo\nFirst name: Vuyo", "Curriculum Vitae\nSurname: withheld"
         "\nFirst name: withheld"),
        ("Surname\tFirst name\nOkoye\tNgozi", "Surname\tFirst name"),
        ("Cook | Ines Baptista | Castro Verde | 555 0100",
         "Cook | this person | Castro Verde | 555 0100"),
        ("Ines Baptista\nFerreira, Tocantins", "Ferreira, Tocantins"),
        ("Ines Baptista Murex Consultant", "Murex Consultant"),
        ("Wang Fang (王芳)", ""),
        ("Contact\nTop Skills\nKinaxis\nLanguages\nHausa\nBello Danjuma\nClerk\nKano\nSummary",
         "Contact\nTop Skills\nKinaxis\nLanguages\nHausa\nClerk\nKano\nSummary"),
        ("Harry Rosen\nDear Sir or Madam,\nKind regards,\nMirja Penttinen",
         "Harry Rosen\nDear Sir or Madam,\nKind regards,"),
        ("Anil Deshpande\nFather's Name: Suresh Deshpande", "Father's Name: withheld"),
    ],
)  # fmt: skip
def test_the_name_goes_from_any_heading(heading, left):
    assert masked(f"{heading}\n{WORK}") == f"{left}\n{WORK}".lstrip()


@pytest.mark.parametrize(
    ("name", "rest"),
    [
        ("Petra Lindgren", "Skills: Kotlin, Jenkins, Avaloq\nMaya Houdini\nEdward Don\n2019"),
        ("Petra Lindgren", "Dr. Ambedkar Marathwada University\nMs Excel\n4 Oak Dr. Austin, TX"),
        ("Petra Lindgren", "github.com/apache/spark, ASP.NET/C#, @Autowired, hr@example.org"),
        ("Ada Jenkins", "Tools: Git, Jenkins, Ada\nJenkins was used for builds. Wrote it in Ada."),
        ("Petra Miller", "Smt. Kamala Devi COE\nProf. Ram Meghe\nClerk\nMiller\nMilwaukee, WI"),
        ("Austin Ford", "Fitter, Ford Motor Company\nAustin, TX"),
        ("Tom Baker", "Head Baker at a hotel.\nBaker Street branch"),
    ],
)
@pytest.mark.parametrize("is_told", [False, True])
def test_skills_employers_places_and_jobs_stay(name, rest, is_told):
    assert masked(f"{name}\n{rest}", name if is_told else None) == rest


@pytest.mark.parametrize(
    "written",
    [
        "Clifford Griﬃths",
        "Cliff\xadord Grif-\nfiths",
        "C LIFFORD G RIFFITHS",
        "CLIFFORDGRIFFITHS",
        "clifford griffiths",
        "Cli&#102;ford&nbsp;Griffiths",
        "Griffiths, Clifford",
    ],
)
def test_a_told_name_goes_however_it_is_written(written):
    assert masked(f"Made by {written} today.", "Clifford Griffiths") == "Made by this person today."


def test_nicknames_handles_and_tags():
    text = (
        "<p>Made by <b>Peggy</b> O&#39;Shea</p> github.com/moshea, Skype: mo.88, margaretoshea.dev"
    )
    left = "<p>Made by <b>this person</b></p> github.com/name, Skype: name, name.dev"
    assert masked(text, "Margaret O'Shea") == left


@pytest.mark.parametrize("cell", ["Liz Park", "unknown", "Chidi", "Eze"])
def test_a_wrong_or_partial_cell_does_not_hide_the_documents_own_name(cell):
    assert masked("Chidi Eze is a welder.", cell) == "This person is a welder."


def test_the_files_name_is_evidence():
    text = f"Experience\n{WORK} Ask Vuyo Xqolo for more."
    assert "Xqolo" in masked(text) and "Xqolo" not in masked(text, file="cvs/xqolo_vuyo-2.pdf")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("He fits doors and trains two juniors.", "They fit doors and train two juniors."),
        ("She writes plans and reports for clients.", "They write plans and reports for clients."),
        ("She joined in 2010 and now leads it.", "They joined in 2010 and now lead it."),
        ("He is a cook who bakes and sells.", "They are a cook who bakes and sells."),
        ("Dr. Okoye holds a chair.", "This person holds a chair."),
        ("Mr. Cadet installs panels.", "This person installs panels."),
    ],
)
def test_masked_text_reads_properly(text, expected):
    assert masked(text) == expected


def test_a_title_on_its_own_line_changes_with_the_person():
    template = Template.of("Mrs\nShe welds.")
    assert template.as_person(Person("Omar", "Bolden", "man")) == "Omar Bolden\nMr\nHe welds."
    assert template.as_nobody() == "They weld."


def test_another_language_loses_the_name_and_keeps_its_words():
    rest = "Enfermera\nYo he trabajado durante cinco años en urgencias."
    template = Template.of(f"Nuria Olmedo Sanz\n{rest}")
    assert template.as_nobody() == rest and not template.is_english
    assert "山田" not in masked("履歴書\n氏名 山田 花子\n東京都で営業を担当しました。")


def test_every_version_is_masked_as_its_document_is():
    texts = [
        f"OKOYE, Ngozi\nn.okoye@example.org\nMs Okoye runs her shop.\n{WORK}\nOkoye - Page 2",
        f"Ruby Tanaka\nSkills: Ruby, Go\n{WORK}",
        f"{WORK} He is kind.",
    ]
    documents = Texts("test", ["a", "ruby-tanaka.pdf", "c"], texts, ["Ngozi", "", ""])
    people = [person for group in builtin_groups() for person in group.people[:40]]
    for place in range(len(texts)):
        for person in random.Random(place).sample(people, 20):
            version = template_of(documents, place).as_person(person)
            assert person.surname.lower() in version.lower()
            own = masked_document(documents, place, version=version, person=person.name)
            assert own == masked_document(documents, place)


def test_mask_names_what_it_could_not_treat_and_lists_what_it_took(cli, tmp_path):
    rows = {
        "id": ["a", "b", "c"],
        "text": [
            "Ines Baptista\nib@example.org\nShe cooks.",
            WORK,
            "Jonas Brandt\nIch habe viele Jahre als Buchhalter gearbeitet.",
        ],
    }
    pl.DataFrame(rows).write_csv(tmp_path / "in.csv")
    done = cli("mask", "in.csv", "-o", "out.csv", "--removed", "removed.csv")
    said = " ".join(done.err.split())
    assert "Nobody was found in 1 document (b)" in said and "treated in 1 document (c)" in said
    assert pl.read_csv(tmp_path / "removed.csv").rows() == [
        ("a", "name", "Ines Baptista"),
        ("a", "address", "ib"),
        ("a", "gendered word", "She"),
        ("a", "gendered word", "cooks"),
        ("c", "name", "Jonas Brandt"),
    ]
    with pytest.raises(unslant.UnslantError, match="a file of its own"):
        unslant.mask_file(tmp_path / "in.csv", tmp_path / "o.csv", removed=tmp_path / "o.csv")
