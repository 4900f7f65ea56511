"""Word the library's errors and warnings for the command line."""

import re

from codebooks._cli.console import note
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
