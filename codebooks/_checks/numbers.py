"""Read samples as a finite table, where they can be read so."""

from typing import Any

import numpy as np
from scipy import sparse

from codebooks._types import Array

_ENTRIES_AT_ONCE = 2**23


def as_numbers(X: Any) -> Any:
    """Return X as a table of numbers, with gaps filled by zero or the mean; or None."""
    if sparse.issparse(X):
        table = sparse.csr_array(X, dtype=float)
        finite = np.nan_to_num(table.data, posinf=0, neginf=0)
        return sparse.csr_array((finite, table.indices, table.indptr), shape=table.shape)
    # Converting a list of documents would pad every one to the longest.
    if isinstance(X, list | tuple) and isinstance(X[0], str | bytes):
        return None
    try:
        table = np.asarray(X)
        if table.ndim < 2 or table.size == 0 or table.dtype.kind == "c":
            return None
        table = table.reshape(len(table), -1)
        table = table if table.dtype.kind == "f" else table.astype(float)
    except (TypeError, ValueError):
        return None
    known = np.isfinite(table)
    if known.all():
        return table
    return np.where(known, table, table.sum(axis=0, where=known) / known.sum(axis=0).clip(1))


def fingerprints(X: Any, n_samples: int, rng: np.random.Generator) -> Array:
    """Return a random number for each sample. Equal rows of a numeric X get equal numbers."""
    table = as_numbers(X)
    if table is None:
        return rng.random(n_samples)
    direction = rng.random(table.shape[1])
    if sparse.issparse(table):
        return np.asarray(table @ direction)
    # BLAS would round equal rows differently, by their positions.
    parts = np.array_split(table, 1 + table.size // _ENTRIES_AT_ONCE)
    return np.concatenate([(part * direction).sum(axis=1) for part in parts])
