"""Random small groups of semilinear maps of a projective space.

The first generator multiplies by x in a sum of rings GF(q)[x]/f, where each f divides x^m - a.
Alone, it gives the quasi-twisted codes. Up to two more generators normalise it, or shear the space.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from codebooks._distance.transform import span
from codebooks._generators.algebra import cyclic
from codebooks._generators.algebra.fields import Field
from codebooks._generators.algebra.projective import ProjectiveSpace
from codebooks._runtime.jit import kernel
from codebooks._types import Array
from hunt.linear.factors import constacyclic_factors
from hunt.linear.matrices import echelon_form, matrix_power, product


@dataclass(frozen=True)
class Style:
    """Which groups to draw, and which orbits to keep."""

    shift_bits: float  # m is log-uniform up to 2 to this power, before any repeated roots
    longest_shift: int
    root_degree: int  # the roots may need a field of this degree, or of the space's dimension
    fixed_share: float  # at most this share of the dimensions may belong to blocks that fix a point
    shear_share: float
    longest_orbit: int
    orbits_of_a_size: int
    most_hyperplanes: int  # counted in orbits


# For binary codes.
LONG_CODES = Style(
    shift_bits=8,
    longest_shift=255,
    root_degree=21,
    fixed_share=0.25,
    shear_share=0.2,
    longest_orbit=255,
    orbits_of_a_size=2048,
    most_hyperplanes=8000,
)


@kernel
def _images(low: Array, high: Array, sums: Array, numbers: Array) -> Array:
    images = np.zeros(len(numbers), np.int64)
    for i in range(len(numbers)):
        left, right = low[numbers[i] % len(low)], high[numbers[i] // len(low)]
        for j in range(len(left) - 1, -1, -1):
            images[i] = images[i] * len(sums) + sums[left[j], right[j]]
    return images


@lru_cache(maxsize=8)
def _point_of_number(space: ProjectiveSpace) -> Array:
    points, vectors = np.arange(len(space)), space.vectors(np.arange(len(space)))
    table = np.zeros(space.order**space.dimension, dtype=np.int64)
    for scalar in range(1, space.order):
        table[space.field.products[scalar, vectors] @ space.places] = points
    return table


def _linear_map(space: ProjectiveSpace, matrix: Array) -> Array:
    """Return the permutation of the points that takes v to v times the matrix."""
    if space.order == 2:
        return np.asarray(span(matrix @ space.places)[1:] - 1)
    half, rows = space.dimension // 2, np.ascontiguousarray(matrix, dtype=np.uint8)
    low = space.span(rows[:half], space.order**half)
    high = space.span(rows[half:], space.order ** (space.dimension - half))
    return np.asarray(_point_of_number(space)[_images(low, high, space.field.sums, space.numbers)])


def _conjugates(arithmetic: Field, turns: int) -> Array:
    """Raise each element to the power p, so many times."""
    logs = arithmetic.logs[1:] * arithmetic.prime**turns % (arithmetic.order - 1)
    return np.append(0, arithmetic.powers[logs]).astype(np.uint8)


@lru_cache(maxsize=16)
def _frobenius_map(space: ProjectiveSpace, turns: int) -> Array:
    return space.points(_conjugates(space.field, turns)[space.vectors(np.arange(len(space)))])


def _both_maps(space: ProjectiveSpace, matrix: Array, turns: int = 0) -> Array:
    """Return the map v -> conjugate(v) matrix on the points, and its inverse on the hyperplanes."""
    if space.field.degree == 1:
        return np.array([_linear_map(space, matrix), _linear_map(space, matrix.T)])
    there, back = (_frobenius_map(space, t % space.field.degree) for t in (turns, -turns))
    return np.array([_linear_map(space, matrix)[there], back[_linear_map(space, matrix.T)]])


@kernel
def orbits_of(maps: Array) -> tuple[Array, Array]:
    """List the points orbit by orbit, and where each orbit starts."""
    size = maps.shape[1]
    points, starts = np.empty(size, np.int64), np.empty(size + 1, np.int64)
    seen = np.zeros(size, np.bool_)
    count = filled = 0
    for seed in range(size):
        if seen[seed]:
            continue
        starts[count] = head = filled
        count += 1
        points[filled], seen[seed] = seed, True
        filled += 1
        while head < filled:
            for generator in range(len(maps)):
                image = maps[generator, points[head]]
                if not seen[image]:
                    points[filled], seen[image] = image, True
                    filled += 1
            head += 1
    starts[count] = filled
    return points, starts[: count + 1]


def period_of(images: Array) -> int:
    """Return the order of a permutation."""
    return math.lcm(*np.unique(np.diff(orbits_of(images[None])[1])).tolist())


def _random_twist(order: int, rng: np.random.Generator) -> int:
    return (order - 1) // math.gcd(int(rng.integers(order - 1)), order - 1)


def _random_shift(
    space: ProjectiveSpace, least_order: float, style: Style, rng: np.random.Generator
) -> tuple[list[Array], int]:
    """Return the diagonal blocks of the first generator, and a multiple of its order."""
    q, p = space.order, space.field.prime
    while True:
        length, twist = int(2 ** rng.uniform(0, style.shift_bits)), _random_twist(q, rng)
        repeats = int(rng.choice([1, 1, 1, p, p, p * p]))
        if not least_order <= length * repeats <= style.longest_shift:
            continue
        root_degree = max(space.dimension, style.root_degree)
        factors = constacyclic_factors(q, length, twist, root_degree)
        moduli, room, fixed = [], space.dimension, 0
        while fitting := [factor for factor in factors if len(factor) - 1 <= room]:
            degrees = np.array([len(factor) - 1 for factor in fitting])
            factor = fitting[rng.choice(np.repeat(np.arange(len(fitting)), degrees))]
            power = min(int(rng.integers(1, repeats + 2)), repeats, room // (len(factor) - 1))
            moduli.append(cyclic.multiply([factor] * power, q))
            room, fixed = room - (len(moduli[-1]) - 1), fixed + (len(factor) == 2)
        # A large fixed space leaves most orbits short.
        if not room and fixed <= 1 + style.fixed_share * space.dimension:
            blocks = [cyclic.powers_modulo(modulus, len(modulus), q)[1:] for modulus in moduli]
            return blocks, length * repeats * twist


def _block_diagonal(blocks: list[Array]) -> Array:
    ends = np.cumsum([len(block) for block in blocks])
    margins = [(end - len(block), ends[-1] - end) for block, end in zip(blocks, ends, strict=True)]
    return np.vstack([np.pad(b, ((0, 0), m)) for b, m in zip(blocks, margins, strict=True)])


def _normalising(
    space: ProjectiveSpace, shift: Array, period: int, wanted: int, rng: np.random.Generator
) -> list[Array]:
    """Solve conjugate(A) X = c X A^t, and take a power of a random solution of small order."""
    arithmetic, m = space.field, space.dimension
    turns, identity = int(rng.integers(arithmetic.degree)), np.eye(m, dtype=np.uint8)
    exponent = pow(arithmetic.prime, turns + arithmetic.degree * int(rng.integers(m)), period)
    if rng.random() < 0.3:
        roots_of_one = [t for t in range(period) if pow(t, wanted, period) == 1 % period]
        exponent = int(rng.choice(roots_of_one))
    target = matrix_power(arithmetic, shift, exponent)
    if rng.random() < 0.15:
        target = arithmetic.products[rng.integers(1, space.order), target]
    left = np.kron(_conjugates(arithmetic, turns)[shift], identity)
    right = np.kron(identity, arithmetic.negatives[target.T])
    equations = echelon_form(arithmetic, arithmetic.sums[left, right])
    pivots = (equations != 0).argmax(axis=1)
    for _ in range(4):
        entries = rng.integers(space.order, size=(m * m, 1))
        entries[pivots] = 0
        entries[pivots] = arithmetic.negatives[product(arithmetic, equations, entries)]
        if len(echelon_form(arithmetic, entries.reshape(m, m))) == m:
            maps = _both_maps(space, entries.reshape(m, m), turns)
            order = period_of(maps[0])
            if (kept := math.gcd(order, wanted)) > 1:
                return [np.array([_power(images, order // kept) for images in maps])]
    return []


def _shear(
    space: ProjectiveSpace, blocks: list[Array], period: int, rng: np.random.Generator
) -> Array:
    """Return I + N, where N maps some blocks into the others and has few conjugates.

    The conjugates commute, and span a module that a small factor of x^period - 1 annihilates.
    """
    arithmetic, m, shift = space.field, space.dimension, _block_diagonal(blocks)
    split = sum(map(len, blocks[: rng.integers(1, len(blocks))]))
    coprime = period // math.gcd(period, arithmetic.prime**period)
    small = [f for f in constacyclic_factors(space.order, coprime, 1, period) if len(f) <= 7]
    inverse, total = matrix_power(arithmetic, shift, period - 1), np.eye(m, dtype=np.uint8)
    conjugate = np.zeros_like(total)
    conjugate[split:, :split] = rng.integers(space.order, size=(m - split, split))
    for coefficient in cyclic.cofactor(small[rng.integers(len(small))], period, space.order):
        total = arithmetic.sums[total, arithmetic.products[coefficient, conjugate]]
        conjugate = product(arithmetic, shift, product(arithmetic, conjugate, inverse))
    return _both_maps(space, total)


def _power(images: Array, exponent: int) -> Array:
    result = images
    for bit in f"{exponent:b}"[1:]:
        result = images[result[result]] if bit == "1" else result[result]
    return result


def random_group(
    space: ProjectiveSpace, least_order: float, style: Style, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return generators as permutations of the points, and of the hyperplanes."""
    while True:
        count = int(rng.choice([0, 0, 1, 1, 1, 1, 2]))
        extensions = rng.choice([2, 2, 3, 3, 4, 4, 5, 6, 6, 8, 9, 10, 12], count).tolist()
        if least_order <= 64 * math.prod(extensions):
            break
    blocks, period = _random_shift(space, max(2, least_order / math.prod(extensions)), style, rng)
    shift = _block_diagonal(blocks)
    maps = [_both_maps(space, shift)]
    if style.shear_share and len(blocks) > 1 and rng.random() < style.shear_share:
        maps += [_shear(space, blocks, period, rng) for _ in extensions]
    else:
        for wanted in extensions:
            maps += _normalising(space, shift, period, wanted, rng)
    return np.array([pair[0] for pair in maps]), np.array([pair[1] for pair in maps])
