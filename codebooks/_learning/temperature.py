"""How sure a decoder should be: the one factor that scales all its logits."""

import math
from dataclasses import replace

import numpy as np
from scipy import optimize, special

from codebooks._codebook.codebook import Codebook
from codebooks._decoding.losses import LOSSES, PER_NAT, centred
from codebooks._learning.decoder import LearnedDecoder
from codebooks._learning.samples import Samples, features_of

# About the log-odds of a learner that is right 95% of the time.
_NATS_PER_VOTE = 3.0
_MOST_LOGITS = 2**22
_SOFTEST = 1e-9


def sobered(decoder: LearnedDecoder, twin: LearnedDecoder, held_out: Samples) -> LearnedDecoder:
    """Correct a decoder that was fitted to an overfitting learner's own samples.

    `twin` was fitted in the same way, without the samples whose scores are `held_out`.
    """
    assert decoder.spread
    assert twin.spread
    # Unseen samples lie nearer to the centre than their class's mean, as add_classes must know.
    points = twin.spread.whitened(features_of(twin.codebook, held_out.features, twin.link))
    means = twin.spread.means[held_out.y]
    seen, expected = (held_out.weights @ (means * each).sum(axis=1) for each in (points, means))
    reach = float(np.clip(seen / expected, 0, 1)) if expected else 1.0
    spread = replace(decoder.spread, means=reach * decoder.spread.means)
    return replace(decoder, spread=spread).softened(_best_softening(twin, held_out))


def _best_softening(decoder: LearnedDecoder, held_out: Samples) -> float:
    """Return the factor on the logits, at most 1, with the least log-loss on these scores.

    This is temperature scaling (Guo, Pleiss, Sun and Weinberger, 2017).
    """
    rows = slice(None, None, 1 + len(held_out.y) * decoder.codebook.n_classes // _MOST_LOGITS)
    logits, weights = decoder.logits(held_out.features[rows]), held_out.weights[rows]
    own = np.take_along_axis(logits, held_out.y[rows, None], axis=1)
    logits = logits - own
    # Without a mistake among the samples, no confidence would be too high. So half of one is
    # added, in favour of each sample's best rival.
    next_best, best = np.partition(logits, -2, axis=1)[:, -2:].T
    rivals, doubt = np.where(best > 0, best, next_best), 0.5 / (weights.sum() + 1)

    def log_loss(log_factor: float) -> float:
        factor = math.exp(log_factor)
        losses = special.logsumexp(factor * logits, axis=1) - doubt * factor * rivals
        return float(weights @ losses)

    found = optimize.minimize_scalar(log_loss, bounds=(math.log(_SOFTEST), 0), method="bounded")
    return math.exp(found.x)


def loss_sharpness(book: Codebook, loss: str, weighted: bool, has_margins: bool) -> float:
    """Return the factor that turns a fixed loss into a negated logit, without any data."""
    # Columns share their evidence. Counting d of them as sqrt(d) gave the least log-loss.
    sharpness = _nats_per_unit(loss, has_margins) / math.sqrt(_mean_distance(book))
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


def _mean_distance(book: Codebook) -> float:
    sides = range(book.alphabet) if book.kind == "q-ary" else (-1, 1)
    sizes = np.array([np.count_nonzero(book.matrix == side, axis=0) for side in sides])
    separated = (sizes.sum(axis=0) ** 2 - (sizes**2).sum(axis=0)).sum() / 2
    return max(1.0, float(separated) / math.comb(book.n_classes, 2))
