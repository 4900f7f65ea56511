"""The geometry of the classes' points: directions and neighbourhoods."""

import numpy as np

from codebooks._types import Array


def orthonormal(columns: Array) -> Array:
    """Return the nearest matrix with orthonormal columns, or rows if there are fewer of those.

    Directions that the columns do not span are left at zero.
    """
    if len(columns) < columns.shape[1]:
        return orthonormal(columns.T).T
    precise = columns.astype(float)
    values, vectors = np.linalg.eigh(precise.T @ precise)
    roots = np.sqrt(np.where(values > 1e-13 * values[-1], values, np.inf))
    nearest: Array = columns @ ((vectors / roots) @ vectors.T).astype(columns.dtype)
    return nearest


def decorrelated(columns: Array, power: float) -> Array:
    """Turn the columns away from each other. At a power of 1/2 they are nearly orthogonal."""
    if len(columns) < columns.shape[1]:
        return decorrelated(columns.T, power).T
    values, vectors = np.linalg.eigh(columns.T @ columns)
    scales = (values.clip(0) / (values.mean() or 1) + 0.1) ** -power
    turned: Array = columns @ ((vectors * scales) @ vectors.T)
    return turned


def directions_of(points: Array) -> Array:
    """Return unit vectors, whose inner products are the classes' cosine similarities."""
    directions: Array = points / np.linalg.norm(points, axis=1, keepdims=True).clip(1e-9)
    return directions


def neighbourhoods(points: Array, size: int, rng: np.random.Generator) -> list[Array]:
    """Halve the classes across random directions, until no part has more than `size`."""
    parts = [np.arange(len(points))]
    while len(parts[0]) > size:
        halves = []
        for part in parts:
            first, second = points[rng.choice(part, 2, replace=False)]
            order = part[np.argsort(points[part] @ (first - second), kind="stable")]
            halves += np.array_split(order, 2)
        parts = halves
    return parts
