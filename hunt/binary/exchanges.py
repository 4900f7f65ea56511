"""Tabu search that keeps a code's length, and keeps its weights divisible by 2, 4 or 8.

Most record codes are divisible, and among divisible codes they are far less rare. An item's key
holds its length and a hash of its weights modulo the divisor, and keys add as items do. A move
takes out a few items, and puts in a bundle of up to three that has the same key. Item 0 is empty.
"""

from typing import TYPE_CHECKING, Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from codebooks._runtime.jit import inline, kernel, random_below, subroutine
from codebooks._types import Array

BLOCK = 64
NO_CODE = 1 << 20
_FIELDS = 17
_LENGTH_BIT = 3 * _FIELDS
_TOP_BITS = sum(4 << 3 * field for field in range(_FIELDS)) | 1 << _LENGTH_BIT + 10
_MOST_ITEMS = 48
_MOST_REMOVED = 4
_LOOKUPS_PER_STEP = 48
_BUNDLES_PER_LOOKUP = 256
_PATIENCE = 25
_MOST_RETURNS = 4

if TYPE_CHECKING:

    def _block_deficit(needs: Array, weights: Array, start: int, *bundle: Any) -> int: ...

else:

    @intrinsic
    def _block_deficit(typing_context, needs, weights, start, first, second, third):
        """Sum what three rows leave of 64 needs. So short a loop would not be vectorised."""

        def generate(context, builder, signature, arguments):
            narrow, wide = (ir.VectorType(ir.IntType(bits), BLOCK) for bits in (8, 16))
            needs, weights = (
                context.make_array(signature.args[i])(context, builder, arguments[i])
                for i in (0, 1)
            )

            def load(array, offset):
                place = builder.gep(array.data, [builder.add(offset, arguments[2])])
                return builder.load(builder.bitcast(place, narrow.as_pointer()), align=1)

            def call(name, result, *values):
                kind = ir.FunctionType(result, [value.type for value in values])
                return builder.call(
                    cgutils.get_or_insert_function(builder.module, kind, name), values
                )

            left = load(needs, ir.IntType(64)(0))
            for row in arguments[3:]:
                given = load(weights, builder.mul(row, needs.nitems))
                left = call(f"llvm.usub.sat.v{BLOCK}i8", narrow, left, given)
            total = call(
                f"llvm.vector.reduce.add.v{BLOCK}i16", wide.element, builder.zext(left, wide)
            )
            return builder.zext(total, ir.IntType(64))

        return numba.int64(needs, weights, *[numba.int64] * 4), generate


def keys_of(weights: Array, lengths: Array, divisor: int, rng: np.random.Generator) -> Array:
    """Pack each item's length above some random combinations of its weights, each modulo 8."""
    mixing = rng.integers(8, size=(weights.shape[1], _FIELDS)).astype(np.float32)
    mixed = ((weights & 7).astype(np.float32) @ mixing).astype(np.int64) * (8 // divisor) & 7
    return np.asarray(mixed @ 8 ** np.arange(_FIELDS) | lengths << _LENGTH_BIT)


@inline
def _plus(left: int, right: int) -> int:
    return (left & ~_TOP_BITS) + (right & ~_TOP_BITS) ^ (left ^ right) & _TOP_BITS


@inline
def _minus(left: int, right: int) -> int:
    return (left | _TOP_BITS) - (right & ~_TOP_BITS) ^ (left ^ ~right) & _TOP_BITS


@inline
def _bucket(key: int, n_buckets: int) -> int:
    return (key ^ key >> 29) * 0x2545F4914F6CDD1D >> 36 & n_buckets - 1


@kernel
def bundles_of(keys: Array, most: int) -> tuple[Array, Array, Array]:
    """Hash single items, then pairs, then triples, early items first, until there are `most`.

    Return the bundles, their keys, and where each bucket starts.
    """
    count, n_items = 0, len(keys)
    listed = np.empty((most + n_items, 3), np.int16)
    for first in range(n_items):
        for second in range(first + (first > 0), n_items if count < most else 0):
            for third in range(second + 1, n_items if count < most else 0):
                listed[count, 0], listed[count, 1], listed[count, 2] = first, second, third
                count += 1
    n_buckets = 2 << int(np.log2(count + 1))
    sums, starts = np.empty(count, np.int64), np.zeros(n_buckets + 1, np.int32)
    for i in range(count):
        sums[i] = _plus(_plus(keys[listed[i, 0]], keys[listed[i, 1]]), keys[listed[i, 2]])
        starts[_bucket(sums[i], n_buckets)] += 1
    for bucket in range(n_buckets):
        starts[bucket + 1] += starts[bucket]
    bundles, bundle_keys = np.empty((count, 3), np.int16), np.empty(count, np.int64)
    for i in range(count):
        bucket = _bucket(sums[i], n_buckets)
        starts[bucket] -= 1
        bundle_keys[starts[bucket]] = sums[i]
        for j in range(3):
            bundles[starts[bucket], j] = listed[i, j]
    return bundles, bundle_keys, starts


@subroutine
def _draw(keys: Array, length: int, items: Array, free_at: Array, state: Array) -> int:
    """Choose items until they nearly fill the length, most often long ones. Return how many."""
    count, rivals = 0, 1 + random_below(state, 3)
    for _ in range(2 * len(items)):
        item = 0
        for _ in range(rivals):
            rival = random_below(state, len(keys))
            item = rival if keys[rival] > keys[item] else item
        if item and not free_at[item] and keys[item] >> _LENGTH_BIT <= length:
            items[count], free_at[item] = item, NO_CODE
            count, length = count + 1, length - (keys[item] >> _LENGTH_BIT)
            if count == len(items) - 3:
                break
    return count


@subroutine
def _shift(lacking: Array, weights: Array, item: int, sign: int) -> None:
    for i in range(len(lacking)):
        lacking[i] += np.int16(sign * weights[item, i])


@kernel
def exchange(
    weights: Array,
    goals: Array,
    keys: Array,
    table: tuple[Array, Array, Array],
    length: int,
    work: int,
    state: Array,
) -> tuple[Array, int, int]:
    """Return the best items, their summed deficit and the work left, in about nanoseconds.

    It stops early when fresh starts keep ending at the same best code.
    """
    (bundles, bundle_keys, starts), width = table, len(goals)
    items, removed = np.zeros(_MOST_ITEMS, np.int64), np.zeros(_MOST_REMOVED, np.int64)
    lacking, needs = np.empty(width, np.int16), np.empty(width, np.uint8)
    free_at, best_items = np.zeros(len(keys), np.int64), items[:0].copy()
    best, best_name, returns = NO_CODE, 0, 0
    while work > 0 and best and returns < _MOST_RETURNS:
        free_at[:], lacking[:] = 0, goals
        count, missing = _draw(keys, length, items, free_at, state), length << _LENGTH_BIT
        for item in items[:count]:
            missing = _minus(missing, keys[item])
            _shift(lacking, weights, item, -1)
        step, last_step, run_best, has_returned = 0, _PATIENCE, NO_CODE, False
        work -= 1000
        while step < last_step and count and best and work > 0:
            step, least, chosen, n_removed = step + 1, NO_CODE, -1, 0
            for _ in range(_LOOKUPS_PER_STEP):
                # The items that would leave are shuffled to the front.
                taken, key = min(count, 1 + random_below(state, _MOST_REMOVED)), missing
                for i in range(taken):
                    j = i + random_below(state, count - i)
                    items[i], items[j] = items[j], items[i]
                    key = _plus(key, keys[items[i]])
                bucket = _bucket(key, len(starts) - 1)
                first, size = starts[bucket], starts[bucket + 1] - starts[bucket]
                place, has_needs = random_below(state, size), False
                work -= 30
                for _ in range(min(size, _BUNDLES_PER_LOOKUP)):
                    place = place + 1 if place + 1 < size else 0
                    at = first + place
                    a, b, c = bundles[at, 0], bundles[at, 1], bundles[at, 2]
                    work -= 3
                    if bundle_keys[at] != key or max(free_at[a], free_at[b], free_at[c]) > step:
                        continue
                    if not has_needs:
                        w, x = items[0], items[1] * (taken > 1)
                        y, z = items[2] * (taken > 2), items[3] * (taken > 3)
                        for i in range(width):
                            lost = np.int16(weights[w, i]) + weights[x, i]
                            lost = np.int16(lost + weights[y, i] + weights[z, i] + lacking[i])
                            needs[i] = max(np.int16(0), lost)
                        has_needs, work = True, work - width // 4
                    deficit, start = 0, 0
                    while start < width and deficit < least:
                        deficit += _block_deficit(needs, weights, start, a, b, c)
                        start, work = start + BLOCK, work - 4
                    if deficit < least:
                        least, chosen, n_removed = deficit, at, taken
                        for i in range(taken):
                            removed[i] = items[i]
            if chosen < 0:
                last_step -= _PATIENCE // 3
                continue
            kept, missing = 0, 0
            for item in removed[:n_removed]:
                free_at[item] = step + 2 + random_below(state, 3)
                _shift(lacking, weights, item, 1)
            for item in items[:count]:
                items[kept] = item
                kept += free_at[item] == NO_CODE
            count = kept
            for item in bundles[chosen]:
                if item:
                    items[count], free_at[item], count = item, NO_CODE, count + 1
                    _shift(lacking, weights, item, -1)
            if least < run_best:
                run_best, last_step = least, step + _PATIENCE
            if least <= best:
                name = 0
                for i in range(width):
                    name += int(np.int64(lacking[i]) ** 4)
                if least < best:
                    best, best_name, best_items, returns = least, name, items[:count].copy(), 0
                    has_returned = False
                has_returned |= name == best_name
            if count > _MOST_ITEMS - 3:
                break
        returns += has_returned
    return best_items, best, work
