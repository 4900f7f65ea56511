"""Find words far from a codebook's rows, looking first in the code that it was cut from."""

import numpy as np

from codebooks._codebook.space import Space
from codebooks._distance import pairs
from codebooks._distance.packed import Packed
from codebooks._generators.algebra.fields import field, prime_power
from codebooks._types import Array
from codebooks.search._run import Run

_STAGE = "choosing new rows"
_CANDIDATES = 4096
_MOST_CHOSEN_LATE = 1024
_MOST_ENTRIES = 2**22
_MAX_COMPLETED_LENGTH = 1024
_STARTS = 64
_ITERATIONS = 400
_MULTIPLICATIONS = 2**31
_UNIT = 2**16

_OPPOSED_CANDIDATES = 256
_ROUNDS = 8
# Each step of distance divides by this the harm of bringing a pair nearer.
_STEEPNESS = 4.0
_FORBIDDEN = 1e9


def new_rows(old: Array, run: Run) -> Array:
    """Return the rows that the space lacks, each the farthest candidate from the rows before it."""
    space, budget = run.space, run.budget
    rows, kind, length = old, space.kind, old.shape[1]
    planes = (space.alphabet - 1).bit_length()
    # A word with its complement leaves every column as even as it was.
    is_paired = space.balanced and kind == "binary" and space.weight in (None, length / 2)
    while (missing := space.n_classes - len(rows)) > 0:
        has_time = run.report(_STAGE, 1 - missing / (space.n_classes - len(old)))
        affordable = min(int(_CANDIDATES * budget.effort), _MOST_ENTRIES // length)
        size = max(4 * missing, affordable, 64) if has_time else missing + 64
        candidates = _candidates(space, rows, size, budget.rng)
        code, known = Packed.of(candidates, kind, planes), Packed.of(rows, kind, planes)
        gaps = pairs.nearest(known, code, budget.n_jobs)[1]
        if is_paired:
            gaps = np.minimum(gaps, pairs.nearest(known, Packed.of(-candidates, kind))[1])
        if not has_time and missing > _MOST_CHOSEN_LATE:
            # The farthest from the rows are taken at once, however near they are to each other.
            different = np.unique(code.words, return_index=True, axis=2)[1]
            best = different[np.argsort(-gaps[different], kind="stable")[:missing]]
            rows = np.vstack([rows, candidates[best[: max(1, np.count_nonzero(gaps[best]))]]])
            continue
        # Fresh candidates may do better, so each batch stops when its distance begins to fall.
        chosen: list[Array] = []
        first = gaps.max()
        while len(chosen) < missing and (gaps.max() == first or len(chosen) < missing // 16):
            word, distances = candidates[gaps.argmax()], code.distances_from(int(gaps.argmax()))
            chosen += [word, -word] if is_paired else [word]
            np.minimum(gaps, distances, out=gaps)
            if is_paired:
                np.minimum(gaps, length - distances, out=gaps)
            if has_time and not budget.has_time():
                break
        rows = np.vstack([rows, chosen[:missing]])
    return rows[len(old) :]


def _candidates(space: Space, rows: Array, size: int, rng: np.random.Generator) -> Array:
    a, b, c = rows[rng.integers(len(rows), size=(3, size))]
    random = rng.choice(np.array([-1, 1], dtype=np.int8), a.shape)
    if space.kind == "ternary":
        return np.asarray(rng.permuted(a, axis=1) * random)
    # a - b + c stays inside any linear code, or coset of one, that holds the rows.
    if space.kind == "q-ary":
        q = space.alphabet
        sums = field(q).add(field(q).add(a, b, -1), c) if prime_power(q) else (a - b + c) % q
        return np.vstack([sums, rng.integers(q, size=a.shape)]).astype(np.int16)
    found = [a * b * c, -a[: 4 * len(rows)], rng.permuted(a, axis=1) if space.weight else random]
    if len(rows) <= 2 * rows.shape[1] <= 2 * _MAX_COMPLETED_LENGTH:
        found += _completions(rows, rng)
    words = np.vstack(found)
    return words[(words > 0).sum(axis=1) == space.weight] if space.weight else words


def _completions(rows: Array, rng: np.random.Generator) -> list[Array]:
    """Seek the missing rows of a Hadamard matrix: sign vectors orthogonal to those we have.

    Douglas-Rachford iteration between the signs and the null space finds them where bit flips
    do not. Shortening the matrix may have removed one or two constant columns. The points are
    whole numbers, so every product is exact, and the same on every processor.
    """
    for constant in range(3):
        known = np.pad(rows, ((0, 0), (0, constant)), constant_values=1).astype(float)
        width = known.shape[1]
        if np.isin(np.abs(known @ known.T), (0, width)).all():
            break
    else:
        return []
    basis = np.unique(known * known[:, :1], axis=0)
    null = width * np.eye(width) - basis.T @ basis
    points, found = np.rint(rng.normal(scale=_UNIT, size=(_STARTS, width))), []
    for _ in range(min(_ITERATIONS, _MULTIPLICATIONS // (_STARTS * width**2))):
        signs = np.where(points < 0, -1.0, 1.0)
        points += np.rint(((2 * _UNIT * signs - points) @ null / width - _UNIT * signs) / 2)
        is_found = ~(signs @ known.T).any(axis=1)
        found += [signs[is_found, : rows.shape[1]], -signs[is_found, : rows.shape[1]]]
        points[is_found] = np.rint(rng.normal(scale=_UNIT, size=(is_found.sum(), width)))
    return [np.unique(np.vstack(found).astype(np.int8), axis=0)]


def with_opposed_rows(
    entries: Array, frozen: tuple[int, int], support: int, rng: np.random.Generator
) -> Array:
    """Fill the new rows in the old columns, then blank out what is not needed, down to `support`.

    A column stays fuller than that where its entries alone separate some classes.
    """
    entries, (first, width) = entries.copy(), frozen
    for row in range(first, len(entries)):
        words = np.tile(entries[row], (_OPPOSED_CANDIDATES, 1))
        words[:, :width] = rng.choice([-1, 1], (_OPPOSED_CANDIDATES, width))
        gaps = pairs.nearest(Packed.of(entries[:row], "ternary"), Packed.of(words, "ternary"))[1]
        entries[row] = words[gaps.argmax()]
    code = Packed.of(entries, "ternary")
    distances = np.array([code.distances_from(row) for row in range(len(entries))])
    # The columns take turns, or the last would be left with all the work.
    for rounds_left in range(_ROUNDS, 0, -1):
        for column in entries.T[:width]:
            surplus = int(np.count_nonzero(column)) - support
            _thin(column, distances, first, -(-surplus // rounds_left))
    return entries


def _thin(column: Array, distances: Array, first: int, count: int) -> None:
    """Blank out up to so many of the new rows' entries, the least harmful first."""
    rows = np.flatnonzero(column)
    is_opposed, near = column[rows, None] != column[rows], distances[np.ix_(rows, rows)]
    harms = is_opposed * np.where(near == 1, _FORBIDDEN, _STEEPNESS ** (1.0 - near.clip(0, 9)))
    totals = np.where(rows < first, np.inf, harms.sum(axis=1))
    for _ in range(count):
        if totals[place := totals.argmin()] >= _FORBIDDEN / 2:
            return
        row, others = rows[place], np.flatnonzero(column * column[rows[place]] < 0)
        distances[row, others] -= 1
        distances[others, row] -= 1
        column[row], totals[place] = 0, np.inf
        totals -= harms[place]
