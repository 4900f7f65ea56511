"""The searches: plain functions of plain values, which any worker can run."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from codebooks._generators.algebra.fields import field
from codebooks._types import Array
from codebooks.search._catalogue.store import MAX_CLASSES, MAX_DIMENSION, Entry, served_length
from hunt.aims import Aims
from hunt.binary.lifts import LARGEST_DISTANCE, lift, try_lift
from hunt.binary.permutation_trials import PermutationTrials
from hunt.binary.tower_trials import TowerTrials
from hunt.binary.trials import Trials
from hunt.distances import implied_distances, is_trainable, most_words, raise_row
from hunt.linear.orbit_search import GroupTrials, Shape
from hunt.linear.rules import RESIDUE_PRIMES, quadratic_residue
from hunt.linear.search import LinearSearch
from hunt.linear.table import LinearTable, served_dimension
from hunt.nonlinear.cut_search import (
    PARENTS,
    parity_checks,
    search_cuts,
)
from hunt.nonlinear.linear_cuts import linear_cuts
from hunt.nonlinear.search import Cell, NonlinearSearch
from hunt.origins import Effort, loaded, made


@dataclass(frozen=True)
class Job:
    """The name of a search, and where it is to look."""

    name: str
    aims: Aims
    dimensions: list[int]
    cells: list[Cell]

    @classmethod
    def chosen(
        cls, names: list[str], aims: Aims, dimensions: list[int], cells: list[Cell]
    ) -> list[Self]:
        """With no names, take every search that applies, and with no dimensions, all of its own."""
        possible = _dimensions(aims.alphabet)
        jobs = []
        for name in names or possible:
            if name not in possible:
                raise ValueError(
                    f"the searches for this alphabet are {list(possible)}, not {name!r}"
                )
            if possible[name] and (wrong := sorted(set(dimensions) - set(possible[name]))):
                if not names:
                    continue
                raise ValueError(f"{name} searches the dimensions {possible[name]}, not {wrong}")
            jobs.append(cls(name, aims, dimensions or possible[name], cells))
        return jobs

    def linear_search(self, entries: list[Entry], effort: Effort) -> LinearSearch:
        table = LinearTable(self.aims.alphabet, entries, max(self.dimensions) + 1)
        return LinearSearch(table, effort)

    def distances(self, dimension: int) -> Array:
        return self.aims.distances(self.aims.alphabet**dimension, linear=True)


def _dimensions(q: int) -> dict[str, list[int]]:
    """Name the searches over an alphabet, each with the dimensions that it takes, if any."""
    found = {"linear": list(range(3, served_dimension(q) + 1)), "nonlinear": [], "cuts": []}
    if q == 2:
        # Some codes have symmetry only before they are shortened.
        binary = list(range(7, MAX_DIMENSION + 3))
        return found | {"additive": list(range(4, 14))} | dict.fromkeys(_BINARY_ONLY, binary)
    # At these powers of the prime, additive codes may beat linear ones.
    prime, degree = field(q).prime, field(q).degree
    powers = [k for k in range(degree + 1, 16) if k % degree and prime**k <= 2**15]
    return found | ({"additive": powers} if powers else {})


def linear(job: Job, entries: list[Entry], _: list[Entry], effort: Effort) -> list[Entry]:
    search = job.linear_search(entries, effort)
    search.explore({k: job.distances(k) for k in job.dimensions})
    return search.table.entries()


def _group_trials(
    kind: type[Trials], job: Job, entries: list[Entry], repeating: list[Entry], effort: Effort
) -> list[Entry]:
    search = job.linear_search(entries, effort)
    trials = [kind(search, k, job.distances(k), repeating, effort) for k in job.dimensions]
    while effort.left > 0 and (short := [each for each in trials if each.targets()]):
        min(short, key=lambda each: each.spent).try_group()
    return search.table.entries() + [entry for each in trials for entry in each.repeating]


def lifts(job: Job, entries: list[Entry], _: list[Entry], effort: Effort) -> list[Entry]:
    """Ask for the shortest code of each even distance that the table lacks."""
    search = job.linear_search(entries, effort)
    shapes = [
        (int(length), dimension, int(distance), divisor)
        for dimension in job.dimensions
        for distance, length in zip(
            *np.unique(job.distances(dimension), return_index=True), strict=True
        )
        for divisor in (2, 4)
        if 4 <= distance <= LARGEST_DISTANCE and distance % divisor == 0
    ]
    held = search.table.distances
    while effort.left > 0 and (short := [s for s in shapes if held[s[1], s[0]] < s[2]]):
        shape, seed = short[effort.rng.integers(len(short))], effort.seed()
        code, work = try_lift(*shape, seed)
        effort.left -= 100_000 + 2 * work
        if code is not None:
            search.consider(made(lift, *shape, seed))
            search.close()
    return search.table.entries()


def additive(job: Job, entries: list[Entry], _: list[Entry], effort: Effort) -> list[Entry]:
    """Search over Z4 for binary codes, and over the prime field for the others."""
    q, found, searches = job.aims.alphabet, [], []
    replayable = [entry for entry in entries if entry.is_replayable]
    for dimension in job.dimensions:
        shape = Shape(q, 4 if q == 2 else field(q).prime, dimension)
        held = implied_distances(replayable, q, shape.size)
        wanted = job.aims.distances(shape.size, linear=False)
        if q > 2:  # tables of these hardly exist, so aim past the linear codes of more words
            wanted = np.where(np.arange(len(held)) <= served_length(q), held + 1, 0)
        searches.append((held, GroupTrials(shape, held, wanted, effort)))
    while effort.left > 0 and (short := [pair for pair in searches if pair[1].gaps.any()]):
        held, trials = short[effort.rng.integers(len(short))]
        for each in trials.codes(effort.seed()):
            length, distance = each.code.length, each.code.distance
            if length < len(held) and distance > held[length] and is_trainable(each.code):
                raise_row(held, length, distance)
                found.append(each.entry())
    return found


def nonlinear(job: Job, entries: list[Entry], _: list[Entry], effort: Effort) -> list[Entry]:
    search = NonlinearSearch(job.aims.alphabet, entries, job.aims.words(job.cells), effort)
    search.construct()
    search.explore()
    return search.found


def cuts(job: Job, entries: list[Entry], _: list[Entry], effort: Effort) -> list[Entry]:
    """Cut every linear code held, and over 2 symbols, some codes that are too large to hold."""
    parents = [loaded(e) for e in entries if e.kind == "linear" and e.is_replayable]
    alphabet, found = job.aims.alphabet, []
    if alphabet == 2:
        parents += [made(quadratic_residue, prime) for prime in RESIDUE_PRIMES]
        found += [
            cut
            for parent in PARENTS
            for first in ([], *parity_checks(*parent, effort.rng))
            for radius in (1, 2, 3)
            for cut in search_cuts(*parent, radius, first, effort.rng)
        ]
    for each in (cut for parent in parents for cut in linear_cuts(parent, effort.rng)):
        code = each.code
        # With fewer words, Hadamard matrices and juxtaposed codes do as well.
        fits = alphabet * code.length < code.size < 2 * MAX_CLASSES
        is_new = fits and code.size > most_words(entries, code.length, code.distance)
        if is_new and code.length <= served_length(alphabet) + 1 and is_trainable(code):
            found.append(each.entry())
    return found


_Search = Callable[[Job, list[Entry], list[Entry], Effort], list[Entry]]
_BINARY_ONLY: dict[str, _Search] = {
    "towers": partial(_group_trials, TowerTrials),
    "permuted": partial(_group_trials, PermutationTrials),
    "lifts": lifts,
}
# Each takes a job, the entries held, those with repeated columns, and the work that it may do.
SEARCHES: dict[str, _Search] = {
    "linear": linear,
    "additive": additive,
    "nonlinear": nonlinear,
    "cuts": cuts,
    **_BINARY_ONLY,
}
