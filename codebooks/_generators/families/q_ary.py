"""Blocks for q-ary codebooks, and how a plan of them becomes a matrix."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self, TypeAlias

import numpy as np

from codebooks._bounds.rows import shortest_length
from codebooks._generators.algebra.field_codes import FieldCode, encode, is_projective
from codebooks._generators.algebra.fields import field, prime_power
from codebooks._generators.assembly.plan import Plan, Planner
from codebooks._types import Array

_MAX_SIEVED = 2**18
_MAX_EVENED = 2**17


@dataclass(frozen=True)
class SymbolBlock:
    """A code with at least this size and distance, built only if a plan chooses it.

    `draw(count, length, rng)` returns the first columns of that many codewords. `is_sound()` says
    whether the columns all pose different problems, which for some codes only building can tell.
    """

    name: str
    alphabet: int
    length: int
    size: int
    distance: int
    draw: Callable[[int, int, np.random.Generator], Array]
    is_sound: Callable[[], bool] = lambda: True
    is_linear: bool = False

    @classmethod
    def of_linear(cls, code: FieldCode, order: int, dimension: int) -> Self:
        return cls(
            f"{code.name} code over GF({order})",
            order,
            code.length,
            order**dimension,
            code.distance,
            lambda count, n, rng: even_words(order, order, code.generator()[:, :n], count, rng),
            lambda: is_projective(field(order), code.generator()),
            is_linear=True,
        )

    def __str__(self) -> str:
        return f"({self.length}, {self.size}, {self.distance}) {self.name}"


SymbolPlan: TypeAlias = Plan[SymbolBlock]


def nearest_fields(alphabet: int) -> list[int]:
    """Return the largest field that fits and, unless it fills the alphabet, the next one."""
    below = next(order for order in range(alphabet, 1, -1) if prime_power(order))
    above = next(order for order in range(alphabet, 2 * alphabet) if prime_power(order))
    return sorted({below, above})


def sound_plan(blocks: Iterable[SymbolBlock], length: int, longest: int) -> SymbolPlan:
    """Return the best plan that repeats no column, so that it keeps the distance it claims."""
    usable = list(blocks)
    while True:
        plan = Planner(usable, longest).plan(length)
        unsound = [block for block in dict.fromkeys(plan.blocks) if not block.is_sound()]
        if not unsound:
            return plan
        usable = [block for block in usable if block not in unsound]


def plan_words(plan: SymbolPlan, n_classes: int, rng: np.random.Generator) -> Array:
    """Juxtapose the plan's codes with their rows shuffled; pad with constant columns."""
    words, left, surplus = np.zeros((n_classes, plan.length), np.int16), 0, max(0, plan.surplus)
    for block in plan.blocks:
        cut = min(surplus, block.distance)
        right, surplus = left + block.length - cut, surplus - cut
        words[:, left:right], left = block.draw(n_classes, right - left, rng), right
    return words


def even_words(
    order: int, scalars: int, generator: Array, count: int, rng: np.random.Generator
) -> Array:
    """Choose so many combinations of the rows, with coefficients below `scalars`.

    Whole cosets of a linear subcode use the symbols evenly wherever the subcode is not zero. An
    additive code has no such subcode, so a small codebook is chosen from twice as many words.
    """
    words_of, generator = partial(encode, field(order), scalars=scalars), generator.copy()
    is_zero, depth = generator.any(axis=0), 0
    while is_zero.any():
        rest = generator[depth:]
        others = np.append(0, rng.integers(scalars ** (len(rest) - 1), size=256))
        candidates = words_of(rest, others * scalars + 1)
        rest[0] = candidates[np.count_nonzero(candidates[:, is_zero], axis=1).argmax()]
        is_zero, depth = is_zero & (rest[0] == 0), depth + 1
    is_small = count * generator.shape[1] <= _MAX_EVENED
    wanted = 2 * count if is_small and scalars < order else count
    coset_size, n_cosets = scalars**depth, scalars ** (len(generator) - depth)
    cosets = rng.choice(n_cosets, min(n_cosets, -(-wanted // coset_size)), replace=False)
    messages = (cosets[:, None] * coset_size + np.arange(coset_size)).ravel()
    # A part of one word's multiples is as even as can be.
    if not is_small or coset_size == scalars == order:
        messages = messages[:count]
    return even_subset(words_of(generator, messages), count, rng)


def even_subset(words: Array, count: int, rng: np.random.Generator) -> Array:
    """Choose so many of the words, by dropping those whose symbols are the most common."""
    words = rng.permutation(words)
    while len(words) > count:
        places = words + (int(words.max()) + 1) * np.arange(words.shape[1])
        crowding = np.bincount(places.ravel())[places].sum(axis=1)
        dropped = 1 + (len(words) - count) // 16
        words = words[np.sort(np.argsort(crowding, kind="stable")[:-dropped])]
    return words


def sieved(blocks: Iterable[SymbolBlock], alphabet: int, n_classes: int) -> Iterator[SymbolBlock]:
    """Fit codes over more symbols to the alphabet, by dropping words rather than changing them.

    In each column, the words with the rarest symbols go. That keeps the distance, but only for as
    many columns as enough words are sure to last.
    """
    for block in blocks:
        needed, length = n_classes, 0
        most = min(block.size, max(_MAX_SIEVED, 2 * n_classes))
        while length < block.length:
            if (before := (needed - 1) * block.alphabet // alphabet + 1) > most:
                break
            needed, length = before, length + 1
        if (distance := block.distance - (block.length - length)) > 0:
            draw = partial(_sieve, block, alphabet, needed)
            name = f"sieved from the {block}"
            yield SymbolBlock(name, alphabet, length, n_classes, distance, draw, block.is_sound)


def _sieve(
    block: SymbolBlock,
    alphabet: int,
    needed: int,
    count: int,
    length: int,
    rng: np.random.Generator,
) -> Array:
    words = block.draw(needed, length, rng)
    kept = np.arange(needed)
    for column in words.T:
        counts = np.bincount(column[kept], minlength=block.alphabet)
        column[:] = np.argsort(np.argsort(-counts, kind="stable"), kind="stable")[column]
        kept = kept[column[kept] < alphabet]
    return words[kept[:count]]


def checksum_blocks(n_classes: int, alphabet: int) -> Iterator[SymbolBlock]:
    digits = shortest_length(n_classes, alphabet)
    for distance, name in enumerate(("digits", "digits and their sum"), start=1):
        length = digits + distance - 1
        draw = partial(_shuffled_checksum_words, alphabet)
        yield SymbolBlock(name, alphabet, length, alphabet**digits, distance, draw)


def _shuffled_checksum_words(
    alphabet: int, count: int, length: int, rng: np.random.Generator
) -> Array:
    return rng.permutation(checksum_words(count, alphabet, length))


def checksum_words(n_classes: int, alphabet: int, length: int) -> Array:
    """Give each class its digits and their sum: distance 2 over any alphabet, field or not."""
    places = alphabet ** np.arange(shortest_length(n_classes, alphabet))
    digits = (np.arange(n_classes)[:, None] // places % alphabet).astype(np.int16)
    # Adding the lowest digit to the others evens out their groups.
    digits[:, 1:] += digits[:, :1]
    words = np.column_stack([digits, digits.sum(axis=1, dtype=np.int16)])[:, :length] % alphabet
    return np.pad(words, ((0, 0), (0, length - words.shape[1])))


def evened(entries: Array, alphabet: int, rng: np.random.Generator) -> Array:
    """Change as few entries as it takes to give each column `alphabet` near-equal groups."""
    k, result = len(entries), entries.copy()
    sizes = np.bincount(np.arange(k) % alphabet, minlength=alphabet)
    for column in result.T:
        counts = np.bincount(column, minlength=alphabet)
        by_size = np.argsort(rng.random(len(counts)) - counts, kind="stable")
        groups = [rng.permutation(np.flatnonzero(column == symbol)) for symbol in by_size]
        kept = np.zeros(k, dtype=bool)
        for symbol, size in enumerate(sizes):
            column[groups[symbol][:size]], kept[groups[symbol][:size]] = symbol, True
        missing = sizes - np.bincount(column[kept], minlength=alphabet)
        column[~kept] = rng.permutation(np.repeat(np.arange(alphabet), missing))
    return result
