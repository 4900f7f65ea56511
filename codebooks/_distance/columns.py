"""Which problems the columns pose, and how far apart those problems are."""

from collections import defaultdict
from functools import cache
from itertools import permutations

import numpy as np

from codebooks._bounds.columns import farthest_columns
from codebooks._checks.validation import MAX_NARROW_ALPHABET
from codebooks._distance.packed import Packed
from codebooks._distance.pairs import scan
from codebooks._runtime.jit import kernel
from codebooks._runtime.progress import Progress, ProgressCallback
from codebooks._types import Array, Kind

# Trying each renaming of so few symbols is quick, and spares the import of SciPy.
_FEW_SYMBOLS = 5


def one_sided(entries: Array, kind: Kind) -> Array:
    """Mark the columns that give a learner fewer than two sides."""
    lowest, highest = entries.min(axis=0), entries.max(axis=0)
    marks: Array = (lowest >= 0) | (highest <= 0) if kind == "ternary" else lowest == highest
    return marks


def problem_key(column: Array, kind: Kind) -> bytes:
    """Return a key that two columns share exactly when they pose the same problem."""
    if kind == "binary":
        return np.packbits(column == column[0]).tobytes()
    if kind == "ternary":
        return bytes((column * column[(column != 0).argmax()]).tobytes())
    _, first_seen, symbols = np.unique(column, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first_seen)).astype(np.uint16)[symbols].tobytes()


def transposed(entries: Array) -> Array:
    """Transpose in blocks, which on a tall matrix is several times faster."""
    columns = np.empty(entries.shape[::-1], dtype=entries.dtype)
    for start in range(0, len(entries), 256):
        columns[:, start : start + 256] = entries[start : start + 256].T
    return columns


def same_problem_groups(entries: Array, kind: Kind) -> list[list[int]]:
    groups = defaultdict(list)
    for index, column in enumerate(transposed(entries)):
        groups[problem_key(column, kind)].append(index)
    return [group for group in groups.values() if len(group) > 1]


def columns_are_trainable(entries: Array, kind: Kind) -> bool:
    return not one_sided(entries, kind).any() and not same_problem_groups(entries, kind)


def least_column_distance(
    entries: Array,
    kind: Kind,
    n_jobs: int | None = None,
    progress: ProgressCallback | None = None,
) -> int:
    if entries.shape[1] == 1:
        return farthest_columns(len(entries), kind, max(2, int(entries.max()) + 1))
    columns = transposed(entries)
    if kind == "q-ary":
        return _least_partition_distance(columns, progress)
    if kind == "binary":
        plain, negated = Packed.of(columns, kind), Packed.of(-columns, kind)
    else:
        # Between columns, a zero differs from either sign.
        plain, negated = Packed.of(columns + 1, "q-ary", 2), Packed.of(1 - columns, "q-ary", 2)
    return min(
        scan(plain, queries, n_jobs=n_jobs, progress=progress, stage=stage).minimum
        for queries, stage in ((plain, "comparing columns"), (negated, "comparing complements"))
    )


def _least_partition_distance(columns: Array, progress: ProgressCallback | None) -> int:
    """The best renaming of symbols is an assignment problem on two columns' contingency table."""
    length, n_classes = columns.shape
    # Numbering only the symbols in use keeps the tables no larger than the classes need.
    columns = np.array([np.unique(column, return_inverse=True)[1] for column in columns], np.int32)
    symbols = int(columns.max()) + 1
    if symbols > MAX_NARROW_ALPHABET:
        return int(n_classes - _most_agreement(columns.astype(np.uint16), symbols, progress))
    cells = symbols * symbols
    batch = max(1, 2**20 // max(cells, n_classes))
    agreed = 0
    for index, column in enumerate(columns[:-1]):
        for start in range(index + 1, length, batch):
            others = columns[start : start + batch]
            codes = others + column * symbols + cells * np.arange(len(others))[:, None]
            tables = np.bincount(codes.ravel(), minlength=cells * len(others))
            tables = tables.reshape(-1, symbols, symbols)
            ceilings = np.minimum(tables.max(axis=1).sum(axis=1), tables.max(axis=2).sum(axis=1))
            for other in np.flatnonzero(ceilings > agreed):
                if ceilings[other] > agreed:
                    agreed = max(agreed, _best_matching(tables[other]))
        if progress is not None:
            progress(Progress("comparing columns", 1 - (1 - (index + 1) / (length - 1)) ** 2))
    return int(n_classes - agreed)


def _best_matching(table: Array) -> int:
    if len(table) <= _FEW_SYMBOLS:
        return int(table[np.arange(len(table)), _renamings(len(table))].sum(axis=1).max())
    from scipy.optimize import linear_sum_assignment

    return int(table[linear_sum_assignment(table, maximize=True)].sum())


@cache
def _renamings(symbols: int) -> Array:
    return np.array(list(permutations(range(symbols))))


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
    from scipy import sparse
    from scipy.sparse import csgraph

    table = sparse.csr_array((np.ones(len(first)), (first, second)), (symbols, symbols))
    # The solver matches every symbol, so each gets a spare partner worth one less than any cell.
    table.data += 1
    padded = sparse.hstack([table, sparse.eye_array(symbols)], format="csr")
    matching = csgraph.min_weight_full_bipartite_matching(padded, maximize=True)
    return int(padded[matching].sum()) - symbols


def _most_agreement(columns: Array, symbols: int, progress: ProgressCallback | None) -> int:
    """Return the most rows on which two columns agree, where their tables are sparse."""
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
