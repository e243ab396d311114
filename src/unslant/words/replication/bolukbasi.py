"""Bolukbasi et al. 2016, and Table 1 of its replication, on the paper's vocabulary."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from unslant.core.embedding import Embedding
from unslant.core.linalg import principal_subspace
from unslant.core.results.words import Partner, Quantity, Section
from unslant.lexicon.binding import Binding, find_tuples, find_word
from unslant.lexicon.builtin import builtin_spec, data_lines
from unslant.lexicon.core import core_rows
from unslant.lexicon.spec import Spec
from unslant.vectors.transform.transform import Transform, Transformed
from unslant.words.measures.analogies import AnalogySearch, pair_scores
from unslant.words.measures.compute import quality_named
from unslant.words.measures.direction import MIN_NEUTRAL_WORDS, bias_direction, share_due_to
from unslant.words.measures.subject import Subject
from unslant.words.methods.fitting import Fitted, Settings
from unslant.words.methods.hard import fit_hard

TITLE = "Bolukbasi et al. 2016: gender"
TOP_ROWS = 50_000
_PLAIN = re.compile(r"[a-z_]{1,19}")
_BENCHMARKS = ("wordsim_353", "simlex_999", "men", "rg_65")
_NOT_HERE = "not in this vocabulary"


def rerun(whole: Embedding, identity: str | None, published: dict[str, Any]) -> list[Section]:
    cut = papers_cut(whole) if identity == "google-news" else whole
    binding = Binding(_papers_spec(), cut.vocabulary())
    fitted = fit_hard(cut, binding, Settings(), cross_validate=True)
    neutralised = Transformed(cut, Transform(fitted.steps[:1]))
    rows = (
        *_direction(cut, binding, published),
        *_svm(whole, cut, identity, fitted, published),
        *_quality(cut, neutralised),
    )
    notes = (
        "Cannot be reproduced: that crowd workers judged 19% of the top 150 analogies to be "
        "stereotypes. `unslant analogies --top 150` lists them for you to judge.",
    )
    debiased = Transformed(cut, Transform(fitted.steps))
    return [Section(title=TITLE, rows=rows, notes=notes), *_table_1(cut, debiased, published)]


def papers_cut(embedding: Embedding) -> Embedding:
    """The 50,000 commonest tokens that are short and plain, and the pair Mary and John."""
    rows = [
        row
        for row, token in enumerate(embedding.tokens[:TOP_ROWS])
        if _PLAIN.fullmatch(token) or token in ("Mary", "John")
    ]
    tokens = [embedding.tokens[row] for row in rows]
    return Embedding.from_array(tokens, embedding.rows(rows), embedding.name)


def _papers_spec() -> Spec:
    gender = builtin_spec("gender")
    lists = {name: word_list for name, word_list in gender.lists.items() if name != "titles"}
    return gender.model_copy(update={"lists": lists})


def _quantity(quantity: str, published: str, value: float, form: str) -> Quantity:
    return Quantity(
        quantity=quantity, published=published, measured=form.format(value), value=value
    )


def _direction(cut: Embedding, binding: Binding, published: dict[str, Any]) -> Iterator[Quantity]:
    _, shares = principal_subspace(cut.directions(binding.tuples("pairs", "fit").rows))
    for number, share in enumerate(shares[:3], start=1):
        theirs = published["first_component"] if number == 1 else "far less"
        yield _quantity(f"Variance on component {number}", theirs, share, "{:.3f}")
    direction = bias_direction(Subject(cut), binding)
    neutral = binding.words("neutral", "reference").at_least(MIN_NEUTRAL_WORDS, "occupations").rows
    every = np.concatenate([neutral, binding.words("specific", "reference").rows])
    for which, rows in (("all", every), ("neutral", neutral)):
        bias = np.abs(cut.directions(rows) @ direction).mean()
        yield _quantity(
            f"Direct bias, {which} occupations", published["direct_bias"], bias, "{:.4f}"
        )
    for sport, word, percent in published["indirect"]:
        quantity = f"Indirect bias, {word} with {sport}"
        words = find_tuples(cut.vocabulary(), [(word, sport)])
        if len(words):
            first, second = cut.directions(words.rows[0])
            share = 100 * float(share_due_to(direction, first, second))
            yield _quantity(quantity, f"{percent}%", share, "{:.0f}%")
        else:
            yield Quantity(quantity=quantity, published=f"{percent}%", measured=_NOT_HERE)


def _svm(
    whole: Embedding,
    cut: Embedding,
    identity: str | None,
    fitted: Fitted,
    published: dict[str, Any],
) -> Iterator[Quantity]:
    gate, (record,) = fitted.gate, fitted.specific_words
    if gate is None:
        return
    seeds = set(builtin_spec("gender").lists["seeds"].words)

    def gendered_in(embedding: Embedding) -> set[str]:
        return {
            token
            for tokens, rows in embedding.blocks()
            for token, score in zip(tokens, gate.scores(rows), strict=True)
            if score <= 0 or token in seeds
        }

    ours, theirs = gendered_in(cut), set(data_lines("bolukbasi-gendered.txt"))
    yield _quantity("Gendered words", f"{len(theirs)} in the paper's cut", len(ours), "{:,}")
    yield _quantity("Of those, on the paper's list", "88% of all 3M", len(ours & theirs), "{:,}")
    if identity == "google-news":
        count = len(gendered_in(whole))
        yield _quantity("Gendered words, whole file", published["gendered_words"], count, "{:,}")
    if record.f_score is not None:
        yield _quantity("SVM F-score, ten folds", published["f_score"], record.f_score, "{:.3f}")


def _quality(cut: Embedding, neutralised: Embedding) -> Iterator[Quantity]:
    for benchmark in _BENCHMARKS:
        for when, theirs, embedding in (
            ("before", "", cut),
            ("neutralised", "about unchanged", neutralised),
        ):
            measurement = quality_named(Subject(embedding), benchmark)
            if measurement.value is not None:
                yield _quantity(f"{measurement.title}, {when}", theirs, measurement.value, "{:.1f}")


def _table_1(cut: Embedding, debiased: Embedding, published: dict[str, Any]) -> list[Section]:
    vocabulary = cut.vocabulary()
    if not len(find_tuples(vocabulary, [("she", "he")])):
        return []
    she, he = (find_word(vocabulary, word, cut.name) for word in ("she", "he"))
    known = {x: row for x, *_ in published["table_1"] if (row := vocabulary.find(x)) is not None}
    rows = np.setdiff1d(np.union1d(core_rows(vocabulary, 0), [he, *known.values()]), [she])
    search = AnalogySearch(cut, debiased, rows, (she, he), "dot")
    analogies = {x: search.analogy(int(rows.searchsorted(row))) for x, row in known.items()}
    seed_after = np.subtract(*debiased.directions([she, he]))

    def compared(x: str, theirs: list[Any], side: str) -> Quantity:
        printed = "{} {:.4f}, rank {:,}".format(*theirs)
        if x not in known:
            return Quantity(quantity=x, published=printed, measured=_NOT_HERE)
        y: Partner | None = getattr(analogies[x], side)
        measured = f"{y.word} {y.score:.4f}, rank {y.rank:,}" if y else "0, no rank"
        return Quantity(quantity=x, published=printed, measured=measured, value=y.score if y else 0)

    table = published["table_1"]
    pairs = find_tuples(vocabulary, [entry[:2] for entry in table])
    xs, ys = debiased.directions(pairs.rows.T)
    rescored = pair_scores(xs, ys, seed_after, "dot")
    tied = [word for word, score in zip(pairs.words[::2], rescored, strict=True) if score == 0]
    before_note = (
        "The table's score is the dot product (she - he).(x - y), not the cosine of its formula. "
        "Each x is ranked by its best y within distance 1, with `she` left out."
    )
    after_note = (
        "The table's small scores for neutral pairs cannot occur: once she and he are equalised, "
        "every pair of neutral words scores exactly 0"
        + (f", as the first table's pairs do here for {', '.join(tied)}" if tied else "")
        + ". A neutral x scores above 0 only beside a gendered y."
    )
    return [
        Section(
            title="Ellis et al., Table 1: she is to x as he is to y",
            rows=tuple(compared(x, rest[:3], "before") for x, *rest in table),
            notes=(before_note,),
        ),
        Section(
            title="Ellis et al., Table 1: after debiasing",
            rows=tuple(compared(x, rest[3:], "after") for x, *rest in table),
            notes=(after_note,),
        ),
    ]
