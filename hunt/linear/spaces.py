"""Projective spaces, with a quicker one for binary codes."""

from functools import lru_cache

import numpy as np

from codebooks._distance.transform import walsh_hadamard
from codebooks._generators.algebra.projective import ProjectiveSpace
from codebooks._types import Array


class _BinarySpace(ProjectiveSpace):
    """The same answers, sooner: a point is its vector less one, and a sum is an exclusive or."""

    def points(self, vectors: Array) -> Array:
        return np.asarray(vectors @ self.places - 1)

    def loads(self, points: Array) -> Array:
        counts = np.bincount(points + 1, minlength=len(self) + 1)
        return np.asarray((len(points) + walsh_hadamard(counts)[1:].astype(np.int32)) >> 1)


@lru_cache(maxsize=32)
def projective_space(order: int, dimension: int) -> ProjectiveSpace:
    return (_BinarySpace if order == 2 else ProjectiveSpace)(order, dimension)
