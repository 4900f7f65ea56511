"""The compiled loops that compare the rows of large packed codes."""

import math

import numpy as np

from codebooks._distance import avx2
from codebooks._distance.avx2 import DIGITS, GROUP, WORDS_IN_A_BYTE, fill_group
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
    table: Array,
    scratch: Array | None,
    tile: Array,
    queries: Array,
    metric: int,
    query: int,
    start: int,
    stop: int,
) -> int:
    """Write a query's distances to some of the tile's rows, and return the least.

    They go in ``table[query % 2, start:stop]``. Shuffles serve an odd query together with the even
    one before it, so that must come first.
    """
    out, size = table[query % 2, start:stop], stop - start
    # numba compiles only the branch that the types take.
    if tile.ndim == 4:
        if query % 2 == 0:
            second = min(query + 1, queries.shape[2] - 1)
            for group in range(start // GROUP, -(-stop // GROUP)):
                fill_group(table, tile, queries, query, second, group)
    elif scratch is None:
        _hamming(out, tile, queries, query, start, size)
    elif metric == OPPOSED:
        _opposed(out, tile, queries, query, start, size)
    else:
        _symbols(out, scratch, tile, queries, query, start, size)
    least = out[0]
    for j in range(size):
        least = out[j] if out[j] < least else least
    return least  # type: ignore[no-any-return]


def workspace(code: Array, metric: int) -> tuple[Array, Array, Array | None]:
    """Return a tile for a block of rows, a table for their distances, and scratch if it is needed.

    A tile of four axes holds digits for `avx2`, and one of three holds words.
    """
    planes, words, rows = code.shape
    if avx2.IS_FASTER and metric == HAMMING and words <= _MAX_SHUFFLED_WORDS:
        groups = min(max(1, 8 * _L1_WORDS // ((DIGITS * words + 2) * GROUP)), -(-rows // GROUP))
        table = aligned((2, groups * GROUP), np.uint8 if words <= WORDS_IN_A_BYTE else np.uint16)
        return aligned((groups, words, DIGITS, GROUP), np.uint8), table, None
    block = min(rows, max(_MIN_BLOCK, _L1_WORDS // (planes * words + 1) // 64 * 64))
    scratch = None if metric == HAMMING else np.empty(block, np.uint64)
    return aligned((planes, words, block), np.uint64), aligned((2, block), np.int32), scratch


def aligned(shape: tuple[int, ...], dtype: type) -> Array:
    """Start on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    room: Array = np.zeros(size + _LINE_BYTES, dtype)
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
                for group in range(-(-size // GROUP)):
                    first = np.uint64(start + group * GROUP)
                    for digit in range(DIGITS):
                        for j in range(np.uint64(min(GROUP, size - group * GROUP))):
                            bits = code[plane, word, first + np.uint64(j)] >> np.uint64(4 * digit)
                            tile[group, word, digit, j] = bits & np.uint64(15)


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
    table: Array,
    scratch: Array | None,
) -> None:
    """Lower `least[i]` to the distance from query i to any later row, for first <= i < last.

    Unless `tally` is empty, count each distance in it too. Its four rows take turns, because
    increments of a single counter would wait for each other.
    """
    rows, block = code.shape[2], table.shape[1]
    for start in range(first // block * block, rows, block):
        stop = min(start + block, rows)
        _load_tile(tile, code, start, stop - start)
        for query in range(first, min(last, stop - 1)):
            begin = max(0, query + 1 - start)
            size = stop - start - begin
            found = _fill(table, scratch, tile, queries, metric, query, begin, stop - start)
            least[query] = min(least[query], found)
            if tally.shape[1]:
                out = table[query % 2, begin:]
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
    table: Array,
    scratch: Array | None,
) -> None:
    """Find the first of the rows nearest to each query from `first` to `last`."""
    rows, block = code.shape[2], table.shape[1]
    for start in range(0, rows, block):
        size = min(block, rows - start)
        _load_tile(tile, code, start, size)
        for query in range(first, last):
            found = _fill(table, scratch, tile, queries, metric, query, 0, size)
            if found < least[query]:
                least[query] = found
                # A minimum over positions vectorises; a loop that breaks does not.
                out, position = table[query % 2], np.int32(size)
                for j in range(size):
                    position = min(position, np.int32(j if out[j] == found else size))
                nearest[query] = start + position
