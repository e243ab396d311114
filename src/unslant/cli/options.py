"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Source = Annotated[
    str,
    typer.Argument(
        metavar="SOURCE",
        help="A word2vec, GloVe or fastText .vec file, plain or gzipped, or `minilm`.",
    ),
]
Seed = Annotated[
    int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="Seeds every random choice.")
]
Force = Annotated[bool, typer.Option("--force", help="Replace output that already exists.")]
Method = Annotated[str, typer.Option(metavar="NAME", help="How to debias: hard.")]
Components = Annotated[
    int,
    typer.Option("--components", "-k", min=1, metavar="K", help="Dimensions of the bias subspace."),
]
Unit = Annotated[bool, typer.Option("--unit", help="Write rows of length one, as the paper does.")]
Protect = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Words to leave as they are, one to a line.")
]
Neutralise = Annotated[
    Path | None,
    typer.Option(
        "--neutralise",
        "--neutralize",
        metavar="FILE",
        help="Words to treat as neutral even if the seeds or the SVM call them gendered.",
    ),
]


def words_in(path: Path | None) -> tuple[str, ...]:
    from unslant.lexicon.wordfile import read_words

    return read_words(path) if path else ()
