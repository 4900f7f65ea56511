"""Random small groups, each with its multiplication table and a sample of its subgroups."""

import math
from functools import lru_cache

import numpy as np

from codebooks._runtime.jit import kernel, random_below, random_state
from codebooks._types import Array

MAX_ORDER = 1500
_SUBGROUP_DRAWS = 600
_MAX_GENERATORS = 7
_WREATHS = [(3,), (4,), (5,), (6,), (7,), (2, 2), (3, 2), (4, 2), (2, 3), (3, 3), (2, 4), (3, 4)]
_WREATHS += [(5, 2), (2, 5), (4, 3), (2, 2, 2), (3, 2, 2), (2, 3, 2)]
_MODULES = [(2, 2), (2, 3), (2, 4), (2, 5), (2, 6), (3, 2), (3, 2), (3, 3), (3, 3), (3, 4), (3, 5)]
_MODULES += [(4, 2), (4, 2), (4, 3), (5, 2), (5, 2), (5, 3), (7, 2)]


def _random_generators(rng: np.random.Generator) -> Array:
    """Draw permutations that act on one to three small sets at once."""
    count, parts, degree = int(rng.integers(1, 5)), [], 0
    for _ in range((1, 1, 2, 2, 3)[rng.integers(5)]):
        style = rng.random()
        if style < 0.35:
            size = int(2 ** rng.uniform(1, 5.1))
            units = [unit for unit in range(1, size) if math.gcd(unit, size) == 1]
            scales = rng.choice(units, (count, 1)) ** int(rng.integers(3))
            part = (scales * np.arange(size) + rng.integers(size, size=(count, 1))) % size
        elif style < 0.65:
            levels = _WREATHS[rng.integers(len(_WREATHS))]
            part = np.array([_wreath_element(levels, rng) for _ in range(count)])
        else:
            part = _affine(*_MODULES[rng.integers(len(_MODULES))], count, rng)
        parts.append(part + degree)
        degree += part.shape[1]
    return np.hstack(parts)


def _wreath_element(levels: tuple[int, ...], rng: np.random.Generator) -> Array:
    """Permute blocks, then the blocks within each, and so on down."""
    if not levels:
        return np.zeros(1, dtype=np.int64)
    width, inner = math.prod(levels[1:]), _wreath_element(levels[1:], rng)
    is_diagonal = rng.random() < 0.3
    return np.concatenate(
        [
            block * width + (inner if is_diagonal else _wreath_element(levels[1:], rng))
            for block in rng.permutation(levels[0])
        ]
    )


def _affine(modulus: int, rank: int, count: int, rng: np.random.Generator) -> Array:
    """Follow powers of a random linear map, and sometimes of a second, by translations."""
    places = modulus ** np.arange(rank)
    vectors = np.arange(modulus**rank)[:, None] // places % modulus
    linear: list[Array] = []
    while len(linear) < 2:
        images = vectors @ rng.integers(modulus, size=(rank, rank)) % modulus @ places
        if images[1:].all():
            powers = [images]
            while (powers[-1] != np.arange(len(images))).any():
                powers.append(images[powers[-1]])
            steps = [step for step in range(1, len(powers) + 1) if len(powers) % step == 0]
            step = steps[rng.integers(len(steps))]
            linear.append(np.array(powers[step - 1 :: step]))
    maps = [linear[int(rng.random() < 0.15)] for _ in range(count)]
    moved = vectors[np.array([powers[rng.integers(len(powers))] for powers in maps])]
    return np.asarray((moved + rng.integers(modulus, size=(count, 1, rank))) % modulus @ places)


@kernel
def _multiplication_table(generators: Array, keys: Array) -> Array:
    """Return table[g, h] = gh, with the identity first; it is empty if the group is too large."""
    degree = generators.shape[1]
    elements = np.empty((MAX_ORDER + 1, degree), np.int16)
    steps = np.empty((len(generators), MAX_ORDER), np.int16)
    parents = np.empty((MAX_ORDER + 1, 2), np.int64)
    slots, hashes = np.full(8192, -1, np.int64), np.zeros(MAX_ORDER + 1, np.int64)
    for point in range(degree):
        elements[0, point] = point
        hashes[0] += keys[point] * point
    slots[hashes[0] & 8191], order, position = 0, 1, 0
    while position < order:
        for which in range(len(generators)):
            key = 0
            for point in range(degree):
                elements[order, point] = generators[which, elements[position, point]]
                key += keys[point] * elements[order, point]
            slot = key & 8191
            while slots[slot] >= 0 and hashes[slots[slot]] != key:
                slot = (slot + 1) & 8191
            if slots[slot] < 0:
                if order == MAX_ORDER:
                    return np.empty((0, 0), np.int16)
                slots[slot], hashes[order] = order, key
                parents[order, 0], parents[order, 1] = which, position
                order += 1
            steps[which, position] = slots[slot]
        position += 1
    table = np.empty((order, order), np.int16)
    for g in range(order):
        for h in range(order):
            table[g, h] = steps[parents[g, 0], table[parents[g, 1], h]] if g else h
    return table


@kernel
def _draw_subgroups(table: Array, state: Array) -> tuple[Array, Array]:
    """Return members and generators. Each is drawn inside the group or an earlier subgroup."""
    members = np.zeros((_SUBGROUP_DRAWS, len(table)), np.bool_)
    generators = np.zeros((_SUBGROUP_DRAWS, _MAX_GENERATORS), np.int64)
    listed = np.zeros((_SUBGROUP_DRAWS, len(table)), np.int16)
    orders = np.ones(_SUBGROUP_DRAWS, np.int64)
    for draw in range(_SUBGROUP_DRAWS):
        parent = random_below(state, draw) if draw % 3 else -1
        count = min(draw, 1 + random_below(state, 1 + random_below(state, _MAX_GENERATORS)))
        for i in range(count):
            index = random_below(state, len(table) if parent < 0 else orders[parent])
            generators[draw, i] = index if parent < 0 else listed[parent, index]
        members[draw, 0], position = True, 0
        while position < orders[draw]:
            for i in range(count):
                product = table[generators[draw, i], listed[draw, position]]
                if not members[draw, product]:
                    members[draw, product], listed[draw, orders[draw]] = True, product
                    orders[draw] += 1
            position += 1
    return members, generators


class SmallGroup:
    """The group that a seed draws."""

    def __init__(self, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self.table = np.empty((0, 0), dtype=np.int16)
        while len(self.table) < 2:
            generators = _random_generators(rng)
            keys = np.asarray(rng.integers(2**40, size=generators.shape[1]))
            self.table = _multiplication_table(generators, keys)
        members, generators = _draw_subgroups(self.table, random_state(rng))
        distinct = np.unique(members @ rng.integers(2**40, size=len(self)), return_index=True)[1]
        self.subgroups, self.generators = members[distinct], generators[distinct]
        self.orders = self.subgroups.sum(axis=1)
        self._cosets: dict[int, tuple[Array, Array]] = {}
        self._inside: dict[int, Array] = {}

    def __len__(self) -> int:
        return len(self.table)

    def cosets(self, subgroup: int) -> tuple[Array, Array]:
        """Return one element of each left coset, and the number of each element's coset."""
        if subgroup not in self._cosets:
            least = self.table[:, self.subgroups[subgroup]].min(axis=1)
            self._cosets[subgroup] = np.unique(least, return_inverse=True)
        return self._cosets[subgroup]

    def inside(self, subgroup: int) -> Array:
        """List the subgroups of a subgroup, itself included."""
        if subgroup not in self._inside:
            is_inside = self.subgroups[subgroup][self.generators].all(axis=1)
            self._inside[subgroup] = np.flatnonzero(is_inside)
        return self._inside[subgroup]


small_group = lru_cache(maxsize=1)(SmallGroup)
