"""Retrofitting (Faruqui et al. 2015), and vectors for the terms that only the graph knows.

Each step is a sparse matrix times the vectors, so it treats every column alike. A large embedding
is therefore worked on a few columns at a time, and kept on disk in between.
"""

import weakref
from collections.abc import Collection, Iterable, Iterator, Sequence
from tempfile import TemporaryFile
from typing import Any

import numpy as np
from scipy import sparse

from unslant.core import progress
from unslant.core.embedding import BLOCK_ROWS, Embedding, row_numbers
from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats, Indices, lengths, unit
from unslant.core.text import listed
from unslant.core.vocabulary import Vocabulary, fold
from unslant.words.retrofitting.graph import UNKNOWN, Graph, row_of

ROUNDS = 10
MOST_STEPS = 10
"""A term that is further than this from any known word gets no vector."""
_SMOOTHING_ROUNDS = 6
_BYTES_AT_A_TIME = 2**28
_ROWS_FOR_A_USUAL_LENGTH = 2000


class FittedToGraph(Embedding):
    """The original's tokens in their order, then any that were added. Rows keep their lengths."""

    def __init__(
        self,
        original: Embedding,
        graph: Graph,
        language: str = "en",
        *,
        expand: bool = False,
        protect: Collection[str] = (),
        only: Collection[str] | None = None,
    ) -> None:
        """Words under `protect`, or not under `only`, draw their neighbours but stay in place."""
        vocabulary = original.vocabulary(language)
        with progress.step("Finding the graph's terms"):
            rows = _rows_of_terms(graph, original, language)
        # A node is a row of the working matrix: first the known words, then the new terms.
        known = np.unique(rows[rows != UNKNOWN])
        nodes = np.where(rows == UNKNOWN, UNKNOWN, np.searchsorted(known, rows))
        new = _number_new_terms(graph, original, language, nodes, len(known)) if expand else []
        weights = _adjacency(graph, nodes, len(known) + len(new))

        may_move = _may_move(known, vocabulary, protect, only)
        pull = _pull(weights[: len(known), : len(known)], may_move)
        steps, reached = _expansion(weights, len(known))
        moves = np.diff(pull.indptr) > 0
        if not moves.any() and not len(reached):
            raise _no_edge_fits(graph, original, rows)
        used = np.concatenate([np.arange(len(known)), reached])
        self.edges_used = weights[used][:, used].nnz // 2
        self.terms_out_of_reach = len(new) - len(reached)
        del weights

        added = [new[node - len(known)] for node in reached.tolist()]
        tokens = [*original.tokens, *added] if added else original.tokens
        super().__init__(tokens, original.dimensions, f"{original.name} (retrofitted)")
        self.original, self.zero_rows = original, original.zero_rows
        self._nodes = np.full(len(tokens), UNKNOWN)
        self._nodes[known[moves]] = np.flatnonzero(moves)
        if (first := original.first_keys()) is not None:
            self._nodes[: len(original)] = self._nodes[first]
        self._nodes[len(original) :] = reached
        sample = original.rows(known[:: len(known) // _ROWS_FOR_A_USUAL_LENGTH + 1])
        self._usual_length = float(np.median(lengths(sample)))

        self._vectors = _ScratchMatrix(
            _starting_vectors(original, known, len(new)), self.dimensions
        )
        _solve(self._vectors, pull, steps)

    @property
    def moved(self) -> Indices:
        """The original's rows that the graph draws."""
        return np.flatnonzero(self._nodes[: len(self.original)] != UNKNOWN)

    def rows(self, indices: Sequence[int] | Indices) -> Floats:
        wanted = row_numbers(indices)
        wanted = np.where(wanted < 0, wanted + len(self), wanted)
        is_old = wanted < len(self.original)
        rows = np.zeros((len(wanted), self.dimensions), np.float32)
        rows[is_old] = self.original.rows(wanted[is_old])
        return self._replaced(rows, wanted)

    def span(self, start: int, stop: int) -> Floats:
        if stop > len(self.original):
            return self.rows(range(start, min(stop, len(self))))
        return self._replaced(self.original.span(start, stop).copy(), np.arange(start, stop))

    def _replaced(self, rows: Floats, indices: Indices) -> Floats:
        changed = np.flatnonzero(self._nodes[indices] != UNKNOWN)
        is_old = indices[changed, None] < len(self.original)
        sizes = np.where(is_old, lengths(rows[changed]), self._usual_length)
        rows[changed] = unit(self._vectors.rows(self._nodes[indices[changed]])) * sizes
        return rows

    @property
    def repeats(self) -> Collection[int]:
        return self.original.repeats

    def first_keys(self) -> Indices | None:
        first = self.original.first_keys()
        return None if first is None else np.append(first, np.arange(len(first), len(self)))

    def vocabulary(self, language: str = "en") -> Vocabulary:
        if len(self) == len(self.original):
            return self.original.vocabulary(language)
        return super().vocabulary(language)


class _ScratchMatrix:
    """A matrix in a temporary file, which is read by rows and rewritten by columns."""

    def __init__(self, blocks: Iterable[Floats], dimensions: int) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        for block in blocks:
            self._file.write(block.astype(np.float32).tobytes())
        self._file.flush()
        self.shape = (self._file.tell() // (4 * dimensions), dimensions)

    def rows(self, indices: Indices) -> Floats:
        result = np.empty((len(indices), self.shape[1]), np.float32)
        for part in _parts(len(indices)):
            result[part] = self._mapped()[indices[part]]
        return result

    def columns(self, which: slice) -> Floats:
        result = np.empty((self.shape[0], len(range(self.shape[1])[which])), np.float32)
        for part in _parts(len(result)):
            result[part] = self._mapped()[part, which]
        return result

    def set_columns(self, which: slice, values: Floats) -> None:
        for part in _parts(len(values)):
            self._mapped()[part, which] = values[part]

    def _mapped(self) -> Any:
        """Each block gets a new map, since mapped pages count towards the process's memory."""
        return np.memmap(self._file, np.float32, "r+", shape=self.shape)


def _parts(count: int) -> Iterable[slice]:
    return (slice(start, start + BLOCK_ROWS) for start in range(0, count, BLOCK_ROWS))


Step = tuple[Indices, sparse.csr_array]
"""Some nodes, and the weights by which each becomes a mean of others."""


def _solve(vectors: _ScratchMatrix, pull: sparse.csr_array, steps: Sequence[Step]) -> None:
    count, dimensions = vectors.shape
    known, width = pull.shape[0], max(1, _BYTES_AT_A_TIME // (4 * count))
    own_share = (1 - pull.sum(axis=1))[:, None]
    with progress.step("Retrofitting") as report:
        for first in range(0, dimensions, width):
            values = vectors.columns(slice(first, first + width))
            anchored = own_share * values[:known]
            for done in range(ROUNDS):
                np.add(pull @ values[:known], anchored, out=values[:known])
                report(min(1, (first + width * done / ROUNDS) / dimensions))
            for nodes, means in steps:
                values[nodes] = means @ values
            vectors.set_columns(slice(first, first + width), values)
            del values, anchored


def _pull(weights: sparse.csr_array, may_move: np.ndarray) -> sparse.csr_array:
    """A word moves half way to its neighbours' mean, or less if its edges weigh under 1 in all."""
    return _scaled(weights, may_move / (2 * np.maximum(weights.sum(axis=1), 1)))


def _expansion(weights: sparse.csr_array, known: int) -> tuple[list[Step], Indices]:
    """The steps that give new terms their vectors, and the terms that they reach.

    Outwards from the known words, each term becomes the mean of its neighbours that have a vector.
    A term that nothing has reached enters no mean and gets no vector. Otherwise all distant terms
    would share one, as they did in ConceptNet before version 5.5.5.
    """
    has_vector = np.arange(weights.shape[0]) < known
    steps = []
    for _ in range(MOST_STEPS):
        layer = np.flatnonzero(~has_vector & (weights @ has_vector > 0))
        if not len(layer):
            break
        steps.append((layer, _means(weights[layer], among=np.flatnonzero(has_vector))))
        has_vector[layer] = True
    # Then each goes half way to the mean of all its neighbours, which tells siblings apart.
    reached = known + np.flatnonzero(has_vector[known:])
    itself = sparse.eye_array(len(has_vector), dtype=np.float32, format="csr")[reached]
    smoothing = (itself + _means(weights[reached], among=np.flatnonzero(has_vector))) / 2
    return steps + [(reached, smoothing)] * _SMOOTHING_ROUNDS, reached


def _means(weights: sparse.csr_array, among: Indices) -> sparse.csr_array:
    """Rows that sum to one over the columns `among`."""
    kept = weights.copy()
    kept.data *= np.isin(kept.indices, among)
    return _scaled(kept, 1 / kept.sum(axis=1, dtype=np.float64))


def _scaled(weights: sparse.csr_array, factors: Floats) -> sparse.csr_array:
    scaled = weights.copy()
    scaled.data *= np.repeat(factors, np.diff(weights.indptr))
    scaled.eliminate_zeros()
    return scaled


def _may_move(
    known: Indices, vocabulary: Vocabulary, protect: Collection[str], only: Collection[str] | None
) -> np.ndarray:
    def listed_in(words: Collection[str]) -> np.ndarray:
        return np.isin(known, [row for word in words for row in vocabulary.spellings(word)])

    # A rare word that borrows a commoner word's row must not move it.
    is_fixed = np.isin(known, list(vocabulary.repeats)) | listed_in(protect)
    return np.asarray(~is_fixed if only is None else ~is_fixed & listed_in(only))


def _number_new_terms(
    graph: Graph, original: Embedding, language: str, nodes: Indices, first_node: int
) -> list[str]:
    """Fill in `nodes` for the terms that have no row, and return their tokens in that order."""
    unknown = np.flatnonzero(nodes == UNKNOWN).tolist()
    tokens = _tokens_for([graph.terms[term] for term in unknown], original.vocabulary(language))
    # A zero row is never found, but its token must not stand twice.
    taken = {original.tokens[row] for row in original.zero_rows}
    numbers: dict[str, int] = {}
    for term, token in zip(unknown, tokens, strict=True):
        if token not in taken:
            nodes[term] = numbers.setdefault(token, first_node + len(numbers))
    return list(numbers)


def _starting_vectors(original: Embedding, known: Indices, new: int) -> Iterator[Floats]:
    for part in _parts(len(known)):
        yield original.directions(known[part])
    for start in range(0, new, BLOCK_ROWS):
        yield np.zeros((min(BLOCK_ROWS, new - start), original.dimensions))


def _no_edge_fits(graph: Graph, original: Embedding, rows: Indices) -> UnslantError:
    lacking = [graph.terms[term][:40] for term in np.flatnonzero(rows == UNKNOWN)[:4].tolist()]
    causes = [f"{original.name} lacks terms such as {listed(lacking)}"] if lacking else []
    if left_out := graph.slur_edges + graph.stereotype_edges:
        causes.append(f"{left_out:,} edges were left out as slurs or stereotypes")
    return UnslantError(
        f"No edge of {graph.name} can move a word of {original.name}"
        f"{': ' * bool(causes)}{', and '.join(causes)}. Check the graph's language and columns."
    )


def _rows_of_terms(graph: Graph, embedding: Embedding, language: str) -> Indices:
    """The spellings that share a stored row, as spaCy's do, all lead to the first of them."""
    vocabulary = embedding.vocabulary(language)
    rows = np.fromiter((row_of(term, vocabulary) for term in graph.terms), np.intp)
    if (first := embedding.first_keys()) is not None:
        tokens = embedding.tokens
        for place in np.flatnonzero((rows != UNKNOWN) & (first[rows] != rows)).tolist():
            if fold(tokens[first[rows[place]]]) == fold(tokens[rows[place]]):
                rows[place] = first[rows[place]]
    return rows


def _tokens_for(terms: Sequence[str], vocabulary: Vocabulary) -> list[str]:
    """New terms, spelled as the file spells its own."""
    tokens = vocabulary.tokens
    prefix = f"/c/{vocabulary.language}/" if tokens[len(tokens) // 2].startswith("/c/") else ""
    spelled = terms if vocabulary.is_cased else map(str.lower, terms)
    return [prefix + "_".join(term.split()) for term in spelled]


def _adjacency(graph: Graph, nodes: Indices, size: int) -> sparse.csr_array:
    """The edges' weights, both ways. `nodes` gives each term's place in it, or UNKNOWN."""
    first, second = nodes.astype(np.int32)[graph.ends].T
    kept = (first != UNKNOWN) & (second != UNKNOWN) & (first != second)
    one_way = sparse.csr_array((graph.weights[kept], (first[kept], second[kept])), (size, size))
    return sparse.csr_array(one_way + one_way.T)
