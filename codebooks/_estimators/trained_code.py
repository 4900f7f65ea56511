"""What a classifier can do once the columns of its codebook are trained."""

from dataclasses import astuple, replace
from typing import Any, Self

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils.multiclass import unique_labels
from sklearn.utils.validation import check_is_fitted

from codebooks._checks.labels import label_array, row_numbers
from codebooks._checks.validation import check_count
from codebooks._codebook.codebook import Codebook
from codebooks._decoding.scores import Scale, read_scores
from codebooks._estimators.inputs.class_weights import class_factors, is_balanced
from codebooks._estimators.inputs.samples import (
    LEFT_OUT,
    batches,
    class_labels,
    class_rows,
    positions,
    take,
)
from codebooks._estimators.learners import Learners, Response
from codebooks._estimators.reduction import Reduction
from codebooks._learning.affine import affine_form
from codebooks._learning.choice import calibrated, learned_decoder
from codebooks._learning.column_choice import best_columns
from codebooks._learning.decoder import LearnedDecoder
from codebooks._learning.held_out import like_held_out
from codebooks._learning.loss_decoder import LossDecoder, check_decoder, loss_decoder
from codebooks._learning.new_words import extend_from_scores, new_labels
from codebooks._learning.samples import Samples, as_counts, check_weights, feature_count
from codebooks._reports.diagnosis.diagnose import diagnose
from codebooks._reports.diagnosis.report import Diagnosis
from codebooks._reports.guarantees import GuaranteeReport, code_report
from codebooks._stored_models import upgraded_classifier
from codebooks._types import Array

_REMEMBERED = 256


class TrainedCode(Reduction):
    """The half of `ECOCClassifier` that predicts, explains, changes and exports a fitted model."""

    decoder: str
    class_weight: Any
    codebook_: Codebook
    decoder_: LossDecoder | LearnedDecoder
    choices_: dict[str, Any]
    _response: Response
    _class_totals: Array
    _expected_votes: Array | None
    # The fields of a few held-out `Samples`, by which a later decoder is calibrated.
    _remembered: tuple[Array, Array, Array] | None = None

    def predict(self, X: Any) -> Array:
        """Return the class with the largest `decision_function`."""
        return self._decoded(X, "decode").astype(self.classes_.dtype)

    def decision_function(self, X: Any) -> Array:
        """Return each class's logit; for two classes, the second's less the first's."""
        logits = self._decoded(X, "logits")
        return logits[:, 1] - logits[:, 0] if len(self.classes_) == 2 else logits

    def predict_proba(self, X: Any) -> Array:
        """Return the softmax of `decision_function`. It is calibrated on held-out scores."""
        return self._decoded(X, "probabilities")

    def margin(self, X: Any) -> Array:
        """Return the predicted class's logit less the next best. To abstain, skip small ones."""
        return self._decoded(X, "margin")

    def column_scores(self, X: Any) -> Array:
        """Return the learners' outputs, which ``decoder_.decode`` turns into the predictions.

        They are margins if the base has ``decision_function``, and otherwise twice the
        probability of +1, less 1. For a q-ary codebook they are each symbol's probability.
        ``codebook_.decode`` takes them too, but uses a fixed loss, and can err far more often.
        """
        return self._scores(self._test_samples(X))

    def guarantee(self, X: Any, y: Any) -> GuaranteeReport:
        """Report each column's error, the bound that follows, and the error, on held-out data."""
        scores, rows = self._held_out(X, y)
        outputs = scores.argmax(axis=2) if scores.ndim == 3 else np.sign(scores)
        error = float(
            np.mean(self.decoder_.decode(scores, scale=self._scale) != self._labels(rows))
        )
        return code_report(self.codebook_, rows, outputs, error)

    def diagnose(self, X: Any, y: Any) -> Diagnosis:
        """Say why the model errs on held-out data, and what to try. See `codebooks.diagnose`."""
        scores, rows = self._held_out(X, y)
        predicted = self.decoder_.decode(scores, scale=self._scale)
        if self._response != "decision_function" and scores.ndim == 2:
            scores = (scores + 1) / 2
        scale: Any = "margin" if self._has_margins else "probability"
        return diagnose(
            self.codebook_, scores, self._labels(rows), scale=scale, predicted=predicted
        )

    def refit_decoder(
        self, decoder: str, X: Any = None, y: Any = None, sample_weight: Any = None
    ) -> Self:
        """Change the `decoder` parameter and `decoder_`, and keep the trained columns.

        A loss needs no data, but is calibrated on any that are given. ``"learned"`` is fitted to
        `X` and `y`, which are best held out. ``"auto"`` learns if it is given them.
        """
        check_is_fitted(self)
        check_decoder(decoder, self.codebook_)
        if X is not None:
            self._refit(
                "learned" if decoder == "auto" else decoder, self._scored(X, y, sample_weight)
            )
        elif decoder == "learned":
            raise ValueError("a learned decoder needs samples: pass X and y")
        else:
            self._use(self._calibrated_loss(decoder))
        self.decoder = decoder
        return self

    def add_classes(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn the new labels in `y` from their samples alone, and train no column again.

        Each gets the codeword that the learners already give it, with a warning if that is too
        near another. A learned decoder gets a logit for it. Old classes' samples are
        ignored. See `extend` and `LearnedDecoder.add_classes`.
        """
        scores, y = self.column_scores(X), class_labels(y)
        classes = unique_labels(self.classes_, y).astype(np.result_type(self.classes_, y))
        y = y.astype(classes.dtype)
        new, rows = new_labels(self.codebook_, y), positions(y, classes)
        weights = self._weights(classes, rows, check_weights(sample_weight, len(y)))
        totals = np.bincount(rows, weights, len(classes))
        if self._is_balanced:
            factor = self._class_totals.max() / totals.max()
            weights, totals = factor * weights, factor * totals

        decoder = self.decoder_
        if isinstance(decoder, LearnedDecoder):
            decoder = decoder.add_classes(scores, y, sample_weight=weights)
            book = decoder.codebook
        else:
            book = extend_from_scores(
                self.codebook_, new, scores, y, scale=self._scale, weights=weights
            )

        # The new rows came last, and scikit-learn expects sorted classes.
        order = row_numbers(classes, book.classes)
        totals[np.searchsorted(classes, self.classes_)] = self._class_totals
        if self._expected_votes is not None:
            self._expected_votes = np.vstack([self._expected_votes, book.encode(new)])[order]
        if self._remembered:
            kept, old_rows, counts = self._remembered
            self._remembered = kept, np.searchsorted(classes, self.classes_)[old_rows], counts
        self.classes_, self._class_totals = classes, totals
        self.codebook_ = Codebook(book.matrix[order], classes, provenance=book.provenance)
        if isinstance(decoder, LearnedDecoder):
            self._use(decoder.reordered(classes))
        else:
            self._use(replace(self._loss(decoder.name), sharpness=decoder.sharpness))
        return self

    def shorten(self, length: int, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Keep the `length` columns that decode `X` and `y` best, and train none of them again.

        A learned decoder is fitted again to these samples, which are best held out.
        ``diagnose(X, y).length_errors`` tells what each length would cost.
        """
        book, samples = self.codebook_, self._scored(X, y, sample_weight)
        checked = read_scores(samples.features, book, self._scale)
        if check_count("length", length, 1, book.length) == book.length:
            return self
        kept = best_columns(book, checked, samples.y, length, samples.weights)

        record = {"method": "select", "columns": kept.tolist(), "selected_from": book.provenance}
        self.codebook_ = Codebook(book.matrix[:, kept], book.classes, provenance=record)
        self._columns = Learners(self._columns[column] for column in kept)
        if self._expected_votes is not None:
            self._expected_votes = self._expected_votes[:, kept]
        if self._remembered:
            self._remembered = self._remembered[0][:, kept], *self._remembered[1:]
        self._refit(self.choices_["decoder"], replace(samples, features=samples.features[:, kept]))
        return self

    def export(self) -> Pipeline:
        """Return the same model in scikit-learn's classes alone. The base must be linear.

        The pipeline has the same `predict`, `predict_proba` and `decision_function`. Its last two
        steps hold the columns' weights and the decoder's, as a ``TruncatedSVD`` and a
        ``LogisticRegression``. It unpickles without this package, and converts with skl2onnx.
        Fitting it again would give another model.
        """
        check_is_fitted(self)
        if self.codebook_.kind == "q-ary":
            raise ValueError("export needs a binary or ternary codebook, and this one is q-ary")
        if not (linear := self._columns.linear):
            raise ValueError(
                "export needs one of scikit-learn's linear classifiers as the base, such as "
                f"LinearSVC, LogisticRegression or RidgeClassifier, not {self.estimator!r}. Put "
                "transformers before ECOCClassifier in a Pipeline, unless every column's come out "
                "the same. Any model can be pickled"
            )
        if (decoder := affine_form(self.decoder_)) is None:
            raise ValueError(
                f"export needs a decoder that is linear in the scores, and {self.decoder_!r} is "
                "not: call refit_decoder('learned', X, y) or refit_decoder('linear') first"
            )
        return linear.exported(*decoder, self.classes_)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(upgraded_classifier(state))

    @property
    def _is_balanced(self) -> bool:
        return isinstance(self.class_weight, str) or is_balanced(self.estimator)

    def _weights(self, classes: Array, y: Array, weights: Array | None) -> Array | None:
        """Multiply in the weight of each sample's class; `y` holds positions in `classes`."""
        from_base = "balanced" if is_balanced(self.estimator) else None
        for class_weight in (from_base, self.class_weight):
            if class_weight is not None:
                factors = class_factors(
                    class_weight, classes, np.bincount(y, weights, len(classes))
                )
                weights = factors[y] if weights is None else factors[y] * weights
        return weights

    @property
    def _has_margins(self) -> bool:
        return self._response == "decision_function" and self.codebook_.kind != "q-ary"

    @property
    def _scale(self) -> Scale:
        """How a decoder is to read `column_scores`."""
        return "probability" if self.codebook_.kind == "q-ary" else "margin"

    def _loss(self, name: str) -> LossDecoder:
        book, totals = self.codebook_, self._class_totals
        return loss_decoder(name, book, self._has_margins, totals, self._expected_votes)

    def _calibrated_loss(self, name: str) -> LossDecoder:
        loss = self._loss(name)
        return calibrated(loss, Samples(*self._remembered)) if self._remembered else loss

    def _remember(self, held_out: Samples) -> None:
        """Keep a few held-out scores. Newer ones push the older out."""
        kept = held_out.counted().at_most(_REMEMBERED)
        if self._remembered:
            kept = kept.joined(Samples(*self._remembered))
        scores, rows, weights = (each[:_REMEMBERED] for each in astuple(kept))
        self._remembered = scores.astype(np.float32), rows, weights

    def _scored(self, X: Any, y: Any, sample_weight: Any) -> Samples:
        """Score samples for a decoder. They may be those that the columns were trained on."""
        scores, rows = self.column_scores(X), class_rows(y, self.classes_)
        read_scores(scores, self.codebook_, self._scale, true_rows=rows)
        weights = self._weights(self.classes_, rows, check_weights(sample_weight, len(rows)))
        samples = Samples(scores, rows, as_counts(weights, len(rows)))
        if self.choices_["base_overfits"] and self._remembered:
            return like_held_out(self.codebook_, samples, Samples(*self._remembered))
        return samples

    def _refit(self, name: str, samples: Samples) -> None:
        if name == "learned":
            use_codewords = bool(self.choices_["base_overfits"])
            self._use(learned_decoder(self._loss("auto"), samples, use_codewords=use_codewords))
        else:
            self._use(calibrated(self._loss(name), samples))

    def _use(self, decoder: LossDecoder | LearnedDecoder) -> None:
        self.decoder_ = decoder
        name = decoder.name if isinstance(decoder, LossDecoder) else "learned"
        self.choices_ = self.choices_ | {"decoder": name}

    def _scores(self, X: Any) -> Array:
        return self._columns.scores(X, self._response, self.codebook_)

    def _labels(self, rows: Array) -> Array:
        return np.asarray(label_array(self.codebook_.classes)[rows])

    def _decoded(self, X: Any, method: str) -> Array:
        parts = batches(self._test_samples(X), feature_count(self.codebook_))
        decode = getattr(self.decoder_, method)
        return np.concatenate([decode(self._scores(part), scale=self._scale) for part in parts])

    def _held_out(self, X: Any, y: Any) -> tuple[Array, Array]:
        """Return the scores of the samples whose class is known, and their classes' rows."""
        X, rows = self._test_samples(X), positions(class_labels(y), self.classes_)
        known = self._known_rows(X, rows != LEFT_OUT)
        return self._scores(take(X, known)), rows[known]
