"""One-Against-All and Weighted One-Against-All (Beygelzimer, Langford and Zadrozny, 2005)."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from scipy import sparse, special
from sklearn.utils import check_array
from sklearn.utils.metaestimators import available_if

from codebooks._estimators.costing import Costing
from codebooks._estimators.inputs.fit_params import route, take_params, weight_parameter
from codebooks._estimators.inputs.samples import batches, count, is_pairwise, take
from codebooks._estimators.label_sets import LabelSets, label_set_scorer, read_label_sets
from codebooks._estimators.learners import Response, best_response
from codebooks._estimators.reduction import Reduction, check_choice, fresh_seed, seed_of
from codebooks._estimators.trainer import Problem
from codebooks._reports.guarantees import (
    GuaranteeReport,
    importance_weights,
    one_against_all_report,
)
from codebooks._types import Array

_CERTAIN = 1e9


def _is_soft(classifier: Any) -> bool:
    if classifier._chosen_response() == "predict":
        raise AttributeError("predict_proba needs decoding='soft' and a base with soft scores")
    return True


class WeightedOneAgainstAll(Reduction):
    """Ask of each class "is this the label?", with a missed label costing more than a false one.

    With hard labels, a missed "yes" leaves a guess among all n classes, and a false one a guess
    between two. Weighting them accordingly about halves the worst-case error. The method is for
    learners that give only hard labels: with scores, plain one-vs-rest is usually better.

    A sample may have several right labels. One is predicted, and `score` counts it as right if it
    is among them.

    Parameters
    ----------
    estimator : estimator
        A binary classifier. If weights are needed and it takes none, it is wrapped in `Costing`.
    weighted : bool, default=True
        Use the weights of `importance_weights`. False gives plain One-Against-All.
    decoding : {"soft", "hard"}, default="soft"
        ``"hard"`` is the paper's: a random one of the classes whose learner says yes, or of all
        if none does. ``"soft"`` takes the highest score, if the base gives scores.
    single : bool, default=False
        Train one classifier on n copies of X, each followed by its class in one-hot form, as the
        paper's algorithms do. The base must be able to cross features: a linear one cannot.
    n_jobs : int, optional
        The classes that joblib trains at once.
    random_state : int, RandomState or Generator, optional
        Seeds the tie-breaking, `Costing`, and each copy of a base that has no seed. Every call to
        a fitted model draws the same numbers, one row of them for each sample in turn.
    verbose : int, default=0
        At 1, report the training's progress on standard error. At 2, report every learner.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        For an indicator table, its column names or numbers.
    estimators_ : list
        A fitted copy of the base for each class, or just one if `single`; None for a label that
        every sample had, or none.

    See Also
    --------
    importance_weights, weighted_one_against_all_bound : The weights, and what they guarantee.

    References
    ----------
    A. Beygelzimer, J. Langford and B. Zadrozny, "Weighted One-Against-All", 2005.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> X, y = [[0], [1], [2]], [{"calm", "sad"}, {"sad"}, {"happy"}]
    >>> model = WeightedOneAgainstAll(DecisionTreeClassifier(), decoding="hard", random_state=0)
    >>> model.fit(X, y).predict([[1], [2]]).tolist(), model.score(X, y)
    (['sad', 'happy'], 1.0)
    """

    __module__ = "codebooks"

    def __init__(
        self,
        estimator: Any,
        *,
        weighted: bool = True,
        decoding: str = "soft",
        single: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.weighted = weighted
        self.decoding = decoding
        self.single = single
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any, sample_weight: Any = None, **fit_params: Any) -> Self:
        """Train on a label, a set of labels, or a row of an indicator table for each sample."""
        self._forget()
        check_choice("decoding", self.decoding, ("soft", "hard"))
        check_choice("weighted", self.weighted, (True, False))
        check_choice("single", self.single, (True, False))
        labels = read_label_sets(y)
        n_samples, n_classes = labels.table.shape
        _check_every_row_labelled(labels)
        X = self._training_samples(X, n_samples, labels.classes)
        if self.single and is_pairwise(self.estimator):
            raise ValueError("single=True adds features to X, so it cannot take a precomputed X")
        weights, params = route(
            self, self._weighable(), "fit", n_samples, sample_weight, fit_params
        )
        base = self._weighable() if self.weighted or weights is not None else self.estimator

        problems = self._problems(labels, weights)
        features = X
        if self.single:
            problems = iter([_joined(list(problems))])
            features = _with_class(X, np.arange(n_classes), n_classes)
            params = take_params(params, np.tile(np.arange(n_samples), n_classes), n_samples)
        seed = seed_of(self.random_state)
        trainer = self._trainer(base, features, params, labels.classes, seed)
        columns = trainer.fit(problems, 1 if self.single else n_classes)
        self.classes_, self._is_multilabel = labels.classes, labels.is_multilabel
        self._base, self._is_single, self._tie_seed = base, self.single, fresh_seed(seed)
        self._keep(columns, X, own_features=self.single)
        return self

    def predict(self, X: Any) -> Array:
        """Return one label for each sample."""
        rows = np.concatenate([scores.argmax(axis=1) for scores in self._decisions(X)])
        labels: Array = self.classes_[rows]
        return labels

    def decision_function(self, X: Any) -> Array:
        """Return each class's score; if hard, its vote of 0 or 1 plus a tie-breaker below 1/2.

        For two classes, and one label for each sample, it is the second's less the first's.
        """
        scores = np.concatenate(list(self._decisions(X)))
        is_binary = len(self.classes_) == 2 and not self._is_multilabel
        return scores[:, 1] - scores[:, 0] if is_binary else scores

    @available_if(_is_soft)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Array:
        """Return the learners' probabilities of "yes", scaled to sum to 1 for each sample."""
        scores = np.concatenate(list(self._decisions(X)))
        if self._chosen_response() == "decision_function":
            return np.asarray(special.softmax(special.log_expit(scores), axis=1))
        scores[~scores.any(axis=1)] = 1
        chances: Array = scores / scores.sum(axis=1, keepdims=True)
        return chances

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the share of samples whose predicted label is among their right ones."""
        return label_set_scorer(self, X, y, sample_weight)

    def guarantee(self, X: Any, y: Any) -> GuaranteeReport:
        """Report each learner's error, the bound that follows, and the error, on held-out data."""
        X = self._test_samples(X)
        truth = read_label_sets(y, self.classes_).over(self.classes_).toarray()
        known = self._known_rows(X, truth.any(axis=1))
        X, truth = take(X, known), truth[known]
        error = 1 - self.score(X, truth)
        return one_against_all_report(truth, self._scores(X, "predict") > 0.5, self.weighted, error)

    def get_metadata_routing(self) -> Any:
        """Route the metadata of ``fit`` to the base, or to `Costing` if it takes no weights."""
        return self._router(self._weighable(), "fit")

    def _weighable(self) -> Any:
        return self.estimator if weight_parameter(self.estimator) else Costing(self.estimator)

    def _chosen_response(self) -> Response:
        if self.decoding == "hard":
            return "predict"
        if hasattr(self, "_columns"):
            return best_response(self._base)
        return best_response(self._weighable() if self.weighted else self.estimator)

    def _problems(self, labels: LabelSets, weights: Array | None) -> Iterator[Problem]:
        n_classes = len(labels.classes)
        no, yes = importance_weights(n_classes, labels.table.sum(axis=1))
        for column in range(n_classes):
            is_label = labels.table[:, [column]].toarray().ravel()
            combined = weights
            if self.weighted:
                combined = np.where(is_label, yes, no) * (1 if weights is None else weights)
            yield Problem(is_label.astype(np.int8), combined, np.arange(n_classes) == column)

    def _scores(self, X: Any, response: Response) -> Array:
        n_classes = len(self.classes_)
        if self._is_single:
            copies = (_with_class(X, np.array([label]), n_classes) for label in range(n_classes))
            scores = np.hstack([self._columns.binary_scores(copy, response) for copy in copies])
        else:
            scores = self._columns.binary_scores(X, response)
        no, yes = (-_CERTAIN, _CERTAIN) if response == "decision_function" else (0, 1)
        for index, column in enumerate(self._columns):
            if column.learner is None:
                scores[:, slice(None) if self._is_single else index] = (
                    yes if column.sides[0] else no
                )
        return scores

    def _decisions(self, X: Any) -> Iterator[Array]:
        X = self._test_samples(X)
        response, rng = self._chosen_response(), np.random.default_rng([self._tie_seed, 2])
        for batch in batches(X, len(self.classes_)):
            scores = self._scores(batch, response)
            yield (scores > 0.5) + rng.random(scores.shape) / 2 if response == "predict" else scores


def _check_every_row_labelled(labels: LabelSets) -> None:
    empty = np.flatnonzero(labels.table.sum(axis=1) == 0)
    if len(empty):
        others = f" (nor have {len(empty) - 1:,} more)" if len(empty) > 1 else ""
        raise ValueError(
            f"row {empty[0]} of y has no label{others}, so no prediction could be right: "
            "drop such rows, or give them a label of their own"
        )


def _joined(problems: list[Problem]) -> Problem:
    weights = [problem.weights for problem in problems if problem.weights is not None]
    sides = np.concatenate([problem.sides for problem in problems])
    return Problem(sides, np.concatenate(weights) if weights else None)


def _with_class(X: Any, labels: Array, n_classes: int) -> Any:
    """Stack a copy of X for each of `labels`, followed by that label in one-hot form."""
    if not hasattr(X, "assign"):
        X = check_array(X, accept_sparse="csr", dtype=None, ensure_all_finite=False)
    copies = take(X, np.tile(np.arange(count(X)), len(labels)))
    asked = np.repeat(labels, count(X))
    if sparse.issparse(X):
        names = sparse.eye(n_classes, dtype=X.dtype, format="csr")[asked]
        return sparse.hstack([copies, names], format="csr")
    names = (asked[:, None] == np.arange(n_classes)).astype(np.int8)
    if not hasattr(X, "assign"):
        return np.hstack([copies, names])
    # scikit-learn refuses a data frame in which only some names are text.
    named = all(isinstance(name, str) for name in X.columns)
    columns = [f"class={i}" if named else -1 - i for i in range(n_classes)]
    return copies.reset_index(drop=True).join(type(X)(names, columns=columns))
