"""Orbits of words, and heavy cliques among them.

A word is an integer with one bit for each symbol of each column, so two words agree in as many
columns as they share bits. `moves[g, b]` is the bit that element g makes of bit b.
"""

import numpy as np

from codebooks._runtime.jit import inline, kernel, popcount, random_below
from codebooks._types import Array


@inline
def _image(moves: Array, element: int, word: int) -> int:
    image = 0
    while word:
        image |= moves[element, popcount((word & -word) - 1)]
        word &= word - 1
    return image


@kernel
def orbit_of(moves: Array, word: int) -> Array:
    """Return the word's image under each element."""
    images = np.empty(len(moves), np.int64)
    for element in range(len(moves)):
        images[element] = _image(moves, element, word)
    return images


@kernel
def fixed_words(generators: Array, alphabet: int, quotas: Array, state: Array) -> Array:
    """Draw words that a subgroup fixes, up to a quota for each set of generators' moves."""
    length = generators.shape[2] // alphabet
    words, count = np.empty(quotas.sum(), np.int64), 0
    choices, n_choices = np.empty((length, alphabet), np.int64), np.empty(length, np.int64)
    for subgroup in range(len(generators)):
        covered, n_parts, total = 0, 0, 1
        for column in range(length):
            if covered >> column * alphabet & 1:
                continue
            # A fixed word is a union of orbits of bits, each with one bit in a column at most.
            n_choices[n_parts], part = 0, 0
            for symbol in range(alphabet):
                orbit, before = 1 << column * alphabet + symbol, 0
                while orbit != before:
                    fresh, before = orbit & ~before, orbit
                    for which in range(generators.shape[1]):
                        orbit |= _image(generators[subgroup], which, fresh)
                part |= orbit
                if popcount(orbit >> column * alphabet & (1 << alphabet) - 1) == 1:
                    choices[n_parts, n_choices[n_parts]] = orbit
                    n_choices[n_parts] += 1
            covered, total, n_parts = covered | part, total * n_choices[n_parts], n_parts + 1
        for number in range(min(total, quotas[subgroup])):
            word, rest = 0, number
            for part in range(n_parts):
                if total <= quotas[subgroup]:
                    word, rest = (
                        word | choices[part, rest % n_choices[part]],
                        rest // n_choices[part],
                    )
                else:
                    word |= choices[part, random_below(state, n_choices[part])]
            words[count] = word
            count += 1
    return words[:count]


@kernel
def admissible_orbits(moves: Array, words: Array, agreement: int, work: int) -> tuple[Array, Array]:
    """Return the least word and the size of each orbit whose own words are far enough apart."""
    leaders, sizes, count = np.empty(len(words), np.int64), np.empty(len(words), np.int64), 0
    for word in words:
        leader, stabiliser = word, 0
        for element in range(len(moves)):
            image = _image(moves, element, word)
            work -= 1
            if image != word and popcount(image & word) > agreement:
                stabiliser = 0
                break
            stabiliser += image == word
            leader = min(leader, image)
        if stabiliser:
            leaders[count], sizes[count] = leader, len(moves) // stabiliser
            count += 1
        if work < 0:
            break
    return leaders[:count], sizes[:count]


@kernel
def mark_clashes(moves: Array, word: int, leaders: Array, agreement: int, clashes: Array) -> None:
    """Mark the leaders that are too near some word in this word's orbit."""
    orbit, size = orbit_of(moves, word), 0
    orbit.sort()
    for image in orbit:
        if size == 0 or image != orbit[size - 1]:
            orbit[size] = image
            size += 1
    for i in range(len(leaders)):
        clashes[i] = False
    for image in orbit[:size]:
        for i in range(len(leaders)):
            clashes[i] |= popcount(image & leaders[i]) > agreement


@kernel
def heaviest_clique(
    moves: Array,
    leaders: Array,
    sizes: Array,
    agreement: int,
    start: Array,
    steps: int,
    state: Array,
) -> Array:
    """Tabu search: take in the orbit that gains most, and evict those that it is too near."""
    count = len(leaders)
    gains, free_at = sizes.astype(np.int32), np.zeros(count, np.int32)
    members, n_members, best, n_best = np.empty(count, np.int64), 0, np.empty(count, np.int64), 0
    clashes, is_known = np.empty((count, count), np.bool_), np.zeros(count, np.bool_)
    total = best_total = 0
    never, lowest = np.int32(1 << 30), np.int32(-(1 << 30))
    for step in range(len(start) + steps):
        entering, now = random_below(state, count), np.int32(step)
        if step < len(start):
            entering = start[step]
        elif step % 100 != 99:
            top = lowest
            for i in range(count):
                top = max(top, gains[i] if free_at[i] <= now else lowest)
            while top > lowest and (gains[entering] != top or free_at[entering] > now):
                entering = entering + 1 if entering + 1 < count else 0
        if free_at[entering] == never:
            continue
        if not is_known[entering]:
            mark_clashes(moves, leaders[entering], leaders, agreement, clashes[entering])
            is_known[entering] = True
        members[n_members], kept = entering, 0
        for member in members[: n_members + 1]:
            if member == entering or clashes[entering, member]:
                weight = np.int32(sizes[member] if member == entering else -sizes[member])
                total, row = total + int(weight), clashes[member]
                free_at[member] = never if member == entering else step + 3 + random_below(state, 8)
                for i in range(count):
                    gains[i] -= weight if row[i] else np.int32(0)
            if free_at[member] == never:
                members[kept] = member
                kept += 1
        n_members = kept
        if total >= best_total:
            best_total, n_best = total, n_members
            for i in range(n_members):
                best[i] = members[i]
    return best[:n_best]


@kernel
def nearly_free_words(marks: Array, agreement: int, most_clashes: int, work: int) -> Array:
    """List the words that are too near few codewords; `marks[column, symbol]` shows which have it.

    The search is depth first, and gives up a prefix once it clashes with too many.
    """
    length, alphabet, size = marks.shape
    shared, symbols = np.zeros((length + 1, size), np.uint8), np.full(length, -1, np.int64)
    words, count, depth, limit = np.empty(1 << 18, np.int64), 0, 0, np.uint8(agreement)
    while depth >= 0 and count < len(words) and work > 0:
        symbols[depth] += 1
        if symbols[depth] == alphabet:
            symbols[depth], depth = -1, depth - 1
            continue
        before, after, has = shared[depth], shared[depth + 1], marks[depth, symbols[depth]]
        n_clashes, work = np.int32(0), work - 30 - size // 8
        for i in range(size):
            after[i] = before[i] + has[i]
            n_clashes = np.int32(n_clashes + (after[i] > limit))
        if n_clashes <= most_clashes and depth + 1 < length:
            depth += 1
        elif n_clashes <= most_clashes:
            words[count] = 0
            for column in range(length):
                words[count] |= 1 << column * alphabet + symbols[column]
            count += 1
    return words[:count]
