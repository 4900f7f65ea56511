"""Choose the codebook's floor and the decoder, from trials of the learners on held-out samples."""

from dataclasses import replace

import numpy as np

from codebooks._codebook.codebook import Codebook
from codebooks._decoding.scores import read_scores
from codebooks._learning.calibration import best_factors, enough_of
from codebooks._learning.decoder import LearnedDecoder, check_width, fit_decoder
from codebooks._learning.held_out import HeldOut, RunTrial
from codebooks._learning.loss_decoder import NEVER, LossDecoder, column_scale
from codebooks._learning.samples import Link, Samples, feature_count, possible_links
from codebooks._learning.validation import Fold
from codebooks._types import Array

_PROBED_COLUMNS = 3
# Bases that give graded scores did best at half the best distance. Those that give bare votes
# need more, if they can learn arbitrary splits of the classes with about these errors.
USUAL_SHARE = 0.5
_EASY_ERROR, _HARD_ERROR = 0.19, 0.25
_MOSTLY = 0.75
# Learning a decoder takes time that grows as the cube of the scores that it reads.
_MOST_SCORES_LEARNED_UNASKED = 2048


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
