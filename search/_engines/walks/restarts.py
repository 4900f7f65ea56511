"""Many short tabu walks, each under a symmetry of its own, and more work for those that do well."""

import math
from dataclasses import dataclass, replace

import numpy as np

from codebooks._types import Array
from codebooks.search._engines.walks.groups import Symmetry, draw_symmetry
from codebooks.search._engines.walks.signs import SignWalk
from codebooks.search._run import MILLISECOND

_KEPT_WALKS = 40
_DRAW_WORK = MILLISECOND // 50
_CHECK_WORK = MILLISECOND // 5
# A symmetry that was tried is taken again this seldom, so that the rare ones get their turn.
_REPEATED_SHARE = 0.02
_LEAST_TURN = MILLISECOND // 2


@dataclass
class _Restart:
    walk: SignWalk
    spent: int = 0

    @property
    def priority(self) -> float:
        """The least is next: a low cost deserves more work, but not for ever."""
        return (self.walk.cost + 1) * math.sqrt(self.spent)


class Restarts:
    """Spends half of its work on new walks, and half on the best ones so far."""

    def __init__(self, shape: tuple[int, int], least_side: int, rng: np.random.Generator) -> None:
        self._shape, self._least_side, self._rng = shape, least_side, rng
        self._restarts: list[_Restart] = []
        self._tried: set[Symmetry] = set()  # for these goals
        self._impossible: set[Symmetry] = set()
        self._goals = 0, 0
        self._credit = 0  # the work spent on old walks, less that on new ones

    @property
    def best(self) -> SignWalk:
        return min((restart.walk for restart in self._restarts), key=lambda walk: walk.cost)

    @property
    def cost(self) -> float:
        return min([restart.walk.cost for restart in self._restarts], default=math.inf)

    @property
    def is_done(self) -> bool:
        return self.cost == 0

    @property
    def entries(self) -> Array:
        return self.best.entries

    def aim(self, row_goal: int, column_goal: int) -> None:
        self._goals = row_goal, column_goal
        self._tried.clear()
        for restart in self._restarts:
            restart.walk.aim(row_goal, column_goal)
            restart.spent = 0

    def advance(self, work: int) -> int:
        """Work towards the goals, for about so long; return the work spent."""
        left = work
        while left > 0 and not self.is_done:
            is_new = self._credit >= 0 or not self._restarts
            spent = self._restart() if is_new else self._resume(left)
            self._credit += -spent if is_new else spent
            left -= spent
        return work - left

    def _restart(self) -> int:
        symmetry = draw_symmetry(*self._shape, self._goals[0], self._rng)
        is_repeated = symmetry in self._tried and self._rng.random() > _REPEATED_SHARE
        if symmetry is None or symmetry in self._impossible or is_repeated:
            return _DRAW_WORK
        if not symmetry.is_possible:
            self._impossible.add(replace(symmetry))  # a copy, without the table that it now holds
            return _CHECK_WORK
        self._tried.add(replace(symmetry))
        walk = SignWalk(symmetry, self._shape, self._least_side, self._rng)
        walk.aim(*self._goals)
        spent = walk.advance(_LEAST_TURN)
        self._restarts.sort(key=lambda restart: restart.walk.cost)
        self._restarts[_KEPT_WALKS:] = [_Restart(walk, spent)]
        return _CHECK_WORK + walk.setup_work + spent

    def _resume(self, most: int) -> int:
        restart = min(self._restarts, key=lambda restart: restart.priority)
        spent = restart.walk.advance(max(_LEAST_TURN, min(most, restart.spent // 2)))
        restart.spent += spent
        return spent
