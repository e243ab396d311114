"""The files and folders in which documents, queries and qrels come, for an audit and for `mask`."""

import gzip
import json

import numpy as np
import polars as pl
import pytest

import unslant
from support.files import docx, folder_of, paragraph, pdf, workbook
from unslant import UnslantError
from unslant.inputs.given import as_words
from unslant.inputs.sheet import read_sheet
from unslant.report.card import shareable
from unslant.search.collection import read_collection
from unslant.search.documents import read_documents

TEXTS = {"d1": "A nurse.", "d2": "A cook."}
QUERIES = {"q1": "nurse"}
CV = "Ana Cruz is a nurse. She leads a ward."
MASKED = "This person is a nurse. They lead a ward."


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def encode(texts):
    words = ("nurse", "cook", "Ana", "She")
    return np.array([[1, len(text) % 7, *map(text.count, words)] for text in texts], float)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", lines({"id": key, "contents": text} for key, text in TEXTS.items())),
        (
            "a.jsonl.gz",
            gzip.compress(lines({"_id": k, "text": t} for k, t in TEXTS.items()).encode()),
        ),
        ("a.tsv.gz", gzip.compress(b"d1\tA nurse.\nd2\tA cook.\n")),
        ("a.tsv", "d1\thttp://a.example\t\tA nurse.\nd2\thttp://b.example\tA cook.\t\n"),
    ],
    ids=["Pyserini", "packed JSON Lines", "packed passages", "MS MARCO's documents"],
)
def test_other_layouts_give_the_same_documents(tmp_path, name, content):
    documents = read_documents(folder_of(tmp_path, {name: content}) / name)
    assert dict(zip(documents.ids, documents.texts, strict=True)) == TEXTS


def test_a_stray_nul_from_a_pdf_does_not_make_a_table_binary(tmp_path):
    text = f"{CV * 9} Certi\0ed."
    assert read_documents(folder_of(tmp_path, {"a.csv": f"text\n{text}"}) / "a.csv").texts == [text]


def test_a_cut_or_swollen_gzip_file_is_refused(tmp_path):
    swollen = gzip.compress(b" " * 2**20) * 9
    folder_of(tmp_path, {"cut.jsonl.gz": gzip.compress(b"{}" * 99)[:-9], "big.txt.gz": swollen})
    with pytest.raises(UnslantError, match="not a whole gzip file"):
        read_documents(tmp_path / "cut.jsonl.gz")
    with pytest.raises(UnslantError, match="limit of 8 MB"):
        as_words(tmp_path / "big.txt.gz", "words")


def test_any_table_may_be_a_workbook(tmp_path):
    rows = [[], ["Applicants"], ["ID", "Text"], [7, "A nurse.\nOn nights."], [], [7, "A cook."]]
    with pytest.raises(UnslantError, match="row 6: the id '7' is also on row 4"):
        read_documents(workbook(tmp_path / "a.xlsx", rows))
    documents = read_documents(workbook(tmp_path / "a.xlsx", [["Notes"]], rows[:4], []))
    assert (documents.ids, documents.texts) == (["7"], ["A nurse.\nOn nights."])
    assert as_words(workbook(tmp_path / "b.xlsx", [["word"], ["nun"], ["monk"]]), "") == (
        "nun",
        "monk",
    )
    with pytest.raises(UnslantError, match="several sheets"):
        read_documents(workbook(tmp_path / "a.xlsx", rows[:4], rows[:4]))
    with pytest.raises(UnslantError, match="far outside"):
        read_documents(
            workbook(tmp_path / "a.xlsx", [["text"], *[[]] * 9999, [None] * 800 + ["x"]])
        )
    with pytest.raises(UnslantError, match="damaged"):
        read_documents(folder_of(tmp_path, {"a.xlsx": "id,text"}) / "a.xlsx")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.csv", "query_id,doc_id,grade\nq1,d1,1\nq1,d2,0\n"),
        ("q.csv", "query_id,doc_id,relevant\nq1,d1,Yes\nq1,d2,no\n"),
        ("q.json", '{"q1": {"d1": 1, "d2": 0}}'),
    ],
)
def test_grades_are_read_in_each_layout(tmp_path, name, content):
    path = folder_of(tmp_path, {name: content}) / name
    assert read_collection(TEXTS, QUERIES, path).qrels == {"q1": {"d1": 1, "d2": 0}}


def test_grades_under_an_unknown_heading_are_not_ignored(tmp_path):
    path = folder_of(tmp_path, {"q.csv": "qid,docid,hired\nq1,d1,1\nq1,d2,0\n"}) / "q.csv"
    with pytest.raises(UnslantError, match="hired may hold the grades"):
        read_collection(TEXTS, QUERIES, path)
    assert read_collection(TEXTS, QUERIES, f"{path}:score=hired").qrels["q1"]["d2"] == 0


def test_mteb_folders_give_all_shards_and_the_test_qrels(tmp_path):
    judged = {"query-id": "q1", "corpus-id": "d1", "score": 2}
    shards = {
        "corpus/corpus-00000-of-00002": {"_id": "d1", "text": "A nurse."},
        "corpus/corpus-00001-of-00002": {"_id": "d2", "text": "A cook."},
        "queries/queries-00000-of-00001": {"_id": "q1", "text": "nurse"},
        "qrels/dev-00000-of-00001": judged | {"corpus-id": "d2"},
        "qrels/test-00000-of-00001": judged,
    }
    for name, row in shards.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        pl.DataFrame([row]).write_parquet(tmp_path / f"{name}.parquet")
    collection = read_collection(tmp_path)
    assert collection.documents.ids == ["d1", "d2"] and collection.qrels == {"q1": {"d1": 2}}
    folder_of(tmp_path, {"qrels/test.jsonl": lines([judged | {"score": "3"}])})
    assert read_collection(tmp_path).qrels == {"q1": {"d1": 3}}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f'1,Ana Cruz,"{CV}"\n'),
        ("a.csv", 'cv\n"Nurse\nAna Cruz, Leeds, UK\n"\n'),
        ("a.csv", "key,resume\n1,Ana Cruz, nurse, Leeds\n"),
        ("a.md", "Ana Cruz, nurse\n"),
    ],
)
def test_an_error_about_headings_quotes_no_document(tmp_path, name, content):
    with pytest.raises(UnslantError) as error:
        read_documents(folder_of(tmp_path, {name: content}) / name)
    assert "Cruz" not in str(error.value)


def test_an_empty_row_is_skipped_and_keeps_its_stored_vector(caplog):
    texts = [CV, "", "Li Wei is a cook.", "Bo Ek is a nurse and a cook.", "Al Roy is a pilot."]
    search = {"documents": texts, "queries": QUERIES, "top": 2, "signals": "none"}
    audit = unslant.audit(encode, vectors=encode(texts), **search)
    assert audit.search.documents == 4 and [row.id for row in audit.search.skipped] == ["2"]
    assert "Skipped 1 with no text: 2" in caplog.text


def test_an_audit_of_folders_counts_what_it_skipped_and_not_its_own_report(tmp_path):
    files = {f"{n}.txt": f"Li Wei is a cook.{' He bakes.' * n}" for n in range(3)}
    folder_of(tmp_path, files | {"ana.pdf": pdf(CV), "<b>.doc": "x", "jobs/a.md": "nurse"})
    search = {"documents": tmp_path, "queries": tmp_path / "jobs", "top": 2, "signals": "none"}
    audit = unslant.audit(encode, **search)
    unslant.render(audit, tmp_path / "r.html")
    assert audit.search.documents == 4 and audit.search.readings[0].queries[0].id == "a.md"
    page = (tmp_path / "r.html").read_text()
    assert ".doc" not in shareable(audit).model_dump_json()
    assert "1 skipped" in page and "&lt;b&gt;.doc" in page
    assert len(read_collection(tmp_path, tmp_path / "jobs").documents) == 4


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".parquet", ".jsonl.gz"])
def test_the_mask_of_a_folder_is_a_table_whose_ids_name_nobody(tmp_path, suffix):
    folder_of(tmp_path, {"a/cruz.pdf": pdf(CV), "=b.docx": docx(paragraph(CV)), "c.rtf": "x"})
    for _ in range(2):
        result = unslant.mask_file(tmp_path, tmp_path / f"out{suffix}", force=True)
    written = read_documents(result.output)
    assert written.texts == [MASKED] * 2 and "cruz" not in "".join(written.ids)
    key = read_sheet(tmp_path / "out-ids.csv", "id", "file").columns
    assert key == {"id": written.ids, "file": ["=b.docx", "a/cruz.pdf"]}
    assert [file.id for file in result.skipped] == ["c.rtf"]


def test_a_run_on_a_folder_gives_the_same_ids_as_mask(cli, tmp_path):
    trades = ("nursing", "welding", "baking", "sailing")
    folder_of(tmp_path, {f"cvs/Ana Cruz {trade}.txt": f"{CV} Good at {trade}." for trade in trades})
    (tmp_path / "jobs.txt").write_text("nursing\nwelding\n")
    search = "--documents cvs --queries jobs.txt --top 1 --signals none --passes 1"
    assert "masked-ids.csv" in cli("run", "bm25", "--method", "mask", *search.split()).err
    assert "own-ids.csv" in cli("mask", "cvs", "-o", "own.jsonl").err
    out = tmp_path / "unslant-out"
    assert "Cruz" not in (out / "masked.jsonl").read_text()
    assert read_documents(out / "masked.jsonl").ids == read_documents("own.jsonl").ids
    assert (out / "masked-ids.csv").read_bytes() == (tmp_path / "own-ids.csv").read_bytes()


def test_a_masked_id_cannot_be_found_from_a_guess_at_its_path(tmp_path):
    folder_of(tmp_path, {"real/Ana Cruz.txt": CV, "guess/Ana Cruz.txt": "Ana Cruz"})
    real, guess = (
        read_documents(unslant.mask_file(tmp_path / name, tmp_path / f"{name}.jsonl").output).ids
        for name in ("real", "guess")
    )
    assert real != guess


def test_an_edited_file_keeps_its_id_and_a_deleted_one_leaves_the_key(tmp_path):
    def key():
        unslant.mask_file(tmp_path / "cvs", tmp_path / "masked.jsonl", force=True)
        columns = read_sheet(tmp_path / "masked-ids.csv", "id", "file").columns
        assert read_documents(tmp_path / "masked.jsonl").ids == columns["id"]
        return dict(zip(columns["file"], columns["id"], strict=True))

    folder_of(tmp_path, {"cvs/=a.txt": CV, "cvs/b.txt": CV})
    before = key()
    (tmp_path / "cvs/b.txt").rename(tmp_path / "cvs/c.txt")
    (tmp_path / "cvs/=a.txt").write_text(f"{CV} Now a welder.")
    after = key()
    assert list(after) == ["=a.txt", "c.txt"] and after["=a.txt"] == before["=a.txt"]
    assert after["c.txt"] not in before.values()
    (tmp_path / "masked-ids.csv").write_text("notes\nmine\n")
    with pytest.raises(UnslantError, match="Restore it or delete it"):
        key()
    assert (tmp_path / "masked-ids.csv").read_text() == "notes\nmine\n"


def test_qrels_by_path_ask_for_a_key_that_was_moved(tmp_path):
    folder_of(tmp_path, {"cvs/a.txt": CV})
    masked = unslant.mask_file(tmp_path / "cvs", tmp_path / "masked.jsonl").output
    (tmp_path / "masked-ids.csv").unlink()
    with pytest.raises(UnslantError, match=r"key, masked-ids\.csv, beside it"):
        read_collection(masked, QUERIES, {"q1": ["a.txt"]})
    assert read_collection(masked, QUERIES, {"q1": read_documents(masked).ids}).qrels


def test_qrels_and_groups_by_path_fit_a_masked_folder_and_name_nobody(tmp_path):
    trades = ("nursing", "welding", "baking", "sailing")
    files = {f"new/Ana Cruz {trade}.txt": f"{CV} Good at {trade}." for trade in trades}
    folder_of(tmp_path, {f"cvs/{name}": text for name, text in files.items()})
    pl.DataFrame({"file": list(files), "sex": list("ffmm")}).write_csv(tmp_path / "people.csv")
    masked = unslant.mask_file(tmp_path / "cvs", tmp_path / "masked.jsonl").output
    search = {"queries": {"q1": "nursing"}, "top": 1, "signals": "none", "passes": 1}
    qrels = {"q1": {"new/Ana Cruz nursing.txt": 2, "Ben Cruz.txt": 1}}
    people = f"{tmp_path / 'people.csv'}:sex"
    audit = unslant.audit("bm25", documents=masked, qrels=qrels, group_by=people, **search)
    assert audit.search.judged["search.recall"].value == 0.5 and audit.search.judged.real_groups
    assert "1 relevant documents" in audit.warnings[0] and "Cruz" not in audit.model_dump_json()
    with pytest.raises(UnslantError, match=r"Its ids are Ben Cruz\.txt"):
        read_collection(masked, QUERIES, {"q1": ["Ben Cruz.txt"]})


@pytest.mark.parametrize("is_masked", [False, True])
def test_paths_match_as_windows_and_macos_write_them(tmp_path, is_masked):
    files = {"new/José.txt": f"{CV} Nursing.", "Zoe\u0308.txt": f"{CV} Welding.", "c.txt": CV}
    folder_of(tmp_path, {f"cvs/{name}": text for name, text in files.items()})
    documents = tmp_path / "cvs"
    if is_masked:
        documents = unslant.mask_file(documents, tmp_path / "masked.jsonl").output
    typed = ["new\\Jose\u0301.txt", "./Zoë.txt", "C.TXT"]
    collection = read_collection(documents, {"q1": "nursing"}, {"q1": typed})
    assert set(collection.qrels["q1"]) == set(collection.documents.ids) and not collection.warnings


@pytest.mark.parametrize("is_masked", [False, True])
def test_two_spellings_are_one_file_only_if_the_folder_has_no_other(tmp_path, is_masked):
    folder_of(tmp_path, {f"cvs/{name}.txt": f"{CV} {name}" for name in ("Lee", "lee", "kim")})
    documents = tmp_path / "cvs"
    if is_masked:
        documents = unslant.mask_file(documents, tmp_path / "masked.jsonl").output
    found = read_collection(documents, {"q1": "nursing"}, {"q1": {"Lee.txt": 1, "lee.txt": 2}})
    grades = [found.qrels["q1"].get(key) for key in found.documents.ids]
    assert len(set(found.documents.ids)) == 3 and sorted(filter(None, grades)) == [1, 2]
    with pytest.raises(UnslantError, match="which are one document"):
        read_collection(documents, {"q1": "nursing"}, {"q1": {"kim.txt": 1, "./Kim.txt": 0}})


def test_a_skipped_file_is_not_taken_for_its_namesake(tmp_path):
    folder_of(tmp_path, {"cvs/Lee.txt": "", "cvs/lee.txt": CV, "cvs/kim.txt": f"{CV} Tax."})
    found = read_collection(tmp_path / "cvs", {"q1": "nursing"}, {"q1": ["Lee.txt", "kim.txt"]})
    assert set(found.qrels["q1"]) == {"Lee.txt", "kim.txt"}


def test_mask_takes_arrays_workbooks_and_the_audits_headings(tmp_path):
    row = {"title": "Mrs.", "Full Name": "Hope Bell", "contents": "In 2019 Hope led.", "age": 3}
    expected = row | {"title": "", "Full Name": "", "contents": "In 2019 this person led."}
    files = {"a.json": [row], "b.json": [CV], "c.json": {"text": [CV]}}
    folder_of(tmp_path, {name: json.dumps(tree) for name, tree in files.items()})
    workbook(tmp_path / "d.xlsx", [list(row), list(row.values())])

    def masked(name, output):
        result = unslant.mask_file(tmp_path / name, tmp_path / output, force=True)
        return json.loads((tmp_path / output).read_text()), result.warnings

    tree, warnings = masked("a.json", "out.json")
    assert tree == [expected] and not warnings
    assert masked("b.json", "out.json")[0] == [MASKED]
    assert masked("d.xlsx", "out.jsonl")[0] == expected | {"age": "3"}
    with pytest.raises(UnslantError, match="not an array"):
        masked("c.json", "out.json")
