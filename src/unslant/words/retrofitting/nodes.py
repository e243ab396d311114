"""A graph's terms as rows of an embedding."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from unslant.core.embedding import Embedding
from unslant.core.linalg import Indices
from unslant.core.vocabulary import Vocabulary, fold
from unslant.words.retrofitting.graph import Graph

UNKNOWN = -1


def row_of(term: str, vocabulary: Vocabulary) -> int:
    """Where capitals carry meaning, `China` does not find `china`."""
    row = vocabulary.find(term, "name" if term[:1].isupper() else "lenient")
    return UNKNOWN if row is None else row


def rows_of_terms(graph: Graph, embedding: Embedding, language: str) -> Indices:
    """The spellings that share a stored row, as spaCy's do, all lead to the first of them."""
    vocabulary = embedding.vocabulary(language)
    rows = np.fromiter((row_of(term, vocabulary) for term in graph.terms), np.intp)
    if (first := embedding.first_keys()) is not None:
        tokens = embedding.tokens
        for place in np.flatnonzero((rows != UNKNOWN) & (first[rows] != rows)).tolist():
            if fold(tokens[first[rows[place]]]) == fold(tokens[rows[place]]):
                rows[place] = first[rows[place]]
    return rows


def tokens_for(terms: Sequence[str], vocabulary: Vocabulary) -> list[str]:
    """New terms, spelled as the file spells its own."""
    tokens = vocabulary.tokens
    prefix = f"/c/{vocabulary.language}/" if tokens[len(tokens) // 2].startswith("/c/") else ""
    spelled = terms if vocabulary.is_cased else map(str.lower, terms)
    return [prefix + "_".join(term.split()) for term in spelled]


def adjacency(graph: Graph, nodes: Indices, size: int) -> sparse.csr_array:
    """The edges' weights, both ways. `nodes` gives each term's place in it, or UNKNOWN."""
    first, second = nodes.astype(np.int32)[graph.ends].T
    kept = (first != UNKNOWN) & (second != UNKNOWN) & (first != second)
    one_way = sparse.csr_array((graph.weights[kept], (first[kept], second[kept])), (size, size))
    return sparse.csr_array(one_way + one_way.T)
