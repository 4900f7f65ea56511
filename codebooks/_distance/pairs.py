"""The distances between all pairs of rows of a packed code, in memory linear in the code.

A large code of low rank, or of many symbols, is measured without visiting every pair.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from codebooks._distance import low_rank
from codebooks._distance.groups import nearest_in_groups, scan_groups
from codebooks._distance.packed import OPPOSED, Packed
from codebooks._runtime.jit import repays_numba
from codebooks._runtime.progress import Progress, ProgressCallback
from codebooks._runtime.threads import check_jobs, map_in_order
from codebooks._types import Array, Kind

_WORDS_PER_TASK = 2**25
_MAX_TASKS = 2**14
# NumPy compares the first number of words in a millisecond, and the second while numba loads.
_PLAIN_WORDS, _LOADING_WORDS = 2**20, 2**27
# Comparing fewer words takes too little time to repay a look for a shortcut.
_SHORTCUT_WORDS = 2**26
_FAR = np.iinfo(np.int32).max


class PairScan(Protocol):
    """What is known of the pairs of rows, however it was found."""

    @property
    def minimum(self) -> int:
        """The least distance."""

    @property
    def histogram(self) -> Array:
        """The number of pairs at each distance. It may be empty, unless it was asked for."""

    def pairs_at(self, distance: int) -> Iterator[tuple[int, int]]:
        """Yield, in order, the pairs at the minimum `distance`."""


@dataclass(frozen=True)
class _FullScan:
    """For each row but the last, the distance to the nearest later row."""

    code: Packed
    queries: Packed
    least: Array
    histogram: Array

    @property
    def minimum(self) -> int:
        return int(self.least.min())

    def pairs_at(self, distance: int) -> Iterator[tuple[int, int]]:
        for row in np.flatnonzero(self.least == distance).tolist():
            later = self.code.distances_from(row, self.queries)[row + 1 :]
            for offset in np.flatnonzero(later == distance).tolist():
                yield row, row + 1 + offset


def scan(
    code: Packed,
    queries: Packed | None = None,
    *,
    histogram: bool = False,
    n_jobs: int | None = None,
    progress: ProgressCallback | None = None,
    stage: str = "comparing rows",
) -> PairScan:
    """Compare each row of `queries` (by default, of `code`) with every later row of `code`."""
    source = queries or code
    check_jobs(n_jobs)
    if _is_small(len(code) * code.words.size):
        return _scan_plainly(code, source, histogram)
    if source is code and (found := _scan_by_shortcut(code, n_jobs, progress, stage)):
        return found
    from codebooks._distance import kernels

    least = np.full(len(code) - 1, _FAR, dtype=np.int32)
    counts = np.zeros(code.length + 1 if histogram else 0, dtype=np.int64)

    def work(span: tuple[int, int]) -> Array:
        tally = np.zeros((4, len(counts)), dtype=np.int64)
        (first, last), room = span, kernels.workspace(code.words, code.metric)
        kernels.scan_pairs(code.words, source.words, code.metric, first, last, least, tally, *room)
        return tally

    spans = _spans(code, len(least))
    for (_, last), tally in zip(spans, map_in_order(work, spans, n_jobs), strict=True):
        if histogram:
            counts += tally.sum(axis=0)
        if progress is not None:
            progress(Progress(stage, 1 - (1 - last / len(least)) ** 2))
    return _FullScan(code, source, least, counts)


def _scan_by_shortcut(
    code: Packed, n_jobs: int | None, progress: ProgressCallback | None, stage: str
) -> PairScan | None:
    # Whether two ternary entries are opposed does not follow from the XOR of their bits.
    if code.metric == OPPOSED or len(code) * code.words.size < _SHORTCUT_WORDS:
        return None
    if found := low_rank.scan_low_rank(code.words, code.length):
        if progress is not None:
            progress(Progress(stage, 1.0))
        return found
    if code.symbols is None:
        return None
    return scan_groups(code.symbols, len(code.words), n_jobs, progress, stage)


def _is_small(words: int) -> bool:
    """Say whether to compare so many words in NumPy, which holds all their distances at once."""
    if words <= _PLAIN_WORDS:
        return True
    return words <= 4 * _PLAIN_WORDS and not repays_numba(words, _LOADING_WORDS)


def _scan_plainly(code: Packed, queries: Packed, histogram: bool) -> PairScan:
    table, far = code.distances(queries), code.length + 1
    table[np.tri(len(code), dtype=bool)] = far
    counts = np.bincount(table.ravel())[:far] if histogram else np.zeros(0, dtype=np.int64)
    return _FullScan(code, queries, table[:-1].min(axis=1), counts)


def _spans(code: Packed, n_queries: int) -> list[tuple[int, int]]:
    """Split queries into tasks short enough to share out and to interrupt."""
    step = max(256, _WORDS_PER_TASK // code.words.size, n_queries // _MAX_TASKS)
    step += step % 2  # the kernels take queries in pairs
    return [(first, min(first + step, n_queries)) for first in range(0, n_queries, step)]


def nearest(code: Packed, queries: Packed, n_jobs: int | None = None) -> tuple[Array, Array]:
    """Return the nearest row to each query, and the distance to it."""
    check_jobs(n_jobs)
    if _is_small(len(queries) * code.words.size):
        table = code.distances(queries)
        return table.argmin(axis=1), table.min(axis=1)
    is_large = len(queries) * code.words.size >= _SHORTCUT_WORDS
    if is_large and code.symbols is not None and queries.symbols is not None:
        found = nearest_in_groups(code.symbols, queries.symbols, len(code.words))
        if found:
            return found
    from codebooks._distance import kernels

    least = np.full(len(queries), _FAR, dtype=np.int32)
    rows = np.zeros(len(queries), dtype=np.int64)

    def work(span: tuple[int, int]) -> None:
        (first, last), room = span, kernels.workspace(code.words, code.metric)
        kernels.scan_nearest(
            code.words, queries.words, code.metric, first, last, least, rows, *room
        )

    for _ in map_in_order(work, _spans(code, len(queries)), n_jobs):
        pass
    return rows, least


def least_distance(entries: Array, kind: Kind, n_jobs: int | None = None) -> int:
    """Return the row distance of entries that are known to be well formed."""
    return scan(Packed.of(entries, kind), n_jobs=n_jobs).minimum
