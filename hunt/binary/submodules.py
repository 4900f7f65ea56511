"""Grow a code that a group of column permutations fixes, by a few rows at a time.

The group is a 2-group, extended by a shift of odd order. Every code that it fixes can be reached by
steps of one kind: take a word that the 2-group fixes modulo the code so far, project it on one
irreducible factor of the shift, and add it with its shifts. Words are rows of 64-bit integers.
"""

import numpy as np

from codebooks._runtime.jit import kernel, popcount, random_below, subroutine
from codebooks._types import Array
from hunt.groups.bit_matrices import reduce_row

_DRAWS_OF_A_STEP = 96


@subroutine
def _permute(word: Array, images: Array, out: Array) -> None:
    for i in range(len(out)):
        out[i] = 0
    for column in range(len(images)):
        out[images[column] >> 6] |= (word[column >> 6] >> (column & 63) & 1) << (
            images[column] & 63
        )


@subroutine
def _project(word: Array, shift: Array, cofactors: Array, out: Array, spare: Array) -> None:
    """Write each cofactor, as a polynomial in the shift, times the word."""
    for i in range(len(word)):
        spare[0, i] = word[i]
        for factor in range(len(cofactors)):
            out[factor, i] = 0
    for exponent in range(cofactors.shape[1]):
        for factor in range(len(cofactors)):
            for i in range(len(word)):
                out[factor, i] ^= spare[exponent & 1, i] * cofactors[factor, exponent]
        _permute(spare[exponent & 1], shift, spare[1 - (exponent & 1)])


@subroutine
def _fitting_words(words: Array, size: int, distance: int, divisor: int) -> int:
    """Fill in the coset of row `size`, and return how many words fitted before one did not."""
    for message in range(size):
        weight = 0
        for i in range(words.shape[1]):
            words[size + message, i] = words[size, i] ^ words[message, i]
            weight += popcount(words[size + message, i])
        if weight < distance or weight & divisor - 1:
            return message
    return size


@kernel
def climb(
    generators: Array,
    shift: Array,
    cofactors: Array,
    degrees: Array,
    goal: tuple[int, int, int],
    work: int,
    state: Array,
) -> Array:
    """Return the most rows found, up to the goal's dimension. At a dead end, undo a few steps.

    The goal is a dimension, a distance and a divisor of the weights. `work` is about nanoseconds.
    """
    (dimension, distance, divisor), (count, length) = goal, generators.shape
    width = (length + 63) // 64
    # An equation holds how each generator changes a word, and then the word.
    equations = np.zeros((length + count * dimension + 1, (count + 1) * width), np.int64)
    pivots, spare = np.zeros(len(equations), np.int64), np.zeros((2, width), np.int64)
    fixed = np.zeros((len(equations), len(degrees), width), np.int64)
    words = np.zeros((2 << dimension, width), np.int64)
    n_equations = n_fixed = 0
    for column in range(length):
        equations[n_equations] = 0
        for which in range(count + 1):
            equations[n_equations, which * width + (column >> 6)] = 1 << (column & 63)
        for which in range(count):
            image = generators[which, column]
            equations[n_equations, which * width + (image >> 6)] ^= 1 << (image & 63)
        if reduce_row(equations, pivots, n_equations, count * width):
            n_equations += 1
        else:
            _project(
                equations[n_equations, count * width :], shift, cofactors, fixed[n_fixed], spare
            )
            n_fixed += 1
    path, best = np.zeros((dimension + 1, 3), np.int64), words[:0].copy()
    depth = rank = 0
    while work > 0 and len(best) < dimension:
        path[depth, 0], path[depth, 1], path[depth, 2] = rank, n_equations, n_fixed
        grown = rank
        for _ in range(_DRAWS_OF_A_STEP):
            factor, grown = random_below(state, len(degrees)), rank
            for i in range(width):
                words[1 << rank, i] = 0
            for other in range(n_fixed):
                mask = -random_below(state, 2)
                for i in range(width):
                    words[1 << rank, i] ^= fixed[other, factor, i] & mask
            work -= 20 + 4 * n_fixed
            while grown < min(dimension, rank + degrees[factor]):
                fitting = _fitting_words(words, 1 << grown, distance, divisor)
                work -= 3 * fitting
                if fitting < 1 << grown:
                    break
                _permute(words[1 << grown], shift, words[2 << grown])
                grown += 1
            if grown > len(best):
                best = words[1 << np.arange(grown)]
            if grown == rank + degrees[factor] or grown == dimension:
                break
            grown = rank
        if grown == rank:
            depth = max(0, depth - 1)
            while depth and random_below(state, 5) < 2:
                depth -= 1
            rank, n_equations, n_fixed = path[depth, 0], path[depth, 1], path[depth, 2]
            continue
        # A generator may now change a word by any of the new rows.
        for row in range(rank, grown):
            for which in range(count):
                equations[n_equations] = 0
                for i in range(width):
                    equations[n_equations, which * width + i] = words[1 << row, i]
                work -= 3 * n_equations + 2 * length * cofactors.shape[1]
                if reduce_row(equations, pivots, n_equations, count * width):
                    n_equations += 1
                else:
                    word = equations[n_equations, count * width :]
                    _project(word, shift, cofactors, fixed[n_fixed], spare)
                    n_fixed += 1
        depth, rank = depth + 1, grown
    return best
