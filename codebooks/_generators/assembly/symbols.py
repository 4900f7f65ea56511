"""Blocks for q-ary codebooks, and how a plan of them becomes a matrix."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np

from codebooks._bounds.rows import shortest_length
from codebooks._generators.algebra.code import Code
from codebooks._generators.algebra.fields import prime_power
from codebooks._generators.assembly.plan import Block, Plan, Planner
from codebooks._types import Array

_MAX_SIEVED = 2**18
_MAX_EVENED = 2**17


SymbolPlan: TypeAlias = Plan[Block]


def nearest_fields(alphabet: int) -> list[int]:
    """Return the largest field that fits and, unless it fills the alphabet, the next one."""
    below = next(order for order in range(alphabet, 1, -1) if prime_power(order))
    above = next(order for order in range(alphabet, 2 * alphabet) if prime_power(order))
    return sorted({below, above})


def sound_plan(blocks: Iterable[Block], length: int, longest: int) -> SymbolPlan:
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
        words[:, left:right], left = _draw(block, n_classes, right - left, rng), right
    return words


def _draw(block: Block, count: int, length: int, rng: np.random.Generator) -> Array:
    """Return the first columns of so many codewords, which use the symbols evenly."""
    code = block.build(rng)
    code = replace(code, leaders=code.leaders[:, :length], basis=code.basis[:, :length])
    if len(code.leaders) > 1:
        return even_subset(code.words(), count, rng)
    return _even_words(code, count, rng)


def _even_words(code: Code, count: int, rng: np.random.Generator) -> Array:
    """Choose so many words of a linear or additive code.

    Whole cosets of a linear subcode use the symbols evenly wherever the subcode is not zero. An
    additive code has no such subcode, so a small codebook is chosen from twice as many words.
    """
    order, scalars, generator = code.alphabet, code.scalars, code.basis.copy()
    is_zero, depth = generator.any(axis=0), 0
    while is_zero.any():
        rest = generator[depth:]
        others = np.append(0, rng.integers(scalars ** (len(rest) - 1), size=256))
        candidates = replace(code, basis=rest).words(others * scalars + 1)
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
    return even_subset(replace(code, basis=generator).words(messages), count, rng)


def even_subset(words: Array, count: int, rng: np.random.Generator) -> Array:
    """Choose so many of the words, by dropping those whose symbols are the most common."""
    words = rng.permutation(words)
    while len(words) > count:
        places = words + (int(words.max()) + 1) * np.arange(words.shape[1])
        crowding = np.bincount(places.ravel())[places].sum(axis=1)
        dropped = 1 + (len(words) - count) // 16
        words = words[np.sort(np.argsort(crowding, kind="stable")[:-dropped])]
    return words


def sieved(blocks: Iterable[Block], alphabet: int, n_classes: int) -> Iterator[Block]:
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
            build = partial(_sieve, block, alphabet, needed, n_classes, length)
            name = f"sieved from the {block}"
            yield Block(name, length, n_classes, distance, build, alphabet, is_sound=block.is_sound)


def _sieve(
    block: Block, alphabet: int, needed: int, count: int, length: int, rng: np.random.Generator
) -> Code:
    words = _draw(block, needed, length, rng)
    kept = np.arange(needed)
    for column in words.T:
        counts = np.bincount(column[kept], minlength=block.alphabet)
        column[:] = np.argsort(np.argsort(-counts, kind="stable"), kind="stable")[column]
        kept = kept[column[kept] < alphabet]
    return Code.of_words(words[kept[:count]], alphabet=alphabet)


def checksum_blocks(n_classes: int, alphabet: int) -> Iterator[Block]:
    digits = shortest_length(n_classes, alphabet)
    for distance, name in enumerate(("digits", "digits and their sum"), start=1):
        length = digits + distance - 1
        build = partial(_checksum_code, n_classes, alphabet, length)
        yield Block(name, length, alphabet**digits, distance, build, alphabet)


def _checksum_code(n_classes: int, alphabet: int, length: int, _: np.random.Generator) -> Code:
    return Code.of_words(checksum_words(n_classes, alphabet, length), alphabet=alphabet)


def checksum_words(n_classes: int, alphabet: int, length: int) -> Array:
    """Give each class its digits and their sum: distance 2 over any alphabet, field or not."""
    places = alphabet ** np.arange(shortest_length(n_classes, alphabet))
    digits = (np.arange(n_classes)[:, None] // places % alphabet).astype(np.int16)
    # Adding the lowest digit to the others evens out their groups.
    digits[:, 1:] += digits[:, :1]
    words = np.column_stack([digits, digits.sum(axis=1, dtype=np.int16)])[:, :length] % alphabet
    return np.pad(words, ((0, 0), (0, length - words.shape[1])))
