"""The searches and constructions that serve the row and the column distance together."""

from itertools import combinations

import naive
import numpy as np
import pytest

import codebooks as cb
from codebooks._generators.assembly.arrange import Arrangement
from codebooks._generators.families import unbiased
from codebooks.search._engines.walks.groups import Symmetry, draw_symmetry
from codebooks.search._engines.walks.signs import SignWalk


def distances(matrix):
    signs = np.asarray(matrix, dtype=np.float32)
    (k, n), rows, columns = signs.shape, signs @ signs.T, signs.T @ signs
    np.fill_diagonal(rows, -n)
    return (n - rows.max()) // 2, (k - np.abs(np.triu(columns, 1)).max()) // 2


def symmetries(count, rng):
    while count:
        k, n = rng.integers(10, 50, size=2).tolist()
        if (symmetry := draw_symmetry(k, n, count, rng)) and symmetry.is_possible:
            count -= 1
            yield symmetry, (k, n)


def whole(walk):
    k, n = walk.symmetry.shape
    return walk.tables.entries[:k, :n].astype(int)


def test_a_walk_keeps_its_symmetry_and_its_tables_true():
    rng, groups = np.random.default_rng(0), set()
    for symmetry, shape in symmetries(300, rng):
        walk = SignWalk(symmetry, shape, 2, rng)
        before = whole(walk)
        walk.aim(shape[1], shape[0])
        walk.advance(100_000)
        signs, k = whole(walk), symmetry.shape[0]
        assert not np.array_equal(signs, before)
        for images in symmetry.images:
            rows, columns = images[:k] // 2, images[k:-1] // 2 - k
            assert np.array_equal(
                signs[np.ix_(rows, columns)], signs * (1 - 2 * (images[k:-1] % 2))
            )
        updated = walk.tables.misses[:2].copy()
        walk.aim(shape[1], shape[0])
        assert np.array_equal(updated, walk.tables.misses[:2])
        is_negacyclic = (symmetry.images % 2).any()
        groups.add((str(symmetry.group).strip("Z0123456789 "), is_negacyclic))
    assert len(groups) == 6


def test_a_finished_walk_meets_its_goals_once_spare_lines_are_dropped():
    rng, finished = np.random.default_rng(1), 0
    for symmetry, (k, n) in symmetries(120, rng):
        walk = SignWalk(symmetry, (k, n), k // 3, rng)
        walk.aim(n // 3, k // 4)
        walk.advance(200_000)
        if walk.is_done:
            finished += 1
            rows, columns = distances(walk.entries)
            assert walk.entries.shape == (k, n)
            assert rows >= n // 3
            assert columns >= k // 4
            assert np.abs(walk.entries.sum(axis=0)).max() <= k - 2 * (k // 3)
    assert finished > 40


def test_a_walk_without_symmetry_leaves_the_frozen_corner():
    rng = np.random.default_rng(0)
    start = cb.random_dense(14, 40).matrix
    walk = SignWalk(Symmetry.trivial(14, 40), (14, 40), 1, rng, start, (9, 30))
    walk.aim(40, 7)
    walk.advance(1_000_000)
    is_changed = walk.entries != start
    assert not is_changed[:9, :30].any()
    assert is_changed[9:, :30].any()
    assert is_changed[:9, 30:].any()


@pytest.mark.parametrize("takes_spare", [True, False])
def test_the_prices_of_exchanges_are_their_true_costs(takes_spare):
    rng, k = np.random.default_rng(0), 9
    pool = rng.choice(np.array([-1, 1], dtype=np.int8), (14, 8))
    words = Arrangement(pool, k, np.array([[0, 5, 14], [5, 8, 14]]), 4, rng)
    pairs, shift = tuple(np.array(list(combinations(range(8), 2))).T), 2 if takes_spare else 4

    def products(signs):
        return (signs[:k].T.astype(int) @ signs[:k])[pairs]

    now, rows = products(pool), np.arange(k)
    others = np.arange(k, 14) if takes_spare else rows
    changes = np.array([(now - shift) ** 4.0 - now**4, (now + shift) ** 4.0 - now**4])
    prices = words._prices(rows, others, slice(0, 5), pairs, changes, takes_spare)
    for row, (place, other) in ((r, o) for r in rows for o in enumerate(others) if r != o[1]):
        moved = pool.copy()
        moved[[row, other], :5] = pool[[other, row], :5]
        assert prices[row, place] == shift * (products(moved) ** 4 - now**4).sum()


@pytest.mark.parametrize(("order", "product"), [(16, 4), (64, 8), (256, 16)])
def test_the_hadamard_matrices_are_mutually_unbiased(order, product):
    for block in unbiased.blocks(order, 4 * order):
        code = block.build(np.random.default_rng(0))
        signs = 2 * code.words(np.arange(block.size)).astype(np.float32) - 1
        assert signs.shape == (block.size, block.length)
        assert distances(signs)[0] == block.distance
        rows = signs[:: block.size // order]
        assert set(np.abs(np.triu(rows.T @ rows, 1)).ravel()) == {0, product}


@pytest.mark.parametrize(
    ("size", "floor", "pair"),
    [
        ((16, 32), None, (16, 6)),
        ((64, 128), None, (64, 28)),
        ((16, 112), 6, (56, 6)),
        ((64, 256), 28, (128, 28)),
        ((63, 127), None, (64, 27)),
        ((62, 190), 26, (94, 26)),
    ],
)
def test_unbiased_matrices_and_their_cuts_serve_designs(size, floor, pair):
    options = {"column_distance": floor} if floor else {}
    rows, columns = distances(cb.design(*size, effort=0.1, **options).matrix)
    assert rows >= pair[0]
    assert columns >= pair[1]


@pytest.mark.parametrize(("size", "pair"), [((12, 36), (19, 4)), ((74, 20), (8, 36))])
def test_a_symmetry_gives_columns_that_no_construction_has(size, pair):
    book = cb.design(*size)
    assert distances(book.matrix) == pair
    assert min(naive.row_distances(book.matrix).values()) == pair[0]
    assert book.provenance["is_jointly_optimal"]
    assert "under the group" in book.provenance["steps"][0]
    assert np.array_equal(book.matrix, cb.design(*size, n_jobs=1).matrix)
