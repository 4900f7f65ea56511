"""A classifier's last step when it is fitted to the columns' scores."""

from dataclasses import dataclass, replace

import numpy as np

from codebooks._checks.labels import label_array
from codebooks._codebook.codebook import Codebook
from codebooks._estimators.loss_decoder import NEVER
from codebooks._learning import decoder
from codebooks._types import Array


def learned_decoder(
    book: Codebook, scores: Array, rows: Array, weights: Array | None, *, held_out: bool = False
) -> decoder.LearnedDecoder:
    """Learn from `column_scores`. A class whose samples all weigh 0 is never predicted."""
    y, is_q_ary = label_array(book.classes)[rows], scores.ndim == 3
    learned = decoder.learn_decoder(
        book,
        scores,
        y,
        scale="probability" if is_q_ary else "margin",
        sample_weight=weights,
        held_out=held_out,
    )
    is_barred = np.isin(range(book.n_classes), rows) & ~(
        np.bincount(rows, weights, book.n_classes) > 0
    )
    return replace(learned, intercepts=np.where(is_barred, NEVER, learned.intercepts))


@dataclass(frozen=True)
class LearnedDecoder:
    """The decoder as the first release pickled it. Pickles name this module and class."""

    coefficients: Array
    intercepts: Array

    def upgraded(self, book: Codebook, has_margins: bool) -> decoder.LearnedDecoder:
        """Return the same model on `column_scores`, which give a probability p as 2p - 1."""
        if book.kind == "q-ary":
            return decoder.LearnedDecoder(book, "log-odds", self.coefficients, self.intercepts)
        if has_margins:
            return decoder.LearnedDecoder(book, "margin", self.coefficients, self.intercepts)
        halved = self.coefficients / 2
        return decoder.LearnedDecoder(book, "margin", halved, self.intercepts + halved.sum(axis=0))
