"""Rank the rows of a binary codebook by their products with each sample's weights."""

from collections.abc import Iterator

import numpy as np

from codebooks._decoding.ranking import Tile, is_worth_screening, least_in_tiles, slices
from codebooks._types import Array

_TILE = 2**17
_TILE_CLASSES = 2**11
_BLOCK_ENTRIES = 2**21


def least_products(weights: Array, signs: Array, top: int) -> tuple[Array, Array]:
    """Return the `top` rows of `signs` with the least products, best first, and the products."""
    # A power of two brings each sample's sum of sizes below 1. Rounded to multiples of 2**-52,
    # the weights then have exact sums, so a tie stays a tie whatever the batch or the BLAS.
    sizes = np.abs(weights) @ np.ones(weights.shape[1])
    units = np.ldexp(1.0, np.frexp(sizes)[1])[:, None]
    weights = weights / units
    weights *= 2.0**52
    np.rint(weights, out=weights)
    weights *= 2.0**-52
    if is_worth_screening(len(signs), signs.shape[1], top):
        from codebooks._decoding.screen import screen_products

        rows, products = screen_products(weights, signs, top)
    else:
        rows, products = least_in_tiles(_tiles(weights, signs, top), len(weights), top)
    return rows, products * units


def _tiles(weights: Array, signs: Array, top: int) -> Iterator[Tile]:
    # A long list of leaders is merged with every tile, so it needs wide ones.
    width = min(len(signs), max(_TILE_CLASSES, 8 * top), _BLOCK_ENTRIES // signs.shape[1])
    for classes in slices(len(signs), width):
        block = signs[classes].astype(float).T
        for samples in slices(len(weights), _TILE // width):
            yield samples, classes, weights[samples] @ block
