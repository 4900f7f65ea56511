"""Deal out the words of a known code, for floors that only its structure reaches."""

from bisect import bisect_left
from dataclasses import replace
from functools import partial

import numpy as np

from codebooks._codebook.measures import distance_matrix
from codebooks._codebook.space import Space
from codebooks._generators.assembly.assemble import assemble
from codebooks._generators.assembly.fresh_columns import make_trainable
from codebooks._types import Array
from codebooks.search._assign import best_order
from codebooks.search._constructions.binary import planned_distance, planner
from codebooks.search._likeness.axes import decorrelated, directions_of
from codebooks.search._likeness.cuts import hyperplane_margins
from codebooks.search._run import Candidate, Run

_STAGE = "dealing out codewords"
_MOST_ANNEALED = 2048
# With fewer classes, a choice among spare words repeats columns.
_FEWEST_WITH_SPARES = 17
_MOST_WORDS, _MOST_PAIRINGS = 4096, 2**22
_STEPS = 60
_SOFTEST, _HARDEST = 1.0, 8.0
_DECORRELATION = 0.5
_RIDGE = 2.0


def deal(run: Run, points: Array, floor: int) -> Candidate | None:
    """Return a known code, dealt out. It misses the floor only if the best code found does."""
    space = run.space
    if space == Space(space.n_classes) and planned_distance(space.n_classes, run.length) >= floor:
        is_small = space.n_classes <= _MOST_ANNEALED
        found = (_among_spare_words if is_small else _with_free_columns)(run, points, floor)
        if found and found.row_distance >= floor and found.column_distance >= run.column_floor:
            return found
    record = _record_code(run, floor)
    if record is None:
        return None
    words, budget = record.entries, run.budget
    words = words[_matched(words, hyperplane_margins(points, run.length, budget.rng))]
    if len(words) <= _MOST_ANNEALED and budget.effort and budget.has_time():
        directions, report = directions_of(points), partial(run.report, _STAGE)
        similarity, distances = directions @ directions.T, distance_matrix(words)
        words = words[best_order(similarity, distances, budget.effort, budget.rng, report)]
    return replace(record, entries=words, steps=(*record.steps, "assigned"))


def _record_code(run: Run, floor: int) -> Candidate | None:
    """Search as `design` does without the classes, from the same seed."""
    record = run.part(replace(run.request, likeness=None), goal=floor)
    record.budget = record.budget.restarted()
    record.raise_rows()
    record.raise_columns()
    return record.best


def _planned_words(n_words: int, length: int, run: Run) -> tuple[Array, int, str]:
    plan = planner(n_words, length).plan(length)
    return (*assemble(plan, Space(n_words), run.budget.rng, 0), str(plan))


def _among_spare_words(run: Run, points: Array, floor: int) -> Candidate | None:
    """Choose among all the words of the largest code that meets the floor."""
    k, n = len(points), run.length
    sizes = range(k + 1, min(_MOST_WORDS, _MOST_PAIRINGS // k, 2**n, 2**24 // n) + 1)
    if k < _FEWEST_WITH_SPARES or not run.budget.effort or not run.budget.has_time():
        return None
    spare = bisect_left(sizes, True, key=lambda size: planned_distance(size, n) < floor)
    if spare < k // 8:
        return None
    words, _, name = _planned_words(k + spare, n, run)
    chosen = words[_graduated_assignment(run, points, words.astype(np.float32))]
    return run.measure(chosen, (name, f"{k:,} of its {len(words):,} words, assigned"))


def _graduated_assignment(run: Run, points: Array, words: Array) -> Array:
    """Return a word for each class, by the method of Gold and Rangarajan (1996).

    Each class holds a share of every word. It prefers the words that alike classes hold, more
    sharply at each step, and a word's price rises until it is held no more than once.
    """
    from scipy.optimize import linear_sum_assignment

    variances = np.mean(points**2, axis=0)
    directions = directions_of(points / np.sqrt(variances + _RIDGE * variances.mean() + 1e-20))
    directions -= directions.mean(axis=0)
    likeness = directions @ directions.T
    np.fill_diagonal(likeness, 0)
    wishes = _standard(hyperplane_margins(points, run.length, run.budget.rng))
    discounts = np.ones(len(words), dtype=np.float32)
    steps = max(2, round(_STEPS * run.budget.effort))
    for step, sharpness in enumerate(np.geomspace(_SOFTEST, _HARDEST, steps).tolist()):
        if not run.report(_STAGE, step / steps):
            break
        bids = (wishes * (sharpness / run.length**0.5)) @ words.T
        bids = np.exp(np.maximum(bids - bids.max(axis=1, keepdims=True), -30))
        for _ in range(4):
            discounts = np.minimum(1, 1 / ((1 / (bids @ discounts)) @ bids))
        held = bids @ (words * discounts[:, None]) / (bids @ discounts)[:, None]
        # Left alone, all the columns would drift to the same few cuts.
        wishes = _standard(wishes + _standard(likeness @ decorrelated(held, _DECORRELATION)))
    chosen: Array = linear_sum_assignment(wishes @ words.T, maximize=True)[1]
    return chosen


def _standard(values: Array) -> Array:
    scaled: Array = values / (values.std() or 1)
    return scaled


def _with_free_columns(run: Run, points: Array, floor: int) -> Candidate:
    """Let the shortest code that meets the floor hold it, and every other column follow."""
    space, n, rng = run.space, run.length, run.budget.rng
    lengths = range(space.fewest_columns, n)
    held = lengths.start + bisect_left(
        lengths, True, key=lambda length: planned_distance(space.n_classes, length) >= floor
    )
    words, distance, name = _planned_words(space.n_classes, held, run)
    margins = hyperplane_margins(points, n, rng)
    entries = np.where(margins > 0, np.int8(1), np.int8(-1))
    entries[:, :held] = words[_matched(words, margins)]
    make_trainable(entries, space, rng)  # of equal columns it keeps the first, the code's
    return run.measure(entries, (name, f"assigned, beside {n - held} free columns"), distance)


def _matched(words: Array, margins: Array) -> Array:
    """Return a word for each class, by splitting the words and the classes in step.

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
        if starts_part[1:].all():
            break
    return by_word[np.argsort(by_class, kind="stable")]
