"""The hunt for a code that beats the published tables, with a ledger of what it has cost."""

import json
import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from codebooks.search._catalogue import store
from hunt import files
from hunt.nonlinear.search import NonlinearSearch
from hunt.origins import Effort
from hunt.rounds import merge

PATH = Path(__file__).with_name("ledger.jsonl")
_WORK_OF_A_TURN = 10 * 10**9


@dataclass
class Line:
    """A cell and its published record; the most words that the hunt has found; its cost so far."""

    alphabet: int
    length: int
    distance: int
    record: int
    reached: int = 0
    turns: int = 0
    cpu_seconds: float = 0

    @property
    def cell(self) -> str:
        return f"{self.alphabet},{self.length},{self.distance}"

    def __str__(self) -> str:
        verdict = ", which it BEATS" if self.reached > self.record else ""
        return (
            f"A_{self.alphabet}({self.length}, {self.distance}): {self.reached} words in "
            f"{self.cpu_seconds / 60:.1f} CPU-minutes; the record is {self.record}{verdict}"
        )


def read(path: Path) -> list[Line]:
    lines = path.read_text(encoding="ascii").splitlines()
    return [Line(**json.loads(line)) for line in lines if line.strip()]


def take_turn(
    path: Path, folder: Path, work: int = _WORK_OF_A_TURN, only: Collection[str] = ()
) -> Line:
    """Search the cell that has had the fewest turns. Its turn's number is the seed."""
    ledger, started = read(path), time.process_time()
    chosen = [line for line in ledger if not only or line.cell in only]
    line = min(chosen, key=lambda each: each.turns)
    q, cell = line.alphabet, (line.length, line.distance)
    effort = Effort(work, np.random.default_rng([q, *cell, line.turns]))
    search = NonlinearSearch(q, store.read(folder, q), {cell: 2 * line.record}, effort)
    search.explore()
    merge(folder, q, search.found)
    line.reached, line.turns = max(line.reached, search.reached[cell]), line.turns + 1
    line.cpu_seconds = round(line.cpu_seconds + time.process_time() - started, 1)
    files.write_lines(path, map(vars, ledger))
    return line
