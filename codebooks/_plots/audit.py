"""The picture of an audit."""

from __future__ import annotations

import os
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from codebooks._codebook.codebook import Codebook
from codebooks._codebook.measures import distance_matrix
from codebooks._plots.canvas import (
    BLUE,
    DARK,
    PALE,
    RED,
    check_picture,
    count_on,
    new_figure,
    sample_name,
    saved,
    short_name,
    spread,
)
from codebooks._reports.audit import measured_report
from codebooks._reports.audit_report import AuditReport
from codebooks._types import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure


_NAMED_CLASSES = 40
# Each drawn row, column and block of distances gets at least a pixel.
_DRAWN_CLASSES, _DRAWN_COLUMNS, _DISTANCE_BLOCKS = 1024, 512, 256
_MARKED_PAIRS = 20


def plot_audit(
    book: AuditReport | Codebook | ArrayLike,
    path: str | os.PathLike[str] | None = None,
    *,
    figure: Figure | None = None,
) -> Figure:
    """Draw the matrix, the class-to-class distances, and their histogram against the bound.

    Above 1024 classes the first two panels show a sample that includes the closest classes.

    Parameters
    ----------
    book : AuditReport, Codebook or array-like
    path : path, optional
        Also save the picture, in the format of this extension.
    figure : matplotlib Figure, optional
        An empty figure to draw in, such as pyplot's.

    See Also
    --------
    audit : The figures that are drawn.

    Examples
    --------
    >>> [axes.get_title() for axes in plot_audit([[1, 1], [1, 0], [0, 1]]).axes[:3]]
    ['Codebook', 'Distance between classes', 'Pairs of classes by distance']
    """
    if path is not None:
        check_picture(path)
    report = book if isinstance(book, AuditReport) else measured_report(book)
    is_tall = report.n_classes > _NAMED_CLASSES
    size = (12.0, 8.6) if is_tall else (13.0, max(4.0, 1.6 + 0.14 * report.n_classes))
    figure = figure or new_figure(size)
    panels = figure.subplot_mosaic("MD;MH" if is_tall else "MDH")
    rows = _drawn_rows(report)
    _draw_matrix(panels["M"], report, rows)
    _draw_distances(panels["D"], report, rows)
    _draw_histogram(panels["H"], report)
    verdict = "optimal" if report.is_optimal else f"bound {report.row_bound}"
    figure.suptitle(
        f"{report.n_classes:,} classes x {report.length:,} columns, {report.kind}: "
        f"row distance {report.row_distance} ({verdict}), "
        f"column distance {report.column_distance}{'; not trainable' if report.problems else ''}",
        fontweight="bold",
    )
    return saved(figure, path)


def _drawn_rows(report: AuditReport) -> Array:
    if report.n_classes <= _DRAWN_CLASSES:
        return np.arange(report.n_classes)
    closest = {label for pair in report.closest_classes[:_MARKED_PAIRS] for label in pair}
    needed = [row for row, label in enumerate(report.codebook.classes) if label in closest]
    return np.union1d(needed, spread(report.n_classes, _DRAWN_CLASSES - len(needed)))


def _draw_matrix(axes: Axes, report: AuditReport, rows: Array) -> None:
    from matplotlib.colors import ListedColormap

    columns = spread(report.length, _DRAWN_COLUMNS)
    entries = report.codebook.matrix[np.ix_(rows, columns)]
    style: dict[str, Any] = {"cmap": "viridis", "vmin": 0, "vmax": report.alphabet - 1}
    if report.kind != "q-ary":
        colours = [PALE, "white", DARK] if report.kind == "ternary" else [PALE, DARK]
        style = {"cmap": ListedColormap(colours), "vmin": -1.5, "vmax": 1.5}
    image = axes.imshow(entries, aspect="auto", interpolation="nearest", **style)
    key = axes.figure.colorbar(
        image, ax=axes, shrink=0.5, aspect=12 if len(rows) <= _NAMED_CLASSES else 24
    )
    if report.kind == "q-ary":
        count_on(key.ax.yaxis)
    elif report.kind == "ternary":
        key.set_ticks([-1, 0, 1], labels=["\u22121", "0", "+1"])
    else:
        key.set_ticks([-0.75, 0.75], labels=["\u22121", "+1"])
    axes.set(
        title="Codebook",
        xlabel=sample_name("column", len(columns), report.length),
        ylabel=sample_name("class", len(rows), report.n_classes),
    )
    _name_ticks(axes.xaxis, columns, None)
    _name_ticks(axes.yaxis, rows, report.codebook.classes)


def _draw_distances(axes: Axes, report: AuditReport, rows: Array) -> None:
    from matplotlib import colormaps
    from matplotlib.colors import ListedColormap, PowerNorm

    distances = distance_matrix(report.codebook.matrix[rows]).astype(float)
    np.fill_diagonal(distances, np.nan)
    closest = np.argwhere(distances == report.row_distance)
    block = -(-len(rows) // _DISTANCE_BLOCKS)
    # A mean would wash out a rare close pair; where they abound, the least is alike everywhere.
    is_rare = report.n_closest_pairs * block**2 < sum(report.histogram.values())
    shown = _pooled(distances, block, least=is_rare)
    edge = len(shown) * block - 0.5
    image = axes.imshow(
        shown,
        # The colours stop short of the diagonal's white, and spread out the small distances.
        cmap=ListedColormap(colormaps["YlGnBu_r"](np.linspace(0, 0.88, 256))),
        norm=PowerNorm(0.6, report.row_distance, max(np.nanmax(shown), report.row_distance + 1)),
        extent=(-0.5, edge, edge, -0.5),
        interpolation="nearest",
    )
    key = axes.figure.colorbar(image, ax=axes, shrink=0.8)
    pooling = f"{'least' if is_rare else 'mean'} distance in each {block} x {block} block"
    key.set_label("distance" if block == 1 else pooling)
    count_on(key.ax.yaxis)
    axes.set(title="Distance between classes")
    axes.set_xlabel(sample_name("class", len(rows), report.n_classes))
    if report.n_closest_pairs <= _MARKED_PAIRS and len(report.histogram) > 1:
        axes.plot(*closest.T, "o", color=RED, markeredgecolor="white", markersize=5)
        axes.set_xlabel(f"{axes.get_xlabel()}; red marks the closest pairs")
    for axis in (axes.xaxis, axes.yaxis):
        _name_ticks(axis, rows, report.codebook.classes)
    if any(len(label.get_text()) > 2 for label in axes.get_xticklabels()) or len(rows) > 16:
        axes.tick_params(axis="x", labelrotation=90)


def _pooled(distances: Array, block: int, *, least: bool) -> Array:
    """Reduce each block to its least or its mean distance, passing over the diagonal's NaN."""
    padded = np.pad(distances, (0, -len(distances) % block), constant_values=np.nan)
    side = len(padded) // block
    blocks = np.ma.masked_invalid(padded.reshape(side, block, side, block))
    pooled: Array = (blocks.min if least else blocks.mean)(axis=(1, 3)).filled(np.nan)
    return pooled


def _draw_histogram(axes: Axes, report: AuditReport) -> None:
    distances, pairs = np.array(sorted(report.histogram.items())).T
    colours = [RED if distance < report.row_bound else BLUE for distance in distances]
    # On a linear scale, a few close pairs among a million would not show.
    is_wide = bool(pairs.max() > 50 * pairs.min())
    axes.bar(distances, pairs, color=colours, edgecolor=colours, linewidth=0.4, log=is_wide)
    axes.axvline(report.row_bound, color="black", ls="--", label=f"bound {report.row_bound}")
    low, high = min(distances[0], report.row_bound), max(distances[-1], report.row_bound)
    margin = max(1.5, 0.04 * (high - low))
    axes.set_xlim(max(-0.7, low - margin), high + margin)
    if is_wide:
        axes.set_ylim(0.5, pairs.max() ** 1.2)
    else:
        axes.set_ylim(0, pairs.max() * 1.2)
        count_on(axes.yaxis)
    count_on(axes.xaxis)
    below = "; red is below the bound" if distances[0] < report.row_bound else ""
    axes.set(title="Pairs of classes by distance", xlabel=f"distance{below}", ylabel="pairs")
    axes.legend(loc="upper right", framealpha=1)


def _name_ticks(axis: Axis, drawn: Array, labels: Sequence[Hashable] | None) -> None:
    """Name every class where they fit; otherwise number a few of the positions drawn."""
    if labels is not None and len(drawn) <= _NAMED_CLASSES:
        names = [short_name(label) for label in labels]
        axis.set_ticks(drawn, names, parse_math=False, fontsize=9 if len(drawn) <= 16 else 7)
        return
    count_on(axis)
    ticks = axis.get_major_locator().tick_values(0, drawn[-1] + 0.5)
    numbers = [int(tick) for tick in ticks if 0 <= tick <= drawn[-1]]
    axis.set_ticks(np.searchsorted(drawn, numbers), [f"{number:,}" for number in numbers])
