"""The search for divisible binary codes, and the use of those that repeat columns."""

import itertools

import naive
import numpy as np
import pytest

import codebooks as cb
from codebooks._generators.algebra.code import Code
from codebooks._runtime.jit import random_state
from codebooks.search._catalogue import store
from codebooks.search._constructions.near_repeats import separate
from hunt import files
from hunt.__main__ import search
from hunt.binary import (
    exchanges,
    flats,
    tails,
    tower_search,
)
from hunt.binary.tower_search import Tower
from hunt.distances import repeats
from hunt.groups import bit_matrices
from hunt.groups.solvable import random_tower
from hunt.linear import rules
from hunt.origins import Found, made
from hunt.replay import replays
from hunt.rounds import merge


def weights_of(code):
    return code.words()[1:].sum(axis=1)


@pytest.mark.parametrize("seed", range(6))
def test_each_floor_of_a_tower_normalises_those_below(seed):
    generators = random_tower(8, 48, np.random.default_rng(seed))
    matrices = generators[:, :, None] >> np.arange(8) & 1
    group = {(identity := np.eye(8, dtype=np.int64)).tobytes(): identity}
    for floor, matrix in enumerate(matrices):
        left = {(matrix @ element % 2).tobytes() for element in group.values()}
        right = {(element @ matrix % 2).tobytes() for element in group.values()}
        assert floor == 1 or left == right  # the second may be a shear
        waiting = list(group.values())
        while waiting:
            for product in waiting.pop() @ matrices[: floor + 1] % 2:
                if group.setdefault(product.tobytes(), product) is product:
                    waiting.append(product)
    assert len(bit_matrices.generated(generators)[0]) == len(group)


@pytest.mark.parametrize("divisor", [2, 4])
def test_exchanges_find_the_best_divisible_choice_that_brute_force_does(divisor):
    rng = np.random.default_rng(divisor)
    lengths = np.sort(np.append(0, rng.integers(1, 5, size=14)))
    weights = (4 * rng.integers(6, size=(15, 2 * exchanges.BLOCK))).astype(np.uint8)
    weights[:, :2] += rng.integers(4, size=(15, 2), dtype=np.uint8)
    weights[0], goals = 0, np.full(weights.shape[1], 64, dtype=np.int16)

    def deficit(items):
        totals = weights[list(items)].sum(axis=0, dtype=int)
        is_allowed = lengths[list(items)].sum() == 14 and not (totals % divisor).any()
        return np.maximum(0, goals - totals).sum() if is_allowed else np.inf

    choices = (
        items for size in range(4, 12) for items in itertools.combinations(range(1, 15), size)
    )
    keys = exchanges.keys_of(weights, lengths, divisor, rng)
    table = exchanges.bundles_of(keys, 1000)
    items, claimed, _ = exchanges.exchange(
        weights, goals, keys, table, 14, 10**8, random_state(rng)
    )
    assert len(set(items)) == len(items)
    assert claimed == deficit(items) == min(map(deficit, choices))


@pytest.mark.parametrize(
    ("dimension", "length", "distance"), [(8, 24, 8), (8, 51, 24), (9, 56, 24)]
)
def test_towers_reach_optimal_codes_of_the_tables(dimension, length, distance):
    towers = (Tower(dimension, (group,)) for group in range(400))
    outcomes = ((tower, tower.search(length, distance, 4, 0)) for tower in towers)
    code = next(tower.code(outcome.items) for tower, outcome in outcomes if not outcome.deficit)
    assert (code.length, code.dimension) == (length, dimension)
    assert weights_of(code).min() == code.distance == distance


def test_varying_known_groups_meets_more_kinds_than_fresh_draws_do():
    fresh = {Tower(8, (seed,)).fingerprint for seed in range(1500)}
    rng, known = np.random.default_rng(0), {}
    for seed in range(1500):
        parent = list(known.values())[rng.integers(len(known))] if seed >= 100 else ()
        known.setdefault(Tower(8, (*parent, seed)).fingerprint, (*parent, seed))
    assert len(known) > len(fresh)


def test_a_varied_group_gives_the_same_code_when_it_is_drawn_again():
    lineages = ([group, 1, 2] for group in range(400))
    lineage = next(
        each for each in lineages if not Tower(8, tuple(each)).search(24, 8, 4, 0).deficit
    )
    found = made(tower_search.tower_search, 8, lineage, 24, 8, 4, 0)
    tower_search.tower.cache_clear()
    tower_search._generators.cache_clear()
    assert weights_of(found.code).min() == 8
    assert replays(found.entry())


def test_the_greedy_tails_are_as_short_as_the_tables_allow():
    assert [code.length for code in tails.lexicodes(4)[:5]] == [4, 6, 7, 8, 10]
    assert [code.length for code in tails.lexicodes(8)[:5]] == [8, 12, 14, 15, 16]
    assert {weights_of(code).min() for code in tails.lexicodes(6)} == {6}


def test_deleting_flats_from_a_simplex_code_gives_the_codes_of_solomon_and_stiffler():
    codes = [found.code for found in flats.without_flats(made(rules.simplex, 2, 5))]
    assert [(c.length, weights_of(c).min()) for c in codes] == [(28, 14), (25, 12), (24, 12)]
    assert not list(flats.without_flats(made(rules.reed_muller, 1, 4)))


def test_a_code_that_repeats_columns_is_kept_apart_until_another_is_as_good(tmp_path):
    simplex = rules.simplex(2, 4).basis
    doubled = Found(Code.spanned(np.hstack([simplex, simplex[:, :3]]), 8), ["simplex", 2, 4])
    assert (
        merge(tmp_path, 2, [doubled.entry()]) == store.read(tmp_path, store.REPEATED_COLUMNS) != []
    )
    assert store.read(tmp_path, 2) == []
    merge(tmp_path, 2, [made(rules.simplex, 2, 4).entry()])
    assert store.read(tmp_path, store.REPEATED_COLUMNS) == []


def test_a_rebuild_with_towers_closes_a_gap_with_a_code_that_replays(tmp_path):
    files.write(tmp_path, 2, [made(rules.single_check, 2, 8).entry()])
    (aims := tmp_path / "aims.csv").write_text("length,dimension,lower\n24,8,8\n")
    search(
        ["towers"],
        folder=tmp_path,
        rounds=1,
        dimension=[8],
        aims=aims,
        tasks_per_round=1,
        jobs=1,
        effort=0.02,
    )
    found = [e for e in store.read(tmp_path, 2) if e.kernel == 8 and e.distance == 8]
    assert found[0].length <= 24
    assert found[0].method.startswith("tower search")
    assert replays(found[0])


@pytest.mark.parametrize("entry", store.shipped(store.REPEATED_COLUMNS), ids=lambda e: e.length)
def test_every_entry_with_repeated_columns_has_its_distance_and_serves_most_of_its_words(entry):
    code = entry.code()
    assert weights_of(code).min() == entry.distance
    assert 0 < repeats(code) <= store.MOST_REPEATS
    if entry.size <= 2048:
        for punctured in (0, 1):
            length = entry.length - punctured
            signs = cb.design(entry.size * 3 // 4, length, effort=0).matrix
            products = signs.astype(np.float32) @ signs.T
            assert (length - np.triu(products, 1).max()) / 2 >= entry.distance - punctured
            assert len(np.unique(signs * signs[0], axis=1).T) == length


@pytest.mark.parametrize("repeats", [1, 2, 3])
def test_one_moved_word_separates_all_the_repeated_columns(repeats):
    words = rules.constacyclic(2, 31, 1, [1, 2], 0).words()
    words = np.hstack([words, words[:, :repeats]])
    pairs = np.array([(column, 31 + column) for column in range(repeats)])
    kept = separate(words, 12, pairs)
    assert naive.row_distance(kept) >= 12
    assert (kept[0, pairs[:, 0]] != kept[0, pairs[:, 1]]).all()
    assert len(kept) > 0.8 * len(words)
