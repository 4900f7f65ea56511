"""Read an embedding, a similarity or a hierarchy as one point for each class."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
from scipy import sparse

from codebooks._checks.labels import listed
from codebooks._learning.axes import (
    MOST_AXES,
    leading_eigenvectors,
    principal_axes,
    without_empty_columns,
)
from codebooks._types import Array, Labels
from codebooks.search._likeness.tables import read_embedding, read_similarity


def class_points(n_classes: int, labels: Labels | None, source: str, given: Any) -> Array:
    """Return centred points on their principal axes, with a mean squared length of 1 or 0."""
    if source == "similarity":
        points = _from_products(_products(read_similarity(given, n_classes, labels)))
    elif source == "hierarchy":
        points = _on_axes(_ancestors(given, labels or tuple(range(n_classes))))
    else:
        points = _on_axes(_rescaled(read_embedding(given, n_classes, labels)))
    size = np.sqrt(np.einsum("ij,ij->", points, points, dtype=float) / n_classes)
    return np.ascontiguousarray(points / (size or 1), dtype=np.float32)


def _on_axes(table: Any) -> Array:
    points = principal_axes(table).of(table)
    points -= points.mean(axis=0)
    return points


def _from_products(products: Array) -> Array:
    """Return centred points with about these inner products: classical scaling."""
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    is_small = len(products) <= 4 * MOST_AXES
    axes = np.eye(len(products)) if is_small else principal_axes(products).vectors
    values, vectors = leading_eigenvectors(axes.T @ products @ axes)
    points: Array = axes @ (vectors * np.sqrt(values))
    return points


def _rescaled(table: Any) -> Any:
    """Bring any origin and unit within the reach of single precision."""
    table = without_empty_columns(table) if sparse.issparse(table) else table - table[0]
    return (table / (max(table.max(), -table.min()) or 1)).astype(np.float32)


def _products(similarity: Array) -> Array:
    """Read a similarity as inner products. A class is as like itself as its likest neighbour."""
    similarity /= np.abs(similarity).max() or 1
    products: Array = similarity + similarity.T
    if products.min() == 0 and np.count_nonzero(products) < products.size / 2:
        # These look like counts of confusions, where a few large ones would drown the rest.
        np.sqrt(products, out=products)
        totals = products.sum(axis=1)
        roots = np.sqrt(totals + 0.3 * (totals.mean() or 1))
        products /= roots
        products /= roots[:, None]
    np.fill_diagonal(products, -np.inf)
    np.fill_diagonal(products, products.max(axis=1))
    return products


def _ancestors(hierarchy: Any, classes: Labels) -> Any:
    """Mark the nodes on each class's path, so that squared distances count steps in the tree."""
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
    for row, label in enumerate(classes):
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
