"""Measure each search alone, and the designs that keep a weight or even columns."""

import argparse
import csv
import math
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from design import BINARY
from timing import machine, print_table

import codebooks as cb

# The bound is met at each of these. The second line holds Gupta and Amin's sizes.
SOLVABLE = [(10, 15), (14, 26), (18, 34), (20, 19), (26, 31)]
SOLVABLE += [(k, 2 * k) for k in range(10, 18)]
WEIGHTED = [(140, 16, 4), (759, 24, 8), (7084, 24, 6), (1000, 32, 4), (1000, 69, 4), (41, 82, 10)]
WEIGHTED += [(100_000, 64, 32), (100_000, 64, 20), (200_000, 128, 64), (20_000, 100, 30)]
BALANCED = [(10, 15), (26, 31), (100, 43), (100, 64), (100, 100), (1000, 40), (1000, 128)]


def timed(call: Callable[[], cb.Codebook]) -> tuple[cb.Codebook, float]:
    """Return the result and its seconds of CPU, which other work on the machine hardly changes."""
    started = time.process_time()
    return call(), time.process_time() - started


def distance(book: cb.Codebook) -> int:
    """Measure in plain NumPy, so that nothing the library says is trusted."""
    signs = book.matrix.astype(np.float32)
    products = signs @ signs.T
    np.fill_diagonal(products, -book.length)
    return int(book.length - products.max()) // 2


def searches_alone(sizes: list[tuple[int, int]], seed: int) -> Iterator[list[object]]:
    def codebook(search: Callable[..., cb.search.SearchResult], k: int, n: int) -> cb.Codebook:
        return search(k, n, seed=seed, n_jobs=1).codebook

    for search in (cb.search.hill_climb, cb.search.cpsat):  # compile before anything is timed
        search(12, 14, effort=0.1)
    for k, n in sizes:
        solved, seconds = timed(partial(codebook, cb.search.cpsat, k, n))
        books = cb.random_dense(k, n, seed=seed), codebook(cb.search.hill_climb, k, n), solved
        yield [f"{k} x {n}", *map(distance, books), cb.upper_bound(k, n).value, f"{seconds:.1f} s"]


def weighted(seed: int) -> Iterator[list[object]]:
    for k, n, weight in WEIGHTED:
        call = partial(cb.design, k, n, weight=weight, seed=seed, n_jobs=1)
        call()
        book, seconds = timed(call)
        assert ((book.matrix > 0).sum(axis=1) == weight).all()
        bound = cb.upper_bound(k, n, weight=weight).value
        yield [f"{k:,} x {n}", weight, cb.row_distance(book), bound, f"{seconds:.2f} s"]


def balanced(seed: int) -> Iterator[list[object]]:
    for k, n in BALANCED:
        books = [cb.design(k, n, balanced=is_asked, seed=seed) for is_asked in (False, True)]
        figures = [(distance(b), np.sum(abs(b.matrix.sum(axis=0)) <= 1)) for b in books]
        yield [f"{k:,} x {n}", *figures[0], *figures[1]]


def at_the_records(table: Path, seed: int) -> Iterator[list[object]]:
    """Ask for a share of the words of every record code that has 2n to 4,096 of them."""
    with table.open() as lines:
        names = "length", "distance", "weight", "lower"
        rows = [[int(row[name]) for name in names] for row in csv.DictReader(lines)]
    records = [(n, d, w, size) for n, d, w, size in rows if 2 * w <= n and 2 * n <= size <= 4096]
    for share in (0.6, 0.8, 0.9, 1):
        reached, seconds = 0, []
        for n, record, weight, size in records:
            k = math.ceil(share * size)
            book, spent = timed(partial(cb.design, k, n, weight=weight, seed=seed, n_jobs=1))
            reached += distance(book) >= record
            seconds.append(spent)
        yield [
            f"{share:.0%}",
            f"{reached} of {len(records)}",
            f"{statistics.median(seconds):.2f} s",
        ]


def main() -> None:
    parts = ["solvable", "others", "weight", "balanced", "records"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=parts, action="append", help="default: all")
    parser.add_argument("--records", type=Path, default=Path("../shared/records"))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chosen, seed, table = (
        options.part or parts,
        options.seed,
        options.records / "constant_weight.csv",
    )
    print(machine())
    header = ["size", "best of 10,000", "hill_climb", "cpsat", "bound", "time of cpsat"]
    if "solvable" in chosen:
        print_table(header, searches_alone(SOLVABLE, seed))
    if "others" in chosen:
        print_table(header, searches_alone([size for size in BINARY if size not in SOLVABLE], seed))
    if "weight" in chosen:
        print_table(["size", "weight", "distance", "bound", "time"], weighted(seed))
    if "balanced" in chosen:
        header = ["size", "distance", "even columns", "distance if balanced", "even columns"]
        print_table(header, balanced(seed))
    if "records" in chosen and table.exists():
        header = ["words asked for", "at the record distance", "median time"]
        print_table(header, at_the_records(table, seed))


if __name__ == "__main__":
    main()
