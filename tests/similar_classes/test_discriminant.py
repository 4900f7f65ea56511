from itertools import product

import naive
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import codebooks as cb
from codebooks._learning.whitening import fit_whitening


def blobs(k, each=6, seed=0):
    rng, y = np.random.default_rng(seed), np.repeat(np.arange(k), each)
    return 3 * rng.normal(size=(k, 4))[y] + rng.normal(size=(len(y), 4)), y


def sides(column):
    return {frozenset(np.flatnonzero(column == sign).tolist()) for sign in (-1, 1)}


def mutual_information(kernel, on_one_side):
    """Torkkola's quadratic mutual information, by its three potentials."""
    groups = on_one_side, ~on_one_side
    within = sum(kernel[np.ix_(group, group)].sum() for group in groups)
    overall = sum(group.mean() ** 2 for group in groups) * kernel.sum()
    between = sum(group.mean() * kernel[group].sum() for group in groups)
    return within + overall - 2 * between


@pytest.mark.parametrize("k", [2, 3, 9, 40])
def test_one_tree(k):
    book = cb.discriminant(*blobs(k))
    assert book.matrix.shape == (k, k - 1)
    assert naive.is_trainable(book)
    unsplit = {frozenset(range(k))}
    for column in book.matrix.T:
        unsplit.remove(frozenset(np.flatnonzero(column).tolist()))
        unsplit |= sides(column)
    assert unsplit == {frozenset([row]) for row in range(k)}


@pytest.mark.parametrize("k", [7, 12])
def test_the_roots_of_a_forest_have_the_most_information(k):
    X, y = (part[2:] for part in blobs(k, each=4))
    points = fit_whitening(X, y, k).of(X)
    squares = cdist(points, points, "sqeuclidean")
    kernel = np.exp(-squares / squares.mean())
    splits = [np.array((1, *signs)) for signs in product((-1, 1), repeat=k - 1)][:-1]
    splits.sort(key=lambda split: -mutual_information(kernel, split[y] > 0))
    roots = [column for column in cb.discriminant(X, y, trees=3).matrix.T if column.all()]
    # Only small nodes are searched in full.
    assert len(roots) == 3
    assert all(sides(roots[rank]) == sides(splits[rank]) for rank in range(3 if k <= 10 else 1))


def test_a_forest_starts_with_the_tree_and_repeats_no_column():
    X, y = blobs(25)
    tree, forest = cb.discriminant(X, y), cb.discriminant(X, y, trees=4)
    assert np.array_equal(forest.matrix[:, :24], tree.matrix)
    assert 48 < forest.length <= 96
    assert naive.is_trainable(forest)
    assert cb.discriminant(*blobs(3), trees=50).length == cb.ternary_complete(3).length


def test_classes_with_one_mean_are_split_by_their_shapes():
    rng, y = np.random.default_rng(0), np.tile(np.arange(4), 100)
    angles = rng.uniform(0, 2 * np.pi, 400)
    X = np.array([1, 5, 1.2, 5.5])[y, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    assert sides(cb.discriminant(X, y).matrix[:, 0]) == {frozenset([0, 2]), frozenset([1, 3])}


@pytest.mark.parametrize("X", [np.zeros((30, 2)), np.full((30, 1), 0.1), np.eye(30)])
def test_degenerate_data(X):
    assert naive.is_trainable(cb.discriminant(X, range(30), trees=2))
    assert naive.is_trainable(cb.discriminant(X, np.arange(30) % 15, trees=2))


def test_forms_of_input():
    X, y = blobs(8)
    names = np.array(list("hgfedcba"))[7 - y]
    book = cb.discriminant(X, names)
    assert book.classes == tuple("abcdefgh")
    assert cb.discriminant(pd.DataFrame(X), pd.Series(names)) == book
    assert cb.discriminant(sparse.coo_matrix(X), names.tolist()) == book
    assert cb.discriminant(X * [1, 1e6, 1e-6, 1] + 5, names) == book
    outliers = np.vstack([X, 100 * X]), np.tile(names, 2)
    assert cb.discriminant(*outliers, sample_weight=np.repeat([1, 0], len(y))) == book


@pytest.mark.parametrize(
    ("X", "y", "options", "message"),
    [
        ([[0], [1]], [0, 1, 1], {}, "X has 2 samples and y has 3"),
        ([[0], [np.nan]], [0, 1], {}, r"X\[1, 0\] is nan"),
        ([[0], [1]], ["a", "a"], {}, "at least 2 classes"),
        ([[0], [1]], ["a", None], {}, "none missing"),
        ([[0], [1]], [0, np.nan], {}, "label is NaN"),
        ([[0], [1]], [0, 1], {"trees": 0}, "trees must be at least 1"),
        (range(30_000), range(30_000), {}, "too large"),
    ],
)
def test_bad_input(X, y, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        cb.discriminant(X, y, **options)
