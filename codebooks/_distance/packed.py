"""Rows packed into bits, and their distances in plain NumPy.

A packed code has the shape (planes, words, rows). Word t of every row is contiguous and the
inner loops run over rows, which is what lets both NumPy and LLVM vectorise them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from codebooks._types import Array, Kind

HAMMING = 0  # one plane: differing bits
OPPOSED = 1  # a sign plane and a support plane: opposed non-zero entries
SYMBOLS = 2  # a plane for each bit of the symbol: differing symbols

_METRICS = {"binary": HAMMING, "ternary": OPPOSED, "q-ary": SYMBOLS}
_WORDS_AT_ONCE = 2**16


@dataclass(frozen=True)
class Packed:
    """Bit-packed rows, the metric that compares them, and the `symbols` if they are q-ary."""

    words: Array
    metric: int
    length: int
    symbols: Array | None = None

    @classmethod
    def of(cls, entries: Array, kind: Kind, planes: int | None = None) -> Self:
        if planes is None:
            planes = max(1, int(entries.max()).bit_length()) if kind == "q-ary" else 1
        words = pack(entries, _METRICS[kind], planes)
        return cls(words, _METRICS[kind], entries.shape[1], entries if kind == "q-ary" else None)

    def __len__(self) -> int:
        return int(self.words.shape[2])

    def distances_from(self, row: int, queries: Self | None = None) -> Array:
        """Return the distances from one of our rows, or of `queries`, to all of our rows."""
        return self._compare((queries or self).words[:, :, row : row + 1]).ravel()

    def distances(self, queries: Self | None = None) -> Array:
        """Return the distances from each of our rows, or of `queries`, to all of our rows."""
        source = (queries or self).words
        table = np.empty((source.shape[2], len(self)), dtype=np.int32)
        step = max(1, _WORDS_AT_ONCE // self.words.size)
        for first in range(0, len(table), step):
            table[first : first + step] = self._compare(source[:, :, first : first + step])
        return table

    def _compare(self, queries: Array) -> Array:
        ours, theirs = self.words[:, :, None, :], queries[:, :, :, None]
        differs = ours[0] ^ theirs[0]
        for plane in range(1, len(ours)):
            if self.metric == OPPOSED:
                differs &= ours[plane] & theirs[plane]
            else:
                differs |= ours[plane] ^ theirs[plane]
        distances: Array = np.bitwise_count(differs).sum(axis=0, dtype=np.int32)
        return distances


def separates(first: Array, second: Array, kind: Kind) -> Array:
    """Mark the entries that count towards a distance. In a ternary code, only opposed signs do."""
    return np.asarray(first * second < 0 if kind == "ternary" else first != second)


def pack(entries: Array, metric: int, planes: int = 8) -> Array:
    """Pack signs, or for SYMBOLS the lowest `planes` bits of each entry."""
    rows, length = entries.shape
    words = -(-length // 64)
    planes = {HAMMING: 1, OPPOSED: 2, SYMBOLS: planes}[metric]
    packed = np.empty((planes, words, rows), dtype=np.uint64)
    step = max(64, 2**19 // length)
    padded = np.zeros((min(step, rows), 64 * words), dtype=bool)
    for start in range(0, rows, step):
        block = entries[start : start + step]
        bits = padded[: len(block)]
        for plane in range(planes):
            if metric == SYMBOLS:
                np.not_equal(block & (1 << plane), 0, out=bits[:, :length])
            else:
                (np.not_equal if plane else np.greater)(block, 0, out=bits[:, :length])
            packed[plane, :, start : start + step] = (
                np.packbits(bits).view(np.uint64).reshape(-1, words).T
            )
    return packed
