"""Labelled scores, and the features that a linear model reads from them."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from codebooks._checks.entries import symbols_of
from codebooks._codebook.codebook import Codebook
from codebooks._decoding.class_losses import sides_taken, softmax
from codebooks._decoding.losses import SUREST, log_odds
from codebooks._decoding.scores import Scale, Scores, read_as_fitted
from codebooks._types import Array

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

    def means(self, n_classes: int) -> Array:
        """Return each class's mean features; 0 for a class without samples."""
        sums, totals = np.zeros((n_classes, self.features.shape[1])), self.totals(n_classes)
        np.add.at(sums, self.y, self.features * (self.weights / totals[self.y])[:, None])
        return sums

    def taken(self, rows: Array) -> "Samples":
        return Samples(self.features[rows], self.y[rows], self.weights[rows])

    def at_most(self, count: int) -> "Samples":
        """Return evenly spaced samples."""
        count = min(count, len(self.y))
        return self.taken(np.arange(count) * len(self.y) // max(1, count))

    def counted(self) -> "Samples":
        return self if self.weights.all() else self.taken(self.weights > 0)

    def joined(self, other: "Samples") -> "Samples":
        y, weights = np.append(self.y, other.y), np.append(self.weights, other.weights)
        return Samples(np.vstack([self.features, other.features]), y, weights)


def weighted(features: Array, rows: Array, sample_weight: Any) -> Samples:
    """Check the weights, and return the samples that count."""
    return Samples(features, rows, as_counts(sample_weight, len(rows))).counted()


def as_counts(sample_weight: Any, n_samples: int) -> Array:
    """Return weights as numbers of samples. If they are too small to be that, scale them up."""
    if (weights := check_weights(sample_weight, n_samples)) is None:
        return np.ones(n_samples)
    return np.asarray(weights / min(1.0, weights[weights > 0].mean()))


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


def possible_links(checked: Scores) -> tuple[Link, ...]:
    """Return the ways in which these scores could be meant."""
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
        return sides_taken(values, list(range(symbols_of(book.matrix).stop)))
    if book.kind == "q-ary":
        by_symbol = softmax(values) if link == "margin" else values
        by_symbol = by_symbol[:, :, : symbols_of(book.matrix).stop]
        if link != "probability":
            by_symbol = np.log(np.maximum(by_symbol, np.exp(-SUREST)))
            by_symbol -= by_symbol.mean(axis=2, keepdims=True)
        return by_symbol.transpose(0, 2, 1).reshape(len(values), feature_count(book))
    if link == "centred log-odds":
        return log_odds((values.clip(-1, 1) + 1) / 2)
    return log_odds(values) if link == "log-odds" else values


def ideal_features(book: Codebook) -> Array:
    """Return what each class's features would be, up to scale, if no learner erred."""
    if book.kind == "q-ary":
        return sides_taken(book.matrix, list(range(symbols_of(book.matrix).stop)))
    return book.matrix.astype(float)


def feature_count(book: Codebook) -> int:
    """Return how many scores the learners give for one sample."""
    return book.length * (symbols_of(book.matrix).stop if book.kind == "q-ary" else 1)
