"""The result of an audit, as data, text and HTML."""

from collections.abc import Hashable
from dataclasses import dataclass, field, fields
from html import escape
from typing import Any

from codebooks._checks.labels import plain_label
from codebooks._codebook.codebook import Codebook
from codebooks._codebook.notebook import report_html
from codebooks._types import Kind

_PAIRS_SHOWN = 5
_BARS = 12
_BAR_WIDTH = 30


@dataclass(frozen=True, repr=False)
class AuditReport:
    """What `audit` measured. It prints as a summary, and displays as a table in a notebook.

    Attributes
    ----------
    n_classes, length, kind, alphabet
        As on the codebook.
    metric : str
        What the row distance counts.
    row_distance, row_bound, row_bound_method
        The distance, the most that a codebook like this one can have, and the theorem. A ternary
        code is compared with codes no denser than its fullest column.
    is_optimal : bool
        Whether the row distance is positive and equals that bound.
    generalized_distance : float or None
        For a ternary code, the least (n - u.v)/2, in which a zero counts a half.
    correctable_errors : int
        How many learners may err while the nearest codeword stays right.
    column_distance, column_bound, column_bound_method
        The same for columns. The bound holds for every codebook with at least this row distance.
        `is_jointly_optimal` says whether both distances are at their bounds, so that no codebook
        has a larger row distance, or the same one and a larger column distance.
    closest_classes : list of pairs of labels
        The first 1000 of the `n_closest_pairs` pairs at the row distance.
    column_balance : tuple of two floats
        The least and the greatest ratio, over the columns, of the smallest side to the largest.
    histogram : dict
        The number of pairs of classes at each distance.
    problems : list of str
        Empty exactly when the codebook is trainable.
    codebook : Codebook
    row_weights : tuple of two ints, or None
        The fewest and the most +1 in a row of a binary codebook.
    weight_bound, weight_bound_method
        If all rows have one weight, the most that such a codebook can have, and the theorem.
        Otherwise None. `is_optimal_for_weight` says whether the row distance equals it.
    design_distance : int or None
        A row distance that `design` reaches at this size, and at this weight if the rows share
        one. It is None if there is nothing to gain, if only a search could tell, or if the
        codebook is not binary.
    """

    __module__ = "codebooks"

    n_classes: int
    length: int
    kind: Kind
    alphabet: int
    metric: str
    row_distance: int
    row_bound: int
    row_bound_method: str
    is_optimal: bool
    generalized_distance: float | None
    correctable_errors: int
    column_distance: int
    column_bound: int
    column_bound_method: str
    n_closest_pairs: int
    closest_classes: list[tuple[Hashable, Hashable]]
    column_balance: tuple[float, float]
    histogram: dict[int, int]
    problems: list[str]
    codebook: Codebook = field(compare=False)
    # A report pickled without these fields falls back on their defaults.
    row_weights: tuple[int, int] | None = None
    weight_bound: int | None = None
    weight_bound_method: str | None = None
    design_distance: int | None = None

    @property
    def weight(self) -> int | None:
        """The number of +1 in every row, if the rows share one and are not constant."""
        return self.row_weights[0] if self.row_weights and self.weight_bound is not None else None

    @property
    def is_optimal_for_weight(self) -> bool:
        return self.row_distance == self.weight_bound and self.row_distance > 0

    @property
    def is_jointly_optimal(self) -> bool:
        return self.is_optimal and self.column_distance == self.column_bound

    @property
    def is_trainable(self) -> bool:
        return not self.problems

    def to_dict(self) -> dict[str, Any]:
        """Return every figure, without the codebook, in types that JSON can hold."""
        figures = {item.name: getattr(self, item.name) for item in fields(self) if item.compare}
        return figures | {
            "closest_classes": [list(map(plain_label, pair)) for pair in self.closest_classes],
            "column_balance": list(self.column_balance),
            "histogram": dict(self.histogram),
            "problems": list(self.problems),
            "row_weights": None if self.row_weights is None else list(self.row_weights),
            "is_optimal_for_weight": self.is_optimal_for_weight,
            "is_jointly_optimal": self.is_jointly_optimal,
            "is_trainable": self.is_trainable,
        }

    def _title(self) -> str:
        kind = f"q-ary with {self.alphabet} symbols" if self.kind == "q-ary" else self.kind
        return f"{self.n_classes:,} classes x {self.length:,} columns, {kind}"

    def _lines(self) -> list[tuple[str, str]]:
        verdict = "optimal" if self.is_optimal else f"bound {self.row_bound}"
        shown = self.closest_classes[:_PAIRS_SHOWN]
        closest = ", ".join(f"{a!r} and {b!r}" for a, b in shown)
        if self.n_closest_pairs > len(shown):
            closest += f" ({self.n_closest_pairs:,} pairs in all)"
        generalized = self.generalized_distance
        return [
            ("row distance", f"{self.row_distance}, {verdict} ({self.row_bound_method})"),
            *self._weight_lines(),
            *self._design_lines(),
            ("metric", self.metric),
            *([] if generalized is None else [("generalized distance", f"{generalized:g}")]),
            ("correctable errors", str(self.correctable_errors)),
            *self._column_lines(),
            ("closest classes", closest),
            ("column balance", "{:.2f} to {:.2f} (1 is even)".format(*self.column_balance)),
            *[("problem", problem) for problem in self.problems],
            ("trainable", "yes" if self.is_trainable else "no"),
        ]

    def _column_lines(self) -> list[tuple[str, str]]:
        is_best = self.column_distance == self.column_bound
        verdict = "optimal for this row distance" if is_best else f"bound {self.column_bound}"
        line = f"{self.column_distance}, {verdict} ({self.column_bound_method})"
        both = [("both distances", "optimal")] if self.is_jointly_optimal else []
        return [("column distance", line), *both]

    def _weight_lines(self) -> list[tuple[str, str]]:
        if self.row_weights is None:
            return []
        least, most = self.row_weights
        lines = [("row weights", f"{least} to {most}" if least < most else f"{least} in every row")]
        if self.weight_bound is not None:
            verdict = "optimal" if self.is_optimal_for_weight else f"bound {self.weight_bound}"
            lines.append(("at this weight", f"{verdict} ({self.weight_bound_method})"))
        return lines

    def _design_lines(self) -> list[tuple[str, str]]:
        if self.design_distance is None:
            return []
        weight = f" at weight {self.weight}" if self.weight else ""
        gain = self.design_distance - self.row_distance
        verdict = f"{gain} more" if gain > 0 else "no more"
        return [("design gives", f"{self.design_distance}{weight}, which is {verdict}")]

    def _bars(self) -> list[str]:
        """Draw the histogram, in ranges of distances where it has too many."""
        low, high = min(self.histogram), max(self.histogram)
        width = 1 if len(self.histogram) <= _BARS else -(-(high - low + 1) // _BARS)
        bins: dict[str, int] = {}
        for distance, pairs in self.histogram.items():
            first = distance - (distance - low) % width
            name = f"{first}-{min(high, first + width - 1)}" if width > 1 else str(first)
            bins[name] = bins.get(name, 0) + pairs
        tallest = max(bins.values())
        return [
            f"{name:>9}  {'#' * -(-_BAR_WIDTH * pairs // tallest)} {pairs:,}"
            for name, pairs in bins.items()
        ]

    def __repr__(self) -> str:
        lines = [f"{name:<21}{value}" for name, value in self._lines()]
        return "\n".join([self._title(), *lines, "pairs of classes by distance", *self._bars()])

    def _repr_html_(self) -> str:
        bars = escape("\n".join(self._bars()))
        cells = [(name, escape(value)) for name, value in self._lines()]
        return report_html(self._title(), [*cells, ("pairs by distance", f"<pre>{bars}</pre>")])
