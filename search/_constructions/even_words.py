"""Make every column even: choose words of a binary code that are, or change entries.

A word and its complement are even together. So is a coset of a linear code with no zero column.
"""

from dataclasses import dataclass

import numpy as np

from codebooks._bounds.rows import shortest_length
from codebooks._codebook.space import Space, side_sizes
from codebooks._distance.transform import span, walsh_hadamard
from codebooks._generators.algebra import linear
from codebooks._generators.algebra.code import Code
from codebooks._types import Array

_MAX_TABLE_DIMENSION = 20
_SPARE_DIMENSIONS = 2
_COVERING_SAMPLES = 4096


@dataclass(frozen=True)
class EvenCosets:
    """Any of the `leaders`' words, each with its whole coset of `covering`, are balanced."""

    leaders: Code
    covering: Array
    distance: int

    def words(self, chosen: Array) -> Array:
        cosets = chosen[:, None] ^ span(self.covering)
        return np.asarray(cosets.reshape(-1, chosen.shape[1]))


def even_cosets(
    code: Code, distance: int, size: int, rng: np.random.Generator
) -> EvenCosets | None:
    """Find balanced sets of an even `size` in a code, or else in one of smaller distance."""
    ones = np.ones((1, code.leaders.shape[1]), dtype=np.uint8)
    for covering in (ones, _covering_words(code, size, rng)):
        if covering is not None and (rest := _complement_in(code.basis, covering)) is not None:
            return EvenCosets(Code(code.leaders, rest), covering, distance)
    if not len(code.basis):
        halves, counts = np.unique(code.leaders ^ code.leaders[:, :1], axis=0, return_counts=True)
        pairs = Code.of_words(halves[counts == 2])
        return EvenCosets(pairs, ones, distance) if 2 * pairs.size >= size else None
    dimension = shortest_length(size) - 1
    if len(code.leaders) > 1 or not 0 < dimension < _MAX_TABLE_DIMENSION:
        return None
    basis = code.basis[: min(dimension + 1 + _SPARE_DIMENSIONS, _MAX_TABLE_DIMENSION)]
    rows, heaviest = _light_subcode(basis, dimension)
    if np.unique(rows, axis=1).shape[1] < rows.shape[1]:  # mending those would cost distance
        return None
    return EvenCosets(Code(code.leaders, rows), ones, min(distance, ones.size - heaviest))


def _complement_in(basis: Array, part: Array) -> Array | None:
    """Return rows that span the code together with `part`, unless that lies outside the code."""
    rows, pivots = np.vstack([part, basis]), []
    for index, row in enumerate(rows):
        if row.any():
            pivots.append(index)
            rows[index + 1 :] ^= np.outer(rows[index + 1 :, row.argmax()], row)
    rest = np.array(pivots[len(part) :], dtype=np.intp) - len(part)
    return basis[rest] if len(pivots) == len(basis) else None


def _covering_words(code: Code, size: int, rng: np.random.Generator) -> Array | None:
    """Find so few words that have a one in every column that their cosets divide the size."""
    linear = Code(np.zeros_like(code.leaders[:1]), code.basis[:30])
    words = linear.words(rng.choice(linear.size, min(linear.size, _COVERING_SAMPLES), False))
    chosen: list[Array] = []
    is_bare = np.ones(words.shape[1], dtype=bool)
    while is_bare.any():
        chosen.append(words[words[:, is_bare].sum(axis=1).argmax()])
        if size % 2 ** len(chosen) or not chosen[-1][is_bare].any():
            return None
        is_bare &= chosen[-1] == 0
    return np.array(chosen)


def _light_subcode(basis: Array, dimension: int) -> tuple[Array, int]:
    """Halve a linear code until it has this dimension, dropping its heaviest words each time.

    Return its basis and its largest weight. A heavy word is near the complement of another.
    """
    weights = linear.binary_weights(basis)
    while len(basis) > dimension:
        harm = 1 << (10 + 2 * (weights - weights.max())).clip(0)
        # The transform is least at the parity check that the most harm fails.
        check = 1 + int(walsh_hadamard(harm)[1:].argmin())
        pivot = check.bit_length() - 1
        basis = np.delete(
            basis ^ np.outer(check >> np.arange(len(basis)) & 1, basis[pivot]), pivot, 0
        )
        weights = linear.binary_weights(basis)
    return basis.astype(np.uint8), int(weights.max())


def evened(entries: Array, space: Space, rng: np.random.Generator, first_row: int = 0) -> Array:
    """Move classes from each column's largest side to its smallest, until the sides are even.

    The rows that have changed least so far move first, so that no pair loses much distance.
    Symbols outside the alphabet all go.
    """
    entries, changes = entries.copy(), rng.random(len(entries))
    q, width = space.alphabet, max(space.alphabet, int(entries.max()) + 1)
    symbols = np.arange(width) if space.kind == "q-ary" else np.array([-1, 1])
    for column, surplus in zip(entries.T, side_sizes(entries, space.kind, width), strict=True):
        # The larger shares go to the sides that already hold the most.
        share, larger = divmod(surplus.sum(), q)
        surplus[np.argsort(-surplus[:q], kind="stable")[:larger]] -= 1
        surplus[:q] -= share
        leaving = [np.empty(0, dtype=np.intp)]
        for side in np.flatnonzero(surplus > 0):
            rows = first_row + np.flatnonzero(column[first_row:] == symbols[side])
            leaving.append(rows[np.argsort(changes[rows], kind="stable")[: surplus[side]]])
        moved = np.concatenate(leaving)
        column[moved] = rng.permutation(np.repeat(symbols, (-surplus).clip(0)))[: len(moved)]
        changes[moved] += 1
    return entries
