"""Large codes are measured without visiting every pair. Here small ones are made to take the same
paths, and are compared with a visit to every pair."""

import naive
import numpy as np
import pytest
from hypothesis import given, strategies as st

import codebooks as cb
from codebooks._distance import groups, low_rank, pairs
from codebooks._distance.packed import Packed

seeds = st.integers(0, 2**32)


def low_rank_matrix(rng, n_rows, rank, length, planes=1):
    """Draw rows, with repeats, from a coset of a linear code."""
    sums = rng.integers(2, size=(n_rows, rank)) @ rng.integers(2, size=(rank, length * planes))
    bits = (sums + rng.integers(2, size=length * planes)) % 2
    return bits.reshape(n_rows, length, planes) @ 2 ** np.arange(planes)


def assert_matches_every_pair(found, matrix):
    distances = naive.row_distances(matrix)
    least = min(distances.values())
    assert found.minimum == least
    assert {d: n for d, n in enumerate(found.histogram) if n} == naive.histogram(matrix)
    assert list(found.pairs_at(least)) == [pair for pair, d in distances.items() if d == least]


@given(seeds, st.integers(0, 13), st.sampled_from([1, 9, 64, 65, 200]), st.integers(1, 3))
def test_the_transform_matches_every_pair(seed, rank, length, planes):
    matrix = low_rank_matrix(np.random.default_rng(seed), 40, rank, length, planes)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(low_rank, "_WORDS_PER_DIFFERENCE", 1)
        # Words of zeros change no distance, and make the pairs look costly.
        words = Packed.of(matrix, "q-ary", planes).words
        padded = np.concatenate([words, np.zeros((planes, 16, 40), np.uint64)], axis=1)
        assert_matches_every_pair(low_rank.scan_low_rank(padded, length), matrix)


def test_a_rank_that_only_a_few_rows_raise_is_noticed():
    rng = np.random.default_rng(0)
    matrix = low_rank_matrix(rng, 8192, 10, 64)
    matrix[1:32] = rng.integers(2, size=(31, 64))
    assert low_rank.scan_low_rank(Packed.of(matrix, "binary").words, 64) is None


@pytest.fixture
def free_groups(monkeypatch):
    for cost in ("_SORTING_ENTRY", "_PROBING_ENTRY", "_FINDING_GROUP", "_MEETING_ROW"):
        monkeypatch.setattr(groups, cost, 0)
    monkeypatch.setattr(groups, "_VISITING_PAIR", 1)
    monkeypatch.setattr(groups, "_PROBES_PER_TASK", 50)


@pytest.mark.parametrize("alphabet", [12, 60, 2**15])
@pytest.mark.parametrize("length", [1, 2, 5])
@pytest.mark.parametrize("copied", [0, 3, 5])
def test_groups_match_every_pair(free_groups, alphabet, length, copied):
    rng = np.random.default_rng(alphabet + length)
    matrix, words = (rng.integers(alphabet, size=(n, length), dtype=np.int16) for n in (60, 30))
    matrix[[9, 41], :copied], words[0, :copied] = matrix[20, :copied], matrix[20, :copied]
    assert_matches_every_pair(groups.scan_groups(matrix, 15, 2, None, ""), matrix)
    table = (words[:, None] != matrix).sum(axis=2)
    rows, distances = groups.nearest_in_groups(matrix, words, 15)
    assert np.array_equal(rows, table.argmin(axis=1))
    assert np.array_equal(distances, table.min(axis=1))


def test_groups_give_up_where_rows_agree_too_often(free_groups):
    matrix = np.full((60, 9), 3000, dtype=np.int16)
    assert groups.scan_groups(matrix, 12, 1, None, "") is None


def shuffled_design():
    rng = np.random.default_rng(0)
    return rng.permutation(cb.design(9000, 128).matrix) * rng.choice([-1, 1], 128)


def wide_code():
    return np.random.default_rng(0).integers(256, size=(6000, 6))


@pytest.mark.parametrize("make", [shuffled_design, wide_code])
def test_an_audit_by_shortcut_equals_the_audit_of_all_pairs(make, monkeypatch):
    book = cb.Codebook(make())
    assert not isinstance(pairs.scan(Packed.of(book.matrix, book.kind)), pairs._FullScan)
    words = np.roll(book.matrix[:2000], 1, axis=0), book.matrix[:2000]
    words = np.where(np.arange(book.length) % 2, *words)
    report, nearest = cb.audit(book), cb.nearest_codeword(book, words)
    monkeypatch.setattr(pairs, "_SHORTCUT_WORDS", np.inf)
    assert report == cb.audit(book)
    assert np.array_equal(nearest, cb.nearest_codeword(book, words))
