"""Constant-weight codes with words enough for a design, which is then cut from one of them.

Here the weight is at most half the length.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from codebooks._checks.validation import MAX_NARROW_ALPHABET
from codebooks._codebook.space import Space
from codebooks._generators.assembly.assemble import assemble
from codebooks._types import Array
from codebooks.search._catalogue.store import of_one_weight
from codebooks.search._constructions import binary, power_sums
from codebooks.search._constructions.choosing import pool_size
from codebooks.search._request import Request
from codebooks.search._run import Run

LARGEST_POWER_SUM_DISTANCE = 10
_MAX_SLICED_ENTRIES = 2**23
_MAX_SLICED_LENGTH = 1024
_TRANSLATIONS = 48


@dataclass(frozen=True)
class WeightCode:
    """Words of one weight, as rows of booleans, that are at least `distance` apart."""

    name: str
    distance: int
    words: Array


def catalogued(length: int, distance: int, weight: int, least: int = 1) -> WeightCode | None:
    """Return the catalogue's largest code that fits, padded with columns of zeros."""
    entries = [
        entry
        for entry in of_one_weight().values()
        if (entry.distance, entry.weight) == (distance, weight) and entry.length <= length
    ]
    entry = max(entries, key=lambda entry: (entry.size, entry.length), default=None)
    if entry is None or entry.size < least:
        return None
    words = np.pad(entry.code().words(), ((0, 0), (0, length - entry.length))).view(bool)
    name = f"({entry.length}, {entry.size}, {distance}) code of weight {weight} from the catalogue"
    return WeightCode(name, distance, words)


def known_codes(run: Run, weight: int) -> Iterator[WeightCode]:
    """Yield codes that may match or beat the run's best, which the caller keeps up to date."""
    k, n, rng = run.space.n_classes, run.length, run.budget.rng
    for distance in range(min(run.bound.value, LARGEST_POWER_SUM_DISTANCE), 2, -2):
        if distance > run.row_distance and (code := catalogued(n, distance, weight, k)):
            yield code
        # A padded code leaves columns nearly empty, so one that fills them is worth a try.
        if distance > run.row_distance or (distance == run.row_distance and _is_padded(run)):
            words = power_sums.words(n, distance, weight, k, pool_size(k), rng)
            if len(words) >= k:
                yield WeightCode("words whose columns' labels sum to zero", distance, words)
    if run.has_gap and run.bound.value > 2 and not is_settled(run, weight):
        yield from _slices(run, weight)
        yield from _one_hot(run, weight)
    if run.best is None:
        yield WeightCode("random words", 2, power_sums.words(n, 2, weight, k, pool_size(k), rng))


def _is_padded(run: Run) -> bool:
    return run.best is not None and run.best.column_distance <= 2


def is_settled(run: Run, weight: int) -> bool:
    """Say whether the long search has already failed to give so many classes more distance."""
    entry = of_one_weight().get((run.length, run.row_distance + 2, weight))
    return entry is not None and entry.size < run.space.n_classes and run.budget.effort <= 1


def _slices(run: Run, weight: int) -> Iterator[WeightCode]:
    """Take the words of one weight from ever larger binary codes, or from their cosets."""
    k, n, rng = run.space.n_classes, run.length, run.budget.rng
    if n > _MAX_SLICED_LENGTH:
        return
    share = math.comb(n, weight) / 2**n
    for size in (k + 2, *(2 ** (k.bit_length() + extra) for extra in range(12))):
        if size * n > _MAX_SLICED_ENTRIES or size > 2**n or not run.budget.has_time():
            return
        # The weights of a good code bunch at a few values, which get many times their share.
        if size * share * 2 * math.sqrt(n) < k or n > Space(size).most_columns:
            continue
        plan = binary.planner(size, n).plan(n)
        distance = plan.distance + plan.distance % 2
        if distance <= run.row_distance:
            return
        words = _fullest_translate(assemble(plan, Space(size), rng, 0)[0] > 0, weight, rng)
        if len(words) >= k:
            yield WeightCode(f"{plan}; words of weight {weight}", 0, words)


def _fullest_translate(code: Array, weight: int, rng: np.random.Generator) -> Array:
    """Add to every word a codeword with a few bits flipped, such that most get this weight."""
    centres = code[rng.integers(len(code), size=_TRANSLATIONS)]
    for flips, centre in enumerate(centres):
        centre[rng.integers(len(centre), size=flips % 6 if flips % 8 else len(centre))] ^= True
    reals = code.astype(np.float32)
    weights = reals @ (1 - 2 * centres.T.astype(np.float32)) + centres.sum(axis=1, dtype=np.float32)
    best = (weights == weight).sum(axis=0).argmax()
    return np.asarray(code[weights[:, best] == weight] ^ centres[best])


def _one_hot(run: Run, weight: int) -> Iterator[WeightCode]:
    """Write each symbol of a q-ary code as a one among q columns (Kautz and Singleton, 1964)."""
    k, n = run.space.n_classes, run.length
    space = Space(k, max(2, min(n // weight, k // 2, MAX_NARROW_ALPHABET)))
    if space.alphabet == 2 or not space.allows(weight):
        return
    inner = run.part(Request(space, weight), effort=0)
    if 2 * inner.bound.value > run.row_distance:
        inner.raise_rows()
    if inner.best is not None and 2 * inner.row_distance > run.row_distance:
        ones = inner.best.entries + space.alphabet * np.arange(weight)
        name = f"{'; '.join(inner.best.steps)}; one column for each symbol"
        yield WeightCode(name, 2 * inner.row_distance, power_sums.as_bits(ones, n))
