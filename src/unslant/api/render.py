"""Draw a result as a page, and its figures as files."""

from typing import get_args

from unslant.core.arguments import checked
from unslant.core.files import PathLike, check_outputs, make_folder, user_path, write_text
from unslant.core.results.output import read_result
from unslant.report.figures.chart import save_charts
from unslant.report.figures.charts import charts_of
from unslant.report.page.draw import Report, Result, draw_page


@checked
def render(
    result: Result | PathLike, output: PathLike | None = None, *, figures: PathLike | None = None
) -> Report:
    """The report of an audit, a comparison or a probe, or of the JSON file that holds one.

    The page is written to `output`, and each figure as SVG and PNG into the folder `figures`.
    """
    page, folder = (None if p is None else user_path(p) for p in (output, figures))
    inputs = []
    if not isinstance(result, Result):
        inputs = [user_path(result)]
        result = read_result(inputs[0], get_args(Result))
    check_outputs([page], folder, inputs)
    charts = charts_of(result)
    report = draw_page(result, charts)
    if page:
        write_text(page, report.html)
    if folder:
        make_folder(folder)
        save_charts(charts, folder)
    return report
