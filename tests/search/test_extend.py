import naive
import numpy as np
import pytest

import codebooks as cb


@pytest.mark.parametrize(
    ("size", "options", "classes", "columns", "distance"),
    [
        ((26, 31), {}, 6, 0, 16),
        ((26, 31), {"seed": 1}, 6, 0, 16),
        ((40, 59), {}, 20, 0, 30),  # Paley's matrix, which is not linear
        ((26, 32), {"effort": 0}, 38, 0, 16),  # a search on columns may leave the larger code
        ((200, 16), {}, 56, 0, 6),
        ((600, 40), {}, 400, 0, 16),
        ((26, 15), {}, 0, 1, 8),
        ((26, 31), {}, 0, 16, 24),
        ((10, 15), {}, 3, 5, 10),
        ((60, 9), {"alphabet": 9}, 21, 0, 8),
        ((26, 8), {"alphabet": 10}, 10, 2, 9),
        ((10, 50), {"density": 0.5, "effort": 0.1}, 2, 5, 4),
    ],
)
def test_keeps_old_entries_and_finds_the_distance(size, options, classes, columns, distance):
    old = cb.Codebook(cb.design(*size, **options).matrix)
    new = cb.extend(old, classes=classes, columns=columns, effort=0.2)
    assert new.matrix.shape == (size[0] + classes, size[1] + columns)
    assert np.array_equal(new.matrix[: size[0], : size[1]], old.matrix)
    assert naive.is_trainable(new)
    assert naive.row_distance(new.matrix, new.kind) == new.provenance["row_distance"] >= distance
    if "density" in options:
        assert np.count_nonzero(new.matrix, axis=0).max() <= new.n_classes / 2


def test_labels():
    book = cb.hadamard(["a", "b", "c", "d", "e"])
    assert cb.extend(book, classes=["f"], effort=0).classes == ("a", "b", "c", "d", "e", "f")
    assert cb.extend(book, columns=1, effort=0).classes == book.classes
    with pytest.raises(ValueError, match="duplicate class label 'a'"):
        cb.extend(book, classes=["a"])
    with pytest.raises(ValueError, match="names no labels"):
        cb.extend(book, classes=2)


def test_says_why_it_cannot():
    with pytest.raises(ValueError, match="the minimum is 3"):
        cb.extend(cb.hadamard(4, 2), classes=1)
    with pytest.raises(ValueError, match="only 3 different columns"):
        cb.extend(cb.exhaustive(3), columns=1)
    with pytest.raises(ValueError, match="columns 0 and 1 are equal"):
        cb.extend([[1, 1], [1, 1], [0, 0], [0, 0]], columns=2)


def test_new_columns_separate_classes_that_shared_a_codeword():
    assert naive.is_trainable(cb.extend([[1], [1], [0], [0]], columns=2))


def test_a_sparse_code_opposes_two_new_classes_and_stays_sparse():
    book = cb.design(10, 50, density=0.5, effort=0.02)
    grown = cb.extend(book, classes=2, effort=0.02)
    assert np.array_equal(grown.matrix[:10], book.matrix)
    assert 2 * naive.row_distance(grown.matrix, "ternary") >= cb.row_distance(book)
    assert np.count_nonzero(grown.matrix, axis=0).max() <= 7


@pytest.mark.parametrize("added", [1, 2, 3, 8])
@pytest.mark.parametrize("columns", [0, 3])
@pytest.mark.parametrize("k", [5, 12])
def test_even_the_sparsest_code_takes_new_classes_without_a_search(k, columns, added):
    book = cb.one_vs_one(k)
    grown = cb.extend(book, classes=added, columns=columns, effort=0)
    assert np.array_equal(grown.matrix[:k, : book.length], book.matrix)
    assert naive.is_trainable(grown)
    assert naive.row_distance(grown.matrix, "ternary") <= grown.provenance["upper_bound"]
    assert np.count_nonzero(grown.matrix, axis=0).max() <= 3 + added // 2


@pytest.mark.parametrize("alphabet", [2, 4, 6])
def test_symbols_that_count_from_one_stay_so(alphabet):
    from_zero = cb.design(20, 8, alphabet=alphabet, effort=0).matrix.clip(0)
    grown, twin = (cb.extend(from_zero + n, classes=9, columns=2, effort=0.02) for n in (1, 0))
    assert set(grown.matrix.ravel().tolist()) == set(range(1, alphabet + 1))
    assert np.array_equal(grown.matrix, twin.matrix.clip(0) + 1)
