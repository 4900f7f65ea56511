"""A bound for one weight is never below a code that exists."""

import csv
from itertools import combinations

import naive
import numpy as np
import pytest

import codebooks as cb
from codebooks._bounds.rows import johnson, trainable_weight_bound
from codebooks._codebook.space import Space


def words_of_weight(length, weight):
    return [sum(1 << place for place in ones) for ones in combinations(range(length), weight)]


def most_words(words, distance):
    """Find the largest code by trying every one."""
    best = 0
    for index, word in enumerate(words):
        if len(words) - index > best:
            far = [other for other in words[index + 1 :] if (word ^ other).bit_count() >= distance]
            best = max(best, 1 + most_words(far, distance))
    return best


@pytest.mark.parametrize("length", range(2, 9))
def test_no_bound_is_below_brute_force(length):
    for weight in range(1, length):
        words = words_of_weight(length, weight)
        assert cb.upper_bound(len(words), length, weight=weight).value == 2
        assert cb.upper_bound(len(words) + 1, length, weight=weight).value == 0
        for distance in range(4, 2 * min(weight, length - weight) + 1, 2):
            # All words are alike, so the code may as well hold the first.
            far = [word for word in words if (word ^ words[0]).bit_count() >= distance]
            size = 1 + most_words(far, distance)
            assert cb.upper_bound(size, length, weight=weight).value >= distance
            assert cb.upper_bound(size + 2, length, weight=weight).value < distance


@pytest.mark.parametrize(("k", "length"), [(3, 3), (4, 4), (4, 5), (4, 6), (5, 4), (5, 5)])
def test_no_trainable_codebook_is_ruled_out(k, length):
    for weight in range(1, length):
        rows = np.array(words_of_weight(length, weight))[:, None] >> np.arange(length) & 1
        books = (cb.Codebook(rows[list(chosen)]) for chosen in combinations(range(len(rows)), k))
        distances = [naive.row_distance(book.matrix) for book in books if naive.is_trainable(book)]
        if distances:
            assert Space(k, weight=weight).allows(length)
            assert trainable_weight_bound(k, length, weight).value >= max(distances)
            assert cb.row_distance(cb.design(k, length, weight=weight)) == max(distances)


def test_no_bound_is_below_a_published_record(records):
    with (records / "constant_weight.csv").open() as lines:
        names = "length", "distance", "weight", "lower"
        table = [[int(row[name]) for name in names] for row in csv.DictReader(lines)]
    assert len(table) > 400
    for length, distance, weight, size in table:
        if size > 1:
            assert cb.upper_bound(size, length, weight=weight).value >= distance


@pytest.mark.parametrize(
    ("length", "distance", "weight", "size"),
    [(7, 4, 3, 7), (16, 4, 4, 140), (12, 4, 6, 132), (22, 8, 6, 77), (24, 8, 8, 759)],
)
def test_steiner_systems_are_proven_full(length, distance, weight, size):
    assert cb.upper_bound(size, length, weight=weight).value == distance
    assert cb.upper_bound(size + 1, length, weight=weight).value < distance
    assert johnson.most_words(length, distance, weight) >= size


def test_the_linear_program_proves_what_johnson_cannot():
    # The dodecads of the Golay code are 2,576 words of weight 12 at distance 8.
    assert johnson.johnson(2577, 24, 12) >= 8
    assert cb.upper_bound(2576, 24, weight=12).value == 8
    assert cb.upper_bound(2577, 24, weight=12).value == 6
