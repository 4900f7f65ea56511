"""One worker's share of the search for short nonlinear codes over one alphabet."""

import math
from typing import TypeAlias

from codebooks.search._catalogue.store import Entry
from hunt.distances import is_trainable, most_words
from hunt.groups.small import small_group
from hunt.nonlinear import (
    cliques,
    symmetric_cosets,
    word_lists,
)
from hunt.origins import Effort, Found, loaded, made

# A length and a distance.
Cell: TypeAlias = tuple[int, int]

# An effort is spent only if the one before reached this share of the words held.
_EFFORTS = {1: 0.0, 8: 0.7, 64: 0.88, 512: 1.001}
_MOST_ACTIONS = 24
_MOST_CLIQUE_WORDS = 10_000
# A kernel gets the next effort only if it reached this share.
_SYMMETRIC_EFFORTS = {1: 0.75, 10: 0.9, 100: 1.001, 1000: 0.0}
# Exchanges may pay off late and all at once, so a kernel needs a lower share to go on.
_EXCHANGE_EFFORTS = {1: 0.65, 10: 0.8, 100: 1.001, 1000: 0.0}
_EXCHANGE_SHARE = 0.3
_MOST_ENLARGED = 2000
_TRIAL = 2_000_000


class NonlinearSearch:
    """Raise the number of words in each cell towards its aim."""

    def __init__(
        self, alphabet: int, entries: list[Entry], aims: dict[Cell, int], effort: Effort
    ) -> None:
        self._alphabet, self._aims, self._effort = alphabet, aims, effort
        self._entries = [entry for entry in entries if entry.is_replayable]
        self._held = {cell: max(alphabet, most_words(self._entries, *cell)) for cell in aims}
        self.found: list[Entry] = []

    def _offer(self, found: Found) -> None:
        """Keep a code that has more words than any held, and try what follows from it."""
        code = found.code
        if code.size <= most_words(self._entries, code.length, code.distance):
            return
        if is_trainable(code):
            self.found.append(entry := found.entry())
            self._entries.append(entry)
            for cell, held in self._held.items():
                self._held[cell] = max(held, most_words([entry], *cell))
        for derived in word_lists.derived_codes(found):
            self._offer(derived)

    def construct(self) -> None:
        """Take in the generalised Hadamard codes, and what follows from the codes held."""
        for found in word_lists.hadamard_codes(self._alphabet):
            self._offer(found)
            for derived in word_lists.derived_codes(found):
                self._offer(derived)
        for entry in list(self._entries):
            if entry.rows and entry.kind != "linear":
                for derived in word_lists.derived_codes(loaded(entry)):
                    self._offer(derived)

    def _is_open(self, cell: Cell) -> bool:
        return self._held[cell] < self._aims[cell]

    def explore(self) -> None:
        """Share the work between symmetric kernels and random groups."""
        effort = self._effort
        shares = {self._try_symmetric_kernel: 6, self._try_group: 3}
        spent = dict.fromkeys(shares, 0)
        while effort.left > 0 and (cells := list(filter(self._is_open, self._aims))):
            method, before = min(shares, key=lambda each: spent[each] / shares[each]), effort.left
            effort.left -= _TRIAL
            method(cells[effort.rng.integers(len(cells))])
            spent[method] += before - effort.left

    def _try_symmetric_kernel(self, cell: Cell) -> None:
        """Choose a kernel of which 4 to 100 cosets would match the code held."""
        q, held, rng = self._alphabet, self._held[cell], self._effort.rng
        scalars = 4 if q == 2 and rng.random() < 0.35 else q
        # Z4 needs an even length, and a parity column makes up for the one left out.
        cut = int(scalars > q and cell[0] % 2 == 1 and cell[1] % 2 == 0)
        length, distance = cell[0] - cut, cell[1] - cut
        dimension = round(math.log(held / 2 ** rng.uniform(2, 6.5), scalars))
        if not symmetric_cosets.fits(q, scalars, length, dimension):
            return
        problem, best = (q, scalars, length, distance, dimension, self._effort.seed()), 0
        self._effort.left -= 3 * _TRIAL + 5 * q**length // scalars**dimension
        recipe, efforts, cost = symmetric_cosets.symmetric_cosets, _SYMMETRIC_EFFORTS, _TRIAL // 3
        if rng.random() < _EXCHANGE_SHARE:
            recipe, efforts, cost = symmetric_cosets.exchanged_cosets, _EXCHANGE_EFFORTS, 4 * _TRIAL
        for effort, share in efforts.items():
            found = made(recipe, *problem, effort)
            self._effort.left -= cost * effort
            if found.code.size > best:
                best, largest = found.code.size, found
            if best < share * held:
                break
        largest = made(word_lists.add_parity, largest) if cut else largest
        self._offer(largest)
        is_close = 0.95 * held < best <= _MOST_ENLARGED and q * cell[0] <= cliques.MAX_BITS
        if is_close and (best > held or rng.random() < 0.05):
            self._effort.left -= 200 * _TRIAL
            self._offer(made(cliques.enlarge, largest, self._effort.seed()))

    def _try_group(self, cell: Cell) -> None:
        group, held = self._effort.seed(), self._held[cell]
        if self._alphabet * cell[0] > cliques.MAX_BITS or held > _MOST_CLIQUE_WORDS:
            return
        if not held / 24 <= len(small_group(group)) <= 10 * held:
            return
        action, actions = 0, 1
        while action < min(actions, _MOST_ACTIONS) and self._is_open(cell):
            found = self._escalate(cell, group, action)
            # A group that comes close with one action often has a better one.
            share = found.code.size / self._held[cell]
            action, actions = action + 1, actions + (share >= 0.7) + (share >= 0.9)
            self._offer(found)

    def _escalate(self, cell: Cell, group: int, action: int) -> Found:
        """Return the best code of ever longer searches."""
        held, rng = self._held[cell], self._effort.rng
        found: list[Found] = []
        # A binary code one shorter and one closer gains both back from a parity column.
        cut = int(self._alphabet == 2 and cell[1] % 2 == 0 and rng.random() < 0.4)
        problem = self._alphabet, cell[0] - cut, cell[1] - cut, group, action
        for effort, share in _EFFORTS.items():
            best = max((each.code.size for each in found), default=0)
            if best < share * held or (effort == 64 and best <= held and rng.random() < 0.75):
                break
            found.append(made(cliques.clique_search, *problem, effort))
            self._effort.left -= _TRIAL * (1 + effort // 4)
        largest = max(found, key=lambda each: each.code.size)
        return made(word_lists.add_parity, largest) if cut else largest
