"""Primitive BCH codes, shortened to the classes and extended by a parity column."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from codebooks._bounds.rows import shortest_length
from codebooks._generators.algebra.code import Code
from codebooks._generators.algebra.cyclic import bch_chain
from codebooks._generators.algebra.field_codes import bch_code
from codebooks._generators.algebra.linear import LinearCode
from codebooks._generators.assembly.block import Block

_MAX_DEGREE = 13
_MAX_DIMENSION = 256


def blocks(n_classes: int, longest: int) -> Iterator[Block]:
    needed = shortest_length(n_classes)
    every_word = LinearCode(1 << np.arange(needed), needed)
    for distance, code in enumerate((every_word, every_word.extended()), start=1):
        build = partial(lambda code, _: Code.of_linear(code), code)
        yield Block(
            f"BCH code of designed distance {distance}", len(code), 2**needed, distance, build
        )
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
    rows = bch_code(2, 2**degree - 1, nonzeros, kept)
    return Code.of_linear(LinearCode.from_rows(rows).extended())
