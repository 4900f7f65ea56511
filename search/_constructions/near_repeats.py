"""Binary record codes that repeat a column, which a codebook may not.

The catalogue keeps some as they are, and shortening a code or adding its parity column makes more.
With words to spare, moving one word makes the columns differ. That buys row distance at a column
distance of 1.
"""

from functools import cache, lru_cache, partial

import numpy as np

from codebooks._bounds.rows import shortest_length
from codebooks._generators.algebra import linear
from codebooks._generators.algebra.code import Code
from codebooks._generators.assembly.plan import Block
from codebooks._types import Array
from codebooks.search._catalogue import store
from codebooks.search._catalogue.store import MAX_CLASSES, MOST_REPEATS, Entry

_FEWEST_CLASSES = 5
_MOST_SHORTENINGS = 2

_STEPS = 3


def better_block(n_classes: int, length: int, held: int) -> Block | None:
    """Return a block of exactly `n_classes` words that fits the length and passes `held`."""
    if not _FEWEST_CLASSES <= n_classes <= MAX_CLASSES:
        return None
    dimension = shortest_length(n_classes)
    fitting = [
        (distance - punctured, columns - punctured, entry)
        for entry, columns, distance in _candidates(dimension)
        if (punctured := max(0, columns - length)) <= 1 and distance - punctured > held
    ]
    for distance, columns, entry in sorted(fitting, reverse=True):
        if _capacity(entry, dimension) >= n_classes:
            name = f"linear code from the catalogue ({entry.method}), with nearly equal columns"
            make = partial(_chosen, entry, n_classes, columns)
            return Block(name, columns, n_classes, distance, make)
    return None


def _chosen(entry: Entry, n_classes: int, length: int, rng: np.random.Generator) -> Code:
    """Choose random words, but always the moved one."""
    words = _separated_words(entry, shortest_length(n_classes))
    if length < words.shape[1]:
        # Puncture a column that only the moved word tells from another, if there is one.
        _, kind, copies = np.unique(words[1:], axis=1, return_inverse=True, return_counts=True)
        words = np.delete(words, copies[kind.ravel()].argmax(), axis=1)
    return Code.of_words(words[np.append(0, 1 + rng.permutation(len(words) - 1))[:n_classes]])


@cache
def _candidates(dimension: int) -> list[tuple[Entry, int, int]]:
    """List linear entries, with the length and the even distance that they give this dimension."""
    candidates = []
    for entry in store.shipped(2) + store.shipped(store.REPEATED_COLUMNS):
        spare, parity = entry.kernel - dimension, entry.distance % 2
        if entry.kind == "linear" and 0 <= spare <= _MOST_SHORTENINGS:
            candidates.append((entry, entry.length - spare + parity, entry.distance + parity))
    return candidates


@lru_cache(maxsize=1024)
def _capacity(entry: Entry, dimension: int) -> int:
    return len(_separated_words(entry, dimension))


@lru_cache(maxsize=1)
def _separated_words(entry: Entry, dimension: int) -> Array:
    """Return the words that remain, the moved one first, or none if too many columns repeat."""
    rows = entry.code().basis
    while len(rows) > dimension:
        # Shortening on a column merges each pair of columns that sum to it.
        columns = linear.column_numbers(rows)
        sums = np.bincount((columns[:, None] ^ columns).ravel(), minlength=entry.size)
        rows = linear.subcode(rows, rows[:, sums[columns].argmin()])
    if entry.distance % 2:
        rows = linear.extended(rows)
    columns = linear.column_numbers(rows)
    pairs = np.argwhere(np.triu(columns[:, None] == columns, 1))
    if len(pairs) > MOST_REPEATS or np.bincount(columns).max() > 2 or not columns.all():
        return np.empty((0, len(columns)), dtype=np.uint8)
    words = Code.spanned(rows).words(np.random.default_rng(0).permutation(2**dimension))
    return separate(words, entry.distance + entry.distance % 2, pairs) if len(pairs) else words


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
