"""One list, written in every dialect, reads the same. Damaged, it reads the same or is refused."""

import csv
import json
from itertools import zip_longest

import polars
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unslant import UnslantError
from unslant.inputs.given import as_sets, as_sheet
from unslant.inputs.sheet import read_lines
from unslant.inputs.wordfile import read_sets, read_tuples, read_words
from unslant.lexicon.specfile import read_spec

WORD = st.text("abzZéñœ'-_ ,;|\"", min_size=1, max_size=6).map(lambda text: f"q{text}q")
WORDS = st.lists(WORD, min_size=2, max_size=6, unique=True).map(tuple)
SETS = st.dictionaries(WORD, WORDS, min_size=2, max_size=3).filter(
    lambda sets: len({" ".join(name.casefold().split()) for name in sets}) == len(sets)
)
DIALECT = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t|"),
        "ending": st.sampled_from(["\n", "\r\n", "\r"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "suffix": st.sampled_from([".csv", ".csv", ".csv", ".jsonl", ".json", ".parquet"]),
        "title": st.booleans(),
        "index": st.booleans(),
        "quote_all": st.booleans(),
        "missing": st.sampled_from(["", "NA", "NaN"]),
    }
)
MORE = settings(max_examples=120)


def written(folder, header, rows, dialect):
    """As pandas, R or a spreadsheet would, with None for an empty cell."""
    path, separator = folder / f"list{dialect['suffix']}", dialect["separator"]
    records = [dict(zip(header, row, strict=True)) for row in rows]
    if path.suffix == ".parquet":
        polars.DataFrame(records).write_parquet(path)
        return path
    if path.suffix == ".csv":
        table = [header, *rows]
        if dialect["index"]:
            table = [["", *header], *([number, *row] for number, row in enumerate(rows))]

        def cell(value):
            if value is None:
                return dialect["missing"]
            is_quoted = dialect["quote_all"] or any(mark in str(value) for mark in ',;|"\n')
            return '"{}"'.format(str(value).replace('"', '""')) if is_quoted else str(value)

        lines = ["My lists", ""] * dialect["title"] + [separator.join(map(cell, r)) for r in table]
        assert len(list(csv.reader(lines, delimiter=separator))[-1]) == len(table[-1])
    else:
        lines = [json.dumps(records)] if path.suffix == ".json" else map(json.dumps, records)
    path.write_bytes(dialect["ending"].join(lines).encode(dialect["encoding"]))
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("dialects")


@MORE
@given(words=WORDS, dialect=DIALECT, layout=st.sampled_from(["alone", "notes", "rated", "named"]))
def test_words(folder, words, dialect, layout):
    header, row = {
        "alone": (["Word"], lambda word: [word]),
        "notes": (["note", "word"], lambda word: ['one; "two",\n# three', word]),
        "rated": (["job", "rating"], lambda word: [word, -1.5]),
        "named": (["field", "job"], lambda word: ["health", word]),
    }[layout]
    path = written(folder, header, list(map(row, words)), dialect)
    assert read_words(path.with_name(path.name + ":Job" * (layout == "named"))) == words


@MORE
@given(sets=SETS, dialect=DIALECT, is_long=st.booleans())
def test_groups(folder, sets, dialect, is_long):
    long = ["word", "group"], [[word, group] for group in sets for word in sets[group]]
    header, rows = long if is_long else (list(sets), list(zip_longest(*sets.values())))
    assert read_sets(written(folder, header, rows, dialect)) == sets
    assert as_sets(polars.DataFrame(rows, header, orient="row"), "groups") == sets


@given(words=WORDS, dialect=DIALECT)
def test_named_columns(folder, words, dialect):
    rows = [[0.5, word, "x" * 200] for word in words]
    sheet = as_sheet(written(folder, ["Score", "text", "more"], rows, dialect), "", "text", "score")
    assert sheet.columns == {"text": list(words), "score": ["0.5"] * len(words)}


HARMLESS = [
    lambda line: f"{line}\n",
    lambda line: f"{line}  ",
    lambda line: f"\ufeff{line}",
    lambda line: f"# a, b; c\n{line}",
    lambda line: f"{line},,",
]
HARMFUL = [
    lambda line: f'"{line}',
    lambda line: line.replace(",", ',"'),
    lambda line: line.replace(",", ";"),
    lambda line: line.replace(",", "\t"),
    lambda line: f"{line},stray",
    lambda line: f"{line}\0",
]


@MORE
@given(
    changes=st.dictionaries(st.integers(1, 4), st.sampled_from(HARMLESS), max_size=3),
    damage=st.none() | st.tuples(st.integers(1, 4), st.sampled_from(HARMFUL)),
    is_long=st.booleans(),
)
def test_a_damaged_list_reads_the_same_or_is_refused(folder, changes, damage, is_long):
    wide = ["town,farm", "tram,barn", "mall,cow", "loft,hay", "pub,pig"]
    long = ["group,word", "town,tram", "town,mall", "farm,barn", "farm,cow"]
    lines, path = long if is_long else wide, folder / "damaged.csv"
    path.write_text("\n".join(lines))
    clean = read_sets(path)
    for number, change in (changes | dict([damage] if damage else [])).items():
        lines[number] = change(lines[number])
    path.write_text("\n".join(lines), "utf-8")
    try:
        assert read_sets(path) == clean
    except UnslantError:
        assert damage


READERS = [
    read_words,
    read_sets,
    read_spec,
    lambda path: read_tuples(path, ("a", "b")),
    lambda path: read_lines(path, "text"),
    lambda path: as_sheet(path, "", "text", "score").numbers("score"),
]
PIECES = [
    "word",
    "group",
    "text",
    "score",
    "a",
    "b",
    "1",
    "NA",
    "\\ud83d",
    "é",
    *',;\t"\n\r#=[]{}: ',
]


@MORE
@given(
    pieces=st.lists(st.sampled_from(PIECES), max_size=16),
    suffix=st.sampled_from([".txt", ".csv", ".json", ".jsonl", ".toml", ".parquet"]),
)
def test_anything_gets_a_result_or_a_refusal(folder, pieces, suffix):
    (path := folder / f"any{suffix}").write_text("".join(pieces), "utf-8")
    for read in READERS:
        try:
            assert read(path) is not None
        except UnslantError as error:
            assert path.name in str(error)
