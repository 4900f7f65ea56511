"""The few best classes of each sample, from a table of losses that is never held whole."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np

from codebooks._checks.validation import check_count
from codebooks._types import Array

# Some samples, some classes, and the losses of those classes for those samples.
Tile: TypeAlias = tuple[slice, slice, Array]

# For a short list, one pass for each place is quicker than a partition.
_MOST_PICKED = 16
# Where `screen` is quicker than a matrix product. Smaller jobs also spare the import of numba.
_FEWEST_SCREENED = 2**12
_CLASSES_PER_LEADER = 2**7
_MOST_LEADERS = 2**8
_LONGEST_SCREENED = 2**10


def is_worth_screening(n_classes: int, length: int, top: int) -> bool:
    has_many_classes = n_classes >= max(_FEWEST_SCREENED, _CLASSES_PER_LEADER * top)
    return has_many_classes and top <= _MOST_LEADERS and length <= _LONGEST_SCREENED


def check_top(top: object, n_classes: int) -> int:
    count = check_count("top", top)
    if count > n_classes:
        raise ValueError(f"top must be at most the number of classes, {n_classes:,}, not {count:,}")
    return count


def least_in_tiles(tiles: Iterable[Tile], n_samples: int, top: int) -> tuple[Array, Array]:
    """Return each sample's `top` classes of least loss, best first, and their losses.

    The tiles may have any shape, but each sample must meet its classes in rising order. The
    first class then wins a tie. The losses must be finite, and a tile may be overwritten.

    >>> tile = np.array([[3.0, 1.0, 2.0, 1.0]])
    >>> least_in_tiles([(slice(0, 1), slice(0, 4), tile)], 1, 3)[0].tolist()
    [[1, 3, 2]]
    """
    leaders = np.zeros((n_samples, top), dtype=np.intp)
    losses = np.full((n_samples, top), np.inf)
    for samples, classes, tile in tiles:
        _admit(leaders[samples], losses[samples], tile, classes.start)
    return leaders, losses


def _admit(leaders: Array, losses: Array, tile: Array, first_class: int) -> None:
    """Merge a tile's classes into its samples' leaders, in place."""
    top = leaders.shape[1]
    if first_class == 0 and top <= _MOST_PICKED:
        leaders[:], losses[:] = _pick_one_by_one(tile, top)
        return
    # After the first few tiles, most samples find nothing that beats their last leader.
    changed = np.flatnonzero(tile.min(axis=1) < losses[:, -1])
    if not len(changed):
        return
    if top <= _MOST_PICKED:
        places, found = _pick_one_by_one(tile[changed], top)
    else:
        places, found = _challengers(tile[changed], losses[changed, -1], top)
    every_class = np.hstack([leaders[changed], places + first_class])
    every_loss = np.hstack([losses[changed], found])
    order = every_loss.argsort(axis=1, kind="stable")[:, :top]
    leaders[changed] = np.take_along_axis(every_class, order, axis=1)
    losses[changed] = np.take_along_axis(every_loss, order, axis=1)


def _pick_one_by_one(tile: Array, top: int) -> tuple[Array, Array]:
    """Return the places and losses of the `top` least entries, and strike them out."""
    samples, places, found = np.arange(len(tile)), [], []
    for _ in range(top):
        places.append(tile.argmin(axis=1))
        found.append(tile[samples, places[-1]])
        tile[samples, places[-1]] = np.inf
    return np.column_stack(places), np.column_stack(found)


def _challengers(tile: Array, to_beat: Array, top: int) -> tuple[Array, Array]:
    """Return the places and losses of the entries that may lead, padded with infinity."""
    if np.isinf(to_beat).any() and top < tile.shape[1]:
        is_good = tile <= np.partition(tile, top - 1, axis=1)[:, top - 1, None]
    else:
        is_good = tile < to_beat.astype(tile.dtype)[:, None]
    samples, places = np.divmod(np.flatnonzero(is_good), tile.shape[1])
    turns = np.arange(len(samples)) - np.searchsorted(samples, samples)
    shape = len(tile), turns.max() + 1
    padded_places, padded_losses = np.zeros(shape, dtype=np.intp), np.full(shape, np.inf)
    padded_places[samples, turns], padded_losses[samples, turns] = places, tile[samples, places]
    return padded_places, padded_losses


def slices(count: int, step: int) -> Iterator[slice]:
    step = max(1, step)
    return (slice(start, start + step) for start in range(0, count, step))
