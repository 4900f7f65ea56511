"""Labelled scores, and the features that a linear model reads from them."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from scipy import sparse

from codebooks._checks.labels import row_numbers
from codebooks._codebook.codebook import Codebook
from codebooks._decoding.class_losses import sides_taken, softmax
from codebooks._decoding.losses import SUREST, log_odds
from codebooks._decoding.scores import Scale, Scores, read_as_fitted, read_scores
from codebooks._types import Array, Labels

# How scores become features. "margin" leaves a binary learner's as they are, and the two
# "log-odds" undo a squashing into 0 to 1, or into -1 to 1.
Link: TypeAlias = Literal["margin", "probability", "log-odds", "centred log-odds", "symbol"]


@dataclass(frozen=True)
class Samples:
    """Features, the row of each sample's class, and how many samples each stands for."""

    features: Array
    y: Array
    weights: Array

    def totals(self, n_classes: int) -> Array:
        return np.bincount(self.y, self.weights, n_classes)

    def sums(self, n_classes: int) -> Array:
        entries = self.weights, (self.y, np.arange(len(self.y)))
        sums: Array = sparse.csr_array(entries, (n_classes, len(self.y))) @ self.features
        return sums

    def unexplained_share(self) -> float:
        """Return the share of the features' variance that lies within the classes."""
        if not self.weights.any():
            return 0.0
        centred = self.features - np.average(self.features, axis=0, weights=self.weights)
        totals = np.bincount(self.y, self.weights)
        sums = Samples(centred, self.y, self.weights).sums(len(totals))
        between = (sums[totals > 0] ** 2).sum(axis=1) @ (1 / totals[totals > 0])
        whole = self.weights @ (centred**2).sum(axis=1)
        return float(1 - between / whole) if whole > 1e-24 * self.weights.sum() else 0.0


def labelled(features: Array, y: Any, classes: Labels, sample_weight: Any) -> Samples:
    """Check the labels and weights against the features, and drop the samples of weight 0."""
    rows = row_numbers(y, classes, "the decoder")
    if len(rows) != len(features) or not len(rows):
        raise ValueError(
            f"scores has {len(features):,} samples and y has {len(rows):,}: "
            "give at least one sample, and one label for each"
        )
    weights = check_weights(sample_weight, len(rows))
    if weights is None:
        return Samples(features, rows, np.ones(len(rows)))
    counted = weights > 0
    # A weight is a number of samples, unless the weights are too small to be that.
    scaled = weights[counted] / min(1.0, weights[counted].mean())
    return Samples(features[counted], rows[counted], scaled)


def check_weights(sample_weight: Any, n_samples: int) -> Array | None:
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, dtype=float)
    if weights.ndim == 0:
        weights = np.full(n_samples, weights)
    if weights.shape != (n_samples,):
        raise ValueError(f"sample_weight must have the shape ({n_samples},), not {weights.shape}")
    wrong = np.flatnonzero(~np.isfinite(weights) | (weights < 0))
    if len(wrong):
        raise ValueError(
            f"sample_weight[{wrong[0]}] is {weights[wrong[0]]}: weights are finite and not negative"
        )
    if not weights.any():
        raise ValueError("every sample_weight is zero: at least one must be above zero")
    return weights


def possible_links(book: Codebook, scores: Any, y: Any, scale: Scale) -> tuple[Link, ...]:
    """Return the ways in which these scores could be meant."""
    checked = read_scores(scores, book, scale, true_rows=row_numbers(y, book.classes))
    if checked.reading == "symbol":
        return ("symbol",)
    if checked.scale == "probability":
        return ("log-odds", "probability")
    is_squashed = checked.largest <= 1 and checked.values.ndim == 2
    return ("margin", "centred log-odds") if is_squashed else ("margin",)


def scale_of(link: Link) -> Scale:
    return "probability" if link in ("probability", "log-odds") else "margin"


def read(book: Codebook, scores: Any, link: Link, scale: Scale = "auto") -> Scores:
    """Check that scores are of the kind that a decoder was fitted to."""
    checked = read_as_fitted(scores, book, scale_of(link), scale)
    if (checked.reading == "symbol") != (link == "symbol"):
        form = "one symbol" if link == "symbol" else "a score for every symbol"
        raise ValueError(
            f"the decoder was fitted to {form} from each learner, "
            f"and scores has the shape {np.shape(scores)}"
        )
    return checked


def features_of(book: Codebook, values: Array, link: Link) -> Array:
    """Return a row of features for each sample; q-ary ones are in the order of `sides_taken`."""
    if link == "symbol":
        return sides_taken(values, list(range(book.alphabet)))
    if book.kind == "q-ary":
        by_symbol = softmax(values) if link == "margin" else values
        by_symbol = by_symbol[:, :, : book.alphabet]
        if link != "probability":
            by_symbol = np.log(np.maximum(by_symbol, np.exp(-SUREST)))
            by_symbol -= by_symbol.mean(axis=2, keepdims=True)
        return by_symbol.transpose(0, 2, 1).reshape(len(values), book.alphabet * book.length)
    if link == "centred log-odds":
        return log_odds((values.clip(-1, 1) + 1) / 2)
    return log_odds(values) if link == "log-odds" else values


def ideal_features(book: Codebook) -> Array:
    """Return what each class's features would be, up to scale, if no learner erred."""
    if book.kind == "q-ary":
        return sides_taken(book.matrix, list(range(book.alphabet)))
    return book.matrix.astype(float)
