"""Codebooks whose entries are real numbers for a while, with a row for each class."""

from dataclasses import dataclass

import numpy as np

from codebooks._codebook.space import Space
from codebooks._types import Array
from codebooks.search._likeness.hyperplanes import unit_sized

# An entry that a learner would get wrong anyway still costs this much to change.
_LEAST_MARGIN = 0.1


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
