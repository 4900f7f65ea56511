"""The error at every shorter length, if the best columns are kept.

The columns are ordered without the samples that judge them. A class's loss at one length is its
loss at the length before plus one term, so all lengths together take one pass over the columns.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from codebooks._codebook.codebook import Codebook
from codebooks._decoding.class_losses import Decoding
from codebooks._decoding.ranking import slices
from codebooks._decoding.scores import Scores
from codebooks._learning.column_choice import column_order, near_one, side_numbers
from codebooks._types import Array

# From some samples' costs to each column's term of their losses, as (classes, samples).
Terms: TypeAlias = Callable[[Array], Iterator[Array]]

# Fewer samples are judged where their number times the codebook's entries would pass this.
_MOST_WORK = 2**29
_FEWEST_JUDGED, _MOST_CHOOSING = 128, 2048
_TILE, _MOST_COSTS = 2**15, 2**23
# The share of the covariance that the discriminant replaces by its diagonal.
_SHRINKAGE = 0.1


def is_quick(book: Codebook) -> bool:
    pairs = book.n_classes**2 if book.kind == "ternary" else 0
    return _FEWEST_JUDGED * book.matrix.size <= _MOST_WORK and 8 * pairs <= _MOST_WORK


def length_errors(
    book: Codebook, scores: Scores, rows: Array, folds: Array, error: float, may_learn: bool
) -> dict[int, float]:
    """Add to the `error` of all columns what each shorter length costs.

    That is cross-validated for the default loss, or if `may_learn`, for a discriminant where it is
    better.
    """
    shortest = column_order(book, scores, rows)[1]
    scores, sides = near_one(book, scores), side_numbers(book)
    step = -(-len(rows) // max(_FEWEST_JUDGED, _MOST_WORK // book.matrix.size))
    most = max(1, _MOST_COSTS // (book.length * book.alphabet))

    def costs_of(samples: Array, order: Array) -> Array:
        decoding = Decoding(book.matrix, book.kind, scores.of(samples), "logistic")
        return decoding.costs(slice(None))[:, :, order]

    n_wrong, n_judged = np.zeros((1 + may_learn, book.length)), 0
    for fold in np.unique(folds):
        seen, judged = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)[::step]
        choosing = seen[:: -(-len(seen) // _MOST_CHOOSING)]
        order = column_order(book, scores.of(choosing), rows[choosing], stop=shortest)[0]
        decoders = [_fixed_loss(sides[:, order])]
        if may_learn:
            decoders.append(_discriminant(costs_of(seen, order), rows[seen], book))
        for batch in slices(len(judged), min(most, max(32, _TILE // book.n_classes))):
            costs, truth = costs_of(judged[batch], order), rows[judged[batch]]
            n_wrong += [list(_count_wrong(terms(costs), truth, len(sides))) for terms in decoders]
        n_judged += len(judged)
    least = n_wrong.min(axis=0)
    errors = np.clip(error + (least - least[-1]) / n_judged, 0, 1)
    return {length: float(errors[length - 1]) for length in range(shortest, book.length + 1)}


def _count_wrong(terms: Iterator[Array], rows: Array, n_classes: int) -> Iterator[int]:
    # The first row wins a tie.
    losses = np.linspace(0, 2**-30, n_classes)[:, None].repeat(len(rows), axis=1)
    own = rows * len(rows) + np.arange(len(rows))
    for term in terms:
        losses += term
        yield int(np.count_nonzero(losses.min(axis=0) < losses.take(own)))


def _fixed_loss(sides: Array) -> Terms:
    columns = np.ascontiguousarray(sides.T, dtype=np.intp)

    def terms(costs: Array) -> Iterator[Array]:
        for table, column in zip(np.ascontiguousarray(costs.T), columns, strict=True):
            yield table.take(column, axis=0)

    return terms


def _discriminant(costs: Array, rows: Array, book: Codebook) -> Terms:
    """Fit Gaussian classes with one covariance.

    Whitening by its Cholesky factor makes each feature depend only on those before it, so the
    first features are the discriminant of the first columns alone.
    """
    features, n_classes = _features(costs, book), book.n_classes
    width = features.shape[1] // book.length
    totals, sums = np.bincount(rows, minlength=n_classes), np.zeros((n_classes, features.shape[1]))
    np.add.at(sums, rows, features)
    means = sums / np.maximum(totals, 1)[:, None]
    residuals = features - means[rows]
    covariance = (1 - _SHRINKAGE) * (residuals.T @ residuals) / len(rows)
    covariance += np.diag(_SHRINKAGE * np.mean(residuals**2, axis=0) + 1e-9)
    whitening = np.linalg.inv(np.linalg.cholesky(covariance))
    means = means @ whitening.T

    def terms(costs: Array) -> Iterator[Array]:
        points = whitening @ _features(costs, book).T
        for block in slices(len(points), width):
            constants = (means[:, block] ** 2).sum(axis=1) / 2
            if not block.start:
                constants -= np.log(totals + 1e-9)
            yield constants[:, None] - means[:, block] @ points[block]

    return terms


def _features(costs: Array, book: Codebook) -> Array:
    """Return each learner's margin, or its centred log-probabilities of all symbols but one."""
    if book.kind != "q-ary":
        return np.asarray(costs[:, 0] - costs[:, -1])
    excess = costs - costs.mean(axis=1, keepdims=True)
    return np.asarray(excess[:, :-1].transpose(0, 2, 1).reshape(len(costs), -1))
