"""What long work tells its caller."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Progress:
    """The argument of a ``progress`` callback, which runs on the calling thread.

    Attributes
    ----------
    stage : str
        What is being done, in a few words.
    fraction : float
        The share of that stage's budget that is spent, from 0 to 1.
    row_distance, upper_bound : int or None
        In a search, the best row distance so far and the most that is possible.
    """

    __module__ = "codebooks"

    stage: str
    fraction: float
    row_distance: int | None = None
    upper_bound: int | None = None


ProgressCallback: TypeAlias = Callable[[Progress], object]
