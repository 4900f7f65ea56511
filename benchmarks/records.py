"""Print the share of all sizes at which `design`'s plans reach the best distance known.

Plans are what constructions and the catalogue guarantee. No search is run, so `design` itself can
do better. Each number of classes k weighs 1/k, which spreads them evenly on a logarithmic scale.
"""

import argparse
import csv
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from timing import print_table

from codebooks._generators.assembly.plan import Planner
from codebooks._types import Array
from codebooks.search._catalogue.family import symbol_blocks
from codebooks.search._catalogue.store import served_length
from codebooks.search._constructions import binary, near_repeats

TABLES = ("best_known", "linear_qary", "general_qary")


@dataclass(frozen=True)
class Region:
    name: str
    alphabet: int
    classes: tuple[int, int]
    holds: Callable[[int, Array], Array]  # which lengths it has, for a number of classes


REGIONS = [
    Region(
        "at most 2n classes, n from 6 to 256", 2, (11, 512), lambda k, n: (k <= 2 * n) & (n >= 6)
    ),
    Region("over 2n classes, n to 28", 2, (16, 1024), lambda k, n: (k > 2 * n) & (n <= 28)),
    Region("over 2n classes, n from 29 to 256", 2, (65, 1024), lambda k, n: (k > 2 * n) & (n > 28)),
    Region("n from 16 to 256", 2, (1025, 65536), lambda k, n: n >= 16),
    Region("n from 4 to 64", 3, (16, 1024), lambda k, n: n >= 4),
    Region("n from 4 to 64", 4, (16, 1024), lambda k, n: n >= 4),
    Region("n from 4 to 64", 3, (1025, 65536), lambda k, n: n >= 4),
    Region("n from 4 to 64", 4, (1025, 65536), lambda k, n: n >= 4),
]


def read_rows(path: Path) -> list[dict[str, int]]:
    with path.open(encoding="utf-8") as lines:
        return [{k: int(v) for k, v in row.items() if v.isdigit()} for row in csv.DictReader(lines)]


@cache
def known_codes(folder: Path, alphabet: int) -> Array:
    """Return the length, distance and number of words of each published code."""
    codes = []
    for row in (row for name in TABLES for row in read_rows(folder / f"{name}.csv")):
        if row.get("alphabet", 2) == alphabet and row["length"] <= served_length(alphabet):
            if "dimension" in row:
                distance, words = row["lower"], alphabet ** row["dimension"]
            else:
                distance, words = row["distance"], row.get("classes") or row["lower"]
            codes.append((row["length"], distance, min(words, 2**62)))
    return np.array(codes)


def records(folder: Path, alphabet: int, n_classes: int) -> Array:
    lengths, distances, words = known_codes(folder, alphabet).T
    best = np.zeros(served_length(alphabet) + 1, dtype=np.int64)
    np.maximum.at(best, lengths, distances * (words >= n_classes))
    return best


@cache
def planned(alphabet: int, n_classes: int) -> Array:
    longest = served_length(alphabet)
    if alphabet > 2:
        plans = Planner(symbol_blocks(alphabet, n_classes), longest)
        return np.array([plans.distance(length) for length in range(longest + 1)])
    distances = list(map(binary.planner(n_classes, longest).distance, range(longest + 1)))
    for length in range(min(longest + 1, (n_classes + 1) // 2)):
        if block := near_repeats.better_block(n_classes, length, distances[length]):
            distances[length] = block.distance
    return np.array(distances)


def shortfalls(folder: Path, alphabet: int, low: int, high: int) -> Iterator[tuple[range, Array]]:
    """Split the numbers of classes into runs that have the same plans and the same records."""
    ends = [(records(folder, alphabet, k), planned(alphabet, k)) for k in (low, high)]
    if np.array_equal(*ends):
        yield range(low, high + 1), ends[0][0] - ends[0][1]
    else:
        yield from shortfalls(folder, alphabet, low, (low + high) // 2)
        yield from shortfalls(folder, alphabet, (low + high) // 2 + 1, high)


def region_row(folder: Path, region: Region, misses: int) -> list[object]:
    q, lengths = region.alphabet, np.arange(served_length(region.alphabet) + 1)
    total, worst, missed = 0.0, 0, Counter[str]()
    for classes, short in shortfalls(folder, q, *region.classes):
        for k in classes:
            # Sizes with hardly more columns than digits are left out.
            is_counted = region.holds(k, lengths) & (lengths > np.log(k) / np.log(q) + 1 + 1e-9)
            total += is_counted.sum() / k
            worst = max(worst, int(short[is_counted].max(initial=0)))
            for length in np.flatnonzero(is_counted & (short > 0)):
                missed[f"{q ** np.ceil(np.log(k) / np.log(q) - 1e-9):.0f} x {length}"] += 1 / k
    largest = [f"{size} ({weight / total:.2%})" for size, weight in missed.most_common(misses)]
    share = f"{1 - missed.total() / total:.1%}"
    return [
        q,
        "{:,} to {:,}".format(*region.classes),
        region.name,
        share,
        worst,
        ", ".join(largest),
    ]


def whole_code_rows(folder: Path) -> Iterator[list[object]]:
    """Ask for every word of each short record code."""
    rows = [row for row in read_rows(folder / "general_qary.csv") if 11 <= row["lower"] <= 1024]
    for q in sorted({row["alphabet"] for row in rows}):
        cells = [(r["length"], r["distance"], r["lower"]) for r in rows if r["alphabet"] == q]
        missed = [f"{k} x {n}" for n, d, k in cells if planned(q, k)[n] < d]
        yield [q, len(cells), len(cells) - len(missed), ", ".join(missed)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=Path, default=Path("../shared/records"))
    parser.add_argument("--misses", type=int, default=3, help="how many to name in each region")
    options = parser.parse_args()
    print_table(
        ["symbols", "classes", "columns", "at the record", "worst miss", "largest misses, up to"],
        (region_row(options.records, region, options.misses) for region in REGIONS),
    )
    print_table(
        ["symbols", "record codes", "reached whole", "missed"], whole_code_rows(options.records)
    )


if __name__ == "__main__":
    main()
