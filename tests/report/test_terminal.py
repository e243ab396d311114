import re

import unslant
from unslant.report.terminal.audit import comparison_text
from unslant.report.terminal.console import console, put


def test_a_full_comparison_prints_each_sources_figure_under_the_measures_id(pair, capsys):
    result = unslant.compare(*pair, bias="gender").model_copy(update={"full": True})
    for part in comparison_text(result):
        put(console(), part)
    was, now = (f"{side.value:z.3f}" for side in result["gender.stereotype_gap"].measurements)
    lines = rf"stereotype_gap +#1 +{was} cos.*\n +#2 +{now} cos.*\n +less bias +change"
    assert re.search(lines, capsys.readouterr().out)
