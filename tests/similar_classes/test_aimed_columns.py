"""`extend` with a similarity."""

from itertools import product

import naive
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import codebooks as cb

PAIRS = [(0, 7), (3, 4), (7, 12), (15, 19)]


def confusions():
    counts = 50 * np.eye(20)
    counts[*zip(*PAIRS, strict=True)] = [30, 9, 4, 1]
    return counts


def gains(old, new):
    assert np.array_equal(new.matrix[:, : old.length], old.matrix)
    assert new.kind == old.kind
    assert naive.is_trainable(new)
    assert naive.row_distance(new.matrix, new.kind) == new.provenance["row_distance"]
    return naive.row_distances(new.matrix[:, old.length :], new.kind)


@pytest.mark.parametrize("options", [{}, {"alphabet": 3}, {"balanced": True}])
def test_every_new_column_separates_every_confused_pair(options):
    old = cb.design(20, 10, effort=0, **options)
    new = cb.extend(old, columns=8, similarity=confusions())
    assert [gains(old, new)[pair] for pair in PAIRS] == [8] * 4
    # Only 0 and 12, which are both opposed to 7, must stay as near as they were.
    nearest = naive.row_distance(old.matrix, old.kind)
    assert {p for p, d in naive.row_distances(new.matrix, new.kind).items() if d == nearest} <= {
        (0, 12)
    }
    if "balanced" in options:
        assert not new.matrix.sum(axis=0).any()


@pytest.mark.parametrize("seed", range(3))
def test_one_column_is_a_maximum_cut(seed):
    counts = np.random.default_rng(seed).poisson(0.6, (10, 10)) * 10

    def cut(column):
        return counts[np.not_equal.outer(column, column)].sum()

    new = cb.extend(cb.one_vs_all(10), columns=1, similarity=counts)
    assert cut(new.matrix[:, -1]) == max(map(cut, product((0, 1), repeat=10)))


def test_pairs_that_exclude_each_other_take_turns():
    triangle = np.zeros((12, 12))
    triangle[[0, 0, 1], [1, 2, 2]] = 5
    old = cb.hadamard(12)
    gained = gains(old, cb.extend(old, columns=6, similarity=triangle))
    assert gained[0, 1] == gained[0, 2] == gained[1, 2] == 4


def test_ternary_columns_are_small_and_serve_the_worst_pair_most():
    old = cb.design(20, 30, density=0.5, effort=0)
    new = cb.extend(old, columns=8, similarity=confusions())
    gained = gains(old, new)
    assert gained[0, 7] > gained[3, 4] > 0
    assert np.count_nonzero(new.matrix[:, 30:], axis=0).max() <= 4


def test_classes_with_one_codeword_come_first():
    old = cb.Codebook(cb.hadamard(8).matrix[[0, 0, *range(1, 8)]])
    counts = np.zeros((9, 9))
    counts[[0, 1], 2] = 100
    assert gains(old, cb.extend(old, columns=1, similarity=counts))[0, 1] == 1


@settings(max_examples=40)
@given(seed=st.integers(0, 2**32))
def test_any_similarity_gives_a_trainable_codebook(seed):
    rng = np.random.default_rng(seed)
    k = int(rng.integers(5, 14))
    options = [{}, {"alphabet": 4}, {"alphabet": 20}, {"density": 0.8}][rng.integers(4)]
    old, columns = cb.design(k, 8, effort=0.01, **options), int(rng.integers(1, 8))
    similarity = rng.poisson(rng.choice([0, 0.1, 5]), (k, k)) * rng.choice([1, -1, 1e300])
    new = cb.extend(old, columns=columns, similarity=similarity, effort=0.2)
    assert new.length == 8 + columns
    assert max(gains(old, new).values()) > 0


def test_a_data_frame_is_matched_by_label():
    labels = list("abcdefghijklmnopqrst")
    old, frame = cb.hadamard(labels), pd.DataFrame(confusions(), labels, labels)
    new = cb.extend(old, columns=2, similarity=frame.iloc[::-1, ::-1])
    assert new == cb.extend(old, columns=2, similarity=confusions())
    assert new.classes == old.classes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"similarity": np.eye(3)}, "pass columns=1 or more"),
        ({"similarity": np.eye(4), "columns": 1, "classes": 1}, "a call of their own"),
        ({"similarity": np.eye(4), "columns": 1}, r"shape \(3, 3\)"),
        ({"similarity": np.eye(3), "columns": 2}, "only 3 different columns"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ValueError, match=message):
        cb.extend([[1, 1], [1, -1], [-1, 1]], **options)


def test_columns_that_there_is_no_time_to_aim_are_drawn():
    old = cb.hadamard(20)
    new = cb.extend(old, columns=3, similarity=confusions(), time_limit=0)
    assert new.provenance["time_limit_fired"]
    assert max(gains(old, new).values()) > 0
