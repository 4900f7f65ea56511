"""The column distance over so many symbols that two columns' contingency table is sparse."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from codebooks._runtime.jit import kernel
from codebooks._runtime.progress import Progress, ProgressCallback
from codebooks._types import Array


@kernel
def _ceiling(members: Array, ends: Array, other: Array, counts: Array) -> int:
    """Sum, over one column's groups, the most members that share a symbol of `other`."""
    total = start = 0
    for end in ends:
        most = 0
        for place in range(start, end):
            counts[other[members[place]]] += 1
        for place in range(start, end):
            most = max(most, counts[other[members[place]]])
            counts[other[members[place]]] = 0
        total, start = total + most, end
    return total


def _agreement(first: Array, second: Array, symbols: int) -> int:
    """Count the rows on which two columns agree under the best renaming."""
    table = sparse.csr_array((np.ones(len(first)), (first, second)), (symbols, symbols))
    # The solver matches every symbol, so each gets a spare partner worth one less than any cell.
    table.data += 1
    padded = sparse.hstack([table, sparse.eye_array(symbols)], format="csr")
    matching = csgraph.min_weight_full_bipartite_matching(padded, maximize=True)
    return int(padded[matching].sum()) - symbols


def most_agreement(columns: Array, symbols: int, progress: ProgressCallback | None) -> int:
    """Return the most rows on which any two columns agree, once their symbols are renamed."""
    counts, agreed = np.zeros(symbols, dtype=np.int32), 0
    for index, column in enumerate(columns[:-1]):
        members = np.argsort(column, kind="stable").astype(np.uint32)
        ends, others = np.cumsum(np.bincount(column)), columns[index + 1 :]
        ceilings = np.array([_ceiling(members, ends, other, counts) for other in others])
        for other in np.argsort(-ceilings):
            if ceilings[other] > agreed:
                agreed = max(agreed, _agreement(column, others[other], symbols))
        if progress is not None:
            progress(Progress("comparing columns", 1 - (len(others) - 1) ** 2 / len(columns) ** 2))
    return agreed
