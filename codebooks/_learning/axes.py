"""The principal axes of a table, dense or sparse, at a cost that follows its stored values."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from codebooks._types import Array

MOST_AXES = 256
# The axes are found from so many rows, and lie in so many of the columns that vary most.
_MOST_ROWS, _MOST_COLUMNS, _MOST_ENTRIES = 4096, 2**14, 2**22
_POWER_STEPS = 3


@dataclass(frozen=True)
class Axes:
    """Orthonormal `vectors` over some `columns` of a table, the one of most variance first."""

    columns: Array
    vectors: Array

    def of(self, rows: Any) -> Array:
        """Return the coordinates of these rows."""
        is_whole = len(self.columns) == rows.shape[1]
        coordinates: Array = (rows if is_whole else rows[:, self.columns]) @ self.vectors
        return coordinates


def is_sparse(table: Any) -> bool:
    return hasattr(table, "tocsr")


def without_empty_columns(table: Any) -> Any:
    """Narrow a sparse table, since SciPy's products and slices take memory for every column."""
    if not is_sparse(table):
        return table
    from scipy import sparse

    table = table.tocsr()
    used, indices = np.unique(table.indices, return_inverse=True)
    shape = table.shape[0], max(1, len(used))
    return sparse.csr_array((table.data, indices, table.indptr), shape=shape, copy=True)


def principal_axes(table: Any, keep_going: Callable[[float], bool] = lambda done: True) -> Axes:
    """Find up to MOST_AXES of them by subspace iteration (Halko, Martinsson and Tropp, 2011).

    The table is centred implicitly, so a sparse one stays sparse.
    """
    # The axes belong to the table, so they do not depend on the caller's seed.
    rng = np.random.default_rng(0)
    affordable = _MOST_ENTRIES * table.shape[0] // max(1, table.size)
    count = np.clip(affordable, 2 * MOST_AXES, _MOST_ROWS)
    table = table[np.sort(rng.permutation(table.shape[0])[:count])].astype(float)
    table = table if is_sparse(table) else table - table[0]
    table /= abs(table).max() or 1  # so that its squares neither overflow nor vanish
    variances = (table**2).mean(axis=0) - table.mean(axis=0) ** 2
    columns = np.sort(np.argsort(-variances, kind="stable")[:_MOST_COLUMNS])
    table = table[:, columns]

    scores = rng.standard_normal((table.shape[0], min(MOST_AXES, *table.shape)))
    for step in range(_POWER_STEPS):
        scores = table @ (table.T @ (scores - scores.mean(axis=0)))
        scores = np.linalg.qr(scores - scores.mean(axis=0))[0]
        if min(table.shape) <= MOST_AXES or not keep_going(step / _POWER_STEPS):
            break
    spanning = table.T @ (scores - scores.mean(axis=0))
    values, vectors = leading_eigenvectors(spanning.T @ spanning)
    return Axes(columns, spanning @ (vectors / np.sqrt(np.where(values > 0, values, np.inf))))


def leading_eigenvectors(symmetric: Array, least: float = 1e-12) -> tuple[Array, Array]:
    """Return at least one eigenvalue and its vector, and all above `least` times the largest."""
    values, vectors = np.linalg.eigh(symmetric)
    kept = np.clip(np.count_nonzero(values > least * np.abs(values).max()), 1, MOST_AXES)
    return values[::-1][:kept].clip(0), vectors[:, ::-1][:, :kept]
