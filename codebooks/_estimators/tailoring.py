"""Try the base estimator on part of the data, to see what codebook and decoder will suit it."""

from dataclasses import dataclass

import numpy as np

from codebooks._codebook.codebook import Codebook
from codebooks._estimators.code_columns import Training, sides_of
from codebooks._estimators.learned_decoder import learned_decoder
from codebooks._estimators.loss_decoder import LossDecoder
from codebooks._learning.decoder import LearnedDecoder
from codebooks._learning.samples import Samples
from codebooks._learning.temperature import sobered
from codebooks._types import Array

_PROBED_COLUMNS = 3
_ONE_IN = 3
# A base overfits if its scores are this much less noisy on its own samples than on others.
_OVERFIT_NOISE = 0.65
# Bases that give graded scores did best at half the best distance. Those that give bare votes
# need more, if they can learn arbitrary splits of the classes with about these errors.
USUAL_SHARE = 0.5
_EASY_ERROR, _HARD_ERROR = 0.19, 0.25
_MOSTLY = 0.75


@dataclass(frozen=True)
class Probe:
    """What a few random splits of the classes showed of the base.

    `overfits` is None if no samples could be spared. `share` is the part of the best row distance
    to keep; the rest is spent on easier columns.
    """

    overfits: bool | None = None
    share: float = USUAL_SHARE


def probe_base(training: Training, n_classes: int) -> Probe:
    rng, count = np.random.default_rng(training.trainer.seed or 0), min(_PROBED_COLUMNS, n_classes)
    book = Codebook(np.column_stack([rng.permutation(n_classes) % 2 for _ in range(count)]))
    if (trial := _trial(training, book, "probing the base")) is None:
        return Probe()
    scores, seen, unseen = trial
    sides, weights = sides_of(book).T[training.y], training.counts

    def noise(rows: Array) -> float:
        pairs = zip(scores[rows].T, sides[rows].T, strict=True)
        return sum(Samples(s[:, None], y, weights[rows]).unexplained_share() for s, y in pairs)

    overfits = bool(noise(seen) + 1e-9 < _OVERFIT_NOISE * noise(unseen))
    if not (overfits and _are_votes(scores, weights)):
        return Probe(overfits)
    error = np.average(((scores > 0) != sides)[unseen].mean(axis=1), weights=weights[unseen])
    return Probe(overfits, float(np.interp(error, [_EASY_ERROR, _HARD_ERROR], [1, USUAL_SHARE])))


def best_decoder(
    training: Training, loss: LossDecoder, scores: Array, probe: Probe
) -> LossDecoder | LearnedDecoder:
    """Choose between a loss and a decoder that is learned from the training `scores`."""
    book, y, weights = loss.book, training.y, training.counts
    if probe.overfits is None:
        return loss
    if not probe.overfits:
        return learned_decoder(book, scores, y, weights)
    # A full-grown tree's own samples get their codewords, which leaves nothing to learn.
    if _are_votes(scores, weights):
        return loss

    # Flattering scores may still teach much. Only a trial shows it, and how far to trust them.
    if (trial := _trial(training, book, "trying the decoders")) is None:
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


def _trial(training: Training, book: Codebook, stage: str) -> tuple[Array, Array, Array] | None:
    """Train on most of the samples. Return all their scores, those seen, and those to test on."""
    seen, unseen = training.splits(_ONE_IN, {})[0]
    seen = seen[training.counts[seen] > 0]
    unseen = unseen[(training.counts[unseen] > 0) & np.isin(training.y[unseen], training.y[seen])]
    if not len(unseen):
        return None
    try:
        columns = training.trainer.fit(training.problems(sides_of(book), seen), book.length, stage)
        return training.scored(book, columns), seen, unseen
    except Exception:
        # The base may need every sample, for folds of its own say. Training reports other faults.
        return None
