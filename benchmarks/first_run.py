"""Time whole processes with an empty cache of kernels: small commands, and first designs."""

import argparse
import os
import random
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from scale import measure
from timing import machine, print_table

import codebooks as cb

REPEATS = 3


def first_and_later(arguments: list[str]) -> tuple[float, float]:
    """Return the median seconds of a run with an empty cache, and of the run after it."""
    runs = []
    for _ in range(REPEATS):
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            runs.append([measure(arguments, environment)[0] for _ in range(2)])
    first, later = map(statistics.median, zip(*runs, strict=True))
    return first, later


def small_commands() -> Iterator[list[str]]:
    peer = first_and_later(["-c", "import numba"])[1]
    yield ["`python -c 'import numba'`", f"{peer:.2f} s", "1.0"]
    with tempfile.TemporaryDirectory() as folder:
        cb.save(cb.random_dense(100, 30, trials=1), Path(folder, "book.csv"))
        for command in (
            "audit {}book.csv",
            "bound 300 26",
            "convert {}book.csv {}book.json",
            "generate hadamard 26 31",
            "generate bch 100 31",
            "generate random-dense 26 47",
        ):
            words = [word.format(folder + os.sep) for word in command.split()]
            first = first_and_later(["-m", "codebooks", *words])[0]
            name = command.replace("{}", "")
            yield [f"`codebooks {name}`", f"{first:.2f} s", f"{first / peer:.1f}"]


def first_designs(count: int, seed: int) -> Iterator[list[str]]:
    rng, ratios = random.Random(seed), []
    for _ in range(count):
        size = rng.randint(9, 128), rng.randint(9, 128)
        first, later = first_and_later(["-c", f"import codebooks; codebooks.design{size}"])
        ratios.append(first / later)
        yield ["{} x {}".format(*size), f"{first:.2f} s", f"{later:.2f} s", f"{ratios[-1]:.1f}"]
    yield ["median; worst", "", "", f"{statistics.median(ratios):.1f}; {max(ratios):.1f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, default=10, help="how many random sizes to design")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print(machine())
    print_table(["command", "first run", "ratio"], small_commands())
    designs = first_designs(options.sizes, options.seed)
    print_table(["design", "first run", "later runs", "ratio"], designs)
