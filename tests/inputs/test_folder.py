import os
import subprocess
import sys

import pytest

from support.files import docx, folder_of, paragraph, pdf
from unslant import UnslantError
from unslant.inputs import extraction, folder
from unslant.inputs.folder import read_folder


def read(tmp_path, files):
    texts, skipped = read_folder(folder_of(tmp_path, files))
    return texts, {file.id: file.reason for file in skipped}


def test_every_kind_is_read_at_any_depth_under_its_path(tmp_path):
    files = {
        "jobs/ward/ana.PDF": pdf("Ana Cruz\nNurse", "Page two"),
        "no-copying.pdf": pdf("Li Wei", user_password="", owner_password="secret"),
        "b.docx": docx(paragraph("Bo ", "Eks", "trand")),
        "c.md": "# Cy\r\n\r\n- cook\r\n",
        "d.txt": "José Peña".encode("cp1252"),
        "e.TXT": "Zoë".encode("utf-16"),
        "f.htm": '<meta charset="windows-1250"><p>Łukasz</p>'.encode("cp1250"),
        "g.html": '<meta charset="iso-8859-1">“Gé”'.encode("cp1252"),
    }
    assert read(tmp_path, files) == (
        {
            "b.docx": "Bo Ekstrand",
            "c.md": "# Cy\n\n- cook",
            "d.txt": "José Peña",
            "e.TXT": "Zoë",
            "f.htm": "Łukasz",
            "g.html": "“Gé”",
            "jobs/ward/ana.PDF": "Ana Cruz\nNurse\nPage two",
            "no-copying.pdf": "Li Wei",
        },
        {},
    )


def test_a_docx_gives_its_header_first_and_its_tables_and_boxes_once(tmp_path):
    box = f"<w:txbxContent>{paragraph('ana@example.org')}</w:txbxContent>"
    cells = "".join(f"<w:tc>{paragraph(text)}</w:tc>" for text in ("2019", "Ward sister"))
    body = (
        '<w:p><w:pPr><w:tabs><w:tab w:pos="9"/></w:tabs></w:pPr><w:r><w:t>Nurse</w:t>'
        f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
        "</mc:AlternateContent></w:r><w:del><w:r><w:delText>Porter</w:delText></w:r></w:del></w:p>"
        f"<w:tbl><w:tr>{cells}</w:tr></w:tbl>"
    )
    name = paragraph("Ana Cruz")
    file = docx(body, footer1=paragraph("Leeds"), header1=name, header2=name, comments=name * 2)
    expected = "Ana Cruz\nNurse\nana@example.org\n2019\tWard sister\nLeeds"
    assert read(tmp_path, {"a.docx": file})[0] == {"a.docx": expected}


@pytest.mark.parametrize(("setting", "first"), [("<w:titlePg/>", "Ana Cruz"), ("", "Continued")])
def test_the_header_of_a_docxs_first_page_comes_before_the_others(tmp_path, setting, first):
    headers = {"even": "Even", "default": "Continued", "first": "Ana Cruz"}
    references = "".join(
        f'<w:headerReference xmlns:r="r" w:type="{kind}" r:id="{kind}"/>' for kind in headers
    )
    file = docx(
        f"{paragraph('Nurse')}<w:sectPr>{references}{setting}</w:sectPr>",
        links={kind: f"header{n}.xml" for n, kind in enumerate(headers)},
        **{f"header{n}": paragraph(text) for n, text in enumerate(headers.values())},
    )
    lines = read(tmp_path, {"a.docx": file})[0]["a.docx"].split("\n")
    assert lines[0] == first and sorted(lines) == sorted([*headers.values(), "Nurse"])


def test_a_web_page_gives_what_a_reader_sees(tmp_path):
    page = """<style>p {}</style><script>let a = "<p>"</script><!-- a note -->
        <h1><b>A</b>na
        Cruz</h1><ul><li>R&amp;D<li>Wards<br>Theatres</ul><table><tr><td>2019<td>Sister</table>"""
    expected = "Ana Cruz\nR&D\nWards\nTheatres\n2019\tSister"
    assert read(tmp_path, {"a.html": page})[0] == {"a.html": expected}


def test_each_file_without_text_is_named_with_its_reason(tmp_path, caplog):
    faulty = {
        "scan.pdf": (pdf("Scanned by an app", scanned=True), "scanned"),
        "locked.pdf": (pdf("Li Wei", user_password="secret"), "locked"),
        "cut.pdf": (pdf("Li Wei")[:200], "damaged"),
        "blank.pdf": (pdf(""), "empty"),
        "long.pdf": (pdf(*["a"] * 201), "200 pages"),
        "packed.pdf": (pdf("a", padding=11 * 2**20), "10 MB"),
        "packed.docx": (docx(" " * 11 * 2**20), "10 MB"),
        "entities.docx": (docx(paragraph("&a;"), '<!DOCTYPE a [<!ENTITY a "b">]>'), "damaged"),
        "renamed.docx": (b"{\\rtf1 Li Wei}", "damaged"),
        "none.docx": (b"", "empty"),
        "spaces.txt": (" \n", "empty"),
        "long.txt": ("word " * 200_001, "1,000,000 characters"),
        "binary.txt": (b"\x89PNG\0\0\0\r\x81", "not text"),
        "old.doc": (b"\xd0\xcf", "not PDF"),
        "photo.JPG": (b"\xff\xd8", "not PDF"),
    }
    texts, reasons = read(tmp_path, {"a.txt": "Ana"} | {k: v[0] for k, v in faulty.items()})
    assert list(texts) == ["a.txt"] and reasons.keys() == faulty.keys()
    for name, (_, reason) in faulty.items():
        assert reason in reasons[name] and name in caplog.text


@pytest.mark.skipif(sys.platform != "linux", reason="It needs links, pipes and any bytes in names.")
def test_clutter_is_ignored_and_odd_entries_are_named(tmp_path):
    clutter = [".git/a.txt", "._a.txt", "~$a.docx", "__MACOSX/a.txt", "Thumbs.db"]
    clutter += ["out/audit.json", "out/report.html", "tuned/unslant-audit.json", "tuned/README.md"]
    folder_of(tmp_path, dict.fromkeys([*clutter, "a.txt", os.fsdecode(b"Jos\xe9.txt")], "Ana"))
    for link, target in {"up": ".", "loop.txt": "loop.txt", "copy.txt": "a.txt"}.items():
        (tmp_path / link).symlink_to(target)
    os.mkfifo(tmp_path / "pipe.html")
    texts, reasons = read(tmp_path, {})
    assert list(texts) == ["Jos\\xe9.txt", "a.txt", "copy.txt"]
    assert list(reasons) == ["loop.txt", "pipe.html", "up"]


def test_a_parser_that_never_ends_is_stopped(tmp_path, monkeypatch):
    def endless(content):
        while True:
            try:  # noqa: SIM105 (as pypdf catches errors)
                sum(range(1000))
            except Exception:  # noqa: BLE001
                pass

    monkeypatch.setitem(extraction.READERS, ".docx", endless)
    monkeypatch.setattr(extraction, "MAX_SECONDS", 0.05)
    assert "seconds" in read(tmp_path, {"a.docx": "x", "b.txt": "Bo"})[1]["a.docx"]


def test_a_folder_with_nothing_to_read_is_refused(tmp_path):
    with pytest.raises(UnslantError, match=r"no file that can be read.*a\.rtf"):
        read(tmp_path, {"a.rtf": "Ana"})


@pytest.mark.slow
def test_a_killed_worker_gives_one_error(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "extract", lambda path: os._exit(9))
    monkeypatch.setattr(folder, "can_limit_time", lambda: False)  # So that workers are used.
    with pytest.raises(UnslantError, match=r"reading .*a\.pdf or a file after it was killed"):
        read(tmp_path, {"a.pdf": pdf("Ana")})


@pytest.mark.slow
def test_workers_do_not_run_the_callers_script_again(tmp_path):
    folder_of(tmp_path, {f"cvs/{n:02}.pdf": pdf(f"CV {n}") for n in range(12)})
    script = """
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unslant.inputs.folder import read_folder
print("started")
texts, _ = read_folder(Path("cvs"))
assert texts == ThreadPoolExecutor().submit(read_folder, Path("cvs")).result()[0]
print(*texts.values(), sep=",")
"""
    (tmp_path / "script.py").write_text(script)
    run = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.stdout.splitlines() == ["started", ",".join(f"CV {n}" for n in range(12))]
    assert not run.stderr
