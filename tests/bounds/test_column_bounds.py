import csv
from itertools import combinations, product

import naive
import numpy as np
import pytest

import codebooks as cb
from codebooks._bounds import columns
from codebooks._bounds.columns import column_bound


def every_pair_of_distances(n_classes, least_distance):
    """Brute force: the length and both distances of every set of columns so far apart."""
    splits = np.array([(0, *rest) for rest in product((0, 1), repeat=n_classes - 1)])
    differ = (splits[:, None] != splits).sum(axis=2)
    apart = np.minimum(differ, n_classes - differ)
    separates = np.array([[a != b for a, b in combinations(split, 2)] for split in splits], int)
    found = set()

    def grow(chosen, rest, rows, distance):
        found.add((len(chosen), rows.min(), distance))
        for place, column in enumerate(rest):
            later = rest[place + 1 :]
            nearest = apart[column, chosen].min(initial=distance)
            later = later[apart[column, later] >= least_distance]
            grow([*chosen, column], later, rows + separates[column], nearest)

    # Renumbering the classes makes any first column a run of zeros and then a run of ones.
    for first in (2**ones - 1 for ones in range(n_classes // 2 + 1)):
        rest = np.flatnonzero(apart[first] >= least_distance)
        grow([first], rest, separates[first], n_classes // 2)
    return found


@pytest.mark.parametrize(("n_classes", "least"), [(3, 1), (4, 1), (5, 1), (6, 2), (7, 3), (8, 4)])
def test_no_codebook_passes_the_bound(n_classes, least):
    reached = 0
    for length, rows, distance in every_pair_of_distances(n_classes, least):
        for floor in range(rows + 1):
            assert distance <= column_bound(n_classes, length, "binary", 2, floor).value
        reached += distance == column_bound(n_classes, length, "binary", 2, int(rows)).value
    assert reached > 2


def test_the_sums_of_squares_hold_for_random_and_designed_codes():
    rng = np.random.default_rng(0)
    books = [rng.choice([-1, 1], rng.integers(2, 9, 2)) for _ in range(500)]
    books += [cb.exhaustive(k).matrix for k in range(3, 8)]
    books += [cb.hadamard(k, n).matrix for k in range(6, 21) for n in range(k - 1, k + 8)]
    for signs in (book.astype(int) for book in books):
        k, n = signs.shape
        rows, distance = naive.row_distance(signs), naive.column_distance(signs)
        row_squares = (np.triu(signs @ signs.T, 1) ** 2).sum()
        column_squares = (np.triu(signs.T @ signs, 1) ** 2).sum()
        assert columns._least_row_squares(k, n, rows) <= row_squares
        assert columns._most_column_squares(k, n, distance) >= column_squares
        assert column_bound(k, n, "binary", 2, rows).value >= distance


@pytest.mark.parametrize(
    ("size", "value"),
    [
        ((18, 13, 6), 8),  # no three columns of 18 signs are orthogonal
        ((16, 128, 64), 6),  # the Nordstrom-Robinson code has 128 complementary pairs
        ((16, 129, 64), 5),
        ((64, 2048, 1024), 28),  # and the Kerdock code has 2,048
        ((64, 2049, 1024), 27),
        ((24, 2048, 1024), 8),  # and the Golay code too
        ((24, 2049, 1024), 7),
    ],
)
def test_the_bound_is_exact_at_the_classical_codes(size, value):
    n_classes, length, rows = size
    assert column_bound(n_classes, length, "binary", 2, rows).value == value


def test_no_bound_is_below_a_known_pair(records):
    with (records / "joint.csv").open() as lines:
        for k, n, rows, distance in (map(int, row.values()) for row in csv.DictReader(lines)):
            assert column_bound(k, n, "binary", 2, rows).value >= distance


def test_the_audit_says_when_both_distances_are_optimal():
    both, rows_only = cb.audit(cb.hadamard(12, 11)), cb.audit(cb.exhaustive(6).matrix[:, :30])
    assert both.to_dict()["is_jointly_optimal"]
    assert "both distances       optimal" in str(both)
    assert "6, optimal for this row distance (half the classes)" in str(both)
    assert not cb.audit(cb.one_vs_all(6)).is_jointly_optimal
    assert rows_only.column_bound == rows_only.column_distance == 1
