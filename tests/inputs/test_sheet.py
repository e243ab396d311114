import polars
import pytest
from hypothesis import given
from hypothesis import strategies as st

from unslant import UnslantError
from unslant.inputs.sheet import read_lines, read_sheet, write_sheet


@pytest.mark.parametrize(
    "content",
    [
        'text,score\n"Hi, José",-0.5\n'.encode(),
        "Results\r\n\r\nid;Score;TEXT\r\n;;\r\n1;-0,5;Hi, José\r\n".encode("cp1252"),
        "text\tscore\rHi, José \t-50%\r".encode("utf-16"),
        '"text"\t"score"\n"1"\t"Hi, José"\t-0.5\n'.encode(),
        '"text" "score"\n"7" "Hi, José" -0.5\n'.encode(),
        '```csv\ntext,score\n"Hi, José",-0.5\n```\n'.encode(),
        'sep=,\n text , score,\n"Hi, José", "-0,5",\n'.encode("utf-8-sig"),
    ],
)
def test_every_way_of_saving_reads_the_same(tmp_path, content):
    (tmp_path / "s.csv").write_bytes(content)
    sheet = read_sheet(tmp_path / "s.csv", "text", "score")
    assert (sheet.columns["text"], sheet.numbers("score")) == (["Hi, José"], {0: -0.5})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,value\na,1", "but has text, value"),
        ("text,score\n\na,0,5", "line 3: more cells"),
        ('text,score\n"a,1\nb,2', "line 2: a quote is not closed"),
        ("text;score\na;1,234", "decimals or thousands"),
        ("text;score\na;950\nb;1.200", "line 3: the point.*decimals or thousands"),
        ("text,score\na,1\nb,#N/A", "line 3.*not a number"),
        ("text,score,score\na,1,2", "two columns"),
        ("text,score\n", "no rows"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_place(tmp_path, content, message):
    (tmp_path / "s.csv").write_text(content)
    with pytest.raises(UnslantError, match=message):
        read_sheet(tmp_path / "s.csv", "text", "score").numbers("score")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", 'Text\nFine, really\n"So; ""so"""'),
        ("t.json", '["Fine, really", "So; \\"so\\""]'),
    ],
)
def test_texts_stay_whole(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert read_lines(tmp_path / name, "text") == ["Fine, really", 'So; "so"']


@given(text=st.text("=+-@'\",;\n aé", min_size=1).map(str.strip))
def test_text_comes_back_as_written_and_is_never_a_formula(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("sheet") / "s.csv"
    write_sheet(path, ("text", "score"), [(text, -1.5)])
    assert path.read_text("utf-8").splitlines()[1][1:2] not in tuple("=+-@")
    assert read_sheet(path, "text", "score").columns == {"text": [text], "score": ["-1.5"]}


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "parquet"])
def test_every_kind_of_table_reads_the_same(tmp_path, suffix):
    long = 'a "b",\nc' * 30_000
    frame = polars.DataFrame({"_id": [1, 2], "Text": [long, "José"], "title": [None, "CV"]})
    path = tmp_path / f"t.{suffix}"
    {
        "csv": frame.write_csv,
        "tsv": lambda path: frame.write_csv(path, separator="\t"),
        "jsonl": frame.write_ndjson,
        "parquet": frame.write_parquet,
    }[suffix](path)
    sheet = read_sheet(path, "key", "text", optional=("title", "name"), aliases={"key": ["_id"]})
    assert sheet.columns == {"key": ["1", "2"], "text": [long, "José"], "title": ["", "CV"]}
