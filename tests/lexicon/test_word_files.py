import pytest

from unslant import UnslantError
from unslant.lexicon.wordfile import read_words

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
