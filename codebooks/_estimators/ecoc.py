"""The error-correcting output code classifier."""

from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.utils.metadata_routing import MethodMapping
from sklearn.utils.metaestimators import available_if

from codebooks._checks.validation import check_count
from codebooks._estimators.codebook_choice import choose_codebook, means_to_follow
from codebooks._estimators.inputs.class_weights import (
    is_balanced,
    with_class_weights,
    without_class_weights,
)
from codebooks._estimators.inputs.fit_params import is_splitter, route, route_groups
from codebooks._estimators.inputs.samples import class_labels, class_rows
from codebooks._estimators.learners import best_response
from codebooks._estimators.reduction import check_choice, seed_of
from codebooks._estimators.trained_code import TrainedCode
from codebooks._estimators.training import Training
from codebooks._learning.loss_decoder import check_decoder
from codebooks._learning.maker import AnyDecoder, DecoderMaker
from codebooks._learning.samples import Samples
from codebooks._types import Array


def _learns_in_batches(classifier: Any) -> bool:
    if isinstance(classifier.decoder, str) and classifier.decoder == "learned":
        raise AttributeError("decoder='learned' needs all the data at once: use fit")
    return callable(classifier.estimator.partial_fit)


class ECOCClassifier(TrainedCode):
    """Train a copy of an estimator for each column of a codebook, and decode their outputs.

    By default the codebook is designed from X, so that alike classes get nearby codewords, and
    the decoder is fitted to the learners' scores wherever that does better than a fixed loss.

    Parameters
    ----------
    estimator : estimator
        The base. It is trained on the classes 0 and 1, or on up to q of them for a q-ary
        codebook. X reaches it as it was given.
    codebook : Codebook, array-like, callable or None, default=None
        A labelled codebook is matched to y by label; the rows of any other follow the sorted
        classes. A function such as `hadamard` is called with the labels, and with `length` if
        that is set. None calls `design`.
    length : int, optional
        The number of learners; fewer, if the classes do not allow so many columns.
    alphabet : int, default=2
        Passed to `design`: the most classes that one learner is given.
    density : float, default=1.0
        Passed to `design`: the largest share of the classes that one learner is trained on.
    assign : "auto" or bool, default="auto"
        Whether X may shape the codebook. ``"auto"`` lets it if `codebook` is None and X can be
        had as numbers. True also reorders the rows of a given codebook. False keeps a given one,
        and otherwise designs the one with the largest row distance.
    decoder : str, default="auto"
        ``"learned"`` fits a linear model to the learners' scores. A loss of `Codebook.decode` is
        taken by name, with ``"weighted-"`` before it for loss-weighted decoding. ``"auto"``
        chooses between the learned decoder and a loss that suits the base.
    cv : "auto", None, int, splitter or list of splits, default="auto"
        Where a decoder that is named gets held-out scores. ``"auto"`` tries a few columns on a
        part of the samples. None trains nothing more: a loss stays uncalibrated, and
        ``"learned"`` takes the training scores. The others give ``"learned"`` its folds.
    class_weight : dict or "balanced", optional
        Weights of the original classes, which multiply ``sample_weight``. ``"balanced"`` on the
        base is applied here instead. Other class weights on the base are refused.
    n_jobs : int, optional
        The threads that design the codebook, and the columns that joblib trains at once.
    random_state : int, RandomState or Generator, optional
        Seeds the design, the assignment, the folds, and each copy of a base that has no seed.
    distance : int, optional
        Passed to `design`: the least row distance. By default it is chosen to suit the base.
    verbose : int, default=0
        1 reports progress on standard error, and 2 names every learner.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    codebook_ : Codebook
        The codebook trained with, its rows in the order of `classes_`. Save it to train with the
        same one again.
    estimators_ : list
        A fitted copy of the base for each column; None where a column had only one side.
    decoder_ : LearnedDecoder or a fixed loss with the same methods
        ``decoder_.decode(column_scores(X), top=5)`` gives each sample's five likeliest classes.
    choices_ : dict
        What `fit` chose: ``"codebook"`` (followed, assigned, designed or given),
        ``"distance_floor"``, ``"decoder"`` and ``"base_overfits"``. If the base could not be
        tried on a part of the samples, ``"trial_error"`` says why.

    See Also
    --------
    design, learn_decoder : The same two steps, for any other trainer.
    sklearn.multiclass.OutputCodeClassifier : A random codebook and a fixed loss.

    References
    ----------
    T. Dietterich and G. Bakiri, "Solving multiclass learning problems via error-correcting output
    codes", 1995. E. Allwein, R. Schapire and Y. Singer, "Reducing multiclass to binary", 2000.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> X, y = load_digits(return_X_y=True)
    >>> model = ECOCClassifier(DecisionTreeClassifier(), length=15, random_state=0)
    >>> model.fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.85
    True
    >>> model.codebook_
    <Codebook: 10 classes x 15 columns, binary>
    """

    __module__ = "codebooks"

    # For models that were pickled before there was this parameter.
    distance: int | None = None

    def __init__(
        self,
        estimator: Any,
        codebook: Any = None,
        *,
        length: int | None = None,
        alphabet: int = 2,
        density: float = 1.0,
        assign: str | bool = "auto",
        decoder: str = "auto",
        cv: Any = "auto",
        class_weight: dict[Any, float] | str | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        distance: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.codebook = codebook
        self.length = length
        self.alphabet = alphabet
        self.density = density
        self.assign = assign
        self.decoder = decoder
        self.cv = cv
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.distance = distance
        self.verbose = verbose

    def fit(self, X: Any, y: Any, sample_weight: Any = None, **fit_params: Any) -> Self:
        """Train the columns. Weights and `fit_params` go to the base, for its samples only."""
        self._forget()
        classes, y = np.unique(class_labels(y), return_inverse=True)
        groups, fit_params = route_groups(self, fit_params)
        training = self._training("fit", classes, X, y, sample_weight, fit_params)

        self._choose_codebook(classes, training)
        columns = training.fit(self.codebook_)
        self._use(self._fit_decoder(training, training.scored(self.codebook_, columns), groups))

        self.choices_["base_overfits"] = self._maker.overfits
        if training.trial_error:
            self.choices_["trial_error"] = training.trial_error
        training.trainer.say(f"chose {self.choices_}")
        self._keep(columns, training.trainer.X)
        return self

    @available_if(_learns_in_batches)  # type: ignore[untyped-decorator]
    def partial_fit(
        self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None, **fit_params: Any
    ) -> Self:
        """Train on one more batch. The first names all `classes`, and settles the codebook."""
        is_first = not self.__sklearn_is_fitted__()
        if is_first and classes is None:
            raise ValueError("classes must be passed on the first call to partial_fit")
        classes = self.classes_ if classes is None else np.unique(classes)
        if not is_first and not np.array_equal(classes, self.classes_):
            raise ValueError(f"classes={classes} is not the same as before: {self.classes_}")
        if is_balanced(self):
            raise ValueError(
                "class_weight='balanced' needs all the data at once: give ECOCClassifier a dict, "
                "which sklearn.utils.compute_class_weight can help to make"
            )
        y = class_rows(y, classes)
        training = self._training("partial_fit", classes, X, y, sample_weight, fit_params)

        if is_first:
            self._choose_codebook(classes, training)
        else:
            # Until the learners have been trained on it, a batch is held out.
            self._maker.remember(training.scored(self.codebook_, self._columns))
            self._maker.class_totals = self._maker.class_totals + training.class_totals
        columns = training.partial_fit(self.codebook_, None if is_first else self._columns)
        self._use(self._maker.loss(self.decoder))
        self._keep(columns, training.trainer.X)
        return self

    def get_metadata_routing(self) -> Any:
        """Route the metadata of ``fit`` and ``partial_fit`` to the base, and groups to `cv`."""
        router = self._router(self.estimator, "fit", "partial_fit")
        if is_splitter(self.cv):
            mapping = MethodMapping().add(caller="fit", callee="split")
            router.add(splitter=self.cv, method_mapping=mapping)
        return router

    def _training(
        self, method: str, classes: Array, X: Any, y: Array, sample_weight: Any, params: Any
    ) -> Training:
        """Check the settings and the data, and gather what the base is to be given."""
        base, X = self.estimator, self._training_samples(X, len(y), classes)
        sample_weight, params = route(self, base, method, len(y), sample_weight, params)
        if not self.__sklearn_is_fitted__():
            check_choice("assign", self.assign, ("auto", True, False))
            _check_cv(self.cv)
            base, self._seed = without_class_weights(base), seed_of(self.random_state)
        trainer = self._trainer(base, X, params, classes, self._seed)
        weights = with_class_weights(self, classes, y, sample_weight)
        return Training(trainer, len(classes), y, sample_weight, weights, method == "partial_fit")

    def _choose_codebook(self, classes: Array, training: Training) -> None:
        training.trainer.say("choosing the codebook")
        means = means_to_follow(self, training)
        book, origin = choose_codebook(self, classes, training, means)
        check_decoder(self.decoder, book)

        self.classes_, self.codebook_ = classes, book
        floor = book.provenance["distance_floor"] if origin == "followed" else None
        self.choices_ = {"codebook": origin, "distance_floor": floor, "base_overfits": None}
        self._response = best_response(self.estimator, q_ary=book.kind == "q-ary")
        has_margins = self._response == "decision_function" and book.kind != "q-ary"
        has_votes = book.kind == "binary" and not has_margins
        votes = means.expected_votes(book.matrix) if means and has_votes else None
        self._maker = DecoderMaker(book, has_margins, training.class_totals, votes)

    def _fit_decoder(self, training: Training, own: Samples, groups: Any) -> AnyDecoder:
        training.trainer.say("fitting the decoder")
        name, cv = self.decoder, self.cv
        if name == "learned" and cv is not None and not isinstance(cv, str):
            return self._maker.learn(training.out_of_fold(self.codebook_, own, cv, groups))
        return self._maker.fit(name, own, None if cv is None and name != "auto" else training.trial)


def _check_cv(cv: Any) -> None:
    if isinstance(cv, Real):
        check_count("cv", cv, 2)
    elif isinstance(cv, str) and cv != "auto":
        raise ValueError(f"cv must be 'auto', None, a number of folds or a splitter, not {cv!r}")
