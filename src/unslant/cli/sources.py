from unslant.cli.output import show


def sources() -> None:
    """List the published embeddings that can be named as SOURCE."""
    from unslant.report.terminal.files import catalogue_text
    from unslant.sources import opening as library

    show(catalogue_text(library.sources()))
