"""Small PDF, DOCX and Excel files."""

import io
import zipfile

import pypdf
import xlsxwriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

_SCAN = b"BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI "


def pdf(*pages, scanned=False, padding=0, **encryption):
    writer = pypdf.PdfWriter()
    font = _named(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
    for text in pages:
        page = writer.add_blank_page(600, 800)
        page[NameObject("/Resources")] = _named(Font=_named(F1=font))
        lines = b"".join(b"(%b) Tj 0 -14 Td " % line.encode() for line in text.split("\n"))
        stream = StreamObject()
        stream.set_data(_SCAN * scanned + b"BT /F1 12 Tf 50 700 Td %b ET" % lines + b" " * padding)
        page[NameObject("/Contents")] = writer._add_object(stream.flate_encode())
    if encryption:
        writer.encrypt(algorithm="AES-128", **encryption)
    written = io.BytesIO()
    writer.write(written)
    return written.getvalue()


def _named(**entries):
    return DictionaryObject(
        (NameObject(f"/{key}"), NameObject(value) if isinstance(value, str) else value)
        for key, value in entries.items()
    )


def paragraph(*runs):
    return "<w:p>" + "".join(f"<w:r><w:t>{run}</w:t></w:r>" for run in runs) + "</w:p>"


def docx(body, prolog="", links=None, **parts):
    """`parts` are named as in the archive, such as header1."""
    spaces = (
        'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
        'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
    )
    written = io.BytesIO()
    with zipfile.ZipFile(written, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, xml in {"document": f"<w:body>{body}</w:body>", **parts}.items():
            archive.writestr(f"word/{name}.xml", f"{prolog}<w:{name} {spaces}>{xml}</w:{name}>")
        if links:
            rows = "".join(f'<Relationship Id="{k}" Target="{v}"/>' for k, v in links.items())
            archive.writestr(
                "word/_rels/document.xml.rels", f"<Relationships>{rows}</Relationships>"
            )
    return written.getvalue()


def workbook(path, *sheets):
    with xlsxwriter.Workbook(path) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


def folder_of(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder
