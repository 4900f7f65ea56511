"""Linear codes over GF(q), as generator matrices, and their binary concatenations."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from codebooks._generators.algebra.cyclic import (
    cyclic_code,
    cyclotomic_cosets,
    minimal_polynomial,
    multiply,
)
from codebooks._generators.algebra.fields import Field, field
from codebooks._generators.algebra.linear import LinearCode
from codebooks._types import Array

_MAX_FIELD = 2**12


@dataclass(frozen=True)
class FieldCode:
    """A code with at least this distance, whose generator matrix is made on demand."""

    name: str
    length: int
    distance: int
    generator: Callable[[], Array]


def field_codes(order: int, dimension: int, longest: int) -> Iterator[FieldCode]:
    """Yield Reed-Solomon, simplex, Reed-Muller and BCH codes, none much past `longest`."""
    arithmetic = field(order)
    yield short_code(order, dimension)
    points = (order**dimension - 1) // (order - 1)
    if dimension > 2 and points <= 2 * longest:
        build = partial(_simplex, arithmetic, dimension)
        yield FieldCode("simplex", points, order ** (dimension - 1), build)
        affine = order ** (dimension - 1)
        build = partial(_simplex, arithmetic, dimension, affine)
        yield FieldCode("Reed-Muller", affine, affine - affine // order, build)
    for degree in range(2, 13):
        if order**degree <= _MAX_FIELD:
            yield from _bch_codes(arithmetic, degree, dimension, 2 * longest)


def short_code(order: int, dimension: int) -> FieldCode:
    """Return the longest code known that meets Singleton's bound."""
    if dimension <= order:
        return reed_solomon_code(order, dimension)
    return FieldCode("single-check", dimension + 1, 2, partial(_single_check, dimension))


def reed_solomon_code(order: int, dimension: int) -> FieldCode:
    # A conic and its nucleus give one more column in characteristic two.
    length = order + 1 + (order % 2 == 0 and dimension == 3)
    build = partial(_reed_solomon, order, dimension, length)
    return FieldCode("Reed-Solomon", length, length - dimension + 1, build)


def _single_check(dimension: int) -> Array:
    return np.column_stack([np.eye(dimension, dtype=np.int64), np.ones(dimension, dtype=np.int64)])


def _reed_solomon(order: int, dimension: int, length: int) -> Array:
    """Evaluate polynomials at every point and at infinity (Reed and Solomon, 1960)."""
    arithmetic = field(order)
    exponents = np.outer(np.arange(dimension), np.arange(arithmetic.order - 1))
    units = np.eye(dimension, dtype=np.int64)[:, [0, -1, dimension // 2]]
    return np.hstack([arithmetic.powers[exponents % (arithmetic.order - 1)], units])[:, :length]


def _simplex(arithmetic: Field, dimension: int, count: int | None = None) -> Array:
    """Take each projective point as a column, the affine ones first."""
    places = arithmetic.order ** np.arange(dimension)
    points = np.concatenate([np.arange(place, 2 * place) for place in places[::-1]])[:count]
    return np.asarray(points // places[:, None] % arithmetic.order)


def _bch_codes(arithmetic: Field, degree: int, dimension: int, longest: int) -> Iterator[FieldCode]:
    """For each length, the BCH code with the longest run of zeros that leaves the dimension."""
    cycle = arithmetic.order**degree - 1
    for length in range(arithmetic.order + 2, min(cycle, longest) + 1):
        if cycle % length or len(cyclotomic_cosets(length, arithmetic.order)[1]) != degree:
            continue
        cosets = cyclotomic_cosets(length, arithmetic.order)
        sizes, starts = np.array([len(coset) for coset in cosets]), np.arange(min(length, 64))
        # A run of zeros from each start first meets each coset at this offset.
        offsets = (np.concatenate(cosets) - starts[:, None]) % length
        offsets = np.minimum.reduceat(offsets, np.cumsum(sizes) - sizes, axis=1)
        farthest = np.argsort(-offsets, axis=1, kind="stable")
        totals = np.cumsum(sizes[farthest], axis=1)
        last = (totals >= dimension).argmax(axis=1)
        runs, spares = offsets[starts, farthest[starts, last]], totals[starts, last] - dimension
        best = int((runs * length + spares).argmax())
        if spares[best] >= 0 and runs[best] > 1:
            kept = [cosets[index][0] for index in farthest[best, : last[best] + 1]]
            build = partial(bch_code, arithmetic.order, length, kept, dimension)
            yield FieldCode("BCH", length - int(spares[best]), int(runs[best]) + 1, build)


def bch_code(order: int, length: int, nonzeros: Iterable[int], dimension: int) -> Array:
    check = multiply((minimal_polynomial(length, leader, order) for leader in nonzeros), order)
    return cyclic_code(length, check, dimension, order)


def encode(arithmetic: Field, generator: Array, messages: Array, scalars: int = 0) -> Array:
    """Return the codewords of messages, which are integers read in base q, or in base `scalars`."""
    base = scalars or arithmetic.order
    words = np.zeros((len(messages), generator.shape[1]), dtype=np.uint8)
    for place, row in enumerate(generator):
        words = arithmetic.sums[words, arithmetic.products[:, row][messages // base**place % base]]
    return words


def is_projective(arithmetic: Field, generator: Array) -> bool:
    """Say whether no column is zero or a multiple of another, which would be the same problem."""
    leading = generator[(generator != 0).argmax(axis=0), np.arange(generator.shape[1])]
    scaled = arithmetic.products[arithmetic.inverses[leading], generator]
    return bool(leading.all()) and np.unique(scaled, axis=1).shape == generator.shape


def concatenate(outer: Array, inner: LinearCode) -> LinearCode:
    """Replace each symbol of a code over GF(2^m) by a word of `inner` (Forney, 1966).

    The distance is at least the product of the two.
    """
    arithmetic = field(2**inner.dimension)
    scalars = 1 << np.arange(inner.dimension)
    symbols = arithmetic.multiply(outer[:, None, :], scalars[:, None]).reshape(-1, outer.shape[1])
    bits = np.bitwise_count(symbols[:, :, None] & inner.columns) % 2
    return LinearCode.from_rows(bits.reshape(len(symbols), -1))
