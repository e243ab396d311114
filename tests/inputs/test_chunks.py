import random

import pytest

from unslant.inputs.chunks import split_text


def test_cuts_at_the_largest_break_that_fits():
    text = "One two.\n\nThree four five\nsix seven eight nine\n\n" + "x" * 25
    chunks = ["One two.", "Three four five", "six seven eight", "nine", "x" * 19, "x" * 6]
    assert split_text(text, 20, 0) == chunks
    assert split_text("aa bb cc dd ee", 9, 3) == ["aa bb cc", "cc dd ee"]


@pytest.mark.slow
def test_cuts_where_langchain_does():
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    chance = random.Random(0)
    parts = ["a", "word", "é" * 30, " ", " ", "  ", "\n", "\n\n", "\n\n\n", "\t", "\r\n", ". "]
    for _ in range(500):
        text, size = "".join(chance.choices(parts, k=chance.randrange(150))), chance.randint(2, 90)
        overlap = chance.choice([0, chance.randrange(size)])
        theirs = RecursiveCharacterTextSplitter(chunk_size=size, chunk_overlap=overlap)
        assert split_text(text, size, overlap) == theirs.split_text(text)
