"""Exit statuses, and what goes to standard error."""

from __future__ import annotations

import io
import sys
import time
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    import rich.progress

    from codebooks._runtime.progress import Progress

EXIT_CHECK_FAILED = 1
EXIT_MISTAKE = 2

_BAR_DELAY = 0.5
_LOG_INTERVAL = 5.0


def prepare_streams() -> None:
    """Keep a label that the terminal cannot show from ending the program."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def note(message: str) -> None:
    print(message, file=sys.stderr)


class ProgressDisplay:
    """A ``progress`` callback for long work: a bar on a terminal, and spaced lines in a log."""

    def __init__(self, *, quiet: bool) -> None:
        self._quiet = quiet
        self._is_terminal = sys.stderr.isatty()
        self._due = time.monotonic() + (_BAR_DELAY if self._is_terminal else _LOG_INTERVAL)
        self._bar: rich.progress.Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        if self._bar is not None:
            self._bar.stop()

    def __call__(self, progress: Progress) -> None:
        if self._quiet or time.monotonic() < self._due:
            return
        text = progress.stage
        if progress.row_distance:  # 0 until there is a codebook
            text += f", row distance {progress.row_distance}"
            if progress.upper_bound is not None:
                text += f" of at most {progress.upper_bound}"
        if self._is_terminal:
            self._bar = self._bar or _start_bar()
            self._bar.update(self._bar.task_ids[0], description=text, completed=progress.fraction)
        else:
            note(f"{text}: {progress.fraction:.0%}")
            self._due = time.monotonic() + _LOG_INTERVAL


def _start_bar() -> rich.progress.Progress:
    from rich import console, progress

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("", total=1)
    bar.start()
    return bar
