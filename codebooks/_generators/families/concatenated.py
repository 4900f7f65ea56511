"""Codes over GF(4) to GF(256) with each symbol replaced by a simplex or Reed-Muller word."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from codebooks._bounds.rows import shortest_length
from codebooks._generators.algebra.code import Code
from codebooks._generators.algebra.field_codes import FieldCode, concatenate, reed_solomon_code
from codebooks._generators.algebra.linear import LinearCode, reed_muller
from codebooks._generators.assembly.block import Block


def blocks(n_classes: int, longest: int) -> Iterator[Block]:
    for bits in range(2, 9):
        dimension = shortest_length(n_classes, 2**bits)
        if not 1 < dimension <= 2**bits:
            continue
        outer = reed_solomon_code(2**bits, dimension)
        simplex, affine = LinearCode(range(1, 2**bits), bits), reed_muller(1, bits - 1)
        for inner, weight in ((simplex, 2 ** (bits - 1)), (affine, 2 ** (bits - 2))):
            for length in range(dimension + 1, min(outer.length, longest // len(inner) + 1) + 1):
                yield Block(
                    f"concatenated Reed-Solomon code over GF({2**bits})",
                    length * len(inner),
                    2 ** (bits * dimension),
                    (length - dimension + 1) * weight,
                    partial(_code, outer, length, inner),
                )


def _code(outer: FieldCode, length: int, inner: LinearCode, _: np.random.Generator) -> Code:
    return Code.of_linear(concatenate(outer.generator()[:, :length], inner))
