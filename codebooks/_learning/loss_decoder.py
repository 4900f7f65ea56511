"""A classifier's last step when it is a fixed loss."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from codebooks._codebook.codebook import Codebook
from codebooks._codebook.space import mean_distance
from codebooks._decoding.class_losses import Decoding
from codebooks._decoding.losses import LOSSES, PER_NAT, Q_ARY_LOSSES, centred
from codebooks._decoding.scores import Scale, Scores, read_as_fitted, read_scores
from codebooks._learning.base import Decoder
from codebooks._types import Array

_WEIGHTED = "weighted-"
_TIE_BREAK = 1e-7
NEVER = -1e9
# About the log-odds of a learner that is right 95% of the time.
_NATS_PER_VOTE = 3.0


@dataclass(frozen=True, eq=False, repr=False)
class LossDecoder(Decoder):
    """A fixed loss, negated and scaled into logits. It reads a classifier's `column_scores`."""

    __module__ = "codebooks"

    book: Codebook
    loss: str
    weighted: bool
    scale: str
    sharpness: float
    offsets: Array
    tie_slopes: Array | None

    @property
    def codebook(self) -> Codebook:  # type: ignore[override]
        return self.book

    @property
    def name(self) -> str:
        return _WEIGHTED * self.weighted + self.loss

    def softened(self, factor: float) -> Self:
        """Return a decoder whose losses count `factor` times as much: it is more or less sure."""
        return replace(self, sharpness=factor * self.sharpness)

    def _read(self, scores: ArrayLike, scale: Scale) -> Scores:
        return read_as_fitted(scores, self.book, column_scale(self.book), scale)

    def _logits(self, values: Array) -> Array:
        matrix, kind = self.book.matrix, self.book.kind
        is_centred = self.scale == "probability" and kind != "q-ary"
        checked = read_scores((values + 1) / 2 if is_centred else values, self.book, self.scale)
        logits = Decoding(matrix, kind, checked, self.loss, self.weighted).losses(relative=True)
        logits *= -self.sharpness
        logits += self.offsets
        if self.tie_slopes is not None:
            logits += values @ self.tie_slopes
        return logits

    def __repr__(self) -> str:
        return f"<LossDecoder: {self.name}>"


def column_scale(book: Codebook) -> Scale:
    """Return the scale of a classifier's `column_scores`."""
    return "probability" if book.kind == "q-ary" else "margin"


def check_decoder(name: Any, book: Codebook) -> None:
    losses = Q_ARY_LOSSES if book.kind == "q-ary" else tuple(LOSSES)
    if not isinstance(name, str) or (
        name not in ("auto", "learned") and name.removeprefix(_WEIGHTED) not in losses
    ):
        raise ValueError(
            f"decoder must be 'auto', 'learned' or a loss for a {book.kind} codebook "
            f"({', '.join(losses)}; {_WEIGHTED!r} may precede it), not {name!r}"
        )


def loss_decoder(
    name: str, book: Codebook, has_margins: bool, class_totals: Array, expected: Array | None
) -> LossDecoder:
    if name == "auto":
        # The log of a probability from a tree or a vote is too harsh when it is 0.
        loss = "logistic" if has_margins or book.kind == "q-ary" else "linear"
        weighted = book.kind == "ternary"
    else:
        loss, weighted = name.removeprefix(_WEIGHTED), name.startswith(_WEIGHTED)
    # A tie goes to the commoner class, and to the one whose expected votes are nearer.
    odds, slopes = np.log(np.maximum(class_totals / class_totals.sum(), 1e-12)), None
    if expected is not None and not has_margins:
        odds, slopes = odds - (expected**2).sum(axis=1) / 2, _TIE_BREAK * expected.T
    offsets = np.where(class_totals > 0, _TIE_BREAK * odds, NEVER)
    scale = "margin" if has_margins else "probability"
    sharpness = _usual_sharpness(book, loss, weighted, has_margins)
    return LossDecoder(book, loss, weighted, scale, sharpness, offsets, slopes)


def _usual_sharpness(book: Codebook, loss: str, weighted: bool, has_margins: bool) -> float:
    """Return the factor that turns a fixed loss into a negated logit, without any data."""
    # Columns share their evidence. Counting d of them as sqrt(d) gave the least log-loss.
    distance = max(1.0, mean_distance(book.matrix, book.kind))
    sharpness = _nats_per_unit(loss, has_margins) / math.sqrt(distance)
    if weighted:
        sharpness *= book.length * (np.mean(book.matrix != 0) if book.kind == "ternary" else 1)
    return float(sharpness)


def _nats_per_unit(name: str, has_margins: bool) -> float:
    loss = LOSSES[name]
    if name in ("logistic", "deviance"):
        return 1 / PER_NAT
    wrong, right = loss.of(np.array([-1.0, 1.0]))
    is_vote = name == "hamming" or (not has_margins and loss.link is centred)
    return float((_NATS_PER_VOTE if is_vote else 1) / (wrong - right))
