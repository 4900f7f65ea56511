"""Time how long each kind of request goes on past its `time_limit`, and past Ctrl-C."""

import argparse
import signal
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
from timing import machine, print_table

import codebooks as cb

Call = Callable[..., object]


def requests() -> dict[str, Call]:
    design, rng = cb.design, np.random.default_rng(0)
    panel, sparse = design(100, 24, weight=6, effort=0), design(40, 90, density=0.5, effort=0)
    binary, large = design(150, 45, effort=0), design(20_000, 64, effort=0)
    return {
        "binary": partial(design, 70, 45),
        "binary, long": partial(design, 300, 900),
        "few classes": partial(design, 10, 90),
        "column floor": partial(design, 40, 60, column_distance=17),
        "huge": partial(design, 1_000_000, 100),
        "past the catalogue": partial(design, 100_000, 300),
        "weight": partial(design, 60, 40, weight=9),
        "weight, block design": partial(design, 45, 70, weight=14),
        "weight, catalogued": partial(design, 700, 40, weight=6),
        "weight, large": partial(design, 10_000, 64, weight=32),
        "weight, large and light": partial(design, 100_000, 64, weight=14),
        "balanced": partial(design, 100, 43, balanced=True),
        "balanced, large": partial(design, 30_000, 90, balanced=True),
        "q-ary": partial(design, 200, 30, alphabet=6),
        "q-ary, large": partial(design, 50_000, 60, alphabet=10),
        "wide alphabet": partial(design, 100_000, 32, alphabet=3000),
        "ternary": partial(design, 60, 100, density=0.5),
        "ternary, large": partial(design, 2000, 300, density=0.4),
        "no length": partial(design, 300, alphabet=6),
        "distance": partial(design, 90, distance=21),
        "distance, ternary": partial(design, 60, distance=8, density=0.5),
        "distance, weight": partial(design, 5000, distance=12, weight=14),
        "similar classes": partial(design, 1000, 64, embedding=rng.normal(size=(1000, 64))),
        "extend": partial(cb.extend, binary, classes=120, columns=5),
        "extend, large": partial(cb.extend, large, classes=20_000),
        "extend a panel": partial(cb.extend, panel, classes=900),
        "extend, ternary": partial(cb.extend, sparse, classes=10),
        "frontier": partial(cb.frontier, 1000),
        "frontier, q-ary": partial(cb.frontier, 300, alphabet=6),
        "search.tabu": partial(cb.search.tabu, 1000, 100),
        "search.hill_climb": partial(cb.search.hill_climb, 1000, 100),
        "search.cpsat": partial(cb.search.cpsat, 200, 100),
    }


def overrun(call: Call, seconds: float, timer: int | None) -> float:
    """Stop the call by its time limit or, given a timer, by what Ctrl-C raises."""
    started = time.perf_counter()
    with suppress(KeyboardInterrupt, ValueError):  # a floor may be unmet when the time is up
        if timer is not None:
            signal.setitimer(timer, max(seconds, 0.001))  # 0 would switch it off
        call(effort=1000, time_limit=seconds if timer is None else None, n_jobs=1)
    if timer is not None:
        signal.setitimer(timer, 0)
    return max(0, time.perf_counter() - started - seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, nargs="+", default=[0.1, 1], help="when to stop")
    parser.add_argument("--kind", action="append", help="time only these kinds")
    parser.add_argument("--cpu", action="store_true", help="count processor time, if under load")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for alarm in (signal.SIGALRM, signal.SIGPROF):
        signal.signal(alarm, signal.default_int_handler)
    timer = signal.ITIMER_PROF if options.cpu else signal.ITIMER_REAL
    if options.cpu:
        time.perf_counter = time.process_time

    def row(kind: str, call: Call) -> list[str]:
        call(effort=0.01, time_limit=10, n_jobs=1)  # compiles the kernels, and loads the catalogue
        waits = (max(overrun(call, s, stop) for s in options.seconds) for stop in (None, timer))
        return [kind, *(f"{wait:.2f} s" for wait in waits)]

    print(machine())
    chosen = (item for item in requests().items() if not options.kind or item[0] in options.kind)
    print_table(["request", "past the time limit", "past Ctrl-C"], (row(*item) for item in chosen))


if __name__ == "__main__":
    main()
