"""The best few classes, by adding up 16-bit costs for 32 samples at once.

A table holds what each symbol of each column costs those samples, so a class takes one vector
addition for each column. Four binary columns count as one column of 16 symbols, and one addition
then does the work of 128 multiplications (the method of the Four Russians).

The 16-bit sums only screen. A class that comes within their rounding error of a sample's leaders
is added up again in full precision, so the result is the exact one.
"""

from collections.abc import Callable

import numpy as np

from codebooks._decoding.lanes import LANES, add_entries, add_up, lanes_below
from codebooks._decoding.ranking import slices
from codebooks._distance.kernels import aligned
from codebooks._runtime.jit import inline, kernel, popcount, subroutine
from codebooks._types import Array

_NO_LIMIT = 2**15 - 1
# A sample's costs are scaled to add up to this, which leaves room for 1,024 roundings.
_FULL = 31_000
_BLOCK = 2**12
_AT_ONCE = 2**17
_MAGNITUDE, _EXPONENT = 2**63 - 1, 0x7FF << 52


def screen(
    costs_of: Callable[[slice], Array], n_samples: int, matrix: Array, n_symbols: int, top: int
) -> tuple[Array, Array]:
    """Return the `top` rows of `matrix` with the least sums, best first, and those sums.

    `costs_of` gives a new array of some samples' costs, as (samples, n_symbols, length). If
    `n_symbols` is 0, it gives weights as (samples, length), which a matrix of signs multiplies.
    """
    (n_classes, length), words = matrix.shape, np.ascontiguousarray(matrix).view()
    words.flags.writeable = False  # one signature for the kernel
    codes = words if n_symbols else _nibbles(words)
    table = aligned((codes.shape[1], n_symbols or 16, LANES), np.int16)
    table.fill(0)
    room = aligned((min(n_classes, _BLOCK) + top + 1, LANES), np.int16)
    sums, least, limits = room[: -top - 1], room[-top - 1 : -1], room[-1]
    rows, totals = np.zeros((n_samples, top), np.intp), np.full((n_samples, top), np.inf)
    # Short calls keep the costs in the cache, and let Ctrl-C through.
    n_batches = _AT_ONCE // max(LANES * length * max(n_symbols, 1), n_classes // 16)
    for batch in slices(n_samples, LANES * max(1, n_batches)):
        costs = np.ascontiguousarray(costs_of(batch))
        bits = costs.view(np.int64)
        _screen(
            costs,
            bits,
            words,
            codes,
            table,
            sums,
            least,
            limits,
            rows[batch],
            totals[batch],
        )
    return rows, totals


def _nibbles(signs: Array) -> Array:
    """Turn every four signs into a symbol, with the first as its lowest bit."""
    blocks = slices(len(signs), 4 * _AT_ONCE // signs.shape[1])
    packed = np.vstack([np.packbits(signs[rows] > 0, 1, "little") for rows in blocks])
    wide = packed.astype("<u2")
    return np.asarray((wide | wide << 4) & 0x0F0F, dtype="<u2").view(np.uint8)


@kernel
def _screen(
    costs: Array,
    bits: Array,
    words: Array,
    codes: Array,
    table: Array,
    sums: Array,
    least: Array,
    limits: Array,
    rows: Array,
    totals: Array,
) -> None:
    """Fill in `rows` and `totals`. `bits` is `costs` seen as integers."""
    length, last = words.shape[1], rows.shape[1] - 1
    scales, rounded = np.empty(LANES), np.empty((LANES, length), np.int16)
    for start in range(0, len(costs), LANES):
        count = min(LANES, len(costs) - start)
        # Two classes' rounded sums err against each other by at most `slack`.
        if costs.ndim == 2:
            _tabulate_weights(costs, bits, start, count, scales, rounded, table)
            slack = length // 2 + 1
        else:
            _tabulate_costs(costs, start, count, scales, table)
            slack = length
        for place in range(len(least)):
            for lane in range(LANES):
                least[place, lane] = _NO_LIMIT
        for first in range(0, len(words), len(sums)):
            size = min(len(sums), len(words) - first)
            for row in range(size):
                add_up(table, codes, first + row, sums, row, least)
            for lane in range(LANES):
                limit = min(least[last, lane] + slack + 1, _NO_LIMIT)
                limits[lane] = limit if lane < count else -_NO_LIMIT
            for row in range(first, first + size):
                lanes = lanes_below(sums, row - first, limits)
                while lanes:
                    lane = popcount((lanes & -lanes) - 1)
                    lanes &= lanes - 1
                    sample = start + lane
                    if costs.ndim == 2:
                        whole = 0
                        for column in range(length):
                            weight = bits[sample, column]
                            whole += weight if words[row, column] > 0 else -weight
                        total = whole * scales[lane]
                    else:
                        total = 0.0
                        for column in range(length):
                            total += costs[sample, words[row, column], column]
                    _insert(row, total, rows, totals, sample)


@inline
def _insert(row: int, total: float, rows: Array, totals: Array, sample: int) -> None:
    """Sort a row into a sample's leaders, behind its equals. It has no branch to mispredict."""
    is_placed = False
    for place in range(rows.shape[1]):
        other, other_total = rows[sample, place], totals[sample, place]
        is_placed |= total < other_total
        rows[sample, place] = row if is_placed else other
        totals[sample, place] = total if is_placed else other_total
        row = other if is_placed else row
        total = other_total if is_placed else total


@subroutine
def _tabulate_weights(
    weights: Array, bits: Array, start: int, count: int, steps: Array, rounded: Array, table: Array
) -> None:
    """Turn each sample's weights into whole `steps`, and tabulate the sums of their subsets."""
    length, spare_bits = weights.shape[1], 0
    while length >> spare_bits:
        spare_bits += 1
    for lane in range(count):
        sample, largest = start + lane, 0
        for column in range(length):
            largest = max(largest, bits[sample, column] & _MAGNITUDE)
        # Adding a large float rounds a weight, and leaves it as an integer in the lowest bits.
        shift_bits = (largest & _EXPONENT) + ((spare_bits + 1) << 52) + (1 << 51)
        shift = np.int64(shift_bits).view(np.float64)
        steps[lane] = np.int64(shift_bits + 1).view(np.float64) - shift
        for column in range(length):
            weights[sample, column] += shift
        size = 1
        for column in range(length):
            bits[sample, column] -= shift_bits
            size += abs(bits[sample, column])
        factor = _FULL / size
        for column in range(length):
            rounded[lane, column] = np.int32(np.rint(bits[sample, column] * factor))
    for column in range(length):
        for lane in range(LANES):
            table[column >> 2, 1 << (column & 3), lane] = rounded[lane, column]
    for group in range(len(table)):
        for subset in range(3, 16):
            add_entries(table, group, subset, subset & -subset, subset & (subset - 1))


@subroutine
def _tabulate_costs(costs: Array, start: int, count: int, factors: Array, table: Array) -> None:
    n_symbols, length = costs.shape[1], costs.shape[2]
    for lane in range(count):
        size = 1e-9
        for column in range(length):
            largest = 0.0
            for symbol in range(n_symbols):
                largest = max(largest, abs(costs[start + lane, symbol, column]))
            size += largest
        factors[lane] = _FULL / size
    for symbol in range(n_symbols):
        for column in range(length):
            for lane in range(count):
                cost = costs[start + lane, symbol, column]
                table[column, symbol, lane] = np.rint(cost * factors[lane])
