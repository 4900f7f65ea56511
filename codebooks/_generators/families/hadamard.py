"""Hadamard codes. Juxtaposed, they meet Plotkin's bound (Levenshtein, 1964)."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from codebooks._generators.algebra.code import Code
from codebooks._generators.algebra.hadamard_matrices import Builder, constructions
from codebooks._generators.assembly.plan import Block, fitted


def blocks(n_classes: int, longest: int) -> Iterator[Block]:
    # Levenshtein needs orders up to twice the classes; larger ones only vary the columns.
    for order in range(2, min(longest, 2 * n_classes + 256) + 3, 2):
        if 2 * order >= n_classes:
            for name, matrix in constructions(order).items():
                build = partial(_rows_and_complements, matrix)
                whole = Block(f"Hadamard code ({name})", order, 2 * order, order // 2, build)
                # At other orders, shortening twice only gives two blocks of half the order.
                yield from fitted([whole], n_classes, most_shortenings=2 if order % 8 == 4 else 1)


def _rows_and_complements(matrix: Builder, _: np.random.Generator) -> Code:
    rows = (matrix() < 0).view(np.uint8)
    return Code(rows, np.ones((1, len(rows)), dtype=np.uint8))
