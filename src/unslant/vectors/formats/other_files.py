"""Files that are mistaken for word vectors, each refused under its own name."""

import re

from unslant.core.errors import UnslantError
from unslant.vectors.formats.limits import MAX_LINE_BYTES, long_line
from unslant.vectors.formats.origin import BYTE_ORDER_MARK, compression_of

_EXPORT = "Export the words and their vectors as word2vec text or CSV."
_BY_FIRST_BYTES = {
    rb"(?i)\s*(<!doctype html|<html(?!> +-?\d)|<\?xml|<head>\s*<)": (
        "a web page, not an embedding: the download probably failed. Get it again."
    ),
    rb"\s*version https://git-lfs": "a Git LFS pointer. Run `git lfs pull` to get the vectors.",
    rb"SQLite format 3\0": f"an SQLite database, as Magnitude's files are. {_EXPORT}",
    rb"\xd0\xcf\x11\xe0": "an Excel workbook. Save the sheet as CSV.",
    rb"(RD[AX][23]\n)?X\n\0\0\0": "R's own .rds or .RData. Save the matrix with write.csv.",
    rb"ARROW1\0|FEA1\0": "a Feather (Arrow) file. Save the table as Parquet.",
    rb"MATLAB \d\.\d MAT-file": f"a MATLAB file. {_EXPORT}",
    rb"GGUF[\1-\3]\0": f"a GGUF model. {_EXPORT}",
    rb"FiFu\0": f"a finalfusion file. {_EXPORT}",
    rb"(?:[\t-~]\0){16}": "UTF-16 text without its byte order mark. Save it as UTF-8.",
    rb"%%MatrixMarket": f"a Matrix Market file. {_EXPORT}",
    rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:\s*[\[{"\d]|\s*\[\s*\[(\s*"|-?\d[\d.e-]*,)': f"JSON. {_EXPORT}",
}


def refuse_other_files(path: str, sample: bytes) -> None:
    start = sample[:400].removeprefix(BYTE_ORDER_MARK)
    for magic, what in _BY_FIRST_BYTES.items():
        if re.match(magic, start):
            raise UnslantError(f"{path} is {what}")
    if compression_of(sample) or sample[257:263] in (b"ustar\0", b"ustar "):
        raise UnslantError(f"{path} is a tar file, or one archive in another. Unpack it first.")
    if b"\n" in sample:
        return
    if sample.count(b"\r") > 1 and b"\0" not in sample:
        raise UnslantError(f"{path} ends its lines with CR alone. Save it with LF or CRLF.")
    if len(sample) >= MAX_LINE_BYTES:
        raise long_line(path, 1)
