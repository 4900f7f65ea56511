"""Check that no design is worse than a release's, on seeded requests of every kind.

Run `record FILE` with a Python that has the release installed, then `compare FILE` with this one.
"""

import argparse
import json
import time
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from timing import print_table

import codebooks as cb

Arguments = dict[str, Any]


def requests(count: int, seed: int) -> Iterator[tuple[str, Arguments]]:
    rng = np.random.default_rng(seed)

    def between(low: float, high: float) -> int:
        return round(float(np.exp(rng.uniform(np.log(low), np.log(high)))))

    def size(fewest: int = 11, most: int = 300, longest: int = 100) -> Arguments:
        k = between(fewest, most)
        return {"classes": k, "length": between(k.bit_length() + 3, longest)}

    def with_weight(low: float, high: float) -> Arguments:
        length = between(16, 64)
        weight = max(3, round(length * rng.uniform(low, high)))
        return {"classes": between(12, 500), "length": length, "weight": weight}

    def sparse() -> Arguments:
        density = round(float(rng.uniform(0.4, 0.8)), 1)
        return {"classes": between(8, 60), "length": between(30, 90), "density": density}

    def by_distance() -> Arguments:
        return {"classes": between(8, 200), "distance": between(3, 12)}

    kinds = {
        "binary": size,
        "binary, long": lambda: size(11, 100, 300),
        "few classes": lambda: {"classes": (k := between(6, 12)), "length": between(k, 31)},
        "large": lambda: size(1000, 50_000, 300),
        "column floor": lambda: size(20, 80, 40) | {"column_distance": between(4, 8)},
        "ternary": sparse,
        "q-ary": lambda: size(11, 300, 30) | {"alphabet": between(3, 16)},
        "wide alphabet": lambda: size(2000, 20_000, 24) | {"alphabet": between(300, 1500)},
        "light weight": lambda: with_weight(0.08, 0.25),
        "heavy weight": lambda: with_weight(0.25, 0.6),
        "large, one weight": lambda: with_weight(0.2, 0.5) | {"classes": between(1000, 8000)},
        "balanced": lambda: size() | {"balanced": True},
        "balanced, other": lambda: (
            (sparse() if rng.random() < 0.5 else size(11, 80, 24) | {"alphabet": between(3, 8)})
            | {"balanced": True}
        ),
        "no length": lambda: {"classes": between(5, 2000)},
        "distance": by_distance,
        "distance, q-ary": lambda: by_distance() | {"alphabet": between(3, 10)},
        "distance, weight": lambda: by_distance() | {"distance": 4, "weight": between(3, 8)},
        "extend": lambda: size() | {"added": between(1, 10) - 1, "columns": between(1, 8)},
        "extend a panel": lambda: with_weight(0.15, 0.3) | {"added": between(1, 20), "columns": 0},
        "similar classes": lambda: size(11, 100, 60) | {"distance": 2, "dimensions": 8},
    }
    for index in range(count):
        kind = list(kinds)[index % len(kinds)]
        yield kind, kinds[kind]() | {"seed": index}


def answer(arguments: Arguments, old: list[list[int]] | None) -> Arguments:
    """Design, or extend the codebook that the release extended."""
    arguments = arguments | {"n_jobs": 1}
    if dimensions := arguments.pop("dimensions", 0):
        rng = np.random.default_rng(arguments["seed"])
        arguments["embedding"] = rng.normal(size=(arguments["classes"], dimensions))
    added, columns = arguments.pop("added", 0), arguments.pop("columns", 0)
    started = time.process_time()
    try:
        if added or columns:
            old = old or cb.design(**arguments, effort=0.1).matrix.tolist()
            weight, seed = arguments.get("weight"), arguments["seed"]
            book = cb.extend(old, classes=added, columns=columns, weight=weight, seed=seed)
        else:
            book = cb.design(**arguments)
    except ValueError:
        return {"rank": [], "old": old, "seconds": time.process_time() - started}
    seconds = time.process_time() - started
    rank = [cb.row_distance(book), cb.column_distance(book)]
    if dimensions:  # the distance is only a floor
        rank = [min(rank[0], arguments["distance"])]
    elif "length" not in arguments:
        rank = [-book.length if "distance" in arguments else rank[0] / book.length, *rank]
    return {"rank": rank, "old": old, "seconds": seconds}


def compare(recorded: list[Arguments]) -> bool:
    """A rank is the row and the column distance, after the length where that was left open."""
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for then in recorded:
        now = answer(then["request"], then["old"])
        verdict = "same" if now["rank"] == then["rank"] else "better"
        if now["rank"] < then["rank"]:
            verdict = "worse columns" if now["rank"][:-1] == then["rank"][:-1] else "worse"
            print(f"{verdict}: {then['request']} gave {then['rank']}, now {now['rank']}")
        for kind in (then["kind"], "all"):
            tallies[kind].update({verdict: 1, "s then": then["seconds"], "s now": now["seconds"]})
    tallies["all"] = total = tallies.pop("all")
    columns = ["better", "same", "worse columns", "worse", "s then", "s now"]
    rows = ([kind, *(round(tally[name]) for name in columns)] for kind, tally in tallies.items())
    print_table(["kind", *columns], rows)
    return not total["worse"] and not total["worse columns"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["record", "compare"])
    parser.add_argument("file", type=Path)
    parser.add_argument("--count", type=int, default=200, help="requests to record")
    parser.add_argument("--seed", type=int, default=0, help="of the requests to record")
    parser.add_argument("--kind", action="append", help="compare only these kinds")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    if options.action == "record":
        recorded = [
            {"kind": kind, "request": request, **answer(request, None)}
            for kind, request in requests(options.count, options.seed)
        ]
        options.file.write_text(json.dumps(recorded))
        return
    recorded = json.loads(options.file.read_text())
    is_sound = compare([r for r in recorded if not options.kind or r["kind"] in options.kind])
    raise SystemExit(0 if is_sound else 1)


if __name__ == "__main__":
    main()
