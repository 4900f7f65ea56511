"""Prescribe a symmetry of the classes, and let the solver choose whole orbits of columns.

One constraint then serves each orbit of pairs of classes. Such a model leaves out most codebooks,
so its refusals prove nothing, and nothing here touches the run's bound.
"""

from dataclasses import dataclass

import numpy as np
from ortools.sat.python import cp_model

from codebooks._bounds.johnson import mean_overlap
from codebooks._bounds.rows import plotkin
from codebooks._generators.assembly.fresh_columns import draw_column, make_trainable
from codebooks._types import Array
from codebooks.search._engines.cpsat.solver import SOLVED, solve
from codebooks.search._engines.cpsat.symmetries import Layout, Symmetry, layouts
from codebooks.search._engines.starts import mend_columns
from codebooks.search._run import Run

_ORBITS_OF_A_SIZE = 200
_MOST_TERMS = 30_000

_STAGE = "CP-SAT, choosing orbits of columns"
_SECONDS_PER_MODEL = 0.06


@dataclass(frozen=True)
class Pool:
    """Different orbits of columns, and what each adds to a codebook."""

    leaders: Array  # (rows, count): a column of each orbit
    sizes: Array
    separations: Array  # (kinds of pair, count)
    weights: Array  # (kinds of row, count)

    @classmethod
    def of(
        cls, symmetry: Symmetry, length: int, weight: int | None, rng: np.random.Generator
    ) -> "Pool":
        """Keep the orbits that separate all pairs of rows most nearly alike."""
        moves, (first, second) = symmetry.moves, symmetry.pairs
        leaders, repeats = _different_orbits(symmetry, weight is not None, rng)
        separations = np.zeros((len(first), len(repeats)), dtype=np.int16)
        for move in moves:
            separations += leaders[move[first]] != leaders[move[second]]
        share = weight / length if weight else 0.5
        ideal = 2 * share * (1 - share) * len(leaders) / (len(leaders) - 1)
        order = ((separations / len(moves) - ideal) ** 2).sum(axis=0).argsort(kind="stable")
        sizes, most = len(moves) // repeats, min(_ORBITS_OF_A_SIZE, _MOST_TERMS // len(first))
        # Short orbits are the less even, but they alone fill odd lengths: each size has a quota.
        by_size = [order[sizes[order] == size][: most + 2 * length // size] for size in set(sizes)]
        kept = np.sort(np.concatenate([order[:0], *by_size]))
        leaders, repeats = leaders[:, kept], repeats[kept]
        weights = [leaders[moves[:, row]].sum(axis=0) for row in symmetry.anchors]
        return cls(
            leaders,
            sizes[kept],
            np.unique(separations[:, kept] // repeats, axis=0),
            np.array(weights) // repeats,
        )


def _different_orbits(
    symmetry: Symmetry, is_signed: bool, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return a column of each orbit, and how many of the moves leave its problem as it is."""
    columns = symmetry.columns
    # A column's hash is a sum of random integers, which its complement only negates.
    marks = rng.integers(2**40, size=len(columns)).astype(float)
    hashes = marks[symmetry.moves] @ (2.0 * columns - 1)
    is_usable = columns.any(axis=0) & ~columns.all(axis=0)
    if is_signed:  # the rows of an orbit that drops a column's complement would differ in weight
        is_usable &= (hashes != -hashes[0]).all(axis=0)
    usable, problems = np.flatnonzero(is_usable), np.abs(hashes)
    kept = usable[np.unique(problems.max(axis=0)[usable], return_index=True)[1]]
    return np.ascontiguousarray(columns[:, kept]), (problems == problems[0]).sum(axis=0)[kept]


def search_orbits(run: Run, seconds: float, goal: int | None = None) -> None:
    """Try one symmetry after another, the most promising first, and offer the run each gain."""
    weight, rng = run.light_weight or None, run.budget.rng
    kinds = layouts(run.space.n_classes, run.length, weight)
    streams = [kind.symmetries(rng) for kind in kinds]
    hopes = np.array([_hope(kind, run) for kind in kinds]).clip(max=goal or run.bound.value)
    difficulties = np.array([kind.difficulty for kind in kinds])
    turns, spent = np.zeros(len(kinds)), 0.0
    while spent < seconds and (gains := (hopes - run.row_distance).clip(0)).any():
        if not run.report(_STAGE, spent / seconds):
            return
        chosen = int(np.argmax(gains / (1 + turns) / difficulties))
        turns[chosen] += 1
        symmetry = next(streams[chosen])
        pool = Pool.of(symmetry, run.length, weight, rng)
        if len(pool.sizes):
            model, is_used = _model(pool, run, int(hopes[chosen]))
            limit = min(seconds - spent, _SECONDS_PER_MODEL * turns[chosen] ** 0.5)
            solver, status = solve(model, run, limit, _STAGE, spent / seconds, is_quick=True)
            spent += solver.deterministic_time
            if status in SOLVED:
                leaders = pool.leaders[:, [solver.boolean_value(x) for x in is_used]]
                entries = _fitted(_developed(leaders, symmetry.moves), run)
                run.offer(run.measure(entries, (f"{_STAGE}, with {symmetry.name}",)))
        spent += _preparation_seconds(symmetry, pool)


def _hope(kind: Layout, run: Run) -> int:
    """Return the most that whole orbits are likely to give, once they are cut to the length."""
    n, weight = run.length, run.light_weight
    if weight:
        fitting = [length for length in kind.filled_lengths if weight < length <= n]
        return max((mean_overlap(kind.n_rows, length, weight) for length in fitting), default=0)
    return max(plotkin(kind.n_rows, length) - max(0, length - n) for length in kind.filled_lengths)


def _preparation_seconds(symmetry: Symmetry, pool: Pool) -> float:
    """Count the work that goes before a solve, in the solver's own unit."""
    n_rows, n_columns = symmetry.columns.shape
    sifting = n_columns * (len(symmetry.moves) * symmetry.pairs.shape[1] + 30 * n_rows)
    return float(0.004 + 2e-9 * sifting + 3e-5 * n_rows + 1e-6 * pool.separations.size)


def _model(pool: Pool, run: Run, most: int) -> tuple[cp_model.CpModel, list[cp_model.IntVar]]:
    """Each column too many will be cut, so it must be paid for with one more of distance."""
    model, weight = cp_model.CpModel(), run.light_weight
    is_used = [model.new_bool_var(f"orbit {number}") for number in range(len(pool.sizes))]
    distance = model.new_int_var(run.row_distance + 1, most, "distance")
    surplus = model.new_int_var(0, 0 if weight else int(pool.sizes.max()) // 2, "surplus")

    def total(amounts: Array) -> cp_model.LinearExpr:
        return cp_model.LinearExpr.weighted_sum(is_used, amounts.tolist())

    model.add(total(pool.sizes) <= run.length + surplus)
    for separations in pool.separations:
        model.add(total(separations) >= distance + surplus)
    for weights in pool.weights if weight else ():
        model.add(total(weights) == weight)

    model.maximize(distance)
    return model, is_used


def _developed(leaders: Array, moves: Array) -> Array:
    """Return every column of these orbits once, as signs."""
    columns = leaders.T[:, moves].reshape(-1, len(leaders))
    firsts = np.unique(columns ^ columns[:, :1], axis=0, return_index=True)[1]
    return np.asarray(2 * columns[firsts].T.astype(np.int8) - 1)


def _fitted(signs: Array, run: Run) -> Array:
    """Choose a row for each class, and cut or pad the columns to the length."""
    space, rng = run.space, run.budget.rng
    signs = rng.permutation(signs)[: space.n_classes, rng.permutation(signs.shape[1])[: run.length]]
    missing = run.length - signs.shape[1]
    if space.weight:
        entries = np.pad(signs, ((0, 0), (0, missing)), constant_values=-1)
        mend_columns(entries, rng)
        return entries if space.weight == run.light_weight else -entries
    # A parity column raises an odd distance by one.
    padding = [
        signs.prod(axis=1, dtype=np.int8),
        *(draw_column(space, rng) for _ in range(missing)),
    ]
    entries = np.column_stack([signs, *padding[:missing]])
    make_trainable(entries, space, rng)
    return entries
