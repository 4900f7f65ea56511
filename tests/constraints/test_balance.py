"""Codebooks whose columns all split the classes evenly."""

from itertools import combinations

import naive
import numpy as np
import pytest

import codebooks as cb
from codebooks.search._constructions.choosing import even_choice


def is_even(book):
    symbols = range(book.alphabet) if book.kind == "q-ary" else (-1, 1)
    return np.ptp([(book.matrix == symbol).sum(axis=0) for symbol in symbols], axis=0).max() <= 1


def test_hash_centres_lose_no_distance():
    book = cb.design(100, 64, balanced=True)
    assert naive.row_distance(book.matrix) == 32
    assert set((book.matrix > 0).sum(axis=0)) == {50}


@pytest.mark.parametrize(("k", "length"), [(26, 31), (30, 47), (47, 63), (48, 63), (64, 32)])
def test_hadamard_rows_with_their_complements_are_matched(k, length):
    book, order = cb.design(k, length, balanced=True, effort=0.05), length + -length % 4
    assert is_even(book)
    assert naive.row_distance(book.matrix) >= length - order // 2


@pytest.mark.parametrize(("k", "length"), [(5, 4), (5, 7), (6, 4), (6, 6), (6, 9)])
def test_reaches_the_brute_force_optimum(k, length):
    splits = [ones for ones in combinations(range(k), k // 2) if k % 2 or 0 in ones]
    columns = np.array([np.isin(range(k), ones) for ones in splits]).T
    choices = combinations(range(len(splits)), length)
    optimum = max(naive.row_distance(columns[:, chosen]) for chosen in choices)
    assert cb.row_distance(cb.design(k, length, balanced=True, effort=0.05)) == optimum


@pytest.mark.parametrize(
    "options", [{}, {"alphabet": 3}, {"density": 0.6}, {"weight": 12}, {"column_distance": 6}]
)
@pytest.mark.parametrize("k", [21, 38])
def test_every_kind_is_even_and_trainable(k, options):
    book = cb.design(k, 24, balanced=True, effort=0.03, n_jobs=1, **options)
    assert is_even(book)
    assert naive.is_trainable(book)
    assert book.provenance["row_distance"] == naive.row_distance(book.matrix, book.kind)


def test_a_distance_floor_is_met_or_refused():
    book = cb.design(40, distance=10, balanced=True, effort=0.05)
    assert (book.length, naive.row_distance(book.matrix), is_even(book)) == (20, 10, True)
    # Each row's distances would sum to 9 x 8 + 3, and a triangle's perimeter is even.
    with pytest.raises(ValueError, match="distance=8 and balanced=True: the best had 7"):
        cb.design(10, 15, distance=8, balanced=True, effort=0.05)


@pytest.mark.parametrize("size", [(8, 11), (14, 30), (28, 15)])
def test_design_balances_unasked_where_that_is_free(size):
    book = cb.design(*size)
    assert is_even(book)
    assert book.provenance["is_optimal"]


def test_an_even_choice_of_words_is_found_only_if_there_is_one():
    rng, words = np.random.default_rng(0), cb.hadamard(32, 31).matrix
    chosen = even_choice(words[:, :12], 24, 10**8, rng)
    assert not chosen.sum(axis=0).any()
    assert len(set(map(bytes, chosen)) & set(map(bytes, words[:, :12]))) == 24
    # Only all 32 words of the whole code sum to zero.
    assert even_choice(words, 24, 10**6, rng) is None


@pytest.mark.parametrize(("classes", "columns"), [(8, 0), (1, 0), (0, 5), (3, 2)])
def test_extend_keeps_the_columns_even(classes, columns):
    book = cb.design(40, 24, balanced=True, effort=0.05)
    grown = cb.extend(book, classes=classes, columns=columns, effort=0.03)
    assert np.array_equal(grown.matrix[:40, :24], book.matrix)
    assert is_even(grown)
    assert naive.row_distance(grown.matrix) >= 12


def test_extend_cannot_even_out_old_columns():
    with pytest.raises(ValueError, match="columns are uneven"):
        cb.extend(cb.one_vs_all(6), classes=2, balanced=True)


def test_cosets_are_chosen_for_the_columns_that_they_can_bring_near():
    # Here some column is constant on the cosets' leaders, though not on their words.
    for seed in range(3):
        book = cb.design(176, 61, balanced=True, seed=seed, effort=0.2)
        assert (cb.row_distance(book), cb.column_distance(book)) >= (28, 72)
