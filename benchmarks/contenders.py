"""The models that `accuracy.py` compares, by name."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.multiclass import OneVsRestClassifier, OutputCodeClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import codebooks as cb

BASES = {
    "logistic": LogisticRegression(max_iter=1000),
    "svc": LinearSVC(),
    "ridge": RidgeClassifier(),
    "tree": DecisionTreeClassifier(random_state=0),
    # Without the penalty, boosting diverges on a hundred classes.
    "boosted": HistGradientBoostingClassifier(
        max_iter=40, learning_rate=0.2, max_leaf_nodes=15, max_bins=32, l2_regularization=1
    ),
    "network": MLPClassifier(256, learning_rate_init=0.003, batch_size=100, random_state=0),
}
# These have no `length`.
WITHOUT_COLUMNS = ("plain", "multinomial", "LDA", "OvR")
_NETWORK_STEPS = 2000


class CodedHead:
    """One network with an output for each column. It uses no estimator of ours."""

    def __init__(self, network: MLPClassifier, length: int, seed: int) -> None:
        self.network, self.length, self.seed = network, length, seed

    def fit(self, X: Any, y: Any) -> Self:
        whitening = LinearDiscriminantAnalysis().fit(X, y)
        means = whitening.transform(whitening.means_)
        book = cb.design(whitening.classes_, self.length, embedding=means, seed=self.seed, n_jobs=1)
        self.network.fit(X, book.encode(y) > 0)
        self.decoder = cb.learn_decoder(book, self.network.predict_proba(X), y, held_out=False)
        return self

    def predict(self, X: Any) -> Any:
        return self.decoder.decode(self.network.predict_proba(X))


def fitted(name: str, base_name: str, X: Any, y: Any, length: int, seed: int) -> Any:
    """Return a trained model. A `length` of 0 is left to the classifier."""
    base = clone(BASES[base_name])
    if base_name == "network":
        base.set_params(max_iter=_NETWORK_STEPS * base.batch_size // len(y))
    match name:
        case "plain":
            model = base
        case "multinomial":
            model = LogisticRegression(C=30, max_iter=1000)
        case "LDA":
            model = LinearDiscriminantAnalysis()
        case "OvR":
            model = OneVsRestClassifier(base)
        case "OutputCode":
            # The peer takes int(classes * code_size) columns.
            code_size = (length + 0.5) / len(np.unique(y))
            model = OutputCodeClassifier(base, code_size=code_size, random_state=seed)
        case "coded head":
            model = CodedHead(base, length, seed)
        case _:
            model = cb.ECOCClassifier(base, length=length or None, random_state=seed)
    return model.fit(X, y)
