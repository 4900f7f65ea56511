"""Which towers to try."""

from hunt.binary.tower_search import (
    Lineage,
    tower,
    tower_search,
)
from hunt.binary.trials import EFFORTS, Target, Trials
from hunt.origins import made

_FRESH_AT_FIRST = 50
_FRESH_SHARE = 0.1
# An origin lists the whole lineage.
_LONGEST_LINEAGE = 12


class TowerTrials(Trials):
    def __post_init__(self) -> None:
        super().__post_init__()
        self._seen: set[int] = set()
        self._known: list[Lineage] = []
        self._promising: list[Lineage] = []

    def _next_lineage(self) -> Lineage:
        """Draw a fresh group, or more often vary one that was new or that came near a target."""
        rng, seed = self._effort.rng, self._effort.seed()
        if len(self._known) < _FRESH_AT_FIRST or rng.random() < _FRESH_SHARE:
            return (seed,)
        parents = self._promising if self._promising and rng.random() < 0.5 else self._known
        return (*parents[rng.integers(len(parents))], seed)

    def try_group(self) -> None:
        self._charge(2_000_000 + 300 * 2**self._dimension)
        searched = tower(self._dimension, lineage := self._next_lineage())
        if searched.n_orbits > 2 and searched.fingerprint not in self._seen:
            self._seen.add(searched.fingerprint)
            promise = max((self._pursue(lineage, each) for each in self._some_targets()), default=0)
            if len(lineage) < _LONGEST_LINEAGE:
                self._known.append(lineage)
                self._promising += [lineage] * promise

    def _pursue(self, lineage: Lineage, target: Target) -> int:
        """Return how many searches came unusually near."""
        searched = tower(self._dimension, lineage)
        for effort in range(EFFORTS):
            outcome = searched.search(*target, effort)
            self._charge(100_000 + 2 * outcome.work)
            if not outcome.deficit:
                self._take(made(tower_search, self._dimension, list(lineage), *target, effort))
            # A small group has many orbits of messages, and so more that can fall short.
            shortfall = outcome.deficit / searched.n_orbits**0.5
            if not len(outcome.items) or not self._is_promising(target, effort, shortfall):
                return effort
            if outcome.is_settled:
                break
        return effort + 1
