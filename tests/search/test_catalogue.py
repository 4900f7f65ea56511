import csv

import naive
import numpy as np
import pytest

import codebooks as cb
from codebooks._distance.transform import span
from codebooks._generators.algebra import linear
from codebooks.search._catalogue import store
from codebooks.search._constructions.binary import planned_distance

ENTRIES = [entry for alphabet in store.ALPHABETS for entry in store.shipped(alphabet)]


def least_weight(code):
    """Meet every sum of the upper rows with every sum of the lower ones."""
    if code.alphabet == 2:
        words = np.packbits(np.pad(code.basis, ((0, 0), (0, -code.length % 64))), axis=1)
        return np.bitwise_count(span(words.copy().view(np.uint64)))[1:].sum(axis=1).min()
    half = code.dimension // 2
    upper, lower = (
        type(code).spanned(rows, 0, code.alphabet, code.scalars).words()
        for rows in (code.basis[:half], code.basis[half:])
    )
    weights = np.zeros((len(upper), len(lower)), dtype=np.uint8)
    for column, other in zip(upper.T, lower.T.copy(), strict=True):
        weights += column[:, None] != other
    return weights.ravel()[1:].min()


@pytest.mark.parametrize("alphabet", store.ALPHABETS)
def test_every_linear_or_additive_entry_has_its_distance_and_distinct_columns(alphabet):
    entries = [entry for entry in store.shipped(alphabet) if entry.kind != "nonlinear"]
    assert max(entry.size for entry in entries) >= store.MAX_CLASSES
    for entry in entries:
        code = entry.code()
        assert (code.size, code.length) == (entry.size, entry.length)
        assert least_weight(code) == entry.distance
        if alphabet == 2:
            padded = np.pad(code.basis, ((0, 0), (0, 1)))
            assert len(set(map(bytes, padded.T))) == entry.length + 1
        elif entry.kind == "linear":
            assert linear.is_projective(code.basis, alphabet)
        else:
            assert cb.column_distance(code.words()) > 0


def test_every_nonlinear_entry_has_its_size_and_distance():
    entries = [entry for entry in ENTRIES if entry.kind == "nonlinear"]
    assert {entry.alphabet for entry in entries} >= {2, 3, 4, 5}
    for entry in entries:
        words = entry.code().words()
        assert words.shape == (entry.size, entry.length)
        measure = naive.row_distance if entry.size <= 400 else cb.row_distance
        assert measure(words) >= entry.distance
        assert not entry.rows or cb.column_distance(words) > 0


def test_is_under_two_megabytes():
    assert 0 < sum(path.stat().st_size for path in store.FOLDER.iterdir()) < 2_000_000


def test_no_entry_passes_a_published_upper_bound(records):
    upper = {}
    for name in ("linear.csv", "linear_qary.csv"):
        with (records / name).open() as lines:
            for row in csv.DictReader(lines):
                shape = row.get("alphabet", 2), row["length"], row["dimension"]
                upper[tuple(map(int, shape))] = int(row["upper"])
    found = {(e.alphabet, e.length, e.kernel): e.distance for e in ENTRIES if e.kind == "linear"}
    listed = found.keys() & upper.keys()
    assert len(listed) > 700
    assert all(found[shape] <= upper[shape] for shape in listed)


@pytest.mark.parametrize("size", [(2560, 17), (20_480, 20), (36_864, 21)])
def test_doubled_codes_pass_the_linear_ones(size):
    assert cb.row_distance(cb.design(*size, effort=0)) == 4


def test_designs_deliver_what_was_planned():
    rng = np.random.default_rng(0)
    for _ in range(60):
        n_classes, length = int(2 ** rng.uniform(5, 13)), int(rng.integers(14, 257))
        book = cb.design(n_classes, length, effort=0.05)
        assert cb.row_distance(book) >= planned_distance(n_classes, length), book.provenance
