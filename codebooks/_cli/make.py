"""The commands that write a codebook without a search."""

import enum
from typing import Annotated

from typer import Argument, Option

import codebooks as cb
from codebooks._cli import flags
from codebooks._cli.streams import Destination, read_classes, read_codebook
from codebooks._codebook.codebook import Codebook
from codebooks._formats.options import ReadOptions
from codebooks._types import Labels

# Pairs of classes times columns: about a second of measuring.
_CHEAP_TO_MEASURE = 10**10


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

Length = Annotated[
    int | None, Argument(metavar="LENGTH", help="The number of columns, one for each learner.")
]


def generate(
    family: Annotated[Family, Argument(metavar="FAMILY", help=", ".join(Family) + ".")],
    classes: flags.Classes,
    length: Length = None,
    trials: Annotated[
        int | None, Option(metavar="N", help="Random draws to choose among; 10,000 by default.")
    ] = None,
    seed: flags.Seed = 0,
    encoding: flags.Encoding = None,
    output: flags.Output = None,
    format: flags.Format = None,
    transpose_output: flags.TransposeOutput = False,
    zero_one: flags.ZeroOne = False,
    bare: flags.Bare = False,
    quiet: flags.Quiet = False,
) -> None:
    """Make a codebook of a named family."""
    destination = Destination(output, format, transpose_output, zero_one, bare)
    options: dict[str, int] = {"seed": seed} if family in _RANDOM else {}
    for name, value, families in (("length", length, _ANY_LENGTH), ("trials", trials, _RANDOM)):
        if value is not None:
            if family not in families:
                raise ValueError(f"{family} takes no {name}; only {', '.join(families)} do")
            options[name] = value
    book = getattr(cb, family.name)(all_classes(classes, encoding), **options)
    destination.write(book, None if quiet else summary_of(book))


@flags.reads_codebook
def convert(
    source: flags.Source,
    reading: ReadOptions,
    target: Annotated[
        str | None, Argument(metavar="OUTPUT", help="The file to write; the same as -o.")
    ] = None,
    output: flags.Output = None,
    format: flags.Format = None,
    transpose_output: flags.TransposeOutput = False,
    zero_one: flags.ZeroOne = False,
    bare: flags.Bare = False,
    quiet: flags.Quiet = False,
) -> None:
    """Write a codebook in another format."""
    if target is not None and output is not None:
        raise ValueError(f"name one output, not both {target} and {output}")
    destination = Destination(target or output, format, transpose_output, zero_one, bare)
    book = read_codebook(source, reading, quiet=quiet)
    destination.write(book, None if quiet else _size(book))


def all_classes(text: str, encoding: str | None) -> int | Labels:
    classes = read_classes(text, encoding)
    if isinstance(classes, tuple) and len(classes) < 2:
        raise ValueError(f"{text!r} is not a count, or a list or file of at least 2 labels")
    return classes


def _size(book: Codebook) -> str:
    return f"{book.n_classes:,} classes x {book.length:,} columns, {book.kind}"


def summary_of(book: Codebook) -> str:
    """Describe a codebook made just now: the provenance of a loaded one is not to be trusted."""
    record = book.provenance
    distance = record.get("row_distance")
    if distance is None:
        if book.n_classes**2 * book.length > _CHEAP_TO_MEASURE:
            return _size(book)
        distance = cb.row_distance(book)
    summary = f"{_size(book)}; row distance {distance}"
    if record.get("is_optimal"):
        return f"{summary}, optimal"
    return f"{summary}, bound {record['upper_bound']}" if "upper_bound" in record else summary
