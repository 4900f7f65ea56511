"""Take the words of one weight from a larger binary code, or from a translate of it.

Some translate holds at least its share of them (Bassalygo, 1965). The larger code is never built:
its words are sifted a batch at a time, packed into machine words.
"""

import math
from collections.abc import Callable

import numpy as np

from codebooks._distance.transform import span
from codebooks._generators.algebra.code import Code
from codebooks._generators.assembly.plan import Block, Plan
from codebooks._types import Array
from codebooks.search._run import Run

MOST_SIFTED = 2**29  # machine words, which take about a second
_BATCH_DIMENSION = 13
_SAMPLE = 2**16
_TRANSLATIONS = 48
_TESTED_ENTRIES = 2**16
_SPARE = 0.1


def best_share(length: int, weight: int) -> float:
    """Guess the most that a translate has. A good code's weights bunch at a few values."""
    return math.comb(length, weight) / (1 << length) * 2 * math.sqrt(length)


def words_of_weight(plan: Plan[Block], weight: int, least: int, most: int, run: Run) -> Array:
    """Return up to `most` words as booleans, or fewer than `least` if there are not so many."""
    rng = run.budget.rng
    codes = [block.build(rng) for block in plan.blocks]
    size, words_at = min(2**62, *(code.size for code in codes)), _juxtaposed(codes, plan, rng)
    # The low bits of an index are coefficients, so each batch is a translate of the first. That is
    # a random subcode, as the first rows of a basis leave some columns constant.
    dimension = min(40, *(code.dimension for code in codes))
    step = 2 ** (low := min(_BATCH_DIMENSION, dimension))
    basis = 2 ** np.arange(low) + step * rng.integers(2 ** (dimension - low), size=low)
    first = words_at(span(basis))
    first ^= first[:, :1]
    n_batches = min(size // step, MOST_SIFTED // first.size)
    leaders = words_at(step * rng.choice(size // step, n_batches, replace=False))

    def batch(start: int, stop: int) -> Array:
        return np.asarray(leaders[:, start:stop, None] ^ first[:, None]).reshape(len(first), -1)

    stride = max(1, _SAMPLE // step)
    leaders ^= _centre(batch(0, stride), plan.length, weight, least / (n_batches * step), rng)
    found, count = [first[:, :0]], 0
    for start in range(0, n_batches, stride):
        words = batch(start, start + stride)
        found.append(words[:, _weights(words) == weight])
        count += found[-1].shape[1]
        is_hopeless = (count + 3 * count**0.5 + 9) * n_batches < least * (start + stride)
        if count >= most or is_hopeless or not run.report("sifting words", count / most):
            break
    return _unpacked(np.hstack(found)[:, :most], plan.length)


def _juxtaposed(
    codes: list[Code], plan: Plan[Block], rng: np.random.Generator
) -> Callable[[Array], Array]:
    """Return a function from indices to packed words, punctured or padded with sums of columns."""
    width = plan.length + plan.surplus
    kept = np.sort(rng.permutation(width)[: plan.length])
    terms = rng.integers(2, size=(width, max(0, -plan.surplus)), dtype=np.uint8)
    if plan.surplus == -2:
        terms[:] = 0  # the weight fixes the sum of the padding, so two columns would be equal

    def words_at(indices: Array) -> Array:
        bits = np.hstack([code.words(indices) for code in codes])
        return _packed(np.hstack([bits[:, kept], bits @ terms & 1]))

    return words_at


def _centre(
    sample: Array, length: int, weight: int, share: float, rng: np.random.Generator
) -> Array:
    """Choose a word to add to all, such that this share of them, or else the most, get the weight.

    Centres near a codeword give the most, but may fix a column, or tie two together.
    """
    flips = np.zeros((_TRANSLATIONS, length), dtype=np.uint8)
    for count, row in enumerate(flips):
        row[rng.integers(length, size=count % 6 if count % 8 else length)] = 1
    centres = sample[:, rng.integers(sample.shape[1], size=_TRANSLATIONS)] ^ _packed(flips)

    def merit(centre: Array) -> tuple[float, float]:
        words = sample ^ centre
        words = words[:, _weights(words) == weight]
        if words.shape[1] < share * sample.shape[1] * (1 + _SPARE):
            return words.shape[1], 0
        bits = _unpacked(words[:, : _TESTED_ENTRIES // length], length)
        # Whole numbers, centred on the mean entry, beside a constant column.
        columns = np.column_stack([float(length) * bits - weight, np.full(len(bits), weight)])
        return math.inf, -float(np.abs(np.tril(columns.T @ columns, -1)).max()) / len(bits)

    return np.asarray(max(centres.T[:, :, None], key=merit))


def _packed(bits: Array) -> Array:
    """Return an array with a column of 64-bit words for each row of bits."""
    octets = np.packbits(np.pad(bits, ((0, 0), (0, -bits.shape[1] % 64))), axis=1)
    return np.ascontiguousarray(np.ascontiguousarray(octets).view(np.uint64).T)


def _unpacked(words: Array, length: int) -> Array:
    octets = np.ascontiguousarray(words.T).view(np.uint8)
    return np.unpackbits(octets, axis=1, count=length).view(bool)


def _weights(words: Array) -> Array:
    return np.asarray(np.bitwise_count(words).sum(axis=0, dtype=np.uint16))
