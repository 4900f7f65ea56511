"""Make a code's repeated columns differ, at the price of some of its words."""

import numpy as np

from codebooks._types import Array

_STEPS = 3


def separate(words: Array, distance: int, pairs: Array) -> Array:
    """Move the first word, so that it differs within each of these disjoint pairs of columns.

    Return it, and then the words that are still far enough from it.
    """
    moved, is_free = words[0].copy(), np.ones(words.shape[1], dtype=bool)
    is_free[pairs] = False
    moved[pairs[:, 1]] ^= 1
    # An even number of flips keeps the distances even, and then fewer are just too small.
    moved[np.flatnonzero(is_free)[: len(pairs) % 2]] ^= 1
    near = words[(words != moved).sum(axis=1) < distance + 2 * _STEPS]
    for _ in range(_STEPS):
        moved[_best_flips(near != moved, distance, is_free)] ^= 1
    return np.vstack([moved, words[(words != moved).sum(axis=1) >= distance]])


def _best_flips(differs: Array, distance: int, is_free: Array) -> Array:
    """Return the two columns whose flip leaves the fewest words too near, or none if none help."""
    spare = differs.sum(axis=1) - distance
    at_risk = differs[(spare >= 0) & (spare < 2)][:, is_free].astype(np.float32)
    in_reach = (~differs[(spare >= -2) & (spare < 0)][:, is_free]).astype(np.float32)
    losses = np.triu(at_risk.T @ at_risk - in_reach.T @ in_reach, 1)
    if losses.min(initial=0) == 0:
        return np.empty(0, dtype=np.int64)
    return np.flatnonzero(is_free)[list(np.unravel_index(losses.argmin(), losses.shape))]
