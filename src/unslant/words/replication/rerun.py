"""Published figures beside measured ones, by each write-up's own protocol."""

import tomllib
from collections.abc import Callable
from functools import partial

from unslant.core.arguments import checked
from unslant.core.embedding import Embedding
from unslant.core.errors import TooFewWords, UnslantError
from unslant.core.results.words import Replication, Section
from unslant.lexicon.builtin import read_data
from unslant.lexicon.core import is_frequency_ordered
from unslant.models.sources.opening import SourceLike, load
from unslant.words.replication import bolukbasi, speer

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
    published = tomllib.loads(read_data("published.toml"))
    parts: dict[str, Callable[[], list[Section]]] = {}
    if identity in (None, "google-news", "google-news-cut"):
        parts[bolukbasi.TITLE] = partial(
            bolukbasi.rerun, embedding, identity, published["bolukbasi"]
        )
    if identity != "google-news-cut":
        parts[speer.TITLE] = partial(speer.rerun, embedding, identity, published["names_test"])
    sections = []
    for title, rerun in parts.items():
        try:
            sections += rerun()
        except TooFewWords as error:
            sections.append(Section(title=title, notes=(f"Cannot be rerun: {error}.",)))
    if identity == "google-news-cut":
        note = "Cannot be rerun: the paper's cut holds too few of the names. Use the whole file."
        sections.append(Section(title=speer.TITLE, notes=(note,)))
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
        if len(embedding) >= bolukbasi.TOP_ROWS:
            return "google-news"
    if (len(embedding), embedding.dimensions) == _GLOVE_42B_SHAPE:
        return "glove-42b"
    if "numberbatch" in embedding.name.lower():
        return "numberbatch"
    return None


def _has_google_news_vectors(embedding: Embedding) -> bool:
    vocabulary = embedding.vocabulary()
    for pair, expected in _GOOGLE_NEWS_COSINES.items():
        rows = [row for word in pair if (row := vocabulary.find(word, "exact")) is not None]
        if len(rows) < 2:
            return False
        first, second = embedding.directions(rows)
        if abs(first @ second - expected) > 1e-3:
            return False
    return True
