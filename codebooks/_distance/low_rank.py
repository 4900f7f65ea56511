"""The distances between all rows of a code of low rank over GF(2), without visiting the pairs.

The distance between two rows depends only on the XOR of their bits. At rank r there are 2**r such
differences. How often each occurs is the autocorrelation of the set of rows, which two
Walsh-Hadamard transforms give. The rank is found from
the entries, so any subset of a linear code qualifies, in any order and with any columns negated.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from codebooks._distance.transform import span, walsh_hadamard
from codebooks._types import Array

# Three arrays of 2**rank doubles are held at once.
_LARGEST_RANK = 25
# A difference costs about as much as comparing this many words.
_WORDS_PER_DIFFERENCE = 256
_SAMPLED_ROWS = 256
_EXACT_INTEGERS = 2**53


@dataclass(frozen=True)
class LowRankScan:
    """Each row's coordinates, and the distance at each difference that occurs (else -1)."""

    coordinates: Array
    distances: Array
    histogram: Array

    @property
    def minimum(self) -> int:
        return int(np.flatnonzero(self.histogram)[0])

    def pairs_at(self, distance: int) -> Iterator[tuple[int, int]]:
        is_wanted = self.distances == distance
        differences = np.flatnonzero(is_wanted)
        order = self.coordinates.argsort(kind="stable")
        ordered = self.coordinates[order]
        for row in self._rows_with_partners(is_wanted):
            targets = self.coordinates[row] ^ differences
            starts, stops = (ordered.searchsorted(targets, side) for side in ("left", "right"))
            found = np.flatnonzero(stops > starts)
            partners = np.sort(np.concatenate([order[starts[i] : stops[i]] for i in found]))
            for partner in partners[partners > row].tolist():
                yield int(row), partner

    def _rows_with_partners(self, is_wanted: Array) -> Array:
        spectrum = walsh_hadamard(np.bincount(self.coordinates, minlength=len(is_wanted)))
        spectrum *= walsh_hadamard(is_wanted)
        partners = walsh_hadamard(spectrum)[self.coordinates] / len(is_wanted)
        # At the difference 0, every row finds itself.
        return np.flatnonzero(partners > is_wanted[0] + 0.5)


def scan_low_rank(words: Array, length: int) -> LowRankScan | None:
    """Measure packed signs or symbols; or return None if comparing the pairs would be quicker."""
    n_rows = words.shape[2]
    compared = n_rows * words.size // 2
    most = min(_LARGEST_RANK, (compared // _WORDS_PER_DIFFERENCE).bit_length() - 1)
    # A few rows are enough to show that most codes have too high a rank.
    if _reduce(words[:, :, :: max(1, n_rows // _SAMPLED_ROWS)], most) is None:
        return None
    if (reduced := _reduce(words, most)) is None:
        return None
    coordinates, basis = reduced
    pairs = _pairs_by_difference(coordinates, len(basis))
    if pairs is None:
        return None
    distances = _weights(basis)
    histogram = np.bincount(distances, pairs, length + 1).astype(np.int64)
    distances[pairs == 0] = -1
    return LowRankScan(coordinates, distances, histogram)


def _reduce(words: Array, most: int) -> tuple[Array, Array] | None:
    """Write each row, less the first, in a basis; or return None if the rank is above `most`."""
    planes, n_words, n_rows = words.shape
    rest = (words ^ words[:, :, :1]).reshape(-1, n_rows)
    coordinates = np.zeros(n_rows, dtype=np.int64)
    basis: list[Array] = []
    for index, word in enumerate(rest):
        while largest := int(word.max()):
            if len(basis) == most:
                return None
            vector = rest[:, word.argmax()].copy()
            has_pivot = word >> np.uint64(largest.bit_length() - 1)
            coordinates |= has_pivot.view(np.int64) << len(basis)
            rest[index:] ^= vector[index:, None] * has_pivot
            basis.append(vector)
    return coordinates, np.array(basis, dtype=np.uint64).reshape(len(basis), planes, n_words)


def _pairs_by_difference(coordinates: Array, rank: int) -> Array | None:
    """Count the pairs at each difference; or return None if doubles would not be exact."""
    counts = np.bincount(coordinates, minlength=2**rank)
    # By Parseval's identity, this bounds every sum in the second transform.
    if int(counts @ counts) << rank >= _EXACT_INTEGERS:
        return None
    spectrum = walsh_hadamard(counts)
    del counts
    pairs = walsh_hadamard(np.square(spectrum, out=spectrum), np.empty_like(spectrum))
    pairs /= 2**rank
    pairs[0] -= len(coordinates)
    pairs /= 2
    return pairs


def _weights(basis: Array) -> Array:
    """Return the number of non-zero entries in every sum of basis vectors."""
    half = len(basis) // 2
    low, high = span(basis[:half]), span(basis[half:])
    weights = np.empty((len(high), len(low)), dtype=np.int32)
    by_word = np.ascontiguousarray(low.transpose(1, 2, 0))
    for row, offset in zip(weights, high, strict=True):
        differs = np.bitwise_or.reduce(by_word ^ offset[:, :, None])
        np.bitwise_count(differs).sum(axis=0, out=row)
    return weights.ravel()
