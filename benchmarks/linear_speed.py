"""How long the default takes to fit, and to predict one sample, beside the plain linear model.

The two take turns on one thread. A fit is the least CPU time of the repeats, and a prediction is
the fastest call. The first fit also loads the compiled kernels.
"""

import argparse
import pickle
import time
from functools import partial
from pathlib import Path
from typing import Any

from data_sets import Split, add_data_option, text_split
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits
from timing import best_seconds, machine, print_table

import codebooks as cb

MULTINOMIAL = LogisticRegression(C=30, max_iter=1000)
# For each kind of features: our base, and the plain models. LinearSVC alone is one-vs-rest too,
# but holds one matrix, so it predicts far sooner.
MODELS = {
    "tfidf": (LinearSVC(), [OneVsRestClassifier(LinearSVC()), LinearSVC()]),
    "minilm": (RidgeClassifier(), [MULTINOMIAL]),
}


def fit_seconds(model: Any, split: Split) -> float:
    started = time.process_time()
    model.fit(split.X_train, split.y_train)
    return time.process_time() - started


def race(folder: Path, name: str, features: str, repeats: int) -> list[list[str]]:
    split, (base, peers) = text_split(folder, name, features), MODELS[features]
    models = [cb.ECOCClassifier(base, random_state=0), *peers]
    rounds = [[fit_seconds(model, split) for model in models] for _ in range(repeats)]
    calls = best_seconds(*(partial(model.predict, split.X_test[:1]) for model in models), seconds=1)
    return [
        [
            f"{name}, {features}",
            type(model).__name__,
            f"{min(fits):.1f}",
            f"{1000 * call:.2f}",
            f"{len(pickle.dumps(model)) / 1e6:.1f}",
        ]
        for model, call, *fits in zip(models, calls, *rounds, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_option(parser)
    parser.add_argument("--sets", nargs="+", default=["banking77", "naics"])
    parser.add_argument("--features", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()
    print(machine())
    with threadpool_limits(1):
        rows = (
            row
            for name in options.sets
            for features in options.features
            for row in race(options.data, name, features, options.repeats)
        )
        print_table(["Set", "Model", "Fit, s", "One sample, ms", "Pickle, MB"], rows)


if __name__ == "__main__":
    main()
