"""The picture of a diagnosis."""

from __future__ import annotations

import os
import textwrap
from typing import TYPE_CHECKING

import numpy as np

from codebooks._checks.labels import row_numbers
from codebooks._plots.canvas import (
    BLUE,
    DARK,
    PALE,
    RED,
    can_draw,
    count_on,
    new_figure,
    saved,
    short_name,
)
from codebooks._reports.diagnosis.report import LEARNED, Diagnosis, decoders_by_error

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_DRAWN_PAIRS = 10
_MOST_BARS = 256


def plot_diagnosis(
    report: Diagnosis, path: str | os.PathLike[str] | None = None, *, figure: Figure | None = None
) -> Figure:
    """Draw the errors by column, length, pair of classes and decoder, and how they fall together.

    Parameters
    ----------
    report : Diagnosis
        What `diagnose` returns.
    path : path, optional
        Also save the picture, in the format of this extension.
    figure : matplotlib Figure, optional
        An empty figure to draw in, such as pyplot's.

    See Also
    --------
    diagnose : Measure a trained model.

    Examples
    --------
    >>> import codebooks as cb
    >>> report = cb.diagnose([[1, 1], [1, 0], [0, 1]], [[2, 1], [1, 2], [-1, 3]], [0, 1, 2])
    >>> plot_diagnosis(report).axes[0].get_title()
    'Error of each column'
    """
    if not isinstance(report, Diagnosis):
        raise TypeError(f"report must be the result of diagnose, not a {type(report).__name__}")
    figure = figure or new_figure((13.0, 7.6))
    upper, lower = figure.subfigures(2, squeeze=False)[:, 0]
    columns, lengths, correlations = upper.subplots(1, 3, width_ratios=[1.5, 1.1, 1])
    pairs, together, decoders = lower.subplots(1, 3)
    _draw_columns(columns, report)
    _draw_lengths(lengths, report)
    _draw_correlations(correlations, report)
    _draw_pairs(pairs, report)
    _draw_wrong_learners(together, report)
    _draw_decoders(decoders, report)
    figure.suptitle(f"{report._title()}: error {report.error:.1%}", fontweight="bold")
    return saved(figure, path)


def _draw_columns(axes: Axes, report: Diagnosis) -> None:
    errors, length = 100 * np.array(report.column_errors), report.codebook.length
    faulty = sorted([*report.dead_columns, *report.inverted_columns])
    edges = np.arange(length + 1) - 0.5
    if length <= _MOST_BARS:
        axes.bar(range(length), errors, color=BLUE)
    else:
        axes.stairs(np.nan_to_num(errors), edges, fill=True, color=BLUE)
    if faulty:
        axes.bar(faulty, errors[faulty], color=RED, edgecolor=RED, label="dead or inverted")
    baselines = 100 * np.array(report.column_baselines)
    axes.stairs(baselines, edges, baseline=None, color="0.3", ls="--", label="a constant guess")
    tallest = np.nanmax([1, *errors, *baselines])
    axes.set(title="Error of each column", xlabel="column", ylabel="error (%)")
    axes.set(xlim=(-0.7, length - 0.3), ylim=(0, 1.2 * tallest))
    axes.legend(loc="upper right", ncols=2, frameon=False)
    count_on(axes.xaxis)


def _draw_lengths(axes: Axes, report: Diagnosis) -> None:
    errors = 100 * np.array(list(report.length_errors.values()))
    axes.plot(list(report.length_errors), errors, ".-", color=BLUE, label="cross-validated")
    axes.axhline(100 * report.error, color="0.3", ls="--", label="now")
    axes.set(title="Error of the best columns", xlabel="columns kept", ylabel="error (%)")
    axes.set_ylim(0, 1.2 * max([1, 100 * report.error, *errors]))
    axes.legend(loc="upper right", frameon=False)
    count_on(axes.xaxis)


def _draw_correlations(axes: Axes, report: Diagnosis) -> None:
    shown, edge = report._evidence["correlations"].copy(), report.codebook.length - 0.5
    np.fill_diagonal(shown, np.nan)
    largest = max(0.5, float(np.nan_to_num(np.abs(shown)).max()))
    image = axes.imshow(
        shown, cmap="RdBu_r", vmin=-largest, vmax=largest, extent=(-0.5, edge, edge, -0.5)
    )
    axes.figure.colorbar(image, ax=axes, shrink=0.8)
    axes.set(title=f"Correlation of errors: mean {report.mean_correlation:.2f}", xlabel="column")
    count_on(axes.xaxis)
    count_on(axes.yaxis)


def _draw_pairs(axes: Axes, report: Diagnosis) -> None:
    pairs = report.confused_pairs[:_DRAWN_PAIRS]
    names = [f"{short_name(pair.first)} / {short_name(pair.second)}" for pair in pairs]
    if not can_draw("".join(names)):
        rows = (row_numbers(pair[:2], report.codebook.classes) for pair in pairs)
        names = [f"rows {first} / {second}" for first, second in rows]
    notes = [f"distance {pair.distance}" for pair in pairs]
    _draw_bars(axes, names, [pair.errors for pair in pairs], notes, [BLUE])
    axes.set_title("Most confused pairs")
    axes.set_xlabel(f"errors (the average pair's distance is {report.mean_distance:.1f})")
    count_on(axes.xaxis)


def _draw_wrong_learners(axes: Axes, report: Diagnosis) -> None:
    observed, independent = report._evidence["counts"], report._evidence["independent_counts"]
    for counts, name, variance, style in (
        (observed, "observed", report.wrong_variance, {"color": PALE, "fill": True}),
        (independent, "if independent", report.independent_variance, {"ec": DARK}),
    ):
        edges = np.arange(len(counts) + 1) - 0.5
        axes.stairs(counts, edges, label=f"{name}: variance {variance:.1f}", **style)
    axes.set(title="Wrong learners for each sample", xlabel="wrong learners", ylabel="samples")
    axes.set_ylim(0, 1.3 * max(observed.max(), independent.max()))
    axes.legend(loc="upper right", frameon=False)
    count_on(axes.xaxis)


def _draw_decoders(axes: Axes, report: Diagnosis) -> None:
    groups = decoders_by_error(report)
    names = [textwrap.shorten(", ".join(group), 48, placeholder=" …") for group in groups.values()]
    names = [name.replace(LEARNED, "learned (held out)") for name in names]
    _draw_bars(
        axes,
        [textwrap.fill(name, 26, break_on_hyphens=False) for name in names],
        [100 * error for error in groups],
        [f"{error:.1%}" for error in groups],
        [DARK] + [BLUE] * (len(groups) - 1),
    )
    axes.set(title="Error of each decoder", xlabel="error (%)")


def _draw_bars(
    axes: Axes, names: list[str], lengths: list[float], notes: list[str], colours: list[str]
) -> None:
    """Draw named bars from the top down, with a note at the end of each."""
    bars = axes.barh(range(len(names)), lengths, color=colours)
    axes.bar_label(bars, notes, padding=3, fontsize=8)
    axes.set_yticks(range(len(names)), names, parse_math=False, fontsize=9)
    axes.set(xlim=(0, 1.35 * max([1, *lengths])), ylim=(max(len(names), 5) - 0.4, -0.6))
