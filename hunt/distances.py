"""What a set of entries implies, and which of them are worth keeping."""

from collections.abc import Iterable
from itertools import groupby

import numpy as np

from codebooks._distance.columns import columns_are_trainable
from codebooks._generators.algebra.code import Code
from codebooks._types import Array
from codebooks.search._catalogue.store import Entry, served_length


def is_trainable(code: Code) -> bool:
    """Say whether the columns all pose different problems."""
    return columns_are_trainable(code.words().astype(np.int16), "q-ary")


def repeats(code: Code) -> int:
    """Count the columns that are copies of another, symbol for symbol."""
    return code.length - len(set(map(bytes, np.vstack([code.basis, code.leaders]).T)))


def longest_kept(alphabet: int) -> int:
    """Slightly longer codes than the catalogue serves are kept, to puncture."""
    return served_length(alphabet) + 16


def raise_row(distances: Array, length: int, distance: int) -> None:
    """Record a code at every length: puncturing costs at most one a column, and padding nothing."""
    implied = distance - np.maximum(0, length - np.arange(len(distances)))
    np.maximum(distances, implied, out=distances)


def implied_distances(entries: Iterable[Entry], alphabet: int, size: int) -> Array:
    """Return the distance of so many words at each length, with codes juxtaposed if need be."""
    distances = np.zeros(longest_kept(alphabet) + 1, dtype=np.int64)
    for entry in entries:
        if entry.size >= size:
            raise_row(distances, entry.length, entry.distance)
    for length in range(2, len(distances)):
        distances[length] = (distances[: length + 1] + distances[length::-1]).max()
    return distances


def most_words(entries: Iterable[Entry], length: int, distance: int) -> int:
    """Return the most words that one entry gives, punctured or padded if need be."""
    return max((entry.size for entry in entries if _reaches(entry, length, distance)), default=1)


def _reaches(entry: Entry, length: int, distance: int) -> bool:
    return entry.distance - max(0, entry.length - length) >= distance


def undominated(entries: Iterable[Entry]) -> list[Entry]:
    """Drop each code that follows from another by puncturing, padding or leaving out words.

    A linear code yields only to a linear one of its dimension, since the rules need it as a parent.
    A code that can be replayed never yields to one that cannot. Of equals, the first stays.
    """
    kept: list[Entry] = []
    for _, same_size in groupby(sorted(entries, key=_precedence), lambda entry: entry.size):
        first = len(kept)
        for entry in same_size:
            rivals = kept[first:] if entry.kind == "linear" else kept
            if not any(_replaces(rival, entry) for rival in rivals):
                kept.append(entry)
    return kept


def _precedence(entry: Entry) -> tuple[int, ...]:
    unrecorded, nonlinear = not entry.is_replayable, entry.kind != "linear"
    return -entry.size, -entry.distance, entry.length, unrecorded, nonlinear


def _replaces(rival: Entry, entry: Entry) -> bool:
    if not _reaches(rival, entry.length, entry.distance) or entry.kind == "linear" != rival.kind:
        return False
    return rival.is_replayable or not entry.is_replayable
