"""Sample weights for an estimator that takes none."""

from typing import Any, ClassVar, Self

import numpy as np

from codebooks._checks.validation import check_count
from codebooks._estimators.inputs.fit_params import is_routing, route
from codebooks._estimators.inputs.samples import LEFT_OUT, class_labels, count
from codebooks._estimators.learners import Response
from codebooks._estimators.reduction import Reduction, check_choice, fresh_seed, seed_of
from codebooks._estimators.trainer import Problem
from codebooks._learning.samples import check_weights
from codebooks._types import Array


class Costing(Reduction):
    """Turn sample weights into rejection sampling (Zadrozny, Langford and Abe, 2003).

    Each round keeps every sample with a probability of its weight over the largest weight, and
    trains a copy of the base on those kept, unweighted. The rounds are averaged.

    Parameters
    ----------
    estimator : estimator
        Any classifier.
    n_estimators : int, default=10
        The number of rounds.
    voting : {"soft", "hard"}, default="soft"
        Average the copies' probabilities, if the base has them, or their hard labels.
    n_jobs : int, optional
        The rounds that joblib trains at once.
    random_state : int, RandomState or Generator, optional
        Seeds the sampling, and each copy of a base that has no seed.
    verbose : int, default=0
        At 1, report the training's progress on standard error. At 2, report every learner.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    estimators_ : list
        Each round's fitted copy; None for a round that kept one class, and votes for it.

    See Also
    --------
    ECOCClassifier, WeightedOneAgainstAll : Both may hand weights to their base.

    References
    ----------
    B. Zadrozny, J. Langford and N. Abe, "Cost-sensitive learning by cost-proportionate example
    weighting", 2003.

    Examples
    --------
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> X, y = [[0]] * 200, ["no"] * 150 + ["yes"] * 50
    >>> model = Costing(KNeighborsClassifier(50), random_state=0)
    >>> model.fit(X, y, sample_weight=[1] * 150 + [20] * 50).predict([[0]]).tolist()
    ['yes']
    """

    __module__ = "codebooks"

    # Weights are what this estimator is for, so under metadata routing it asks for them.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"sample_weight": True}

    def __init__(
        self,
        estimator: Any,
        *,
        n_estimators: int = 10,
        voting: str = "soft",
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.voting = voting
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any, sample_weight: Any = None, **fit_params: Any) -> Self:
        """Train the rounds. The base never sees the weights; `fit_params` go on to it."""
        self._forget()
        check_choice("voting", self.voting, ("soft", "hard"))
        rounds = check_count("n_estimators", self.n_estimators)
        classes, y = np.unique(class_labels(y), return_inverse=True)
        X = self._training_samples(X, len(y), classes)
        weights = check_weights(sample_weight, len(y))
        if is_routing():
            _, fit_params = route(self, self.estimator, "fit", len(y), None, fit_params)

        seed = seed_of(self.random_state)
        # The trainer draws the copies' seeds from `seed`; the sampling needs another stream.
        rng = np.random.default_rng([fresh_seed(seed), 1])
        chances = 1.0 if weights is None else weights / weights.max()
        kept = (np.where(rng.random(len(y)) < chances, y, LEFT_OUT) for _ in range(rounds))
        draws = (Problem(sides, None, np.arange(len(classes))) for sides in kept)
        columns = self._trainer(self.estimator, X, fit_params, classes, seed).fit(draws, rounds)
        is_soft = self.voting == "soft" and hasattr(self.estimator, "predict_proba")
        self._response: Response = "predict_proba" if is_soft else "predict"
        self.classes_ = classes
        self._keep(columns, X)
        return self

    def predict_proba(self, X: Any) -> Array:
        """Return the rounds' mean probabilities, or their shares of the votes."""
        X = self._test_samples(X)
        total = np.zeros((count(X), len(self.classes_)))
        for column in self._columns:
            is_constant = column.learner is None
            total[:, column.sides] += 1 if is_constant else column.probabilities(X, self._response)
        return total / len(self._columns)

    def predict(self, X: Any) -> Array:
        """Return the most probable class."""
        rows = self.predict_proba(X).argmax(axis=1)
        labels: Array = self.classes_[rows]
        return labels

    def get_metadata_routing(self) -> Any:
        """Consume ``sample_weight``, and route other metadata to the base."""
        return self._router(self.estimator, "fit", keeps_weights=True)
