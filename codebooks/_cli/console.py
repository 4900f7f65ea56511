"""Exit statuses, and what goes to standard error: progress, warnings and mistakes."""

from __future__ import annotations

import io
import re
import sys
import time
from typing import TYPE_CHECKING, Self

from codebooks._formats.options import FileFormatError

# A quoted label, or a call such as design(weight=4), is left as it is.
_ARGUMENT = re.compile(
    r"(?P<kept>(?<!\w)'[^']*'|\w\([^)]*\))|"
    r"\b(?P<name>alphabet|balanced|classes|columns|column_distance|density|distance|effort|length|scale|"
    r"weight|letters)=(?P<value>True|False|'\w+'|\d+(\.\d+)?)"
)
_SWITCHES = {
    "balanced=True": "--balanced",
    "balanced=False": "--no-balanced",
    "weight=True": "--keep-weight",
    "weight=False": "--any-weight",
}


def show_warning(message: Warning | str, *where: object, **more: object) -> None:
    note(f"codebooks: warning: {_as_flags(str(message))}")


def _as_flags(message: str) -> str:
    """Spell the arguments that the library's messages name as this program's flags."""

    def spell(argument: re.Match[str]) -> str:
        if argument["kept"]:
            return argument[0]
        name, value = argument["name"], argument["value"].strip("'")
        flag = "length" if name == "length" else "--" + name.replace("_", "-")
        return _SWITCHES.get(argument[0], f"{flag} {value}")

    return _ARGUMENT.sub(spell, message)


def explain(error: Exception) -> str | None:
    """Word a user's mistake; None for a fault of ours, which deserves its traceback."""
    # Typer's usage errors have no public base class that all its releases share.
    if hasattr(error, "format_message"):
        if re.match(r"-\d", getattr(error, "option_name", "")):
            return "counts cannot be negative"
        return f"{error.format_message()} (see --help)"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, ImportError | OSError | FileFormatError):
        return str(error)
    return _as_flags(str(error)) if isinstance(error, TypeError | ValueError) else None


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
