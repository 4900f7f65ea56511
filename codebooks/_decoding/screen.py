"""The best few of very many classes, by adding up 16-bit costs for 32 samples at once.

A table holds what each symbol of each column costs those samples, so a class takes one vector
addition for each column. Eight binary columns count as one column of 256 symbols, and one addition
then does the work of 256 multiplications (the method of the Four Russians).

The 16-bit sums only screen. A class that comes within their rounding error of a sample's leaders
is added up again in full precision, so the result is the exact one.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from codebooks._decoding.ranking import slices
from codebooks._distance.kernels import aligned
from codebooks._runtime.jit import kernel, popcount
from codebooks._types import Array

_LANES = 32
# A sample's costs are scaled to add up to less than this, which leaves room for their rounding.
_UNIT_BITS = 14
_NO_LIMIT = 2**15 - 1
_AT_ONCE = 2**18
_SIGNS = 2.0 * np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1) - 1


def screen_products(weights: Array, signs: Array, top: int) -> tuple[Array, Array]:
    """Do as `least_products`, for weights whose sizes add up to less than 1 in each sample."""
    blocks = slices(len(signs), _AT_ONCE // signs.shape[1])
    codes = np.vstack([np.packbits(signs[block] > 0, axis=1) for block in blocks])
    rows, products = _no_leaders(len(weights), top)
    for batch in slices(len(weights), _LANES):
        count, length = weights[batch].shape
        exact = np.zeros((count, 8 * codes.shape[1]))
        exact[:, :length] = np.ldexp(weights[batch], _UNIT_BITS)
        rounded = np.rint(exact)
        costs, coarse = (
            (columns.reshape(-1, 8) @ _SIGNS.T).reshape(count, -1, len(_SIGNS))
            for columns in (exact, rounded)
        )
        slack = np.abs(exact - rounded).sum(axis=1)
        _screen_batch(codes, costs, coarse, slack, rows[batch], products[batch])
    return rows, np.ldexp(products, -_UNIT_BITS)


def screen_symbols(
    costs_of: Callable[[slice], Array], n_samples: int, symbols: Array, top: int
) -> tuple[Array, Array]:
    """Return the `top` rows of `symbols` with the least sums of costs, and those sums.

    `costs_of` gives some samples' costs, none negative, in the shape (samples, length, alphabet).
    """
    rows, sums = _no_leaders(n_samples, top)
    room = np.empty((min(n_samples, _LANES), symbols.shape[1], int(symbols.max()) + 1))
    for batch in slices(n_samples, _LANES):
        costs = room[: len(rows[batch])]
        # A few samples at a time, because working out the costs takes several times their room.
        for part in slices(len(costs), _AT_ONCE // costs[0].size):
            start = batch.start + part.start
            costs[part] = costs_of(slice(start, start + len(costs[part])))
        scales = np.ldexp(1.0, _UNIT_BITS - np.frexp(costs.max(axis=2).sum(axis=1))[1])
        costs *= scales[:, None, None]
        # The table rounds costs down, so a sum is never too high, and needs no slack.
        _screen_batch(symbols, costs, costs, np.zeros(len(costs)), rows[batch], sums[batch])
        sums[batch] /= scales[:, None]
    return rows, sums


def _no_leaders(n_samples: int, top: int) -> tuple[Array, Array]:
    return np.zeros((n_samples, top), np.intp), np.full((n_samples, top), np.inf)


def _screen_batch(
    codes: Array, exact: Array, rounded: Array, slack: Array, rows: Array, sums: Array
) -> None:
    """Fill in `rows` and `sums`. The two tables of costs are (samples, length, alphabet)."""
    table = aligned((*exact.shape[1:], _LANES), np.int16)
    table[:, :, : len(rows)] = rounded.transpose(1, 2, 0)
    # No sum is below the limit of a lane that has no sample.
    limits = np.where(np.arange(_LANES) < len(rows), _NO_LIMIT, -_NO_LIMIT - 1).astype(np.int16)
    _screen(codes, exact, table, slack, limits, rows, sums)


@kernel
def _screen(
    codes: Array, exact: Array, table: Array, slack: Array, limits: Array, rows: Array, sums: Array
) -> None:
    last = rows.shape[1] - 1
    for row in range(len(codes)):
        lanes = _lanes_below(table, codes, row, limits)
        while lanes:
            lane = popcount((lanes & -lanes) - 1)
            lanes &= lanes - 1
            total = 0.0
            for column in range(codes.shape[1]):
                total += exact[lane, column, codes[row, column]]
            if total < sums[lane, last]:
                place = last
                while place and total < sums[lane, place - 1]:
                    rows[lane, place] = rows[lane, place - 1]
                    sums[lane, place] = sums[lane, place - 1]
                    place -= 1
                rows[lane, place], sums[lane, place] = row, total
                limits[lane] = min(np.ceil(sums[lane, last] + slack[lane]), _NO_LIMIT)


def _generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Write the sum as LLVM's portable vectors: its vectoriser would not keep it in registers."""
    number, vector = ir.IntType(64), ir.VectorType(ir.IntType(16), _LANES)
    table, codes, limits = (
        context.make_array(signature.args[position])(context, builder, arguments[position])
        for position in (0, 1, 3)
    )
    length, alphabet = (builder.extract_value(table.shape, axis) for axis in (0, 1))
    word = builder.gep(codes.data, [builder.mul(arguments[2], length)])
    entries = builder.bitcast(table.data, vector.as_pointer())
    total = cgutils.alloca_once_value(builder, vector(None))
    with cgutils.for_range(builder, length) as column:
        symbol = builder.zext(builder.load(builder.gep(word, [column.index])), number)
        section = builder.gep(entries, [builder.mul(column.index, alphabet)])
        entry = builder.load(builder.gep(section, [symbol]), align=2 * _LANES)
        builder.store(builder.add(builder.load(total), entry), total)
    limit = builder.load(builder.bitcast(limits.data, vector.as_pointer()), align=2)
    is_below = builder.icmp_signed("<", builder.load(total), limit)
    return builder.zext(builder.bitcast(is_below, ir.IntType(_LANES)), number)


if TYPE_CHECKING:

    def _lanes_below(table: Array, codes: Array, row: int, limits: Array) -> int: ...

else:

    @intrinsic
    def _lanes_below(typing_context, table, codes, row, limits):
        """Set a bit for each sample whose rounded sum for the row is below its limit."""
        return numba.int64(table, codes, numba.int64, limits), _generate
