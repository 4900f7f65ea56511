"""Keep a codebook's weight in `extend`."""

import math

import numpy as np

from codebooks._codebook.codebook import Codebook
from codebooks._codebook.space import Space
from codebooks._distance import pairs
from codebooks._distance.packed import Packed
from codebooks._distance.pairs import least_distance
from codebooks._types import Array
from codebooks.search._constructions import power_sums
from codebooks.search._constructions.choosing import pool_size
from codebooks.search._constructions.weight_codes import catalogued_words
from codebooks.search._engines.starts import mend_columns
from codebooks.search._growth.new_rows import new_rows
from codebooks.search._request import Request
from codebooks.search._run import Run
from codebooks.search._selection.independent_sets import Annealing, IndependentSet

# Spare words are sought among so many, unless those are a tiny share of all the words.
_CANDIDATES, _MOST_WORDS = 2**20, 2**26


def starts(book: Codebook, run: Run) -> list[Array]:
    """Return the book with its new columns and rows, made in each of a few ways."""
    space, budget = run.space, run.budget
    signs, added = _widened(book.matrix, run), space.n_classes - book.n_classes
    if not added:
        return [signs]
    # A heavy code is the complement of a light one.
    sign = 1 if signs[0].sum() <= 0 else -1
    found = [sign * (2 * _filled(signs == sign, added, run).astype(np.int8) - 1)]
    is_pure = least_distance(found[0], "binary") >= least_distance(signs, "binary")
    if space.balanced or not is_pure:
        found.append(np.vstack([signs, new_rows(signs, run)]))
    for entries in found:
        mend_columns(entries, budget.rng, book.n_classes)
    return found


def _widened(old: Array, run: Run) -> Array:
    """Give the old rows, in the new columns, the ones that they lack."""
    columns, lacks = run.length - old.shape[1], run.space.weight - (old > 0).sum(axis=1)
    tail = run.budget.rng.permuted(np.arange(columns) < lacks[:, None], axis=1)
    # Distances add across blocks, so a tail that is a good code itself is a good start.
    space = Space(len(old), weight=int(lacks[0]))
    if lacks.min() == lacks.max() > 0 and space.allows(columns):
        inner = run.part(Request(space, columns))
        inner.raise_rows()
        tail = tail if inner.best is None else inner.best.entries > 0
    return np.hstack([old, 2 * tail.astype(np.int8) - 1])


def _filled(bits: Array, count: int, run: Run) -> Array:
    """Add words at the rows' own distance while there are any, and then at smaller ones."""
    size = len(bits) + count
    distance = max(2, least_distance(2 * bits.astype(np.int8) - 1, "binary"))
    while len(bits) < size:
        spare = _spare_words(bits, distance, size - len(bits), run)
        bits, distance = np.vstack([bits, _lightest(spare, bits, size - len(bits))]), distance - 2
    return bits


def _spare_words(bits: Array, distance: int, wanted: int, run: Run) -> Array:
    """Find words so far from the rows and each other, first in the codes that `design` cuts."""
    shape, rng = (bits.shape[1], distance, int(bits[0].sum())), run.budget.rng
    found = [_far_from(catalogued_words(*shape), bits, distance)]
    if len(found[-1]) < wanted and distance <= power_sums.LARGEST_DISTANCE:
        words = power_sums.words(*shape, wanted, 2 * pool_size(len(bits) + wanted), run)
        found.append(_far_from(words, bits, distance))
    is_affordable = math.comb(shape[0], shape[2]) <= _MOST_WORDS and run.budget.has_time()
    if max(map(len, found)) < wanted and is_affordable:
        found.append(_packed_words(bits, distance, wanted, run))
    return rng.permutation(max(found, key=len))


def _packed_words(bits: Array, distance: int, wanted: int, run: Run) -> Array:
    """Choose as `select` does, among the words that are far enough from the rows."""
    length, rng = bits.shape[1], run.budget.rng
    subsets = power_sums.random_subsets(length, int(bits[0].sum()), _CANDIDATES, rng)
    words = _far_from(power_sums.as_bits(subsets, length), bits, distance)
    if len(words) < 2:
        return words
    graph = IndependentSet(Packed.of(words, "binary"), words, distance, rng)
    annealing = Annealing(
        graph, wanted, run.budget.work(200), lambda _, done: run.report("seeking spare words", done)
    )
    annealing.start_from([(np.lexsort(words.T), 0)])
    annealing.improve()
    return np.asarray(words[annealing.best])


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
