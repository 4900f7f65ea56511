"""The commands that report on codebooks, trained models and sizes."""

import dataclasses
import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import codebooks as cb
from codebooks._cli import flags
from codebooks._cli.console import EXIT_CHECK_FAILED, ProgressDisplay, note
from codebooks._cli.streams import Input, check_one_standard_input, check_picture
from codebooks._formats.text_writers import write_counts
from codebooks._runtime.atomic import check_writable, write_atomically

ClassCount = Annotated[int, Argument(metavar="CLASSES", help="The number of classes.")]


def audit(
    source: flags.Source,
    reading: Input,
    min_distance: Annotated[
        int | None, Option(metavar="D", min=0, help="Exit with 1 if the row distance is below D.")
    ] = None,
    require_trainable: Annotated[
        bool, Option("--require-trainable", help="Exit with 1 if the audit finds a problem.")
    ] = False,
    as_json: flags.Json = False,
    plot: flags.Plot = None,
    jobs: flags.Jobs = None,
    quiet: flags.Quiet = False,
) -> None:
    """Measure a codebook, and list its problems."""
    check_picture(plot)
    book = reading.codebook(source, quiet)
    with ProgressDisplay(quiet=quiet) as display:
        report = cb.audit(book, n_jobs=jobs, progress=display)
    if plot is not None:
        cb.plot_audit(report, plot)
    print(json.dumps(report.to_dict(), indent=2) if as_json else report, flush=True)
    if min_distance is not None and report.row_distance < min_distance:
        note(f"codebooks: row distance {report.row_distance} is below {min_distance}")
        raise typer.Exit(EXIT_CHECK_FAILED)
    if require_trainable and report.problems:
        note(f"codebooks: not trainable: {report.problems[0]}")
        raise typer.Exit(EXIT_CHECK_FAILED)


def diagnose(
    source: flags.Source,
    scores: Annotated[
        str,
        Argument(
            metavar="SCORES",
            help="A table with a row for each sample: its true class, and each learner's score.",
        ),
    ],
    reading: Input,
    truth: flags.Truth = None,
    scale: flags.Scale = "auto",
    learn: Annotated[
        bool | None,
        Option(help="Try a learned decoder too; by default, if that is quick.", show_default=False),
    ] = None,
    seed: flags.Seed = 0,
    as_json: flags.Json = False,
    plot: flags.Plot = None,
    confusions: Annotated[
        Path | None,
        Option(metavar="CSV", help="Also write the confusion matrix, which --similarity reads."),
    ] = None,
    quiet: flags.Quiet = False,
) -> None:
    """Say why a trained model errs, from its learners' scores.

    Use samples that the learners were not trained on.
    """
    check_picture(plot)
    if confusions is not None:
        if confusions.suffix.lower() not in (".csv", ""):
            raise ValueError(f"--confusions writes CSV, not {confusions.suffix} files")
        check_writable(confusions)
    check_one_standard_input(source, scores)
    book = reading.codebook(source, quiet)
    values, y = reading.scores(scores, book, truth, quiet)
    report = cb.diagnose(book, values, y, scale=scale, learn=learn, seed=seed)
    if plot is not None:
        cb.plot_diagnosis(report, plot)
    if confusions is not None:
        write_atomically(confusions, write_counts(report.confusion_matrix(), book.classes))
    print(json.dumps(report.to_dict(), indent=2) if as_json else report, flush=True)


def bound(
    classes: ClassCount,
    length: Annotated[int, Argument(metavar="LENGTH", help="The number of columns.")],
    alphabet: flags.Alphabet = 2,
    density: flags.Density = 1.0,
    weight: flags.Weight = None,
    as_json: flags.Json = False,
) -> None:
    """Bound the row distance of any codebook of a size."""
    limit = cb.upper_bound(classes, length, alphabet, density=density, weight=weight)
    figures = {"n_classes": classes, "length": length, "alphabet": alphabet, "density": density}
    if weight is not None:
        figures["weight"] = weight
    if as_json:
        answer = {"row_bound": limit.value, "row_bound_method": limit.method}
        print(json.dumps(figures | answer, indent=2), flush=True)
    else:
        size = f"{classes:,} classes x {length:,} columns"
        size += "" if weight is None else f" of weight {weight}"
        print(f"{size}: row distance at most {limit.value} ({limit.method})", flush=True)


def frontier(
    classes: ClassCount,
    max_distance: Annotated[
        int | None, Option(metavar="D", help="The largest row distance to list.")
    ] = None,
    alphabet: flags.Alphabet = 2,
    effort: flags.Effort = 1.0,
    seed: flags.Seed = 0,
    as_json: flags.Json = False,
    plot: flags.Plot = None,
    quiet: flags.Quiet = False,
) -> None:
    """List the fewest columns for each row distance."""
    check_picture(plot)
    with ProgressDisplay(quiet=quiet) as display:
        points = cb.frontier(
            classes, max_distance, alphabet=alphabet, effort=effort, seed=seed, progress=display
        )
    if plot is not None:
        cb.plot_frontier(points, plot, title=f"{classes:,} classes")
    if as_json:
        rows = [dataclasses.asdict(point) | {"is_optimal": point.is_optimal} for point in points]
        print(json.dumps(rows, indent=2), flush=True)
    else:
        print("distance  corrects  shortest found  shortest possible")
        for point in points:
            print(
                f"{point.distance:>8}{(point.distance - 1) // 2:>10}{point.length:>16}"
                f"{point.shortest_possible:>19}{'  optimal' if point.is_optimal else ''}",
                flush=True,
            )
