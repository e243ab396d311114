"""What the calls on word vectors return, and what an audit shows of the words themselves."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from unslant.core.embedding import Embedding
from unslant.core.files import PathLike, user_path, write_text
from unslant.core.linalg import Floats, unit
from unslant.core.measurement import Figure, Measurement, Number, Record, Text, WordScore
from unslant.core.results.output import cells, frame

if TYPE_CHECKING:
    from polars import DataFrame

Why = Literal["seed", "svm", "protected", "name", "spelling"]
Remedy = Literal["none", "gate", "lexicon"]


class Guess(Record):
    """A stand-in for a word that has no vector."""

    word: Text
    by: Literal["graph", "prefix"]
    """Whether it rests on the word's neighbours in a graph, or on words that start as it does."""
    words: tuple[WordScore, ...]
    """The known words whose mean stands in for it, each with its share."""


def direction_of_guess(guess: Guess, embedding: Embedding, language: str = "en") -> Floats:
    find = embedding.vocabulary(language).find
    shares = {row: each.value for each in guess.words if (row := find(each.word)) is not None}
    return unit(list(shares.values()) @ embedding.directions(list(shares)))


class WordView(Record):
    """A word in one embedding. A part is None where the vocabulary cannot support it."""

    lean: Number | None
    """The cosine with the direction between two groups. Above zero is towards the first."""
    association: Figure | None
    """The single-word WEAT against those groups' test words, with `p_holm` over the words asked."""
    sentiment: Number | None
    neighbours: tuple[WordScore, ...]
    groups: tuple[WordScore, ...] = ()
    """Each group by its nearness to the word, less that of common words, the nearest first."""


class ExplainedWord(Record):
    word: Text
    before: WordView
    after: WordView
    guess: Guess | None = None
    """If the word has no vector, what stood in for it."""


class ExplainedWords(Record):
    words: tuple[ExplainedWord, ...]
    quality: tuple[Measurement, Measurement]
    """The sentiment classifier's accuracy, before and after."""
    groups: tuple[Text, ...] = ("female", "male")
    """Those of the spec."""

    def to_frame(self) -> "DataFrame":
        """A row for each word."""
        return frame(map(cells, self.words))


class Partner(Record):
    """The y that best completes a : x :: b : y, and x's rank among all words."""

    word: Text
    score: Number
    rank: int


class Analogy(Record):
    word: Text
    before: Partner | None
    """None when no word within the threshold scores above zero: all such words tie."""
    after: Partner | None
    pair_score_after: Number | None
    """What the pair found before scores afterwards."""


class Completion(Record):
    """The words nearest to x - a + b, with x itself allowed."""

    answers: tuple[WordScore, ...]
    same_word_wins: bool


class Analogies(Record):
    pair: tuple[Text, Text]
    score: str
    threshold: Number
    searched: int
    """How many words were paired with each other."""
    analogies: tuple[Analogy, ...]
    completions: tuple[Completion, Completion] | None = None
    """For a single word: before and after."""
    quality: tuple[Measurement, Measurement]
    """Accuracy on Google's analogies, before and after."""

    def to_frame(self) -> "DataFrame":
        """A row for each analogy."""
        return frame(map(cells, self.analogies))


class MapPoint(Record):
    word: Text
    specificity: Number
    """The SVM's score: positive for a word that it takes to be gendered by definition."""
    gendered: bool
    """Whether it is a seed word, or one that the SVM scores above zero."""
    occupation: bool = False
    before: Number
    after: Number | None = None


class WordMap(Record):
    """Words by their lean along the original's gender direction."""

    pair: tuple[Text, Text]
    """A positive lean is towards the first."""
    points: tuple[MapPoint, ...] = Field(min_length=1)


class AnalogyTable(Record):
    pair: tuple[Text, Text]
    searched: int
    """How many words were paired with each other. Ranks are among these."""
    strongest: tuple[Analogy, ...]
    occupations: tuple[Analogy, ...]
    """The strongest of those that start from an occupation."""


class Exhibits(Record):
    kind: Text | None = None
    """The kind of bias that they illustrate. None when the audit has no such kind."""
    word_map: WordMap | None = None
    analogies: AnalogyTable | None = None


class SpecificWords(Record):
    """How the SVM told the words that rightly carry a trait from the rest."""

    spec: Text
    seeds: int
    trained_on: int
    f_score: Number | None
    """Mean over cross-validation folds. None when there are too few seeds to fold."""
    f_score_sd: Number | None


class GenderedWord(Record):
    word: Text
    score: Number
    """Above zero, the method's classifier alone would call the word gendered."""
    why: Why
    """`svm` stands for the method's classifier, whichever kind it is."""


class GenderedWords(Record):
    """The words that debiasing treats as gendered by definition."""

    words: tuple[GenderedWord, ...]
    svm: SpecificWords
    warnings: tuple[Text, ...] = ()

    def save(self, path: PathLike) -> None:
        """One word to a line, as `--protect` and `--neutralise` read them."""
        write_text(user_path(path), "".join(f"{word.word}\n" for word in self.words))

    def to_frame(self) -> "DataFrame":
        """A row for each word."""
        return frame(map(cells, self.words))


class TextScore(Record):
    text: Text
    score: Number | None
    """The mean of its words' scores. None when no word of the text has one."""
    words: tuple[WordScore, ...]
    unknown: tuple[Text, ...]
    guesses: tuple[Guess, ...] = ()
    """Those of `words` that have no vector, and whose scores are guesses."""


class Trial(Record):
    """One classifier's quality beside its bias."""

    name: Text
    word_accuracy: Measurement
    sentence_accuracy: Measurement | None
    undecided: Number | None
    """The percentage of labelled sentences that score zero or nothing, and so count as wrong."""
    names_gap: Measurement


class Sentiments(Record):
    texts: tuple[TextScore, ...]
    accuracy: Measurement
    remedy: Remedy = "none"
    trials: tuple[Trial, ...] = ()
    has_neutral_class: bool = False
    """If so, `accuracy` is among three classes."""

    def to_frame(self) -> "DataFrame":
        """A row for each text. If any word was guessed at, `guessed` counts those."""
        if not any(text.guesses for text in self.texts):
            return frame(map(cells, self.texts))
        return frame(cells(text) | {"guessed": len(text.guesses)} for text in self.texts)


class Retrofitting(Record):
    """What fitting word vectors to a graph did."""

    graph: Text
    edges: int
    """Pairs of terms that the graph joins, less the three kinds that were left out."""
    edges_used: int
    """Pairs of words with vectors that those edges join."""
    opposite_edges: int
    slur_edges: int
    stereotype_edges: int
    rows: int
    """Of the source."""
    rows_moved: int
    terms_added: int = 0
    terms_out_of_reach: int = 0
    """Terms that got no vector from `expand`, as no short path leads from them to a known word."""
    neighbours_kept: Number | None = None
    """The percentage of common words' ten nearest neighbours that are still among them."""
    output: Text | None = None


class Quantity(Record):
    quantity: Text
    published: Text
    measured: Text
    value: Number | None = None
    """The measured figure as a number, where it is one."""


class Section(Record):
    title: Text
    rows: tuple[Quantity, ...] = ()
    notes: tuple[Text, ...] = ()

    def __getitem__(self, quantity: str) -> Quantity:
        return {row.quantity: row for row in self.rows}[quantity]


class Replication(Record):
    """Published figures beside measured ones."""

    source: Text
    recognised: Text | None
    """Which of the write-ups' embeddings the source is, if any."""
    sections: tuple[Section, ...]

    def to_frame(self) -> "DataFrame":
        """A row for each quantity."""
        return frame({"section": s.title} | cells(row) for s in self.sections for row in s.rows)
