"""Where the classes lie: principal axes, whitening, and what they cost."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.linear_model import SGDClassifier

import codebooks as cb
from codebooks._learning.axes import principal_axes
from codebooks._learning.class_means import class_means


def documents(n_classes, n_samples, width, seed=0):
    """Ten terms of the class, most of them shared with its neighbours, and twenty of any."""
    rng, y = np.random.default_rng(seed), np.arange(n_samples) % n_classes
    topical = 3 * y[:, None] + rng.integers(12, size=(n_samples, 10))
    terms = np.hstack([topical, rng.integers(width, size=(n_samples, 20))]).ravel()
    rows = np.repeat(np.arange(n_samples), 30)
    X = sparse.csr_array((np.ones(len(terms)), (rows, terms)), shape=(n_samples, width))
    return X, y


def peak_megabytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("shape", [(40, 7), (7, 40), (400, 300)])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_principal_axes_are_those_of_the_singular_values(shape, form):
    table = 3 + np.random.default_rng(0).normal(size=shape) / np.arange(1, shape[1] + 1)
    found = principal_axes(form(table)).of(form(table))
    singular = np.linalg.svd(table - table.mean(axis=0), compute_uv=False)
    np.testing.assert_allclose(found.std(axis=0)[:6] * shape[0] ** 0.5, singular[:6], rtol=1e-6)


def test_with_many_samples_distances_are_those_of_mahalanobis():
    rng, y = np.random.default_rng(0), np.arange(6000) % 6
    X = (
        (rng.normal(size=(6, 4))[y] + rng.normal(size=(6000, 4)))
        @ (np.eye(4) + 0.5)
        * [1, 9, 1, 1e5]
    )
    means = np.array([X[y == row].mean(axis=0) for row in range(6)])
    expected = pdist(means, "mahalanobis", VI=np.linalg.inv(np.cov((X - means[y]).T)))
    np.testing.assert_allclose(pdist(class_means(X, y, 6).points), expected, rtol=0.03)


def test_text_keeps_its_own_geometry_even_beside_a_huge_feature():
    X, y = documents(40, 800, 5000)
    plain = pdist([X[y == row].mean(axis=0) for row in range(40)])
    price = sparse.csr_array(np.random.default_rng(0).normal(0, 1e4, (800, 1)))
    for table in (X, sparse.hstack([X, price], format="csr")):
        assert np.corrcoef(pdist(class_means(table, y, 40).points), plain)[0, 1] > 0.9


@pytest.mark.parametrize("width", [6, 2000])
def test_copies_of_one_sample_are_not_whitened_by_their_rounding(width):
    X, y = np.random.default_rng(0).normal(size=(9, width)), np.arange(9)
    once, often = (class_means(X.repeat(n, axis=0), y.repeat(n), 9).points for n in (1, 7))
    np.testing.assert_allclose(pdist(often), pdist(once), rtol=1e-6)


@pytest.mark.parametrize(
    "call",
    [
        lambda X, y: class_means(X, y, 300),
        lambda X, y: cb.design(1500, 16, embedding=X, distance=1, effort=0),
        lambda X, y: cb.discriminant(X, y % 20),
    ],
    ids=["class_means", "design", "discriminant"],
)
def test_memory_follows_the_stored_values_and_not_the_width(call):
    call(*documents(30, 1500, 200))  # imports and kernels are not counted
    assert peak_megabytes(lambda: call(*documents(300, 1500, 2**30))) < 150


def test_hashed_text_fits_in_twice_the_memory_of_a_plain_codebook():
    X, y = documents(100, 300, 2**20)
    X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)

    def fit(book):
        base = SGDClassifier(max_iter=1, tol=None)
        return cb.ECOCClassifier(base, book, length=8, decoder="hinge").fit(X, y)

    cb.design(100, 8, embedding=np.arange(100), effort=0)  # compiling is not counted
    plain = cb.design(100, 8, effort=0)
    assert peak_megabytes(lambda: fit(None)) < 2 * peak_megabytes(lambda: fit(plain))
