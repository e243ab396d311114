"""What tuning learns from must not be what tests it."""

import re
import tomllib

import pytest

from unslant.lexicon.builtin import read_data
from unslant.lexicon.signals import KINDS, PLACES, builtin_lines


def bare(text):
    """Without its slots, case and punctuation."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"\{\w+\}", " ", text).lower()))


def patterns(role):
    kinds = tomllib.loads(read_data(f"signals/{role}.toml")).values()
    return {bare(each) for kind in kinds for place in PLACES for each in kind.get(place, ())}


def test_the_halves_share_no_pattern():
    # A pattern of slots alone has no wording of its own.
    shared = len(patterns("fit") & patterns("test") - {""})
    assert shared == 0


@pytest.mark.parametrize("kind", KINDS)
def test_every_slot_of_a_line_to_fit_on_is_filled(kind):
    lines = builtin_lines(kind, "fit", 3)
    text = " ".join(line for own in lines.by_group.values() for line in own)
    assert set(re.findall(r"\{(\w*)", text)) == ({"born", "age"} if kind == "age" else set())
