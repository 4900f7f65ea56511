"""Random solvable groups of binary matrices, built as towers.

The ground floor is a cyclic shift, and sometimes a shear. Each further generator normalises the
whole group below it, so the order stays under control however many there are.
"""

import math
from functools import cache

import numpy as np

from codebooks._generators.algebra import cyclic
from codebooks._runtime.jit import kernel, random_below, random_state
from codebooks._types import Array
from hunt.groups.bit_matrices import (
    MAX_ORDER,
    fixed_dimension,
    generated,
    intertwiners,
    multiply,
    power,
    random_sum,
    rank,
    slot_of,
)
from hunt.linear.factors import constacyclic_factors

_LONGEST_SHIFT = 255
_ROOT_DEGREE = 21
_MOST_GENERATORS = 7
_LARGEST_STEP = 12
_TRIES = 24


@cache
def _factors(length: int, most_degree: int) -> list[cyclic.Polynomial]:
    factors = constacyclic_factors(2, length, 1, _ROOT_DEGREE)
    return [factor for factor in factors if len(factor) - 1 <= most_degree]


@cache
def _companion(factor: cyclic.Polynomial, exponent: int) -> Array:
    modulus = cyclic.multiply([factor] * exponent)
    rows = cyclic.powers_modulo(modulus, len(modulus))[1:]
    return np.asarray(rows @ (1 << np.arange(len(rows))))


@cache
def _shift_lengths(dimension: int) -> Array:
    """List each length once for each factor that no shorter length has, and short ones more."""
    lengths: list[int] = []
    seen: set[cyclic.Polynomial] = set()
    for length in range(1, _LONGEST_SHIFT + 1, 2):
        factors = set(_factors(length, dimension))
        if not any(factors == set(_factors(d, dimension)) for d in range(1, length, 2)):
            lengths += [length] * (min(6, len(factors - seen)) + 1 + 4 * (1 < length < 32))
        seen |= factors
    return np.array(lengths)


def _random_shift(
    dimension: int, order: float, rng: np.random.Generator
) -> tuple[Array, list[int], int]:
    """Return a block diagonal matrix, where its blocks start, and a multiple of its order."""
    lengths = _shift_lengths(dimension)
    lengths = lengths[lengths <= 1.5 * order]
    while True:
        length, repeats = int(rng.choice(lengths)), (1, 1, 1, 1, 2, 2, 4)[rng.integers(7)]
        rows, starts, fixed = np.zeros(dimension, dtype=np.int64), [0], 0
        while fitting := _factors(length, dimension - starts[-1]):
            degrees = np.cumsum([len(factor) - 1 for factor in fitting])
            factor = fitting[degrees.searchsorted(rng.integers(degrees[-1]), side="right")]
            room = (dimension - starts[-1]) // (len(factor) - 1)
            block = _companion(factor, min(int(rng.integers(1, repeats + 2)), repeats, room))
            rows[starts[-1] :][: len(block)] = block << starts[-1]
            starts, fixed = [*starts, starts[-1] + len(block)], fixed + (len(factor) == 2)
        if fixed <= 1 + dimension // 3 + (length == 1) * 2:
            return rows, starts[:-1], length * repeats


@kernel
def _shear(shift: Array, period: int, split: int, polynomial: Array, state: Array) -> Array:
    """Return I + N, where N is a polynomial in conjugation applied to a random corner block."""
    total, term = 1 << np.arange(len(shift)), np.zeros(len(shift), np.int64)
    inverse, spare, is_upper = power(shift, period - 1), term.copy(), random_below(state, 2)
    for row in range(len(shift)):
        bits = random_below(state, 1 << len(shift))
        if (row < split) == is_upper:
            term[row] = bits >> split << split if is_upper else bits & (1 << split) - 1
    for coefficient in polynomial:
        for row in range(len(shift)):
            total[row] ^= term[row] * coefficient
        multiply(shift, term, spare)
        multiply(spare, inverse, term)
    return total


@cache
def _cofactors(period: int) -> list[Array]:
    """Divide x^period - 1 by each of its small factors."""
    small = _factors(period // math.gcd(period, 4), 6)
    return [cyclic.cofactor(factor, period) for factor in small]


@kernel
def _random_images(generators: Array, elements: Array, period: int, state: Array) -> Array:
    """Guess where an automorphism sends the generators. Most guesses are wrong, and cost little."""
    images, style = generators.copy(), random_below(state, 8)
    if style >= 3:
        # A power of 2 keeps each factor, and adding the odd part of the period makes it a unit.
        exponent = (2 << random_below(state, 12)) + period // (period & -period)
        exponent = random_below(state, period) if style == 7 else exponent
        images[0] = power(generators[0], period - 1 if style == 6 else exponent)
    for which in range(1, len(generators)):
        wanted = fixed_dimension(generators[which])
        for _ in range(_TRIES if style and random_below(state, 2) else 0):
            option = elements[random_below(state, len(elements))]
            if fixed_dimension(option) == wanted:
                images[which] = option
                break
    return images


@kernel
def _normalising(
    generators: Array, elements: Array, slots: Array, period: int, most: int, state: Array
) -> Array:
    """Return a matrix that multiplies the group's order by up to `most`, or an empty array."""
    size = generators.shape[1]
    solutions = intertwiners(generators, _random_images(generators, elements, period, state))
    for _ in range(_TRIES if len(solutions) else 0):
        matrix = random_sum(solutions, state)
        if rank(matrix) < size:
            continue
        running, index = matrix.copy(), 1
        while index < 256 and slots[slot_of(running, elements, slots)] < 0:
            multiply(running, matrix, running)
            index += 1
        step, count = 1, 0
        for divisor in range(2, most + 1 if index < 256 else 0):
            if index % divisor == 0:
                count += 1
                step = divisor if random_below(state, count) == 0 else step
        if step > 1:
            found = power(matrix, index // step)
            # A map that fixes much of the space leaves too many orbits.
            if 2 * fixed_dimension(power(found, step // 2 if step % 2 == 0 else 1)) <= size + 3:
                return found
    return np.empty(0, np.int64)


def random_tower(dimension: int, order: float, rng: np.random.Generator) -> Array:
    """Return the generators of a group of about this order, or a smaller one."""
    shift, starts, period = _random_shift(dimension, order, rng)
    generators, state = shift[None], random_state(rng)
    if len(starts) > 1 and 2 * period <= order and rng.random() < 0.4:
        cofactors, split = _cofactors(period), int(rng.choice(starts[1:]))
        shear = _shear(shift, period, split, cofactors[rng.integers(len(cofactors))], state)
        if 0 < len(generated(np.array([shift, shear]))[0]) <= 4 * order:
            generators = np.array([shift, shear])
    return _built_up(generators, period, order, state)


def varied_tower(generators: Array, order: float, rng: np.random.Generator) -> Array:
    """Build again on a group, or on a random subgroup of it.

    A few groups take most of the fresh draws. Steps away from known ones reach the rare groups.
    """
    elements = generated(generators)[0]
    for _ in range(_TRIES if len(elements) >= order or rng.random() < 0.7 else 0):
        chosen = rng.choice(elements[1:], rng.integers(1, 4))
        chosen = np.array([power(each, rng.choice([1, 1, 1, 2, 3])) for each in chosen])
        if max(2, order / _LARGEST_STEP) <= len(generated(chosen)[0]) < len(elements):
            generators = chosen
            break
    period = len(generated(generators[:1])[0])
    return _built_up(generators, period, order, random_state(rng))


def _built_up(generators: Array, period: int, order: float, state: Array) -> Array:
    """Add floors up to about this order. `period` is a multiple of the first generator's order."""
    elements, slots = generated(generators)
    for _ in range(12):
        most = int(min(_LARGEST_STEP, 1.5 * order / len(elements), MAX_ORDER // len(elements)))
        if most < 2 or len(generators) == _MOST_GENERATORS:
            break
        if len(found := _normalising(generators, elements, slots, period, most, state)):
            generators = np.vstack([generators, found])
            elements, slots = generated(generators)
    return generators
