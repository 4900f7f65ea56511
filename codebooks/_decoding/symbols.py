"""Losses of the classes of a q-ary codebook with many symbols, by looking each entry up.

A matrix product would spend time and memory on every symbol that a class does not hold.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from codebooks._decoding.ranking import Tile, slices
from codebooks._types import Array

_LOOKED_UP = 2**15
_COMPARED = 2**18
_COMPARED_CLASSES = 2**13


def looked_up_tiles(matrix: Array, batches: Iterable[tuple[slice, Array]]) -> Iterator[Tile]:
    """Add up each class's costs. A batch holds costs in the shape (samples, length, symbols)."""
    for samples, costs in batches:
        # With samples last, one look-up copies a symbol's costs for the whole batch.
        tables = np.ascontiguousarray(costs.transpose(1, 2, 0))
        for classes in slices(len(matrix), _LOOKED_UP // len(costs)):
            columns = matrix[classes].T.astype(np.intp, order="C")
            tile = np.zeros((columns.shape[1], len(costs)))
            for table, column in zip(tables, columns, strict=True):
                tile += table.take(column, axis=0)
            yield samples, classes, np.ascontiguousarray(tile.T)


def mismatch_tiles(matrix: Array, words: Array) -> Iterator[Tile]:
    """Count the columns in which each word differs from each class."""
    counter = np.min_scalar_type(matrix.shape[1])
    for classes in slices(len(matrix), _COMPARED_CLASSES):
        columns = np.ascontiguousarray(matrix[classes].T)
        for samples in slices(len(words), _COMPARED // columns.shape[1]):
            given = words[samples].astype(matrix.dtype)
            tile = np.zeros((len(given), columns.shape[1]), dtype=counter)
            for symbols, column in zip(given.T, columns, strict=True):
                tile += (symbols[:, None] != column).view(np.uint8)
            yield samples, classes, tile.astype(float)
