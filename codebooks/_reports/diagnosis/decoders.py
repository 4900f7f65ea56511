"""What each decoder would make of the scores."""

import numpy as np

from codebooks._codebook.codebook import Codebook
from codebooks._decoding.class_losses import Decoding
from codebooks._decoding.losses import LOSSES, Q_ARY_LOSSES
from codebooks._decoding.scores import Scores
from codebooks._reports.diagnosis.report import DEFAULT, FOLDS, WEIGHTED
from codebooks._types import Array

_FEWEST_SAMPLES = 10 * FOLDS
# Unless asked, a decoder is learned only if that takes seconds. A sample and a class cost as much
# as this many features, on top of their real ones.
_MOST_FEATURES, _MOST_WORK, _OVERHEAD = 2048, 2 * 10**9, 100


def decode_by_every_loss(book: Codebook, scores: Scores) -> dict[str, Array]:
    """Return the rows that each loss chooses, under the names that `ECOCClassifier` takes."""
    names = Q_ARY_LOSSES if book.kind == "q-ary" else tuple(LOSSES)
    # Weighting divides by the number of non-zero entries, which only a ternary code varies.
    prefixes = ("", WEIGHTED) if book.kind == "ternary" else ("",)
    return {
        prefix + name: Decoding(book.matrix, book.kind, scores, name, bool(prefix)).best(1)[0][:, 0]
        for prefix in prefixes
        for name in names
    }


def why_not_learn(book: Codebook, n_samples: int, learn: bool | None) -> str | None:
    """Return the reason to leave the learned decoder out, if there is one."""
    if learn is not None and not learn:
        return "not asked for"
    if n_samples < _FEWEST_SAMPLES:
        return f"it needs {_FEWEST_SAMPLES} samples"
    features = book.length * (book.alphabet if book.kind == "q-ary" else 1)
    work = n_samples * book.n_classes * (features + _OVERHEAD)
    if learn is None and (features > _MOST_FEATURES or work > _MOST_WORK):
        return "it would be slow; ask for it with learn=True or --learn"
    return None


def draw_folds(rows: Array, rng: np.random.Generator) -> Array:
    """Number the samples in turn within each class, so that any class is spread over the folds."""
    folds = np.empty(len(rows), dtype=np.intp)
    folds[np.lexsort((rng.random(len(rows)), rows))] = np.arange(len(rows)) % FOLDS
    return folds


def decode_out_of_fold(book: Codebook, scores: Scores, rows: Array, folds: Array) -> Array:
    """Decode each sample with a decoder that was learned without it. `book` is unlabelled."""
    from codebooks._learning.decoder import learn_decoder  # it needs SciPy

    decoded, values = np.empty_like(rows), scores.values
    for fold in range(FOLDS):
        is_held = folds == fold
        decoder = learn_decoder(book, values[~is_held], rows[~is_held], scale=scores.scale)
        decoded[is_held] = decoder.decode(values[is_held], scale=scores.scale)
    return decoded


def clearly_better(decoded: dict[str, Array], present: Array, rows: Array) -> str | None:
    """Name the best decoder, if it beats the `present` decisions by more than luck would."""
    best = min(decoded, key=lambda name: (np.count_nonzero(decoded[name] != rows), name != DEFAULT))
    is_right, was_right = decoded[best] == rows, present == rows
    gained, lost = np.sum(is_right & ~was_right), np.sum(was_right & ~is_right)
    # McNemar's test, made stricter because this is the best of several.
    return best if gained - lost > 2.5 * np.sqrt(gained + lost) else None
