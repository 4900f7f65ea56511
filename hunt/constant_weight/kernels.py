"""Kernels of the orbit search. A word is a bit mask, and `bits[p, g]` is point p's image under g.

Two words of weight w are too near exactly when they share some set of `shared` points. So a code
is a packing: each orbit of such sets, called a cell here, belongs to at most one orbit of words.
"""

import numpy as np

from codebooks._runtime.jit import inline, kernel, popcount, random_below
from codebooks._types import Array

_BLOCK = 128
_BARRED = 1 << 28


@inline
def _is_greatest(images: Array, moved: Array, word: int) -> bool:
    # Most words fail early, so a few elements are tried before the vectorised loop.
    for g in range(min(12, len(images))):
        if images[g] | moved[g] > word:
            return False
    greater = 0
    for g in range(len(images)):
        greater += images[g] | moved[g] > word
    return greater == 0


@inline
def _clashes(code: Array, word: int, shared: int) -> int:
    count = 0
    for i in range(len(code)):
        count += popcount(code[i] & word) >= shared
    return count


@inline
def _orbit_size(images: Array, moved: Array, word: int, shared: int) -> int:
    """Return 0 if the orbit's own words are too near."""
    near = equal = 0
    for g in range(len(images)):
        image = images[g] | moved[g]
        near += popcount(image & word) >= shared
        equal += image == word
    return len(images) // equal if near == equal else 0


@kernel
def admissible_orbits(
    bits: Array,
    weight: int,
    shared: int,
    code: Array,
    most_clashes: int,
    found: Array,
    state: Array,
) -> int:
    """Count the usable orbits that clash with few words of `code`, and sample their leaders.

    A leader is the greatest word of its orbit. It remains one without its lowest point, so
    leaders are grown a point at a time (Read, 1978).
    """
    length, order = bits.shape
    images, points = np.zeros((weight, order), np.int64), np.full(weight, length)
    # The words of the code that the first points of a leader can still clash with.
    rivals, n_rivals = np.empty((weight, len(code)), np.int64), np.full(weight, len(code))
    for i in range(len(code)):
        rivals[0, i] = code[i]
    depth = count = 0
    while depth >= 0:
        points[depth] -= 1
        point, left = points[depth], weight - 1 - depth
        if point < left:
            depth -= 1
            continue
        word, moved, known = images[depth, 0] | 1 << point, bits[point], images[depth]
        if not _is_greatest(known, moved, word):
            continue
        near = rivals[depth, : n_rivals[depth]]
        if depth + 1 >= shared and _clashes(near, word, shared) > most_clashes:
            continue
        if left:
            depth += 1
            points[depth], longer, kept = point, images[depth], 0
            for g in range(order):
                longer[g] = known[g] | moved[g]
            for rival in near:
                rivals[depth, kept] = rival
                kept += popcount(rival & word) + left >= shared
            n_rivals[depth] = kept
        elif _orbit_size(known, moved, word, shared):
            slot = count if count < len(found) else random_below(state, count + 1)
            if slot < len(found):
                found[slot] = word
            count += 1
    return count


@kernel
def leaders_of(bits: Array, words: Array) -> tuple[Array, Array]:
    """Return the leader of each word's orbit, and the orbit's size."""
    leaders, sizes = np.empty(len(words), np.int64), np.empty(len(words), np.int32)
    images = np.empty(bits.shape[1], np.int64)
    for i, word in enumerate(words):
        for g in range(len(images)):
            images[g] = 0
        rest = word
        while rest:
            moved = bits[popcount(~rest & rest - 1)]
            for g in range(len(images)):
                images[g] |= moved[g]
            rest &= rest - 1
        greatest = equal = 0
        for g in range(len(images)):
            greatest = max(greatest, images[g])
            equal += images[g] == word
        leaders[i], sizes[i] = greatest, len(images) // equal
    return leaders, sizes


@kernel
def cells_of(bits: Array, leaders: Array, subsets: Array, binomials: Array) -> tuple[Array, int]:
    """Number the cells that each leader's subsets fall in, and count the cells."""
    (length, order), shared = bits.shape, subsets.shape[1]
    cell_by_rank = np.full(binomials[shared, length], -1, np.int32)
    cells = np.empty((len(leaders), len(subsets)), np.int32)
    points, n_cells = np.empty(length, np.int64), 0
    for i, rest in enumerate(leaders):
        for place in range(popcount(rest)):
            points[place] = popcount(~rest & rest - 1)
            rest &= rest - 1
        for s in range(len(subsets)):
            rank = 0
            for place in range(shared):
                rank += binomials[place + 1, points[subsets[s, place]]]
            if cell_by_rank[rank] < 0:
                for g in range(order):
                    image = other = 0
                    for place in range(shared):
                        image |= bits[points[subsets[s, place]], g]
                    for place in range(shared):
                        other += binomials[place + 1, popcount(~image & image - 1)]
                        image &= image - 1
                    cell_by_rank[other] = n_cells
                n_cells += 1
            cells[i, s] = cell_by_rank[rank]
    return cells, n_cells


@inline
def _users(cells: Array, n_cells: int) -> tuple[Array, Array]:
    """List the orbits that use each cell: those of cell c are users[starts[c] : starts[c + 1]]."""
    starts, users = np.zeros(n_cells + 1, np.int64), np.empty(cells.size, np.uint32)
    for cell in cells.ravel():
        starts[cell] += 1
    for cell in range(n_cells):
        starts[cell + 1] += starts[cell]
    for orbit in range(len(cells)):
        for cell in cells[orbit]:
            starts[cell] -= 1
            users[starts[cell]] = orbit
    return starts, users


@inline
def _greatest(gains: Array, state: Array) -> int:
    """Find a greatest gain, with ties broken at random."""
    top, where, block = -4 * _BARRED, 0, random_below(state, len(gains))
    for _ in range(len(gains)):
        block = block + 1 if block + 1 < len(gains) else 0
        row, most = gains[block], gains[block, 0]
        for i in range(len(row)):
            most = max(most, row[i])
        if most > top:
            top, where = most, block
    place = random_below(state, _BLOCK)
    while gains[where, place] != top:
        place = (place + 1) % _BLOCK
    return where * _BLOCK + place


@kernel
def heaviest_packing(
    cells: Array,
    n_cells: int,
    sizes: Array,
    start: Array,
    work: int,
    tenure: int,
    calm: int,
    state: Array,
) -> Array:
    """Tabu search: take in the orbit that gains the most words, and evict those in its way.

    An evicted orbit stays out for up to `tenure` steps, and one step in `calm` is random. The
    result is the owner of each cell in the best packing, or -1.
    """
    count = len(cells)
    starts, users = _users(cells, n_cells)
    blocks = np.full((count // _BLOCK + 1, _BLOCK), -3 * _BARRED, np.int32)
    gains, seen = blocks.ravel(), np.zeros(count, np.int32)
    for orbit in range(count):
        gains[orbit] = sizes[orbit]
    owners, best = np.full(n_cells, -1, np.int32), np.full(n_cells, -1, np.int32)
    # Barred orbits wait in linked lists, one for each step at which some are freed.
    freed, following = np.full(tenure + 2, -1), np.empty(count, np.int64)
    total = best_total = step = visit = 0
    while True:
        step += 1
        orbit, freed[step % len(freed)] = freed[step % len(freed)], -1
        while orbit >= 0:
            gains[orbit] += _BARRED
            orbit = following[orbit]
        entering = start[step - 1] if step <= len(start) else _greatest(blocks, state)
        is_full = step > len(start) and gains[entering] <= 0
        is_over = is_full and work < 0
        if is_full and not is_over and random_below(state, calm) == 0:
            entering = random_below(state, count)
        if is_full and total > best_total:
            best_total = total
            for cell in range(n_cells):
                best[cell] = owners[cell]
        if is_over:
            return best
        work -= 50 + count // 16
        if gains[entering] < -_BARRED // 2:
            continue
        gains[entering] -= _BARRED
        for place in range(cells.shape[1] + 1):
            is_last = place == cells.shape[1]
            orbit = entering if is_last else owners[cells[entering, place]]
            if orbit < 0:
                continue
            if not is_last:
                slot = (step + 2 + random_below(state, tenure)) % len(freed)
                following[orbit], freed[slot] = freed[slot], orbit
            change = sizes[orbit] if is_last else -sizes[orbit]
            total, visit = total + change, visit + 1
            for cell in cells[orbit]:
                owners[cell] = orbit if is_last else -1
                for user in users[starts[cell] : starts[cell + 1]]:
                    gains[user] -= change * (seen[user] != visit)
                    seen[user] = visit
                work -= 10 + starts[cell + 1] - starts[cell]
