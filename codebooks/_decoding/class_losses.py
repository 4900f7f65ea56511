"""From the learners' scores to each class's loss (Allwein, Schapire and Singer, 2000).

A sample has a cost for every side of every column, and a class has a 0/1 vector of the sides that
it takes, so losses are a matrix product. It is made in tiles, whose size does not depend on the
number of samples or classes. `symbols` and `screen` do without the product where it would be slow.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from codebooks._decoding.losses import LOSSES, PER_NAT, SUREST, centred, check_loss
from codebooks._decoding.products import least_products
from codebooks._decoding.ranking import (
    Tile,
    is_worth_screening,
    least_in_tiles,
    slices,
)
from codebooks._decoding.scores import Scores
from codebooks._decoding.symbols import looked_up_tiles, mismatch_tiles
from codebooks._types import Array, Kind

TILE = 2**17
# Above this, looking a q-ary entry up is quicker than multiplying by all the other symbols' zeros.
MOST_MULTIPLIED_SYMBOLS = 16
_CLASS_BLOCK = 2**21
_SMALLEST_BATCH, _LARGEST_BATCH = 2**15, 2**19
_FEWEST_ROWS = 64
# Adding and subtracting this rounds to a multiple of 2**-41. Sums of those are exact in any
# order, so a tie stays a tie whatever the batch or the BLAS.
_ROUNDING = 2.0**11


@dataclass(frozen=True)
class Decoding:
    """Scores, and the rule that compares them with the rows of a matrix."""

    matrix: Array
    kind: Kind
    scores: Scores
    loss: str
    weighted: bool = False

    def __post_init__(self) -> None:
        check_loss(self.loss, q_ary=self.kind == "q-ary")
        if not isinstance(self.weighted, bool | np.bool_):
            raise TypeError(f"weighted must be True or False, not {self.weighted!r}")

    def losses(self, *, relative: bool = False) -> Array:
        """Return every class's loss; if `relative`, less some constant for each sample."""
        losses = np.empty((len(self.scores.values), len(self.matrix)))
        for rows, classes, tile in self._tiles(relative):
            losses[rows, classes] = tile
        return losses

    def best(self, top: int) -> tuple[Array, Array]:
        """Return each sample's `top` rows of least loss, and their losses less some constant.

        The best comes first, and the first row wins a tie.
        """
        n_samples, (n_classes, length) = len(self.scores.values), self.matrix.shape
        # The exponential loss of a wrong side can be so large that a difference hides the rest.
        if self.kind == "binary" and self.loss != "exponential":
            leaders, losses = self._best_binary(top)
        elif self._has_soft_symbols() and is_worth_screening(n_classes, length, top):
            from codebooks._decoding.screen import screen_symbols

            leaders, losses = screen_symbols(self._symbol_costs, n_samples, self.matrix, top)
        else:
            return least_in_tiles(self._tiles(relative=True), n_samples, top)
        return leaders, losses / length if self.weighted else losses

    def margin(self) -> Array:
        """Return the second least loss less the least, for each sample."""
        margins: Array = np.diff(self.best(2)[1])[:, 0]
        return margins

    @cached_property
    def _alphabet(self) -> int:
        return int(self.matrix.max()) + 1

    def _has_soft_symbols(self) -> bool:
        return self.kind == "q-ary" and self.scores.reading != "symbol" and self.loss != "hamming"

    def _best_binary(self, top: int) -> tuple[Array, Array]:
        """Rank by products with half of what a +1 costs more than a -1, in each column."""
        n_samples, slope = len(self.scores.values), LOSSES[self.loss].slope
        leaders, losses = np.empty((n_samples, top), dtype=np.intp), np.empty((n_samples, top))
        # Each batch reads the whole codebook, so it may as well be as large.
        entries = min(max(_SMALLEST_BATCH, self.matrix.size), _LARGEST_BATCH)
        for rows in slices(n_samples, max(_FEWEST_ROWS, entries // self.matrix.shape[1])):
            if slope:
                weights = -self._margins(rows)
            else:
                minus, plus = np.hsplit(self._costs(rows, [-1, 1]), 2)
                weights = (plus - minus) / 2
            leaders[rows], losses[rows] = least_products(weights, self.matrix, top)
        # The slope comes last, so that its rounding cannot break a tie between whole numbers.
        return leaders, losses * -slope if slope else losses

    def _tiles(self, relative: bool) -> Iterator[Tile]:
        if self.kind != "q-ary":
            return self._multiplied_tiles(relative)
        length, alphabet = self.matrix.shape[1], self._alphabet
        if alphabet <= MOST_MULTIPLIED_SYMBOLS:
            return self._multiplied_tiles(relative)
        if not self._has_soft_symbols():
            tiles = mismatch_tiles(self.matrix, self.scores.hard(slice(None)))
        else:
            step = min(_FEWEST_ROWS, _CLASS_BLOCK // (length * alphabet))
            batches = slices(len(self.scores.values), step)
            costs = ((rows, self._symbol_costs(rows)) for rows in batches)
            tiles = looked_up_tiles(self.matrix, costs)
        if self.weighted:
            return ((rows, classes, tile / length) for rows, classes, tile in tiles)
        return tiles

    def _multiplied_tiles(self, relative: bool) -> Iterator[Tile]:
        n_classes, length = self.matrix.shape
        # Where classes only need comparing, a binary codebook needs half the product and no loss.
        slope = LOSSES[self.loss].slope if relative and self.kind == "binary" else None
        sides = self._sides()
        width = length * (1 if slope else len(sides))
        block_size = min(n_classes, max(1, _CLASS_BLOCK // width))
        step = max(TILE // max(width, block_size), min(_FEWEST_ROWS, block_size))
        for classes in slices(n_classes, block_size):
            block = self.matrix[classes]
            taken = block.T.astype(float) if slope else sides_taken(block, sides).T
            voters = self._voters(block)
            for rows in slices(len(self.scores.values), step):
                if slope:
                    tile = self._margins(rows) @ taken
                    tile *= slope
                else:
                    tile = self._costs(rows, sides) @ taken
                if self.weighted:
                    tile /= np.maximum(voters, 1)
                    # A class that every learner leaves out has no evidence for or against it.
                    tile[:, voters == 0] = LOSSES[self.loss].of(np.zeros(1))
                yield rows, classes, tile

    def _voters(self, block: Array) -> Array:
        if self.kind == "ternary":
            return np.asarray(np.count_nonzero(block, axis=1))
        return np.full(len(block), block.shape[1])

    def _sides(self) -> list[int]:
        if self.kind == "q-ary":
            return list(range(self._alphabet))
        return [-1, 1, 0] if self.kind == "ternary" and not self.weighted else [-1, 1]

    def _margins(self, rows: slice) -> Array:
        chunk = self.scores.rows(rows)
        if self.scores.reading == "probability":
            return LOSSES[self.loss].link(chunk)
        return centred(chunk) if self.scores.reading == "bit" else chunk

    def _costs(self, rows: slice, sides: list[int]) -> Array:
        """Return what each side of each column would cost, in the order of `sides_taken`."""
        if self.kind == "q-ary":
            by_symbol = self._symbol_costs(rows)
            return by_symbol.transpose(0, 2, 1).reshape(len(by_symbol), -1)
        margins, of = self._margins(rows), LOSSES[self.loss].of
        zero = np.square if self.loss == "euclidean" else lambda z: np.full(z.shape, 0.5)
        return _exact(np.hstack([of(side * margins) if side else zero(margins) for side in sides]))

    def _symbol_costs(self, rows: slice) -> Array:
        alphabet = self._alphabet
        if not self._has_soft_symbols():
            return np.asarray(self.scores.hard(rows)[:, :, None] != np.arange(alphabet), float)
        chunk = self.scores.rows(rows)
        chances = (softmax(chunk) if self.scores.reading == "margin" else chunk)[:, :, :alphabet]
        if self.loss == "linear":
            return _exact(1 - chances)
        nats: Array = -np.log(np.maximum(chances, np.exp(-SUREST)))
        return _exact(nats * PER_NAT)


def _exact(costs: Array) -> Array:
    return (costs + _ROUNDING) - _ROUNDING


def sides_taken(matrix: Array, sides: list[int]) -> Array:
    """Return, for each row, where it holds the first of `sides`, then the second, and so on."""
    return np.hstack([matrix == side for side in sides]).astype(float)


def softmax(logits: Array) -> Array:
    odds: Array = np.exp(logits - logits.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds
