"""Choose which codewords to keep, and how to permute each block, to spread the columns.

Neither choice can lower the guaranteed row distance. The first k rows of the pool are the
codebook, and a move exchanges two rows within one block. This is tabu search: one or two matrix
products price thousands of exchanges at once. They hold small whole numbers, so they are exact.
"""

from typing import NamedTuple

import numpy as np

from codebooks._types import Array

_MOST_CANDIDATES = 128
_MOST_TERMS = 2**17
_LEAST_WEIGHT = 3
_DECAY_PERIOD = 8
_TENURE = 3
_STRIDE_PRODUCT = 40
_LONGEST_STRIDE = 32


class Score(NamedTuple):
    """The less, the better."""

    product: int  # the largest of two columns, or the goal's if that is larger
    pairs: int  # that have this product, unless it meets the goal
    total: int  # the largest of one column, or the goal's product


class Arrangement:
    """A pool of signs, and for each block its first column, its end and its number of words.

    The columns are first moved `goal` apart, and then as far from a constant column. If
    `groups` numbers each column's group, only two columns of one group need be apart.
    """

    def __init__(
        self,
        pool: Array,
        n_classes: int,
        blocks: Array,
        goal: int,
        rng: np.random.Generator,
        groups: Array | None = None,
    ) -> None:
        self._first_pool, self._k, self._blocks, self._rng = pool, n_classes, blocks, rng
        self._floor = n_classes - 2 * max(1, goal)
        self._pool = np.pad(pool, ((0, 0), (0, 1)), constant_values=1)
        self._order = np.tile(np.arange(len(pool)), (len(blocks), 1))
        self._free_at = np.zeros_like(self._order)
        self._owners = np.repeat(np.arange(len(blocks)), blocks[:, 1] - blocks[:, 0])
        self._gram = _gram(self._pool[:n_classes])
        # Places in the Gram matrix. The pairs with the constant column come last.
        length, pairs = pool.shape[1], self._different_pairs(groups)
        with_constant = length * (length + 1) + np.arange(length if groups is None else 0)
        self._pairs = np.append(pairs, with_constant)
        self._n_pairs = len(pairs)
        self._weights = np.full(len(self._pairs), _LEAST_WEIGHT, dtype=np.float32)
        self._steps = self._minima = 0
        self.score = Score(n_classes + 1, 0, 0)
        self._keep_if_best()

    def _different_pairs(self, groups: Array | None) -> Array:
        """In a linear code many pairs have the same product in every word. One stands for all."""
        is_pair = np.tri(len(self._gram) - 1, len(self._gram), k=-1, dtype=bool)
        is_pair[:, :-1] &= True if groups is None else groups[:, None] == groups
        pairs = np.flatnonzero(is_pair)
        if len(self._blocks) > 1 or self._pool.size > _MOST_TERMS:
            return pairs
        marks = self._rng.integers(2**32, size=(len(self._pool), 1)).astype(float)
        hashes = np.abs(self._pool.T @ (marks * self._pool)).take(pairs)
        return pairs[np.sort(np.unique(hashes, return_index=True)[1])]

    @property
    def signs(self) -> Array:
        """The arrangement with the least score."""
        parts = zip(self._best_order, self._blocks, strict=True)
        return np.hstack([self._first_pool[rows, left:right] for rows, (left, right, _) in parts])

    @property
    def is_done(self) -> bool:
        has_choice = len(self._blocks) > 1 or self._blocks[0, 2] > self._k
        return not has_choice or self.score == (self._floor, 0, self._floor)

    def improve(self, work: int) -> bool:
        """Search for about `work` nanoseconds, and return whether there is no more to do."""
        while work > 0 and not self.is_done:
            work -= self._step()
        return self.is_done

    def _keep_if_best(self) -> None:
        self._products = self._gram.take(self._pairs)
        sizes, totals = abs(self._products[: self._n_pairs]), abs(self._products[self._n_pairs :])
        total, product = (int(part.max(initial=self._floor)) for part in (totals, sizes))
        # A constant column is as bad as a repeated one.
        product = self._k if total == self._k else product
        score = Score(product, int((sizes == product).sum()) * (product > self._floor), total)
        if score < self.score:
            self.score, self._best_order = score, self._order[:, : self._k].copy()

    def _step(self) -> int:
        """Make the cheapest exchange in the block of a column at fault; return the work done."""
        k, rng, width, products = self._k, self._rng, len(self._gram), self._products
        is_spread = self.score.product == self._floor
        worst = self.score.total if is_spread else self.score.product
        # An exchange moves a product by little, so large products take several at a step.
        stride = min(_LONGEST_STRIDE, 1 + (worst - self._floor) // _STRIDE_PRODUCT)
        limits = np.full(len(products), worst - 2 * stride, dtype=np.float32)
        limits[: self._n_pairs * is_spread] = self._floor
        excesses = np.abs(products) - limits
        faults = np.flatnonzero(excesses > 0)

        # The first of a pair may be the constant column, which is in no block.
        ends = divmod(int(self._pairs[faults[rng.integers(len(faults))]]), width)
        block = self._owners[ends[ends[0] == width - 1 or self._steps % 2]]
        left, right, size = self._blocks[block]
        # With one block, exchanging two rows that are both in use changes nothing.
        takes_spare = size > k and (len(self._blocks) == 1 or rng.random() < 0.5)
        shift = 2 if takes_spare else 4
        near = np.flatnonzero(excesses > -shift)
        count = min(_MOST_CANDIDATES, 8 + _MOST_TERMS // len(near))
        rows = self._candidates(block, 0, k, count)
        others = self._candidates(block, k, size, count) if takes_spare else rows

        moved = products[near] + np.array([[0], [-shift], [shift]], dtype=np.float32)
        costs = self._weights[near] * np.maximum(0, np.abs(moved) - limits[near]) ** 2 / 4
        pairs, changes = np.divmod(self._pairs[near], width), costs[1:] - costs[0]
        prices = self._prices(rows, others, slice(left, right), pairs, changes, takes_spare)
        if prices.min() >= 0:
            self._raise_weights(faults if is_spread else faults[faults < self._n_pairs])

        for _ in range(stride):
            row, other = divmod(int(prices.argmin()), len(others))
            self._exchange(block, pair := [rows[row], others[other]])
            for word in pair:
                prices[rows == word] = prices[:, others == word] = np.inf
            if prices.min() >= 0:
                break
        self._keep_if_best()
        terms = len(near) * (len(rows) + len(others)) * (1 if takes_spare else 2)
        pricing = 120_000 + 3 * width**2 + terms + terms * len(others) // 100
        return pricing + stride * (40_000 + width**2)

    def _raise_weights(self, faults: Array) -> None:
        """At a local minimum, the pairs that stay at fault grow dearer."""
        self._minima += 1
        self._weights[faults] += 1
        if self._minima % _DECAY_PERIOD == 0:
            self._weights -= self._weights > _LEAST_WEIGHT

    def _candidates(self, block: int, first: int, last: int, count: int) -> Array:
        """Draw rows that have not moved of late. Their random order breaks ties."""
        rows = first + self._rng.choice(last - first, min(count, last - first), replace=False)
        free = rows[self._free_at[block, rows] <= self._steps]
        return free if len(free) > 1 else rows

    def _prices(
        self,
        rows: Array,
        others: Array,
        columns: slice,
        pairs: tuple[Array, Array],
        changes: Array,
        takes_spare: bool,
    ) -> Array:
        """Return a multiple of what it costs to exchange each of the rows with each of the others.

        A row's term in the product of two columns has a factor inside the block and one outside.
        A spare word reverses the term if it differs inside. A row in use reverses the terms of
        both rows if it differs inside and outside.
        """
        words = np.ascontiguousarray(self._pool[np.append(rows, others)].T)
        inner = np.ones_like(words)
        inner[columns] = words[columns]
        terms, inside = (part[pairs[0]] * part[pairs[1]] for part in (words, inner))
        lowered, raised = changes[:, :, None]
        reversal = (lowered + raised) / 2 + (lowered - raised) / 2 * terms[:, : len(rows)]

        def agreement(factors: Array) -> Array:
            ours, theirs = factors[:, : len(rows)], factors[:, len(rows) :]
            return np.asarray((reversal * ours).T @ theirs.astype(np.float32))

        prices = reversal.sum(axis=0)[:, None] - agreement(inside)
        if not takes_spare:
            prices += agreement(terms) - agreement(terms * inside)
            np.fill_diagonal(prices, np.inf)
        return np.asarray(prices)

    def _exchange(self, block: int, pair: list[int]) -> None:
        left, right, _ = self._blocks[block]
        used = [row for row in pair if row < self._k]
        before = self._pool[used].astype(np.float32)
        self._pool[pair, left:right] = self._pool[pair[::-1], left:right]
        self._order[block, pair] = self._order[block, pair[::-1]]
        after = self._pool[used].astype(np.float32)
        self._gram += np.vstack([after, before]).T @ np.vstack([after, -before])
        self._steps += 1
        self._free_at[block, pair] = self._steps + 1 + self._rng.integers(_TENURE)


def _gram(signs: Array) -> Array:
    gram = np.zeros((signs.shape[1],) * 2, dtype=np.float32)
    for start in range(0, len(signs), 8192):
        rows = signs[start : start + 8192].astype(np.float32)
        gram += rows.T @ rows
    return gram
