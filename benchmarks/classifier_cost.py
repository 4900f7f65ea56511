"""What the classifier costs beyond its learners, beside scikit-learn's OutputCodeClassifier.

Both train the same columns and decode by a fixed loss, in turns, on one thread. Times are the
median CPU time of the repeats.
"""

import argparse
import time
import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OutputCodeClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

import codebooks as cb

# The base, classes, columns, training samples and test samples.
RACES = [
    (LogisticRegression(), 26, 31, 10_000, 50_000),
    (DecisionTreeClassifier(random_state=0), 26, 31, 1000, 20_000),
    (LogisticRegression(), 100, 63, 1000, 500),
    (LogisticRegression(), 1000, 63, 5000, 20_000),
]


def median_times(calls: list[Callable[[], object]], repeats: int) -> list[float]:
    times = np.empty((repeats, len(calls)))
    for repeat, index in np.ndindex(times.shape):
        start = time.process_time()
        calls[index]()
        times[repeat, index] = time.process_time() - start
    return np.median(times, axis=0).tolist()


def race(base: Any, n_classes: int, length: int, n_train: int, n_test: int, repeats: int) -> None:
    X, y = make_blobs(n_train + n_test, 20, centers=n_classes, cluster_std=8, random_state=0)
    X /= X.std()
    train, test = (X[:n_train], y[:n_train]), X[n_train:]
    code_size = (length + 0.5) / len(np.unique(train[1]))
    peer = OutputCodeClassifier(base, code_size=code_size, random_state=0).fit(*train)
    ours = cb.ECOCClassifier(base, peer.code_book_, decoder="linear", cv=None)
    for step, arguments in (("fit", train), ("predict", (test,))):
        calls = [partial(getattr(model, step), *arguments) for model in (ours, peer)]
        mine, theirs = median_times(calls, repeats)
        print(
            f"{type(base).__name__:<23}{n_classes:>5} x {length:<3}{len(arguments[0]):>8,}  "
            f"{step:<8}{1000 * mine:>8.1f}{1000 * theirs:>8.1f}{mine / theirs:>7.2f}"
        )


def decoding() -> None:
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(100_000, 100))
    for entries in ([-1, 1], [-1, 0, 1]):
        book = cb.Codebook(rng.choice(entries, (1000, 100)))
        tracemalloc.start()
        (seconds,) = median_times([partial(book.decode, scores)], 1)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(
            f"decode 100,000 samples, 1000 x 100 {book.kind}: {seconds:.2f} s, {peak / 1e6:.1f} MB"
        )


def assignment() -> None:
    rng, n_words = np.random.default_rng(0), 200_000
    for n_classes in (20, 1000):
        y = np.arange(20_000) % n_classes
        words = (rng.zipf(1.3, (len(y), 50)) + 40 * y[:, None]).ravel() % n_words
        X = sparse.csr_array((np.ones(len(words)), (np.arange(len(words)) // 50, words)))
        book = cb.hadamard(n_classes, 31)
        models = [
            cb.ECOCClassifier(MultinomialNB(), book, assign=flag, decoder="linear")
            for flag in (True, False)
        ]
        assigned, plain = median_times([partial(model.fit, X, y) for model in models], 3)
        print(
            f"assign {n_classes} classes from 20,000 texts over {n_words:,} words: "
            f"adds {assigned - plain:.2f} s to a fit of {plain:.2f} s"
        )


def learning() -> None:
    rng = np.random.default_rng(0)
    for n_classes in (1000, 2000, 4000):
        book, y = cb.hadamard(n_classes, 64), np.arange(5 * n_classes) % n_classes
        scores = book.encode(y) + rng.normal(0, 1.5, (len(y), 64))
        (seconds,) = median_times([partial(cb.learn_decoder, book, scores, y)], 1)
        print(
            f"learn a decoder for {n_classes:,} classes of 5 samples, 64 columns: {seconds:.1f} s"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    repeats = parser.parse_args().repeats
    warnings.filterwarnings("ignore", "The number of unique classes")
    print(f"{'base':<23}{'codebook':>11}{'samples':>8}{'ours, ms':>18}{'peer':>8}{'ratio':>7}")
    with threadpool_limits(1):
        for setting in RACES:
            race(*setting, repeats)
        decoding()
        assignment()
        learning()


if __name__ == "__main__":
    main()
