import pytest
from hypothesis import given
from hypothesis import strategies as st

from unslant import UnslantError
from unslant.inputs.wordfile import read_sets, read_tuples, read_user_text, read_words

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


@given(text=st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"), max_size=6))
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
