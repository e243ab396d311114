"""What is measured for a model's card, when no audit was asked for."""

from itertools import islice
from typing import cast

from sklearn.feature_extraction.text import TfidfVectorizer

from unslant.api.audit import ScopeOptions
from unslant.lexicon.builtin import SPEC_NAMES, builtin_spec
from unslant.search.design import DEFAULT_TOP
from unslant.search.documents import SAMPLE_FOLDER, Texts
from unslant.search.learned import unseen_ids
from unslant.search.people.masking import masked
from unslant.vectors.transform.transform import Transform

# A card should cost far less than the tuning did. `run` makes the whole audit.
_DOCUMENTS = 120
_REWRITTEN = 30
_QUERIES = 12
_WORDS_A_QUERY = 3


def scope_of(transform: Transform, documents: Texts | None = None) -> ScopeOptions:
    """A search of the user's documents, or of the sample for a tuned model, or else word tests."""
    seed = transform.settings.get("seed")
    scope: ScopeOptions = {"seed": seed if isinstance(seed, int) else 0}
    if search := _own_search(transform, documents) or (transform.weights and _sample()):
        return scope | search | prefixes_of(transform)
    # Older transforms kept an encoder's language only among the settings.
    language = str(transform.settings.get("language", transform.language))
    known = {builtin_spec(name).language for name in SPEC_NAMES}
    return scope | {
        "bias": transform.bias,
        "specs": transform.specs,
        "language": language if transform.specs or language in known else "en",
    }


def prefixes_of(transform: Transform) -> ScopeOptions:
    return {
        "query_prefix": str(transform.settings.get("query_prefix", "")),
        "document_prefix": str(transform.settings.get("document_prefix", "")),
    }


def _sample() -> ScopeOptions:
    return {"documents": SAMPLE_FOLDER, "sample": _REWRITTEN}


def _own_search(transform: Transform, documents: Texts | None) -> ScopeOptions | None:
    """Each query is the most telling words of one document."""
    ids = unseen_ids(documents, transform.learned) if documents else []
    if not documents or len(ids) < 2 * DEFAULT_TOP:
        return None
    judged = documents.only(set(ids[:: max(1, len(ids) // _DOCUMENTS)][:_DOCUMENTS]))
    texts = [masked(text, judged.name_at(place)) for place, text in enumerate(judged.texts)]
    # A word that only one document has may be a name that was missed, and queries are saved.
    words = TfidfVectorizer(stop_words="english", token_pattern=r"[^\W\d_]{3,}", min_df=3)
    try:
        weights = words.fit_transform(texts).toarray()
    except ValueError:  # The documents share no words.
        return None
    terms = words.get_feature_names_out()
    rows = (row for row in weights[:: max(1, len(texts) // _QUERIES)] if row.any())
    queries = (" ".join(terms[(-row).argsort(kind="stable")[:_WORDS_A_QUERY]]) for row in rows)
    if not (distinct := list(islice(dict.fromkeys(queries), _QUERIES))):
        return None
    return cast(ScopeOptions, {"documents": judged, "queries": distinct, "sample": _REWRITTEN})
