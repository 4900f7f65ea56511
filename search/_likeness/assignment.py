"""Choose which class takes which word of a given code, so that alike classes get near words."""

import math
from bisect import bisect_left
from dataclasses import replace
from functools import partial

import numpy as np

from codebooks._codebook.measures import distance_matrix
from codebooks._codebook.space import Space
from codebooks._generators.assembly.fresh_columns import make_trainable
from codebooks._runtime.jit import inline, kernel, random_below, random_state
from codebooks._types import Array
from codebooks.search._constructions.binary import planned_distance
from codebooks.search._likeness.hyperplanes import hyperplane_margins
from codebooks.search._likeness.points import directions_of
from codebooks.search._likeness.tables import KeepGoing, always
from codebooks.search._run import Candidate, Run

_MOST_ANNEALED = 2048

# Trying a swap reads four rows, so work is counted as swaps times classes.
_WORK = 10**9
_TRIES_PER_PAIR = 2000
_STAGES = 50
_HOTTEST, _COLDEST = 0.6, 0.03
# Whole numbers add up in any order, which lets the kernel vectorise and repeat exactly.
_RESOLUTION = 2**24


def plain_code(run: Run, length: int, floor: int, effort: float) -> Candidate | None:
    """Search as `design` does without the classes, from the same seed."""
    plain = run.part(replace(run.request, length=length, likeness=None), effort=effort, goal=floor)
    plain.budget = plain.budget.restarted()
    if run.best and length == run.length:  # such as the trial that chose the length
        plain.offer(run.best)
    if not plain.meets(floor):
        plain.raise_rows()
    plain.raise_columns()
    return plain.best


def assigned_code(run: Run, points: Array, floor: int, effort: float) -> Candidate | None:
    """Return a known code, assigned. It misses the floor only if the best code found does."""
    rng, keep_going = run.budget.rng, partial(run.report, "assigning codewords")
    code = plain_code(run, _holding_length(run, floor), floor, effort)
    if code is None or (run.best and not keep_going(0)):
        return None
    margins = hyperplane_margins(points, run.length, rng, keep_going)
    words = code.entries[order_by_splits(code.entries, margins, keep_going)]
    if run.best and not keep_going(0):
        return None
    if len(words) <= _MOST_ANNEALED and effort and keep_going(0):
        directions = directions_of(points)
        similarity = directions @ directions.T
        words = words[best_order(similarity, distance_matrix(words), effort, rng, keep_going)]
    if not (free := run.length - words.shape[1]):
        return replace(code, entries=words, steps=(*code.steps, "assigned"))
    entries = np.hstack([words, np.where(margins[:, -free:] > 0, np.int8(1), np.int8(-1))])
    make_trainable(entries, run.space, rng)  # of equal columns it keeps the first, the code's
    steps = (*code.steps, f"assigned, beside {free} free columns")
    return run.measure(entries, steps, code.row_distance)


def _holding_length(run: Run, floor: int) -> int:
    """Among many classes, the shortest code that meets the floor holds it. The rest is free."""
    k, lengths = run.space.n_classes, range(run.space.fewest_columns, run.length)
    if run.space != Space(k) or k <= _MOST_ANNEALED or run.column_floor > 1:
        return run.length
    return lengths.start + bisect_left(lengths, True, key=lambda n: planned_distance(k, n) >= floor)


def order_by_splits(words: Array, margins: Array, keep_going: KeepGoing) -> Array:
    """Return the row that each class should take, by splitting the words and the classes in step.

    The first column splits the words, and the first cut splits the classes in the same
    proportions. Each part is then split by the next column, until every class has its word.
    """
    by_word, by_class = np.arange(len(words)), np.arange(len(words))
    starts_part = np.zeros(len(words), dtype=bool)
    for column in range(words.shape[1]):
        parts = np.cumsum(starts_part)
        by_word = by_word[np.lexsort((words[by_word, column], parts))]
        by_class = by_class[np.lexsort((margins[by_class, column], parts))]
        starts_part[1:] |= np.diff(words[by_word, column]) != 0
        if starts_part[1:].all() or not keep_going(starts_part.mean()):
            break
    return by_word[np.argsort(by_class, kind="stable")]


def best_order(
    similarity: Array,
    distances: Array,
    effort: float,
    rng: np.random.Generator,
    keep_going: KeepGoing = always,
) -> Array:
    """Return the row that each class should take: a quadratic assignment, by annealing."""
    flows = _flows(similarity)
    size = len(flows)
    best = np.arange(size)
    # The spread of a random swap's change in cost, which sets the temperatures.
    spread = math.sqrt(4 * size) * flows.std() * distances[~np.eye(size, dtype=bool)].std()
    if spread == 0:
        return best
    tries = math.ceil(effort * min(_TRIES_PER_PAIR * math.comb(size, 2), _WORK // size) / _STAGES)
    at_once = _WORK // _STAGES // max(size, 32)
    temperatures = [*(spread * np.geomspace(_HOTTEST, _COLDEST, _STAGES)), 0.0, 0.0]
    least, state = _cost(flows, distances), random_state(rng)
    # A small problem has few ways out of a local minimum, and can afford to start again.
    for _ in range(max(1, 64 // size)):
        order = rng.permutation(size)
        apart = distances[np.ix_(order, order)]
        for stage, temperature in enumerate(temperatures):
            for done in range(0, tries, at_once):
                if not keep_going((stage + done / tries) / len(temperatures)):
                    return order if _cost(flows, apart) < least else best
                _anneal(flows, apart, order, temperature, min(at_once, tries - done), state)
        cost = _cost(flows, apart)
        if cost < least:
            best, least = order, cost
    return best


def _flows(similarity: Array) -> Array:
    """Make a symmetric similarity whole. A shift or a scale changes no ranking."""
    mean = (similarity.sum() - similarity.trace()) / (similarity.size - len(similarity))
    flows = similarity - mean
    np.fill_diagonal(flows, 0)
    flows *= _RESOLUTION / (np.abs(flows).max() or 1)
    whole: Array = flows.round().astype(np.int32)
    return whole


def _cost(flows: Array, distances: Array) -> float:
    return float(np.einsum("ij,ij->", flows, distances, dtype=float))


@kernel
def _anneal(
    flows: Array, apart: Array, order: Array, temperature: float, tries: int, state: Array
) -> None:
    """Try swaps by the Metropolis rule, keeping `apart` the distances between the classes."""
    size = len(order)
    for _ in range(tries):
        a = random_below(state, size)
        b = (a + 1 + random_below(state, size - 1)) % size
        # The loop wrongly counts the pair itself, whose distance a swap keeps.
        change = 2 * np.int64(flows[a, b]) * apart[a, b]
        for other in range(size):
            flow = np.int32(flows[a, other] - flows[b, other])
            change += flow * np.int32(apart[b, other] - apart[a, other])
        chance = (random_below(state, 2**30) + 1) / 2**30
        if change < 0 or (change < 16 * temperature and change < -temperature * math.log(chance)):
            _swap(apart, order, a, b)


@inline
def _swap(apart: Array, order: Array, a: int, b: int) -> None:
    order[a], order[b] = order[b], order[a]
    for other in range(len(order)):
        apart[a, other], apart[b, other] = apart[b, other], apart[a, other]
    for other in range(len(order)):
        apart[other, a], apart[other, b] = apart[other, b], apart[other, a]
