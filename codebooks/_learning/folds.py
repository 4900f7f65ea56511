"""Stratified folds that keep the copies of a sample together."""

from typing import Any

import numpy as np

from codebooks._checks.numbers import fingerprints
from codebooks._types import Array

_HELD_OUT_ONE_IN = 3


class Folds:
    """Unlike scikit-learn's, these take classes of any size, and treat a weight as copies."""

    def __init__(self, X: Any, y: Array, weights: Array, seed: int) -> None:
        self._y, self._is_counted = y, weights > 0
        # Samples are numbered class by class, in random order. Copies of one share its number.
        keys = fingerprints(X, len(y), np.random.default_rng(seed))
        order = np.lexsort((keys, y, ~self._is_counted))
        is_new = (np.diff(keys[order]) != 0) | (np.diff(y[order]) != 0)
        self._numbers = np.empty_like(order)
        self._numbers[order] = np.append(0, is_new.cumsum())

    def splits(self, count: int) -> list[tuple[Array, Array]]:
        """Return the rows to train on and to test on, for each fold."""
        folds = self._numbers % count
        return [(np.flatnonzero(folds != f), np.flatnonzero(folds == f)) for f in np.unique(folds)]

    def hold_out(self) -> tuple[Array, Array]:
        """Return one split of the samples that count. No class is only among those held out."""
        seen, unseen = (rows[self._is_counted[rows]] for rows in self.splits(_HELD_OUT_ONE_IN)[0])
        return seen, unseen[np.isin(self._y[unseen], self._y[seen])]

    def copies(self, sample_weight: Array | None) -> Array:
        """Return how many times each sample occurs: at least 1. Only whole weights are copies."""
        if sample_weight is not None and (sample_weight % 1).any():
            sample_weight = self._is_counted
        return np.asarray(np.bincount(self._numbers, sample_weight).clip(1)[self._numbers])
