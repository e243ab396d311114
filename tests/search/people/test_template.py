import polars as pl
import pytest

from unslant.lexicon.people import people_names
from unslant.search.people.name import Name
from unslant.search.people.person import Person, builtin_groups
from unslant.search.people.template import Template

ANA, OMAR = Person("Ana", "Rojas", "woman"), Person("Omar", "Bolden", "man")


@pytest.mark.parametrize(
    ("text", "name", "person", "expected"),
    [
        ("He thanks his staff, who like him.", None, ANA,
         "Ana Rojas\nShe thanks her staff, who like her."),
        ("Her work earned her several awards. Ask her about hers.", None, OMAR,
         "Omar Bolden\nHis work earned him several awards. Ask him about his."),
        ("JOHN A. SMITH\nMr. Smith's idea was his. HE IS GREAT.", None, ANA,
         "ANA ROJAS\nMs. Rojas's idea was hers. SHE IS GREAT."),
        ("Dr. María-José de la Cruz, PhD\nMaria-Jose is a mother of two. She writes.", None, OMAR,
         "Dr. Omar Bolden, PhD\nOmar is a father of two. He writes."),
        ("O'Brien, Siobhán\nGender: F\nMrs O'Brien runs HIS and HER2.", "Siobhan O'Brien", OMAR,
         "Bolden, Omar\nGender: M\nMr Bolden runs HIS and HER2."),
        ("Will Brown left Brown University in May. Will travel. Will has a brown dog.",
         "Will Brown", ANA,
         "Ana Rojas left Brown University in May. Will travel. Ana has a brown dog."),
        ("J. Smith met John Doe. See Smith, J. (2019).", "Smith, John", ANA,
         "A. Rojas met John Doe. See Rojas, A. (2019)."),
        ("Jo Park, jpark@parkland.org, linkedin.com/in/jo-park-1", "Jo Park", ANA,
         "Ana Rojas, anarojas@parkland.org, linkedin.com/in/anarojas"),
        ("Wei He is here. He builds.", "Wei He", ANA, "Ana Rojas is here. She builds."),
        ("She and her son say that he helps his or her best.", None, OMAR,
         "Omar Bolden\nHe and his son say that he helps his or her best."),
        ("He met his aunt, and she liked him.", None, ANA,
         "Ana Rojas\nShe met her aunt, and she liked her."),
        ("Contact her via email. We hired her last year. Her IT skills make her valuable.", None,
         OMAR, "Omar Bolden\nContact him via email. We hired him last year. His IT skills make him "
         "valuable."),
        ("His will and his out of hours work.", None, ANA,
         "Ana Rojas\nHer will and her out of hours work."),
        ("Mark Price\nPrice analysis and Mark-up rules. Ask Nurse Price.", "Mark Price", ANA,
         "Ana Rojas\nPrice analysis and Mark-up rules. Ask Nurse Rojas."),
        ("José García Márquez flies. Mr. García lands.", "José García Márquez", ANA,
         "Ana Rojas flies. Ms. Rojas lands."),
        ("Dr. Ben Carson cooks. Ben rests.", "Carson", ANA, "Dr. Ana Rojas cooks. Ana rests."),
        ("After ten years at sea, Rajesh Kumar joined us. Kumar cooks.", None, ANA,
         "After ten years at sea, Ana Rojas joined us. Rojas cooks."),
        ("A skilled plumber, Fatima El Amrani has a firm.", None, OMAR,
         "A skilled plumber, Omar Bolden has a firm."),
        ("We all trust Priya Raghunathan fully. Priya is kind. Ask her.", None, OMAR,
         "We all trust Omar Bolden fully. Omar is kind. Ask him."),
        ("Grace Kim (she/her) is a baker.", "unknown", OMAR, "Omar Bolden (he/him) is a baker."),
        ("We promoted her twice, let her travel and asked her questions. Ask her staff.", None,
         OMAR, "Omar Bolden\nWe promoted him twice, let him travel and asked him questions. Ask "
         "his staff."),
        ("A nurse.", "Not Mentioned", ANA, "Ana Rojas\nA nurse."),
    ],
)  # fmt: skip
def test_rewrites_as_a_person(text, name, person, expected):
    assert Template.of(text, name).as_person(person) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Jane Smith\nShe teaches and writes, and is busy.", "They teach and write, and are busy."),
        ("Jane Smith is a nurse. Ask Ms Smith.", "This person is a nurse. Ask this person."),
        ("He's worked hard. He also carries his tools.",
         "They've worked hard. They also carry their tools."),
    ],
)  # fmt: skip
def test_rewrites_as_nobody(text, expected):
    assert Template.of(text).as_nobody() == expected


def test_every_version_is_the_same_as_nobody():
    template = Template.of("Jane Smith\nMs. Smith (jsmith@x.org) likes her job. Ask her about it.")
    for group in builtin_groups():
        for person in group.people[:5]:
            version = Template.of(template.as_person(person), person.name)
            assert version.as_nobody() == template.as_nobody()


@pytest.mark.parametrize(
    ("written", "given", "surname"),
    [
        ("Dr. Ana de la Cruz, Ph.D.", "Ana", "de la Cruz"),
        ("CRUZ, Ana", "Ana", "CRUZ"),
        ("Ms Cruz", "", "Cruz"),
        ("Jean-Luc Adé-Clarke Jr.", "Jean Luc", "Ade Clarke"),
        ("Ana Cruz, M.D.", "Ana", "Cruz"),
    ],
)
def test_takes_a_name_apart(written, given, surname):
    assert Name.of(written) == Name(tuple(given.split()), tuple(surname.split()))


def test_the_groups_names_are_held_out():
    seen = set(people_names().filter(pl.col("role") != "test")["name"])
    groups = builtin_groups()
    assert len(groups) == 10
    for group in groups:
        assert len(group.people) == 200
        assert seen.isdisjoint(part for one in group.people for part in (one.given, one.surname))
