"""Search for a large independent set: fill one from several starts, and anneal the best."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

import numpy as np

from codebooks._types import Array
from codebooks.search._run import MILLISECOND
from codebooks.search._selection.graph import IndependentSet

_CHUNK = 20 * MILLISECOND
_FEWEST_STARTS, _MOST_STARTS = 3, 100
_SHARE_OF_A_START = 0.003
# Shares of the work, each with the heats that it goes through from the best set so far.
_SCHEDULE = [
    (0.3, np.geomspace(2e-2, 3e-4, 20).tolist()),
    *[(0.025, [heat, heat, heat, heat / 10]) for heat in (1e-3, 3e-3, 1e-2, 3e-4) * 2],
]


class Annealing:
    """Spends about `work`, or stops at `enough` rows.

    `report` gets the best rows and the share of the work that is spent, and says whether to go on.
    """

    def __init__(
        self, graph: IndependentSet, enough: int, work: int, report: Callable[[Array, float], bool]
    ) -> None:
        self._graph, self._enough, self._work, self._report = graph, enough, work, report
        self.best: Array = np.zeros(0, dtype=np.int64)
        self._spent, self._is_over = 0, False

    def start_from(self, starts: Iterable[tuple[Array, int]]) -> None:
        """Try each order of the rows, which comes with the work that it took to make."""
        for count, (order, work) in enumerate(islice(starts, _MOST_STARTS), start=1):
            self._spent += work
            self._anneal(order, [1e-3, 1e-4], _SHARE_OF_A_START)
            if self._is_over or (2 * self._spent >= self._work and count >= _FEWEST_STARTS):
                return

    def improve(self) -> None:
        for share, heats in _SCHEDULE:
            if self._spent < self._work and not self._is_over:
                self._anneal(self.best, heats, share)

    def _anneal(self, order: Array, heats: Sequence[float], share: float) -> None:
        self._graph.restart(order)
        while not self._graph.is_filled and not self._is_over:
            self._advance(_CHUNK, None)
        for heat in heats:
            until = self._spent + int(share * self._work / len(heats))
            while self._spent < until and not self._is_over:
                self._advance(min(_CHUNK, until - self._spent), heat)

    def _advance(self, work: int, heat: float | None) -> None:
        self._spent += self._graph.advance(work, self._enough, heat)
        if self._graph.record >= len(self.best):
            self.best = self._graph.best
        has_time = self._report(self.best, self._spent / max(1, self._work))
        self._is_over = len(self.best) >= self._enough or not has_time
