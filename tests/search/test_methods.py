import dataclasses
from itertools import combinations, islice, product

import naive
import numpy as np
import pytest

import codebooks as cb
from codebooks._codebook.space import Space
from codebooks.search._engines.cpsat import all_columns, orbits
from codebooks.search._engines.cpsat.orbits import Pool
from codebooks.search._engines.cpsat.symmetries import layouts
from codebooks.search._engines.starts import random_start
from codebooks.search._engines.walks import symbols
from codebooks.search._request import Request
from codebooks.search._run import Budget, Run

METHODS = [cb.search.tabu, cb.search.hill_climb, cb.search.cpsat]


@pytest.mark.parametrize(
    ("method", "size", "distance"),
    [
        (cb.search.tabu, (10, 15), 8),
        (cb.search.tabu, (26, 15), 7),
        (cb.search.hill_climb, (10, 15), 8),
        (cb.search.cpsat, (8, 20), 11),
        (cb.search.cpsat, (12, 16), 8),
        (cb.search.cpsat, (14, 26), 14),
        (cb.search.cpsat, (20, 19), 10),
        (cb.search.cpsat, (26, 31), 16),
    ],
)
def test_reaches_the_optimum_from_no_start(method, size, distance):
    result = method(*size)
    assert naive.row_distance(result.codebook.matrix) == result.upper_bound == distance
    assert (result.is_optimal, result.stop_reason) == (True, "optimal")
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.is_optimal = False


@pytest.mark.parametrize("method", METHODS)
def test_is_repeatable_and_never_loses_its_start(method):
    start = cb.Codebook(cb.bch(20, 26), list("abcdefghijklmnopqrst"))
    first, second = (method(20, 26, start=start, effort=0.03, seed=5, n_jobs=n) for n in (1, 2))
    assert first.codebook == second.codebook
    assert first.codebook.classes == start.classes
    assert cb.row_distance(first.codebook) >= cb.row_distance(start)


@pytest.mark.parametrize("method", METHODS)
def test_says_why_it_stopped(method):
    assert method(70, 60, effort=0.005).stop_reason == "budget"
    late = method(70, 60, effort=1e6, time_limit=0.05)
    assert (late.stop_reason, late.codebook.provenance["time_limit_fired"]) == ("time_limit", True)


@pytest.mark.parametrize("method", METHODS)
def test_ctrl_c_keeps_the_best_so_far(method):
    seen = []

    def interrupt(update):
        seen.append(update)
        if len(seen) == 12:
            raise KeyboardInterrupt

    with pytest.raises(cb.Interrupted) as caught:
        method(70, 50, effort=1e6, progress=interrupt)
    assert naive.is_trainable(caught.value.codebook)
    assert naive.row_distance(caught.value.codebook.matrix) == seen[-1].row_distance


@pytest.mark.parametrize("method", METHODS)
def test_mends_an_untrainable_start_and_refuses_a_wrong_one(method):
    assert naive.is_trainable(method(6, 9, start=np.ones((6, 9)), effort=0.01).codebook)
    with pytest.raises(ValueError, match=r"shape \(6, 9\), not \(6, 6\)"):
        method(6, 9, start=np.eye(6))
    with pytest.raises(ValueError, match="use design"):
        method(5000, 40)


@pytest.mark.parametrize("length", range(3, 16))
def test_cpsat_proves_the_brute_force_optimum_without_our_bound(length):
    columns = [(1, *rest) for rest in product((0, 1), repeat=4)][:-1]
    separated = np.array([[a != b for a, b in combinations(column, 2)] for column in columns])
    optimum = (
        separated[np.array(list(combinations(range(15), length)))].sum(axis=1).min(axis=1).max()
    )
    run = Run(Request(Space(5), length), Budget.checked(1, None, 0, 1, None))
    run.bound = cb.Bound(length, "trivial")
    all_columns.select_columns(run, 5)
    assert (run.row_distance, run.bound) == (optimum, cb.Bound(optimum, "CP-SAT"))


def test_design_meets_the_bound_where_constructions_repeat_columns():
    assert naive.row_distance(cb.design(12, 300).matrix) == cb.upper_bound(12, 300).value


def test_a_model_with_symmetry_never_lowers_the_bound(monkeypatch):
    statuses, solve = [], orbits.solve

    def recorded(*arguments, **options):
        solver, status = solve(*arguments, **options)
        statuses.append(status.name)
        return solver, status

    monkeypatch.setattr(orbits, "solve", recorded)
    # Julin's code has distance 4 here, and none of the symmetries that are tried.
    result = cb.search.cpsat(140, 12, effort=0.1)
    assert "INFEASIBLE" in statuses
    assert (result.upper_bound, result.is_optimal) == (4, False)


@pytest.mark.parametrize("layout", layouts(12, 21, None)[::3], ids=str)
def test_the_pool_says_what_each_orbit_adds(layout):
    rng = np.random.default_rng(0)
    for symmetry in islice(layout.symmetries(rng), 2):
        pool = Pool.of(symmetry, 21, None, rng)
        for index in rng.choice(len(pool.sizes), 5):
            signs = orbits._developed(pool.leaders[:, [index]], symmetry.moves)
            assert signs.shape[1] == pool.sizes[index]
            assert set(naive.row_distances(signs).values()) == set(pool.separations[:, index])


@pytest.mark.parametrize("space", [Space(14), Space(14, support=7), Space(14, alphabet=4)])
def test_incremental_tables_equal_fresh_ones(space):
    rng = np.random.default_rng(0)
    lane = symbols.SymbolWalk(random_start(space, 17, rng), space, rng, (0, 0))
    lane.aim(space.row_bound(17).value + 1, 8)
    lane.advance(0)
    lane.advance(1_000_000)
    moved = {name: getattr(lane.state, name).copy() for name in ("cost", "hashes", "column_faults")}
    assert lane.state.counters[0] > 50
    distances = naive.row_distances(lane.entries, space.kind)
    assert all(lane.state.rows[pair] == distance for pair, distance in distances.items())
    for name in (*moved, "row_faults"):
        getattr(lane.state, name).fill(0)
    symbols.kernels.load(lane.state, lane._rules, 0, 14 + 17)
    for name, table in moved.items():
        assert np.array_equal(getattr(lane.state, name), table), name
