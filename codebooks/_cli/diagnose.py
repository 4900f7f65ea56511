"""The command that reports on a trained model."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import codebooks as cb
from codebooks._cli import flags
from codebooks._cli.streams import check_one_standard_input, check_picture, read_codebook
from codebooks._formats.labels import labels_to_cells
from codebooks._formats.options import ReadOptions
from codebooks._formats.text.cells import quote
from codebooks._runtime.atomic import check_writable, write_atomically


@flags.reads_codebook
def diagnose(
    source: flags.Source,
    scores: Annotated[
        str,
        Argument(
            metavar="SCORES",
            help="A table with a row for each sample: its true class, and each learner's score.",
        ),
    ],
    reading: ReadOptions,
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
    from codebooks._cli.inputs.tables import read_scores

    check_picture(plot)
    if confusions is not None:
        if confusions.suffix.lower() not in (".csv", ""):
            raise ValueError(f"--confusions writes CSV, not {confusions.suffix} files")
        check_writable(confusions)
    check_one_standard_input(source, scores)
    book = read_codebook(source, reading, quiet=quiet)
    values, y = read_scores(scores, book, truth, reading.encoding)
    report = cb.diagnose(book, values, y, scale=scale, learn=learn, seed=seed)
    if plot is not None:
        cb.plot_diagnosis(report, plot)
    if confusions is not None:
        write_atomically(confusions, _confusion_lines(report))
    print(json.dumps(report.to_dict(), indent=2) if as_json else report, flush=True)


def _confusion_lines(report: "cb.Diagnosis") -> Iterator[bytes]:
    counts = report.confusion_matrix()
    corner, cells = labels_to_cells(report.codebook.classes)
    names = [quote(cell) for cell in cells]
    yield f"{corner},{','.join(names)}\n".encode()
    for name, row in zip(names, counts, strict=True):
        yield f"{name},{','.join(map(str, row))}\n".encode()
