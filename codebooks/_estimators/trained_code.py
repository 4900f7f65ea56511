"""What a classifier can do once the columns of its codebook are trained."""

from typing import Any, Self

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils import check_consistent_length
from sklearn.utils.multiclass import unique_labels
from sklearn.utils.validation import check_is_fitted

from codebooks._checks.labels import label_array
from codebooks._checks.validation import check_count
from codebooks._codebook.codebook import Codebook
from codebooks._estimators.inputs.class_weights import is_balanced, with_class_weights
from codebooks._estimators.inputs.samples import batches, class_labels, class_rows, positions, take
from codebooks._estimators.learners import Learners, Response
from codebooks._estimators.linear import exported
from codebooks._estimators.reduction import Reduction
from codebooks._learning.loss_decoder import check_decoder, column_scale
from codebooks._learning.maker import AnyDecoder, DecoderMaker
from codebooks._learning.samples import Samples, as_counts, check_weights, feature_count
from codebooks._reports.diagnosis.diagnose import diagnose
from codebooks._reports.diagnosis.report import Diagnosis
from codebooks._reports.guarantees import GuaranteeReport, code_report
from codebooks._stored_models import upgraded_classifier
from codebooks._types import Array


class TrainedCode(Reduction):
    """The half of `ECOCClassifier` that predicts, explains, changes and exports a fitted model."""

    decoder: str
    codebook_: Codebook
    decoder_: AnyDecoder
    choices_: dict[str, Any]
    _response: Response
    _maker: DecoderMaker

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
        scores, rows, predicted = self._held_out(X, y)
        outputs = scores.argmax(axis=2) if scores.ndim == 3 else np.sign(scores)
        error = float(np.mean(predicted != label_array(self.codebook_.classes)[rows]))
        return code_report(self.codebook_, rows, outputs, error)

    def diagnose(self, X: Any, y: Any) -> Diagnosis:
        """Say why the model errs on held-out data, and what to try. See `codebooks.diagnose`."""
        scores, rows, predicted = self._held_out(X, y)
        if self._response != "decision_function" and scores.ndim == 2:
            scores = (scores + 1) / 2
        scale: Any = "margin" if self._maker.has_margins else "probability"
        y = label_array(self.codebook_.classes)[rows]
        return diagnose(self.codebook_, scores, y, scale=scale, predicted=predicted)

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
            self._use(self._maker.refit(decoder, self._scored(X, y, sample_weight)))
        elif decoder == "learned":
            raise ValueError("a learned decoder needs samples: pass X and y")
        else:
            self._use(self._maker.loss(decoder))
        self.decoder = decoder
        return self

    def add_classes(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn the new labels in `y` from their samples alone, and train no column again.

        Each gets the codeword that the learners already give it. A fixed loss warns if that is too
        near another. A learned decoder gets a logit for it. Old classes' samples are
        ignored. See `extend` and `LearnedDecoder.add_classes`.
        """
        scores, y = self.column_scores(X), class_labels(y)
        classes = unique_labels(self.classes_, y).astype(np.result_type(self.classes_, y))
        rows = positions(y, classes)
        weights = with_class_weights(self, classes, rows, check_weights(sample_weight, len(y)))
        if is_balanced(self) and weights is not None:
            weights *= self._maker.class_totals.max() / np.bincount(rows, weights).max()
        self._use(self._maker.add_classes(self.decoder_, classes, scores, rows, weights))
        self.classes_ = classes
        return self

    def shorten(self, length: int, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Keep the `length` columns that decode `X` and `y` best, and train none of them again.

        A learned decoder is fitted again to these samples, so give many: the training samples
        serve, unless the base fits them exactly. On held-out samples, ``diagnose(X, y)`` tells what
        each length would cost, in its ``length_errors``.
        """
        samples, columns = self._scored(X, y, sample_weight), self._columns
        if check_count("length", length, 1, len(columns)) < len(columns):
            self._columns = Learners(columns[kept] for kept in self._maker.shorten(length, samples))
            self.codebook_ = self._maker.book
            self._use(self._maker.refit(self.decoder_.name, self._scored(X, y, sample_weight)))
        return self

    def export(self) -> Pipeline:
        """Return the same model in scikit-learn's classes alone. The base must be linear.

        The pipeline has the same `predict`, `predict_proba` and `decision_function`. Its last two
        steps hold the columns' weights and the decoder's, as a ``TruncatedSVD`` and a
        ``LogisticRegression``. It unpickles without this package, and converts with skl2onnx.
        Fitting it again would give another model.
        """
        check_is_fitted(self)
        return exported(self.estimators_, self.decoder_, self.classes_)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return state | {"_maker": dict(vars(self._maker))} if "_maker" in state else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state := upgraded_classifier(state))
        if "_maker" in state:
            self._maker = DecoderMaker(**state["_maker"])

    def _use(self, decoder: AnyDecoder) -> None:
        self.codebook_, self.decoder_ = self._maker.book, decoder
        self.choices_ = self.choices_ | {"decoder": decoder.name}

    def _scores(self, X: Any) -> Array:
        return self._columns.scores(X, self._response, self.codebook_)

    def _decoded(self, X: Any, method: str) -> Array:
        parts = batches(self._test_samples(X), feature_count(self.codebook_))
        decode, scale = getattr(self.decoder_, method), column_scale(self.codebook_)
        return np.concatenate([decode(self._scores(part), scale=scale) for part in parts])

    def _scored(self, X: Any, y: Any, sample_weight: Any) -> Samples:
        scores, rows = self.column_scores(X), class_rows(y, self.classes_)
        check_consistent_length(scores, rows)
        if np.ptp(rows) == 0:
            raise ValueError("a decoder cannot be fitted to one class: give samples of them all")
        weights = check_weights(sample_weight, len(rows))
        weights = with_class_weights(self, self.classes_, rows, weights)
        return Samples(scores, rows, as_counts(weights, len(rows)))

    def _held_out(self, X: Any, y: Any) -> tuple[Array, Array, Array]:
        """Return the scores, true rows and predictions of the samples whose class is known."""
        X, rows = self._test_samples(X), positions(class_labels(y), self.classes_)
        known = self._known_rows(X, rows >= 0)
        scores = self._scores(take(X, known))
        return scores, rows[known], self.decoder_.decode(scores, scale=column_scale(self.codebook_))
