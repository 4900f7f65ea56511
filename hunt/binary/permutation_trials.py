"""Which groups of column permutations to try."""

from hunt.binary.permuted_codes import (
    WORK,
    permuted_code,
    symmetry,
)
from hunt.binary.trials import EFFORTS, Target, Trials
from hunt.groups.small import small_group
from hunt.origins import made

_LEAST_ORDER = 6
_MOST_ORDER = 800
# The search uses a subgroup, and one much smaller than the group would act in few ways.
_LARGEST_INDEX = 4
_FIRST_ACTIONS = 2
_MOST_ACTIONS = 40


class PermutationTrials(Trials):
    def try_group(self) -> None:
        self._charge(10_000_000)
        order = len(small_group(group := self._effort.seed()))
        if order > _MOST_ORDER or symmetry(group).order < max(_LEAST_ORDER, order / _LARGEST_INDEX):
            return
        for target in self._some_targets():
            tried, allowed = 0, _FIRST_ACTIONS
            # A group that comes close with one action often has a better one.
            while (
                tried < min(allowed, _MOST_ACTIONS) and self._held[target.length] < target.distance
            ):
                tried, allowed = tried + 1, allowed + self._pursue(group, target)

    def _pursue(self, group: int, target: Target) -> int:
        """Try one action, and return how many searches came unusually near."""
        action, goal = self._effort.seed(), (self._dimension, target.distance, target.divisor)
        for effort in range(EFFORTS):
            self._charge(WORK * 4**effort)
            lacking = self._dimension - len(
                symmetry(group).search(action, target.length, goal, effort)
            )
            if not lacking:
                self._take(made(permuted_code, group, action, target.length, *goal, effort))
                return effort
            # Most searches tie, so chance settles which of them go on.
            if not self._is_promising(target, effort, lacking + self._effort.rng.random()):
                return effort
        return EFFORTS
