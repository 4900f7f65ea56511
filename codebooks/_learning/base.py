"""What every decoder offers, once it can give each class a logit."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from codebooks._codebook.codebook import Codebook
from codebooks._decoding.class_losses import TILE, softmax
from codebooks._decoding.ranking import check_top, least_of, slices
from codebooks._decoding.scores import Scale, Scores
from codebooks._types import Array


class Decoder(ABC):
    """Turns the learners' scores into classes, a few samples at a time."""

    codebook: Codebook

    def decode(self, scores: ArrayLike, *, top: int | None = None, scale: Scale = "auto") -> Any:
        """Return each sample's likeliest class; or with `top`, that many of them, best first.

        Memory does not grow with samples times classes. The first row wins a tie.
        """
        labels = self.codebook._labels_of
        if top is None:
            return self._each(scores, scale, lambda logits: labels(logits.argmax(axis=1)))
        count = check_top(top, self.codebook.n_classes)
        return self._each(scores, scale, lambda logits: labels(_best(logits, count)))

    def margin(self, scores: ArrayLike, *, scale: Scale = "auto") -> Any:
        """Return the log-odds of each sample's best class against its next.

        It is 0 at a tie. To abstain, pass over the samples where it is small.
        """
        return self._each(
            scores, scale, lambda logits: np.ptp(np.partition(logits, -2)[:, -2:], axis=1)
        )

    def probabilities(self, scores: ArrayLike, *, scale: Scale = "auto") -> Array:
        """Return the classes' probabilities, as (samples, n_classes)."""
        chances: Array = self._each(scores, scale, softmax)
        return chances

    def logits(self, scores: ArrayLike, *, scale: Scale = "auto") -> Array:
        """Return the classes' log-probabilities, plus some constant for each sample."""
        logits: Array = self._each(scores, scale, lambda logits: logits)
        return logits

    @abstractmethod
    def _read(self, scores: ArrayLike, scale: Scale) -> Scores: ...

    @abstractmethod
    def _logits(self, values: Array) -> Array: ...

    def _each(self, scores: ArrayLike, scale: Scale, reduce: Callable[[Array], Array]) -> Any:
        checked = self._read(scores, scale)
        n_samples = len(checked.values)
        for rows in slices(max(1, n_samples), max(64, 4 * TILE // self.codebook.n_classes)):
            part = reduce(self._logits(checked.rows(rows)))
            if rows.start == 0:
                results = np.empty((n_samples, *part.shape[1:]), part.dtype)
            results[rows] = part
        return checked.shaped(results)


def _best(logits: Array, top: int) -> Array:
    return least_of(-logits, top)[0]
