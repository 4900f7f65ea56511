"""The theorems are checked on every output that the learners could give for one sample.

Both sides of each bound are averages over samples, so that covers every distribution.
"""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import codebooks as cb


def chance_of_error(right, votes):
    candidates = [label for label, vote in enumerate(votes) if vote] or range(len(votes))
    return Fraction(sum(label >= right for label in candidates), len(candidates))


def outcomes(n, k):
    """Yield the chance of error, false positives and false negatives; labels below k are right."""
    for votes in product([0, 1], repeat=n):
        yield float(chance_of_error(k, votes)), sum(votes[k:]), k - sum(votes[:k])


def assert_tight_bound(pairs):
    ratios = [seen / bound for seen, bound in pairs if seen]
    assert max(ratios) == pytest.approx(1)


SIZES = [(n, k) for n in range(2, 9) for k in range(1, n)]


@pytest.mark.parametrize("n", range(2, 9))
def test_theorem_1(n):
    assert_tight_bound(
        (error, cb.one_against_all_bound(n, (positives + negatives) / n))
        for error, positives, negatives in outcomes(n, 1)
    )


@pytest.mark.parametrize(("n", "k"), SIZES)
def test_theorem_2(n, k):
    w0, w1 = cb.importance_weights(n, k)
    assert_tight_bound(
        (error, (positives * w0 + negatives * w1) / n)
        for error, positives, negatives in outcomes(n, k)
    )


@pytest.mark.parametrize(("n", "k"), SIZES)
def test_theorem_4(n, k):
    w0, w1 = cb.importance_weights(n, k)
    total = (n - k) * w0 + k * w1
    assert_tight_bound(
        (error, cb.weighted_one_against_all_bound(n, (positives * w0 + negatives * w1) / total, k))
        for error, positives, negatives in outcomes(n, k)
    )


def test_weights_and_constants_are_the_papers():
    assert cb.importance_weights(26) == (13, 25)
    assert cb.importance_weights(6, 2) == (2, 2)
    assert cb.importance_weights(7, 2) == (7 / 3, 5 / 2)
    for n, k in SIZES:
        c = n / (k + 1) if n <= k * k + k else (n + 1) / (k + 1) - k / n
        assert cb.weighted_one_against_all_bound(n, 0.1, k) == pytest.approx(c / 10)
    assert cb.weighted_one_against_all_bound(6, 1, [1, 2]) == pytest.approx((10 / 3 + 2) / 2)


def test_small_integer_types_do_not_overflow():
    assert cb.importance_weights(200, np.array([20], dtype=np.uint8))[1] == 200 / 21


@pytest.mark.parametrize(
    "matrix",
    [
        [[1, 1, 1, 1, 1, 1], [1, 1, -1, -1, -1, -1], [-1, -1, 1, 1, -1, -1]],
        [[1, 1, 0, 1], [-1, 0, 1, 1], [0, -1, -1, -1]],
        [[0, 0, 0, 0], [1, 1, 1, 1], [2, 2, 2, 2]],
    ],
)
def test_hamming_decoding_bound_on_every_output(matrix):
    book = cb.Codebook(matrix)
    is_q_ary = book.kind == "q-ary"
    outputs = np.array(list(product(range(3) if is_q_ary else (-1, 1), repeat=book.length)))
    decoded = book.decode(outputs, "hamming")
    bounds = []
    for row, word in enumerate(book.matrix):
        wrong = outputs != word if is_q_ary else (1 - outputs * word) / 2
        fewest = wrong[decoded != row].mean(axis=1).min()
        bounds.append(cb.hamming_decoding_bound(book, fewest))
    assert min(bounds) >= 1
    assert min(bounds) == 1 or book.kind == "ternary"


def test_equal_rows_guarantee_nothing():
    assert cb.hamming_decoding_bound([[1, 0], [1, 0]], 0) == math.inf


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: cb.one_against_all_bound(5, 12), ValueError, "share from 0 to 1"),
        (lambda: cb.one_against_all_bound(1, 0.1), ValueError, "n_classes"),
        (lambda: cb.importance_weights(5, 0), ValueError, "from 1 to n_classes=5"),
        (lambda: cb.importance_weights(5, 1.5), TypeError, "integer"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
