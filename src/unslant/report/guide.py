"""What reports say about each measure and each method, from guide.toml."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files

from unslant.core.measurement import Measurement
from unslant.core.results.audit import Treatment

GUIDE = tomllib.loads(files("unslant.report").joinpath("guide.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Explanation:
    read: str = ""
    cannot: str = ""
    heading: str = "Gap"
    """For a headline measure: its plain name in the overview."""
    axis: str = "Score"
    """For a headline measure: what each word's score is."""
    word_score: str = "Score"
    """What the look-up calls a word's own figure."""
    same_test_as: str = ""
    """The measure whose evidence this one only rescales."""
    worse: str = ""
    """Why it can get worse with no harm."""


def about(measurement: Measurement) -> Explanation:
    """A measure from a later release has no explanation, but is still shown."""
    entry = GUIDE["measures"].get(measurement.measure, {})
    shared = GUIDE["measures"][entry["like"]] if "like" in entry else {}
    texts = {key: text for key, text in (shared | entry).items() if key != "like"}
    # Only in an encoder is a measure that has this text not zero by construction.
    if (other := texts.pop("cannot_in_an_encoder", None)) and not measurement.by_construction:
        texts["cannot"] = other
    return Explanation(**texts)


def known_limits(treatment: Treatment) -> list[str]:
    """What each method of the chain is known to leave behind or to damage."""
    methods = GUIDE["methods"]
    return [
        "{name} ({citation}): {caveat}".format(name=name, **methods[name])
        for name in treatment.method.split(",")
        if name in methods
    ]
