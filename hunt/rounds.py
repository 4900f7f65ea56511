"""One round of a rebuild: run the chosen searches for an alphabet, and keep what is better."""

from collections.abc import Sequence
from itertools import filterfalse
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from codebooks.search._catalogue import store
from hunt import files
from hunt.distances import most_words, repeats, undominated
from hunt.linear.search import LinearSearch
from hunt.linear.table import LinearTable
from hunt.origins import Effort
from hunt.tasks import SEARCHES, Job

_WORK_OF_A_TASK = 30e9

Seed = Sequence[int]


def _is_repeating(entry: store.Entry) -> bool:
    return (entry.alphabet, entry.kind) == (2, "linear") and repeats(entry.code()) > 0


def _merge_repeating(
    folder: Path, distinct: list[store.Entry], held: list[store.Entry], found: list[store.Entry]
) -> list[store.Entry]:
    """Keep those that beat every code with distinct columns. Of equals, the fewest repeats win."""
    options = sorted([*held, *filter(_is_repeating, found)], key=lambda e: repeats(e.code()))
    kept = [e for e in undominated(options) if most_words(distinct, e.length, e.distance) < e.size]
    if kept or held:
        files.write(folder, store.REPEATED_COLUMNS, kept)
    return kept


def merge(folder: Path, alphabet: int, found: list[store.Entry]) -> list[store.Entry]:
    """Add to the file whatever nothing in it implies, and return those entries."""
    held = store.read(folder, alphabet)
    kept = undominated([*held, *filterfalse(_is_repeating, found)])
    files.write(folder, alphabet, kept)
    if alphabet == 2:
        repeating = store.read(folder, store.REPEATED_COLUMNS)
        held, kept = held + repeating, kept + _merge_repeating(folder, kept, repeating, found)
    before = {(entry, entry.is_replayable) for entry in held}
    return [entry for entry in kept if (entry, entry.is_replayable) not in before]


def _linear_search(folder: Path, alphabet: int, largest: int | None, seed: Seed) -> LinearSearch:
    table = LinearTable(alphabet, store.read(folder, alphabet), largest)
    return LinearSearch(table, Effort(0, np.random.default_rng(seed)))


def _other_entries(folder: Path, alphabet: int) -> list[store.Entry]:
    return [e for other in store.ALPHABETS if other != alphabet for e in store.read(folder, other)]


def start(folder: Path, alphabet: int, seed: int) -> list[store.Entry]:
    """Take in the algebraic codes, from which the searches start."""
    search = _linear_search(folder, alphabet, None, [seed])
    search.seed(_other_entries(folder, alphabet))
    return merge(folder, alphabet, search.table.entries())


def run_round(
    folder: Path, jobs: list[Job], effort: float, seeds: Sequence[Seed], parallel: Parallel
) -> list[store.Entry]:
    """Run each job once for each seed, and return the new entries."""
    q, work = jobs[0].aims.alphabet, int(effort * _WORK_OF_A_TASK)
    held = store.read(folder, q), store.read(folder, store.REPEATED_COLUMNS)
    results = parallel(
        delayed(SEARCHES[job.name])(job, *held, Effort(work, np.random.default_rng(seed)))
        for job in jobs
        for seed in seeds
    )
    new = merge(folder, q, [entry for found in results for entry in found])
    if new and (linear := [job for job in jobs if job.name == "linear"]):
        search = _linear_search(folder, q, max(linear[0].dimensions), seeds[0])
        search.combine(_other_entries(folder, q))
        new += merge(folder, q, search.table.entries())
    return new
