from itertools import product

import numpy as np
import pytest
from hypothesis import given, strategies as st

from codebooks import Codebook


def grid(q):
    return [[a, b, (a + b) % q, (a + 2 * b) % q] for a, b in product(range(q), repeat=2)]


@pytest.mark.parametrize(
    "matrix", [np.eye(4), [[1, 1, 0], [-1, 0, 1], [0, -1, -1]], grid(3), grid(20)[:30]]
)
def test_coupling_recovers_the_probabilities_behind_the_columns(matrix):
    book = Codebook(matrix)
    truth = np.random.default_rng(0).dirichlet([3] * book.n_classes, 20)
    sides = range(book.alphabet) if book.kind == "q-ary" else (-1, 1)
    mass = np.stack([truth @ (book.matrix == side) for side in sides], axis=2)
    columns = mass / mass.sum(axis=2, keepdims=True)
    np.testing.assert_allclose(book.probabilities(columns), truth, atol=1e-3)


@pytest.mark.parametrize("entries", [(-1, 1), (-1, 0, 1)])
def test_coupling_ends_where_a_thousand_single_rounds_do(entries):
    rng = np.random.default_rng(0)
    book, columns = Codebook(rng.choice(entries, (200, 40))), rng.random((6, 40))
    plus, minus = (book.matrix > 0) * 1.0, (book.matrix < 0) * 1.0
    chances = np.full((6, 200), 1 / 200)
    for _ in range(1000):
        yes, no = chances @ plus, chances @ minus
        chances *= (columns / yes) @ plus.T + ((1 - columns) / no) @ minus.T
        chances /= (1 / (yes + no)) @ (plus + minus).T
        chances /= chances.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(book.probabilities(columns), chances, atol=5e-4)


def test_coupling_goes_on_while_every_class_is_still_improbable():
    """Among 65,536 classes, the first round changes no probability by as much as 1e-6."""
    book = Codebook(np.arange(2**16)[:, None] >> np.arange(16) & 1)
    chances = book.probabilities(np.full(16, 0.52))
    np.testing.assert_allclose(chances @ (book.matrix > 0), 0.52, atol=1e-3)


@given(st.integers(0, 2**32), st.sampled_from([(-1, 1), (-1, 0, 1)]))
def test_likelihood_multiplies_the_columns(seed, entries):
    rng = np.random.default_rng(seed)
    book = Codebook(np.vstack([-np.ones(5), rng.choice(entries, (rng.integers(1, 8), 5))]))
    columns = rng.uniform(0.01, 0.99, (4, 1, book.length))
    likelihood = (0.5 + book.matrix * (columns - 0.5)).prod(axis=2)
    expected = likelihood / likelihood.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(book.probabilities(columns[:, 0], "likelihood"), expected)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["coupling", "likelihood"])
def test_probabilities_survive_contradictions_and_idle_rows_and_columns(method):
    book = Codebook([[1, 1, 0, 1], [-1, 1, 0, -1], [0, 0, 0, 0]])
    result = book.probabilities(list(product([0, 1], repeat=4)), method)
    assert (result >= 0).all()
    np.testing.assert_allclose(result.sum(axis=1), 1)
