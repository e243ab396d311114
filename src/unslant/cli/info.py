import unslant
from unslant.cli import options
from unslant.cli.output import show, showing_progress


def info(source: options.Source) -> None:
    """Check an embedding and show its format, size and traits."""
    from unslant.report.terminal.files import info_text

    with showing_progress():
        result = unslant.info(source)
    show(info_text(result))
