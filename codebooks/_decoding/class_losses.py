"""From the learners' scores to each class's loss (Allwein, Schapire and Singer, 2000).

A sample has a cost for every side of every column, and a class's loss adds up those of the sides
that it takes. That is a matrix product, made for a few samples at a time. Large jobs that need only
the best classes go to `screen`, and close calls at extreme scores to `extremes`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from codebooks._decoding.extremes import close_calls, extreme_samples
from codebooks._decoding.losses import LOSSES, PER_NAT, SUREST, centred, check_loss, side_costs
from codebooks._decoding.ranking import least_of, slices
from codebooks._decoding.scores import LARGEST, Scores
from codebooks._runtime.jit import repays_numba
from codebooks._types import Array, Kind

TILE = 2**17
# Above this, looking a q-ary entry up is quicker than multiplying by all the other symbols' zeros.
MOST_MULTIPLIED_SYMBOLS = 16
_BLOCK = 2**21
_FEWEST_ROWS = 32
# Adding and subtracting this rounds to a multiple of 2**-41. Sums of those are exact in any
# order, so a tie stays a tie whatever the batch or the BLAS.
_ROUNDING = 2.0**11
# The least samples x classes x top that is screened, and the least that repays loading numba.
_SCREENED_WORK, _IMPORTING_WORK = 2**18, 2**23
_LONGEST_SCREENED = 2**10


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
        is_product = self._has_weights and LOSSES[self.loss].slope is not None
        for rows, table in self._tables(by_weights=relative and is_product):
            losses[rows] = table
        if relative:
            for sample, classes, excess in self._close_calls(1):
                losses[sample] = np.maximum(losses[sample] - losses[sample].min(), excess[-1])
                losses[sample, classes] = excess
        elif self.kind != "q-ary" and self.scores.largest > LOSSES[self.loss].limit:
            is_capped = losses.max(axis=1) > LARGEST / 2 / self.matrix.shape[1]
            for sample in np.flatnonzero(is_capped).tolist():
                losses[sample] = self._uncapped_losses(sample)
        return losses

    def best(self, top: int) -> tuple[Array, Array]:
        """Return each sample's `top` rows of least loss, and their losses less some constant.

        The best comes first, and the first row wins a tie.
        """
        if self._is_worth_screening(top):
            leaders, losses = self._screened(top)
        else:
            shape = len(self.scores.values), top
            leaders, losses = np.empty(shape, dtype=np.intp), np.empty(shape)
            for rows, table in self._tables(self._has_weights):
                leaders[rows], losses[rows] = least_of(table, top)
        for sample, classes, excess in self._close_calls(top):
            leaders[sample], losses[sample] = classes[:top], excess[:top]
        return leaders, losses

    def margin(self) -> Array:
        """Return the second least loss less the least, for each sample."""
        margins: Array = np.diff(self.best(2)[1])[:, 0]
        return margins

    @cached_property
    def _sides(self) -> list[int]:
        if self.kind == "q-ary":
            return list(range(int(self.matrix.max()) + 1))
        return [-1, 0, 1] if self.kind == "ternary" and not self.weighted else [-1, 1]

    @property
    def _has_weights(self) -> bool:
        """Whether one weight for each column ranks the classes, which halves the work."""
        # The exponential loss of a wrong side can be so large that a difference hides the rest.
        return self.kind == "binary" and self.loss != "exponential"

    def _tables(self, by_weights: bool) -> Iterator[tuple[slice, Array]]:
        """Yield some samples at a time, and their losses for every class."""
        (n_classes, length), sides = self.matrix.shape, self._sides
        is_looked_up = len(sides) > MOST_MULTIPLIED_SYMBOLS
        width = length if by_weights else length * len(sides)
        blocks = list(slices(n_classes, _BLOCK // (length if is_looked_up else width)))
        step = 4 * _BLOCK // max(n_classes, width)
        if len(blocks) == 1:  # otherwise each batch converts the whole codebook again
            step = min(step, max(_FEWEST_ROWS, TILE // max(n_classes, width)))
        taken = None
        for rows in slices(len(self.scores.values), step):
            costs = _exact_weights(self._weights(rows)) if by_weights else self.costs(rows)
            table = np.empty((len(costs), n_classes))
            for classes in blocks:
                block = self.matrix[classes]
                if is_looked_up:
                    table[:, classes] = _looked_up(costs, block)
                    continue
                if taken is None or len(blocks) > 1:
                    taken = block.astype(float) if by_weights else sides_taken(block, sides)
                np.matmul(costs.reshape(len(costs), -1), taken.T, out=table[:, classes])
            yield rows, self._scaled(table, by_weights)

    def _scaled(self, sums: Array, by_weights: bool) -> Array:
        # The slope comes last, so that its rounding cannot break a tie between whole numbers.
        if by_weights and (slope := LOSSES[self.loss].slope):
            sums *= -slope
        if self.weighted and self.kind != "ternary":
            sums /= self.matrix.shape[1]
        elif self.weighted:
            sums /= np.maximum(self._voters, 1)
            # A class that every learner leaves out has no evidence for or against it.
            sums[:, self._voters == 0] = LOSSES[self.loss].of(np.zeros(1))
        return sums

    @cached_property
    def _voters(self) -> Array:
        return np.asarray(np.count_nonzero(self.matrix, axis=1))

    def _is_worth_screening(self, top: int) -> bool:
        n_classes, length = self.matrix.shape
        if self.loss == "exponential" or (self.weighted and self.kind == "ternary"):
            return False
        if top**2 > 4 * n_classes or length > _LONGEST_SCREENED:
            return False
        # With few classes for each symbol, the costs themselves are most of the work.
        if not self._has_weights and n_classes < 4 * len(self._sides):
            return False
        work: int = (len(self.scores.values) + _FEWEST_ROWS) * n_classes * top
        return work >= _SCREENED_WORK and repays_numba(work, _IMPORTING_WORK)

    def _screened(self, top: int) -> tuple[Array, Array]:
        from codebooks._decoding.screen import screen

        n_samples = len(self.scores.values)
        if self._has_weights:
            leaders, sums = screen(self._weights, n_samples, self.matrix, 0, top)
        else:
            symbols = self.matrix + np.int16(1) if self.kind == "ternary" else self.matrix
            leaders, sums = screen(self.costs, n_samples, symbols, len(self._sides), top)
        return leaders, self._scaled(sums, self._has_weights)

    def _margins(self, rows: slice) -> Array:
        chunk = self.scores.rows(rows)
        if self.scores.reading == "probability":
            return LOSSES[self.loss].link(chunk)
        return centred(chunk) if self.scores.reading == "bit" else chunk

    def _weights(self, rows: slice) -> Array:
        """Return half of what a +1 costs more than a -1, but for the loss's slope if it has one."""
        if LOSSES[self.loss].slope:
            return -self._margins(rows)
        costs = self.costs(rows)
        halves: Array = (costs[:, 1] - costs[:, 0]) / 2
        return halves

    def costs(self, rows: slice) -> Array:
        """Return what each side of each column would cost, as (samples, sides, length)."""
        if self.kind != "q-ary":
            costs = side_costs(self._margins(rows), self.loss, self._sides)
            np.minimum(costs, LARGEST, out=costs)
        elif self.scores.reading == "symbol" or self.loss == "hamming":
            costs = self.scores.hard(rows)[:, None] != np.array(self._sides)[:, None]
        else:
            chunk = self.scores.rows(rows)
            chances = softmax(chunk) if self.scores.reading == "margin" else chunk
            chances = chances[:, :, : len(self._sides)].transpose(0, 2, 1)
            if self.loss == "linear":
                costs = 1 - chances
            else:
                costs = np.log(np.maximum(chances, np.exp(-SUREST))) * -PER_NAT
        rounded: Array = costs + _ROUNDING
        rounded -= _ROUNDING
        return rounded

    def _close_calls(self, top: int) -> Iterator[tuple[int, Array, Array]]:
        """Yield the samples that floats may have ranked wrongly, as `close_calls` does."""
        samples = extreme_samples(self.scores, self.kind, self.loss)
        if not len(samples):
            return
        scores = self.scores.of(samples)
        for rows, table in replace(self, scores=scores)._tables(by_weights=False):
            rule = self.matrix, self.loss, self.weighted
            for at, classes, excess in close_calls(table, scores.rows(rows), *rule, top):
                yield samples[rows][at], classes, excess

    def _uncapped_losses(self, sample: int) -> Array:
        """Return one sample's losses, infinite where they pass the largest float."""
        costs = side_costs(self.scores.rows(np.array([sample]))[0], self.loss, [-1, 0, 1])
        if self.weighted:
            costs[1] = 0
        with np.errstate(over="ignore"):
            sums = costs[self.matrix + 1, np.arange(self.matrix.shape[1])].sum(axis=1)
        totals: Array = self._scaled(sums[None], by_weights=False)[0]
        return totals


def _exact_weights(weights: Array) -> Array:
    """Round each sample's weights until their sums are exact, as `screen` does."""
    exponents = np.frexp(np.abs(weights.T, order="C").max(axis=0))[1][:, None]
    shift = np.ldexp(1.5, exponents + weights.shape[1].bit_length())
    weights += shift
    weights -= shift
    return weights


def _looked_up(costs: Array, words: Array) -> Array:
    # With samples last, one look-up copies a symbol's costs for the whole batch.
    tables = np.ascontiguousarray(costs.T)
    sums = np.zeros((len(words), len(costs)))
    for table, column in zip(tables, words.T, strict=True):
        sums += table.take(column, axis=0)
    return sums.T


def sides_taken(matrix: Array, sides: list[int]) -> Array:
    """Return, for each row, where it holds the first of `sides`, then the second, and so on."""
    return np.hstack([matrix == side for side in sides]).astype(float)


def softmax(logits: Array) -> Array:
    odds: Array = np.exp(logits - logits.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds
