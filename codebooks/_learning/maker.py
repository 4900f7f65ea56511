"""Make a classifier's decoder, and make it again as its batches, classes and columns change."""

from dataclasses import astuple, dataclass, replace
from typing import TypeAlias

import numpy as np

from codebooks._checks.labels import row_numbers
from codebooks._codebook.codebook import Codebook
from codebooks._decoding.scores import read_scores
from codebooks._learning.choice import (
    best_decoder,
    calibrated,
    learned_after_trials,
    learned_decoder,
)
from codebooks._learning.column_choice import best_columns
from codebooks._learning.decoder import LearnedDecoder
from codebooks._learning.held_out import RunTrial, held_out_scores, like_held_out
from codebooks._learning.loss_decoder import LossDecoder, column_scale, loss_decoder
from codebooks._learning.new_words import extend_from_scores, new_labels
from codebooks._learning.samples import Samples
from codebooks._types import Array

AnyDecoder: TypeAlias = LossDecoder | LearnedDecoder

_REMEMBERED = 256


@dataclass
class DecoderMaker:
    """What a classifier keeps of its training, to decode by. Samples hold its `column_scores`.

    Attributes
    ----------
    book : Codebook
    has_margins : bool
        Whether the scores are margins, and not made from probabilities.
    class_totals, expected_votes : ndarray
        Each class's weight of samples, and its likely votes if known. They break ties.
    overfits : bool or None
        Whether training scores are better than held-out ones, if a trial has shown it.
    remembered : tuple or None
        The fields of a few held-out `Samples`, by which a later decoder is calibrated.
    """

    book: Codebook
    has_margins: bool
    class_totals: Array
    expected_votes: Array | None
    overfits: bool | None = None
    remembered: tuple[Array, Array, Array] | None = None

    def fit(self, name: str, training: Samples, run_trial: RunTrial | None) -> AnyDecoder:
        """Make the decoder from the training samples, and trials on a part of them if allowed."""
        is_learned = name == "learned"
        loss = self._loss("auto" if is_learned else name)
        held_out = held_out_scores(self.book, training, run_trial) if run_trial else None
        if held_out is None:
            return learned_decoder(loss, training, use_codewords=False) if is_learned else loss
        self.overfits = held_out.overfits
        self.remember(held_out.test)
        if is_learned:
            return learned_after_trials(loss, held_out)
        if name == "auto":
            return best_decoder(loss, training, held_out)
        return calibrated(loss, held_out.test)

    def learn(self, held_out: Samples) -> LearnedDecoder:
        return learned_decoder(self._loss("auto"), held_out, use_codewords=True)

    def loss(self, name: str) -> LossDecoder:
        """Return a loss that is calibrated on the remembered samples."""
        loss = self._loss(name)
        return calibrated(loss, Samples(*self.remembered)) if self.remembered else loss

    def refit(self, name: str, samples: Samples) -> AnyDecoder:
        """Make a decoder from samples that the columns may or may not have been trained on."""
        samples = self._as_if_held_out(samples)
        if name in ("auto", "learned"):
            return learned_decoder(self._loss("auto"), samples, use_codewords=bool(self.overfits))
        return calibrated(self._loss(name), samples)

    def remember(self, held_out: Samples) -> None:
        """Keep a few held-out samples of the classes seen so far. Newer ones push the older out."""
        kept = held_out.taken(self.class_totals[held_out.y] > 0).counted().at_most(_REMEMBERED)
        if self.remembered:
            kept = kept.joined(Samples(*self.remembered))
        scores, rows, weights = (each[:_REMEMBERED] for each in astuple(kept))
        self.remembered = scores.astype(np.float32), rows, weights

    def add_classes(
        self, decoder: AnyDecoder, classes: Array, scores: Array, y: Array, weights: Array | None
    ) -> AnyDecoder:
        """Return the `decoder` for all the `classes`, in their order. `y` holds rows of those."""
        old, labels, scale = self.book, classes[y], column_scale(self.book)
        if isinstance(decoder, LearnedDecoder):
            decoder = decoder.add_classes(scores, labels, sample_weight=weights, scale=scale)
            book = decoder.codebook
        else:
            new = new_labels(old, labels)
            book = extend_from_scores(old, new, scores, labels, scale=scale, weights=weights)

        # The new rows came last.
        order = row_numbers(classes, book.classes)
        old_rows = np.argsort(order)[: old.n_classes]
        totals = np.bincount(y, weights, len(classes)).astype(float)
        totals[old_rows] = self.class_totals
        self.book = Codebook(book.matrix[order], classes, provenance=book.provenance)
        self.class_totals = totals
        if self.expected_votes is not None:
            votes = np.vstack([self.expected_votes, book.matrix[old.n_classes :]])
            self.expected_votes = votes[order]
        if self.remembered:
            kept, rows, counts = self.remembered
            self.remembered = kept, old_rows[rows], counts
        if isinstance(decoder, LearnedDecoder):
            return decoder.reordered(classes)
        return replace(self._loss(decoder.name), sharpness=decoder.sharpness)

    def shorten(self, length: int, samples: Samples) -> Array:
        """Keep the columns that decode the samples best, and return their numbers."""
        book, samples = self.book, self._as_if_held_out(samples)
        scores = read_scores(samples.features, book, column_scale(book))
        kept = best_columns(book, scores, samples.y, length, samples.weights)
        record = {"method": "select", "columns": kept.tolist(), "selected_from": book.provenance}
        self.book = Codebook(book.matrix[:, kept], book.classes, provenance=record)
        if self.expected_votes is not None:
            self.expected_votes = self.expected_votes[:, kept]
        if self.remembered:
            self.remembered = self.remembered[0][:, kept], *self.remembered[1:]
        return kept

    def _loss(self, name: str) -> LossDecoder:
        book, totals = self.book, self.class_totals
        return loss_decoder(name, book, self.has_margins, totals, self.expected_votes)

    def _as_if_held_out(self, samples: Samples) -> Samples:
        if self.overfits and self.remembered:
            return like_held_out(self.book, samples, Samples(*self.remembered))
        return samples
