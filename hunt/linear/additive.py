"""The orbits of a random group on the possible columns of an additive code over GF(p^e).

A column is a subspace of e dimensions over GF(p). A codeword is zero there if its hyperplane holds
that whole subspace.
"""

import numpy as np

from codebooks._generators.algebra.fields import field
from codebooks._generators.algebra.projective import Incidence, ProjectiveSpace
from codebooks._types import Array
from hunt.linear.groups import Style, orbits_of
from hunt.linear.matrices import product
from hunt.linear.orbits import Orbits, drawn_group
from hunt.linear.spaces import projective_space

_SUBSPACES = 400
# For every alphabet but the binary one.
SHORT_CODES = Style(
    shift_bits=6.6,
    longest_shift=100,
    root_degree=0,
    fixed_share=1,
    shear_share=0,
    longest_orbit=80,
    orbits_of_a_size=600,
    most_hyperplanes=4000,
)


class AdditiveOrbits(Orbits):
    """The group that a seed draws, for codes of prime^dimension words."""

    def __init__(self, alphabet: int, prime: int, dimension: int, group: int) -> None:
        self._space, self._width = projective_space(prime, dimension), field(alphabet).degree
        rng, longest = np.random.default_rng(group), SHORT_CODES.longest_orbit
        maps, self._hyperplanes = drawn_group(self._space, SHORT_CODES, rng)
        super().__init__(_subspace_orbits(self._space, maps, self._width, longest, rng))

    def _count_loads(self) -> Array:
        p, width = self._space.order, self._width
        points = self.members(np.arange(len(self.sizes))).ravel()
        ends = np.cumsum([0, *self.sizes]) * ((p**width - 1) // (p - 1))
        counts = Incidence(self._space, self._hyperplanes).counts(points, ends)
        # A hyperplane that does not hold a subspace still holds this many of its points.
        anyway = (p ** (width - 1) - 1) // (p - 1)
        return np.asarray((counts - anyway * self.sizes[:, None]) // p ** (width - 1))

    def generator(self, chosen: Array) -> Array:
        columns, p = self.members(chosen), self._space.order
        # Among a subspace's points in order, those at 0, 1, 1 + p are a basis.
        basis = (0, 1, 1 + p)[: self._width]
        digits = (self._space.vectors(columns[:, i]) * p**place for place, i in enumerate(basis))
        return np.asarray(sum(digits)).T


def _subspace_orbits(
    space: ProjectiveSpace, maps: Array, width: int, longest: int, rng: np.random.Generator
) -> list[Array]:
    """Follow random subspaces. Short orbits are rare, so many start from symmetric points."""
    points, starts = orbits_of(maps)
    bases = rng.integers(len(space), size=(_SUBSPACES, width))
    sizes = np.repeat(np.diff(starts), np.diff(starts))
    for basis in bases[: _SUBSPACES // 2]:
        orbit_size = rng.choice(np.unique(sizes))
        basis[:] = rng.choice(points[sizes <= orbit_size], width)
        if rng.random() < 0.5:
            word = maps[rng.integers(len(maps), size=rng.integers(1, 12))]
            for place in range(1, width):
                basis[place] = basis[place - 1]
                for images in word:
                    basis[place] = images[basis[place]]
    inner = projective_space(space.order, width)
    coefficients = inner.vectors(np.arange(len(inner)))
    spans = [product(space.field, coefficients, space.vectors(basis)) for basis in bases]
    independent = np.array([span for span in spans if span.any(axis=1).all()])
    subspaces = space.points(independent.reshape(-1, space.dimension)).reshape(-1, len(inner))
    moves, orbits = maps.tolist(), []
    seen: set[tuple[int, ...]] = set()
    for subspace in np.sort(subspaces).tolist():
        orbit = [] if tuple(subspace) in seen else [tuple(subspace)]
        members = set(orbit)
        for member in orbit:
            moved = [tuple(sorted(move[point] for point in member)) for move in moves]
            orbit += [image for image in dict.fromkeys(moved) if image not in members]
            members.update(moved)
            if len(orbit) > longest:
                break
        seen |= members
        if 0 < len(orbit) <= longest:
            orbits.append(np.array(orbit))
    return orbits
