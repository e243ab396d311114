"""The page's sentences about single figures, for a reader who is new to the field."""

import re
from collections.abc import Sequence

from unslant.report.summary import Row
from unslant.report.wording import counted, finding, hidden_sentence, joined, kind_sentence

__all__ = ["counted", "finding", "hidden_sentence", "joined", "kind_sentence"]
_SMALLEST_P = 0.001


def spread_note(row: Row) -> str:
    """Why a gap that shrank can still stand out."""
    was, now = row.before, row.after
    if (
        now
        and now.beyond_chance
        and row.direction == "smaller"
        and now.details.get("by_chance", 0) < was.details.get("by_chance", 0) / 2
    ):
        return "The words of each group now score more alike, so even a small gap stands out."
    return ""


def warnings_about(kind: str, warnings: Sequence[str]) -> list[str]:
    return [text for text in warnings if re.search(rf"\b{re.escape(kind)}\b", text)]


def p_value(p: float) -> str:
    return f"p < {_SMALLEST_P}" if p < _SMALLEST_P else f"p = {p:.2g}"
