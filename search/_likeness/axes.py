"""The geometry of the classes' points: principal axes, directions and neighbourhoods."""

from typing import Any

import numpy as np
from scipy import sparse

from codebooks._types import Array

MOST_AXES = 256
_POWER_STEPS = 2


def leading_axes(table: Any, count: int = MOST_AXES) -> Array:
    """Return orthonormal columns that span most of the variance between the rows.

    This is subspace iteration (Halko, Martinsson and Tropp, 2011). It centres the table
    implicitly, so a sparse one stays sparse.
    """
    rows, width = table.shape
    count = min(count, rows - 1, width)
    mean = np.asarray(table.mean(axis=0)).ravel()
    # The axes belong to the table, so they do not depend on the caller's seed.
    scores = np.random.default_rng(0).standard_normal((rows, count)).astype(table.dtype)
    for _ in range(_POWER_STEPS):
        axes = orthonormal(table.T @ (scores - scores.mean(axis=0)))
        scores = table @ axes - mean @ axes
    return axes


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


def narrowed(table: Any, rng: np.random.Generator) -> Array:
    """Return centred rows of at most MOST_AXES numbers, about as far apart as the table's."""
    rows, width = table.shape
    if min(rows, width) > MOST_AXES:
        # Near classes may differ only off the leading axes, so the rest is projected at random.
        leading, rest = leading_axes(table, MOST_AXES // 2), MOST_AXES // 2
        mixed = rng.standard_normal((width, rest), dtype=np.float32) / rest**0.5
        table = table @ np.hstack([leading, mixed - leading @ (leading.T @ mixed)])
    elif width > rows:
        products = table @ table.T
        return from_products(products.toarray() if sparse.issparse(products) else products)
    points: Array = table.toarray() if sparse.issparse(table) else table
    points = points - points.mean(axis=0)
    values, vectors = np.linalg.eigh((points.T @ points).astype(float))
    turned: Array = points @ _by_size(values, vectors).astype(points.dtype)
    return turned


def from_products(products: Array) -> Array:
    """Return centred points with about these inner products: classical scaling."""
    means = products.mean(axis=0)
    centred = products - means
    centred -= (means - means.mean())[:, None]
    if len(centred) <= 4 * MOST_AXES:
        values, vectors = np.linalg.eigh(centred)
    else:
        axes = leading_axes(centred)
        values, vectors = np.linalg.eigh(axes.T @ centred @ axes)
        vectors = axes @ vectors
    return _by_size(values, vectors * np.sqrt(values.clip(0)))[:, :MOST_AXES]


def _by_size(values: Array, vectors: Array) -> Array:
    """Put the largest first, and drop those that only rounding made."""
    kept = max(1, np.count_nonzero(values > 1e-6 * np.abs(values).max()))
    return vectors[:, ::-1][:, :kept]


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
