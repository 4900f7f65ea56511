"""Find the cheapest trainable codebook whose rows are at least a floor apart."""

import numpy as np

from codebooks._codebook.space import Space
from codebooks._distance.columns import transposed
from codebooks._distance.packed import SYMBOLS, pack
from codebooks._runtime.jit import kernel, popcount, subroutine
from codebooks._types import Array
from codebooks.search._likeness.hyperplanes import symbol_costs
from codebooks.search._likeness.points import neighbourhoods
from codebooks.search._likeness.symbols import (
    LEFT_OUT,
    as_entries,
    key_of,
    symbol_quotas,
    unseen_variant,
)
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

# A row makes at most this many moves in a turn, so rows farther off cannot come too near.
_MOVES = 6
_BLOCK = 128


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


@subroutine
def _measure(distances: Array, differs: Array, words: Array, row: int, is_ternary: bool) -> None:
    """Fill in the distance from one row to every row. `words` is (planes, words, rows)."""
    planes, size = words.shape[0], np.uint64(len(distances))
    for other in range(size):
        distances[other] = 0
    for word in range(words.shape[1]):
        bits = words[0, word, row]
        if planes == 1:
            for other in range(size):
                distances[other] += popcount(words[0, word, other] ^ bits)
            continue
        for other in range(size):
            differs[other] = words[0, word, other] ^ bits
        for plane in range(1, planes):
            bits = words[plane, word, row]
            if is_ternary:
                for other in range(size):
                    differs[other] &= ~(words[plane, word, other] | bits)
            else:
                for other in range(size):
                    differs[other] |= words[plane, word, other] ^ bits
        for other in range(size):
            distances[other] += popcount(differs[other])


@subroutine
def _list_below(near: Array, distances: Array, limit: int) -> int:
    """List the rows nearer than `limit`. Few are, so a vectorised test skips whole blocks."""
    count = 0
    for start in range(0, len(distances), _BLOCK):
        block, below = distances[start : start + _BLOCK], 0
        for offset in range(np.uint64(len(block))):
            below += block[offset] < limit
        for offset in range(len(block) if below else 0):
            if block[offset] < limit:
                near[count] = start + offset
                count += 1
    return count


@subroutine
def _separates(first: int, second: int, is_ternary: bool) -> bool:
    return first + second == 1 if is_ternary else first != second


@subroutine
def _crowding(counts: Array, quotas: Array, column: int, old: int, new: int) -> int:
    """Return by how much a move takes a column's counts further from their quotas."""
    leaving = int(counts[column, old] <= quotas[0, old]) - int(counts[column, old] > quotas[1, old])
    joining = int(counts[column, new] >= quotas[1, new]) - int(counts[column, new] < quotas[0, new])
    return leaving + joining


@kernel
def take_turns(
    symbols: Array,
    words: Array,
    costs: Array,
    counts: Array,
    quotas: Array,
    unsettled: Array,
    weights: Array,
    rows: Array,
    floor: int,
    penalty: float,
    is_ternary: bool,
    excess: int,
    quota_weight: float,
    work: int,
) -> tuple[int, int]:
    """Let each of `rows` lower its costs plus its penalties; return the turns and work done.

    A pair of rows pays `penalty` times its squared shortfall from `floor`, times the mean of the
    two rows' `weights`. A column pays `penalty` times `quota_weight` for each entry past a quota,
    and `excess` counts those. A row is `unsettled` if it may be too near another.
    """
    size, length, alphabet = costs.shape
    distances, differs = np.empty(size, np.int32), np.empty(size, np.uint64)
    near, pressure = np.empty(size, np.int64), np.empty((length, alphabet), np.float32)
    spent = 0
    for turn in range(len(rows)):
        if spent >= work:
            return turn, spent
        row = rows[turn]
        if not unsettled[row] and not excess:
            continue

        _measure(distances, differs, words, row, is_ternary)
        distances[row] = floor + _MOVES
        n_near = _list_below(near, distances, floor + _MOVES)
        spent += words.size + size

        for _ in range(_MOVES):
            # What each symbol of each column would pay for the pairs that it fails to separate.
            for column in range(length):
                for new in range(alphabet):
                    pressure[column, new] = 0
            for place in range(n_near):
                other = near[place]
                short = floor - distances[other]
                if short < 0:
                    continue
                spent += 2 * length
                weight = (weights[row] + weights[other]) / 2
                to_lose, to_gain = weight * (2 * short + 1), weight * max(0, 2 * short - 1)
                for column in range(length):
                    theirs = symbols[other, column]
                    is_apart = _separates(symbols[row, column], theirs, is_ternary)
                    stake = to_lose if is_apart else to_gain
                    if not is_ternary:
                        pressure[column, theirs] += stake
                    elif theirs != LEFT_OUT:
                        pressure[column, 1 - theirs] -= stake

            best, best_column, best_symbol = 0.0, -1, 0
            for column in range(length):
                old = symbols[row, column]
                for new in range(alphabet):
                    if new != old:
                        fine = pressure[column, new] - pressure[column, old]
                        fine += _crowding(counts, quotas, column, old, new) * quota_weight
                        change = costs[row, column, new] - costs[row, column, old] + penalty * fine
                        if change < best:
                            best, best_column, best_symbol = change, column, new
            spent += 4 * length * alphabet + 2 * n_near
            if best_column < 0:
                break

            old = symbols[row, best_column]
            for place in range(n_near):
                other = near[place]
                theirs = symbols[other, best_column]
                distances[other] += int(_separates(best_symbol, theirs, is_ternary))
                distances[other] -= int(_separates(old, theirs, is_ternary))
            symbols[row, best_column] = best_symbol
            excess += _crowding(counts, quotas, best_column, old, best_symbol)
            counts[best_column, old] -= 1
            counts[best_column, best_symbol] += 1
            for plane in range(words.shape[0]):  # `pack` fills each byte from its highest bit
                changed = np.uint64((old ^ best_symbol) >> plane & 1)
                words[plane, best_column // 64, row] ^= changed << np.uint64(best_column % 64 ^ 7)

        unsettled[row] = False
        for place in range(n_near):
            if distances[near[place]] < floor:
                unsettled[row] = unsettled[near[place]] = True
    return len(rows), spent
