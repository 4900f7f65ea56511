"""Primitive BCH codes, shortened to the classes and extended by a parity column."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from codebooks._bounds.rows import shortest_length
from codebooks._generators.algebra import linear
from codebooks._generators.algebra.code import Code
from codebooks._generators.algebra.cyclic import bch_chain, cyclic_code
from codebooks._generators.assembly.plan import Block

_MAX_DEGREE = 13
_MAX_DIMENSION = 256


def blocks(n_classes: int, longest: int) -> Iterator[Block]:
    needed = shortest_length(n_classes)
    for distance in (1, 2):
        name, length = f"BCH code of designed distance {distance}", needed + distance - 1
        yield Block(name, length, 2**needed, distance, partial(_trivial, needed, length))
    for degree in range(2, min(_MAX_DEGREE, longest.bit_length()) + 1):
        # Fewer message bits than the degree could not tell the columns apart.
        kept = max(needed, degree)
        for dimension, nonzeros, designed in bch_chain(degree):
            if kept <= dimension <= _MAX_DIMENSION:
                name = f"extended BCH [{2**degree}, {dimension}]"
                name += ", shortened" if kept < dimension else ""
                build = partial(_code, degree, nonzeros, kept)
                yield Block(name, 2**degree - dimension + kept, 2**kept, designed + 1, build)


def _code(degree: int, nonzeros: tuple[int, ...], kept: int, _: np.random.Generator) -> Code:
    return Code.spanned(linear.extended(cyclic_code(2**degree - 1, nonzeros, kept)))


def _trivial(dimension: int, length: int, _: np.random.Generator) -> Code:
    return Code.spanned(linear.single_check(dimension)[:, :length])
