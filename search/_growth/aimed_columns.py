"""New columns for the pairs of classes that are confused.

As in ECOC-ONE (Pujol, Escalera and Radeva, 2008), columns are added one at a time, and each is
aimed at the pairs that still need it most. One column serves many pairs: it is a maximum cut of
the graph of confusions.
"""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from codebooks._codebook.codebook import Codebook
from codebooks._codebook.space import Space
from codebooks._distance.columns import problem_key, transposed
from codebooks._distance.packed import Packed, separates
from codebooks._distance.pairs import least_distance
from codebooks._generators.assembly.fresh_columns import make_trainable
from codebooks._types import Array
from codebooks.search._likeness.symbols import LEFT_OUT, as_entries, key_of, unseen_variant
from codebooks.search._likeness.tables import KeepGoing, OutOfTimeError, read_similarity, row_blocks
from codebooks.search._run import Run

# A column that separates a pair leaves this share of the pair's need.
_LEFT = np.float32(0.7)
# A class's near codewords share this much of the greatest need, so they only break ties.
_TIE_BREAK = 1e-3
# A ternary column holds few classes, so that even a linear learner can fit it. A class joins only
# if one of its pairs has this share of the greatest need.
_MOST_MEMBERS, _WORTH_JOINING = 4, 0.6
_MOST_STARTS, _MOST_SWEEPS = 32, 20
_MILLISECONDS, _WORK_PER_CLASS = 600, 25_000


def aimed_columns(book: Codebook, similarity: Any, run: Run) -> Array:
    """Return the book's entries, with new columns up to the run's length."""
    space = replace(run.space, alphabet=min(run.space.alphabet, book.n_classes))
    entries = np.pad(book.matrix, ((0, 0), (0, run.length - book.length)))
    with suppress(OutOfTimeError):
        _aim(entries, book, similarity, space, run)
    # This draws the columns that repeat, or that there was no time for. The old ones all stay.
    make_trainable(entries, space, run.budget.rng)
    entries[:, : book.length] = book.matrix
    return entries


def _aim(entries: Array, book: Codebook, similarity: Any, space: Space, run: Run) -> None:
    k, rng, keep_going = book.n_classes, run.budget.rng, partial(run.report, "aiming new columns")
    needs = read_similarity(similarity, k, book.classes if book.is_labelled else None, keep_going)
    seen = {problem_key(column, book.kind) for column in transposed(book.matrix)}
    affordable = run.budget.work(_MILLISECONDS) / (_WORK_PER_CLASS * k * (run.length - book.length))
    starts = int(np.clip(affordable, 1, max(1, _MOST_STARTS * run.budget.effort)))
    for index in range(book.length, run.length):
        nearest, room = least_distance(entries[:, :index], book.kind, run.budget.n_jobs), space
        weights = _weights(needs, Packed.of(entries[:, :index], book.kind), nearest, keep_going)
        if space.support and not space.balanced and nearest:
            room = replace(space, support=min(space.support, _MOST_MEMBERS))
        cuts = [_cut(weights, room, rng, keep_going) for _ in range(starts) if keep_going(0)]
        if not cuts:
            return
        symbols = max(cuts, key=lambda cut: (key_of(cut[1], room) not in seen, cut[0]))[1]
        if key_of(symbols, room) in seen:
            # The classes with the least need are the cheapest to move.
            costs = np.arange(room.alphabet + bool(room.support)) != symbols[:, None]
            symbols = unseen_variant(symbols, costs * weights.max(axis=1)[:, None], seen, room, rng)
        seen.add(key_of(symbols, room))
        entries[:, index] = column = as_entries(symbols, room)
        for rows in row_blocks(k, k, keep_going):
            needs[rows] *= np.where(separates(column[rows, None], column, space.kind), _LEFT, 1)


def _weights(needs: Array, words: Packed, nearest: int, keep_going: KeepGoing) -> Array:
    """Weigh pairs with one codeword first, then by need, and last by their codewords' nearness."""
    k, weights = len(needs), np.empty_like(needs)
    needs /= needs.max() or 1
    for rows in row_blocks(k, k, keep_going):
        distances = words.distances(replace(words, words=words.words[:, :, rows]))
        nearness = np.ldexp(np.float32(_TIE_BREAK / k), (nearest - distances).clip(-30, 0))
        weights[rows] = np.where(distances, needs[rows] + nearness, 2 * k)
    np.fill_diagonal(weights, 0)
    return weights


def _cut(
    weights: Array, space: Space, rng: np.random.Generator, keep_going: KeepGoing
) -> tuple[float, Array]:
    """Return the weight that a good column separates, and its symbols."""
    if space.support is None:
        return _maximum_cut(weights, space, rng, keep_going)
    # The heaviest pairs join first, in an order that varies a little from start to start.
    heaviest = weights.max(axis=1)
    order = np.argsort(-heaviest * rng.uniform(0.7, 1, len(weights)), kind="stable")
    order = order if space.balanced else order[heaviest[order] >= _WORTH_JOINING * heaviest.max()]
    pairs = np.column_stack([order, weights.argmax(axis=1)[order]])
    members = list(dict.fromkeys(pairs.ravel().tolist()))[: space.support]
    symbols = np.full(len(weights), LEFT_OUT)
    separated, symbols[members] = _maximum_cut(weights[members][:, members], space, rng, keep_going)
    return separated, symbols


def _maximum_cut(
    weights: Array, space: Space, rng: np.random.Generator, keep_going: KeepGoing
) -> tuple[float, Array]:
    """From even groups, move each class to the group that it is least tied to, while that gains."""
    rows, symbols = np.arange(len(weights)), rng.permutation(len(weights)) % space.alphabet
    ties = np.zeros((space.alphabet, len(weights)))
    for row in rows:
        ties[symbols[row]] += weights[row]
    for sweep in range(_MOST_SWEEPS):
        before, restless = symbols.copy(), np.flatnonzero(ties.min(axis=0) < ties[symbols, rows])
        for row in rng.permutation(restless).tolist():
            old, new = int(symbols[row]), int(ties[:, row].argmin())
            gain, moves = ties[old, row] - ties[new, row], [(row, old, new)]
            if space.balanced:
                # Each move alone would end the pair's own separation, which a swap keeps.
                gains = np.where(symbols == new, ties[new] - ties[old] + 2 * weights[row], -np.inf)
                gain, moves = gain + gains.max(), [*moves, (int(gains.argmax()), new, old)]
            if old == new or gain <= 1e-12:
                continue
            for moved, source, target in moves:
                symbols[moved] = target
                ties[source] -= weights[moved]
                ties[target] += weights[moved]
        if np.array_equal(symbols, before) or not keep_going(sweep / _MOST_SWEEPS):
            break
    return float(ties.sum() - ties[symbols, rows].sum()), symbols
