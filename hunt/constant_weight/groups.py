"""Draw random groups of column permutations, of the kinds that good codes tend to have.

A group is drawn from a classical family, and then given a new action: each orbit of columns is
one of its own orbits, or the cosets of one of its subgroups.
"""

import math
from collections.abc import Callable

import numpy as np

from codebooks._generators.algebra.fields import field, prime_power
from codebooks._types import Array
from hunt.groups.permutations import (
    Group,
    permutation,
    random_power,
    side_by_side,
)

Generators = list[bytes]

_ATTEMPTS = 400
_SUBGROUPS = 6
_ARRANGEMENTS = 6


def _size(points: int, is_allowed: Callable[[int], object], rng: np.random.Generator) -> int:
    """Favour sizes that nearly fill the points with one, two or three orbits."""
    sizes = [size for size in range(2, max(2, points) + 1) if is_allowed(size)]
    odds = np.array([size / (1 + points % size) ** 1.5 for size in sizes])
    return sizes[int(np.searchsorted(odds.cumsum(), rng.random() * odds.sum()))]


def _modular(points: int, rng: np.random.Generator) -> Generators:
    """A cyclic shift, with up to two multipliers."""
    modulus = _size(points, bool, rng)
    x, units = np.arange(modulus), [a for a in range(1, modulus) if math.gcd(a, modulus) == 1]
    multipliers = [permutation(x * a % modulus) for a in rng.choice(units, rng.integers(3))]
    return [permutation((x + 1) % modulus), *(random_power(m, rng) for m in multipliers)]


def _frobenius(order: int) -> Array:
    gf = field(order)
    return np.append(0, gf.powers[gf.logs[1:] * gf.prime % (order - 1)])


def _semilinear(points: int, rng: np.random.Generator) -> Generators:
    """Maps x -> a x^s + b of a finite field."""
    gf = field(_size(points, prime_power, rng))
    x = np.arange(gf.order)
    found = [permutation(gf.add(x, b)) for b in rng.integers(1, gf.order, rng.integers(1, 4))]
    for a in rng.integers(1, gf.order, rng.integers(1, 3)):
        base = _frobenius(gf.order) if rng.random() < 0.4 else x
        found.append(random_power(permutation(gf.multiply(base, a)), rng))
    return found


def _affine(points: int, rng: np.random.Generator) -> Generators:
    """Affine maps of a vector space over the integers modulo a small number."""
    spaces = [(q, m) for q in range(2, 8) for m in range(2, 6) if q**m <= max(4, points)]
    modulus, dimension = spaces[rng.integers(len(spaces))]
    places = modulus ** np.arange(dimension)
    vectors = np.arange(modulus**dimension)[:, None] // places % modulus
    shifts = vectors[rng.integers(len(vectors), size=rng.integers(3))]
    found = [permutation((vectors + shift) % modulus @ places) for shift in shifts]
    wanted, is_triangular = max(2, len(found) + int(rng.integers(1, 3))), rng.random() < 0.3
    while len(found) < wanted:
        matrix = rng.integers(modulus, size=(dimension + 1, dimension))
        if is_triangular:
            matrix[1:] = np.triu(matrix[1:], 1) + np.eye(dimension, dtype=int)
        images = permutation((vectors @ matrix[1:] + matrix[0]) % modulus @ places)
        if len(set(images)) == len(images):
            found.append(random_power(images, rng))
    return found


def _projective(points: int, rng: np.random.Generator) -> Generators:
    """Maps x -> (a x + b) / (c x + d) of a finite field with a point at infinity."""
    gf = field(_size(points - 1, prime_power, rng))
    q, found = gf.order, list[bytes]()
    # Point q is infinity.
    x, y = np.append(np.arange(q), 1), np.append(np.ones(q, dtype=int), 0)
    while len(found) < 2:
        a, b, c, d = rng.integers(q, size=4)
        top = gf.add(gf.multiply(x, a), gf.multiply(y, b))
        bottom = gf.add(gf.multiply(x, c), gf.multiply(y, d))
        ratios = np.where(bottom, gf.multiply(top, gf.powers[-gf.logs[bottom]]), q)
        if len(set(ratios)) > q:
            twisted = np.append(_frobenius(q), q)[ratios] if rng.random() < 0.2 else ratios
            found.append(random_power(permutation(twisted), rng))
    return found


def _wreath(points: int, rng: np.random.Generator) -> Generators:
    """Permutations that keep blocks of points together."""
    size = int(rng.integers(2, 8))
    blocks, found = int(rng.integers(1, 1 + max(1, min(points, 16) // size))), []
    for _ in range(rng.integers(2, 4)):
        images = [size * block + rng.permutation(size) for block in rng.permutation(blocks)]
        found.append(random_power(permutation(np.concatenate(images)), rng))
    return found


def _product(points: int, rng: np.random.Generator) -> Generators:
    """Two groups on separate points, with their generators paired at random."""
    small = int(rng.integers(2, 7))
    factors = [
        _FAMILIES[rng.integers(5)](size, rng) for size in (max(3, points // small), small + 1)
    ]
    count = max(map(len, factors)) + int(rng.integers(2))
    padded = [[*f, *[bytes(range(len(f[0])))] * (count - len(f))] for f in factors]
    return side_by_side([[f[i] for i in rng.permutation(count)] for f in padded])


_FAMILIES = [_modular, _semilinear, _affine, _projective, _wreath, _product, _product, _affine]


def _arranged(
    actions: list[Generators], degree: int, rng: np.random.Generator
) -> Generators | None:
    """Fill the points with orbits, the long ones by preference, and leave few points fixed."""
    chosen, left = list[Generators](), degree
    while fitting := [action for action in actions if 1 < len(action[0]) <= left]:
        if chosen and left <= 3 and rng.random() < 0.4:
            break
        odds = np.cumsum([len(action[0]) ** 2 for action in fitting])
        chosen.append(fitting[np.searchsorted(odds, rng.random() * odds[-1])])
        left -= len(chosen[-1][0])
    if not chosen or left > 2 + degree // 8:
        return None
    return side_by_side([*chosen, [bytes(range(left))] * len(chosen[0])])


def random_group(degree: int, orders: range, rng: np.random.Generator) -> Group:
    """Draw a group whose order is in the range; failing that, return the trivial one."""
    for _ in range(_ATTEMPTS):
        generators = _FAMILIES[rng.integers(len(_FAMILIES))](degree, rng)
        group = Group.within(len(generators[0]), generators, orders[-1])
        if group is None or group.order not in orders:
            continue
        actions = group.orbit_actions()
        if rng.random() < 0.8:
            subgroups = (group.random_subgroup(t, rng) for t in range(_SUBGROUPS))
            actions += [group.coset_action(s) for s in subgroups if group.order <= degree * s.order]
        for _ in range(_ARRANGEMENTS):
            if (arranged := _arranged(actions, degree, rng)) is not None:
                found = Group.of(degree, arranged)
                # An element that moves few points takes most words too near to themselves.
                fixed = (found.images()[1:] == np.arange(degree)).sum(axis=1)
                if found.order in orders and fixed.max(initial=0) <= degree // 2:
                    return found
    return Group.of(degree)
