"""What the benchmarks share: a stopwatch, the machine's name and Markdown tables."""

import math
import os
import platform
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from pathlib import Path


def best_seconds(
    *calls: Callable[[], object], seconds: float = 3, clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    """Return each call's fastest run. They take turns, so that all meet the same load."""
    best, deadline = [math.inf] * len(calls), time.perf_counter() + seconds
    for round_ in count():
        if round_ >= 3 and time.perf_counter() > deadline:
            break
        for index, call in enumerate(calls):
            started = clock()
            call()
            best[index] = min(best[index], clock() - started)
    return best


def machine() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    name = next(
        (line.split(": ")[1] for line in lines if "model name" in line), platform.processor()
    )
    has_popcount = any("avx512_vpopcntdq" in line for line in lines)
    return (
        f"{name}, {os.cpu_count()} cores, "
        f"{'with' if has_popcount else 'no'} AVX-512 popcount, Python {platform.python_version()}"
    )


def print_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    print()
    print("|", " | ".join(map(str, header)), "|")
    print("|" + "---|" * len(header))
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
