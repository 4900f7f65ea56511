import csv
import math
from itertools import combinations, combinations_with_replacement, product

import numpy as np
import pytest
from scipy.optimize import linprog

import codebooks as cb
from codebooks._bounds import delsarte
from codebooks._bounds.rows import trainable_bound


def has_code(words, count, distance):
    """Brute force: are there so many of these words, pairwise at least `distance` apart?"""
    if count == 0:
        return True
    for index in range(len(words) - count + 1):
        later = words[index + 1 :]
        if has_code(later[(later != words[index]).sum(axis=1) >= distance], count - 1, distance):
            return True
    return False


def best_choice(columns, length, choose, apart=np.not_equal):
    separated = np.array([[apart(a, b) for a, b in combinations(c, 2)] for c in columns], dtype=int)
    choices = np.array(list(choose(range(len(columns)), length)))
    return separated[choices].sum(axis=1).min(axis=1).max()


@pytest.mark.parametrize(
    ("alphabet", "length"), [(2, 1), (2, 2), (2, 3), (2, 4), (2, 5), (2, 6), (3, 2), (3, 3), (4, 2)]
)
def test_no_code_passes_the_bound(alphabet, length):
    words = np.array(list(product(range(alphabet), repeat=length)))
    for n_classes in range(2, 11):
        distance = cb.upper_bound(n_classes, length, alphabet).value + 1
        if distance == 1:
            assert n_classes > len(words)
        else:
            far_from_zero = words[(words != 0).sum(axis=1) >= distance]
            assert not has_code(far_from_zero, n_classes - 1, distance)


@pytest.mark.parametrize("n_classes", [3, 4, 5])
def test_bound_on_distinct_columns_holds(n_classes):
    columns = [(1, *rest) for rest in product((0, 1), repeat=n_classes - 1)][:-1]
    for length in range(1, len(columns) + 1):
        assert (
            best_choice(columns, length, combinations) <= trainable_bound(n_classes, length).value
        )


@pytest.mark.parametrize(("support", "length"), [(2, 6), (3, 3), (3, 4), (3, 5)])
def test_averaging_bound_holds(support, length):
    columns = [c for c in product((-1, 0, 1), repeat=4) if np.count_nonzero(c) == support]
    columns = [c for c in columns if -1 in c and 1 in c and c.index(1) < c.index(-1)]
    best = best_choice(columns, length, combinations_with_replacement, lambda a, b: a * b < 0)
    assert best <= cb.upper_bound(4, length, density=support / 4).value <= best + 1


@pytest.mark.parametrize(
    ("size", "value", "method"),
    [
        ((10, 15), 8, "Plotkin"),
        ((3, 2), 1, "Plotkin"),
        ((11, 16), 8, "Plotkin"),
        ((5, 5), 2, "Plotkin"),  # the mean allows 3, but not 4 with a parity column
        ((17, 7), 2, "Plotkin, after shortening"),
        ((2**21, 25), 2, "sphere packing"),
        ((257, 15), 4, "Delsarte's linear program"),
        ((1001, 5, 10), 2, "Singleton"),
    ],
)
def test_known_values(size, value, method):
    assert cb.upper_bound(*size) == cb.Bound(value, method)


def test_averaging_values():
    sizes = [(10, 50), (26, 71), (100, 100)]
    assert [cb.upper_bound(*size, density=0.5).value for size in sizes] == [6, 9, 12]


def test_linear_program_gives_the_published_sizes():
    # MacWilliams and Sloane (1977), chapter 17; the last is the ternary Golay code.
    cells = {(8, 4, 2): 16, (16, 6, 2): 256, (24, 8, 2): 4096, (14, 6, 2): 64, (11, 5, 3): 729}
    assert {cell: delsarte.most_words(*cell) for cell in cells} == cells


def test_krawtchouk_matches_its_definition():
    for j, row in enumerate(delsarte.krawtchouk(9, 3), start=1):
        for i, value in enumerate(row):
            terms = (
                (-1) ** s * 2 ** (j - s) * math.comb(i, s) * math.comb(9 - i, j - s)
                for s in range(j + 1)
            )
            assert value == sum(terms)


def solved_by_scipy(length, distances, alphabet):
    table = [[row[i] for i in [0, *distances]] for row in delsarte.krawtchouk(length, alphabet)]
    values = np.array([[entry / row[0] for entry in row[1:]] for row in table])
    return table, linprog(np.ones(len(table)), A_ub=values.T, b_ub=-np.ones(len(distances)))


@pytest.mark.parametrize("alphabet", [2, 3, 4, 8])
def test_linear_program_is_as_tight_as_scipys(alphabet):
    compared = 0
    for length in (7, 13, 22, 37, 64, 150):
        mean = length - length // alphabet
        for distance in range(max(4, (mean - 8) // 2 * 2), mean, 2):
            distances = range(distance, length + 1, 2 if alphabet == 2 else 1)
            solution = solved_by_scipy(length, distances, alphabet)[1]
            if solution.success and (size := 1 + solution.fun) < 2**22:
                compared += 1
                assert size - 1.001 < delsarte.most_words(length, distance, alphabet) < size + 0.001
    assert compared > 4


def test_a_wrong_certificate_never_gives_a_false_bound():
    table, exact = solved_by_scipy(16, range(6, 17, 2), 2)
    assert delsarte.certified_size(table, [1.0] + [0.0] * 15) is None
    weights = exact.x * np.random.default_rng(0).uniform(0.97, 1.03, (300, 16))
    sizes = [delsarte.certified_size(table, w.tolist()) for w in weights]
    proven = [size for size in sizes if size is not None]
    assert min(proven) >= 256  # the Nordstrom-Robinson code


def test_no_bound_is_below_a_record(records):
    with (records / "best_known.csv").open() as lines:
        rows = [
            tuple(int(row[name]) for name in ("length", "distance", "classes"))
            for row in csv.DictReader(lines)
        ]
    # Bounds fall as classes grow and rise with length, so only unimplied records need a test.
    size = {(length, distance): classes for length, distance, classes in rows}
    for (length, distance), classes in size.items():
        is_implied = max(
            size.get((length - 1, distance), 0), size.get((length + 1, distance + 1), 0)
        )
        if classes > is_implied and classes <= 2**22:
            assert cb.upper_bound(classes, length).value >= distance, (classes, length)


@pytest.mark.parametrize(
    ("arguments", "density", "message"),
    [
        ((1, 5), 1, "n_classes must be at least 2"),
        ((True, 5), 1, "boolean"),
        ((5, 2.0), 1, "length must be an integer"),
        ((5, 5, 32_769), 1, "at most 32,768"),
        ((5, 5), 1.5, "at most 1"),
        ((5, 5), 0.2, "the minimum is 0.4"),
        ((5, 5, 3), 0.5, "needs alphabet=2"),
    ],
)
def test_bad_input(arguments, density, message):
    with pytest.raises((TypeError, ValueError), match=message):
        cb.upper_bound(*arguments, density=density)
