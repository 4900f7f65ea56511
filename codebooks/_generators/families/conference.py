"""Conference-matrix codes (Sloane and Seidel, 1970): four words more than Hadamard's."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from codebooks._generators.algebra.code import Code
from codebooks._generators.algebra.fields import prime_power
from codebooks._generators.algebra.hadamard_matrices import jacobsthal
from codebooks._generators.assembly.plan import Block


def blocks(n_classes: int, longest: int) -> Iterator[Block]:
    for order in range(max(5, (n_classes - 1) // 2), min(longest, n_classes // 2 + 4) + 1):
        if order % 4 == 1 and prime_power(order):
            yield Block("Sloane-Seidel", order, 2 * order + 2, order // 2, partial(_code, order))


def _code(order: int, _: np.random.Generator) -> Code:
    characters, constant = jacobsthal(order), np.ones(order, dtype=bool)
    return Code.of_words(np.vstack([characters >= 0, characters <= 0, constant, ~constant]))
