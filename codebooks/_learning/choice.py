"""Choose the codebook's floor and the decoder, from trials of the learners on held-out samples."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from codebooks._checks.labels import label_array
from codebooks._codebook.codebook import Codebook
from codebooks._learning.decoder import LearnedDecoder, learn_decoder
from codebooks._learning.loss_decoder import NEVER, LossDecoder
from codebooks._learning.samples import Samples
from codebooks._learning.temperature import sobered
from codebooks._types import Array

_PROBED_COLUMNS = 3
# A base overfits if its scores are this much less noisy on its own samples than on others.
_OVERFIT_NOISE = 0.65
# Bases that give graded scores did best at half the best distance. Those that give bare votes
# need more, if they can learn arbitrary splits of the classes with about these errors.
USUAL_SHARE = 0.5
_EASY_ERROR, _HARD_ERROR = 0.19, 0.25
_MOSTLY = 0.75


class Trial(NamedTuple):
    """Every sample's scores, from learners that were trained on the rows `seen` alone."""

    scores: Array
    seen: Array
    unseen: Array


# Trains a codebook's columns on most of the samples. It gives None if none can be spared.
RunTrial: TypeAlias = Callable[[Codebook], Trial | None]


@dataclass(frozen=True)
class Probe:
    """What a few random splits of the classes showed of the base.

    `overfits` is None if no samples could be spared. `share` is the part of the best row distance
    to keep; the rest is spent on easier columns.
    """

    overfits: bool | None = None
    share: float = USUAL_SHARE


def probe_base(run_trial: RunTrial, y: Array, weights: Array, n_classes: int, seed: int) -> Probe:
    rng, count = np.random.default_rng(seed), min(_PROBED_COLUMNS, n_classes)
    book = Codebook(np.column_stack([rng.permutation(n_classes) % 2 for _ in range(count)]))
    if (trial := run_trial(book)) is None:
        return Probe()
    scores, seen, unseen = trial
    sides = (book.matrix[y] > 0).astype(np.intp)

    def noise(rows: Array) -> float:
        pairs = zip(scores[rows].T, sides[rows].T, strict=True)
        return sum(Samples(s[:, None], y, weights[rows]).unexplained_share() for s, y in pairs)

    overfits = bool(noise(seen) + 1e-9 < _OVERFIT_NOISE * noise(unseen))
    if not (overfits and _are_votes(scores, weights)):
        return Probe(overfits)
    error = np.average(((scores > 0) != sides)[unseen].mean(axis=1), weights=weights[unseen])
    return Probe(overfits, float(np.interp(error, [_EASY_ERROR, _HARD_ERROR], [1, USUAL_SHARE])))


def best_decoder(
    loss: LossDecoder, scores: Array, y: Array, weights: Array, probe: Probe, run_trial: RunTrial
) -> LossDecoder | LearnedDecoder:
    """Choose between a loss and a decoder that is learned from the training `scores`."""
    book = loss.book
    if probe.overfits is None:
        return loss
    if not probe.overfits:
        return learned_decoder(book, scores, y, weights)
    # A full-grown tree's own samples get their codewords, which leaves nothing to learn.
    if _are_votes(scores, weights):
        return loss

    # Flattering scores may still teach much. Only a trial shows it, and how far to trust them.
    if (trial := run_trial(book)) is None:
        return loss
    tried, seen, unseen = trial
    rival = learned_decoder(book, tried[seen], y[seen], weights[seen])
    test = Samples(tried[unseen], y[unseen], weights[unseen])
    labels = np.array(book.classes, dtype=object)[test.y]
    gains = (rival.decode(test.features) == labels) * 1 - (loss.decode(test.features) == labels)
    # A near draw goes to the learned decoder, which gains more from the remaining samples.
    if test.weights @ gains + np.sqrt(test.weights @ gains**2) / 2 <= 1e-9:
        return loss
    return sobered(learned_decoder(book, scores, y, weights), rival, test)


def _are_votes(scores: Array, weights: Array) -> bool:
    is_vote = np.abs(scores).reshape(*scores.shape[:2], -1).max(axis=2) == 1
    return bool(np.average(is_vote.mean(axis=1), weights=weights) >= _MOSTLY)


def learned_decoder(
    book: Codebook, scores: Array, rows: Array, weights: Array | None, *, held_out: bool = False
) -> LearnedDecoder:
    """Learn from `column_scores`. A class whose samples all weigh 0 is never predicted."""
    y, is_q_ary = label_array(book.classes)[rows], scores.ndim == 3
    learned = learn_decoder(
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
