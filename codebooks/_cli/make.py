"""The commands that write a codebook without a search."""

import dataclasses
import enum
from typing import Annotated

from typer import Argument, Option

import codebooks as cb
from codebooks._cli import flags
from codebooks._cli.streams import Input, Output, all_classes, size_of, summary_of


class Family(enum.StrEnum):
    exhaustive = "exhaustive"
    random_dense = "random-dense"
    random_sparse = "random-sparse"
    bch = "bch"
    hadamard = "hadamard"
    one_vs_all = "one-vs-all"
    one_vs_one = "one-vs-one"
    ordinal = "ordinal"
    ternary_complete = "ternary-complete"


_RANDOM = (Family.random_dense, Family.random_sparse)
_ANY_LENGTH = (*_RANDOM, Family.bch, Family.hadamard)


def generate(
    family: Annotated[Family, Argument(metavar="FAMILY", help=", ".join(Family) + ".")],
    classes: flags.Classes,
    output: Output,
    length: flags.Length = None,
    trials: Annotated[
        int | None, Option(metavar="N", help="Random draws to choose among; 10,000 by default.")
    ] = None,
    seed: flags.Seed = 0,
    encoding: flags.Encoding = None,
    quiet: flags.Quiet = False,
) -> None:
    """Make a codebook of a named family."""
    options: dict[str, int] = {"seed": seed} if family in _RANDOM else {}
    for name, value, families in (("length", length, _ANY_LENGTH), ("trials", trials, _RANDOM)):
        if value is not None:
            if family not in families:
                raise ValueError(f"{family} takes no {name}; only {', '.join(families)} do")
            options[name] = value
    book = getattr(cb, family.name)(all_classes(classes, encoding, quiet), **options)
    output.write(book, None if quiet else summary_of(book))


def convert(
    source: flags.Source,
    reading: Input,
    output: Output,
    target: Annotated[
        str | None, Argument(metavar="OUTPUT", help="The file to write; the same as -o.")
    ] = None,
    quiet: flags.Quiet = False,
) -> None:
    """Write a codebook in another format."""
    if target is not None and output.path is not None:
        raise ValueError(f"name one output, not both {target} and {output.path}")
    output = output if target is None else dataclasses.replace(output, path=target)
    book = reading.codebook(source, quiet)
    output.write(book, None if quiet else size_of(book))
