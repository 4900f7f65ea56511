"""Replay or improve the catalogue: ``python -m hunt --help``."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from joblib import Parallel

from codebooks.search._catalogue import store
from hunt import files
from hunt.aims import Aims, weight_aims
from hunt.constant_weight import short_search
from hunt.constant_weight.search import LongSearch
from hunt.origins import made
from hunt.replay import replays, spelled_out
from hunt.rounds import run_round, start
from hunt.tasks import SEARCHES, Job

_SECONDS_PER_ROUND = 30

app = typer.Typer(add_completion=False)
Folder = Annotated[Path, typer.Option(help="The catalogue's files. An empty one starts anew.")]


def _checked(alphabet: int) -> int:
    if alphabet not in store.ALPHABETS:
        raise typer.BadParameter(f"the catalogue's alphabets are {store.ALPHABETS}, not {alphabet}")
    return alphabet


def _cell(text: str) -> tuple[int, int]:
    length, _, distance = text.partition(",")
    if not (length.strip().isdigit() and distance.strip().isdigit()):
        raise typer.BadParameter(f"--cell takes LENGTH,DISTANCE, such as 24,10, not {text!r}")
    return int(length), int(distance)


def _describe(entry: store.Entry) -> str:
    weight = f" of weight {entry.weight}" if entry.weight else ""
    return f"({entry.length}, {entry.size}, {entry.distance})_{entry.alphabet}{weight}"


@app.command()
def replay(
    classes: Annotated[int | None, typer.Option(help="The entry's number of words.")] = None,
    length: int | None = None,
    alphabet: int | None = None,
    weight: int | None = None,
    sample: Annotated[int | None, typer.Option(min=1, help="Draw so many at random.")] = None,
    seed: int = 0,
    folder: Folder = store.FOLDER,
) -> None:
    """Make entries again from their origins alone, and compare them with the stored codes."""
    entries = [
        entry
        for name in files.NAMES
        for entry in store.read(folder, name)
        if classes in (None, entry.size) and length in (None, entry.length)
        if alphabet in (None, entry.alphabet) and weight in (None, entry.weight)
    ]
    if not entries:
        raise typer.BadParameter("the catalogue has no entry of exactly that size")
    if sample is not None:
        drawn = np.random.default_rng(seed).permutation(len(entries))[:sample]
        entries = [entries[index] for index in drawn]
    same = 0
    for entry in entries:
        is_same = entry.is_replayable and replays(entry)
        verdict = "the same" if is_same else "DIFFERENT" if entry.is_replayable else "NO RECIPE"
        typer.echo(f"{_describe(entry)} {verdict}: {spelled_out(entry.origin)}")
        same += is_same
    typer.echo(f"{same} of {len(entries)} replay to the same code")
    raise typer.Exit(same < len(entries))


@app.command()
def search(
    names: Annotated[
        list[str] | None, typer.Argument(help=f"Any of {', '.join(SEARCHES)}. By default, all.")
    ] = None,
    alphabet: int = 2,
    dimension: Annotated[list[int] | None, typer.Option(help="By default, all.")] = None,
    cell: Annotated[list[str] | None, typer.Option(help="A nonlinear LENGTH,DISTANCE.")] = None,
    aims: Annotated[
        Path | None,
        typer.Option(exists=True, help="A CSV table, or a folder of them: search only below it."),
    ] = None,
    folder: Folder = store.FOLDER,
    rounds: int = 100,
    first_round: Annotated[int, typer.Option(help="Resumes a run that was stopped.")] = 0,
    seed: int = 0,
    tasks_per_round: Annotated[int, typer.Option(min=1, help="Of each search.")] = 2,
    effort: Annotated[float, typer.Option(help="1 is about half a minute for each task.")] = 1.0,
    jobs: Annotated[int, typer.Option(help="Workers, on joblib's current backend.")] = -1,
    algebra: Annotated[
        bool, typer.Option("--algebra", help="First take in the algebraic codes again.")
    ] = False,
) -> None:
    """Search for better codes. The files are rewritten after each round, and never get worse."""
    q = _checked(alphabet)
    try:
        targets = Aims(q) if aims is None else Aims.read(aims, q)
        cells = list(map(_cell, cell)) if cell else targets.cells()
        chosen = Job.chosen(names or [], targets, dimension or [], cells)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None
    needs_parents = any(job.name in ("linear", "additive", "cuts") for job in chosen)
    if algebra or (needs_parents and not store.read(folder, q)):
        typer.echo(f"{len(start(folder, q, seed))} algebraic codes", err=True)
    with Parallel(jobs) as parallel:
        for number in range(first_round, first_round + rounds):
            seeds = [(seed, number, task) for task in range(tasks_per_round)]
            new = " ".join(map(_describe, run_round(folder, chosen, effort, seeds, parallel)))
            typer.echo(f"round {number}: {new or 'nothing new'}", err=True)


@app.command()
def weights(
    aims: Annotated[
        Path, typer.Argument(exists=True, help="CSV: length, distance, weight, lower.")
    ],
    checkpoint: Annotated[Path, typer.Option(help="A folder for the runners-up, to resume from.")],
    folder: Folder = store.FOLDER,
    rounds: Annotated[int, typer.Option(help="Each takes 30 seconds of one core.")] = 10,
    largest: Annotated[int, typer.Option(help="Pass over aims of more words.")] = 8000,
    seed: int = 0,
) -> None:
    """Search for larger codes of one weight, until each has `lower` words."""
    held = [e for each in (checkpoint, folder) for e in store.read(each, store.CONSTANT_WEIGHT)]
    long_search = LongSearch(weight_aims(aims, largest), sorted(held), seed)
    for number in range(rounds):
        long_search.run(_SECONDS_PER_ROUND)
        entries = sorted(long_search.entries())
        best = {(entry.length, entry.distance, entry.weight): entry for entry in entries}
        files.write(checkpoint, store.CONSTANT_WEIGHT, entries)
        files.write(folder, store.CONSTANT_WEIGHT, best.values())
        reached = sum(long_search.size(shape) >= aim for shape, aim in long_search.aims.items())
        typer.echo(f"round {number}: {reached} of {len(long_search.aims)} aims reached", err=True)


@app.command()
def shapes(folder: Folder = store.FOLDER, seed: int = 0, milliseconds: int = 1500) -> None:
    """Search briefly for each length, distance and weight that has no code yet."""
    entries = store.read(folder, store.CONSTANT_WEIGHT)
    held = {(entry.length, entry.distance, entry.weight) for entry in entries}
    for shape in short_search.shapes():
        if shape not in held:
            entry = made(short_search.weight_trials, *shape, seed, milliseconds).entry()
            if short_search.is_a_gain(entry):
                entries.append(entry)
                files.write(folder, store.CONSTANT_WEIGHT, entries)
                typer.echo(_describe(entry), err=True)


if __name__ == "__main__":
    app()
