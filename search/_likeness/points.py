"""Read an embedding, a similarity or a hierarchy as one point for each class."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from codebooks._checks.labels import listed
from codebooks._learning.axes import (
    MOST_AXES,
    leading_eigenvectors,
    principal_axes,
    without_empty_columns,
)
from codebooks._types import Array, Labels
from codebooks.search._likeness.tables import KeepGoing, read_embedding, read_similarity, row_blocks
from codebooks.search._request import Likeness


def class_points(likeness: Likeness, k: int, labels: Labels | None, keep_going: KeepGoing) -> Array:
    """Return centred points on their principal axes, with a mean squared length of 1 or 0."""
    if likeness.source == "similarity":
        products = _products(read_similarity(likeness.data, k, labels, keep_going))
        points = _from_products(products, keep_going)
    elif likeness.source == "hierarchy":
        table = _ancestors(likeness.data, labels or tuple(range(k)), keep_going)
        points = _on_axes(table, keep_going)
    else:
        table = without_empty_columns(read_embedding(likeness.data, k, labels))
        points = _on_axes(table, keep_going)
    points -= points.mean(axis=0, dtype=float)
    points /= np.sqrt(np.einsum("ij,ij->", points, points, dtype=float) / k) or 1
    return points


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


def _on_axes(table: Any, keep_going: KeepGoing) -> Array:
    axes = principal_axes(table, keep_going)
    # Any origin and unit are brought within the reach of single precision.
    origin, unit = axes.of(table[:1]), max(table.max(), -table.min()) or 1
    points = np.empty((table.shape[0], origin.size), dtype=np.float32)
    for rows in row_blocks(len(points), origin.size + table.size // len(points), keep_going):
        points[rows] = (axes.of(table[rows]) - origin) / unit
    # Rounding alone sets equal rows a little apart.
    points *= np.abs(points) > 1e-13
    return points


def _products(similarity: Array) -> Array:
    """Read a similarity as inner products. A class is as like itself as its likest neighbour."""
    if np.count_nonzero(similarity) < similarity.size / 2:
        # These look like counts of confusions, where a few large ones would drown the rest.
        totals = np.sqrt(similarity, out=similarity).sum(axis=1)
        roots = np.sqrt(totals + 0.3 * (totals.mean() or 1))
        similarity /= roots
        similarity /= roots[:, None]
    np.fill_diagonal(similarity, similarity.max(axis=1))
    return similarity


def _from_products(products: Array, keep_going: KeepGoing) -> Array:
    """Return points with about these inner products: classical scaling."""
    k = len(products)

    def centred_times(columns: Array) -> Array:
        columns = (columns - columns.mean(axis=0)).astype(np.float32)
        image = np.vstack([products[rows] @ columns for rows in row_blocks(k, k, keep_going)])
        centred: Array = image - image.mean(axis=0, dtype=float)
        return centred

    if k <= 4 * MOST_AXES:
        basis = np.eye(k)
    else:
        basis = np.random.default_rng(0).standard_normal((k, MOST_AXES))
        basis = np.linalg.qr(centred_times(centred_times(basis)))[0]
    values, vectors = leading_eigenvectors(basis.T @ centred_times(basis), least=1e-6)
    return np.array(basis @ (vectors * np.sqrt(values)), dtype=np.float32, order="C")


def _ancestors(hierarchy: Any, classes: Labels, keep_going: KeepGoing) -> Any:
    """Mark the nodes on each class's path, so that squared distances count steps in the tree."""
    from scipy import sparse

    if not isinstance(hierarchy, Mapping) and not hasattr(hierarchy, "to_dict"):
        raise TypeError(
            "hierarchy must map each label to its path from the root, such as "
            f"{{'cat': ('animal', 'mammal')}}, not be a {type(hierarchy).__name__}"
        )
    if getattr(hierarchy, "ndim", 1) == 2:
        hierarchy = {label: row.dropna() for label, row in hierarchy.iterrows()}
    paths = dict(hierarchy)
    _check_names(paths, classes)
    nodes: dict[tuple[int, Hashable], int] = {}
    rows, columns = [], []
    for block in row_blocks(len(classes), MOST_AXES, keep_going):
        for row, label in enumerate(classes[block], block.start):
            parent = -1
            for step in _steps(label, paths[label]):
                parent = nodes.setdefault((parent, step), len(nodes))
                rows.append(row)
                columns.append(parent)
    ones = np.ones(len(rows), dtype=np.float32)
    return sparse.csr_array((ones, (rows, columns)), shape=(len(classes), len(nodes)))


def _check_names(paths: dict[Hashable, Any], classes: Labels) -> None:
    known = set(classes)
    if unknown := [label for label in paths if label not in known]:
        raise ValueError(
            f"hierarchy names {listed(unknown)}, but the classes are {listed(classes)}: "
            "pass list(hierarchy) as the classes, or drop those labels"
        )
    if missing := [label for label in classes if label not in paths]:
        raise ValueError(
            f"hierarchy has no path for {listed(missing)}: give () to a class at the root"
        )


def _steps(label: Hashable, path: Any) -> list[Hashable]:
    """Return the path down to the class itself. Text is split at its slashes."""
    path = path.split("/") if isinstance(path, str) else path
    is_one_step = isinstance(path, bytes) or not isinstance(path, Iterable)
    steps = [path] if is_one_step else list(path)
    if isinstance(path, set | frozenset | Mapping) or not all(
        isinstance(step, Hashable) for step in steps
    ):
        raise TypeError(f"hierarchy[{label!r}] must be a sequence of names, not {path!r}")
    if any(step != step for step in steps):
        raise ValueError(f"hierarchy[{label!r}] holds NaN: leave it out, as paths may be uneven")
    return steps if steps[-1:] == [label] else [*steps, label]
