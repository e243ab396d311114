"""Embedding files written without Unslant, as other tools write them."""

import struct

from support.planted import matrix


def _rows(embedding):
    tokens = (token.encode("utf-8", "surrogateescape") for token in embedding.tokens)
    return zip(tokens, matrix(embedding), strict=True)


def _header(embedding):
    return b"%d %d\n" % (len(embedding), embedding.dimensions)


def as_binary(embedding, row_end=b""):
    rows = (t + b" " + struct.pack(f"<{len(v)}f", *v) + row_end for t, v in _rows(embedding))
    return _header(embedding) + b"".join(rows)


def as_text(embedding, *, header=True, row_end=b"\n", number=b"%.6f"):
    rows = (b" ".join([t, *(number % x for x in v)]) + row_end for t, v in _rows(embedding))
    return (_header(embedding) if header else b"") + b"".join(rows)
