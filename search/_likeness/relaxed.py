"""Codebooks whose entries are real numbers for a while, with a row for each class."""

from abc import ABC, abstractmethod

import numpy as np

from codebooks._codebook.space import Space
from codebooks._types import Array
from codebooks.search._likeness.cuts import unit_sized

# An entry that a learner would get wrong anyway still costs this much to change.
_LEAST_COST = 0.1


class Relaxation(ABC):
    """What one kind of codebook does with real entries."""

    def __init__(self, space: Space) -> None:
        self.space = space

    @abstractmethod
    def hardened(self, entries: Array, growth: float) -> Array:
        """Move the entries towards their rounded values, and bring them back within range."""

    @abstractmethod
    def rounded(self, entries: Array) -> Array: ...

    @abstractmethod
    def distances(self, words: Array) -> Array:
        """Return the distances between rounded rows."""

    @abstractmethod
    def leanings(self, entries: Array, fitted: Array) -> Array:
        """Lean towards the rounded entries, most where a learner's `fitted` outputs agree."""


class Signs(Relaxation):
    """Entries from -1 to 1."""

    def hardened(self, entries: Array, growth: float) -> Array:
        entries *= 1 + growth
        return entries.clip(-1, 1, out=entries)

    def rounded(self, entries: Array) -> Array:
        signs: Array = np.copysign(np.float32(1), entries)
        return signs

    def distances(self, words: Array) -> Array:
        distances: Array = words @ (words.T / -2)
        distances += words.shape[1] / 2
        return distances

    def leanings(self, entries: Array, fitted: Array) -> Array:
        signs = self.rounded(entries)
        leanings: Array = signs * (_LEAST_COST + unit_sized(fitted * signs).clip(0))
        return leanings


class SparseSigns(Signs):
    """Entries from -1 to 1. The smallest of each column are to be left out."""

    def hardened(self, entries: Array, growth: float) -> Array:
        entries *= 1 + growth * (2 * np.abs(self.rounded(entries)) - 1)
        return entries.clip(-1, 1, out=entries)

    def rounded(self, entries: Array) -> Array:
        left_out = len(entries) - (self.space.support or 0)
        signs = super().rounded(entries)
        weakest = np.abs(entries).argsort(axis=0, kind="stable")[:left_out]
        np.put_along_axis(signs, weakest, 0, 0)
        return signs

    def distances(self, words: Array) -> Array:
        opposed = np.maximum(words, 0) @ np.maximum(-words, 0).T
        distances: Array = opposed + opposed.T
        return distances

    def leanings(self, entries: Array, fitted: Array) -> Array:
        signs = self.rounded(entries)
        return np.where(signs, signs + super().leanings(entries, fitted), entries / 2)


class Symbols(Relaxation):
    """For each column, the symbols' shares. They are doubled and centred, to span what signs do."""

    def _cells(self, entries: Array) -> Array:
        return entries.reshape(len(entries), -1, self.space.alphabet)

    def hardened(self, entries: Array, growth: float) -> Array:
        # The nearest point of a simplex is found by lowering all coordinates to one level.
        cells, q = self._cells(entries) * (1 + growth), self.space.alphabet
        sums = np.cumsum(np.sort(cells)[..., ::-1], axis=2) - 2
        level = (sums / np.arange(1, q + 1, dtype=np.float32)).max(axis=2, keepdims=True)
        inside: Array = np.maximum(cells - level, 0) - 2 / q
        return inside.reshape(entries.shape)

    def rounded(self, entries: Array) -> Array:
        marks = self._cells(entries).argmax(axis=2, keepdims=True) == np.arange(self.space.alphabet)
        words: Array = marks.reshape(entries.shape).astype(np.float32)
        return words

    def distances(self, words: Array) -> Array:
        distances: Array = words.shape[1] // self.space.alphabet - words @ words.T
        return distances

    def leanings(self, entries: Array, fitted: Array) -> Array:
        marks, fitted = self._cells(self.rounded(entries)), self._cells(fitted)
        behind = unit_sized(fitted - np.sum(marks * fitted, axis=2, keepdims=True))
        leanings: Array = behind.clip(max=0) + _LEAST_COST * marks
        return leanings


def relaxation_of(space: Space) -> Relaxation:
    if space.kind == "binary":
        return Signs(space)
    return SparseSigns(space) if space.kind == "ternary" else Symbols(space)
