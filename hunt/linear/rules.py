"""The classical linear codes, and the rules that make one from others, over any field.

Each function is a recipe that an origin may name. The rules are those of MacWilliams and Sloane,
The Theory of Error-Correcting Codes (1977), chapters 1, 2, 17 and 18.
"""

from functools import lru_cache

import numpy as np

from codebooks._generators.algebra import cyclic, linear
from codebooks._generators.algebra.code import Code
from codebooks._generators.algebra.column_walk import ColumnWalk
from codebooks._generators.algebra.fields import field
from codebooks._generators.algebra.projective import (
    Incidence,
    PointWalk,
    ProjectiveSpace,
)
from codebooks._types import Array
from hunt.linear.factors import constacyclic_factors
from hunt.linear.matrices import echelon_form, product
from hunt.linear.spaces import projective_space

MAX_ROOT_DEGREE = 21
# The next, 71, gives too many words to measure.
RESIDUE_PRIMES = (17, 23, 31, 41, 47)


def points_of(code: Code) -> tuple[ProjectiveSpace, Array]:
    space = projective_space(code.alphabet, code.dimension)
    return space, space.points(code.basis.T)


def _projective(order: int, rows: Array) -> Code:
    """Drop zero and repeated columns, which a codebook may not have, and measure the rest."""
    space = projective_space(order, len(rows))
    points = np.unique(space.points(rows.T[rows.any(axis=0)]))
    distance = len(points) - int(space.loads(points).max()) if len(points) else 0
    return Code.spanned(space.vectors(points).T, distance, order)


def measured(rows: Array) -> Code:
    """Return a binary code with its columns as they are."""
    return Code.spanned(rows, linear.binary_distance(rows))


def simplex(order: int, dimension: int) -> Code:
    return _projective(order, linear.simplex(dimension, order))


def single_check(order: int, dimension: int) -> Code:
    return _projective(order, linear.single_check(dimension))


def reed_muller(degree: int, variables: int) -> Code:
    return _projective(2, linear.reed_muller(degree, variables))


def reed_solomon(order: int, dimension: int) -> Code:
    rows = linear.reed_solomon(dimension, order)
    return Code.spanned(rows, rows.shape[1] - dimension + 1, order)


def quadratic_residue(prime: int) -> Code:
    """Return the extended binary code that the shifts of the squares span."""
    is_square = np.isin(np.arange(prime), np.arange(1, prime) ** 2 % prime)
    shifts = [np.roll(is_square, shift) for shift in range(prime)]
    rows = echelon_form(field(2), np.vstack([*shifts, np.ones(prime)]))
    return measured(linear.extended(rows))


def constacyclic(order: int, length: int, twist: int, nonzeros: list[int], shortened: int) -> Code:
    """Sum the irreducible codes of these factors of x^length - a, where a has the order `twist`.

    Each has its own run of rows, so Construction X can single it out.
    """
    factors = constacyclic_factors(order, length, twist, MAX_ROOT_DEGREE)
    rows = np.hstack([cyclic.powers_modulo(factors[i], length, order) for i in nonzeros]).T
    if shortened:
        rows = echelon_form(field(order), rows)[shortened:]
    return _projective(order, rows)


def extend(parent: Code) -> Code:
    return _projective(parent.alphabet, linear.extended(parent.basis, parent.alphabet))


def shorten(parent: Code, column: int) -> Code:
    """Keep the codewords that are zero in one column, and delete that column."""
    rows = linear.subcode(parent.basis, parent.basis[:, column], parent.alphabet)
    return _projective(parent.alphabet, rows)


def subcode(parent: Code, point: int, shortenings: int) -> Code:
    """Keep the messages orthogonal to a point, then shorten where the most columns have merged.

    That removes several columns for the price of one (Construction Y1).
    """
    q, space = parent.alphabet, points_of(parent)[0]
    rows = linear.subcode(parent.basis, space.vectors(np.array([point]))[0], q)
    for _ in range(shortenings):
        points = projective_space(q, len(rows)).points(rows.T)
        _, first, counts = np.unique(points, return_index=True, return_counts=True)
        rows = linear.subcode(rows, rows[:, first[counts.argmax()]], q)
    return _projective(q, rows)


def residual(parent: Code, hyperplane: int) -> Code:
    """Keep the columns where one codeword is zero."""
    space = points_of(parent)[0]
    message = space.vectors(np.array([hyperplane]))
    rows = parent.basis[:, product(space.field, message, parent.basis)[0] == 0]
    # That codeword is now zero, so one of the rows that sum to it is redundant.
    return _projective(parent.alphabet, np.delete(rows, message.argmax(), axis=0))


def puncture(parent: Code, columns: list[int]) -> Code:
    """Delete these columns of a binary code. Any others that repeat stay."""
    return measured(np.delete(parent.basis, columns, axis=1))


def drop_repeats(parent: Code) -> Code:
    return _projective(parent.alphabet, parent.basis)


def construction_x(parent: Code, tail: Code, first: int, count: int) -> Code:
    """Lift the words that use a cyclic run of rows, by appending a word of `tail` to each.

    Rows of the run that the tail has no room for are deleted.
    """
    rows = np.roll(parent.basis, -first, axis=0)[count - tail.dimension :]
    appended = np.pad(tail.basis, ((0, len(rows) - tail.dimension), (0, 0)))
    return _projective(parent.alphabet, np.hstack([rows, appended]))


def juxtapose(left: Code, right: Code, seed: int) -> Code:
    """Place two codes side by side, the second in a random basis so that few columns repeat."""
    arithmetic, rng = field(left.alphabet), np.random.default_rng(seed)
    while True:
        change = rng.integers(left.alphabet, size=(left.dimension, left.dimension))
        if len(echelon_form(arithmetic, change)) == left.dimension:
            moved = product(arithmetic, change, right.basis)
            return _projective(left.alphabet, np.hstack([left.basis, moved]))


def plotkin_sum(left: Code, right: Code) -> Code:
    """Return (u | u + v), for u in `left` and v in `right`, which is no longer."""
    lower = np.pad(right.basis, ((0, 0), (left.length, left.length - right.length)))
    return _projective(left.alphabet, np.vstack([np.tile(left.basis, 2), lower]))


def concatenate(outer: Code, inner: Code, length: int) -> Code:
    q, rows = outer.alphabet, outer.basis[:, :length]
    joined = linear.concatenated(rows, inner.basis, q, is_additive=outer.scalars < q)
    return _projective(inner.alphabet, joined)


@lru_cache(maxsize=32)
def _every(space: ProjectiveSpace) -> Incidence:
    return Incidence(space, np.arange(len(space)))


class _TwoWayWalk(PointWalk):
    def __len__(self) -> int:
        return len(self.points)

    def generator(self) -> Array:
        return self._space.vectors(np.array(self.points)).T

    def drop(self) -> None:
        """Drop the most crowded point, but not the one just added."""
        points = np.array(self.points)
        scores = np.where(
            points == self._barred, -1, self._crowding(Incidence(self._space, points))
        )
        self._barred = self.points.pop(int(scores.argmax()))
        self._is_used[self._candidates.points == self._barred] = False
        self._loads -= self._space.loads(np.array([self._barred]))


class Walk:
    """A code that gains or loses the best column at each move, "+" or "-"."""

    def __init__(self, parent: Code, seed: int) -> None:
        (self._space, points), rng = points_of(parent), np.random.default_rng(seed)
        # Over GF(2), one transform scores every column against every codeword.
        self._walk = (
            ColumnWalk(parent.basis, rng)
            if parent.alphabet == 2
            else _TwoWayWalk(
                self._space, points, int(rng.choice([2, 4, 16])), rng, _every(self._space)
            )
        )

    def move(self, move: str) -> tuple[int, int]:
        """Return the length and the distance after the move."""
        (self._walk.add if move == "+" else self._walk.drop)()
        return len(self._walk), self._walk.distance

    def code(self) -> Code:
        q = self._space.order
        return Code.spanned(self._walk.generator(), self._walk.distance, q)


def walk(parent: Code, moves: str, seed: int) -> Code:
    walker = Walk(parent, seed)
    for move in moves:
        walker.move(move)
    return walker.code()
