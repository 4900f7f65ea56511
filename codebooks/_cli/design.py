"""The commands that search for a codebook."""

import enum
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer import Option

import codebooks as cb
from codebooks._cli import EXIT_INTERRUPTED, flags
from codebooks._cli.console import ProgressDisplay, note
from codebooks._cli.make import Length, all_classes, summary_of
from codebooks._cli.streams import (
    Destination,
    check_one_standard_input,
    read_classes,
    read_codebook,
)
from codebooks._codebook.codebook import Codebook
from codebooks._formats.options import ReadOptions
from codebooks._types import Labels
from codebooks.search._run import Interrupted


class Search(enum.StrEnum):
    tabu = "tabu"
    hill_climb = "hill-climb"
    cpsat = "cpsat"


def design(
    classes: flags.Classes,
    length: Length = None,
    distance: Annotated[
        int | None,
        Option(metavar="D", help="The least row distance. With no LENGTH, find the shortest."),
    ] = None,
    column_distance: Annotated[
        int | None, Option(metavar="D", help="A floor, paid for with row distance if need be.")
    ] = None,
    alphabet: flags.Alphabet = 2,
    density: flags.Density = 1.0,
    weight: flags.Weight = None,
    balanced: Annotated[bool, Option(help="Every column splits the classes evenly.")] = False,
    embedding: Annotated[
        str | None, Option(metavar="FILE", help="Follow the classes: a vector for each.")
    ] = None,
    similarity: Annotated[
        str | None, Option(metavar="FILE", help="Or a square table, such as a confusion matrix.")
    ] = None,
    hierarchy: Annotated[
        str | None, Option(metavar="FILE", help="Or each class's path, as in animal/mammal/cat.")
    ] = None,
    search: Annotated[Search | None, Option(help="Run this search alone.")] = None,
    start: Annotated[
        str | None, Option(metavar="FILE", help="A codebook for --search to start from.")
    ] = None,
    effort: flags.Effort = 1.0,
    time_limit: flags.TimeLimit = None,
    seed: flags.Seed = 0,
    jobs: flags.Jobs = None,
    encoding: flags.Encoding = None,
    output: flags.Output = None,
    format: flags.Format = None,
    transpose_output: flags.TransposeOutput = False,
    zero_one: flags.ZeroOne = False,
    bare: flags.Bare = False,
    quiet: flags.Quiet = False,
) -> None:
    """Make the best codebook for a size.

    Ctrl-C stops the search and writes the best codebook so far.
    """
    destination = Destination(output, format, transpose_output, zero_one, bare)
    files = {"embedding": embedding, "similarity": similarity, "hierarchy": hierarchy}
    check_one_standard_input(classes, start, *files.values())
    named, likeness = _read_likeness(all_classes(classes, encoding), files, encoding)
    destination.check_holds(named, is_binary=alphabet == 2 and density == 1)
    budget = {"effort": effort, "time_limit": time_limit, "seed": seed, "n_jobs": jobs}
    request = {
        "distance": distance,
        "column_distance": column_distance,
        "alphabet": None if alphabet == 2 else alphabet,
        "density": None if density == 1 else density,
        "weight": weight,
        "balanced": balanced or None,
    }
    request = {name: value for name, value in request.items() if value is not None} | likeness
    if search is None:
        if start is not None:
            raise ValueError("--start needs --search: tabu, hill-climb or cpsat")
        _search_and_write(cb.design, (named, length), budget | request, destination, quiet)
        return
    if length is None:
        raise ValueError("--search needs a LENGTH")
    if request:
        given = " or ".join("--" + name.replace("_", "-") for name in request)
        raise ValueError(f"--search runs one plain binary search, and takes no {given}")
    first = (
        None if start is None else read_codebook(start, ReadOptions(encoding=encoding), quiet=quiet)
    )

    def run(**options: Any) -> Codebook:
        book: Codebook = getattr(cb.search, search.name)(named, length, **options).codebook
        return book

    _search_and_write(run, (), budget | {"start": first}, destination, quiet)


def _read_likeness(
    classes: int | Labels, files: dict[str, str | None], encoding: str | None
) -> tuple[int | Labels, dict[str, Any]]:
    """Return the classes, and the argument of `design` that says which of them are alike."""
    given = {name: source for name, source in files.items() if source is not None}
    if not given:
        return classes, {}
    if len(given) > 1:
        raise ValueError("give only one of --embedding, --similarity and --hierarchy")
    from codebooks._cli.inputs.likeness import READERS

    ((name, source),) = given.items()
    classes, values = READERS[name](source, classes, encoding)
    return classes, {name: values}


@flags.reads_codebook
def extend(
    source: flags.Source,
    reading: ReadOptions,
    classes: Annotated[
        str | None,
        Option("--classes", metavar="CLASSES", help=f"Classes to add. {flags.CLASSES_HELP}"),
    ] = None,
    columns: Annotated[int, Option(metavar="N", help="Columns to add.")] = 0,
    weight: flags.Weight = None,
    keep_weight: Annotated[
        bool | None,
        Option(
            "--keep-weight/--any-weight",
            help="Whether new rows get as many ones as the old; by default, if designed so.",
            show_default=False,
        ),
    ] = None,
    balanced: Annotated[
        bool | None,
        Option(help="Whether columns stay even; by default, if designed so.", show_default=False),
    ] = None,
    similarity: Annotated[
        str | None,
        Option(metavar="FILE", help="A confusion matrix: new columns part the confused classes."),
    ] = None,
    scores: Annotated[
        str | None,
        Option(metavar="FILE", help="Trained learners' scores: they choose the new classes' rows."),
    ] = None,
    truth: flags.Truth = None,
    scale: flags.Scale = "auto",
    effort: flags.Effort = 1.0,
    time_limit: flags.TimeLimit = None,
    seed: flags.Seed = 0,
    jobs: flags.Jobs = None,
    output: flags.Output = None,
    format: flags.Format = None,
    transpose_output: flags.TransposeOutput = False,
    zero_one: flags.ZeroOne = False,
    bare: flags.Bare = False,
    quiet: flags.Quiet = False,
) -> None:
    """Add classes or columns to a codebook in use.

    The old entries stay as they are, so trained models stay valid.
    """
    destination = Destination(output, format, transpose_output, zero_one, bare)
    if classes is None and columns == 0 and scores is None:
        raise ValueError("say what to add: --classes, --columns or both")
    if weight is not None and keep_weight is not None:
        raise ValueError("give --weight, --keep-weight or --any-weight, and only one of them")
    check_one_standard_input(source, classes, similarity, scores)
    book = read_codebook(source, reading, quiet=quiet)
    added = () if classes is None else read_classes(classes, reading.encoding)
    if isinstance(added, tuple) and all(isinstance(label, str) for label in book.classes):
        added = tuple(map(str, added))
    destination.check_holds(book.classes, is_binary=book.kind == "binary")
    options: dict[str, Any] = {"classes": added, "columns": columns, "balanced": balanced}
    options["weight"] = keep_weight if weight is None else weight
    if similarity is not None:
        from codebooks._cli.inputs.likeness import similarity_for

        old = book.classes if book.is_labelled else book.n_classes
        options["similarity"] = similarity_for(similarity, old, reading.encoding)[1]
    if scores is not None:
        from codebooks._cli.inputs.tables import read_scores

        values, y = read_scores(scores, book, truth, reading.encoding, has_new_classes=True)
        options |= {"scores": values, "y": y, "scale": scale}
    budget = {"effort": effort, "time_limit": time_limit, "seed": seed, "n_jobs": jobs}
    _search_and_write(cb.extend, (book,), options | budget, destination, quiet)


def _search_and_write(
    search: Callable[..., Codebook],
    arguments: tuple[Any, ...],
    options: dict[str, Any],
    destination: Destination,
    quiet: bool,
) -> None:
    try:
        with ProgressDisplay(quiet=quiet) as display:
            book = search(*arguments, **options, progress=display)
    except Interrupted as interrupted:
        note("interrupted: writing the best codebook so far")
        best = interrupted.codebook
        destination.write(best, None if quiet else summary_of(best))
        raise typer.Exit(EXIT_INTERRUPTED) from None
    destination.write(book, None if quiet else summary_of(book))
