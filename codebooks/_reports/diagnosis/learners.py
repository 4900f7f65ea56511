"""How well each learner does on its own column, and how far the learners err together.

A code corrects errors that are spread over the samples. The same errors, heaped on a few samples,
defeat it (Dietterich and Bakiri, 1995). Each measure returns its fields of a `Diagnosis`.
"""

import math
from typing import Any

import numpy as np

from codebooks._checks.entries import symbols_of
from codebooks._codebook.codebook import Codebook
from codebooks._decoding.scores import Scores
from codebooks._reports.diagnosis.report import CorrelatedColumns
from codebooks._reports.guarantees import hamming_decoding_bound, learner_errors
from codebooks._types import Array

# A finding must stand this many standard errors clear of chance.
_CLEAR = 3.0
# Divided by the number of sides, this is the skill that is of no use however surely it is there.
_NEGLIGIBLE_SKILL = 0.1
_FAIR_SKILL = 0.5
NOTABLE_RATIO = 1.5
_NOTABLE_CORRELATION = 0.3
_FEWEST_SHARED_ERRORS = 5
_PAIRS_LISTED = 100
# Above this, the correlations are those of evenly spaced columns.
_MOST_CORRELATED = 1024


def hard_outputs(book: Codebook, scores: Scores) -> Array:
    """Return each learner's symbol or sign. The sign is 0 if a learner cannot choose."""
    if book.kind == "q-ary":
        return scores.hard(slice(None)).astype(np.int32)
    middle = 0 if scores.reading == "margin" else 0.5
    return np.subtract(scores.values > middle, scores.values < middle, dtype=np.int8)


def measure_each(book: Codebook, scores: Scores, outputs: Array, targets: Array) -> dict[str, Any]:
    """Measure from the learners' scores, their hard `outputs`, and what they should have said."""
    if book.kind == "q-ary":
        figures = [_agreement(*pair) for pair in zip(outputs.T, targets.T, strict=True)]
    else:
        figures = [_separation(*pair) for pair in zip(scores.values.T, targets.T, strict=True)]
    baselines, skills, noise, is_constant = np.array(figures).T
    threshold = np.maximum(_CLEAR * noise, _NEGLIGIBLE_SKILL / book.alphabet)
    is_inverted = (skills < -threshold) & (book.kind != "q-ary")
    # A learner is dead only if the samples suffice to have shown the usual skill.
    known = skills[~np.isnan(skills)]
    usual = max(_FAIR_SKILL, float(np.median(known)) if len(known) else 0)
    is_sure = (is_constant > 0) | (skills + _CLEAR * noise < usual)
    is_dead = is_sure & (skills <= threshold) & ~is_inverted
    errors, mean_error = learner_errors(book, targets, outputs)
    return {
        "column_errors": errors,
        "column_baselines": tuple(baselines.tolist()),
        "column_skills": tuple(skills.tolist()),
        "dead_columns": tuple(np.flatnonzero(is_dead).tolist()),
        "inverted_columns": tuple(np.flatnonzero(is_inverted).tolist()),
        "bound": hamming_decoding_bound(book, mean_error),
    }


def _separation(scores: Array, targets: Array) -> tuple[float, float, float, bool]:
    """Return a constant guess's error, 2 AUC - 1, its standard error, and if all scores tie."""
    plus, minus = np.sort(scores[targets > 0]), np.sort(scores[targets < 0])
    n_pairs, count = len(plus) * len(minus), len(plus) + len(minus)
    if not n_pairs:
        return 0.0 if count else math.nan, math.nan, math.nan, False
    # A tie is counted on one side only, and so as a half.
    wins = sum(minus.searchsorted(plus, side).sum() for side in ("left", "right")) / 2
    # The spread of the Mann-Whitney statistic, if the scores knew nothing.
    noise = math.sqrt((count + 1) / (3 * n_pairs))
    is_constant = bool(plus[0] == plus[-1] == minus[0] == minus[-1])
    return min(len(plus), len(minus)) / count, 2 * wins / n_pairs - 1, noise, is_constant


def _agreement(outputs: Array, targets: Array) -> tuple[float, float, float, bool]:
    """Do as `_separation` for symbols, with Cohen's kappa as the skill."""
    symbols = int(max(outputs.max(), targets.max())) + 1
    said, due = (np.bincount(side, minlength=symbols) / len(side) for side in (outputs, targets))
    if due.max() == 1:
        return 0.0, math.nan, math.nan, False
    chance = said @ due
    kappa = (np.mean(outputs == targets) - chance) / (1 - chance)
    noise = math.sqrt(chance / (1 - chance) / len(targets))
    return 1 - due.max(), kappa, noise, bool(said.max() == 1)


def measure_together(
    book: Codebook, outputs: Array, rows: Array, rng: np.random.Generator
) -> dict[str, Any]:
    """Compare the errors with independent ones, for an unlabelled codebook and the true rows."""
    targets = book.matrix[rows]
    covered = targets != 0 if book.kind == "ternary" else np.ones(targets.shape, dtype=bool)
    wrong = (outputs != targets) & covered
    n_covered = covered.sum(axis=0)
    rates = wrong.sum(axis=0) / np.maximum(n_covered, 1)
    # Each column's rate is taken off where it applies, so a ternary code's zeros add no variance.
    residuals = np.subtract(wrong, rates, dtype=np.float32) * covered
    squares = residuals.sum(axis=1, dtype=float) ** 2
    variances = rates * (1 - rates) * n_covered / len(rows)
    variance, independent = float(squares.mean()), float(variances.sum())
    is_clear = variance - independent > _CLEAR * squares.std() / math.sqrt(len(rows))
    # What the variance would gain if every two learners' errors had a correlation of 1.
    room = np.sqrt(variances).sum() ** 2 - independent
    mean_correlation = float((variance - independent) / room) if room > 1e-12 else 0.0

    columns = np.linspace(0, book.length - 1, min(book.length, _MOST_CORRELATED))
    columns = columns.round().astype(int)
    correlations = _correlations(residuals[:, columns])
    pairs = _notable_pairs(correlations, wrong[:, columns], columns, mean_correlation)
    simulated = (rng.random(targets.shape, dtype=np.float32) < rates) & covered
    decoded = book.decode(_with_errors(book, targets, simulated, rng), "hamming", scale="margin")
    return {
        "mean_wrong": float(wrong.sum() / len(rows)),
        "wrong_variance": variance,
        "independent_variance": independent,
        "errors_are_correlated": bool(is_clear and variance > NOTABLE_RATIO * independent),
        "mean_correlation": mean_correlation,
        "correlated_columns": pairs,
        "independent_error": float(np.mean(decoded != rows)),
        "_evidence": {
            "counts": np.bincount(wrong.sum(axis=1)),
            "independent_counts": np.bincount(simulated.sum(axis=1)),
            "correlations": correlations,
        },
    }


def _correlations(residuals: Array) -> Array:
    products = (residuals.T @ residuals).astype(float)
    sizes = np.sqrt(products.diagonal())
    sizes[sizes == 0] = np.inf
    correlations: Array = (products / sizes / sizes[:, None]).clip(-1, 1)
    return correlations


def _notable_pairs(
    correlations: Array, wrong: Array, columns: Array, usual: float
) -> list[CorrelatedColumns]:
    """List the pairs of columns that err together far more than the usual pair does."""
    marks = wrong.astype(np.float32)
    # The largest of many correlations is large by chance alone.
    chance = (_CLEAR + math.sqrt(2 * math.log(correlations.size))) / math.sqrt(len(wrong))
    is_notable = correlations > max(usual, 0) + max(_NOTABLE_CORRELATION, chance)
    is_notable &= marks.T @ marks >= _FEWEST_SHARED_ERRORS
    pairs = np.argwhere(np.triu(is_notable, 1))
    order = np.argsort(-correlations[*pairs.T], kind="stable")[:_PAIRS_LISTED]
    return [
        CorrelatedColumns(int(columns[i]), int(columns[j]), float(correlations[i, j]))
        for i, j in pairs[order]
    ]


def _with_errors(book: Codebook, targets: Array, wrong: Array, rng: np.random.Generator) -> Array:
    """Return hard outputs that are wrong at these places, and random where a class is left out."""
    if book.kind == "q-ary":
        symbols = symbols_of(book.matrix)
        shifts = rng.integers(1, len(symbols), targets.shape, dtype=np.int32)
        return np.where(wrong, (targets - symbols[0] + shifts) % len(symbols) + symbols[0], targets)
    guesses = rng.integers(2, size=targets.shape, dtype=np.int8) * 2 - 1
    return np.where(targets == 0, guesses, np.where(wrong, -targets, targets))
