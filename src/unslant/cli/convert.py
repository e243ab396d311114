from pathlib import Path
from typing import Annotated

import typer

import unslant
from unslant.cli import options
from unslant.cli.output import show, showing_progress


def convert(
    source: options.Source,
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Compressed if it ends in .gz, .bz2, .xz or .zip.",
        ),
    ],
    format: Annotated[
        str | None,
        typer.Option(
            metavar="F",
            help="word2vec-binary, word2vec-binary-c, word2vec-text, glove, fasttext-vec, "
            "numberbatch, csv, tsv, npy, safetensors or spacy. By default as FILE's suffix says, "
            "or else SOURCE's own.",
        ),
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Keep the first N rows.")
    ] = None,
    casefold: Annotated[
        bool,
        typer.Option(
            "--casefold", "--case-fold", help="Case-fold the tokens. The first spelling wins."
        ),
    ] = False,
    renormalise: Annotated[
        bool,
        typer.Option(
            "--renormalise",
            "--renormalize",
            help="Scale columns to unit L1 norm, then rows to unit length.",
        ),
    ] = False,
    force: options.Force = False,
) -> None:
    """Write an embedding in another format.

    Besides the formats of --format, SOURCE may be a table in another dialect, the projector's
    two files, Parquet, a Numberbatch .h5, a fastText .bin or, as pickle:FILE, a gensim pickle.
    """
    keywords = options.passed_on(locals())
    from unslant.report.terminal.files import conversion_text

    with showing_progress():
        result = unslant.convert(**keywords)
    show(conversion_text(result))
