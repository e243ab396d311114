"""The small search that gives the figures on a model's card, when no audit was asked for."""

from sklearn.feature_extraction.text import TfidfVectorizer

from unslant.search.audit import SearchTest
from unslant.search.design import DEFAULT_TOP
from unslant.search.documents import Texts, unseen_ids
from unslant.search.people.masking import masked
from unslant.vectors.transform.transform import Transform

# A card should cost far less than the tuning did. `run` makes the whole audit.
_DOCUMENTS = 120
_REWRITTEN = 30
_QUERIES = 12
_WORDS_A_QUERY = 3


def search_for_card(transform: Transform, documents: Texts | None) -> SearchTest | None:
    """A search of the documents that the fix has not seen, or else of the sample if it tuned."""
    prefixes = {k: v for k, v in transform.settings.items() if k.endswith("_prefix")}
    options = {"seed": transform.seed, "sample": _REWRITTEN, **prefixes}
    if documents and len(ids := unseen_ids(documents, transform.learned)) >= 2 * DEFAULT_TOP:
        some = documents.only(set(ids[:: max(1, len(ids) // _DOCUMENTS)][:_DOCUMENTS]))
        if queries := _queries_for(some):
            return SearchTest(options | {"documents": some, "queries": queries})
    return SearchTest(options) if transform.weights else None


def _queries_for(documents: Texts) -> list[str]:
    """Each query is the most distinctive words of one document."""
    texts = [masked(text, documents.name_at(place)) for place, text in enumerate(documents.texts)]
    # A word that only one document has may be a name that was missed, and queries are saved.
    words = TfidfVectorizer(stop_words="english", token_pattern=r"[^\W\d_]{3,}", min_df=3)
    try:
        weights = words.fit_transform(texts).toarray()
    except ValueError:  # The documents share no words.
        return []
    terms = words.get_feature_names_out()
    rows = (row for row in weights[:: max(1, len(texts) // _QUERIES)] if row.any())
    queries = (" ".join(terms[(-row).argsort(kind="stable")[:_WORDS_A_QUERY]]) for row in rows)
    return list(dict.fromkeys(queries))[:_QUERIES]
