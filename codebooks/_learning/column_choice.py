"""Choose the columns that keep the most accuracy, from their learners' scores.

Columns are dropped one by one: each time, the one whose loss raises the cross-entropy of decoding
least. The cross-entropy is taken between a sample's class and its few nearest rivals.
"""

import math
from dataclasses import replace

import numpy as np

from codebooks._codebook.codebook import Codebook
from codebooks._codebook.measures import distance_matrix
from codebooks._decoding.class_losses import Decoding
from codebooks._decoding.scores import Scores
from codebooks._types import Array

_RIVALS = 8
_MOST_SAMPLES, _MOST_COSTS = 2**12, 2**23
# The rivals and the temperature are found again when this share of the columns is left.
_ROUND = 0.7
# A long code drops this share of its columns at once.
_AT_ONCE = 1 / 32
_SUREST = 30.0
_TINY, _HUGE = 1e-6, 1e20


def best_columns(
    book: Codebook, scores: Scores, rows: Array, count: int, weights: Array | None = None
) -> Array:
    """Return the numbers of the best `count` columns, in rising order.

    `rows` holds each sample's true row. The columns keep apart all rows that the codebook does.
    """
    order, shortest = column_order(book, scores, rows, weights, stop=count)
    if shortest > count:
        raise ValueError(
            f"{count:,} columns are too few: with fewer than {shortest:,} of those that the "
            "scores favour, two classes would share a codeword"
        )
    return np.sort(order[:count])


def column_order(
    book: Codebook, scores: Scores, rows: Array, weights: Array | None = None, stop: int = 1
) -> tuple[Array, int]:
    """Return the columns, best first, and how many of the first ones keep the rows apart.

    The first `stop` columns are left in no particular order.
    """
    weights = np.ones(len(rows)) if weights is None else weights
    width = book.length * max(_RIVALS, book.alphabet)
    picked = np.random.default_rng(0).permutation(np.flatnonzero(weights))
    picked = picked[: min(_MOST_SAMPLES, max(_RIVALS, _MOST_COSTS // width))]
    scores, rows, weights = near_one(book, scores.of(picked)), rows[picked], weights[picked]
    weights = (weights / weights.max()).astype(np.float32)

    kept, dropped, guard = np.arange(book.length), list[int](), _Separation(book)
    shortest = book.length
    costs = Decoding(book.matrix, book.kind, scores, "logistic").costs(slice(None))
    costs = costs.clip(-_HUGE, _HUGE).astype(np.float32)
    while len(kept) > stop:
        leads = _leads(book, scores, costs, rows, kept)
        totals = leads.sum(axis=2)
        factors = np.exp(leads.clip(-_SUREST, _SUREST, out=leads), out=leads)
        is_left = np.ones(len(kept), dtype=bool)
        while is_left.sum() > max(stop, math.floor(_ROUND * len(kept))):
            odds = np.exp(-totals.clip(-_SUREST, _SUREST))
            entropies = weights @ np.log1p(odds[:, None] @ factors)[:, 0]
            due = min(math.ceil(_AT_ONCE * is_left.sum()), is_left.sum() - stop)
            candidates = [at for at in entropies.argsort(kind="stable") if is_left[at]]
            is_apart = shortest == book.length - len(dropped)
            chosen = guard.drop(kept, candidates, due) if is_apart else []
            shortest -= len(chosen)
            for at in chosen or candidates[:due]:
                is_left[at] = False
                totals -= np.log(factors[:, :, at])
                dropped.append(kept[at])
        kept = kept[is_left]
    return np.array([*kept, *reversed(dropped)]), shortest


def near_one(book: Codebook, scores: Scores) -> Scores:
    """Bring margins near 1 where their unit hardly matters: in a binary code, or if tiny."""
    if scores.reading != "margin" or (book.kind != "binary" and scores.largest > _TINY):
        return scores
    values = scores.rows(slice(None))
    with np.errstate(over="ignore"):
        values = np.ldexp(values, -np.frexp(np.median(np.abs(values)))[1]).clip(-_HUGE, _HUGE)
    return replace(scores, values=values, largest=float(np.abs(values).max()))


def side_numbers(book: Codebook) -> Array:
    """Return each entry's place among the sides of `Decoding.costs`."""
    if book.kind == "q-ary":
        return book.matrix
    return book.matrix + 1 if book.kind == "ternary" else (book.matrix + 1) // 2


def _leads(book: Codebook, scores: Scores, costs: Array, rows: Array, kept: Array) -> Array:
    """Return by how many nats each column favours a sample's class over each of its rivals."""
    scores = replace(scores, values=scores.values.take(kept, axis=1))
    nearest = Decoding(book.matrix.take(kept, axis=1), book.kind, scores, "logistic")
    leaders = nearest.best(min(_RIVALS + 1, book.n_classes))[0]
    own_last = np.argsort(leaders == rows[:, None], axis=1, kind="stable")
    rivals = np.take_along_axis(leaders, own_last[:, :-1], axis=1)

    costs, sides = costs.take(kept, axis=2), side_numbers(book).take(kept, axis=1)
    own, theirs = sides[rows, None], sides[rivals]
    if book.kind == "binary":  # several times quicker than looking the costs up
        leads: Array = (theirs - own) * np.diff(costs, axis=1)
    else:
        leads = np.take_along_axis(costs, theirs, axis=1) - np.take_along_axis(costs, own, axis=1)
    leads *= _sharpness(leads.sum(axis=2))
    return leads


def _sharpness(totals: Array) -> np.float32:
    """Return the factor on the leads that gives the least cross-entropy."""
    unit = np.median(np.abs(totals)) or 1
    factors = (2 ** np.arange(-1, 5, 0.5) / unit).astype(np.float32)
    odds = np.exp((-factors[:, None, None] * totals).clip(-_SUREST, _SUREST))
    return np.float32(factors[np.log1p(odds.sum(axis=2)).sum(axis=1).argmin()])


class _Separation:
    """Which rows the remaining columns keep apart."""

    def __init__(self, book: Codebook) -> None:
        self._book, self._needed = book, set[int]()
        if book.kind == "ternary":  # only opposed signs separate, so rows may differ in vain
            self._distances = distance_matrix(book)
        else:
            self._salts = np.random.default_rng(0).integers(2**63, size=book.length)
            self._hashes = np.einsum("ij,j->i", book.matrix, self._salts)
            self._n_distinct = len(np.unique(self._hashes))

    def drop(self, columns: Array, candidates: list[int], count: int) -> list[int]:
        """Drop the first `count` candidates among `columns` that no two rows depend on."""
        chosen = []
        for at in candidates:
            if columns[at] not in self._needed and self._try_to_drop(columns[at]):
                chosen.append(at)
            else:
                self._needed.add(columns[at])
            if len(chosen) == count:
                break
        return chosen

    def _try_to_drop(self, column: int) -> bool:
        entries = self._book.matrix[:, column]
        if self._book.kind == "ternary":
            pairs = np.ix_(entries > 0, entries < 0)
            if (self._distances[pairs] == 1).any():
                return False
            self._distances[pairs] -= 1
            self._distances.T[pairs] -= 1
            return True
        hashes = self._hashes - entries * self._salts[column]
        if np.count_nonzero(np.diff(np.sort(hashes))) + 1 < self._n_distinct:
            return False
        self._hashes = hashes
        return True
