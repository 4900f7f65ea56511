"""The inner loop of tabu search on a binary codebook that has a symmetry, or none.

A *variable* is an orbit of entries, which flip together. A *pair* is an orbit of pairs of rows, or
of columns; one whose distance is m out of its range costs its weight times m squared. A flip
changes only the pairs with an end in the variable's orbit of rows, or of columns. So each such
orbit has a *block* of the table `changes`: what each of its variables would add to each of its
pairs. A step prices every flip from the blocks, 32 at a time, and makes the cheapest.
"""

from typing import Any, NamedTuple

import numpy as np

from codebooks._runtime.jit import intrinsic, kernel, random_below
from codebooks._types import Array

LANES = 32
LEAST_WEIGHT = 3
_MOST_WEIGHT = 60
_DECAY_PERIOD = 2
_TENURE = 3


class Tables(NamedTuple):
    """A variable has a *slot* in each of its two blocks. The first slot of a block is no flip."""

    entries: Array  # (lines, places): the rows, and then the columns
    slots: Array  # (lines, places): the slot of each entry's variable, in its line's block
    cells: Array  # line and place of every entry, twice, in the order of the variables
    ends: Array  # for each line's pairs: the other line, and where its block lists the pair
    first_end: Array  # (lines + 1,)
    blocks: Array  # (blocks + 1, 3): the first slot, the first of `pairs`, the first of `changes`
    pairs: Array  # the pairs of each block in turn
    variables: Array  # (variables + 1, 7): two slots, their blocks' first, two blocks, first cell
    changes: Array
    misses: Array  # (3, pairs): how far the distance is below its range, above it, and the weight
    prices: Array  # (slots,)
    free_at: Array  # for each variable that may flip, the step from which it may
    counters: Array  # variables loaded and steps made, local minima, the least cost at one
    random: Array


@intrinsic
def _price(
    typing_context: Any, tables: Any, slot: Any, at: Any, width: Any, first: Any, last: Any
) -> Any:
    """Add up the costs of `pairs[first:last]`, after each of the 32 flips from `slot` on.

    The loops are too short for LLVM to vectorise well, so this one is written in its vectors.
    """
    from llvmlite import ir
    from numba import int64, void
    from numba.core import cgutils

    number, shorts = ir.IntType(64), ir.VectorType(ir.IntType(16), LANES)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def element(name: str, *indices: Any) -> Any:
            field = Tables._fields.index(name)
            kind, value = tables[field], builder.extract_value(arguments[0], field)
            array = context.make_array(kind)(context, builder, value)
            return cgutils.get_item_pointer(context, builder, kind, array, indices)

        def repeated(pointer: Any) -> Any:
            one = builder.insert_element(shorts(None), builder.load(pointer), number(0))
            return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), LANES)(None))

        def call(name: str, *operands: Any) -> Any:
            kind, name = ir.FunctionType(shorts, [shorts, shorts]), f"llvm.{name}.v{LANES}i16"
            return builder.call(
                cgutils.get_or_insert_function(builder.module, kind, name), operands
            )

        slot, at, width, first, last = arguments[1:]
        total = cgutils.alloca_once_value(builder, shorts(None))
        with cgutils.for_range(builder, last, start=first) as loop:
            pair = builder.load(element("pairs", loop.index))
            below, above, weight = (repeated(element("misses", number(i), pair)) for i in range(3))
            start = builder.add(at, builder.mul(builder.sub(loop.index, first), width))
            source = builder.bitcast(element("changes", start), shorts.as_pointer())
            change = builder.load(source, align=2)
            miss = call("smax", builder.sub(below, change), builder.add(above, change))
            miss = call("smax", miss, shorts(None))
            cost = builder.mul(builder.mul(miss, miss), weight)
            builder.store(call("uadd.sat", builder.load(total), cost), total)
        target = builder.bitcast(element("prices", slot), shorts.as_pointer())
        builder.store(builder.load(total), target, align=2)

    return void(tables, *[int64] * 5), generate


# Most first designs compile this and nothing else, which takes least time as one function.
@kernel
def run(tables: Tables, steps: int) -> None:
    """Take so many steps, or stop at a cost of 0. The first steps only fill `changes`."""
    entries, slots, cells, ends, first_end, blocks, pairs, variables = tables[:8]
    changes, misses, prices, free_at, counters, random = tables[8:]
    at_index: Any = np.uint64  # numba checks a signed index for wrapping round
    for step in range(counters[0], counters[0] + steps):
        counters[0], chosen, amount = step + 1, step, 1
        if step >= len(variables) - 1:
            for block in range(len(blocks) - 1):
                slot, width = blocks[block, 0], blocks[block + 1, 0] - blocks[block, 0]
                for lane in range(0, width, LANES):
                    at, first, last = (
                        blocks[block, 2] + lane,
                        blocks[block, 1],
                        blocks[block + 1, 1],
                    )
                    _price(tables, slot + lane, at, width, first, last)

            # A flip is barred if it was made of late, or if none of its pairs is out of range.
            # A rank holds whether the flip is barred, its price, a draw for ties, and its variable.
            least, draw = 1 << 60, 2 * random_below(random, 1 << 15) + 1
            for v in range(len(free_at)):
                after = prices[at_index(variables[v, 0])] + prices[at_index(variables[v, 1])]
                now = prices[at_index(variables[v, 2])] + prices[at_index(variables[v, 3])]
                is_barred = (free_at[v] > step) | (now == 0)
                price = np.int64(after) - np.int64(now) + (is_barred << 20)
                least = min(least, (price << 32) + ((v * draw & 65535) << 16) + v)
            chosen, amount = least & 65535, -2

            if least >= 0:  # a local minimum: pairs that stay out of range grow dearer
                counters[1] += 1
                cost, decay = 0, counters[1] % _DECAY_PERIOD == 0
                for pair in range(misses.shape[1]):
                    miss = max(0, misses[0, pair], misses[1, pair])
                    cost += miss * miss
                    weight = misses[2, pair] + (miss > 0) - decay
                    misses[2, pair] = max(LEAST_WEIGHT, min(_MOST_WEIGHT, weight))
                counters[2] = min(counters[2], cost)
                if cost == 0:
                    return

            free_at[chosen] = step + 2 + random_below(random, _TENURE)
            for side in range(2):
                block = variables[chosen, 4 + side]
                at = blocks[block, 2] + variables[chosen, side] - blocks[block, 0]
                width = blocks[block + 1, 0] - blocks[block, 0]
                for index in range(blocks[block, 1], blocks[block + 1, 1]):
                    pair, change = at_index(pairs[at_index(index)]), changes[at_index(at)]
                    misses[0, pair] -= change
                    misses[1, pair] += change
                    changes[at_index(at)] = -change
                    at += width

        # Flipping one of two entries that agree moves their lines apart.
        for cell in range(variables[chosen, 6], variables[chosen + 1, 6]):
            line, place = cells[cell, 0], at_index(cells[cell, 1])
            own_slot, sign = slots[line, place], entries[line, place]
            for end in range(first_end[line], first_end[line + 1]):
                other = at_index(ends[at_index(end), 0])
                slot, agreement = slots[other, place], sign * entries[other, place]
                changes[at_index(ends[at_index(end), 1] + slot)] += (
                    amount * agreement * (slot != own_slot)
                )
            if amount < 0:
                entries[line, place] = -sign
