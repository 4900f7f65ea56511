"""What the pictures share: colours, a figure, ticks and saving."""

from __future__ import annotations

import functools
import importlib.util
import io
import os
from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from codebooks._runtime.atomic import check_writable, write_atomically
from codebooks._types import Array

if TYPE_CHECKING:
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure


DARK, PALE, BLUE, RED = "#1f3a5f", "#f6d9a0", "#4c86c6", "#d1342f"
_DPI = 150
_LABEL_CHARACTERS = 16


def check_picture(path: str | os.PathLike[str]) -> str:
    """Return the format that the extension names, or say why nothing can be saved there."""
    _require_matplotlib()
    from matplotlib.backend_bases import FigureCanvasBase

    extension = Path(path).suffix.lower().lstrip(".") or "png"
    if extension not in FigureCanvasBase.get_supported_filetypes():
        raise ValueError(f"cannot draw a .{extension} file: use .png, .svg or .pdf")
    check_writable(Path(path).expanduser())
    return extension


def _require_matplotlib() -> None:
    if importlib.util.find_spec("matplotlib") is None:
        raise ImportError("pictures need matplotlib: pip install matplotlib")


def new_figure(size: tuple[float, float]) -> Figure:
    _require_matplotlib()
    from matplotlib.figure import Figure

    figure = Figure(figsize=size, dpi=_DPI, layout="constrained")
    # Without pyplot and its global state, a notebook needs telling how to show the figure.
    vars(figure)["_repr_png_"] = functools.partial(_render, figure, "png")
    return figure


def _render(figure: Figure, extension: str) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format=extension)
    return stream.getvalue()


def saved(figure: Figure, path: str | os.PathLike[str] | None) -> Figure:
    if path is not None:
        write_atomically(Path(path).expanduser(), [_render(figure, check_picture(path))])
    return figure


def spread(count: int, most: int) -> Array:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def sample_name(name: str, drawn: int, count: int) -> str:
    return name if drawn == count else f"{name} ({drawn:,} of {count:,} drawn)"


def count_on(axis: Axis) -> None:
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def short_name(label: Hashable) -> str:
    name, most = " ".join(str(label).split()), _LABEL_CHARACTERS
    return name if len(name) <= most else name[: most - 1] + "\u2026"


def can_draw(text: str) -> bool:
    """Whether the fonts that matplotlib is set to use hold every character."""
    from matplotlib import font_manager, rcParams

    families = (font_manager.FontProperties(family=[name]) for name in rcParams["font.family"])
    fonts = [font_manager.get_font(font_manager.findfont(family)) for family in families]
    return all(any(font.get_char_index(ord(letter)) for font in fonts) for letter in text)
