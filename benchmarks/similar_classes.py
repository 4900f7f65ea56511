"""Codebooks that follow the classes: every figure in docs/similar-classes.md.

Errors are means of two stratified splits, 2/3 for training; hangul has a split of its own.
"""

import argparse
import resource
import time
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from data_sets import Split, add_data_option, splits
from numpy.typing import NDArray
from scipy.spatial.distance import pdist, squareform
from sklearn.covariance import LedoitWolf
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import cross_val_predict
from sklearn.tree import DecisionTreeClassifier
from timing import machine, print_table

import codebooks as cb

PLANTS = ("plants_margin", "plants_shape", "plants_texture")
LOGISTIC, TREE = LogisticRegression(max_iter=1000), DecisionTreeClassifier(random_state=0)
RIDGE = RidgeClassifier()
FLOORS, REPEATS = (1, 6, 11, 13), 2


def parts(options: argparse.Namespace, *names: str) -> Iterator[Split]:
    for name in names:
        yield from splits(options.data, name, REPEATS, standard=True, stratified=True)


def whitened_means(split: Split) -> NDArray[Any]:
    """Whiten with scikit-learn, so that the library is not measured by its own yardstick."""
    rows = np.unique(split.y_train, return_inverse=True)[1]
    means = np.array([split.X_train[rows == row].mean(axis=0) for row in range(rows.max() + 1)])
    precision = LedoitWolf().fit(split.X_train - means[rows]).precision_
    whitened: NDArray[Any] = (means - means.mean(axis=0)) @ np.linalg.cholesky(precision)
    return whitened


def error(
    split: Split, book: Any = None, base: Any = LOGISTIC, decoder: str = "logistic", **options: Any
) -> float:
    model = cb.ECOCClassifier(base, book, decoder=decoder, random_state=0, **options)
    return 100 * split.error_of(model)


def means_of(rows: list[list[float]], digits: int = 1) -> list[str]:
    return [f"{value:.{digits}f}" for value in np.mean(rows, axis=0)]


def kinds(options: argparse.Namespace) -> None:
    """Test error with a logistic base and decoder="logistic", on the mean of the plants sets, %."""
    every, table = list(parts(options, *PLANTS)), []
    for length, kind in ((31, {}), (16, {"alphabet": 4}), (62, {"density": 0.5})):
        plain, rows = cb.design(100, length, **kind), []
        for split in every:
            book = cb.design(100, length, embedding=whitened_means(split), **kind)
            rows.append([error(split, plain), error(split, plain, assign=True), error(split, book)])
        table.append([plain.kind, length, *means_of(rows)])
    print_table(["Kind", "Columns", "Largest distance", "The same, assigned", "Following"], table)


def floors(options: argparse.Namespace) -> None:
    """Test error against the floor, on the mean of the plants sets at 31 columns, %."""
    lines = {
        "Logistic regression, fixed loss": (LOGISTIC, "logistic"),
        "Logistic regression, learned decoder": (LOGISTIC, "learned"),
        "Decision trees, votes": (TREE, "hamming"),
    }

    def errors(split: Split, floor: int) -> list[float]:
        book = cb.design(100, 31, embedding=whitened_means(split), distance=floor)
        return [error(split, book, *line) for line in lines.values()]

    every = list(parts(options, *PLANTS))
    found = np.array([[errors(split, floor) for split in every] for floor in FLOORS]).mean(axis=1)
    print_table(
        ["Floor", *lines],
        ([floor, *row.round(1)] for floor, row in zip(FLOORS, found, strict=True)),
    )


def sources(options: argparse.Namespace) -> None:
    """What each description of the classes gives on hangul, with 64 ridge learners, %."""
    (split,) = parts(options, "hangul")
    labels, means = np.unique(split.y_train).tolist(), whitened_means(split)
    described = {
        "`embedding`: the whitened means": {"embedding": means},
        "`similarity`: their negated distances": {"similarity": -squareform(pdist(means))},
        "`hierarchy`: each syllable's letters, in order": {
            "hierarchy": {label: tuple(unicodedata.normalize("NFD", label)) for label in labels}
        },
    }
    books = {name: cb.design(labels, 64, **given) for name, given in described.items()}
    books["Nothing"] = cb.design(labels, 64)
    rows = ([name, f"{error(split, book, RIDGE, 'linear'):.1f}"] for name, book in books.items())
    print_table(["Given", "Error"], rows)


def trees(options: argparse.Namespace) -> None:
    """One tree of `discriminant` with a logistic base, on the mean of the plants sets, %."""
    rows = []
    for split in parts(options, *PLANTS):
        tree = cb.discriminant(split.X_train, split.y_train)
        rival = cb.design(100, tree.length, embedding=whitened_means(split))
        rows.append([error(split, tree, decoder="weighted-logistic"), error(split, rival)])
    print_table(["`discriminant`", "Following, as many columns"], [means_of(rows)])


def aiming(options: argparse.Namespace) -> None:
    """Five columns added to 15 on letter, aimed by a 3-fold confusion matrix or not."""
    old, errors, distances = cb.design(26, 15), [], []
    for split in splits(options.data, "letter", REPEATS, standard=False, stratified=True):
        model = cb.ECOCClassifier(LOGISTIC, old, decoder="logistic")
        guesses = cross_val_predict(model, split.X_train, split.y_train, cv=3)
        confusions = confusion_matrix(split.y_train, guesses)
        worst = np.argsort(-squareform(confusions + confusions.T, checks=False), kind="stable")[:10]
        books = old, cb.extend(old, columns=5), cb.extend(old, columns=5, similarity=confusions)
        errors.append([error(split, book) for book in books])
        distances.append([pdist(b.matrix, "hamming")[worst].mean() * b.length for b in books])
    rows = ["Error, %", *means_of(errors)], ["Ten worst pairs' distance", *means_of(distances)]
    print_table(["", "Before", "Plain", "Aimed"], rows)


def speed(_: argparse.Namespace) -> None:
    """Seconds and peak memory, from clustered vectors of 128 numbers, with the kernels compiled."""
    rng, table = np.random.default_rng(0), []
    for k, length in ((300, 32), (1_000, 64), (10_000, 64), (100_000, 128)):
        centres = rng.standard_normal((k // 50, 128), dtype=np.float32)
        points = np.repeat(centres, 50, axis=0)
        points += 0.6 * rng.standard_normal(points.shape, dtype=np.float32)
        wall, cpu = time.perf_counter(), time.process_time()
        book = cb.design(k, length, embedding=points)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        floor = book.provenance["distance_floor"]
        row = [f"{k:,} x {length}", floor, cb.row_distance(book)]
        table.append([*row, f"{wall:.1f}", f"{cpu:.1f}", megabytes])
    print(machine())
    # The first size is there to compile the kernels.
    print_table(["Size", "Floor", "Distance", "Seconds", "CPU seconds", "Peak MB"], table[1:])


# Speed comes first, so that the peak memory is its own.
SECTIONS: dict[str, Callable[[argparse.Namespace], None]] = {
    section.__name__: section for section in (speed, kinds, sources, floors, trees, aiming)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_option(parser)
    parser.add_argument("--only", nargs="+", choices=list(SECTIONS), default=list(SECTIONS))
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "The number of unique classes")
    for name, section in SECTIONS.items():
        if name in options.only:
            print(f"\n{section.__doc__}")
            section(options)


if __name__ == "__main__":
    main()
