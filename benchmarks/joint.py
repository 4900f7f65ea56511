"""Row and column distance together: the best pairs, what effort adds, and if columns matter."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from data_sets import Split, add_data_option, splits
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier
from timing import print_table

import codebooks as cb

CLASSES = [10, 12, 16, 20, 26, 32, 40, 50, 64, 100]
LENGTHS = [15, 20, 24, 32, 40, 48, 64, 100, 128]
# A data set, how many of its classes to draw, the length, and the number of random splits.
EQUAL_ROWS = [
    ("vowel", 11, 53, 30),
    ("soybean", 19, 105, 30),
    ("letter", 26, 120, 6),
    ("plants_margin", 40, 100, 6),
    ("plants_margin", 74, 20, 10),
]
TRADES = [("soybean", 16, 112, 20), ("letter", 16, 112, 6), ("plants_margin", 16, 112, 15)]
MOST_SAMPLES = 2000


def distances(book: cb.Codebook) -> tuple[int, int]:
    """Measure in plain NumPy, so that nothing the library says is trusted."""
    signs = book.matrix.astype(int)
    rows, columns = signs @ signs.T, signs.T @ signs
    np.fill_diagonal(rows, -book.length)
    largest = np.abs(np.triu(columns, 1)).max()
    return int(book.length - rows.max()) // 2, int(book.n_classes - largest) // 2


def best_pairs(effort: float, n_jobs: int | None) -> Iterator[list[object]]:
    def cell(k: int, n: int) -> str:
        book = cb.design(k, n, effort=effort, n_jobs=n_jobs)
        pair = "{}, {}".format(*distances(book))
        return f"**{pair}**" if cb.audit(book).is_jointly_optimal else pair

    return ([k, *(cell(k, n) for n in LENGTHS)] for k in CLASSES)


def gains_from_effort(count: int, seed: int, n_jobs: int | None) -> Iterator[list[object]]:
    rng, improved = np.random.default_rng(seed), 0
    for k, n in rng.integers(11, 129, size=(count, 2)).tolist():
        usual = cb.design(k, n, n_jobs=n_jobs)
        is_proven = usual.provenance["is_jointly_optimal"]
        longer = usual if is_proven else cb.design(k, n, effort=20, n_jobs=n_jobs)
        improved += distances(longer) > distances(usual)
        yield [f"{k} x {n}", distances(usual), "proven" if is_proven else distances(longer)]
    yield ["improved", "", f"{improved} of {count}"]


def tree_error(signs: NDArray[np.int8], split: Split, classes: NDArray[np.str_]) -> float:
    """Give the rows to these classes, grow a full tree for each column, and count their votes."""
    row_of = {label: row for row, label in enumerate(classes)}
    train, test = (np.flatnonzero(np.isin(y, classes)) for y in (split.y_train, split.y_test))
    train = train[:MOST_SAMPLES]
    targets = signs[[row_of[label] for label in split.y_train[train]]]
    tree = DecisionTreeClassifier(random_state=0)
    votes = [tree.fit(split.X_train[train], y).predict(split.X_test[test]) for y in targets.T]
    predicted = classes[(signs.astype(int) @ votes).argmax(axis=0)]
    return float(np.mean(predicted != split.y_test[test]))


def compare(folder: Path, name: str, repeats: int, *books: cb.Codebook) -> list[object]:
    """Train on the same splits with each codebook. Each split draws its classes and their rows."""
    rng, errors = np.random.default_rng(0), []
    for split in splits(folder, name, repeats, standard=False):
        classes = rng.permutation(np.unique(split.y_train))[: books[0].n_classes]
        errors.append([100 * tree_error(book.matrix, split, classes) for book in books])
    changes = np.diff(errors).ravel()
    return [
        name,
        f"{books[0].n_classes} x {books[0].length}",
        *("{}, {}".format(*distances(book)) for book in books),
        *(f"{error:.2f}%" for error in np.mean(errors, axis=0)),
        f"{changes.mean():+.2f} ± {changes.std(ddof=1) / np.sqrt(repeats):.2f}",
    ]


def trees(folder: Path) -> Iterator[list[object]]:
    for name, k, n, repeats in EQUAL_ROWS:
        yield compare(folder, name, repeats, cb.design(k, n, effort=0), cb.design(k, n))
    for name, k, n, repeats in TRADES:
        yield compare(folder, name, repeats, cb.design(k, n), cb.design(k, n, column_distance=6))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["table", "effort", "trees"])
    parser.add_argument("--effort", type=float, default=1, help="for the table")
    parser.add_argument("--sizes", type=int, default=100, help="how many to try with more effort")
    parser.add_argument("--seed", type=int, default=0, help="of those sizes")
    parser.add_argument("--jobs", type=int, help="threads; the figures do not depend on them")
    add_data_option(parser)
    options = parser.parse_args()
    if options.part == "table":
        print_table(["classes \\ length", *LENGTHS], best_pairs(options.effort, options.jobs))
    elif options.part == "effort":
        rows = gains_from_effort(options.sizes, options.seed, options.jobs)
        print_table(["size", "default", "effort=20"], rows)
    else:
        header = ["data", "size", "first code", "second code", "first error", "second error"]
        print_table([*header, "change"], trees(options.data))


if __name__ == "__main__":
    main()
