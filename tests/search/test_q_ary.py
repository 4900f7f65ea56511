import naive
import numpy as np
import pytest

import codebooks as cb
from codebooks.search._constructions.binary import planned_distance
from codebooks.search._constructions.q_ary import exact_plan


@pytest.mark.parametrize(
    ("n_classes", "length", "alphabet", "distance"),
    [
        (729, 12, 3, 6),  # Golay's code
        (729, 56, 3, 36),  # Hill's cap
        (256, 8, 4, 4),
        (38, 6, 3, 3),
        (128, 12, 4, 8),
        (50, 10, 5, 8),  # a generalised Hadamard matrix
        (2401, 50, 7, 42),  # an ovoid
        (512, 10, 8, 8),  # a hyperoval
        (729, 10, 9, 8),
    ],
)
def test_known_records_need_no_search(n_classes, length, alphabet, distance):
    book = cb.design(n_classes, length, alphabet=alphabet, effort=0)
    assert naive.row_distance(book.matrix) == book.provenance["row_distance"] == distance
    assert cb.column_distance(book) > 0


@pytest.mark.parametrize(
    ("n_classes", "alphabet", "first"),
    [(5000, 10, 13), (5000, 3, 45), (300, 4, 62), (4100, 6, 62), (2000, 16, 15), (4200, 2, 254)],
)
def test_one_more_column_never_lowers_the_distance(n_classes, alphabet, first):
    books = [cb.design(n_classes, n, alphabet=alphabet, effort=0) for n in range(first, first + 5)]
    distances = [cb.row_distance(book) for book in books]
    assert distances == sorted(distances)


@pytest.mark.parametrize("seed", range(6))
def test_plans_never_fall_with_the_length(seed):
    rng = np.random.default_rng(seed)
    n_classes, alphabet = int(2 ** rng.uniform(8, 14)), (3, 4, 6, 10, 11, 16)[seed]
    lengths = [*range(10, 24), *range(60, 70), 255, 256, 257]
    distances = [exact_plan(alphabet, n_classes, length).distance for length in lengths]
    assert distances == sorted(distances)
    binary = [planned_distance(n_classes, length) for length in range(15, 600)]
    assert binary == sorted(binary)


@pytest.mark.parametrize("seed", range(12))
def test_a_design_keeps_the_distance_of_the_plan_that_it_names(seed):
    rng = np.random.default_rng(seed)
    n_classes, length = int(2 ** rng.uniform(7, 12)), int(2 ** rng.uniform(3.5, 7.5))
    alphabet = (3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 14, 16)[seed]
    book = cb.design(n_classes, length, alphabet=alphabet, effort=0)
    assert cb.row_distance(book) >= exact_plan(alphabet, n_classes, length).distance
    assert "replaced" not in book.provenance["steps"][0]
    assert book.matrix.max() < alphabet


def test_a_ternary_design_builds_on_the_catalogue():
    # One-vs-one on the three symbols of Hill's cap keeps its distance.
    book = cb.design(729, 3 * 56, density=0.67, effort=0)
    assert naive.row_distance(book.matrix, "ternary") == 36


def test_a_part_of_a_code_has_nearly_even_groups():
    entries = cb.design(267, 44, alphabet=3, effort=0).matrix
    # Random words would differ by about 45.
    assert max(np.ptp(np.bincount(column)) for column in entries.T) <= 12
