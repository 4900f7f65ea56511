"""Distances in a code of many symbols, from the groups of rows that share a symbol in a column.

Most pairs of rows then agree nowhere, and nearly all the rest in one column. The groups' sizes
count those. Only the few pairs that agree twice are visited: within a group, they share a symbol
in a later column too.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from codebooks._runtime.jit import kernel
from codebooks._runtime.progress import Progress, ProgressCallback
from codebooks._runtime.threads import map_in_order
from codebooks._types import Array

# What each step costs, in comparisons of packed words.
_SORTING_ENTRY = 60
_PROBING_ENTRY = 12
_VISITING_PAIR = 50
_FINDING_GROUP = 3000
_MEETING_ROW = 40
_PROBES_PER_TASK = 2**22


@dataclass(frozen=True)
class Groups:
    """In column c, `members[c, starts[c, s] : starts[c, s + 1]]` are the rows with the symbol s."""

    members: Array
    starts: Array

    @classmethod
    def of(cls, symbols: Array, alphabet: int) -> Self:
        members = np.empty(symbols.shape[::-1], dtype=np.int32)
        starts = np.zeros((symbols.shape[1], alphabet + 1), dtype=np.int32)
        for index, column in enumerate(np.ascontiguousarray(symbols.T)):
            members[index] = column.argsort(kind="stable")
            starts[index, 1:] = np.bincount(column, minlength=alphabet).cumsum()
        return cls(members, starts)

    def agreements(self, word: Array) -> tuple[Array, Array]:
        """Return the rows that agree with `word` somewhere, in order, and in how many columns."""
        groups = zip(self.members, self.starts, word.tolist(), strict=True)
        met = np.concatenate([rows[starts[s] : starts[s + 1]] for rows, starts, s in groups])
        return np.unique(met, return_counts=True)


@dataclass(frozen=True)
class GroupScan:
    """For each row, the most columns in which it agrees with a later one."""

    symbols: Array
    groups: Groups
    most_agreed: Array
    histogram: Array

    @property
    def minimum(self) -> int:
        return int(np.flatnonzero(self.histogram)[0])

    def pairs_at(self, distance: int) -> Iterator[tuple[int, int]]:
        n_rows, length = self.symbols.shape
        for row in np.flatnonzero(self.most_agreed == length - distance).tolist():
            if distance == length:
                partners = np.arange(row + 1, n_rows)
            else:
                others, agreed = self.groups.agreements(self.symbols[row])
                partners = others[(agreed == length - distance) & (others > row)]
            for partner in partners.tolist():
                yield row, partner


def nearest_in_groups(symbols: Array, words: Array, planes: int) -> tuple[Array, Array] | None:
    """Return each word's first nearest row and its distance; or None if packing is quicker."""
    n_rows, length = symbols.shape
    compared = len(words) * n_rows * planes * -(-length // 64)
    spare = compared - symbols.size * _SORTING_ENTRY - words.size * _FINDING_GROUP
    if words.size * n_rows / 2**planes * _MEETING_ROW > spare:
        return None
    groups = Groups.of(symbols, 2**planes)
    if np.diff(groups.starts)[np.arange(length), words].sum() * _MEETING_ROW > spare:
        return None
    rows, distances = np.zeros(len(words), np.int64), np.full(len(words), length, np.int32)
    for index, word in enumerate(words):
        others, agreed = groups.agreements(word)
        if len(others):
            rows[index], distances[index] = others[agreed.argmax()], length - agreed.max()
    return rows, distances


def scan_groups(
    symbols: Array, planes: int, n_jobs: int | None, progress: ProgressCallback | None, stage: str
) -> GroupScan | None:
    """Measure symbols of `planes` bits; or return None if comparing every pair would be quicker."""
    n_rows, length = symbols.shape
    n_pairs, column_pairs = n_rows * (n_rows - 1) // 2, length * (length - 1) // 2
    compared, probes = n_pairs * planes * -(-length // 64), n_rows * column_pairs
    spare = compared - symbols.size * _SORTING_ENTRY - probes * _PROBING_ENTRY
    affordable = spare / (_VISITING_PAIR + length / 4)
    if n_pairs * column_pairs / 4**planes > affordable:
        return None
    groups = Groups.of(symbols, 2**planes)
    most_agreed = np.zeros(n_rows, dtype=np.int32)
    for members, starts in zip(groups.members, groups.starts, strict=True):
        most_agreed[np.delete(members, starts[1:][np.diff(starts) > 0] - 1)] = 1

    def work(task: tuple[int, Array]) -> tuple[Array, Array, Array] | None:
        column, starts = task
        rows, starts = groups.members[column, starts[0] : starts[-1]], starts - starts[0]
        most, visits = np.zeros(len(rows), np.int32), np.zeros(length + 1, np.int64)
        allowed = int(affordable * len(rows) * (length - 1 - column) / probes)
        room = np.empty(2**planes, np.int64), np.empty(len(rows), np.int64)
        is_done = _visit(symbols.take(rows, axis=0), starts, column, allowed, most, visits, *room)
        return (rows, most, visits) if is_done else None

    tasks, visited = _tasks(groups), np.zeros(length + 1, dtype=np.int64)
    for done, result in enumerate(map_in_order(work, tasks, n_jobs), 1):
        if result is None:
            return None
        rows, most, visits = result
        most_agreed[rows] = np.maximum(most_agreed[rows], most)
        visited += visits
        if progress is not None:
            progress(Progress(stage, done / len(tasks)))
    return GroupScan(symbols, groups, most_agreed, _histogram(groups, visited, n_pairs))


def _tasks(groups: Groups) -> list[tuple[int, Array]]:
    """Split each column but the last into runs of whole groups, given by where they start."""
    length, n_rows = groups.members.shape
    tasks = []
    for column, every_start in enumerate(groups.starts[:-1]):
        starts = np.unique(every_start).astype(np.int64)
        step = max(1, _PROBES_PER_TASK // length)
        cuts = np.unique(starts.searchsorted([*range(0, n_rows, step), n_rows]))
        tasks += [(column, starts[first : last + 1]) for first, last in pairwise(cuts)]
    return tasks


def _histogram(groups: Groups, visits: Array, n_pairs: int) -> Array:
    """Count the pairs by distance, from the visits to pairs by their number of agreements."""
    agreed, sizes = np.arange(len(visits)), np.diff(groups.starts).astype(np.int64)
    # A pair is visited once for every two of the columns in which it agrees.
    pairs: Array = visits // np.maximum(agreed * (agreed - 1) // 2, 1)
    pairs[1] = (sizes * (sizes - 1) // 2).sum() - agreed @ pairs
    pairs[0] = n_pairs - pairs.sum()
    return pairs[::-1]


@kernel
def _visit(
    words: Array,
    starts: Array,
    column: int,
    allowed: int,
    most: Array,
    visits: Array,
    latest: Array,
    previous: Array,
) -> bool:
    """Visit the pairs in each group that also agree after `column`; give up past `allowed` visits.

    `previous` chains the words that share a symbol. `latest` holds the end of each symbol's chain,
    above a base that rises, so that it needs no clearing.
    """
    for index in range(len(latest)):
        latest[index] = -1
    base = 0
    for group in range(len(starts) - 1):
        for later in range(column + 1, words.shape[1]):
            base += len(words)
            for word in range(starts[group], starts[group + 1]):
                symbol = np.uint16(words[word, later])
                other = previous[word] = latest[symbol] - base
                latest[symbol] = base + word
                while other >= 0:
                    agreed = 0
                    for place in range(words.shape[1]):
                        agreed += words[word, place] == words[other, place]
                    visits[agreed] += 1
                    most[other] = agreed if agreed > most[other] else most[other]
                    other = previous[other]
                    allowed -= 1
                if allowed < 0:
                    return False
    return True
