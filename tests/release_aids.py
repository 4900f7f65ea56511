"""What a release promises to later ones, and the command that records it.

Run ``python tests/release_aids.py tests/fixtures/releases/COMMIT`` with that release installed.
Pickles name this module, so it must not move.
"""

import dataclasses
import inspect
import json
import pickle
import sys
from functools import partial
from pathlib import Path

import numpy as np
import typer
from sklearn.base import BaseEstimator, ClassifierMixin

import codebooks as cb
from codebooks._cli.app import app


class NearestMean(ClassifierMixin, BaseEstimator):
    """A learner whose pickle holds only arrays, whatever the version of scikit-learn."""

    def fit(self, X, y, sample_weight=None):
        self.classes_ = np.unique(y)
        self.sums_ = np.zeros((len(self.classes_), X.shape[1]))
        self.totals_ = np.zeros(len(self.classes_))
        return self.partial_fit(X, y, sample_weight=sample_weight)

    def partial_fit(self, X, y, classes=None, sample_weight=None):
        rows = np.searchsorted(self.classes_, y)
        weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight)
        np.add.at(self.sums_, rows, X * weights[:, None])
        np.add.at(self.totals_, rows, weights)
        return self

    def predict_proba(self, X):
        means = self.sums_ / self.totals_[:, None]
        nearness = np.exp(-np.linalg.norm(X[:, None] - means, axis=2))
        return nearness / nearness.sum(axis=1, keepdims=True)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class NearestMeanWithMargins(NearestMean):
    def decision_function(self, X):
        logs = np.log(self.predict_proba(X))
        return logs[:, 1] - logs[:, 0] if len(self.classes_) == 2 else logs


class LeastSquares(ClassifierMixin, BaseEstimator):
    """A linear learner of two classes, whose pickle holds only arrays."""

    def fit(self, X, y, sample_weight=None):
        self.classes_ = np.unique(y)
        roots = np.sqrt(np.ones(len(y)) if sample_weight is None else sample_weight)
        table = np.column_stack([X, np.ones(len(y))]) * roots[:, None]
        solution = np.linalg.lstsq(table, np.where(y == self.classes_[1], roots, -roots))[0]
        self.coef_, self.intercept_ = solution[None, :-1], solution[-1:]
        return self

    def decision_function(self, X):
        return X @ self.coef_[0] + self.intercept_

    def predict(self, X):
        return self.classes_[(self.decision_function(X) > 0).astype(int)]


def public_objects():
    named = {name: getattr(cb, name) for name in cb.__all__ if name != "search"}
    return named | {f"search.{name}": getattr(cb.search, name) for name in cb.search.__all__}


def arguments(function):
    """List the arguments that may go by position, in order, and the default of each by name."""
    parameters = inspect.signature(function).parameters.values()
    named = [p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    return {
        "positional": [p.name for p in named if p.kind is p.POSITIONAL_OR_KEYWORD],
        "defaults": {p.name: None if p.default is p.empty else repr(p.default) for p in named},
    }


def members(kind):
    """Yield the public members that our own classes define, and not scikit-learn's."""
    for owner in reversed(kind.__mro__):
        if owner.__module__.startswith("codebooks"):
            fields = dataclasses.fields(owner) if dataclasses.is_dataclass(owner) else ()
            for name in [*vars(owner), *(field.name for field in fields)]:
                if name == "__init__" or not name.startswith(("_", "set_")):
                    yield name, getattr(kind, name, None)


def surface():
    """Describe every public name, member and command."""
    objects = public_objects()
    for name, kind in list(objects.items()):
        if inspect.isclass(kind):
            objects |= {f"{name}.{member}": value for member, value in members(kind)}
    names = {
        name: arguments(value) if inspect.isfunction(value) else None
        for name, value in objects.items()
    }
    for name, command in typer.main.get_command(app).commands.items():
        options = [p for p in command.params if p.param_type_name == "option"]
        names[f"codebooks {name}"] = {
            "positional": [p.name for p in command.params if p.param_type_name == "argument"],
            "defaults": {f: repr(p.default) for p in options for f in p.opts + p.secondary_opts},
        }
    return names


def outputs(model, X):
    methods = ("predict", "predict_proba", "decision_function", "column_scores")
    return {name: getattr(model, name)(X).tolist() for name in methods if hasattr(model, name)}


def sample_data():
    rng = np.random.default_rng(0)
    y = np.arange(72) % 6
    return 2 * rng.normal(size=(6, 4))[y] + rng.normal(size=(72, 4)), np.array(list("abcdef"))[y]


def _fitted_models(X, y):
    votes, margins = NearestMean(), NearestMeanWithMargins()
    ecoc = partial(cb.ECOCClassifier, random_state=0)
    models = {
        "default_probabilities": ecoc(votes, length=9),
        "default_margins": ecoc(margins, length=9),
        "learned": ecoc(margins, length=9, decoder="learned"),
        "learned_q_ary": ecoc(votes, length=5, alphabet=3, decoder="learned"),
        "q_ary": ecoc(votes, length=5, alphabet=3),
        "ternary": ecoc(margins, length=12, density=0.5),
        "hadamard": ecoc(margins, cb.hadamard),
        "partial_function": ecoc(votes, partial(cb.random_dense, trials=5), length=9),
        "given": ecoc(votes, cb.one_vs_one(list("fedcba")), decoder="weighted-hamming"),
        "linear": ecoc(LeastSquares(), length=9),
        "learned_linear": ecoc(LeastSquares(), length=9, decoder="learned"),
        "learned_probabilities": ecoc(votes, length=9, decoder="learned", cv=3),
        "fixed_loss": ecoc(margins, length=9, decoder="hinge", assign=False),
        "class_weight": ecoc(margins, length=9, class_weight={"a": 3.0}),
        "one_against_all": cb.WeightedOneAgainstAll(votes, random_state=0),
        "costing": cb.Costing(votes, random_state=0),
    }
    weights = np.linspace(0.5, 1.5, len(y))
    fitted = {name: model.fit(X, y, sample_weight=weights) for name, model in models.items()}
    is_old = y != "c"
    for decoder in ("learned", "logistic"):
        model = ecoc(margins, length=9, decoder=decoder).fit(X[is_old], y[is_old])
        fitted[f"added_to_{decoder}"] = model.add_classes(X[~is_old], y[~is_old])
    return fitted


def _learned_decoders(models, X, y):
    """Pair each decoder with scores that it reads."""
    linear, votes, q_ary = (models[name] for name in ("linear", "default_probabilities", "q_ary"))
    inputs = {
        "margins": (linear.codebook_, linear.column_scores(X)),
        "probabilities": (votes.codebook_, (votes.column_scores(X) + 1) / 2),
        "bits": (linear.codebook_, (linear.column_scores(X) > 0).astype(int)),
        "q_ary": (q_ary.codebook_, q_ary.column_scores(X)),
    }
    return {name: (cb.learn_decoder(*given, y), given[1][:8]) for name, given in inputs.items()}


def record(folder):
    X, y = sample_data()
    models = _fitted_models(X, y)
    books = {
        "binary": cb.design(["cat", 2, ("a", 1), None, 2.5], 7),
        "ternary": cb.design(6, 10, density=0.5),
        "q-ary": cb.design(9, 4, alphabet=3),
    }
    results = {
        "audit": cb.audit(books["binary"]),
        "bound": cb.upper_bound(10, 15),
        "frontier": cb.frontier(5, 3),
        "search": cb.search.tabu(5, 7),
        "guarantee": models["given"].guarantee(X, y),
        "diagnosis": models["linear"].diagnose(X, y),
        "progress": cb.Progress("searching", 0.5, 3, 4),
        "interrupted": cb.Interrupted(books["binary"]),
    }
    decoders = _learned_decoders(models, X, y)
    for name, (decoder, _) in decoders.items():
        cb.save_decoder(decoder, folder / f"decoder_{name}.json")
    saved = {
        "models": models,
        "books": books,
        "results": results,
        "decoders": {name: decoder for name, (decoder, _) in decoders.items()},
        "names": public_objects(),
    }
    for name, value in saved.items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(value))
    expected = {
        "X": X[:8].tolist(),
        "models": {name: outputs(model, X[:8]) for name, model in models.items()},
        "decoders": {
            name: [scores.tolist(), decoder.probabilities(scores).tolist()]
            for name, (decoder, scores) in decoders.items()
        },
        "diagnosis": results["diagnosis"].to_dict(),
        "books": {
            name: [book.matrix.tolist(), repr(book.classes), book.provenance]
            for name, book in books.items()
        },
    }
    (folder / "expected.json").write_text(json.dumps(expected))
    lines = [f"{json.dumps(name)}: {json.dumps(value)}" for name, value in surface().items()]
    (folder / "surface.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    import release_aids  # so that the pickles name this module, and not __main__

    release_aids.record(Path(sys.argv[1]))
