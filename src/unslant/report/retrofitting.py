"""Retrofitting and guessed words, in sentences."""

from collections.abc import Iterable, Iterator

from unslant.core.results.guesses import Guess
from unslant.core.results.retrofitting import Retrofitting
from unslant.core.text import listed

ON_PURPOSE = "Retrofitting moves words on purpose, so retrain whatever learnt from the old vectors."
GUESS_MARK = "?"
_GUESSES_SHOWN = 10


def what_a_graph_did(done: Retrofitting) -> str:
    return (
        f"Retrofitting to {done.graph} moved {done.rows_moved:,} of {done.rows:,} words, "
        f"along {done.edges_used:,} edges. "
        f"Edges left out: {done.slur_edges:,} with a slur, {done.stereotype_edges:,} that may tie "
        f"a group to a stereotype, and {done.opposite_edges:,} between opposites."
    )


def retrofitting_sentences(done: Retrofitting) -> Iterator[str]:
    yield what_a_graph_did(done)
    if done.terms_added or done.terms_out_of_reach:
        yield (
            f"Terms added: {done.terms_added:,}. Too far from any known word to get a vector: "
            f"{done.terms_out_of_reach:,}."
        )
    if done.neighbours_kept is not None:
        yield f"Common words kept {done.neighbours_kept:.0f}% of their nearest neighbours."
    yield ON_PURPOSE


def guess_sentences(guesses: Iterable[Guess]) -> Iterator[str]:
    distinct = list({guess.word: guess for guess in guesses}.values())
    if distinct:
        yield f"A word marked {GUESS_MARK} has no vector, so its figures are a guess."
    for guess in distinct[:_GUESSES_SHOWN]:
        basis = "its neighbours in the graph" if guess.by == "graph" else "words that start like it"
        yield f"  {guess.word}, from {basis}: {listed([each.word for each in guess.words], 4)}."
