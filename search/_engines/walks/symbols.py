"""A tabu walk that changes or swaps entries: for ternary, q-ary and large binary codebooks."""

from itertools import combinations

import numpy as np

from codebooks._checks.validation import MAX_NARROW_ALPHABET
from codebooks._codebook.space import Space
from codebooks._distance.packed import Packed
from codebooks._runtime.jit import random_state
from codebooks._types import Array, Kind
from codebooks.search._engines.walks import symbol_kernels as kernels
from codebooks.search._run import MILLISECOND

_CHUNK = 25 * MILLISECOND
_FAR = 2**30
_BLANK = 2
_SIGNS = np.array([-1, 1, 0], dtype=np.int8)


def symbol_count(space: Space) -> int:
    if space.kind == "ternary":
        return 3
    # Few classes cannot use all of a wide alphabet.
    return min(space.alphabet, max(space.n_classes, MAX_NARROW_ALPHABET))


class SymbolWalk:
    """It starts from the given entries, and leaves the `frozen` corner as it is."""

    def __init__(
        self, entries: Array, space: Space, rng: np.random.Generator, frozen: tuple[int, int]
    ) -> None:
        (k, n), q = entries.shape, symbol_count(space)
        self._space = space
        symbols = entries if space.kind == "q-ary" else np.where(entries, entries > 0, _BLANK)
        symbols = symbols.astype(np.uint8, order="C")
        keys: Array = np.asarray(rng.integers(0, 2**64, size=k, dtype=np.uint64))
        sums = np.zeros((n, q), dtype=np.uint64)
        groups = np.zeros((n, q), dtype=np.int64)
        np.add.at(sums, (np.arange(n), symbols), keys[:, None])
        np.add.at(groups, (np.arange(n), symbols), 1)
        self.state = kernels.State(
            symbols=symbols,
            cost=np.zeros((k, n, q), dtype=np.int32),
            free_at=np.zeros((k, n), dtype=np.int64),
            rows=self._row_distances(entries),
            row_faults=np.zeros(k, dtype=np.int64),
            columns=np.zeros((2, 0, 0), dtype=np.int32),
            column_faults=np.zeros(n, dtype=np.int64),
            renamed=np.zeros((2, 0, 0, q), dtype=np.uint8),
            room=_room(groups, space),
            cover=np.full(k, n) - (entries == 0).sum(axis=1) * (space.kind == "ternary"),
            keys=keys,
            sums=sums,
            hashes=np.zeros(n, dtype=np.uint64),
            counters=np.zeros(2, dtype=np.int64),
            random=random_state(rng),
        )
        self.state.free_at[: frozen[0], : frozen[1]] = np.iinfo(np.int64).max
        self._rules = kernels.Rules(0, 0, -1, 0, n)
        self._loaded = 0

    def _row_distances(self, entries: Array) -> Array:
        code = Packed.of(entries, self._space.kind)
        rows = np.array([code.distances_from(row) for row in range(len(code))])
        np.fill_diagonal(rows, _FAR)
        return rows

    @property
    def entries(self) -> Array:
        symbols = self.state.symbols
        return symbols.astype(np.int16) if self._space.kind == "q-ary" else _SIGNS[symbols]

    @property
    def is_done(self) -> bool:
        return self._loaded == sum(self.state.symbols.shape) and not self.state.counters[1]

    def aim(self, row_goal: int, column_goal: int) -> None:
        state, n = self.state, self.state.symbols.shape[1]
        # The hashes already keep columns distinct.
        column_goal = column_goal if column_goal > 1 else 0
        if column_goal and (self._space.kind == "q-ary" or not state.columns.size):
            renamed, columns = _column_tables(state.symbols, self._space.kind, state.renamed)
            columns[:, np.arange(n), np.arange(n)] = _FAR
            self.state = state = state._replace(renamed=renamed, columns=columns)
        for table in (state.cost, state.row_faults, state.column_faults, state.hashes):
            table.fill(0)
        state.counters[1], self._loaded = 0, 0
        if self._space.kind == "ternary":
            mean = state.cover.mean()
            cover = min(state.cover.min(), int(mean - 0.5)), max(state.cover.max(), int(mean + 1.5))
            self._rules = kernels.Rules(row_goal, column_goal, _BLANK, *map(int, cover))
        else:
            self._rules = kernels.Rules(row_goal, column_goal, -1, 0, n)

    def advance(self, work: int) -> int:
        """Work towards the goals, for about so long; return the work spent."""
        (k, n), first = self.state.symbols.shape, self._loaded
        if first == k + n:
            return kernels.run(self.state, self._rules, work)
        self._loaded = min(k + n, first + 1 + 4 * _CHUNK // (k * n))
        kernels.load(self.state, self._rules, first, self._loaded)
        return int((self._loaded - first) * k * n // 4) + MILLISECOND // 10


def _room(groups: Array, space: Space) -> Array:
    """Return how many entries each group of each column may lose, and may gain."""
    k = space.n_classes
    least, most = np.ones_like(groups), np.full_like(groups, k)
    if space.kind == "binary" and not space.balanced:
        least[:] = max(1, min(groups.min(), k // 3))
    elif space.kind == "ternary":
        least[:, _BLANK] = k - (space.support or k)
        if space.balanced:
            used = k - groups[:, _BLANK:]
            least[:, :_BLANK], most[:, :_BLANK] = used // 2, (used + 1) // 2
    else:
        # Groups stay as even as they start: within one, unless even columns are too scarce.
        least[:], most[:] = groups.min(), groups.max()
    return np.stack([groups - least, most - groups], axis=2)


def _column_tables(symbols: Array, kind: Kind, previous: Array) -> tuple[Array, Array]:
    """Return renamed[slot, c, d, s], the symbol of c that matches s in d, and the distances.

    Signs have only two renamings. Q-ary symbols have too many, so we keep the best one now and
    the best one before, and the search asks again when it has escaped both.
    """
    (k, n), q = symbols.shape, previous.shape[-1]
    renamed = np.tile(np.arange(q, dtype=np.uint8), (2, n, n, 1))
    members = [(symbols == symbol).astype(np.float32) for symbol in range(q)]
    if kind != "q-ary":
        renamed[1, :, :, :2] = 1, 0
        pairings = [zip(renamed[slot, 0, 0], members, strict=True) for slot in (0, 1)]
        agreed = [sum(members[s].T @ member for s, member in pairing) for pairing in pairings]
        return renamed, (k - np.array(agreed)).astype(np.int32)

    from scipy.optimize import linear_sum_assignment

    if previous.size:
        renamed[1] = previous[0]
    distances, wide = np.zeros((2, n, n), dtype=np.int32), symbols.T.astype(np.int64)
    for c, d in combinations(range(n), 2):
        table = np.bincount(wide[d] * q + wide[c], minlength=q * q).reshape(q, q)
        theirs, ours = linear_sum_assignment(table, maximize=True)
        renamed[0, c, d], renamed[0, d, c, ours] = ours, theirs
        distances[:, c, d] = distances[:, d, c] = k - table[theirs, renamed[:, c, d]].sum(axis=1)
    return renamed, distances
