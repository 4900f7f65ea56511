"""Go through a large table in blocks of rows, so that a time limit and Ctrl-C are heeded."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

# It is told the share of the work that is done, and says whether there is time for more.
KeepGoing: TypeAlias = Callable[[float], bool]

_ENTRIES_PER_BLOCK = 2**21


class OutOfTimeError(Exception):
    """The time ran out in the middle of a table."""


def always(fraction: float) -> bool:
    return True


def row_blocks(n_rows: int, width: int, keep_going: KeepGoing) -> Iterator[slice]:
    """Yield slices of the rows. A small table is a single block, which is never cut short."""
    step = max(1, _ENTRIES_PER_BLOCK // width)
    for start in range(0, n_rows, step):
        if step < n_rows and not keep_going(start / n_rows):
            raise OutOfTimeError
        yield slice(start, min(start + step, n_rows))
