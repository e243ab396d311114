from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unslant import UnslantError
from unslant.inputs.decoding import read_user_text
from unslant.inputs.sheet import read_lines
from unslant.inputs.wordfile import read_sets, read_tuples, read_words

WORDS = ("nurse", "fiancée", "registered nurse")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "nurse\nfiancée\nregistered nurse\n",
        "# mine\r\n\r\n nurse \r\nfiancée\r\n\r\nregistered nurse",
        'nurse, fiancée, "registered nurse"',
        "My list;\rWord;\rnurse;\rfiancée;\r;\rregistered nurse;\r",
        "nurse\tfiancée\tregistered nurse",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "words").write_bytes(text.encode(encoding))
    assert read_words(tmp_path / "words") == WORDS


@pytest.mark.parametrize(
    ("content", "message"), [(b"\n\n", "no words"), (b"PK\3\4\0\0\x81\x8d", "not plain text")]
)
def test_other_files_are_refused(tmp_path, content, message):
    (tmp_path / "words").write_bytes(content)
    with pytest.raises(UnslantError, match=message):
        read_words(tmp_path / "words")


@pytest.fixture
def saved(tmp_path):
    def save(text, name="list.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ["é", "él\n", "sœur", "niño,niña", "ß;ü", "ÉÈÊ\nàâ", "# coding: cp1252\ncafé", "“é”…"]
)
def test_a_short_file_keeps_its_accents(tmp_path, text, encoding):
    (tmp_path / "words").write_bytes(text.encode(encoding))
    assert read_user_text(tmp_path / "words") == text


# st.characters() would take seconds to build its table of Unicode.
CHARACTER = st.one_of(
    st.integers(first, last).map(chr)
    for first, last in [(1, 12), (14, 0x7F), (0x80, 0x7FF), (0x800, 0xD7FF), (0x10000, 0x10FFFF)]
)


@given(text=st.lists(CHARACTER, max_size=6).map("".join))
def test_utf_8_is_never_taken_for_another_encoding(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("text") / "words"
    path.write_bytes(text.encode())
    assert read_user_text(path) == text


@pytest.mark.parametrize(
    "text",
    [
        "id,Word,notes\n1,nurse,ask Ann\n2,fiancée,\n3,registered nurse,word",
        "```\nnurse  # a job\n\ufefffiancée\nregistered nurse\n```",
    ],
)
def test_notes_are_not_words(saved, text):
    assert read_words(saved(text)) == WORDS


@pytest.mark.parametrize("separator", " \t")
def test_the_rows_of_rs_write_table_may_have_any_numbers(saved, separator):
    text = '"town"|"farm"\n"1"|"new york"|"barn"\n"3"|"tram"|NA\n'.replace("|", separator)
    assert read_sets(saved(text)) == {"town": ("new york", "tram"), "farm": ("barn",)}


def test_a_word_that_could_be_a_heading_takes_no_others_with_it(saved):
    assert read_words(saved("nurse\nname\ndoctor")) == ("nurse", "name", "doctor")


@pytest.mark.parametrize(
    "text",
    [
        "a,é,a\nx,z,y",
        "Exported,Monday\nWord,Group\nx,a\ny,A\nz,é",
        "group,word\na,x\n\N{FULLWIDTH LATIN SMALL LETTER A},y\né,z\n",
    ],
)
def test_no_word_of_a_group_is_lost(saved, text):
    assert read_sets(saved(text)) == {"a": ("x", "y"), "é": ("z",)}


def test_a_header_picks_the_columns_of_tuples(saved):
    path = saved("Pairs,2024\nnote,Male,Female\nok,he,she\n,king,queen")
    assert read_tuples(path, ("female", "male")) == (("she", "he"), ("queen", "king"))


@pytest.mark.parametrize(
    ("read", "name", "text", "message"),
    [
        (read_words, "w.txt", 'a\n"nurse\ndoctor\npilot', "line 2: a quote is not closed"),
        (read_words, "w.json", "[]", "is empty"),
        (read_words, "w.json", '["a", " "]', "an empty entry"),
        (read_words, "w.json", '["a",]', "no comma after the last"),
        (read_sets, "s.json", '{"a": ["x"], "a": ["y"]}', "'a' twice"),
        (read_sets, "s.csv", "sex,name\nf,Ann\nf,Eve\nm,Bob\nm,Tom", "'sex' repeats 'f'"),
        (read_sets, "s.csv", "a,b\n", "no words"),
    ],
)
def test_what_would_be_misread_is_refused(saved, read, name, text, message):
    with pytest.raises(UnslantError, match=message):
        read(saved(text, name))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "w.txt",
            ";;;;\n; Made in Oslo, 2020; by us\n;\n\nnurse\nfiancée\n;later\nregistered nurse",
        ),
        ("w.csv", "job;rating\nnurse;1,5\nfiancée;NA\nregistered nurse;-2"),
        ("w.tsv", "nurse\t?\nfiancée\t3\nregistered nurse\t0"),
        ("w.csv", ",0\n4,nurse\n7,fiancée\n9,registered nurse"),
        ("w.txt", '"x"\n"1"\t"nurse"\n"2"\t"fiancée"\n"3"\t"registered nurse"'),
        ("w.csv", "word,note\nnurse,a; b; c\nfiancée,d|e\nregistered nurse,"),
        ("w.csv", f'word,note\nnurse,"{"long, " * 30_000}"\nfiancée\nregistered nurse'),
        ("w.jsonl", '"nurse"\n"fiancée"\n"registered nurse"'),
    ],
    ids=range(8),
)
def test_comments_headings_and_numbers_are_not_words(saved, name, text):
    assert read_words(saved(text, name)) == WORDS


@pytest.mark.parametrize(
    ("read", "name", "text", "message"),
    [
        (read_words, "w.csv", "job,note\nnurse,x\npilot,y", r"w\.csv:HEADING"),
        (read_words, "w.csv", "job,field,pay\nnurse,care,1\npilot,air,2", "several columns"),
        (read_words, "w.txt", "nurse, pilot\nchef; cook\nvet, judge", "line 2.*another separator"),
        (read_words, "w.txt", "['nurse', 'pilot']", "holds JSON"),
        (read_words, "w.jsonl", '{\n"a": ["x"]\n}', "not JSON Lines"),
        (read_words, "w.jsonl", '{"word": ["x"]}', "line 1: a cell must be a string"),
        (read_sets, "s.csv", "name,age\nAnn,30\nBob,40", "'age' holds numbers"),
        (read_sets, "s.csv", "a,b,notes\nx,y,ask Ann", r"s\.csv:GROUP,GROUP"),
    ],
)
def test_what_is_ambiguous_is_refused_with_a_remedy(saved, read, name, text, message):
    with pytest.raises(UnslantError, match=message):
        read(saved(text, name))


def test_the_user_may_name_the_columns(saved):
    path = saved("sex,first,notes\nf,Ann,x\nf,Eve,y\nm,Bob,z\nm,Tom,")
    assert read_sets(Path(f"{path}:group=sex,word=first")) == {
        "f": ("Ann", "Eve"),
        "m": ("Bob", "Tom"),
    }
    assert list(read_sets(Path(f"{path}:notes,first"))) == ["notes", "first"]
    assert read_lines(Path(f"{path}:first"), "text") == ["Ann", "Eve", "Bob", "Tom"]
    with pytest.raises(UnslantError, match="needs the columns last, but has sex, first"):
        read_words(Path(f"{path}:last"))


def test_a_quoted_na_is_a_word(saved):
    assert read_sets(saved('"a","b"\n"NA","x"\n"y",NA')) == {"a": ("NA", "y"), "b": ("x",)}


def test_a_grid_of_words_is_read_whole_with_a_warning(saved, caplog):
    assert read_words(saved("he,she\nking,queen")) == ("he", "she", "king", "queen")
    assert "list.csv:HEADING" in caplog.text


def test_half_an_emoji_is_replaced(saved):
    assert read_lines(saved('["cut \\ud83d"]', "t.json"), "text") == ["cut \ufffd"]


def test_the_command_says_once_what_it_read_and_how(cli):
    Path("g.csv").write_bytes(b"urban,rural\n\xcc\xe0\xf0\xe8\xff,Ann\nx,\n")
    outcome = cli("probe", "--scorer", "builtins:sorted", "--templates", "cvs", "--groups", "g.csv")
    assert outcome.err.count("Read g.csv: 2 groups: urban, 2 words; rural, 1.") == 1
    assert outcome.err.count("Windows-1252, which gives 'Ìàðèÿ'") == 1
