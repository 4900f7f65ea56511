"""The fitted copies of a base estimator, and their scores."""

from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from scipy.special import softmax

from codebooks._checks.entries import symbols_of
from codebooks._codebook.codebook import Codebook
from codebooks._estimators.inputs.samples import count, take
from codebooks._estimators.linear import LinearColumns, as_linear
from codebooks._types import Array

Response: TypeAlias = Literal["decision_function", "predict_proba", "predict"]


def best_response(base: Any, *, q_ary: bool = False) -> Response:
    """Return the most telling output that the base has."""
    order: list[Response] = ["decision_function", "predict_proba"]
    if q_ary:
        # With "ovo" there is a score for each pair of classes, not for each class.
        by_pair = any(
            name.endswith("decision_function_shape") and value == "ovo"
            for name, value in base.get_params().items()
        )
        order = ["predict_proba"] if by_pair else order[::-1]
    return next((response for response in order if hasattr(base, response)), "predict")


class Column(NamedTuple):
    """A fitted copy of the base, or None if there were not two sides to tell apart.

    The learner's class i is ``sides[i]``, since some learners insist on classes 0, 1, 2...
    A pairwise learner reads only the columns of X that are its `training_rows`.
    """

    learner: Any
    sides: Array
    training_rows: Array | None = None

    def output(self, X: Any, response: Response) -> Array:
        output = getattr(self.learner, response)(take(X, None, self.training_rows))
        return np.asarray(output, dtype=float).reshape(count(X), -1)

    def probabilities(self, X: Any, response: Response) -> Array:
        """Return the probability of each of `sides`."""
        output = self.output(X, response)
        if response == "predict":
            return np.asarray(output == np.arange(len(self.sides)), dtype=float)
        if response == "predict_proba":
            return output.clip(0, 1)
        logits = np.hstack([0 * output, output]) if output.shape[1] == 1 else output
        return np.asarray(softmax(logits, axis=1))


class Learners(list[Column]):
    """The columns of one model. A column that has no learner abstains."""

    @cached_property
    def linear(self) -> LinearColumns | None:
        return as_linear([column.learner for column in self])

    def scores(self, X: Any, response: Response, book: Codebook) -> Array:
        """Return margins, 2p - 1 for a probability p, or a q-ary learner's probabilities."""
        if book.kind == "q-ary":
            return self._symbol_scores(X, response, symbols_of(book.matrix))
        scores = self.binary_scores(X, response)
        return scores if response == "decision_function" else 2 * scores - 1

    def binary_scores(self, X: Any, response: Response) -> Array:
        """Return side 1's margin from ``decision_function``, or else its probability."""
        are_margins = response == "decision_function"
        if are_margins and self.linear:
            return self.linear.margins(X)
        scores = np.full((len(self), count(X)), 0.0 if are_margins else 0.5)
        for row, column in zip(scores, self, strict=True):
            if column.learner is not None:
                row[:] = column.output(X, response)[:, -1]
        # Rounding, or a regressor, can put a probability outside 0 to 1.
        return scores.T if are_margins else scores.T.clip(0, 1)

    def _symbol_scores(self, X: Any, response: Response, symbols: range) -> Array:
        scores = np.zeros((count(X), len(self), symbols.stop))
        for index, column in enumerate(self):
            if column.learner is None:
                scores[:, index, symbols] = 1 / len(symbols)
            else:
                scores[:, index, column.sides] = column.probabilities(X, response)
        return scores
