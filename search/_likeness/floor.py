"""Find the cheapest trainable codebook whose rows are at least a floor apart."""

import numpy as np

from codebooks._codebook.space import Space
from codebooks._distance.columns import transposed
from codebooks._distance.packed import SYMBOLS, pack
from codebooks._types import Array
from codebooks.search._likeness.floor_kernel import take_turns
from codebooks.search._likeness.hyperplanes import symbol_costs
from codebooks.search._likeness.points import neighbourhoods
from codebooks.search._likeness.symbols import as_entries, key_of, symbol_quotas, unseen_variant
from codebooks.search._run import MILLISECOND, Run

_STAGE = "moving codewords apart"
_WORK_PER_CALL = 20 * MILLISECOND
# For every 64 columns.
_MILLISECONDS, _MILLISECONDS_PER_CLASS = 300, 0.5
# The share of that work which is done at any effort, because it is part of the construction.
_LEAST_EFFORT = 0.5
# Giving up costs about this much too, so a time limit waits for it.
_GRACE = 60 * MILLISECOND
_FIRST_PENALTY, _LAST_PENALTY = 0.02, 50.0
_RISES, _MOST_SWEEPS, _MOST_RENEWALS = 30, 400, 12
# More classes than this first move apart from their neighbours, where most conflicts are.
_NEIGHBOURS, _NEIGHBOURLY_SWEEPS = 4096, 10
_DEAREST_SWEEP = 2**37


def is_affordable(space: Space, length: int) -> bool:
    """Say whether every pair of rows can be compared within about a minute."""
    return _sweep_work(space, length) <= _DEAREST_SWEEP


def _sweep_work(space: Space, length: int) -> int:
    planes = (space.alphabet - 1 + bool(space.support)).bit_length()
    return space.n_classes**2 * (1 + planes * -(-length // 64))


def meet_floor(run: Run, points: Array, margins: Array, floor: int) -> Array | None:
    """Return entries that meet the floor and the space's limits on columns, if any are found.

    Going against a hyperplane costs a class its margin. Every row starts on its cheapest word.
    Penalties then rise, so that the cheapest moves are made first.
    """
    space, rng, k = run.space, run.budget.rng, run.space.n_classes
    if _is_late(run):
        return None
    costs = symbol_costs(space, margins, rng)
    if _is_late(run):
        return None
    search = _LocalSearch(run, costs, floor)
    if k > _NEIGHBOURS:
        for penalty in np.geomspace(4 * _FIRST_PENALTY, _LAST_PENALTY, _NEIGHBOURLY_SWEEPS):
            for part in neighbourhoods(points, _NEIGHBOURS, rng):
                if not search.sweep_among(part, penalty):
                    return None
        penalty = growth = _LAST_PENALTY
    else:
        growth = (_LAST_PENALTY / _FIRST_PENALTY) ** (1 / _RISES)
        penalty = _FIRST_PENALTY * growth
    renewals = 0
    for _ in range(_MOST_SWEEPS):
        if not search.sweep(penalty) or renewals > _MOST_RENEWALS:
            break
        if search.is_done():
            if not _renew_repeats(search.symbols, costs, space, rng):
                return as_entries(search.symbols, space)
            renewals += 1
            search.recount()
        if penalty < _LAST_PENALTY:
            penalty *= growth
        else:
            # Whatever stays in conflict weighs more, until it pushes the rest out of the way.
            search.weights[:] = 1 + 0.9 * (search.weights - 1) + search.unsettled * rng.random(k)
            search.quota_weight = 0.5 + 0.9 * (search.quota_weight - 0.5) + bool(search.excess())
    return None


def _is_late(run: Run) -> bool:
    """Say whether the time is up, and there is another codebook to return."""
    return run.best is not None and not run.report(_STAGE, 0)


class _LocalSearch:
    """The arrays that the kernel works on, and the work that it may do."""

    def __init__(self, run: Run, costs: Array, floor: int) -> None:
        k, budget = run.space.n_classes, run.budget
        self.run, self.costs, self.floor = run, costs, floor
        self.symbols = costs.argmin(axis=2).astype(np.int16)
        self.quotas = symbol_quotas(run.space)
        self.weights, self.quota_weight = np.ones(k, np.float32), 0.5
        self.recount()
        usual = (_MILLISECONDS + _MILLISECONDS_PER_CLASS * k) * max(1, run.length / 64)
        usual = usual * MILLISECOND + 4 * _sweep_work(run.space, run.length)
        self.work, self.spent = usual * max(budget.effort, _LEAST_EFFORT), 0

    def recount(self) -> None:
        alphabet, columns = self.costs.shape[2], transposed(self.symbols)
        self.counts = np.array([np.bincount(column, minlength=alphabet) for column in columns])
        self.unsettled = np.ones(len(self.symbols), dtype=bool)

    def excess(self) -> int:
        """Count the entries past the columns' quotas."""
        return int(np.abs(self.counts - self.counts.clip(*self.quotas)).sum())

    def is_done(self) -> bool:
        return not (self.excess() or self.unsettled.any())

    def sweep(self, penalty: float) -> bool:
        """Give every row a turn, unless work or time runs out; say whether all had one."""
        return self.is_done() or self._take_turns(self.symbols, self.costs, self.unsettled, penalty)

    def sweep_among(self, part: Array, penalty: float) -> bool:
        """Sweep these rows as if there were no others."""
        symbols = self.symbols[part]
        is_whole = self._take_turns(symbols, self.costs[part], np.ones(len(part), bool), penalty)
        self.symbols[part] = symbols
        return is_whole

    def _take_turns(self, symbols: Array, costs: Array, unsettled: Array, penalty: float) -> bool:
        words = pack(symbols, SYMBOLS, planes=(costs.shape[2] - 1).bit_length())
        rows = self.run.budget.rng.permutation(len(symbols))
        while len(rows):
            has_time = self.run.report(_STAGE, self.spent / self.work)
            if self.spent >= self.work or not (has_time or self.spent < _GRACE):
                return False
            turns, done = take_turns(
                *(symbols, words, costs, self.counts, self.quotas, unsettled, self.weights, rows),
                *(self.floor, penalty, self.run.space.kind == "ternary", self.excess()),
                *(self.quota_weight, _WORK_PER_CALL),
            )
            rows, self.spent = rows[turns:], self.spent + done
        return True


def _renew_repeats(symbols: Array, costs: Array, space: Space, rng: np.random.Generator) -> bool:
    """Change each repeated column until it poses a new problem; say if there was any."""
    columns = transposed(symbols)
    keys = [key_of(column, space) for column in columns]
    firsts = {key: index for index, key in reversed(list(enumerate(keys)))}
    repeats = [index for index, key in enumerate(keys) if firsts[key] != index]
    for index in repeats:
        column = unseen_variant(columns[index], costs[:, index], firsts, space, rng)
        firsts.setdefault(key_of(column, space), index)
        # The moved entries now prefer their new symbols, or they would move back.
        moved = np.flatnonzero(column != columns[index])
        costs[moved, index, column[moved]] = costs[moved, index].min(axis=1) - 1
        symbols[:, index] = column
    return bool(repeats)
