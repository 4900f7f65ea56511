"""Measure a trained model from its learners' scores."""

from collections.abc import Hashable, Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from codebooks._checks.labels import row_numbers
from codebooks._checks.validation import make_rng
from codebooks._codebook.codebook import Codebook, as_codebook
from codebooks._decoding.scores import Scale, read_scores
from codebooks._reports.diagnosis import decoders, learners, lengths
from codebooks._reports.diagnosis.advice import advise
from codebooks._reports.diagnosis.classes import measure_classes
from codebooks._reports.diagnosis.report import DEFAULT, FOLDS, LEARNED, Diagnosis
from codebooks._types import Seed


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
    whatever trained them. It also says how many columns are needed, and ends with advice.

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
        Draws the folds, and the independent errors that the real ones are compared with.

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
    given = None if predicted is None else row_numbers(predicted, book.classes)
    if given is not None and len(given) != len(rows):
        raise ValueError(f"predicted has {len(given):,} labels, but y has {len(rows):,}")
    numbered, targets = Codebook(book.matrix), book.matrix[rows]
    outputs = learners.hard_outputs(book, checked)
    together = learners.measure_together(numbered, outputs, rows, rng)

    by_decoder, folds = decoders.decode_by_every_loss(book, checked), decoders.draw_folds(rows, rng)
    why_not_learned = decoders.why_not_learn(book, len(rows), learn)
    if why_not_learned is None:
        by_decoder[LEARNED] = decoders.decode_out_of_fold(numbered, checked, rows, folds)
    errors = {name: float(np.mean(chosen != rows)) for name, chosen in by_decoder.items()}
    decoded = by_decoder[DEFAULT] if given is None else given
    n_errors = int(np.count_nonzero(decoded != rows))
    error = n_errors / len(rows)
    together["_evidence"] |= {"rows": rows, "decoded": decoded}

    length_errors = {}
    if len(rows) >= FOLDS and (learn or lengths.is_quick(book)):
        may_learn = why_not_learned is None and error < errors[DEFAULT]
        length_errors = lengths.length_errors(numbered, checked, rows, folds, error, may_learn)

    report = Diagnosis(
        n_samples=len(rows),
        n_errors=n_errors,
        error=error,
        decoder=DEFAULT if given is None else "predicted",
        decoder_errors=dict(sorted(errors.items(), key=lambda item: item[1])),
        why_not_learned=why_not_learned,
        length_errors=length_errors,
        **learners.measure_each(book, checked, outputs, targets),
        **together,
        **measure_classes(book, rows, decoded),
        advice=[],
        codebook=book,
    )
    better = decoders.clearly_better(by_decoder, decoded, rows)
    return replace(report, advice=advise(report, better, checked, scale))
