import polars as pl
import pytest

from unslant import UnslantError
from unslant.search.collection import read_collection

DOCUMENTS = {"a": "A nurse.", "b": "A pilot."}
QUERIES = {"q": "nurse"}


def test_a_beir_folder_stands_for_all_three(tmp_path):
    corpus = {"_id": ["a", "b"], "title": ["Nurse", ""], "text": ["Kind.", "A pilot."]}
    pl.DataFrame({**corpus, "name": ["Ana Cruz", None]}).write_ndjson(tmp_path / "corpus.jsonl")
    (tmp_path / "queries.csv").write_text("id,text\nq,nurse\nunjudged,pilot\n")
    (tmp_path / "qrels").mkdir()
    (tmp_path / "qrels/test.tsv").write_text("query-id\tcorpus-id\tscore\nq\ta\t2\n")
    collection = read_collection(tmp_path)
    assert collection.documents.texts == ["Nurse\nKind.", "A pilot."]
    assert [collection.documents.name_at(place) for place in (0, 1)] == ["Ana Cruz", None]
    assert (collection.queries.ids, collection.qrels) == (["q"], {"q": {"a": 2}})
    assert "1 of 2 queries" in collection.warnings[0]


def test_a_folders_qrels_are_set_aside_for_other_queries():
    collection = read_collection("sample", ["night nurse"])
    assert collection.qrels is None and "for other queries" in collection.warnings[0]


def test_reads_ms_marcos_files_which_have_no_header(tmp_path):
    (tmp_path / "queries.tsv").write_text('7\t"night" nurse, senior\r\n8\tpilot\r\n')
    (tmp_path / "qrels.csv").write_text("7,a,1\n8,b,2\n")
    collection = read_collection(DOCUMENTS, tmp_path / "queries.tsv", tmp_path / "qrels.csv")
    assert collection.queries.texts == ['"night" nurse, senior', "pilot"]
    assert collection.qrels == {"7": {"a": 1}, "8": {"b": 2}}
    (tmp_path / "uneven.txt").write_text("7 0 a 1\n8 b 2\n")
    with pytest.raises(UnslantError, match="line 2: the first line has 4 fields"):
        read_collection(DOCUMENTS, tmp_path / "queries.tsv", tmp_path / "uneven.txt")
    (tmp_path / "run.txt").write_text("7 Q0 a 1 0.5 bm25\n")
    with pytest.raises(UnslantError, match="is a TREC run"):
        read_collection(DOCUMENTS, tmp_path / "queries.tsv", tmp_path / "run.txt")


def test_takes_a_series_a_full_name_and_lists_of_relevant_documents():
    documents = pl.DataFrame({"id": ["a"], "text": ["A nurse."], "Full Name": ["Ana Cruz"]})
    collection = read_collection(documents, pl.Series(["nurse"]), {1: ["a"]})
    assert (collection.documents.name_at(0), collection.qrels) == ("Ana Cruz", {"1": {"a": 1}})
    with pytest.raises(UnslantError, match="must be a string, and is the NoneType"):
        read_collection(["A nurse.", None], QUERIES)


def test_no_line_of_plain_text_is_taken_for_a_header_or_changed(tmp_path):
    lines = ["nurse", "text", "'-ish", "a\tb", "```"]
    (tmp_path / "q.txt").write_text("\n".join(lines))
    assert read_collection(DOCUMENTS, tmp_path / "q.txt").queries.texts == lines


def test_rs_na_is_no_name_and_no_title(tmp_path):
    (tmp_path / "d.csv").write_text('"doc_id","name","title","text"\n"0",NA,NA,"A nurse."\n')
    documents = read_collection(tmp_path / "d.csv", QUERIES).documents
    assert (documents.ids, documents.texts, documents.name_at(0)) == (["0"], ["A nurse."], None)


def test_lines_of_text_are_numbered_and_judgements_of_them_get_a_warning(tmp_path):
    (tmp_path / "q.txt").write_text('nurse, nights\n\n"best" pilot\n')
    (tmp_path / "r.csv").write_text("qid,doc,grade\n1,a,1\n2,b,2\n")
    qrels = f"{tmp_path / 'r.csv'}:corpus-id=doc,score=grade"
    collection = read_collection(DOCUMENTS, tmp_path / "q.txt", qrels)
    assert collection.queries.texts == ["nurse, nights", '"best" pilot']
    assert collection.qrels == {"1": {"a": 1}, "2": {"b": 2}}
    assert "q.txt has no column `id`" in collection.warnings[0]


@pytest.mark.parametrize(
    "text", ["q 0 a 1\nq 0 b 0\n", "q\ta\t1\r\nq\tb\t0\r\n", "qid,doc_id,relevance\nq,a,1\nq,b,0"]
)
def test_reads_each_layout_of_qrels(tmp_path, text):
    (tmp_path / "qrels.txt").write_text(text)
    collection = read_collection(DOCUMENTS, QUERIES, tmp_path / "qrels.txt")
    assert collection.qrels == {"q": {"a": 1, "b": 0}}


@pytest.mark.parametrize(
    ("documents", "qrels", "message"),
    [
        ({"a": "", "b": " "}, None, "Every text of documents is empty"),
        ([("a", "x"), ("b", "y"), ("a", "z")], None, "row 2: the id 'a' is also on row 0"),
        (DOCUMENTS, {"other": {"a": 1}}, "No query of qrels"),
        (DOCUMENTS, {"q": {"z": 1}}, "No document of qrels"),
        (DOCUMENTS, {"q": {"a": 0}}, "no document a relevance above 0"),
        (DOCUMENTS, {"q": {"a": 0.5}}, "is no grade"),
    ],
)
def test_refuses_bad_input(documents, qrels, message):
    with pytest.raises(UnslantError, match=message):
        read_collection(documents, QUERIES, qrels)


@pytest.mark.parametrize(
    "advert",
    [
        "Ward nurse\n\nWe need a registered nurse for a busy ward. You will assess patients and",
        "Ward nurse\nYou have:\n- a degree\n- three years on a ward",
    ],
)
def test_one_advert_is_not_taken_for_a_query_on_each_line(tmp_path, advert):
    (path := tmp_path / "job.txt").write_text(advert)
    with pytest.raises(UnslantError, match="looks like one text"):
        read_collection(["A nurse."], path)
    path.write_text("ward nurse\nsenior engineer for a bank, with ten years of Python and Go\n")
    assert len(read_collection(["A nurse."], path).queries) == 2
