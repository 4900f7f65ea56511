"""The commands that search for a codebook."""

import enum
import functools
from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated, Any

import typer
from typer import Option

import codebooks as cb
from codebooks._cli import EXIT_INTERRUPTED, flags
from codebooks._cli.console import ProgressDisplay, note
from codebooks._cli.flags import Budget, switch, text
from codebooks._cli.streams import (
    Input,
    Output,
    all_classes,
    check_one_standard_input,
    read_classes,
    summary_of,
)
from codebooks._codebook.codebook import Codebook
from codebooks._types import Labels


class Search(enum.StrEnum):
    tabu = "tabu"
    hill_climb = "hill-climb"
    cpsat = "cpsat"


def design(
    classes: flags.Classes,
    budget: Budget,
    output: Output,
    length: flags.Length = None,
    distance: Annotated[
        int | None, text("D", "The least row distance. With no LENGTH, find the shortest.")
    ] = None,
    column_distance: Annotated[
        int | None, text("D", "A floor, paid for with row distance if need be.")
    ] = None,
    alphabet: flags.Alphabet = 2,
    density: flags.Density = 1.0,
    weight: flags.Weight = None,
    balanced: Annotated[bool, Option(help="Every column splits the classes evenly.")] = False,
    embedding: Annotated[str | None, text("FILE", "Follow the classes: a vector for each.")] = None,
    similarity: Annotated[str | None, text("FILE", "Or a square table, as of confusions.")] = None,
    hierarchy: Annotated[str | None, text("FILE", "Or paths, as in animal/mammal/cat.")] = None,
    search: Annotated[Search | None, Option(help="Run this search alone.")] = None,
    start: Annotated[str | None, text("FILE", "A codebook for --search to start from.")] = None,
    encoding: flags.Encoding = None,
    quiet: flags.Quiet = False,
) -> None:
    """Make the best codebook for a size.

    Ctrl-C stops the search and writes the best codebook so far.
    """
    check_one_standard_input(classes, start, embedding, similarity, hierarchy)
    reading, named = Input(encoding=encoding), all_classes(classes, encoding, quiet)
    request: dict[str, Any] = {
        "distance": distance,
        "column_distance": column_distance,
        "alphabet": None if alphabet == 2 else alphabet,
        "density": None if density == 1 else density,
        "weight": weight,
        "balanced": balanced or None,
        "embedding": embedding,
        "similarity": similarity,
        "hierarchy": hierarchy,
    }
    request = {name: value for name, value in request.items() if value is not None}
    files = request.keys() & {"embedding", "similarity", "hierarchy"}
    if len(files) > 1:
        raise ValueError("give only one of --embedding, --similarity and --hierarchy")
    for kind in files:
        named, request[kind] = reading.likeness(kind, request[kind], named, quiet)
    output.check_holds(named, alphabet, is_ternary=density != 1)
    if search is None:
        if start is not None:
            raise ValueError("--start needs --search: tabu, hill-climb or cpsat")
        _run(functools.partial(cb.design, named, length, **request), budget, output, quiet)
        return
    if length is None:
        raise ValueError("--search needs a LENGTH")
    if request:
        given = " or ".join("--" + name.replace("_", "-") for name in request)
        raise ValueError(f"--search runs one plain binary search, and takes no {given}")
    first = None if start is None else reading.codebook(start, quiet)
    method = functools.partial(getattr(cb.search, search.name), named, length, start=first)
    _run(lambda **options: method(**options).codebook, budget, output, quiet)


def extend(
    source: flags.Source,
    budget: Budget,
    output: Output,
    reading: Input,
    classes: Annotated[
        str | None, text("CLASSES", f"Classes to add. {flags.CLASSES_HELP}", "--classes")
    ] = None,
    columns: Annotated[int, Option(metavar="N", help="Columns to add.")] = 0,
    weight: flags.Weight = None,
    keep_weight: Annotated[
        bool | None,
        switch("--keep-weight/--any-weight", "Keep a weight that all rows share, as by default."),
    ] = None,
    balanced: Annotated[
        bool | None,
        switch("--balanced/--no-balanced", "Keep columns even; by default, if designed so."),
    ] = None,
    similarity: Annotated[
        str | None, text("FILE", "A confusion matrix: new columns part the confused classes.")
    ] = None,
    scores: Annotated[
        str | None, text("FILE", "Trained learners' scores: they choose the new classes' rows.")
    ] = None,
    truth: flags.Truth = None,
    scale: flags.Scale = "auto",
    quiet: flags.Quiet = False,
) -> None:
    """Add classes or columns to a codebook in use.

    The old entries stay as they are, so trained models stay valid.
    """
    if classes is None and columns == 0 and scores is None:
        raise ValueError("say what to add: --classes, --columns or both")
    if weight is not None and keep_weight is not None:
        raise ValueError("give --weight, --keep-weight or --any-weight, and only one of them")
    check_one_standard_input(source, classes, similarity, scores)
    book = reading.codebook(source, quiet)
    added = () if classes is None else read_classes(classes, reading.encoding, quiet)
    added = _like_labels_of(book, added)
    output.check_holds(book.classes, book.alphabet, is_ternary=book.kind == "ternary")
    request: dict[str, Any] = {"classes": added, "columns": columns, "balanced": balanced}
    request["weight"] = keep_weight if weight is None else weight
    if similarity is not None:
        old = book.classes if book.is_labelled else book.n_classes
        request["similarity"] = reading.likeness("similarity", similarity, old, quiet)[1]
    if scores is not None:
        values, y = reading.scores(scores, book, truth, quiet, allow_new=True)
        request |= {"scores": values, "y": y, "scale": scale}
    _run(functools.partial(cb.extend, book, **request), budget, output, quiet)


def select(
    source: flags.Source,
    budget: Budget,
    output: Output,
    reading: Input,
    classes: Annotated[
        str | None, text("CLASSES", f"Rows to keep. {flags.CLASSES_HELP}", "--classes")
    ] = None,
    distance: Annotated[
        int | None, text("D", "The least row distance. Alone, keep the most rows that have it.")
    ] = None,
    columns: Annotated[int | None, text("N", "Columns to keep.")] = None,
    scores: Annotated[
        str | None, text("FILE", "Trained learners' scores: keep the most accurate columns.")
    ] = None,
    truth: flags.Truth = None,
    scale: flags.Scale = "auto",
    quiet: flags.Quiet = False,
) -> None:
    """Keep the rows of a pool that are furthest apart, or its best columns."""
    if classes is None and distance is None and columns is None:
        raise ValueError("say what to keep: --classes, --distance or --columns")
    check_one_standard_input(source, classes, scores)
    pool = reading.codebook(source, quiet)
    output.check_holds(pool.classes, pool.alphabet, is_ternary=pool.kind == "ternary")
    request: dict[str, Any] = {"distance": distance, "columns": columns}
    if classes is not None:
        request["classes"] = _like_labels_of(pool, read_classes(classes, reading.encoding, quiet))
    if scores is not None:
        values, y = reading.scores(scores, pool, truth, quiet)
        request |= {"scores": values, "y": y, "scale": scale}
    _run(functools.partial(cb.select, pool, **request), budget, output, quiet)


def _like_labels_of(book: Codebook, classes: int | Labels) -> int | Labels:
    """Beside labels of text, a 7 on the command line is text too."""
    are_text = all(isinstance(label, str) for label in book.classes)
    return tuple(map(str, classes)) if are_text and isinstance(classes, tuple) else classes


def _run(search: Callable[..., Codebook], budget: Budget, output: Output, quiet: bool) -> None:
    try:
        with ProgressDisplay(quiet=quiet) as display:
            book = search(**asdict(budget), progress=display)
    except cb.Interrupted as interrupted:
        note("interrupted: writing the best codebook so far")
        best = interrupted.codebook
        output.write(best, None if quiet else summary_of(best))
        raise typer.Exit(EXIT_INTERRUPTED) from None
    output.write(book, None if quiet else summary_of(book))
