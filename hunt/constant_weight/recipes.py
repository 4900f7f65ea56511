"""Recipes for codes of one weight. The long search starts from `weight_orbits`."""

from functools import lru_cache

import numpy as np

from hunt.constant_weight.code import InvariantCode, Shape, improved, unpacked
from hunt.constant_weight.groups import random_group
from hunt.groups.permutations import Group

_WORK_UNIT = 1_000_000
_LARGEST_ORDER = 12_000


@lru_cache(maxsize=4)
def seeded_group(degree: int, seed: int) -> Group:
    rng = np.random.default_rng([degree, seed])
    least = 2 + int(rng.lognormal(np.log(degree), 1.3))
    return random_group(degree, range(min(least, 1000), min(6 * least, _LARGEST_ORDER)), rng)


def weight_orbits(length: int, distance: int, weight: int, seed: int, work: int) -> InvariantCode:
    """Search from nothing, under a random group."""
    empty = InvariantCode.empty(Shape(length, distance, weight), seeded_group(length, seed))
    return refine(empty, seed, work)


def refine(code: InvariantCode, seed: int, work: int) -> InvariantCode:
    """Search on, under the same group."""
    return improved(code, work * _WORK_UNIT, np.random.default_rng(seed))


def subgroup(code: InvariantCode, seed: int, tries: int) -> InvariantCode:
    """Give up some symmetry; with no tries, all of it."""
    return code.under(code.group.random_subgroup(tries, np.random.default_rng(seed)))


def regroup(code: InvariantCode, distance: int, weight: int) -> InvariantCode:
    """Keep only the group: one that suits a code often suits others of its length."""
    return InvariantCode.empty(Shape(code.shape.length, distance, weight), code.group)


def shorten_weight(code: InvariantCode, bit: int) -> InvariantCode:
    """Keep the words with this bit in the column where it is commonest, and drop the column."""
    length, distance, weight = code.shape
    has_bit = unpacked(code.words, length) == bit
    point = int(has_bit.sum(axis=0).argmax())
    kept = code.words[has_bit[:, point]]
    words = kept & (1 << point) - 1 | kept >> (point + 1) << point
    shape = Shape(length - 1, distance, weight - bit)
    return InvariantCode(shape, _stabiliser(code.group, point), words)


def _stabiliser(group: Group, point: int) -> Group:
    """Return the elements that fix a point, acting on the other points."""
    renumber = bytes(p - (p > point) for p in range(256))
    found = Group.of(group.degree - 1)
    seen = set(found.elements)
    for element in group.elements:
        if (
            element[point] == point
            and (rest := element.translate(renumber, bytes([point]))) not in seen
        ):
            found = Group.of(found.degree, (*found.generators, rest))
            seen = set(found.elements)
    return found


def lengthen_weight(code: InvariantCode, bit: int) -> InvariantCode:
    """Add a constant column."""
    length, distance, weight = code.shape
    group = Group.of(length + 1, [each + bytes([length]) for each in code.group.generators])
    return InvariantCode(
        Shape(length + 1, distance, weight + bit), group, code.words | bit << length
    )
