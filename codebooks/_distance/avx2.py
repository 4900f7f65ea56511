"""Hamming distances by byte shuffles, for processors that have AVX2 but no vector popcount.

A row is stored as one byte for each digit of four bits. A shuffle then looks up 32 rows' distances
from a digit of the query at once. A distance needs only half a byte, so the other half serves a
second query. LLVM does not find any of that for itself, so the loop is written as its IR.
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
WORDS_IN_A_BYTE = 3  # the most whose distance a byte can hold
_LANES, _VECTORS = 32, 4
GROUP = _LANES * _VECTORS
# Half a byte holds the sum of three digits' distances.
_RUNS = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (9, 10, 11), (12, 13), (14, 15)]
_BYTES, _SHORTS = ir.VectorType(ir.IntType(8), _LANES), ir.VectorType(ir.IntType(16), _LANES // 2)
_NUMBER = ir.IntType(64)
# For each pair of digits, their distances from every digit: twice, as a shuffle has two halves.
_TABLES = bytes(
    (pair % 16 ^ lane % 16).bit_count() + 16 * (pair // 16 ^ lane % 16).bit_count()
    for pair in range(256)
    for lane in range(_LANES)
)


@intrinsic
def fill_group(
    typing_context: Any, out: Any, tile: Any, queries: Any, first: Any, second: Any, group: Any
) -> Any:
    """Write two queries' distances from one group of a tile's rows into the two rows of `out`.

    `tile` has the shape (groups, words, DIGITS, GROUP).
    """
    return numba.void(out, tile, queries, *[numba.int64] * 3), _generate


def _generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    out, tile, queries, (first, second, group) = 0, 1, 2, arguments[3:]
    arrays = [
        context.make_array(signature.args[i])(context, builder, arguments[i]) for i in range(3)
    ]

    def element(array: int, *indices: Any) -> Any:
        kind = signature.args[array]
        return cgutils.get_item_pointer(context, builder, kind, arrays[array], indices)

    n_words = builder.extract_value(arrays[tile].shape, 1)
    wide = ir.VectorType(context.get_value_type(signature.args[out].dtype), _LANES)
    totals = [
        [cgutils.alloca_once_value(builder, wide(None)) for _ in range(_VECTORS)] for _ in "ab"
    ]
    step = _NUMBER(WORDS_IN_A_BYTE)
    with cgutils.for_range_slice(builder, _NUMBER(0), n_words, step) as (start, _):
        sums = [
            [cgutils.alloca_once_value(builder, _BYTES(None)) for _ in "ab"]
            for _ in range(_VECTORS)
        ]
        stop = builder.add(start, step)
        stop = builder.select(builder.icmp_signed("<", stop, n_words), stop, n_words)
        with cgutils.for_range(builder, stop, start) as word:
            bits = [
                builder.load(element(queries, _NUMBER(0), word.index, q)) for q in (first, second)
            ]
            _add_word(
                builder, sums, element(tile, group, word.index, _NUMBER(0), _NUMBER(0)), *bits
            )
        for index, (plain, shifted) in enumerate(sums):
            distances = _separate(builder, builder.load(plain), builder.load(shifted))
            for total, part in zip(totals, distances, strict=True):
                _add_to(builder, total[index], builder.zext(part, wide))
    for query, total in enumerate(totals):
        target = element(out, _NUMBER(query), builder.mul(group, _NUMBER(GROUP)))
        for index, part in enumerate(total):
            builder.store(builder.load(part), _vector(builder, target, index, wide), align=1)
    return context.get_dummy_value()


def _add_word(builder: Any, sums: Any, rows: Any, first: Any, second: Any) -> None:
    """Add one word's lookups to each vector's two sums: as they are, and shifted by four bits."""
    shuffle = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(_BYTES, [_BYTES, _BYTES]), "llvm.x86.avx2.pshuf.b"
    )
    tables = cgutils.global_constant(builder, "tables", cgutils.make_bytearray(_TABLES))
    tables.align = _LANES
    low, high, four = _NUMBER(0x0F0F0F0F0F0F0F0F), _NUMBER(~0x0F0F0F0F0F0F0F0F), _NUMBER(4)
    even = builder.or_(builder.and_(first, low), builder.and_(builder.shl(second, four), high))
    odd = builder.or_(builder.and_(builder.lshr(first, four), low), builder.and_(second, high))
    for run in _RUNS:
        parts = [_BYTES(None)] * _VECTORS
        for digit in run:
            pair = builder.lshr(odd if digit % 2 else even, _NUMBER(digit // 2 * 8))
            table = builder.load(_vector(builder, tables, builder.and_(pair, _NUMBER(255))))
            for index in range(_VECTORS):
                digits = builder.load(_vector(builder, rows, digit * _VECTORS + index))
                parts[index] = builder.add(parts[index], builder.call(shuffle, [table, digits]))
        for (plain, shifted), part in zip(sums, parts, strict=True):
            _add_to(builder, plain, part)
            _add_to(builder, shifted, _shifted(builder, part))


def _separate(builder: Any, plain: Any, shifted: Any) -> tuple[Any, Any]:
    """Return each query's distances. `plain` is the first's and 16 times the second's, modulo 256.

    AVX2 shifts no single bytes, so each even byte of `shifted` has gained the next one's low half.
    """
    gained = builder.and_(_shifted(builder, plain), _BYTES([0xF0, 0] * (_LANES // 2)))
    second = builder.sub(shifted, gained)
    return builder.sub(plain, builder.shl(second, _BYTES(4))), second


def _shifted(builder: Any, vector: Any) -> Any:
    return builder.bitcast(builder.lshr(builder.bitcast(vector, _SHORTS), _SHORTS(4)), _BYTES)


def _vector(builder: Any, pointer: Any, index: Any, kind: Any = _BYTES) -> Any:
    index = _NUMBER(index) if isinstance(index, int) else index
    return builder.gep(builder.bitcast(pointer, kind.as_pointer()), [index])


def _add_to(builder: Any, total: Any, value: Any) -> None:
    builder.store(builder.add(builder.load(total), value), total)
