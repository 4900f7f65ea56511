"""Improve a codebook's margins by gradient descent on a simulated training.

Each step scatters samples around the classes' points, fits every column to them by ridge
regression, and decodes them. The entries are relaxed to real numbers. They go down the
gradient of the decoding's cross-entropy, through the regression too, and harden as they go.
"""

from dataclasses import dataclass

import numpy as np

from codebooks._codebook.space import Space
from codebooks._types import Array
from codebooks.search._likeness.hyperplanes import unit_sized
from codebooks.search._likeness.points import directions_of, neighbourhoods
from codebooks.search._run import Run

# A sample's standard deviation, as a share of the usual gap between neighbouring classes.
_SCATTER = 0.22
_RATE, _MOMENTUM = 0.6, 0.8
# Two more forces, as shares of the gradient's: towards alike classes, and from words too near.
_ATTRACTION, _REPULSION = 0.7, 0.4
_HARDEST_PUSH = 2.0
_DECORRELATION = 0.4
_FEWEST_STEPS, _USUAL_STEPS = 30, 300
_FEWEST_SAMPLES = 400
# A sample is decoded among at most this many classes near its own.
_RIVALS = 256
_MILLISECONDS, _MILLISECONDS_PER_CLASS = 550, 0.2

# An entry that a learner would get wrong anyway still costs this much to change.
_LEAST_MARGIN = 0.1


def descend(run: Run, points: Array, margins: Array, floor: int) -> Array:
    """Return better margins; or the same, if the budget allows too few steps to help."""
    steps = _steps(run, len(points), points.shape[1], margins[0].size)
    if steps < _FEWEST_STEPS or not (gap := _usual_gap(points, run.budget.rng)):
        return margins
    descent = _Descent(run, points / np.float32(_SCATTER * gap), margins, floor)
    for step in range(steps):
        if not descent.step(step / steps):
            break
        descent.harden(step / steps**1.5)
    return descent.margins()


def _steps(run: Run, k: int, width: int, outputs: int) -> int:
    rivals, samples = min(k, _RIVALS), max(k, _FEWEST_SAMPLES)
    per_sample = outputs * (rivals + width) / 8 + 4 * rivals + 12 * width
    per_step = samples * per_sample + k * outputs * (65 if run.space.kind == "q-ary" else 30)
    per_step += min(width, outputs) ** 2 * (150 + outputs / 8)
    affordable = run.budget.work(_MILLISECONDS + _MILLISECONDS_PER_CLASS * k) / per_step
    return int(min(affordable, run.budget.effort * _USUAL_STEPS))


def _usual_gap(points: Array, rng: np.random.Generator) -> float:
    """Return the median distance to the nearest class that lies somewhere else, or 0."""
    sizes, some = np.einsum("ij,ij->i", points, points), rng.permutation(len(points))[:128]
    squares = sizes + sizes[some, None] - 2 * (points[some] @ points.T)
    # Nearer than this, single precision cannot tell the distance from 0.
    is_apart = squares > 1e-5 * (1 + sizes[some, None])
    middle = np.median(squares.min(axis=1, where=is_apart, initial=np.inf))
    return float(np.sqrt(middle)) if np.isfinite(middle) else 0.0


class _Descent:
    """The relaxed entries, and the state of the optimiser."""

    def __init__(self, run: Run, points: Array, margins: Array, floor: int) -> None:
        self.run, self.points, self.floor = run, points, floor
        self.relaxation = Shares(run.space) if run.space.kind == "q-ary" else Signs(run.space)
        # The points lie on their principal axes, so the regression needs no matrix inverse.
        self.precisions = 1 / (np.sum(points**2, axis=0) + len(points))[:, None]
        # The longest axes are shortened, so that the finer differences count as well.
        self.directions = directions_of(points / (np.mean(points**2, axis=0) + 1) ** 0.25)
        self.entries = self.relaxation.hardened(margins.reshape(len(points), -1) / 2, 0)
        self.velocity = np.zeros_like(self.entries)
        self.mean_squares: Array | None = None
        self.sharpness = 1.0

    def step(self, progress: float) -> bool:
        """Move the entries, unless the time runs out."""
        rate = _RATE * (1 - 0.9 * progress)
        parts = neighbourhoods(self.points, _RIVALS, self.run.budget.rng)
        if (gradient := self._gradient(parts, progress)) is None:
            return False
        # Each row moves at its own pace, or the hard classes would take the whole step.
        squares = _mean_squares(gradient)
        squares += 0.1 * squares.mean() + 1e-20
        old = squares if self.mean_squares is None else self.mean_squares
        self.mean_squares = 0.9 * old + 0.1 * squares
        self.velocity = _MOMENTUM * self.velocity + gradient
        self.entries -= rate * (1 - _MOMENTUM) / np.sqrt(self.mean_squares) * self.velocity

        pull = self._pull()
        self.entries += _ATTRACTION * rate / np.sqrt(_mean_squares(pull).mean() + 1e-20) * pull
        rounded = self.relaxation.rounded(self.entries)
        for part in parts:
            self.entries[part] -= _REPULSION * progress * rate * self._push(rounded[part])
        return True

    def harden(self, growth: float) -> None:
        """Move the entries towards their rounded values."""
        if self.run.space.balanced:
            self.entries -= self.entries.mean(axis=0)
        self.entries = self.relaxation.hardened(self.entries, growth)

    def margins(self) -> Array:
        fitted = self.points @ self._regress(self.entries) + self.entries.mean(axis=0)
        return self.relaxation.margins(self.entries, fitted)

    def _regress(self, targets: Array) -> Array:
        weights: Array = self.precisions * (self.points.T @ targets)
        return weights

    def _gradient(self, parts: list[Array], progress: float) -> Array | None:
        """Return that of the cross-entropy, for the entries as codewords and as targets."""
        weights, offsets = self._regress(self.entries), self.entries.mean(axis=0)
        gradient, by_weights = np.empty_like(self.entries), np.zeros_like(weights)
        by_offsets, by_sharpness = np.zeros_like(offsets), 0.0
        for part in parts:
            if not self.run.report("simulating the training", progress):
                return None
            truth = np.tile(np.arange(len(part)), max(1, _FEWEST_SAMPLES // len(self.points)))
            samples, words = self.points[part[truth]], self.entries[part]
            samples += self.run.budget.rng.standard_normal(samples.shape, dtype=np.float32)
            outputs = samples @ weights + offsets
            errors = _probabilities((self.sharpness * outputs) @ words.T)
            errors[np.arange(len(truth)), truth] -= 1
            gradient[part], by_outputs = errors.T @ outputs, errors @ words
            by_weights += samples.T @ by_outputs
            by_offsets += by_outputs.sum(axis=0)
            by_sharpness += float(np.vdot(by_outputs, outputs))
        # The decoder's temperature is fitted too, within what single precision can hold.
        self.sharpness = min(1e4, max(1e-4, self.sharpness * 0.9 ** float(np.sign(by_sharpness))))
        gradient += self.points @ (self.precisions * by_weights) + by_offsets / len(self.points)
        return gradient

    def _pull(self) -> Array:
        """Sum, for each class, the words of the classes in proportion to their likeness."""
        normals = self.directions.T @ (self.entries - self.entries.mean(axis=0))
        # Left alone, all the columns would drift to the same few cuts.
        pull: Array = self.directions @ _decorrelated(normals)
        return pull

    def _push(self, words: Array) -> Array:
        """Sum, for each class, the words that would be nearer than the floor if rounded now."""
        shortfalls = np.maximum(self.floor - self.relaxation.distances(words), 0)
        np.fill_diagonal(shortfalls, 0)
        push: Array = shortfalls @ words
        push /= np.sqrt(1 + _mean_squares(push) / _HARDEST_PUSH**2)
        return push


def _probabilities(logits: Array) -> Array:
    # Numbers too small for single precision would slow the products down many times.
    odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -30))
    probabilities: Array = odds / odds.sum(axis=1, keepdims=True)
    return probabilities


def _decorrelated(columns: Array) -> Array:
    """Turn the columns away from each other. A power of 1/2 would make them nearly orthogonal."""
    if len(columns) < columns.shape[1]:
        return _decorrelated(columns.T).T
    values, vectors = np.linalg.eigh(columns.T @ columns)
    scales = (values.clip(0) / (values.mean() or 1) + 0.1) ** -_DECORRELATION
    turned: Array = columns @ ((vectors * scales) @ vectors.T)
    return turned


def _mean_squares(rows: Array) -> Array:
    squares: Array = np.einsum("ij,ij->i", rows, rows)[:, None] / rows.shape[1]
    return squares


@dataclass(frozen=True)
class Signs:
    """Entries from -1 to 1. A ternary column leaves out its smallest."""

    space: Space

    def hardened(self, entries: Array, growth: float) -> Array:
        """Move the entries towards their rounded values, and bring them back within range."""
        hardened: Array = entries * (1 + growth * (2 * np.abs(self.rounded(entries)) - 1))
        return hardened.clip(-1, 1)

    def rounded(self, entries: Array) -> Array:
        signs: Array = np.copysign(np.float32(1), entries)
        if support := self.space.support:
            signs *= np.abs(entries) >= np.partition(np.abs(entries), -support, axis=0)[-support]
        return signs

    def distances(self, words: Array) -> Array:
        shared = np.abs(words) @ np.abs(words).T if self.space.support else words.shape[1]
        distances: Array = (shared - words @ words.T) / 2
        return distances

    def margins(self, entries: Array, fitted: Array) -> Array:
        """Favour the rounded entries, most where a learner's `fitted` outputs agree."""
        signs = self.rounded(entries)
        sizes = _LEAST_MARGIN + unit_sized(fitted * signs).clip(0) + bool(self.space.support)
        return np.where(signs, signs * sizes, entries / 2)


@dataclass(frozen=True)
class Shares:
    """For each q-ary column, its symbols' shares: doubled and centred, to span what signs do."""

    space: Space

    def hardened(self, entries: Array, growth: float) -> Array:
        # The nearest point of a simplex is found by lowering all coordinates to one level.
        cells, q = self._cells(entries) * (1 + growth), self.space.alphabet
        sums = np.cumsum(np.sort(cells)[..., ::-1], axis=2) - 2
        level = (sums / np.arange(1, q + 1, dtype=np.float32)).max(axis=2, keepdims=True)
        return np.reshape(np.maximum(cells - level, 0) - 2 / q, entries.shape)

    def rounded(self, entries: Array) -> Array:
        marks = self._cells(entries).argmax(axis=2, keepdims=True) == np.arange(self.space.alphabet)
        return np.reshape(marks, entries.shape).astype(np.float32)

    def distances(self, words: Array) -> Array:
        distances: Array = words.shape[1] // self.space.alphabet - words @ words.T
        return distances

    def margins(self, entries: Array, fitted: Array) -> Array:
        marks, fitted = self._cells(self.rounded(entries)), self._cells(fitted)
        behind = unit_sized(fitted - np.sum(marks * fitted, axis=2, keepdims=True))
        margins: Array = behind.clip(max=0) + _LEAST_MARGIN * marks
        return margins

    def _cells(self, entries: Array) -> Array:
        return entries.reshape(len(entries), -1, self.space.alphabet)
