"""The colours that all figures share."""

# After the Okabe-Ito palette. Neighbours differ in lightness too, for print and colour blindness.
BEFORE = "#8f949c"
AFTER = "#00785e"
ACCENT = "#d06200"
PLACEBO = "#e0a400"
SERIES = (BEFORE, AFTER, PLACEBO, "#5b3f94", "#8a5a2b", "#7fc4b0")
INK = "#1f2429"
MUTED = "#59606a"
RULE = "#dfe2e5"


def colour_of(series: int) -> str:
    return SERIES[series % len(SERIES)]
