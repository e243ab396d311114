from unslant.cli.output import show


def sources() -> None:
    """List the published embeddings that can be named as SOURCE."""
    from unslant.models.sources import opening as library
    from unslant.report.terminal.files import catalogue_text

    show(catalogue_text(library.sources()))
