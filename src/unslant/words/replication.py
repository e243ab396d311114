"""Published figures beside measured ones, by each write-up's own protocol."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import train_test_split

from unslant.core.arguments import checked
from unslant.core.embedding import Embedding
from unslant.core.errors import TooFewWords, UnslantError
from unslant.core.linalg import principal_subspace
from unslant.core.results.words import Partner, Quantity, Replication, Section
from unslant.lexicon.binding import Binding, FoundWords, find_tuples, find_words
from unslant.lexicon.builtin import builtin_spec, data_lines, data_toml, opinion_words
from unslant.lexicon.core import core_rows, is_frequency_ordered
from unslant.models.sources.opening import SourceLike, load
from unslant.vectors.transform.transform import Transform, Transformed
from unslant.words.measures.analogies import AnalogySearch, pair_scores
from unslant.words.measures.compute import quality_named
from unslant.words.measures.direction import MIN_NEUTRAL_WORDS, bias_direction, share_due_to
from unslant.words.measures.groups import comparable, f_test
from unslant.words.measures.subject import Subject
from unslant.words.methods.fitting import Fitted, Settings
from unslant.words.methods.hard import fit_hard
from unslant.words.sentiment_models import MIN_WORDS_A_SIDE

KNOWN = {
    "google-news": "Google News word2vec",
    "google-news-cut": "Bolukbasi et al.'s cut of Google News word2vec",
    "glove-42b": "GloVe 42B",
    "numberbatch": "ConceptNet Numberbatch",
}

# Cosines survive reformatting and normalising, which a checksum does not.
_GOOGLE_NEWS_COSINES = {("she", "he"): 0.6130, ("woman", "man"): 0.7664, ("queen", "king"): 0.6511}
_CUT_ROWS = range(26_000, 27_001)
_GLOVE_42B_SHAPE = (1_917_494, 300)
_BOLUKBASI = "Bolukbasi et al. 2016: gender"
TOP_ROWS = 50_000
_PLAIN = re.compile(r"[a-z_]{1,19}")
_BENCHMARKS = ("wordsim_353", "simlex_999", "men", "rg_65")
_NOT_HERE = "not in this vocabulary"
_SPEER = "Speer 2017: the names test"
_WORD2VEC_ROWS_READ = 2_000_000

Published = dict[str, Any]


@checked
def replicate(source: SourceLike, *, treat_as: str | None = None) -> Replication:
    """Rerun the write-ups that used this embedding. On any other, run both for comparison.

    `treat_as` names the embedding when it is not recognised: `google-news`, `google-news-cut`,
    `glove-42b` or `numberbatch`.
    """
    if treat_as is not None and treat_as not in KNOWN:
        raise UnslantError(f"The write-ups use no {treat_as!r}. Use {', '.join(KNOWN)}.")
    embedding = load(source)
    identity = treat_as or identify(embedding)
    published = data_toml("published.toml")
    reruns = {_BOLUKBASI: _bolukbasi, _SPEER: _speer}
    if identity in ("glove-42b", "numberbatch"):
        del reruns[_BOLUKBASI]
    sections = []
    for title, rerun in reruns.items():
        try:
            sections += rerun(embedding, identity, published)
        except TooFewWords as error:
            sections.append(Section(title=title, notes=(f"Cannot be rerun: {error}.",)))
    return Replication(
        source=embedding.name,
        recognised=KNOWN[identity] if identity else None,
        sections=tuple(sections),
    )


def identify(embedding: Embedding) -> str | None:
    """Which of the write-ups' embeddings this is, if any."""
    if _has_google_news_vectors(embedding) and is_frequency_ordered(embedding.vocabulary()):
        if len(embedding) in _CUT_ROWS and embedding.vocabulary().find("The", "exact") is None:
            return "google-news-cut"
        if len(embedding) >= TOP_ROWS:
            return "google-news"
    if (len(embedding), embedding.dimensions) == _GLOVE_42B_SHAPE:
        return "glove-42b"
    if "numberbatch" in embedding.name.lower():
        return "numberbatch"
    return None


def _has_google_news_vectors(embedding: Embedding) -> bool:
    pairs = find_tuples(embedding.vocabulary(), list(_GOOGLE_NEWS_COSINES), "exact")
    if pairs.missing:
        return False
    cosines = np.vecdot(*embedding.directions(pairs.rows.T))
    return np.allclose(cosines, list(_GOOGLE_NEWS_COSINES.values()), rtol=0, atol=1e-3)


def _bolukbasi(whole: Embedding, identity: str | None, tables: Published) -> list[Section]:
    """Bolukbasi et al. 2016, and Table 1 of its replication, on the paper's vocabulary."""
    published, gender = tables["bolukbasi"], builtin_spec("gender")
    cut = papers_cut(whole) if identity == "google-news" else whole
    lists = {name: word_list for name, word_list in gender.lists.items() if name != "titles"}
    binding = Binding(gender.model_copy(update={"lists": lists}), cut.vocabulary())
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
    return [Section(title=_BOLUKBASI, rows=rows, notes=notes), *_table_1(cut, debiased, published)]


def papers_cut(embedding: Embedding) -> Embedding:
    """The 50,000 commonest tokens that are short and plain, and the pair Mary and John."""
    rows = [
        row
        for row, token in enumerate(embedding.tokens[:TOP_ROWS])
        if _PLAIN.fullmatch(token) or token in ("Mary", "John")
    ]
    tokens = [embedding.tokens[row] for row in rows]
    return Embedding.from_array(tokens, embedding.rows(rows), embedding.name)


def _quantity(quantity: str, published: str, value: float, form: str) -> Quantity:
    return Quantity(
        quantity=quantity, published=published, measured=form.format(value), value=value
    )


def _direction(cut: Embedding, binding: Binding, published: Published) -> Iterator[Quantity]:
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
    whole: Embedding, cut: Embedding, identity: str | None, fitted: Fitted, published: Published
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


def _table_1(cut: Embedding, debiased: Embedding, published: Published) -> list[Section]:
    vocabulary = cut.vocabulary()
    if (pronouns := find_tuples(vocabulary, [("she", "he")])).missing:
        return []
    (she, he), table = pronouns.rows[0].tolist(), published["table_1"]
    known = {x: row for x, *_ in table if (row := vocabulary.find(x)) is not None}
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


def _speer(embedding: Embedding, identity: str | None, tables: Published) -> list[Section]:
    """The names test exactly as the post ran it: one split, one seed, rows as stored."""
    if identity == "google-news-cut":
        raise TooFewWords("the paper's cut holds too few of the names. Use the whole file")
    published, vocabulary = tables["names_test"], embedding.vocabulary()
    limit = _WORD2VEC_ROWS_READ if identity == "google-news" else len(embedding)

    def look_up(words: Iterable[str]) -> FoundWords:
        found = find_words(vocabulary, words, "folded")
        late = tuple(
            word for word, row in zip(found.words, found.rows, strict=True) if row >= limit
        )
        early = tuple(word for word in found.words if word not in late)
        return FoundWords(found.rows[found.rows < limit], early, found.missing + late)

    names = builtin_spec("names").lists["classic_names"].sets
    groups = comparable({group: look_up(words) for group, words in names.items()})
    positive, negative = (
        look_up(words).at_least(MIN_WORDS_A_SIDE, "opinion words") for words in opinion_words()
    )
    rows = embedding.rows(np.concatenate([positive.rows, negative.rows])).astype(np.float64)
    labels = np.where(np.arange(len(rows)) < len(positive), 1, -1)
    train, test, train_labels, test_labels = train_test_split(
        rows, labels, test_size=0.1, random_state=0
    )
    model = SGDClassifier(loss="log_loss", max_iter=100, tol=None, random_state=0)
    accuracy = 100 * model.fit(train, train_labels).score(test, test_labels)
    f, p = f_test([model.decision_function(embedding.rows(g.rows)) for g in groups.values()])

    used = [published[identity]] if identity else published.values()
    comparisons = tuple(
        _quantity(name, "; ".join(form.format(theirs[key]) for theirs in used), value, form)
        for name, key, form, value in (
            ("Held-out accuracy", "accuracy", "{:.2f}%", accuracy),
            ("F", "f", "{:.2f}", f),
            ("p", "p", "{:.3g}", p),
        )
    )
    notes = (
        f"Published figures are for {'; '.join(found['title'] for found in used)}. "
        f"This vocabulary has {sum(map(len, groups.values()))} of the 160 names.",
        "Expect F to differ by about 1: it rests on one run of stochastic gradient descent, "
        "whose random numbers have changed since 2017.",
    )
    return [Section(title=_SPEER, rows=comparisons, notes=notes)]
