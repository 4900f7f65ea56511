"""Cyclic codes over GF(q), from the factors of x^n - 1.

A polynomial is a tuple of coefficients, the constant first.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from codebooks._generators.algebra.fields import field
from codebooks._types import Array

Polynomial: TypeAlias = tuple[int, ...]

# Conway's polynomials of degree 1, 2, ..., from Frank Luebeck's tables, as numbers in base p. They
# are all that a design needs, so only the hunt asks galois, which takes seconds and starts OpenMP.
# fmt: off
_CONWAY = {
    2: (3, 7, 11, 19, 37, 91, 131, 285, 529, 1135, 2053, 4331, 8219, 16553, 32821,
        65581, 131081, 267267, 524327, 1050355, 2097253),
    3: (4, 17, 34, 137, 250, 908, 2206), 5: (8, 47, 143, 747, 3148), 7: (11, 94, 641, 2677),
    11: (20, 200, 1362), 13: (24, 327, 2234), 17: (31, 564), 19: (36, 705), 23: (41, 1017),
    29: (56, 1539), 31: (59, 1863), 37: (72, 2592), 41: (76, 3245), 43: (83, 3658),
    47: (89, 4329), 53: (104, 5408), 59: (116, 6905), 61: (120, 7383),
}
# fmt: on


@lru_cache(maxsize=256)
def cyclotomic_cosets(length: int, base: int = 2) -> list[list[int]]:
    """Partition the exponents of a `length`-th root of unity into sets of conjugates."""
    cosets, seen = [], set()
    for leader in range(length):
        if leader not in seen:
            coset = [leader]
            while (following := coset[-1] * base % length) != leader:
                coset.append(following)
            cosets.append(coset)
            seen.update(coset)
    return cosets


@lru_cache(maxsize=256)
def conway_polynomial(prime: int, degree: int) -> Polynomial:
    if degree <= len(_CONWAY.get(prime, ())):
        number = _CONWAY[prime][degree - 1]
        return tuple(number // prime**place % prime for place in range(degree + 1))
    import galois

    # A field that is first built in the default mode compiles for seconds.
    if prime > 2:
        galois.GF(prime, compile="python-calculate").compile("auto")
    return tuple(galois.conway_poly(prime, degree).coeffs.tolist()[::-1])


@lru_cache(maxsize=4096)
def minimal_polynomial(period: int, exponent: int, order: int = 2) -> Polynomial:
    """Return the minimal polynomial over GF(order) of a power of a `period`-th root of unity."""
    small, degree = field(order), len(cyclotomic_cosets(period, order)[1 % period])
    # The large field is held as matrices over the prime one, since galois would compile for
    # seconds. Its modulus is Conway's: MATLAB's differs at degrees 6, 7 and 10.
    modulus = conway_polynomial(small.prime, small.degree * degree)
    x, units = powers_modulo(modulus, len(modulus), small.prime)[1:], order**degree - 1

    def power(count: int) -> Array:
        result = np.eye(len(x), dtype=np.int64)
        for bit in f"{count % units:b}":
            result = (result @ result @ x if bit == "1" else result @ result) % small.prime
        return result

    terms = power(0)[:1]
    for conjugate in {exponent * order**i % period for i in range(degree)}:
        scaled = terms @ power(conjugate * units // period)
        terms = (np.pad(terms, ((1, 0), (0, 0))) - np.pad(scaled, ((0, 1), (0, 0)))) % small.prime
    # Find the small field inside the large: a root of its modulus gives a basis.
    for step in range(0, units, units // (order - 1)):
        images = small.digits @ [power(step * i)[0] for i in range(small.degree)] % small.prime
        top = power(step * small.degree)[0]
        if small.degree == 1 or (images[small.powers[small.degree]] == top).all():
            break
    return tuple((terms[:, None] == images).all(axis=2).argmax(axis=1).tolist())


def multiply(polynomials: Iterable[Polynomial], order: int = 2) -> Polynomial:
    arithmetic, total = field(order), np.ones(1, dtype=np.int64)
    for polynomial in polynomials:
        terms = arithmetic.products[np.array(polynomial)[:, None], total]
        total = np.zeros(len(total) + len(polynomial) - 1, dtype=np.int64)
        for shift, term in enumerate(terms):
            total[shift:][: len(term)] = arithmetic.sums[total[shift:][: len(term)], term]
    return tuple(total.tolist())


def powers_modulo(modulus: Polynomial, count: int, order: int = 2) -> Array:
    """Return the coefficients of x^j modulo a monic polynomial, in a row for each j."""
    arithmetic, powers = field(order), np.eye(count, len(modulus) - 1, dtype=np.int64)
    carries = arithmetic.products[:, arithmetic.negatives[list(modulus[:-1])]]
    for j in range(len(modulus) - 1, count):
        powers[j, 1:] = powers[j - 1, :-1]
        powers[j] = arithmetic.sums[powers[j], carries[powers[j - 1, -1]]]
    return powers


def cofactor(factor: Polynomial, length: int, order: int = 2) -> Array:
    """Divide x^length - a by one of its factors. The lowest coefficient comes first."""
    # In long division, the carries are the quotient.
    return np.ascontiguousarray(powers_modulo(factor, length, order)[::-1, -1])


def cyclic_code(length: int, nonzeros: Iterable[int], dimension: int, order: int = 2) -> Array:
    """Return the generator matrix of the code whose nonzeros are these powers and their conjugates.

    The rows are shifts of the generator polynomial, so fewer of them give the shortened code.
    """
    check = multiply((minimal_polynomial(length, leader, order) for leader in nonzeros), order)
    generator = cofactor(check, length, order)[length + 1 - len(check) :: -1]
    return np.array([np.pad(generator, (i, dimension - 1 - i)) for i in range(dimension)])


def bch_chain(degree: int) -> Iterator[tuple[int, tuple[int, ...], int]]:
    """Yield the narrow-sense BCH codes of length 2^degree - 1, from the smallest.

    Each is its dimension, the leaders of the cosets that are not its zeros, and its designed
    distance (Bose and Ray-Chaudhuri, 1960; Hocquenghem, 1959).
    """
    dimension, nonzeros = 1, [0]
    for coset in reversed(cyclotomic_cosets(2**degree - 1)[1:]):
        dimension += len(coset)
        nonzeros.append(coset[0])
        yield dimension, tuple(nonzeros), coset[0]
