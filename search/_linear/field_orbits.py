"""The orbits of a random group on the possible columns of a code over a field.

A column of a linear code is a point. A column of an additive code over GF(p^e) is a subspace of e
dimensions over GF(p), and a codeword is zero there if its hyperplane holds that whole subspace.
Hyperplanes in one orbit hold equally many columns, so one of each is enough.
"""

import numpy as np

from codebooks._generators.algebra.fields import field
from codebooks._generators.algebra.matrices import product
from codebooks._generators.algebra.projective import Incidence, ProjectiveSpace, projective_space
from codebooks._types import Array
from codebooks.search._linear.groups import LONG_CODES, SHORT_CODES, orbits_of, random_group
from codebooks.search._linear.orbits import Orbits, sampled_orbits

_SUBSPACES = 400


class FieldOrbits(Orbits):
    """The group that a seed draws, for codes of scalars^dimension words."""

    def __init__(self, alphabet: int, scalars: int, dimension: int, group: int) -> None:
        space, rng = projective_space(scalars, dimension), np.random.default_rng(group)
        style = LONG_CODES if alphabet == 2 else SHORT_CODES
        # The group is to leave from 32 orbits up to a few thousand.
        least_order = len(space) / 2 ** rng.uniform(5, 8 + len(space).bit_length() / 5)
        while True:
            maps, duals = random_group(space, min(least_order, 150), style, rng)
            hyperplanes, starts = orbits_of(duals)
            if len(starts) <= style.most_hyperplanes:
                break
        width = 1 if scalars == alphabet else field(alphabet).degree
        if width == 1:
            orbits = sampled_orbits(maps, style.longest_orbit, style.orbits_of_a_size, rng)
        else:
            orbits = _subspace_orbits(space, maps, width, style.longest_orbit, rng)
        self._space, self._hyperplanes, self._width = space, hyperplanes[starts[:-1]], width
        super().__init__(orbits)

    def _count_loads(self) -> Array:
        p, width = self._space.order, self._width
        points = self.members(np.arange(len(self.sizes))).ravel()
        ends = np.cumsum([0, *self.sizes]) * ((p**width - 1) // (p - 1))
        counts = Incidence(self._space, self._hyperplanes).counts(points, ends)
        if width == 1:
            return counts
        # A hyperplane that does not hold a subspace still holds this many of its points.
        anyway = (p ** (width - 1) - 1) // (p - 1)
        return np.asarray((counts - anyway * self.sizes[:, None]) // p ** (width - 1))

    def generator(self, chosen: Array) -> Array:
        columns, p = self.members(chosen), self._space.order
        if self._width == 1:
            return self._space.vectors(columns).T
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
