"""Shorter codes cut from the Kerdock and Delsarte-Goethals codes.

Keep the words that lie within some radius of a centre on a few columns, and delete those columns.
Two kept words differed there by at most twice the radius, so that is all the distance lost. The
search is for columns on which the words crowd together (Construction Y2 and its relatives).
"""

import numpy as np

from codebooks._generators.algebra.code import Code
from codebooks._generators.families import kerdock


def kerdock_like(length: int, size: int) -> Code:
    block = next(b for b in kerdock.blocks(size, length) if (b.length, b.size) == (length, size))
    words = block.build(np.random.default_rng(0)).words(np.arange(size))
    return Code.of_words(words, block.distance)


def cut(length: int, size: int, radius: int, columns: list[int], centre: int) -> Code:
    """Cut the parent of this length and size."""
    parent = kerdock_like(length, size)
    patterns = parent.leaders[:, columns] @ (1 << np.arange(len(columns)))
    kept = parent.leaders[np.bitwise_count(patterns ^ centre) <= radius]
    return Code.of_words(np.delete(kept, columns, axis=1), parent.distance - 2 * radius)
