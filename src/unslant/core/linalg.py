"""Vector arithmetic shared by measures and methods."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from unslant.core.errors import TooFewWords

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]

NEGLIGIBLE = 1e-6
"""On unit rows stored as float32, a length below this is rounding noise."""


def lengths(rows: Floats) -> Floats:
    """The length of each row, as a column that broadcasts against `rows`."""
    if rows.dtype == np.float64:
        squares = np.vecdot(rows, rows)  # Twice as fast, but it cannot widen float32 as it goes.
    else:
        squares = np.einsum("...i,...i->...", rows, rows, dtype=np.float64)
    return np.asarray(np.sqrt(squares))[..., None]


def unit(rows: Floats) -> Floats:
    """Rows of length one, in float64. Zero rows stay zero."""
    length = lengths(rows)
    return rows / np.where(length > 0, length, 1.0)


def project(rows: Floats, basis: Floats) -> Floats:
    """The part of each row inside the span of the orthonormal rows of `basis`."""
    return (rows @ basis.T) @ basis


def principal_subspace(tuples: Floats, components: int = 1) -> tuple[Floats, Floats]:
    """PCA of aligned word tuples, each centred on its own mean (Bolukbasi et al. 2016).

    `tuples` has the shape (tuples, groups, dimensions). Returns the first `components` axes as
    orthonormal rows, each signed so that the first group leans positive, and the share of
    variance on every axis that has any.
    """
    centred = tuples - tuples.mean(axis=1, keepdims=True)
    _, singular, axes = np.linalg.svd(centred.reshape(-1, tuples.shape[-1]), full_matrices=False)
    rank = int((singular > NEGLIGIBLE).sum())
    if components > rank:
        raise TooFewWords(
            f"the {len(tuples)} defining pairs in this vocabulary span {rank} directions, "
            f"fewer than the {components} asked for"
        )
    basis = axes[:components]
    signs = np.where(basis @ centred[:, 0].mean(axis=0) < 0, -1.0, 1.0)
    variance = singular[:rank] ** 2
    return basis * signs[:, None], variance / variance.sum()


def span_of(rows: Floats, tolerance: float = NEGLIGIBLE) -> Floats:
    """Orthonormal rows with the same span, strongest first, less any weaker than `tolerance`."""
    _, singular, axes = np.linalg.svd(rows, full_matrices=False)
    return np.asarray(axes[singular > tolerance])


def differing(old: Floats, new: Floats) -> Indices:
    return np.flatnonzero((old != new).any(axis=1))
