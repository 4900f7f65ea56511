"""Square matrices over GF(2) with an integer for each row, and the groups that they generate."""

import numpy as np

from codebooks._runtime.jit import kernel, popcount, random_below, subroutine
from codebooks._types import Array

MAX_ORDER = 1024
_SLOTS = 4 * MAX_ORDER


@subroutine
def multiply(left: Array, right: Array, out: Array) -> None:
    """`out` may be `left`, but not `right`."""
    for i in range(len(left)):
        bits, total = left[i], 0
        for j in range(len(right)):
            total ^= right[j] & -(bits >> j & 1)
        out[i] = total


@kernel
def power(matrix: Array, exponent: int) -> Array:
    result, square = 1 << np.arange(len(matrix)), matrix.copy()
    while exponent:
        if exponent & 1:
            multiply(result, square, result)
        multiply(square, square.copy(), square)
        exponent >>= 1
    return result


@subroutine
def reduce_row(rows: Array, pivots: Array, count: int, width: int) -> bool:
    """Reduce row `count` by those before it, and say whether its first `width` integers remain."""
    for other in range(count):
        if rows[count, pivots[other] >> 6] >> (pivots[other] & 63) & 1:
            for i in range(rows.shape[1]):
                rows[count, i] ^= rows[other, i]
    for i in range(width):
        if rows[count, i]:
            pivots[count] = 64 * i + popcount((rows[count, i] & -rows[count, i]) - 1)
            return True
    return False


@kernel
def rank(rows: Array) -> int:
    reduced, pivots, count = np.empty((len(rows), 1), np.int64), np.empty(len(rows), np.int64), 0
    for row in rows:
        reduced[count, 0] = row
        count += reduce_row(reduced, pivots, count, 1)
    return count


@kernel
def fixed_dimension(matrix: Array) -> int:
    return len(matrix) - rank(matrix ^ 1 << np.arange(len(matrix)))


@subroutine
def slot_of(matrix: Array, elements: Array, slots: Array) -> int:
    """Return the place of a matrix in a group's hash table, or the empty one that it would take."""
    key = 0
    for row in matrix:
        key = (key * 1_000_003 + row) % 2_147_483_647
    slot = key % _SLOTS
    while slots[slot] >= 0:
        differing = 0
        for i in range(len(matrix)):
            differing |= elements[slots[slot], i] ^ matrix[i]
        if not differing:
            break
        slot = (slot + 1) % _SLOTS
    return slot


@kernel
def generated(generators: Array) -> tuple[Array, Array]:
    """Return a group's elements and their hash table. There are no elements if it is too large."""
    size = generators.shape[1]
    elements, slots = np.empty((MAX_ORDER + 1, size), np.int64), np.full(_SLOTS, -1, np.int16)
    for i in range(size):
        elements[0, i] = 1 << i
    slots[slot_of(elements[0], elements, slots)], order, position = 0, 1, 0
    while position < order:
        for which in range(len(generators)):
            multiply(elements[position], generators[which], elements[order])
            slot = slot_of(elements[order], elements, slots)
            if slots[slot] < 0:
                if order == MAX_ORDER:
                    return elements[:0], slots
                slots[slot], order = order, order + 1
        position += 1
    return elements[:order], slots


@kernel
def intertwiners(generators: Array, images: Array) -> Array:
    """Return a basis of the matrices X with gX = Xh, for each generator g and its image h."""
    size = generators.shape[1]
    count, spare = size * size, np.empty(size, np.int64)
    basis, pivots = np.zeros((count, size), np.int64), np.empty(count, np.int64)
    for i in range(count):
        basis[i, i // size] = 1 << i % size
    # An equation holds a matrix's error, gX + Xh, and then the matrix.
    equations = np.empty((count, 2 * size), np.int64)
    for which in range(len(generators)):
        kept = 0
        for i in range(count):
            equation = equations[i - kept]
            multiply(generators[which], basis[i], equation)
            multiply(basis[i], images[which], spare)
            for j in range(size):
                equation[j], equation[size + j] = equation[j] ^ spare[j], basis[i, j]
            if not reduce_row(equations, pivots, i - kept, size):
                for j in range(size):
                    basis[kept, j] = equation[size + j]
                kept += 1
        count = kept
    return basis[:count]


@kernel
def random_sum(basis: Array, state: Array) -> Array:
    total = np.zeros(basis.shape[1], np.int64)
    for i in range(len(basis)):
        if random_below(state, 2):
            for j in range(len(total)):
                total[j] ^= basis[i, j]
    return total


@kernel
def permutations(generators: Array, is_transposed: bool) -> Array:
    """Return the image of every vector under each matrix."""
    size = generators.shape[1]
    images = np.zeros((len(generators), 1 << size), np.int64)
    for which in range(len(generators)):
        for i in range(size):
            row = 0 if is_transposed else generators[which, i]
            for j in range(size if is_transposed else 0):
                row |= (generators[which, j] >> i & 1) << j
            before, after = images[which, : 1 << i], images[which, 1 << i :]
            for vector in range(len(before)):
                after[vector] = before[vector] ^ row
    return images
