"""The compiled loops that compare the rows of large packed codes."""

import math

import numpy as np

from codebooks._distance import avx2
from codebooks._distance.avx2 import DIGITS, GROUP, fill_group
from codebooks._distance.packed import HAMMING, OPPOSED
from codebooks._runtime.jit import inline, kernel, popcount, subroutine
from codebooks._types import Array

_L1_WORDS = 3072
_MIN_BLOCK = 256
_LINE_BYTES = 64
_MAX_SHUFFLED_WORDS = 128


@inline
def _hamming(out: Array, code: Array, queries: Array, query: int, start: int, size: int) -> None:
    # Unsigned indices spare the test for negative ones, which would stop vectorisation.
    first = np.uint64(start)
    words = code.shape[1]
    word = words % 2
    if word:
        a = queries[0, 0, query]
        for j in range(np.uint64(size)):
            out[j] = popcount(code[0, 0, first + np.uint64(j)] ^ a)
    else:
        word = 2
        a, b = queries[0, 0, query], queries[0, 1, query]
        for j in range(np.uint64(size)):
            row = first + np.uint64(j)
            out[j] = popcount(code[0, 0, row] ^ a) + popcount(code[0, 1, row] ^ b)
    while word + 4 <= words:
        a, b = queries[0, word, query], queries[0, word + 1, query]
        c, d = queries[0, word + 2, query], queries[0, word + 3, query]
        for j in range(np.uint64(size)):
            row = first + np.uint64(j)
            out[j] += (
                popcount(code[0, word, row] ^ a)
                + popcount(code[0, word + 1, row] ^ b)
                + popcount(code[0, word + 2, row] ^ c)
                + popcount(code[0, word + 3, row] ^ d)
            )
        word += 4
    if word < words:
        a, b = queries[0, word, query], queries[0, word + 1, query]
        for j in range(np.uint64(size)):
            row = first + np.uint64(j)
            out[j] += popcount(code[0, word, row] ^ a) + popcount(code[0, word + 1, row] ^ b)


@inline
def _opposed(out: Array, code: Array, queries: Array, query: int, start: int, size: int) -> None:
    for j in range(size):
        out[j] = 0
    for word in range(code.shape[1]):
        sign, support = queries[0, word, query], queries[1, word, query]
        for j in range(np.uint64(size)):
            row = np.uint64(start) + np.uint64(j)
            out[j] += popcount((code[0, word, row] ^ sign) & code[1, word, row] & support)


@inline
def _symbols(
    out: Array, differs: Array, code: Array, queries: Array, query: int, start: int, size: int
) -> None:
    for j in range(size):
        out[j] = 0
    for word in range(code.shape[1]):
        for j in range(size):
            differs[j] = 0
        for plane in range(code.shape[0]):
            bits = queries[plane, word, query]
            for j in range(np.uint64(size)):
                differs[j] |= code[plane, word, np.uint64(start) + np.uint64(j)] ^ bits
        for j in range(size):
            out[j] += popcount(differs[j])


@subroutine
def _fill(
    out: Array,
    scratch: Array | None,
    code: Array,
    queries: Array,
    metric: int,
    query: int,
    start: int,
    size: int,
) -> int:
    """Write the distances from one query to `size` rows from `start`; return the least."""
    # numba compiles only the branch that the types take.
    if code.ndim == 4:
        for place in range(0, size, GROUP):
            fill_group(out, code, queries, query, place, start + place, code.shape[1])
    elif scratch is None:
        _hamming(out, code, queries, query, start, size)
    elif metric == OPPOSED:
        _opposed(out, code, queries, query, start, size)
    else:
        _symbols(out, scratch, code, queries, query, start, size)
    least = out[0]
    for j in range(size):
        least = out[j] if out[j] < least else least
    return least  # type: ignore[no-any-return]


def _scratch_for(metric: int, size: int) -> Array | None:
    """Return the room that `_fill` needs. None, for HAMMING, tells it the metric."""
    return None if metric == HAMMING else np.empty(size, np.uint64)


def workspace(code: Array, metric: int) -> tuple[Array, Array, Array | None]:
    """Return a tile for a block of rows, and room for their distances from one query.

    A tile of four axes holds digits for `avx2`, and one of three holds words.
    """
    planes, words, rows = code.shape
    if avx2.IS_FASTER and metric == HAMMING and words <= _MAX_SHUFFLED_WORDS:
        groups = max(1, 8 * _L1_WORDS // ((DIGITS * words + 2) * GROUP))
        block = GROUP * min(groups, -(-rows // GROUP))
        return aligned((1, words, DIGITS, block), np.uint8), aligned((block,), np.uint16), None
    block = min(rows, max(_MIN_BLOCK, _L1_WORDS // (planes * words + 1) // 64 * 64))
    tile = aligned((planes, words, block), np.uint64)
    return tile, aligned((block,), np.int32), _scratch_for(metric, block)


def aligned(shape: tuple[int, ...], dtype: type) -> Array:
    """Start on a cache line, so that no vector straddles two, and leave a group spare."""
    size = math.prod(shape)
    room: Array = np.empty(size + _LINE_BYTES + GROUP, dtype)
    offset = -room.ctypes.data % _LINE_BYTES // room.itemsize
    return room[offset : offset + size].reshape(shape)


@subroutine
def _load_tile(tile: Array, code: Array, start: int, size: int) -> None:
    for plane in range(code.shape[0]):
        for word in range(code.shape[1]):
            if tile.ndim == 3:
                for j in range(np.uint64(size)):
                    tile[plane, word, j] = code[plane, word, np.uint64(start) + np.uint64(j)]
            else:
                for digit in range(DIGITS):
                    for j in range(np.uint64(size)):
                        bits = code[plane, word, np.uint64(start) + np.uint64(j)]
                        tile[plane, word, digit, j] = bits >> np.uint64(4 * digit) & np.uint64(15)


@kernel
def scan_pairs(
    code: Array,
    queries: Array,
    metric: int,
    first: int,
    last: int,
    least: Array,
    tally: Array,
    tile: Array,
    out: Array,
    scratch: Array | None,
) -> None:
    """Lower `least[i]` to the distance from query i to any later row, for first <= i < last.

    Unless `tally` is empty, count each distance in it too. Its four rows take turns, because
    increments of a single counter would wait for each other.
    """
    rows, block = code.shape[2], len(out)
    for start in range(first // block * block, rows, block):
        stop = min(start + block, rows)
        _load_tile(tile, code, start, stop - start)
        for query in range(first, min(last, stop - 1)):
            begin = max(start, query + 1)
            size = stop - begin
            found = _fill(out, scratch, tile, queries, metric, query, begin - start, size)
            least[query] = min(least[query], found)
            if tally.shape[1]:
                for quad in range(size // 4):
                    tally[0, np.uint32(out[4 * quad])] += 1
                    tally[1, np.uint32(out[4 * quad + 1])] += 1
                    tally[2, np.uint32(out[4 * quad + 2])] += 1
                    tally[3, np.uint32(out[4 * quad + 3])] += 1
                for j in range(size // 4 * 4, size):
                    tally[0, out[j]] += 1


@kernel
def scan_nearest(
    code: Array,
    queries: Array,
    metric: int,
    first: int,
    last: int,
    least: Array,
    nearest: Array,
    tile: Array,
    out: Array,
    scratch: Array | None,
) -> None:
    """Find the first of the rows nearest to each query from `first` to `last`."""
    rows, block = code.shape[2], len(out)
    for start in range(0, rows, block):
        size = min(block, rows - start)
        _load_tile(tile, code, start, size)
        for query in range(first, last):
            found = _fill(out, scratch, tile, queries, metric, query, 0, size)
            if found < least[query]:
                least[query] = found
                # A minimum over positions vectorises; a loop that breaks does not.
                position = np.int32(size)
                for j in range(size):
                    position = min(position, np.int32(j if out[j] == found else size))
                nearest[query] = start + position
