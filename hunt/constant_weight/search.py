"""Spend time on the shapes that are farthest from their aims, and let each help its neighbours.

The clock decides only which task runs next. Every code has a seeded origin.
"""

import time
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from codebooks.search._catalogue.store import Entry
from hunt.constant_weight import recipes
from hunt.constant_weight.code import InvariantCode, Shape
from hunt.groups.permutations import Group
from hunt.origins import Traced, made

# A group is worth trying if it leaves about this many orbits of words.
_ORBITS = range(10, 120_000)
_SHARE_OF_NEW_GROUPS = 0.5

Found = Traced[InvariantCode]


class LongSearch:
    """Keeps, for each shape, the largest code at each order of magnitude of symmetry.

    A smaller code with a larger group often grows into a better one when its symmetry is relaxed.
    """

    def __init__(self, aims: dict[Shape, int], entries: Iterable[Entry], seed: int) -> None:
        self.aims, self.rng = aims, np.random.default_rng(seed)
        self.pools: dict[Shape, dict[int, Found]] = defaultdict(dict)
        self.seconds = dict.fromkeys(aims, 0.0)
        for entry in entries:
            shape = Shape(entry.length, entry.distance, entry.weight)
            group = Group.of(entry.length, entry.generators)
            code = InvariantCode(
                shape, group, entry.code().words() @ (1 << np.arange(entry.length))
            )
            self.pools[shape][group.order.bit_length()] = Found(code, entry.origin)

    def size(self, shape: Shape) -> int:
        return max((len(found.code) for found in self.pools[shape].values()), default=0)

    def entries(self) -> list[Entry]:
        return [found.entry() for pool in self.pools.values() for found in pool.values()]

    def run(self, seconds: float) -> None:
        started, on_new_groups = time.process_time(), 0.0
        while (now := time.process_time()) < started + seconds:
            gaps = {shape: 1 - self.size(shape) / aim for shape, aim in self.aims.items()}
            # Each shape is owed time in proportion to its gap.
            dues = {s: (0.1 + self.seconds[s]) / (0.01 + gap) for s, gap in gaps.items() if gap > 0}
            if not dues:
                return
            shape = min(dues, key=dues.__getitem__)
            if not self.size(shape) or on_new_groups < _SHARE_OF_NEW_GROUPS * (now - started):
                self._try_new_group([other for other in dues if other.length == shape.length])
                on_new_groups += time.process_time() - now
            else:
                self._try_known_code(shape)
            self.seconds[shape] += time.process_time() - now

    def _seed(self) -> int:
        return int(self.rng.integers(10**8))

    def _try_new_group(self, shapes: list[Shape]) -> None:
        seed = self._seed()
        order = recipes.seeded_group(shapes[0].length, seed).order
        for shape in shapes:
            if shape.n_words // order in _ORBITS or not self.size(shape):
                self._follow_up(made(recipes.weight_orbits, *shape, seed, 2))

    def _try_known_code(self, shape: Shape) -> None:
        """Search from a good code of this shape or a neighbouring one, or borrow its group."""
        length, distance, weight = shape
        bit, choice = int(self.rng.integers(2)), self.rng.random()
        source, rule = shape, None
        if choice < 0.2:
            source, rule = Shape(length + 1, distance, weight + bit), recipes.shorten_weight
        elif choice < 0.35:
            source, rule = Shape(length - 1, distance, weight - bit), recipes.lengthen_weight
        elif choice < 0.5:
            others = [other for other in self.aims if other.length == length]
            source = others[self.rng.integers(len(others))]
        if not self.size(source):
            return
        pool = list(self.pools[source].values())
        odds = np.array([len(found.code) / self.size(source) for found in pool]) ** 20
        found = pool[self.rng.choice(len(pool), p=odds / odds.sum())]
        found = made(rule, found, bit) if rule else found
        if found.code.group.order > 1 and self.rng.random() < 0.8:
            found = made(
                recipes.subgroup, found, self._seed(), int(self.rng.choice([0, 1, 2, 4, 8]))
            )
        if found.code.shape != shape or self.rng.random() < 0.15:
            if shape.n_words // found.code.group.order not in _ORBITS:
                return
            found = made(recipes.regroup, found, distance, weight)
        self._follow_up(made(recipes.refine, found, self._seed(), 10))

    def _follow_up(self, found: Found) -> None:
        """Go on with a code that is new and near the best, for as long as it grows."""
        shape, work = found.code.shape, 30
        while self._offer(found) and 0.93 * self.size(shape) < len(found.code) < self.aims[shape]:
            found, work = made(recipes.refine, found, self._seed(), work), min(3 * work, 300)

    def _offer(self, found: Found) -> bool:
        shape, size, level = found.code.shape, len(found.code), found.code.group.order.bit_length()
        pool, is_record = self.pools[shape], size > self.size(shape)
        if not size or any(len(held.code) >= size for at, held in pool.items() if at >= level):
            return False
        pool[level] = found
        for at in [at for at, held in pool.items() if at < level and len(held.code) <= size]:
            del pool[at]
        if is_record:
            for rule, change in ((recipes.shorten_weight, -1), (recipes.lengthen_weight, 1)):
                for bit in (0, 1):
                    length, weight = shape.length + change, shape.weight + change * bit
                    other = Shape(length, shape.distance, weight)
                    if other in self.aims and self.size(other) < size:
                        self._offer(made(rule, found, bit))
        return True
