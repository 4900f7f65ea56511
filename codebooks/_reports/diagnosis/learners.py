"""How well each learner does on its own column."""

import math
from dataclasses import dataclass

import numpy as np

from codebooks._codebook.codebook import Codebook
from codebooks._decoding.scores import Scores
from codebooks._types import Array

# A finding must stand this many standard errors clear of chance.
CLEAR = 3.0
# Divided by the number of sides, this is the skill that is of no use however surely it is there.
_NEGLIGIBLE = 0.1
_FAIR_SKILL = 0.5


@dataclass(frozen=True)
class Learners:
    """For each column: the error of a constant guess, the skill, and the skill's standard error.

    Skill is 0 for scores that have nothing to do with the classes, and 1 for perfect ones. It is
    2 AUC - 1 for a binary learner, so it sees what the scores hold even if their threshold is off.
    It is Cohen's kappa for a q-ary one. It is NaN if the samples take fewer than two sides.
    """

    baselines: Array
    skills: Array
    noise: Array
    is_constant: Array
    alphabet: int

    def inverted(self) -> Array:
        """Mark the binary learners that are worse than chance."""
        marks: Array = (self.skills < -self._threshold()) & (self.alphabet == 2)
        return marks

    def dead(self) -> Array:
        """Mark the learners that show no skill, where the samples suffice to have shown some."""
        known = self.skills[~np.isnan(self.skills)]
        expected = max(_FAIR_SKILL, float(np.median(known)) if len(known) else 0)
        is_sure = self.is_constant | (self.skills + CLEAR * self.noise < expected)
        marks: Array = is_sure & (self.skills <= self._threshold()) & ~self.inverted()
        return marks

    def _threshold(self) -> Array:
        return np.maximum(CLEAR * self.noise, _NEGLIGIBLE / self.alphabet)


def measure_learners(book: Codebook, scores: Scores, outputs: Array, targets: Array) -> Learners:
    """Measure from the learners' scores, their hard `outputs`, and what they should have said."""
    if book.kind == "q-ary":
        figures = [_agreement(*pair) for pair in zip(outputs.T, targets.T, strict=True)]
    else:
        figures = [_separation(*pair) for pair in zip(scores.values.T, targets.T, strict=True)]
    baselines, skills, noise, is_constant = np.array(figures).T
    return Learners(baselines, skills, noise, is_constant > 0, book.alphabet)


def _separation(scores: Array, targets: Array) -> tuple[float, float, float, bool]:
    plus, minus = np.sort(scores[targets > 0]), np.sort(scores[targets < 0])
    n_pairs, count = len(plus) * len(minus), len(plus) + len(minus)
    if not n_pairs:
        return 0.0 if count else math.nan, math.nan, math.nan, False
    # A tie is counted on one side only, and so as a half.
    wins = sum(minus.searchsorted(plus, side).sum() for side in ("left", "right")) / 2
    # The spread of the Mann-Whitney statistic, if the scores knew nothing.
    noise = math.sqrt((count + 1) / (3 * n_pairs))
    is_constant = bool(plus[0] == plus[-1] == minus[0] == minus[-1])
    return min(len(plus), len(minus)) / count, 2 * wins / n_pairs - 1, noise, is_constant


def _agreement(outputs: Array, targets: Array) -> tuple[float, float, float, bool]:
    symbols = int(max(outputs.max(), targets.max())) + 1
    said, due = (np.bincount(side, minlength=symbols) / len(side) for side in (outputs, targets))
    if due.max() == 1:
        return 0.0, math.nan, math.nan, False
    chance = said @ due
    kappa = (np.mean(outputs == targets) - chance) / (1 - chance)
    noise = math.sqrt(chance / (1 - chance) / len(targets))
    return 1 - due.max(), kappa, noise, bool(said.max() == 1)
