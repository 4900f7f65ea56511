"""Find what the learners would score on samples that they have not seen.

Training draws a sample's scores towards its codeword. A decoder that is fitted to those trusts the
learners too much, and never meets their mistakes. But for most bases the training score still
ranks the samples as a held-out score would: in a ridge regression, a support vector machine or a
forest, the one is nearly a function of the other. A trial of a few columns shows that function,
and it then corrects the scores of every column.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from codebooks._checks.numbers import fingerprints
from codebooks._codebook.codebook import Codebook
from codebooks._learning.samples import Samples
from codebooks._learning.validation import Fold
from codebooks._types import Array

_TRIED_COLUMNS = 6
_QUANTILES = 50
# The corrected scores must miss the held-out ones by less than this share of their variance.
_MOST_MISSED = 0.25
# A base overfits if its training scores are this much less noisy than its held-out ones.
_OVERFIT_NOISE = 0.75

_HELD_OUT_ONE_IN = 3


class Trial(NamedTuple):
    """Every sample's scores, from learners that were trained without the rows `unseen`.

    `copies` is how many times each sample occurs. The copies of one are held out together.
    """

    scores: Array
    unseen: Array
    copies: Array


# Trains a codebook's columns on most of the samples. It gives None if none can be spared.
RunTrial: TypeAlias = Callable[[Codebook], Trial | None]


class HeldOut(NamedTuple):
    """What trials showed. The samples' features are `column_scores`.

    Attributes
    ----------
    corrected : Samples
        The training samples, with the scores that they would have if held out.
    test : Samples
        Scores like those of new samples, to calibrate a loss on.
    fold : Fold or None
        If the correction was not to be trusted, a fold whose test scores are really held out.
    overfits : bool
    """

    corrected: Samples
    test: Samples
    fold: Fold | None
    overfits: bool


def held_out_scores(book: Codebook, training: Samples, run_trial: RunTrial) -> HeldOut | None:
    """Correct the `training` scores. Try every column if they tell too little, as a tree's do."""
    columns = np.linspace(0, book.length - 1, _TRIED_COLUMNS).astype(int)
    # With its largest symbol, a part of a q-ary codebook gives scores of the same shape.
    columns = np.union1d(columns, book.matrix.max(axis=0).argmax())
    if (trial := run_trial(Codebook(book.matrix[:, columns]))) is None:
        return None
    unseen, tried = trial.unseen, book.matrix[:, columns]
    own = _cells(tried, replace(training, features=training.features[:, columns]).taken(unseen))
    held = own._replace(scores=trial.scores[unseen].ravel())

    # A correction reads the labels. With little to correct, that does more harm than good.
    if not _flatters(own, held):
        return HeldOut(training, _new_to_codebook(book, training), None, overfits=False)
    scores = _corrected(_cells(book.matrix, training), own, held).reshape(training.features.shape)
    corrected = with_repeats(training, scores, trial.copies)
    missed = held.weights @ (scores[unseen][:, columns].ravel() - held.scores) ** 2
    if missed < _MOST_MISSED * _noise(held):
        return HeldOut(corrected, _new_to_codebook(book, corrected), None, overfits=True)

    if len(columns) < book.length and (trial := run_trial(book)) is None:
        return None
    test = with_repeats(training.taken(unseen), trial.scores[unseen], trial.copies[unseen])
    seen = np.setdiff1d(np.arange(len(training.y)), unseen)
    train = with_repeats(training.taken(seen), scores[seen], trial.copies[seen]).counted()
    return HeldOut(corrected, test, Fold(train, test), overfits=True)


def like_held_out(book: Codebook, samples: Samples, held_out: Samples) -> Samples:
    """Correct the samples' scores if they are too good beside `held_out`, as training ones are."""
    own, held = _cells(book.matrix, samples.counted()), _cells(book.matrix, held_out)
    if not _flatters(own, held):
        return samples
    scores = _corrected(_cells(book.matrix, samples), own, held)
    return replace(samples, features=scores.reshape(samples.features.shape))


def with_repeats(training: Samples, held_out: Array, copies: Array) -> Samples:
    """Give the samples their `held_out` scores, but allow for new samples that repeat old ones.

    Of a sample's copies, all but one would have been seen before. Those keep their training scores.
    """
    first = Samples(held_out, training.y, training.weights / copies)
    others = replace(training, weights=training.weights - first.weights)
    return first.joined(others.taken(copies > 1))


def _new_to_codebook(book: Codebook, samples: Samples) -> Samples:
    """If the codewords follow the classes' means, move each sample away from its own.

    One of n samples is nearer to their mean than to the others' mean, by 1 / (n - 1) of its
    distance. It has drawn the codeword about as far towards itself again.
    """
    samples = samples.counted()
    if "distance_floor" not in book.provenance:
        return samples
    scores = samples.features
    flat = replace(samples, features=scores.reshape(len(scores), -1))
    others = (samples.totals(book.n_classes)[samples.y] - 1).clip(1)
    moves = 2 * (flat.features - flat.means(book.n_classes)[samples.y]) / others[:, None]
    moved = scores + moves.reshape(scores.shape)
    return replace(samples, features=moved.clip(scores.min(), scores.max()))


class _Cells(NamedTuple):
    """Each score of each sample, with the side that it should take, and its weight."""

    scores: Array
    sides: Array
    weights: Array

    def on(self, side: int) -> tuple[Array, Array]:
        return self.scores[self.sides == side], self.weights[self.sides == side]


def _cells(matrix: Array, samples: Samples) -> _Cells:
    scores, sides = samples.features, matrix[samples.y]
    if scores.ndim == 3:
        sides = sides[:, :, None] == np.arange(scores.shape[2])
    return _Cells(scores.ravel(), sides.ravel(), samples.weights.repeat(scores[0].size))


def _flatters(own: _Cells, held: _Cells) -> bool:
    own_share, held_share = (
        _noise(cells) / (_scatter(cells.scores, cells.weights) or 1) for cells in (own, held)
    )
    return own_share + 1e-9 < _OVERFIT_NOISE * held_share


def _noise(cells: _Cells) -> float:
    return sum(_scatter(*cells.on(side)) for side in np.unique(cells.sides))


def _corrected(cells: _Cells, own: _Cells, held: _Cells) -> Array:
    """On each side, move every quantile of the scores in `own` to that of those in `held`."""
    scores = cells.scores.astype(float)
    for side in np.intersect1d(own.sides, held.sides):
        knots, images = _quantiles(*own.on(side)), _quantiles(*held.on(side))
        # Equal scores fill several quantiles, and must all move to one place.
        groups = np.append(0, np.diff(knots) > 1e-6 * np.abs(knots).max()).cumsum()
        knots, images = (
            np.bincount(groups, each) / np.bincount(groups) for each in (knots, images)
        )
        scores[cells.sides == side] += np.interp(cells.on(side)[0], knots, images - knots)
    return np.asarray(scores.clip(cells.scores.min(), cells.scores.max()))


def _quantiles(values: Array, weights: Array) -> Array:
    """Return the means of the sorted values, in groups of equal weight."""
    order = np.argsort(values, kind="stable")
    shares = weights[order] / weights.sum()
    ends, sums = np.append(0, shares.cumsum()), np.append(0, (shares * values[order]).cumsum())
    group_sums: Array = np.diff(np.interp(np.linspace(0, 1, _QUANTILES + 1), ends, sums))
    return group_sums * _QUANTILES


def _scatter(values: Array, weights: Array) -> float:
    return float(np.vdot(weights, (values - np.average(values, weights=weights)) ** 2))


class Folds:
    """Unlike scikit-learn's, these take classes of any size, and treat a weight as copies."""

    def __init__(self, X: Any, y: Array, weights: Array, seed: int) -> None:
        self._y, self._is_counted = y, weights > 0
        # Samples are numbered class by class, in random order. Copies of one share its number.
        keys = fingerprints(X, len(y), np.random.default_rng(seed))
        order = np.lexsort((keys, y, ~self._is_counted))
        is_new = (np.diff(keys[order]) != 0) | (np.diff(y[order]) != 0)
        self._numbers = np.empty_like(order)
        self._numbers[order] = np.append(0, is_new.cumsum())

    def splits(self, count: int) -> list[tuple[Array, Array]]:
        """Return the rows to train on and to test on, for each fold."""
        folds = self._numbers % count
        return [(np.flatnonzero(folds != f), np.flatnonzero(folds == f)) for f in np.unique(folds)]

    def hold_out(self) -> tuple[Array, Array]:
        """Return one split of the samples that count. No class is only among those held out."""
        seen, unseen = (rows[self._is_counted[rows]] for rows in self.splits(_HELD_OUT_ONE_IN)[0])
        return seen, unseen[np.isin(self._y[unseen], self._y[seen])]

    def copies(self, sample_weight: Array | None) -> Array:
        """Return how many times each sample occurs: at least 1. Only whole weights are copies."""
        if sample_weight is not None and (sample_weight % 1).any():
            sample_weight = self._is_counted
        return np.asarray(np.bincount(self._numbers, sample_weight).clip(1)[self._numbers])
