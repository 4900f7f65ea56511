"""Addition and multiplication tables of small finite fields.

galois would take seconds to import and to compile them, which is more than a whole design takes.
"""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product

import numpy as np

from codebooks._types import Array


def prime_power(number: int) -> tuple[int, int] | None:
    """Return (p, m) if `number` is the m-th power of the prime p."""
    if number < 2:
        return None
    prime = next((p for p in range(2, math.isqrt(number) + 1) if number % p == 0), number)
    degree = round(math.log(number, prime))
    return (prime, degree) if prime**degree == number else None


@dataclass(frozen=True)
class Field:
    """GF(q). An element's digits in base p are its coefficients as a polynomial."""

    order: int
    prime: int
    degree: int
    powers: Array
    logs: Array

    def add(self, left: Array, right: Array, sign: int = 1) -> Array:
        if self.prime == 2:
            return np.asarray(left ^ right)
        places = [self.prime**digit for digit in range(self.degree)]
        return np.asarray(sum((left // p + sign * (right // p)) % self.prime * p for p in places))

    def multiply(self, left: Array, right: Array) -> Array:
        nonzero = self.powers[(self.logs[left] + self.logs[right]) % (self.order - 1)]
        return np.where((left == 0) | (right == 0), 0, nonzero)

    @cached_property
    def sums(self) -> Array:
        return self.add(*np.indices((self.order, self.order))).astype(np.uint8)

    @cached_property
    def products(self) -> Array:
        return self.multiply(*np.indices((self.order, self.order))).astype(np.uint8)

    @property
    def negatives(self) -> Array:
        return np.asarray(self.products[self.prime - 1])

    @cached_property
    def inverses(self) -> Array:
        return np.asarray((self.products == 1).argmax(axis=1))

    @property
    def digits(self) -> Array:
        return np.arange(self.order)[:, None] // self.prime ** np.arange(self.degree) % self.prime

    def quadratic_character(self) -> Array:
        """Return 0 at zero, +1 at the other squares and -1 elsewhere."""
        character: Array = (1 - 2 * (self.logs % 2)).astype(np.int8)
        character[0] = 0
        return character


@lru_cache(maxsize=64)
def field(order: int) -> Field:
    factored = prime_power(order)
    if factored is None:
        raise ValueError(f"no field has {order} elements")
    prime, degree = factored
    candidates = (_powers_of_x(prime, rule) for rule in product(range(prime), repeat=degree))
    powers = np.array(next(found for found in candidates if len(found) == order - 1))
    logs = np.zeros(order, dtype=np.int64)
    logs[powers] = np.arange(order - 1)
    return Field(order, prime, degree, powers, logs)


def _powers_of_x(prime: int, rule: tuple[int, ...]) -> list[int]:
    """List 1, x, x^2, ... until they repeat, where x^m has the coefficients `rule`."""
    if rule[-1] == 0:
        return []
    digits = [0] * (len(rule) - 1) + [1]
    powers = [1]
    while True:
        carry, shifted = digits[0], [*digits[1:], 0]
        digits = [(digit + carry * term) % prime for digit, term in zip(shifted, rule, strict=True)]
        value = sum(digit * prime**place for place, digit in enumerate(reversed(digits)))
        if value == 1:
            return powers
        powers.append(value)
