"""Codewords for new classes that the trained learners already give."""

import heapq
import inspect
import traceback
import warnings
from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np

from codebooks._checks.entries import symbols_of
from codebooks._checks.labels import listed, row_numbers
from codebooks._checks.validation import check_labels, check_size
from codebooks._codebook.codebook import Codebook
from codebooks._decoding.scores import read_scores
from codebooks._distance.packed import separates
from codebooks._distance.pairs import least_distance
from codebooks._learning.samples import features_of, weighted
from codebooks._types import Array, Kind, Labels

# Each word tried is the twin of a different class, unless the codebook is ternary.
_SPARE_TRIES = 1000


def extend_from_scores(
    book: Codebook,
    classes: Labels,
    scores: Any,
    y: Any,
    *,
    scale: str = "auto",
    weights: Any = None,
    for_a_loss: bool = True,
) -> Codebook:
    """Add a row for each of `classes`: the sides that the learners give its samples on average.

    Samples of the old classes are ignored. A word that is taken is changed where the learners are
    least sure. If a fixed loss is to decode, there is a warning of a new word that is left with
    half the old row distance or less.
    """
    labels = check_labels(book.classes + classes)
    check_size(len(labels), book.length)
    rows = row_numbers(y, labels)
    samples = weighted(_votes(book, scores, scale, len(rows)), rows, weights)
    totals = samples.totals(len(labels))
    if absent := [labels[row] for row in range(book.n_classes, len(labels)) if not totals[row]]:
        raise ValueError(f"y holds no sample of the new classes {listed(absent)}")
    means = samples.means(len(labels))[book.n_classes :]
    squares = replace(samples, features=samples.features**2).means(len(labels))[book.n_classes :]

    matrix = np.vstack([book.matrix, np.zeros_like(book.matrix, shape=(len(classes), book.length))])
    old_distance, neighbours = least_distance(book.matrix, book.kind), []
    for row, mean, square in zip(range(book.n_classes, len(labels)), means, squares, strict=True):
        word = _free_word(matrix[:row], *_supports(book, mean, square), book.kind)
        if word is None:
            raise ValueError(
                f"no codeword of {book.length} columns is left for the class {labels[row]!r}: "
                "add columns with extend(book, columns=...), and train them"
            )
        matrix[row] = word
        distances = separates(matrix[:row], word, book.kind).sum(axis=1)
        neighbours.append((int(distances.min()), labels[row], labels[distances.argmin()]))
    neighbours.sort(key=lambda neighbour: neighbour[0])
    if for_a_loss:
        _warn_of_near_words(neighbours, old_distance)
    provenance = {
        "method": "extend",
        "steps": [f"{book.n_classes} x {book.length} extended by {len(classes)} scored classes"],
        "row_distance": min([old_distance, *(distance for distance, _, _ in neighbours)]),
        "extended_from": book.provenance,
    }
    is_numbered = not book.is_labelled and labels == tuple(range(len(labels)))
    return Codebook(matrix, None if is_numbered else labels, provenance=provenance)


def new_labels(book: Codebook, y: Any) -> Labels:
    """Return the labels in y that the codebook lacks, in the order in which they first appear."""
    known = set(book.classes)
    labels = check_labels(dict.fromkeys(np.ravel(y) if hasattr(y, "__array__") else y))
    if new := tuple(label for label in labels if label not in known):
        return new
    raise ValueError(f"y holds no new class, only {listed(labels)}")


def _votes(book: Codebook, scores: Any, scale: str, n_labels: int) -> Array:
    """Return margins, which divide at 0; or for a q-ary codebook, a support for each symbol."""
    checked = read_scores(scores, book, scale)
    values = checked.rows(slice(None))
    if len(values) != n_labels:
        raise ValueError(f"scores has {len(values):,} samples and y has {n_labels:,}")
    if book.kind == "q-ary":
        assert checked.reading != "bit"
        return features_of(book, values, checked.reading)
    # Margins may be of any size, and their squares will be taken.
    return values / (np.abs(values).max() or 1) if checked.reading == "margin" else 2 * values - 1


def _supports(book: Codebook, mean: Array, square: Array) -> tuple[Array, Array]:
    """Return the entries that a word may hold, and each one's support, as (entries, length)."""
    if book.kind == "q-ary":
        symbols = np.arange(symbols_of(book.matrix).stop)
        is_taught = np.array([(book.matrix == symbol).any(axis=0) for symbol in symbols])
        return symbols, np.where(is_taught, mean.reshape(len(symbols), -1), -np.inf)
    if book.kind == "binary":
        return np.array([1, -1]), np.array([mean, -mean])
    # A learner whose scores vary by more than their mean is given no say.
    deviation = np.sqrt(np.maximum(square - mean**2, 0))
    return np.array([0, 1, -1]), np.array([deviation, mean, -mean])


def _free_word(rows: Array, entries: Array, supports: Array, kind: Kind) -> Array | None:
    """Return the best supported word that some column separates from each of `rows`."""
    columns = np.arange(rows.shape[1])
    first = tuple(supports.argmax(axis=0).tolist())
    queue, seen = [(0.0, first)], {first}
    for _ in range(len(rows) + _SPARE_TRIES):
        if not queue:
            break
        cost, choices = heapq.heappop(queue)
        word: Array = entries[list(choices)].astype(rows.dtype)
        twins = np.flatnonzero(~separates(rows, word, kind).any(axis=1))
        if not len(twins):
            return word
        losses = supports[list(choices), columns] - supports
        would_separate = separates(rows[twins[0]], entries[:, None], kind)
        for choice, column in np.argwhere(would_separate & np.isfinite(losses)).tolist():
            changed = (*choices[:column], choice, *choices[column + 1 :])
            if changed not in seen:
                seen.add(changed)
                heapq.heappush(queue, (cost + losses[choice, column], changed))
    return None


def _warn_of_near_words(neighbours: list[tuple[int, Any, Any]], old_distance: int) -> None:
    if near := [neighbour for neighbour in neighbours if 2 * neighbour[0] <= old_distance]:
        distance, new, other = near[0]
        more = f" So are those of {listed(label for _, label, _ in near[1:])}." if near[1:] else ""
        warnings.warn(
            f"the codeword of the new class {new!r} is too near that of {other!r}: they differ in "
            f"{distance} of the columns, and the old rows in at least {old_distance}.{more} "
            "A fixed loss will confuse such classes: use a learned decoder, train the learners "
            "again, or add columns",
            stacklevel=_callers_level(),
        )


def _callers_level() -> int:
    """Return the stack level of the user's code, which reaches here by paths of several depths."""
    frames = traceback.walk_stack(inspect.currentframe())
    modules = (frame.f_globals.get("__name__", "") for frame, _ in frames)
    return sum(1 for _ in takewhile(lambda name: name.startswith("codebooks."), modules))
