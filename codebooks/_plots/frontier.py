"""The picture of a frontier."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from codebooks._plots.canvas import (
    DARK,
    count_on,
    new_figure,
    saved,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from codebooks.search._frontier import FrontierPoint


def plot_frontier(
    points: Iterable[FrontierPoint],
    path: str | os.PathLike[str] | None = None,
    *,
    title: str | None = None,
    figure: Figure | None = None,
) -> Figure:
    """Draw the shortest length found and the shortest possible against the row distance.

    Parameters
    ----------
    points : iterable of FrontierPoint
        What `frontier` returns.
    path : path, optional
        Also save the picture, in the format of this extension.
    title : str, optional
    figure : matplotlib Figure, optional
        An empty figure to draw in, such as pyplot's.

    See Also
    --------
    frontier : Compute the points.
    """
    table = [(point.distance, point.length, point.shortest_possible) for point in points]
    if not table:
        raise ValueError("points is empty: pass the result of frontier")
    distances, found, possible = np.array(table).T
    figure = figure or new_figure((7.5, 4.8))
    axes = figure.subplots()
    axes.fill_between(distances, 0, possible, color="0.92")
    axes.plot(distances, possible, color="0.45", label="shortest possible")
    size = 5 if len(table) <= 64 else 2
    for chosen, fill, label in (
        (found == possible, DARK, "shortest found, optimal"),
        (found > possible, "white", "shortest found"),
    ):
        if chosen.any():
            axes.plot(distances[chosen], found[chosen], "o", c=DARK, mfc=fill, ms=size, label=label)
    axes.set(xlabel="row distance", ylabel="columns (learners to train)", ylim=(0, None))
    axes.set_title(title or "", parse_math=False)
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left")
    count_on(axes.xaxis)
    count_on(axes.yaxis)
    return saved(figure, path)
