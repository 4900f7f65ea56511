"""The short codes that Construction X appends."""

from functools import cache

import numpy as np

from codebooks._generators.algebra.code import Code
from codebooks._types import Array
from hunt.distances import repeats

LARGEST_TAIL = 10
_LONGEST = 26
_DISTANCES = (2, 4, 6, 8, 10, 12)
_MOST_REPEATS = 3


@cache
def lexicodes(distance: int) -> list[Code]:
    """Return the greedy codes of dimension 1, 2, ... (Conway and Sloane, 1986).

    At these sizes nearly all are as short as can be. `weights` holds the least weight of each
    syndrome, and each new column of checks is the first that keeps the distance.
    """
    weights, codes = np.zeros(1, dtype=np.uint8), []
    rows: list[int] = []
    while len(rows) < LARGEST_TAIL and len(rows) + len(weights).bit_length() <= _LONGEST:
        if weights.max() < distance - 1:
            weights = np.append(weights, weights + 1)
            continue
        rows.append(int((weights >= distance - 1).argmax()))
        weights = np.minimum(weights, weights[np.arange(len(weights)) ^ rows[-1]] + 1)
        checks: Array = np.array(rows)[:, None] >> np.arange(len(weights).bit_length() - 1) & 1
        codes.append(Code.spanned(np.hstack([np.eye(len(rows)), checks]), distance))
    return codes


@cache
def of_dimension(dimension: int) -> list[Code]:
    """List the tails that repeat few columns."""
    codes = [code for d in _DISTANCES for code in lexicodes(d)[dimension - 1 : dimension]]
    return [code for code in codes if repeats(code) <= _MOST_REPEATS]
