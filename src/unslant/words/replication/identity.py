"""Telling whether a file is one of the write-ups' embeddings."""

from unslant.core.embedding import Embedding
from unslant.lexicon.core import is_frequency_ordered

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
_PAPERS_TOP_ROWS = 50_000


def identify(embedding: Embedding) -> str | None:
    if _has_google_news_vectors(embedding) and is_frequency_ordered(embedding.vocabulary()):
        if len(embedding) in _CUT_ROWS and embedding.vocabulary().find("The", "exact") is None:
            return "google-news-cut"
        if len(embedding) >= _PAPERS_TOP_ROWS:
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
