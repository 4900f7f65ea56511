"""Small permutation groups. A permutation is the bytes of its images, so composing is one call."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from codebooks._types import Array


def permutation(images: Iterable[int]) -> bytes:
    return bytes(map(int, images))


def _table(element: bytes) -> bytes:
    return element.ljust(256, b"\0")


def compose(first: bytes, second: bytes) -> bytes:
    return first.translate(_table(second))


def random_power(element: bytes, rng: np.random.Generator) -> bytes:
    """Raise an element to a divisor of its order, since small orders make small groups."""
    powers = [element]
    while (following := compose(powers[-1], element)) != element:
        powers.append(following)
    divisors = [d for d in range(1, max(2, len(powers))) if len(powers) % d == 0]
    return powers[divisors[rng.integers(len(divisors))] - 1]


def side_by_side(actions: Sequence[Sequence[bytes]]) -> list[bytes]:
    """Let the same generators act on several sets of points at once."""
    joined = [b""] * len(actions[0])
    for action in actions:
        joined = [
            left + bytes(len(left) + image for image in right)
            for left, right in zip(joined, action, strict=True)
        ]
    return joined


@dataclass(frozen=True)
class Group:
    """`elements` starts with the identity."""

    generators: tuple[bytes, ...]
    elements: tuple[bytes, ...]

    @classmethod
    def within(cls, degree: int, generators: Sequence[bytes], largest: int) -> Self | None:
        """Generate a group, unless it has more than `largest` elements."""
        elements, tables = [bytes(range(degree))], [_table(g) for g in generators]
        seen = set(elements)
        for element in elements:
            for table in tables:
                if (product := element.translate(table)) not in seen:
                    seen.add(product)
                    elements.append(product)
            if len(elements) > largest:
                return None
        return cls(tuple(generators), tuple(elements))

    @classmethod
    def of(cls, degree: int, generators: Sequence[bytes] = ()) -> Self:
        group = cls.within(degree, generators, 2**62)
        assert group is not None
        return group

    @property
    def order(self) -> int:
        return len(self.elements)

    @property
    def degree(self) -> int:
        return len(self.elements[0])

    def images(self) -> Array:
        """Return the image of each point under each element, as (order, degree)."""
        return np.frombuffer(b"".join(self.elements), np.uint8).reshape(self.order, -1)

    def random_subgroup(self, tries: int, rng: np.random.Generator) -> "Group":
        """Grow a proper subgroup, by offering it so many random elements."""
        found = Group.of(self.degree)
        for index in rng.integers(self.order, size=tries):
            element = random_power(self.elements[index], rng)
            if element not in found.elements:
                generators = (*found.generators, element)
                found = Group.within(self.degree, generators, self.order // 2) or found
        return found

    def orbit_actions(self) -> list[list[bytes]]:
        """Return what the generators do to each orbit of points."""
        orbits = sorted({tuple(np.unique(images).tolist()) for images in self.images().T})
        return [
            [
                bytes(orbit.index(generator[point]) for point in orbit)
                for generator in self.generators
            ]
            for orbit in orbits
        ]

    def coset_action(self, subgroup: "Group") -> list[bytes]:
        """Return what the generators do to the cosets of a subgroup."""
        cosets = [min(subgroup.elements)]
        images: list[list[int]] = [[] for _ in self.generators]
        for coset in cosets:
            for generator, row in zip(self.generators, images, strict=True):
                table = _table(compose(coset, generator))
                leader = min(element.translate(table) for element in subgroup.elements)
                if leader not in cosets:
                    cosets.append(leader)
                row.append(cosets.index(leader))
        return [bytes(row) for row in images]
