"""Run short kernel calls on threads.

The pool lives for one call, so nothing survives into a forked child, and the calling thread
only waits, so it sees Ctrl-C at once.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from codebooks._checks.validation import check_count

Task = TypeVar("Task")
Result = TypeVar("Result")


def check_jobs(n_jobs: int | None) -> int:
    """None and -1 mean every core, -2 all but one, and so on."""
    jobs = -1 if n_jobs is None else check_count("n_jobs", n_jobs, -(2**16))
    if jobs == 0:
        raise ValueError("n_jobs must not be 0: use 1 for one thread, or None for every core")
    return jobs


def count_threads(n_jobs: int | None) -> int:
    jobs = check_jobs(n_jobs)
    return jobs if jobs > 0 else max(1, _cores() + 1 + jobs)


@cache
def _cores() -> int:
    """Count as joblib does, which knows a container's quota. It is slow to import."""
    import joblib

    return int(joblib.cpu_count())


def map_in_order(
    work: Callable[[Task], Result], tasks: Sequence[Task], n_jobs: int | None
) -> Iterator[Result]:
    check_jobs(n_jobs)
    threads = min(count_threads(n_jobs), len(tasks)) if len(tasks) > 1 else 1
    if threads <= 1:
        yield from map(work, tasks)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield from pool.map(work, tasks)
    finally:
        pool.shutdown(cancel_futures=True)
