"""Sift a symmetry's columns down to the orbits that the solver should choose among."""

from dataclasses import dataclass

import numpy as np

from codebooks._types import Array
from codebooks.search._engines.cpsat.symmetries import Symmetry

_ORBITS_OF_A_SIZE = 200
_MOST_TERMS = 30_000


@dataclass(frozen=True)
class Pool:
    """Different orbits of columns, and what each adds to a codebook."""

    leaders: Array  # (rows, count): a column of each orbit
    sizes: Array
    separations: Array  # (kinds of pair, count)
    weights: Array  # (kinds of row, count)

    @classmethod
    def of(
        cls, symmetry: Symmetry, length: int, weight: int | None, rng: np.random.Generator
    ) -> "Pool":
        """Keep the orbits that separate all pairs of rows most nearly alike."""
        moves, (first, second) = symmetry.moves, symmetry.pairs
        leaders, repeats = _different_orbits(symmetry, weight is not None, rng)
        separations = np.zeros((len(first), len(repeats)), dtype=np.int16)
        for move in moves:
            separations += leaders[move[first]] != leaders[move[second]]
        share = weight / length if weight else 0.5
        ideal = 2 * share * (1 - share) * len(leaders) / (len(leaders) - 1)
        order = ((separations / len(moves) - ideal) ** 2).sum(axis=0).argsort(kind="stable")
        sizes, most = len(moves) // repeats, min(_ORBITS_OF_A_SIZE, _MOST_TERMS // len(first))
        # Short orbits are the less even, but they alone fill odd lengths: each size has a quota.
        by_size = [order[sizes[order] == size][: most + 2 * length // size] for size in set(sizes)]
        kept = np.sort(np.concatenate([order[:0], *by_size]))
        leaders, repeats = leaders[:, kept], repeats[kept]
        weights = [leaders[moves[:, row]].sum(axis=0) for row in symmetry.anchors]
        return cls(
            leaders,
            sizes[kept],
            np.unique(separations[:, kept] // repeats, axis=0),
            np.array(weights) // repeats,
        )


def _different_orbits(
    symmetry: Symmetry, is_signed: bool, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return a column of each orbit, and how many of the moves leave its problem as it is."""
    columns = symmetry.columns
    # A column's hash is a sum of random integers, which its complement only negates.
    marks = rng.integers(2**40, size=len(columns)).astype(float)
    hashes = marks[symmetry.moves] @ (2.0 * columns - 1)
    is_usable = columns.any(axis=0) & ~columns.all(axis=0)
    if is_signed:  # the rows of an orbit that drops a column's complement would differ in weight
        is_usable &= (hashes != -hashes[0]).all(axis=0)
    usable, problems = np.flatnonzero(is_usable), np.abs(hashes)
    kept = usable[np.unique(problems.max(axis=0)[usable], return_index=True)[1]]
    return np.ascontiguousarray(columns[:, kept]), (problems == problems[0]).sum(axis=0)[kept]
