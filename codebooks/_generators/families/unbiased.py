"""Mutually unbiased Hadamard matrices, side by side: the Kerdock code, transposed.

Each coset of the Reed-Muller code within the Kerdock code of length 4^m is a Hadamard matrix, and
words of different cosets have a product of 2^m in size (Calderbank, Cameron, Kantor and Seidel,
1997). Taken as columns, those words leave the rows orthogonal, and are as far apart as can be.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from codebooks._generators.algebra.code import Code
from codebooks._generators.assembly.plan import Block, fitted
from codebooks._generators.families.kerdock import kerdock_code


def blocks(n_classes: int, longest: int) -> Iterator[Block]:
    for degree in (3, 5, 7):
        order = 2 ** (degree + 1)
        # With fewer classes, a cut of the matrices is no better than a random one.
        if order // 2 < n_classes <= 2 * order:
            for count in range(2, min(order // 2, (longest + 1) // order) + 1):
                length, name = count * order, f"{count} mutually unbiased Hadamard matrices"
                whole = Block(name, length, 2 * order, length // 2, partial(_code, degree, count))
                yield from fitted([whole], n_classes, most_shortenings=1)


def _code(degree: int, count: int, rng: np.random.Generator) -> Code:
    kerdock = kerdock_code(degree, 0, rng)
    coset_size = 1 << len(kerdock.basis)
    cosets = rng.choice(len(kerdock.leaders), count, replace=False)
    words = kerdock.words((cosets[:, None] * coset_size + np.arange(coset_size)).ravel())
    # A word and its complement are the same column.
    rows = words[words[:, 0] == 0].T
    return Code(np.ascontiguousarray(rows), np.ones((1, rows.shape[1]), dtype=np.uint8))
