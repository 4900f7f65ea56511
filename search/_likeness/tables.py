"""Check the tables that describe the classes, match their rows by label, and walk through them."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from codebooks._checks.labels import listed
from codebooks._checks.validation import check_labels
from codebooks._types import Array, Labels

# It is told the share of the work that is done, and says whether there is time for more.
KeepGoing: TypeAlias = Callable[[float], bool]

_ENTRIES_PER_BLOCK = 2**21

MAX_COMPARED = 2**14


class OutOfTimeError(Exception):
    """The time ran out in the middle of a table."""


def always(fraction: float) -> bool:
    return True


def row_blocks(n_rows: int, width: int, keep_going: KeepGoing) -> Iterator[slice]:
    """Yield slices of the rows. A small table is a single block, which is never cut short."""
    step = max(1, _ENTRIES_PER_BLOCK // width)
    for start in range(0, n_rows, step):
        if step < n_rows and not keep_going(start / n_rows):
            raise OutOfTimeError
        yield slice(start, min(start + step, n_rows))


def labels_in(given: Any, n_classes: int) -> Labels | None:
    """Return the labels of a data frame or mapping, for classes that were only counted."""
    names = given if isinstance(given, Mapping) else given.index if hasattr(given, "loc") else ()
    if len(names) != n_classes or list(names) == list(range(n_classes)):
        return None
    labels = check_labels(list(names))
    return tuple(range(n_classes)) if set(labels) == set(range(n_classes)) else labels


def read_similarity(
    similarity: Any, n_classes: int, labels: Labels | None, keep_going: KeepGoing = always
) -> Array:
    """Return it in the order of the classes: symmetric, from 0 to 1, with a diagonal of zeros."""
    if n_classes > MAX_COMPARED:
        raise ValueError(
            f"similarity takes at most {MAX_COMPARED:,} classes, not {n_classes:,}: "
            "design takes an embedding or a hierarchy of any size"
        )
    if labels and hasattr(similarity, "loc"):
        named = set(similarity.index) & set(getattr(similarity, "columns", ()))
        _check_named("similarity", "no row or no column", named, labels)
        similarity = similarity.loc[list(labels), list(labels)]
    if hasattr(similarity, "toarray"):
        similarity = similarity.toarray()
    values = _numbers("similarity", similarity)
    if values.shape != (n_classes, n_classes):
        raise ValueError(
            f"similarity must have the shape {(n_classes, n_classes)}, a row and a column for "
            f"each class, not {values.shape}"
        )
    least, most, classes = np.inf, -np.inf, np.arange(n_classes)
    for rows in row_blocks(n_classes, n_classes, keep_going):
        is_pair = classes[rows, None] != classes
        _check_finite("similarity", np.where(is_pair, values[rows], 0), rows.start)
        least = values[rows].min(where=is_pair, initial=least)
        most = values[rows].max(where=is_pair, initial=most)
    table, span = np.zeros(values.shape, dtype=np.float32), float(most - least) or 1
    for rows in row_blocks(n_classes, n_classes, keep_going):
        with np.errstate(invalid="ignore", over="ignore"):  # the diagonal may hold anything
            table[rows] = ((values[rows] - least) + (values[:, rows].T - least)) / (2 * span)
    np.fill_diagonal(table, 0)
    return table


def read_embedding(embedding: Any, n_classes: int, labels: Labels | None) -> Any:
    """Return a dense or sparse table in the order of the classes."""
    if isinstance(embedding, Mapping):
        classes = labels or tuple(range(n_classes))
        _check_named("embedding", "no vector", embedding, classes)
        embedding = [embedding[label] for label in classes]
    elif labels and hasattr(embedding, "loc"):
        _check_named("embedding", "no row", embedding.index, labels)
        embedding = embedding.loc[list(labels)]
    table = read_table("embedding", embedding)
    if table.shape[0] != n_classes:
        advice = ": transpose it" if table.shape[1] == n_classes else ""
        raise ValueError(
            f"embedding must have a row for each of the {n_classes:,} classes, "
            f"not the shape {table.shape}{advice}"
        )
    return table


def read_table(name: str, given: Any) -> Any:
    """Return finite numbers in two dimensions. One dimension is read as a single column."""
    table = given.tocsr().astype(float) if hasattr(given, "tocsr") else _numbers(name, given)
    table = table[:, None] if table.ndim == 1 else table
    if table.ndim != 2 or 0 in table.shape:
        raise ValueError(f"{name} must be a table of rows and columns, not the shape {table.shape}")
    _check_finite(name, table)
    return table


def _check_finite(name: str, table: Any, first_row: int = 0) -> None:
    if hasattr(table, "tocoo"):
        cells = table.tocoo()
        faults = np.column_stack([cells.row, cells.col])[~np.isfinite(cells.data)]
    else:
        faults = np.argwhere(~np.isfinite(table))
    if len(faults):
        row, column = faults[0]
        place = f"{name}[{first_row + row}, {column}]"
        raise ValueError(f"{place} is {table[row, column]}: it must be finite")


def _numbers(name: str, given: Any) -> Array:
    try:
        values = np.asarray(given)
        if values.dtype.kind == "c":
            raise ValueError("they are complex")
        return values if values.dtype == np.float32 else values.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold real numbers, in rows of one length: {error}") from None


def _check_named(name: str, lack: str, names: Any, labels: Labels) -> None:
    if missing := [label for label in labels if label not in names]:
        raise ValueError(
            f"{name} has {lack} named {listed(missing)}: name them after the classes, "
            f"or pass a plain array, such as {name}.to_numpy(), in the order of the classes"
        )
