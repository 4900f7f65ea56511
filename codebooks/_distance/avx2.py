"""Hamming distances by byte shuffles, for processors that have AVX2 but no vector popcount.

A row is stored as one byte for each four bits. A shuffle then looks up 32 rows' distances from four
bits of the query at once. LLVM does not find that for itself, so the loop is written as its IR.
"""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.core.registry import cpu_target

from codebooks._runtime.jit import intrinsic

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
IS_AVAILABLE = "+avx2" in _FEATURES
IS_FASTER = IS_AVAILABLE and "+avx512vpopcntdq" not in _FEATURES

DIGITS = 16  # in a word
_LANES, _VECTORS = 32, 4
GROUP = _LANES * _VECTORS
_BYTES, _SHORTS = (ir.VectorType(ir.IntType(bits), _LANES) for bits in (8, 16))
# The digit's distance from every other, twice: a shuffle stays within each half of a vector.
_TABLES = bytes((digit ^ other % 16).bit_count() for digit in range(16) for other in range(_LANES))


def _generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    def element(position: int, *indices: Any) -> Any:
        kind = signature.args[position]
        array = context.make_array(kind)(context, builder, arguments[position])
        return cgutils.get_item_pointer(context, builder, kind, array, indices)

    def vector(pointer: Any, offset: int, kind: Any) -> Any:
        return builder.bitcast(builder.gep(pointer, [number(offset)]), kind.as_pointer())

    number, (_, _, _, query, place, row, words) = ir.IntType(64), arguments
    shuffle = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(_BYTES, [_BYTES, _BYTES]), "llvm.x86.avx2.pshuf.b"
    )
    constant = cgutils.global_constant(builder, "tables", cgutils.make_bytearray(_TABLES))
    constant.align = _LANES
    tables = builder.bitcast(constant, cgutils.voidptr_t)
    totals = [cgutils.alloca_once_value(builder, _SHORTS(None)) for _ in range(_VECTORS)]
    with cgutils.for_range(builder, words) as word:
        bits = builder.load(element(2, number(0), word.index, query))
        sums = [_BYTES(None)] * _VECTORS
        for digit in range(DIGITS):
            value = builder.and_(builder.lshr(bits, number(4 * digit)), number(15))
            table = builder.gep(tables, [builder.mul(value, number(_LANES))])
            table = builder.load(vector(table, 0, _BYTES), align=_LANES)
            rows = element(1, number(0), word.index, number(digit), row)
            for index in range(_VECTORS):
                digits = builder.load(vector(rows, index * _LANES, _BYTES), align=1)
                sums[index] = builder.add(sums[index], builder.call(shuffle, [table, digits]))
        for total, part in zip(totals, sums, strict=True):
            builder.store(builder.add(builder.load(total), builder.zext(part, _SHORTS)), total)
    for index, total in enumerate(totals):
        target = vector(element(0, place), index * _LANES, _SHORTS)
        builder.store(builder.load(total), target, align=2)
    return context.get_dummy_value()


@intrinsic
def fill_group(
    typing_context: Any,
    out: Any,
    digits: Any,
    queries: Any,
    query: Any,
    place: Any,
    row: Any,
    words: Any,
) -> Any:
    """Write the query's distances to GROUP rows from `row` into the uint16 `out` at `place`.

    `digits` has the shape (1, words, DIGITS, rows). Both arrays need GROUP spare elements.
    """
    return numba.void(out, digits, queries, *[numba.int64] * 4), _generate
