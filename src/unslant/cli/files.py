"""The commands that describe, convert or redraw files, and that apply a saved transform."""

from pathlib import Path

import typer

import unslant
from unslant.cli import options
from unslant.cli.options import argument, flag, option, output_option, passed_on
from unslant.cli.output import show, wrote
from unslant.core.errors import UnslantError
from unslant.core.files import check_output, write_text
from unslant.core.text import printable


def report(
    result: Path = argument("FILE.json", "A saved audit, comparison or probe."),
    output: Path | None = output_option("FILE", "The page. By default, FILE.html.", None),
    figures: Path | None = options.FIGURES,
    force: bool = options.FORCE,
) -> None:
    """Draw the report again from a saved result."""
    page = output or result.parent / f"{result.stem}.html"
    if result.is_file():
        check_output(page, inputs=[result], replace=force)
    unslant.render(result, page, figures=figures)
    show(wrote(page, figures=figures))


def apply(
    transform: str = argument("TRANSFORM", "A file from `run` or `debias --save-transform`."),
    data: str = argument(
        "DATA",
        "A Parquet file, a folder of them or a .npy matrix, here or at an address such as s3://; "
        "or any SOURCE of `debias`.",
    ),
    output: str = output_option("OUT", "A file or folder like DATA."),
    column: str | None = option("NAME", "Parquet: the vectors. By default, the only such column."),
    word_column: str | None = option("NAME", "Parquet: each row's word, if the rows are words."),
    text_column: str | None = option(
        "NAME",
        "Parquet: each row's text, of which a sample is checked against the transform's model. "
        "By default a column with a name such as `text`; '' for no check.",
    ),
    model: str | None = option("SOURCE", "The transform's model, if it is not found by name."),
    scheduler: str | None = option("ADDRESS", "Run on this Dask cluster, by file or by row group."),
    force: bool = options.FORCE,
) -> None:
    """Apply a saved fix to stored vectors or to a model."""
    treatment = unslant.apply(source=data, **passed_on(locals(), "data")).treatment
    from unslant.report.treatment import what_was_done

    show([what_was_done(treatment), f"Wrote {printable(output)}."], treatment.warnings)


def spec(
    name: str | None = argument("NAME", "The kind to write out as TOML, to edit for --spec.", None),
    output: Path | None = output_option("FILE", "Where to, instead of the terminal.", None),
    force: bool = options.FORCE,
) -> None:
    """List the built-in kinds of bias, or write out one's word lists."""
    from unslant.lexicon.builtin import SPEC_NAMES, builtin_spec
    from unslant.lexicon.specfile import spec_as_toml
    from unslant.report.terminal.files import specs_text

    if name is None:
        if output:
            raise UnslantError(f"Name the spec to write: one of {', '.join(SPEC_NAMES)}.")
        show(specs_text([builtin_spec(name) for name in SPEC_NAMES]))
        return
    text = spec_as_toml(builtin_spec(name.lower()))
    warning = "Some lists hold offensive words, and a spec is written out unmasked."
    if output:
        check_output(output, replace=force)
        write_text(output, text)
        show([f"Wrote {printable(str(output))}. Edit it, and pass it with --spec."], [warning])
    else:
        show([], [warning])
        typer.echo(text.encode(), nl=False)


def convert(
    source: str = options.SOURCE,
    output: Path = output_option("FILE", "Compressed if it ends in .gz, .bz2, .xz or .zip."),
    format: str | None = option(
        "F",
        "word2vec-binary, word2vec-binary-c, word2vec-text, glove, fasttext-vec, numberbatch, csv, "
        "tsv, npy, safetensors or spacy. By default as FILE's suffix says, or else SOURCE's own.",
    ),
    limit: int | None = option("N", "Keep the first N rows.", min=1),
    casefold: bool = flag(
        "--casefold --case-fold", "Case-fold the tokens. The first spelling wins."
    ),
    renormalise: bool = flag(
        "--renormalise --renormalize", "Scale columns to unit L1 norm, then rows to unit length."
    ),
    force: bool = options.FORCE,
) -> None:
    """Write word vectors in another format.

    Besides the formats of --format, SOURCE may be a table in another dialect, the projector's
    two files, Parquet, a Numberbatch .h5, a fastText .bin or, as pickle:FILE, a gensim pickle.
    """
    result = unslant.convert(**passed_on(locals()))
    from unslant.report.terminal.files import conversion_text

    show(conversion_text(result))


def info(source: str = options.SOURCE) -> None:
    """Check word vectors, and show their format, size and traits."""
    from unslant.report.terminal.files import info_text

    show(info_text(unslant.info(source)))


def sources() -> None:
    """List the published embeddings that can be named as SOURCE."""
    from unslant.models.sources import opening
    from unslant.report.terminal.files import catalogue_text

    show(catalogue_text(opening.sources()))
