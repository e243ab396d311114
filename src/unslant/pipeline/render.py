"""Draw a result as a page, and its figures as files."""

import json
from pathlib import Path
from typing import get_args

from pydantic import ValidationError

from unslant.errors import UnslantError
from unslant.files import PathLike, make_folder, write_text
from unslant.pipeline.outputs import check_outputs
from unslant.report.page import Report, Result, charts_of, draw_page

_KINDS: dict[str, type[Result]] = {
    model.model_fields["kind"].default: model for model in get_args(Result)
}
_LARGEST_RESULT = 200_000_000
_REMEDY = "Give the JSON that `unslant run` writes, or `audit`, `compare` or `probe` with --json."


def render(
    result: Result | PathLike, output: PathLike | None = None, *, figures: PathLike | None = None
) -> Report:
    """The report of an audit, a comparison or a probe, or of the JSON file that holds one.

    The page is written to `output`, and each figure as SVG and PNG into the folder `figures`.
    """
    page, folder = (None if p is None else Path(p).expanduser() for p in (output, figures))
    inputs = []
    if not isinstance(result, Result):
        inputs = [Path(result).expanduser()]
        result = _read_result(inputs[0])
    check_outputs([page], folder, inputs)
    charts = charts_of(result)
    report = draw_page(result, charts)
    if page:
        write_text(page, report.html)
    if folder:
        # matplotlib takes longer to import than the page takes to draw.
        from unslant.report.figures.export import save_charts

        make_folder(folder)
        save_charts(charts, folder)
    return report


def _read_result(path: Path) -> Result:
    try:
        if path.stat().st_size > _LARGEST_RESULT:
            raise UnslantError(f"{path} is too large to be a saved result. {_REMEDY}")
        stored = json.loads(path.read_bytes())
    except OSError as error:
        raise UnslantError(f"Cannot read {path}: {error.strerror}. {_REMEDY}") from error
    except (ValueError, RecursionError) as error:
        raise UnslantError(f"{path} is not JSON ({error}). {_REMEDY}") from error
    model = _KINDS.get(str(stored.get("kind"))) if isinstance(stored, dict) else None
    if model is None:
        raise UnslantError(f"{path} holds no result that has a report. {_REMEDY}")
    try:
        return model.model_validate(stored)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the top"
        raise UnslantError(
            f"{path} is not a whole {stored['kind']} (at {place}: {first['msg']}). "
            "Make it again or, if a later release wrote it, upgrade Unslant."
        ) from error
