"""A tabu walk among the binary codebooks of one symmetry. `sign_kernels` explains its terms."""

import numpy as np

from codebooks._runtime.jit import random_state
from codebooks._types import Array
from codebooks.search._engines.walks import sign_kernels as kernels
from codebooks.search._engines.walks.groups import Symmetry
from codebooks.search._engines.walks.sign_kernels import LANES, LEAST_WEIGHT

_UNKNOWN_COST = 2**40


class SignWalk:
    """It starts from the given entries if the symmetry is trivial, and otherwise at random.

    The symmetry may have a row or a column more than `shape`, which the walk drops at the end. A
    constant column, which never changes, keeps `least_side` classes on each side of the others.
    """

    def __init__(
        self,
        symmetry: Symmetry,
        shape: tuple[int, int],
        least_side: int,
        rng: np.random.Generator,
        start: Array | None = None,
        frozen: tuple[int, int] = (0, 0),
    ) -> None:
        self.symmetry, self._shape, self._least_side = symmetry, shape, least_side
        k, n = symmetry.shape
        firsts, images = symmetry.pair_orbits()
        labels = firsts[:, None].astype(np.int32) * len(firsts) + (images >> 1)
        is_fixed = np.zeros((k, n + 1), dtype=bool)
        is_fixed[: frozen[0], : frozen[1]] = is_fixed[:, n] = True
        # The fixed variables come last.
        _, variable = np.unique(labels[:k, k:] + is_fixed * labels.size, return_inverse=True)
        variable = variable.reshape(k, n + 1)
        signs = 1 - 2 * (rng.integers(2, size=variable.size)[variable] ^ images[:k, k:] & 1)
        signs[:, :n], signs[:, n] = signs[:, :n] if start is None else start, 1

        is_first = np.minimum(labels, labels.T) == np.arange(labels.size).reshape(labels.shape)
        is_first[:k, k:] = False
        self._pairs = np.nonzero(np.triu(is_first, 1))
        blocks = np.unique(firsts, return_inverse=True)[1]
        n_free = int(variable[is_fixed].min())
        self.tables = _tables(signs, variable, n_free, blocks, self._pairs, rng)
        vectors = len(self.tables.changes) // LANES
        self._step_work = int(1.3 * (vectors + n_free + 3 * len(firsts) + 100))
        self.setup_work = 700_000 + 20 * labels.size + 230 * vectors
        self.cost = _UNKNOWN_COST  # the least sum of squared misses since the goals were set
        kernels.run(self.tables, len(self.tables.variables) - 1)

    @property
    def entries(self) -> Array:
        return np.array(self.tables.entries[: self._shape[0], : self._shape[1]])

    @property
    def is_done(self) -> bool:
        return self.cost == 0

    def aim(self, row_goal: int, column_goal: int) -> None:
        (k, n), (first, second) = self.symmetry.shape, self._pairs
        entries, misses = self.tables.entries, self.tables.misses
        # Each line that will be dropped may cost the lines that cross it one in distance.
        spare_rows, spare_columns = k - self._shape[0], n - self._shape[1]
        least = np.where(second == k + n, self._least_side, column_goal) + spare_rows
        most = np.where(first < k, n, k - least)
        least[first < k] = row_goal + spare_columns
        distances = (entries[first] != entries[second]).sum(axis=1)
        misses[0], misses[1], misses[2] = least - distances, distances - most, LEAST_WEIGHT
        self.cost = self.tables.counters[2] = _UNKNOWN_COST

    def advance(self, work: int) -> int:
        """Work towards the goals, for about so long; return the work spent."""
        before = int(self.tables.counters[0])
        kernels.run(self.tables, 1 + work // self._step_work)
        self.cost = int(self.tables.counters[2])
        return (int(self.tables.counters[0]) - before) * self._step_work


def _starts(counts: Array) -> Array:
    return np.append(0, counts.cumsum())


def _tables(
    signs: Array,
    variable: Array,
    n_free: int,
    block_of: Array,
    pairs: tuple[Array, ...],
    rng: np.random.Generator,
) -> kernels.Tables:
    (k, n), n_pairs, n_blocks = signs.shape, len(pairs[0]), block_of.max() + 1
    rows, columns = np.divmod(np.argsort(variable.astype(np.uint16), axis=None, kind="stable"), n)
    first_cell = _starts(np.bincount(variable.ravel()))
    owners = block_of[np.column_stack([rows, k + columns])[first_cell[:-1]]]

    counts = np.bincount(owners.ravel())
    widths = (counts // LANES + 1) * LANES
    first_slot = _starts(widths)
    ranks = np.argsort(np.argsort(owners, axis=None, kind="stable"), kind="stable").reshape(-1, 2)
    slots = first_slot[owners] + 1 + ranks - _starts(counts)[owners]
    variables = np.pad(np.hstack([slots, first_slot[owners], owners]), (0, 1))
    variables[:, 6] = 2 * first_cell

    # A block lists a pair once, even if both its ends are there.
    lines, others = np.concatenate(pairs), np.concatenate(pairs[::-1])
    homes = block_of[others]
    listed, places = np.unique(
        homes * n_pairs + np.tile(np.arange(n_pairs), 2), return_inverse=True
    )
    heights = np.bincount(listed // n_pairs, minlength=n_blocks)
    first_pair, first_change = _starts(heights), _starts(heights * widths)
    offsets = first_change[homes] + (places - first_pair[homes]) * widths[homes] - first_slot[homes]

    def by_line(in_rows: Array, in_columns: Array, kind: type) -> Array:
        table = np.zeros((k + n, max(k, n)), dtype=kind)
        table[:k, :n], table[k:, :k] = in_rows, in_columns.T
        return table

    return kernels.Tables(
        entries=by_line(signs, signs, np.int8),
        slots=by_line(slots[variable, 0], slots[variable, 1], np.int32),
        cells=np.column_stack([rows, columns, k + columns, rows]).reshape(-1, 2),
        ends=np.column_stack([others, offsets])[np.argsort(lines, kind="stable")],
        first_end=_starts(np.bincount(lines, minlength=k + n)),
        blocks=np.column_stack([first_slot, first_pair, first_change]),
        pairs=listed % n_pairs,
        variables=variables,
        changes=np.zeros(first_change[-1], dtype=np.int16),
        misses=np.zeros((3, n_pairs), dtype=np.int16),
        prices=np.zeros(first_slot[-1], dtype=np.uint16),
        free_at=np.zeros(n_free, dtype=np.int64),
        counters=np.zeros(3, dtype=np.int64),
        random=random_state(rng),
    )
