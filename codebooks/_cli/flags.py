"""Arguments and options that several commands share."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

CLASSES_HELP = "A count, labels separated by commas, or a file with one label a line."

Classes = Annotated[str, Argument(metavar="CLASSES", help=CLASSES_HELP)]
Source = Annotated[str, Argument(metavar="FILE", help="A codebook file, or - for standard input.")]

Alphabet = Annotated[int, Option(metavar="Q", help="Symbols in each column; above 2 is q-ary.")]
Density = Annotated[
    float, Option(metavar="SHARE", help="Below 1, ternary: the most of a column that is non-zero.")
]
Weight = Annotated[int | None, Option(metavar="W", help="Exactly this many ones in every row.")]
Effort = Annotated[float, Option(metavar="X", help="Multiplies the work spent searching.")]
Length = Annotated[
    int | None, Argument(metavar="LENGTH", help="The number of columns, one for each learner.")
]
Seed = Annotated[int, Option(metavar="N", help="The same seed gives the same result.")]
Jobs = Annotated[int | None, Option("--jobs", "-j", metavar="N", help="Threads; all by default.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress or summary.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Plot = Annotated[
    Path | None, Option(metavar="IMAGE", help="Also draw a picture: .png, .svg or .pdf.")
]

Truth = Annotated[
    str | None,
    Option(metavar="COLUMN", help="The heading or number of the scores' column of true classes."),
]
Scale = Annotated[
    Literal["auto", "margin", "probability"], Option("--scale", help="What the scores are.")
]

Encoding = Annotated[
    str | None, Option(metavar="CODEC", help="For text other than Unicode and Windows-1252.")
]


def text(metavar: str, help: str, *names: str) -> Any:
    """Declare an option that takes a text."""
    return Option(*names, metavar=metavar, help=help)


def switch(name: str, help: str) -> Any:
    return Option(name, help=help, show_default=False)


@dataclasses.dataclass
class Budget:
    """The flags of a search, named as the library's arguments."""

    effort: Effort = 1.0
    time_limit: Annotated[float | None, text("SECONDS", "Stop early; results then vary.")] = None
    seed: Seed = 0
    n_jobs: Jobs = None


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show each parameter that is a dataclass to Typer as one flag for each of its fields."""
    own = inspect.signature(command).parameters.values()
    groups = {each.name: each.annotation for each in own if isinstance(each.annotation, type)}
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        for name, group in groups.items():
            arguments[name] = group(**{field: arguments.pop(field) for field in fields[name]})
        command(**arguments)

    parameters = [each for each in own if each.name not in groups]
    parameters += [each for group in fields.values() for each in group.values()]
    parameters = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in parameters]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return run
