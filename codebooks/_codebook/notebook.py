"""How a codebook and a report look in a notebook."""

from html import escape

from codebooks._types import Array, Kind, Labels

_MOST_ROWS = 32
_MOST_COLUMNS = 64
_LONGEST_LABEL = 40
# These classes keep MathJax from typesetting a label that holds dollar signs.
_NO_MATH = "tex2jax_ignore mathjax_ignore"
# Translucent, to suit light and dark themes alike.
_SIGNS = {1: ("+", "#3b82f666"), -1: ("&minus;", "#f59e0b44"), 0: ("&middot;", "none")}


def codebook_html(matrix: Array, kind: Kind, classes: Labels | None) -> str:
    """Draw the top left corner of the matrix, and say how much is left out."""
    n_classes, length = matrix.shape
    corner = matrix[:_MOST_ROWS, :_MOST_COLUMNS]
    labels = classes[:_MOST_ROWS] if classes else range(len(corner))
    caption = f"Codebook: {n_classes:,} classes &times; {length:,} columns, {kind}"
    if corner.shape != matrix.shape:
        caption += f" (the first {len(corner)} &times; {corner.shape[1]} are shown)"
    alphabet = int(corner.max()) + 1
    rows = "".join(
        f'<tr><th style="padding:0 .6em 0 0;white-space:nowrap">{_label(label)}</th>'
        + "".join(_cell(entry, kind, alphabet) for entry in word)
        + "</tr>"
        for label, word in zip(labels, corner.tolist(), strict=True)
    )
    return (
        f'<div class="{_NO_MATH}" style="overflow-x:auto"><p>{caption}</p>'
        f'<table style="border-collapse:collapse;font:12px/1.3 monospace">{rows}</table></div>'
    )


def report_html(title: str, cells: list[tuple[str, str]]) -> str:
    """Lay out a report's named cells, whose text is already escaped."""
    rows = "".join(
        f'<tr><th style="vertical-align:top;white-space:nowrap">{name}</th>'
        f'<td style="text-align:left">{value}</td></tr>'
        for name, value in cells
    )
    return f'<table class="{_NO_MATH}"><caption>{title}</caption>{rows}</table>'


def _label(label: object) -> str:
    text = str(label)
    return escape(text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…")


def _cell(entry: int, kind: Kind, alphabet: int) -> str:
    if kind == "q-ary":
        text, colour = str(entry), f"hsl({360 * entry // alphabet} 70% 55%/.35)"
    else:
        text, colour = _SIGNS[entry]
    return f'<td style="padding:0 3px;background:{colour}">{text}</td>'
