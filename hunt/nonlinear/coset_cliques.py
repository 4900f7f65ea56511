"""Heavy cliques among the orbits of a kernel's cosets.

A coset is named by its word that is zero on the kernel's pivots. That word's other entries fill
three bytes. `far` has a bit for each name, set if the coset is far enough from the kernel.
`differences[y, x]` is the byte x - y; it is empty where that is their exclusive or.
"""

import numpy as np

from codebooks._runtime.jit import kernel, random_below, subroutine
from codebooks._types import Array

_EXHAUSTED = 100  # among this few candidates, every choice is tried
_LOOKAHEAD = 3000
_DEEPEST = 1000


@subroutine
def _minus(differences: Array, left: int, right: int) -> int:
    if not len(differences):
        return left ^ right
    low = np.int64(differences[right & 255, left & 255])
    middle = np.int64(differences[right >> 8 & 255, left >> 8 & 255])
    return low | middle << 8 | np.int64(differences[right >> 16, left >> 16]) << 16  # type: ignore[return-value]


@subroutine
def _bit(far: Array, name: int) -> int:
    return far[np.uint32(name >> 3)] >> (name & 7) & 1  # type: ignore[no-any-return]


@subroutine
def _image(action: Array, differences: Array, name: int) -> int:
    """Apply an affine map. Its tables for the two higher bytes are negated."""
    partial = _minus(differences, action[0, name & 255], action[1, name >> 8 & 255])
    return _minus(differences, partial, action[2, name >> 16])


@kernel
def far_cosets(low: Array, middle: Array, high: Array, is_far: Array, far: Array) -> Array:
    """List the cosets whose weight `is_far` allows, and mark them in `far`.

    The three tables give the distance of each value of a byte from each word of the kernel.
    """
    names, count = np.empty(low.shape[1] * middle.shape[1] * high.shape[1], np.int32), 0
    least = np.empty(low.shape[1], np.uint8)
    for third in range(high.shape[1]):
        for second in range(middle.shape[1]):
            least[:] = 255
            for word in range(len(low)):
                row, rest = low[word], np.uint8(middle[word, second] + high[word, third])
                for first in range(len(least)):
                    least[first] = min(least[first], np.uint8(row[first] + rest))
            for first in range(len(least)):
                names[count] = first | second << 8 | third << 16
                count += is_far[least[first]]
    for name in names[:count]:
        far[name >> 3] |= 1 << (name & 7)
    return names[:count].copy()


@kernel
def admissible(names: Array, action: Array, differences: Array, far: Array) -> Array:
    """Keep the least name of each orbit whose own cosets are far apart."""
    leaders, count = np.empty_like(names), 0
    for name in names:
        image = _image(action, differences, name)
        while image > name and _bit(far, _minus(differences, image, name)):
            image = _image(action, differences, image)
        leaders[count] = name
        count += image == name
    return leaders[:count].copy()


@subroutine
def _compatible(
    leader: int, names: Array, kept: Array, action: Array, differences: Array, far: Array
) -> tuple[int, int, int]:
    """Copy the names that are far from an orbit. Return their count, its size, and the work."""
    member, count, size, work = leader, len(names), 0, 0
    while not size or member != leader:
        source, total = kept if size else names, 0
        for i in range(count):
            name = source[i]
            kept[np.uint32(total)] = name
            total += _bit(far, _minus(differences, name, member))
        count, size, work = total, size + 1, work + count + 20
        member = _image(action, differences, member)
    return count, size, work


@kernel
def far_from_orbit(
    leader: int, names: Array, action: Array, differences: Array, far: Array
) -> Array:
    kept = np.empty_like(names)
    return kept[: _compatible(leader, names, kept, action, differences, far)[0]]


@kernel
def is_least(names: Array, action: Array, differences: Array) -> Array:
    """Mark the names that are the least of their orbits."""
    marks = np.empty(len(names), np.bool_)
    for i, name in enumerate(names):
        image = _image(action, differences, name)
        while image > name:
            image = _image(action, differences, image)
        marks[i] = image == name
    return marks


@kernel
def heaviest_orbits(
    leaders: Array, action: Array, differences: Array, far: Array, work: int, state: Array
) -> Array:
    """Return the cosets of the heaviest clique found.

    While candidates are many, take the one of a few that leaves most room. Then try them all.
    """
    stack = np.empty(len(leaders) + _EXHAUSTED**2, np.int32)
    spare, chosen = np.empty(_LOOKAHEAD, np.int32), np.empty(_DEEPEST, np.int64)
    starts, ends = np.empty(_DEEPEST, np.int64), np.empty(_DEEPEST, np.int64)
    totals, best, most, longest = np.zeros(_DEEPEST, np.int64), chosen[:0].copy(), 0, 1
    for _ in range(len(leaders) if len(leaders) > _EXHAUSTED else 1):
        stack[: len(leaders)], count, depth = leaders, len(leaders), 0
        while count > _EXHAUSTED and depth < _DEEPEST - _EXHAUSTED - 2:
            room, looks = -1, 1 << random_below(state, 5) if depth else 1
            for _ in range(looks):
                option = int(np.int64(stack[random_below(state, count)]))
                some = stack[: min(count, _LOOKAHEAD) if looks > 1 else 0]
                left, _, cost = _compatible(option, some, spare, action, differences, far)
                work -= cost
                if left > room:
                    room, chosen[depth] = left, option
            names = stack[:count]
            count, size, cost = _compatible(chosen[depth], names, stack, action, differences, far)
            totals[depth + 1], depth, work = totals[depth] + size, depth + 1, work - cost
        root, starts[depth], ends[depth] = depth, 0, min(count, _EXHAUSTED)
        while depth >= root:
            if totals[depth] > most:
                most, best = totals[depth], chosen[:depth].copy()
            start, end = starts[depth], ends[depth]
            if work < 0 or totals[depth] + (end - start) * longest <= most:
                depth -= 1
                continue
            chosen[depth], starts[depth], names = stack[start], start + 1, stack[start + 1 : end]
            found = _compatible(chosen[depth], names, stack[end:], action, differences, far)
            longest, work, depth = max(longest, found[1]), work - found[2], depth + 1
            starts[depth], ends[depth] = end, end + found[0]
            totals[depth] = totals[depth - 1] + found[1]
        if work < 0:
            break
    names, count = np.empty(most, np.int32), 0
    for leader in best:
        first, member = count, leader
        while count == first or member != leader:
            names[count], count = member, count + 1
            member = _image(action, differences, member)
    return names
