"""Move entries of a codebook until its rows are far enough apart."""

import numpy as np

from codebooks._runtime.jit import kernel, popcount, subroutine
from codebooks._types import Array
from codebooks.search._likeness.symbols import LEFT_OUT

# A row makes at most this many moves in a turn, so rows farther off cannot come too near.
_MOVES = 6
_BLOCK = 128


@subroutine
def _measure(distances: Array, differs: Array, words: Array, row: int, is_ternary: bool) -> None:
    """Fill in the distance from one row to every row. `words` is (planes, words, rows)."""
    planes, size = words.shape[0], np.uint64(len(distances))
    for other in range(size):
        distances[other] = 0
    for word in range(words.shape[1]):
        bits = words[0, word, row]
        if planes == 1:
            for other in range(size):
                distances[other] += popcount(words[0, word, other] ^ bits)
            continue
        for other in range(size):
            differs[other] = words[0, word, other] ^ bits
        for plane in range(1, planes):
            bits = words[plane, word, row]
            if is_ternary:
                for other in range(size):
                    differs[other] &= ~(words[plane, word, other] | bits)
            else:
                for other in range(size):
                    differs[other] |= words[plane, word, other] ^ bits
        for other in range(size):
            distances[other] += popcount(differs[other])


@subroutine
def _list_below(near: Array, distances: Array, limit: int) -> int:
    """List the rows nearer than `limit`. Few are, so a vectorised test skips whole blocks."""
    count = 0
    for start in range(0, len(distances), _BLOCK):
        block, below = distances[start : start + _BLOCK], 0
        for offset in range(np.uint64(len(block))):
            below += block[offset] < limit
        for offset in range(len(block) if below else 0):
            if block[offset] < limit:
                near[count] = start + offset
                count += 1
    return count


@subroutine
def _separates(first: int, second: int, is_ternary: bool) -> bool:
    return first + second == 1 if is_ternary else first != second


@subroutine
def _crowding(counts: Array, quotas: Array, column: int, old: int, new: int) -> int:
    """Return by how much a move takes a column's counts further from their quotas."""
    leaving = int(counts[column, old] <= quotas[0, old]) - int(counts[column, old] > quotas[1, old])
    joining = int(counts[column, new] >= quotas[1, new]) - int(counts[column, new] < quotas[0, new])
    return leaving + joining


@kernel
def take_turns(
    symbols: Array,
    words: Array,
    costs: Array,
    counts: Array,
    quotas: Array,
    unsettled: Array,
    weights: Array,
    rows: Array,
    floor: int,
    penalty: float,
    is_ternary: bool,
    excess: int,
    quota_weight: float,
    work: int,
) -> tuple[int, int]:
    """Let each of `rows` lower its costs plus its penalties; return the turns and work done.

    A pair of rows pays `penalty` times its squared shortfall from `floor`, times the mean of the
    two rows' `weights`. A column pays `penalty` times `quota_weight` for each entry past a quota,
    and `excess` counts those. A row is `unsettled` if it may be too near another.
    """
    size, length, alphabet = costs.shape
    distances, differs = np.empty(size, np.int32), np.empty(size, np.uint64)
    near, pressure = np.empty(size, np.int64), np.empty((length, alphabet), np.float32)
    spent = 0
    for turn in range(len(rows)):
        if spent >= work:
            return turn, spent
        row = rows[turn]
        if not unsettled[row] and not excess:
            continue

        _measure(distances, differs, words, row, is_ternary)
        distances[row] = floor + _MOVES
        n_near = _list_below(near, distances, floor + _MOVES)
        spent += words.size + size

        for _ in range(_MOVES):
            # What each symbol of each column would pay for the pairs that it fails to separate.
            for column in range(length):
                for new in range(alphabet):
                    pressure[column, new] = 0
            for place in range(n_near):
                other = near[place]
                short = floor - distances[other]
                if short < 0:
                    continue
                spent += 2 * length
                weight = (weights[row] + weights[other]) / 2
                to_lose, to_gain = weight * (2 * short + 1), weight * max(0, 2 * short - 1)
                for column in range(length):
                    theirs = symbols[other, column]
                    is_apart = _separates(symbols[row, column], theirs, is_ternary)
                    stake = to_lose if is_apart else to_gain
                    if not is_ternary:
                        pressure[column, theirs] += stake
                    elif theirs != LEFT_OUT:
                        pressure[column, 1 - theirs] -= stake

            best, best_column, best_symbol = 0.0, -1, 0
            for column in range(length):
                old = symbols[row, column]
                for new in range(alphabet):
                    if new != old:
                        fine = pressure[column, new] - pressure[column, old]
                        fine += _crowding(counts, quotas, column, old, new) * quota_weight
                        change = costs[row, column, new] - costs[row, column, old] + penalty * fine
                        if change < best:
                            best, best_column, best_symbol = change, column, new
            spent += 4 * length * alphabet + 2 * n_near
            if best_column < 0:
                break

            old = symbols[row, best_column]
            for place in range(n_near):
                other = near[place]
                theirs = symbols[other, best_column]
                distances[other] += int(_separates(best_symbol, theirs, is_ternary))
                distances[other] -= int(_separates(old, theirs, is_ternary))
            symbols[row, best_column] = best_symbol
            excess += _crowding(counts, quotas, best_column, old, best_symbol)
            counts[best_column, old] -= 1
            counts[best_column, best_symbol] += 1
            for plane in range(words.shape[0]):  # `pack` fills each byte from its highest bit
                changed = np.uint64((old ^ best_symbol) >> plane & 1)
                words[plane, best_column // 64, row] ^= changed << np.uint64(best_column % 64 ^ 7)

        unsettled[row] = False
        for place in range(n_near):
            if distances[near[place]] < floor:
                unsettled[row] = unsettled[near[place]] = True
    return len(rows), spent
