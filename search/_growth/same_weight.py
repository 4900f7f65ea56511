"""Keep a codebook's weight in `extend`, and warn where it is lost."""

import warnings
from dataclasses import replace

import numpy as np

from codebooks._codebook.codebook import Codebook
from codebooks._codebook.space import Space
from codebooks._distance import pairs
from codebooks._distance.packed import Packed
from codebooks._distance.pairs import least_distance
from codebooks._types import Array
from codebooks.search._constrained import power_sums, weight as constant_weight
from codebooks.search._constrained.choosing import pool_size
from codebooks.search._constrained.parents import LARGEST_POWER_SUM_DISTANCE, catalogued
from codebooks.search._engines.packing import code, live_search
from codebooks.search._engines.run import Budget, Run
from codebooks.search._engines.starts import mend_columns
from codebooks.search._growth.new_rows import new_rows


def starts(book: Codebook, run: Run) -> list[Array]:
    """Return the book with its new columns and rows, made in each of a few ways."""
    space, budget = run.space, run.budget
    signs, added = _widened(book.matrix, run), space.n_classes - book.n_classes
    if not added:
        return [signs]
    # A heavy code is the complement of a light one.
    sign = 1 if signs[0].sum() <= 0 else -1
    found = [sign * (2 * _filled(signs == sign, added, budget).astype(np.int8) - 1)]
    is_pure = least_distance(found[0], "binary") >= least_distance(signs, "binary")
    if space.balanced or not is_pure:
        found.append(np.vstack([signs, new_rows(signs, space, budget)]))
    for entries in found:
        mend_columns(entries, budget.rng, book.n_classes)
    return found


def _widened(old: Array, run: Run) -> Array:
    """Give the old rows, in the new columns, the ones that they lack."""
    columns, lacks = run.length - old.shape[1], run.space.weight - (old > 0).sum(axis=1)
    tail = run.budget.rng.permuted(np.arange(columns) < lacks[:, None], axis=1)
    # Distances add across blocks, so a tail that is a good code itself is a good start.
    if lacks.min() == lacks.max() > 0 and (space := Space(len(old), weight=lacks[0])).allows(
        columns
    ):
        inner = Run(space, columns, replace(run.budget, progress=None))
        constant_weight.maximise_rows(inner)
        tail = tail if inner.best is None else inner.best.entries > 0
    return np.hstack([old, 2 * tail.astype(np.int8) - 1])


def _filled(bits: Array, count: int, budget: Budget) -> Array:
    """Add words at the rows' own distance while there are any, and then at smaller ones."""
    size = len(bits) + count
    distance = max(2, least_distance(2 * bits.astype(np.int8) - 1, "binary"))
    while len(bits) < size:
        spare = _spare_words(bits, distance, size - len(bits), budget)
        bits, distance = np.vstack([bits, _lightest(spare, bits, size - len(bits))]), distance - 2
    return bits


def _spare_words(bits: Array, distance: int, wanted: int, budget: Budget) -> Array:
    """Find words so far from the rows and each other, first in the codes that `design` cuts."""
    shape, rng = code.Shape(bits.shape[1], distance, int(bits[0].sum())), budget.rng
    found = [bits[:0]]
    if parent := catalogued(*shape):
        found.append(_far_from(parent.words, bits, distance))
    if len(found[-1]) < wanted and distance <= LARGEST_POWER_SUM_DISTANCE:
        words = power_sums.words(*shape, wanted, 2 * pool_size(len(bits) + wanted), rng)
        found.append(_far_from(words, bits, distance))
    if max(map(len, found)) < wanted and live_search.fits(shape) and budget.has_time():
        masks = bits @ (1 << np.arange(shape.length))
        found.append(
            code.unpacked(code.completion(shape, masks, budget.work(200), rng), shape.length)
        )
    return rng.permutation(max(found, key=len))


def _far_from(words: Array, bits: Array, distance: int) -> Array:
    if not len(words):
        return words
    rows, candidates = (Packed.of(2 * b.astype(np.int8) - 1, "binary") for b in (bits, words))
    return np.asarray(words[pairs.nearest(rows, candidates)[1] >= distance])


def _lightest(words: Array, bits: Array, count: int) -> Array:
    """Choose words, a few at a time, whose ones fall in the emptiest columns."""
    loads, chosen, step = bits.sum(axis=0), [words[:0]], 1 + count // 256
    for first in range(0, min(count, len(words)), step):
        order = np.argsort(words @ loads, kind="stable")[: min(step, count - first)]
        chosen.append(words[order])
        loads, words = loads + chosen[-1].sum(axis=0), np.delete(words, order, axis=0)
    return np.vstack(chosen)


def warn_of_losses(book: Codebook, grown: Codebook) -> None:
    """Warn if a panel, whose rows have one small weight, has lost that weight or some distance."""
    if book.kind != "binary":
        return
    before, after = (set((each.matrix > 0).sum(axis=1).tolist()) for each in (book, grown))
    if len(before) > 1 or not 1 < min(before) < book.length // 2:
        return
    distance = grown.provenance["row_distance"]
    if len(after) > 1:
        message = (
            f"every old row has {min(before)} ones, but the rows now have {min(after)} to "
            f"{max(after)}: pass weight=True to keep one weight, or weight=False to allow this"
        )
    elif distance < (old_distance := least_distance(book.matrix, book.kind)):
        message = (
            f"the row distance fell from {old_distance} to {distance}, as no room was found for "
            "the new rows: design them together with the others, or use more columns"
        )
    else:
        return
    warnings.warn(message, stacklevel=3)
