"""One embedding as pandas, polars, NumPy, R, Excel and the TensorFlow projector save it.

Each writer takes a frame that is indexed by token and a path, and may add a file beside it.
"""

import csv

import numpy as np
import pandas as pd
import polars as pl


def frame_of(tokens, dimensions=5, seed=0):
    rows = np.random.default_rng(seed).normal(size=(len(tokens), dimensions)).round(5)
    return pd.DataFrame(rows, index=pd.Index(tokens, dtype=object))


def _named(frame, prefix="V"):
    return frame.rename(columns=lambda column: f"{prefix}{column + 1}")


def _with_word(frame):
    return frame.rename_axis("word").reset_index()


def _lines(line, heading="", encoding="utf-8"):
    def write(frame, path):
        names = list(_named(frame).columns)
        rows = (line(token, [f"{x:.5f}" for x in row]) for token, row in frame.iterrows())
        path.write_bytes(((heading and heading(names)) + "".join(rows)).encode(encoding))

    return write


def _as_r(separator, escape, corner="", mark="."):
    def line(token, numbers):
        cells = ['"' + token.replace('"', escape) + '"', *(n.replace(".", mark) for n in numbers)]
        return separator.join(cells) + "\n"

    return _lines(line, lambda names: corner + separator.join(f'"{n}"' for n in names) + "\n")


def _as_excel(frame, path):
    """With a hint, an empty column and an empty row, as a sheet that was edited has them."""
    text = frame.to_csv(sep=";", decimal=",", lineterminator="\n", index_label="Word")
    text = text.replace("\n", ";\r\n")
    path.write_bytes(f"\ufeffsep=;\r\n{text}{';' * frame.shape[1]};\r\n".encode())


def _as_projector(metadata):
    def write(frame, path):
        np.savetxt(path, frame.to_numpy(), fmt="%.5f", delimiter="\t")
        path.with_name("metadata.tsv").write_bytes(metadata(list(frame.index)).encode())

    return write


def _with_lists(frame):
    return pd.DataFrame({"word": frame.index, "vector": frame.to_numpy().tolist()})


DIALECTS = {
    "pandas": lambda f, p: f.to_csv(p),
    "pandas, floats for names": lambda f, p: f.rename(columns=float).to_csv(p),
    "pandas, no heading": lambda f, p: f.to_csv(p, header=False),
    "pandas, named index": lambda f, p: f.to_csv(p, index_label="token"),
    "pandas, row numbers": lambda f, p: _with_word(f).to_csv(p),
    "pandas, row numbers alone": lambda f, p: _with_word(f).to_csv(p, header=False),
    "pandas, word last": lambda f, p: f.assign(word=f.index).to_csv(p, index=False),
    "pandas, row numbers, word last": lambda f, p: (
        f.assign(word=f.index).reset_index(drop=True).to_csv(p)
    ),
    "pandas, other columns": lambda f, p: (
        _with_word(_named(f, "dim_")).assign(count=90, pos="a, b").to_csv(p, index=False)
    ),
    "pandas, all quoted": lambda f, p: f.to_csv(p, quoting=csv.QUOTE_ALL),
    "pandas, tabs": lambda f, p: f.to_csv(p, sep="\t"),
    "pandas, tabs, no heading": lambda f, p: f.to_csv(p, sep="\t", header=False),
    "pandas, spaces": lambda f, p: f.to_csv(p, sep=" "),
    "pandas, spaces, no heading": lambda f, p: f.to_csv(p, sep=" ", header=False),
    "pandas, decimal commas": lambda f, p: f.to_csv(p, sep=";", decimal=",", header=False),
    "pandas, decimal commas in quotes": lambda f, p: f.to_csv(p, decimal=","),
    "pandas, lists": lambda f, p: _with_lists(f).to_csv(p),
    "polars": lambda f, p: (
        pl.DataFrame(f.to_numpy()).insert_column(0, pl.Series("word", list(f.index))).write_csv(p)
    ),
    "R write.table": _as_r(" ", '\\"'),
    "R write.csv": _as_r(",", '""', '"",'),
    "R write.csv2": _as_r(";", '""', '"";', ","),
    "R, no quotes": _lines(lambda t, n: " ".join([t, *n]) + "\n", lambda n: " ".join(n) + "\n"),
    "Excel": _as_excel,
    "Excel's Unicode Text": lambda f, p: f.to_csv(
        p, sep="\t", encoding="utf-16", lineterminator="\r\n"
    ),
    "tab after the word": _lines(lambda t, n: f"{t}\t{' '.join(n)}\n"),
    "tab, then commas": _lines(lambda t, n: f"{t}\t{','.join(n)}\n"),
    "comma after the word": _lines(lambda t, n: f"{t}, {' '.join(n)}\n"),
    "commas, no quotes": _lines(lambda t, n: f"{t},{','.join(n)}\n"),
    "commas and spaces": _lines(lambda t, n: f"{t}, {', '.join(n)}\n"),
    "projector": _as_projector(lambda tokens: "".join(f"{token}\n" for token in tokens)),
    "projector, with columns": _as_projector(
        lambda tokens: (
            "Word\tFrequency\n" + "".join(f"{token}\t{n % 3}\n" for n, token in enumerate(tokens))
        )
    ),
    "Parquet, lists": lambda f, p: _with_lists(f).to_parquet(p),
    "Parquet, a column a dimension": lambda f, p: f.rename(columns=str).to_parquet(p),
}
