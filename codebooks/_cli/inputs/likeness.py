"""Match a file that says which classes are alike to the classes that a command names."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from codebooks._cli.inputs.hierarchies import read_hierarchy
from codebooks._cli.inputs.tables import in_order, read_embedding, read_square
from codebooks._types import Array, Labels


def embedding_for(
    source: str, classes: int | Labels, encoding: str | None
) -> tuple[int | Labels, Array]:
    labels, vectors = read_embedding(source, encoding)
    classes, rows = _match(source, labels, len(vectors), classes)
    return classes, vectors[rows]


def similarity_for(
    source: str, classes: int | Labels, encoding: str | None
) -> tuple[int | Labels, Array]:
    labels, table = read_square(source, encoding)
    classes, rows = _match(source, labels, len(table), classes)
    return classes, table[np.ix_(rows, rows)]


def hierarchy_for(
    source: str, classes: int | Labels, encoding: str | None
) -> tuple[int | Labels, dict[Hashable, tuple[str, ...]]]:
    hierarchy = read_hierarchy(source, encoding)
    classes, rows = _match(source, tuple(hierarchy), len(hierarchy), classes)
    paths, labels = (
        list(hierarchy.values()),
        range(classes) if isinstance(classes, int) else classes,
    )
    return classes, {label: paths[row] for label, row in zip(labels, rows, strict=True)}


READERS: dict[str, Callable[[str, int | Labels, str | None], tuple[int | Labels, Any]]] = {
    "embedding": embedding_for,
    "similarity": similarity_for,
    "hierarchy": hierarchy_for,
}


def _match(
    source: str, labels: Labels | None, n_rows: int, classes: int | Labels
) -> tuple[int | Labels, list[int]]:
    """Return the classes and the row of each. Classes that were only counted take the labels."""
    count = classes if isinstance(classes, int) else len(classes)
    is_matched_by_label = labels is not None and not isinstance(classes, int)
    if n_rows != count and not is_matched_by_label:
        raise ValueError(f"{source} describes {n_rows:,} classes, not {count:,}")
    if isinstance(classes, int) and labels is not None and {*labels} != {*range(count)}:
        classes = labels
    try:
        return classes, in_order(labels, classes)
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None
