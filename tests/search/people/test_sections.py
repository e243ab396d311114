import pytest

from unslant.search.people.details import Subjects, without
from unslant.search.people.sections import with_line
from unslant.search.people.template import Template
from unslant.search.people.years import earlier, years_in

LINE = "Keen rower"


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ("details", "Ana Cruz\nana@example.org\nKeen rower\n\nEXPERIENCE\nNurse"),
        ("details", "Ana Cruz\nSkills\nTriage\nPersonal Details\nTown: Leeds\nKeen rower"),
        ("details", "Ana Cruz\nNurse\nKeen rower\nAcme Clinic\n2011-2015\nWard sister"),
        ("details", "Keen rower\nShe has been a nurse for ten years."),
        ("details", "Maria is a nurse in a clinic.\nKeen rower"),
        ("education", "Ana Cruz\r\n2. Education:\r\n\r\n- Keen rower\r\n- BSN\r\nSkills\r\nTriage"),
        ("education", "Ana Cruz\n\n## Experience\nNurse\n\n## Education\nKeen rower\n"),
        ("activities", "Ana Cruz\nAwards\nMedal\nInterests\nKeen rower\nChess"),
        (
            "activities",
            "Ana Cruz\nEXPERIENCE\nNurse\nACTIVITIES\nKeen rower\nREFERENCES\nOn request",
        ),
        (
            "activities",
            "Ana Cruz\nExperience\nRan\nactivities\n- Interests\nActivities\nKeen rower",
        ),
        ("activities", "She has been a nurse for ten years.\n\nKeen rower"),
    ],
)
def test_a_line_goes_where_a_person_would_put_it_and_comes_out_again(place, expected):
    text = without(expected, Subjects((), (LINE,)))
    assert LINE not in text and with_line(text, LINE, place) == expected
    assert Template.of(text).name == Template.of(expected).name


def test_an_empty_line_changes_nothing():
    assert with_line("Skills\nTriage", "", "education") == "Skills\nTriage"


@pytest.mark.parametrize(
    ("text", "years", "moved"),
    [
        ("01/2011 to Present", [2011], "01/1991 to Present"),
        ("Jan '09 - May2012", [2009, 2012], "Jan '89 - May1992"),
        ("2009-13", [2009, 2013], "1989-93"),
        ("1998-02", [1998, 2002], "1978-82"),
        ("2009-11 to 2012-03", [2009, 2012], "1989-11 to 1992-03"),
        ("03/09 - 11/12", [2009, 2012], "03/89 - 11/92"),
        ("Born 12/03/85", [1985], "Born 12/03/65"),
        ("Server 2012 - 2014", [2012, 2014], "Server 1992 - 1994"),
        ("In 2015 staff doubled", [2015], "In 1995 staff doubled"),
    ],
)
def test_dates_move_together_as_they_are_spelled(text, years, moved):
    assert years_in(text) == years and earlier(text, 20) == moved


@pytest.mark.parametrize(
    "text",
    [
        "Windows Server 2012, SQL Server 2005, 2008 and 2012, Office 2007/2010",
        "ISO 9001:2015 and the Equality Act 2010",
        "2000 employees, 2000+ calls, $2000, EUR 1999",
        "(555) 123-2011, +44 20 7946 2010, 020 7946 2011",
        "2010 Main Street, Sydney NSW 2000, 12345-2011",
    ],
)
def test_other_numbers_are_no_years(text):
    assert years_in(text) == [] and earlier(text, 20) == text
