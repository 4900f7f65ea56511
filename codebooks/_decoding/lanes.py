"""The steps of `screen` that work on a 16-bit number for each of 32 samples at once.

They are written as LLVM's portable vectors, because its vectoriser would not keep a sum in
registers. The last axis of their arrays is the lanes, and must be aligned.
"""

from typing import Any

from llvmlite import ir
from numba import int64, void
from numba.core import cgutils

from codebooks._runtime.jit import intrinsic

LANES = 32
_NUMBER, _VECTOR, _MASK = ir.IntType(64), ir.VectorType(ir.IntType(16), LANES), ir.IntType(LANES)


@intrinsic
def add_entries(_: Any, table: Any, group: Any, total: Any, first: Any, second: Any) -> Any:
    """Set one entry of a group to the sum of two others."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        table, group, *entries = _unpacked(context, builder, signature, arguments)
        start = builder.mul(group, builder.extract_value(table.shape, 1))
        total, first, second = (_at(builder, table, builder.add(start, each)) for each in entries)
        builder.store(builder.add(builder.load(first), builder.load(second)), total)

    return void(table, int64, int64, int64, int64), generate


@intrinsic
def add_up(_: Any, table: Any, codes: Any, row: Any, sums: Any, at: Any, least: Any) -> Any:
    """Put a row's sums in ``sums[at]``, and sort them into each lane's `least`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        table, codes, row, sums, at, least = _unpacked(context, builder, signature, arguments)
        length, alphabet = (builder.extract_value(table.shape, axis) for axis in (0, 1))
        word = builder.gep(codes.data, [builder.mul(row, length)])
        total = cgutils.alloca_once_value(builder, _VECTOR(None))
        with cgutils.for_range(builder, length) as column:
            symbol = builder.zext(builder.load(builder.gep(word, [column.index])), _NUMBER)
            section = _at(builder, table, builder.mul(column.index, alphabet))
            entry = builder.load(builder.gep(section, [symbol]))
            builder.store(builder.add(builder.load(total), entry), total)
        builder.store(builder.load(total), _at(builder, sums, at))

        top = builder.extract_value(least.shape, 0)
        lanes = _below(builder, total, _at(builder, least, builder.sub(top, _NUMBER(1))))
        is_leader = cgutils.is_true(builder, lanes)
        with builder.if_then(is_leader), cgutils.for_range(builder, top) as place:
            leader = _at(builder, least, place.index)
            new, old = builder.load(total), builder.load(leader)
            is_less = builder.icmp_signed("<", new, old)
            builder.store(builder.select(is_less, new, old), leader)
            builder.store(builder.select(is_less, old, new), total)

    return void(table, codes, int64, sums, int64, least), generate


@intrinsic
def lanes_below(_: Any, sums: Any, at: Any, limits: Any) -> Any:
    """Set a bit for each lane whose sum is below its limit."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums, at, limits = _unpacked(context, builder, signature, arguments)
        return _below(builder, _at(builder, sums, at), _at(builder, limits, _NUMBER(0)))

    return int64(sums, int64, limits), generate


def _unpacked(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    return [
        value if kind == int64 else context.make_array(kind)(context, builder, value)
        for kind, value in zip(signature.args, arguments, strict=True)
    ]


def _at(builder: Any, array: Any, index: Any) -> Any:
    return builder.gep(builder.bitcast(array.data, _VECTOR.as_pointer()), [index])


def _below(builder: Any, first: Any, second: Any) -> Any:
    is_below = builder.icmp_signed("<", builder.load(first), builder.load(second))
    return builder.zext(builder.bitcast(is_below, _MASK), _NUMBER)
