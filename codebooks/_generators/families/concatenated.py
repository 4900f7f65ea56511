"""Codes over GF(4) to GF(256) with each symbol replaced by a simplex or Reed-Muller word."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from codebooks._bounds.rows import shortest_length
from codebooks._generators.algebra import linear
from codebooks._generators.algebra.code import Code
from codebooks._generators.assembly.plan import Block
from codebooks._types import Array


def blocks(n_classes: int, longest: int) -> Iterator[Block]:
    for bits in range(2, 9):
        dimension = shortest_length(n_classes, 2**bits)
        if not 1 < dimension <= 2**bits:
            continue
        outer = linear.reed_solomon(dimension, 2**bits)
        simplex, affine = (
            linear.binary_rows(np.arange(1, 2**bits), bits),
            linear.reed_muller(1, bits - 1),
        )
        for inner, weight in ((simplex, 2 ** (bits - 1)), (affine, 2 ** (bits - 2))):
            width = inner.shape[1]
            for length in range(dimension + 1, min(outer.shape[1], longest // width + 1) + 1):
                yield Block(
                    f"concatenated Reed-Solomon code over GF({2**bits})",
                    length * width,
                    2 ** (bits * dimension),
                    (length - dimension + 1) * weight,
                    partial(_code, outer[:, :length], inner),
                )


def _code(outer: Array, inner: Array, _: np.random.Generator) -> Code:
    return Code.spanned(linear.concatenated(outer, inner, 2 ** len(inner)))
