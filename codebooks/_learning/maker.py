"""Choose a classifier's decoder, and make it again as its batches, classes and columns change."""

from dataclasses import astuple, dataclass, replace
from typing import TypeAlias

import numpy as np

from codebooks._checks.labels import row_numbers
from codebooks._codebook.codebook import Codebook
from codebooks._decoding.scores import read_scores
from codebooks._learning.column_choice import best_columns
from codebooks._learning.decoder import LearnedDecoder, check_width, fit_decoder
from codebooks._learning.held_out import HeldOut, RunTrial, held_out_scores, like_held_out
from codebooks._learning.loss_decoder import NEVER, LossDecoder, column_scale, loss_decoder
from codebooks._learning.new_words import extend_from_scores, new_labels
from codebooks._learning.regression import best_factors, enough_of
from codebooks._learning.samples import Link, Samples, feature_count, possible_links
from codebooks._learning.validation import Fold
from codebooks._types import Array

AnyDecoder: TypeAlias = LossDecoder | LearnedDecoder

_REMEMBERED = 256

_PROBED_COLUMNS = 3
# Bases that give graded scores did best at half the best distance. Those that give bare votes
# need more, if they can learn arbitrary splits of the classes with about these errors.
USUAL_SHARE = 0.5
_EASY_ERROR, _HARD_ERROR = 0.19, 0.25
_MOSTLY = 0.75
# Learning a decoder takes time that grows as the cube of the scores that it reads.
_MOST_SCORES_LEARNED_UNASKED = 2048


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


def distance_share(
    run_trial: RunTrial, y: Array, weights: Array, n_classes: int, seed: int
) -> float:
    """Return the part of the best row distance to keep; the rest is spent on easier columns."""
    rng, count = np.random.default_rng(seed), min(_PROBED_COLUMNS, n_classes)
    book = Codebook(np.column_stack([rng.permutation(n_classes) % 2 for _ in range(count)]))
    if (trial := run_trial(book)) is None:
        return USUAL_SHARE
    scores, unseen, _ = trial
    if not _are_votes(scores, weights):
        return USUAL_SHARE
    is_wrong = (scores > 0) != (book.matrix[y] > 0)
    error = np.average(is_wrong[unseen].mean(axis=1), weights=weights[unseen])
    return float(np.interp(error, [_EASY_ERROR, _HARD_ERROR], [1, USUAL_SHARE]))


def best_decoder(
    loss: LossDecoder, training: Samples, held_out: HeldOut
) -> LossDecoder | LearnedDecoder:
    """Learn a decoder where that pays, and otherwise calibrate the `loss`."""
    book = loss.book
    # A full-grown tree's own samples get their codewords, which leaves nothing to learn.
    is_by_heart = held_out.overfits and _are_votes(training.features, training.weights)
    if is_by_heart or book.n_classes == 2 or feature_count(book) > _MOST_SCORES_LEARNED_UNASKED:
        return calibrated(loss, held_out.test)
    return learned_after_trials(loss, held_out)


def learned_after_trials(loss: LossDecoder, held_out: HeldOut) -> LearnedDecoder:
    samples, _, fold, overfits = held_out
    return learned_decoder(loss, samples, use_codewords=overfits, fold=fold)


def calibrated(loss: LossDecoder, samples: Samples) -> LossDecoder:
    """Make a loss as sure as held-out `column_scores` allow."""
    book, is_known = loss.book, loss.offsets[samples.y] > NEVER
    samples = enough_of(samples.taken(is_known).counted(), book.n_classes)
    if not len(samples.y):
        return loss
    logits = loss.logits(samples.features, scale=column_scale(book))
    return loss.softened(best_factors(logits.T[None], samples.y, samples.weights)[0][0])


def _are_votes(scores: Array, weights: Array) -> bool:
    is_vote = np.abs(scores).reshape(*scores.shape[:2], -1).max(axis=2) == 1
    return bool(np.average(is_vote.mean(axis=1), weights=weights) >= _MOSTLY)


def learned_decoder(
    loss: LossDecoder, samples: Samples, *, use_codewords: bool, fold: Fold | None = None
) -> LearnedDecoder:
    """Learn a decoder of the same `column_scores` as the `loss` reads.

    The codewords must not be used with uncorrected training scores, which they fit too well.
    A class whose samples all weigh 0 is never predicted.
    """
    check_width(book := loss.book)
    checked = read_scores(samples.features, book, column_scale(book))
    counted = replace(samples, features=checked.rows(slice(None))).counted()
    # Margins stay as they are, so that linear learners give a linear model.
    links: tuple[Link, ...] = ("margin",) if loss.scale == "margin" else possible_links(checked)
    learned = fit_decoder(book, links, counted, use_codewords=use_codewords, fold=fold)
    is_barred = np.isin(range(book.n_classes), samples.y) & (samples.totals(book.n_classes) == 0)
    return replace(learned, intercepts=np.where(is_barred, NEVER, learned.intercepts))
