"""Measure a trained model from its learners' scores."""

from collections.abc import Hashable, Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from codebooks._checks.labels import row_numbers
from codebooks._checks.validation import make_rng
from codebooks._codebook.codebook import Codebook, as_codebook
from codebooks._decoding.scores import Scale, Scores, read_scores
from codebooks._reports.diagnosis import confusions, decoders
from codebooks._reports.diagnosis.advice import Findings, advise
from codebooks._reports.diagnosis.learners import measure_learners
from codebooks._reports.diagnosis.report import Diagnosis, Evidence
from codebooks._reports.diagnosis.together import measure_together
from codebooks._reports.guarantees import hamming_decoding_bound, learner_errors
from codebooks._types import Array, Seed


def diagnose(
    book: Codebook | ArrayLike,
    scores: ArrayLike,
    y: Iterable[Hashable],
    *,
    scale: Scale = "auto",
    predicted: Iterable[Hashable] | None = None,
    learn: bool | None = None,
    seed: Seed = 0,
) -> Diagnosis:
    """Say why a model errs: weak columns, confused classes, shared errors or the decoder.

    `audit` measures a codebook before training. This measures it with its trained learners,
    whatever trained them, and ends with advice.

    Parameters
    ----------
    book : Codebook or array-like
    scores : array-like of shape (samples, length) or (samples, length, alphabet)
        The learners' outputs, in any form that `Codebook.decode` takes. Use samples that the
        learners were not trained on.
    y : array-like of shape (samples,)
        The true labels.
    scale : {"auto", "margin", "probability"}, default="auto"
        What the scores are. ``"auto"`` is that of `Codebook.decode`, but the labels can show that
        scores from 0 to 1 are probabilities.
    predicted : array-like of shape (samples,), optional
        The labels that your own decoder gave. The error and the confused classes are then those
        of these labels, and not of ``book.decode(scores)``.
    learn : bool, optional
        Whether to cross-validate a learned decoder too. By default, only if that takes seconds.
    seed : int or numpy.random.Generator, default=0
        Deals the folds, and the independent errors that the real ones are compared with.

    Returns
    -------
    Diagnosis

    See Also
    --------
    plot_diagnosis : Draw the result.
    learn_decoder : Fit the decoder whose error is reported as ``"learned"``.

    References
    ----------
    .. [1] T. G. Dietterich and G. Bakiri, "Solving multiclass learning problems via
       error-correcting output codes", 1995.

    Examples
    --------
    The last learner gives only noise.

    >>> book = Codebook([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]], list("abcd"))
    >>> y = list("abcd") * 100
    >>> noise = np.random.default_rng(0).normal(size=(400, 3))
    >>> diagnose(book, book.encode(y) * [2, 2, 0] + noise, y).dead_columns
    (2,)
    """
    book, rng = as_codebook(book), make_rng(seed)
    if learn is not None and not isinstance(learn, bool | np.bool_):
        raise TypeError(f"learn must be True, False or None, not {learn!r}")
    rows = row_numbers(y, book.classes)
    checked = read_scores(scores, book, scale, true_rows=rows)
    given = None if predicted is None else _rows_of("predicted", predicted, book, checked)
    numbered = Codebook(book.matrix)

    outputs, targets = _hard_outputs(book, checked), book.matrix[rows]
    column_errors, mean_error = learner_errors(book, targets, outputs)
    learners = measure_learners(book, checked, outputs, targets)
    together = measure_together(numbered, rows, outputs, rng)

    by_decoder = decoders.decode_by_every_loss(book, checked)
    why_not_learned = decoders.why_not_learn(book, len(rows), learn)
    if why_not_learned is None:
        by_decoder[decoders.LEARNED] = decoders.decode_out_of_fold(numbered, checked, rows, rng)
    errors = {name: float(np.mean(chosen != rows)) for name, chosen in by_decoder.items()}
    decoded = by_decoder[decoders.DEFAULT] if given is None else given
    n_errors = int(np.count_nonzero(decoded != rows))
    pairs, n_pairs = confusions.confused_pairs(book, rows, decoded)

    report = Diagnosis(
        n_samples=len(rows),
        n_errors=n_errors,
        error=n_errors / len(rows),
        decoder=decoders.DEFAULT if given is None else "predicted",
        decoder_errors=dict(sorted(errors.items(), key=lambda item: item[1])),
        why_not_learned=why_not_learned,
        column_errors=column_errors,
        column_baselines=tuple(learners.baselines.tolist()),
        column_skills=tuple(learners.skills.tolist()),
        dead_columns=tuple(np.flatnonzero(learners.dead()).tolist()),
        inverted_columns=tuple(np.flatnonzero(learners.inverted()).tolist()),
        confused_pairs=pairs,
        n_confused_pairs=n_pairs,
        mean_distance=confusions.mean_distance(book),
        hard_classes=confusions.hard_classes(book, rows, decoded),
        mean_wrong=float(together.counts @ np.arange(len(together.counts)) / len(rows)),
        wrong_variance=together.variance,
        independent_variance=together.independent_variance,
        errors_are_correlated=together.is_heaped,
        mean_correlation=together.mean_correlation,
        correlated_columns=together.pairs,
        independent_error=together.independent_error,
        bound=hamming_decoding_bound(book, mean_error),
        advice=[],
        codebook=book,
        _evidence=Evidence(rows, decoded, together),
    )
    is_plain_table = np.ndim(scores) < 3
    findings = Findings(
        has_soft_scores=_are_soft(checked),
        guessed_probabilities=is_plain_table
        and (scale, checked.reading) == ("auto", "probability"),
        divides_at_half=_divides_at_half(book, checked, targets),
        better_decoder=decoders.clearly_better(by_decoder, decoded, rows),
        outstanding_pairs=confusions.outstanding_pairs(book, rows, report.error, pairs),
    )
    return replace(report, advice=advise(report, findings))


def _rows_of(name: str, labels: Iterable[Hashable], book: Codebook, scores: Scores) -> Array:
    rows, n_samples = row_numbers(labels, book.classes), len(scores.values)
    if len(rows) != n_samples:
        raise ValueError(f"{name} has {len(rows):,} labels, but scores has {n_samples:,} samples")
    if not n_samples:
        raise ValueError("scores holds no samples, so there is nothing to diagnose")
    return rows


def _hard_outputs(book: Codebook, scores: Scores) -> Array:
    """Return each learner's symbol or sign. The sign is 0 if a learner cannot choose."""
    if book.kind == "q-ary":
        return scores.hard(slice(None)).astype(np.int32)
    middle = 0 if scores.reading == "margin" else 0.5
    return np.subtract(scores.values > middle, scores.values < middle, dtype=np.int8)


def _divides_at_half(book: Codebook, scores: Scores, targets: Array) -> bool:
    """Whether the margins look like those of a regression on 0 and 1."""
    if book.kind == "q-ary" or scores.reading != "margin" or scores.largest > 2:
        return False
    sides = [scores.values[targets == side] for side in (-1, 1)]
    if not all(map(len, sides)):
        return False
    low, high = (float(side.mean()) for side in sides)
    return 0 <= round(low, 1) < 0.5 < round(high, 1) <= 1


def _are_soft(scores: Scores) -> bool:
    """Whether the learners say how sure they are."""
    if scores.reading in ("bit", "symbol"):
        return False
    values, low = scores.values, -1 if scores.reading == "margin" else 0
    return not ((values == low) | (values == 1)).all()
