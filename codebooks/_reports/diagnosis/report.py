"""The result of a diagnosis, as data, text and HTML."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field, fields
from html import escape
from typing import Any, NamedTuple

import numpy as np

from codebooks._checks.labels import listed, plain_label
from codebooks._checks.validation import MAX_ENTRIES
from codebooks._codebook.codebook import Codebook
from codebooks._codebook.notebook import report_html
from codebooks._reports.guarantees import describe_bound
from codebooks._stored_names import upgraded_diagnosis
from codebooks._types import Array

DEFAULT, LEARNED, WEIGHTED = "logistic", "learned", "weighted-"
FOLDS = 3
_SHOWN = 5
_NAME_WIDTH, _WIDTH = 20, 100


class ConfusedPair(NamedTuple):
    """Two classes, the samples of either that were given the other, and their rows' distance.

    `first` is the one that is more often taken for the other. `share` is of both classes' samples.
    """

    first: Hashable
    second: Hashable
    errors: int
    share: float
    distance: int


class HardClass(NamedTuple):
    """A class, and how many of its samples were given another."""

    label: Hashable
    errors: int
    n_samples: int


class CorrelatedColumns(NamedTuple):
    """Two columns, and the correlation between their learners' errors."""

    first: int
    second: int
    correlation: float


ConfusedPair.__module__ = HardClass.__module__ = CorrelatedColumns.__module__ = "codebooks"


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """What `diagnose` found. It prints as a summary, and displays as a table in a notebook.

    Columns are numbered from 0. A figure that the samples cannot give is NaN.

    Attributes
    ----------
    n_samples, n_errors : int
    error : float
        The share of samples that are given a wrong class.
    decoder : str
        Whose error that is: ``"logistic"``, the default of `decode`, or ``"predicted"``.
    decoder_errors : dict
        The error of each decoder, least first. That of ``"learned"`` is from 3 folds.
    why_not_learned : str or None
        Why `decoder_errors` lacks ``"learned"``.
    length_errors : dict
        The error at each length, if `select` keeps the best columns: `error`, plus the
        cross-validated cost of dropping the others. It starts at the shortest length that keeps the
        rows apart. Unless ``learn=True``, it is empty for a codebook of more than 2**22 entries, or
        a ternary one of more than 8,192 classes.
    column_errors, column_baselines : tuple of float
        The error of each learner on the samples that its column covers, and of always guessing
        the commonest side.
    column_skills : tuple of float
        0 for a guess and 1 for a perfect learner: 2 AUC - 1, or Cohen's kappa if q-ary. A learner
        whose threshold is off is not called dead.
    dead_columns, inverted_columns : tuple of int
        Those whose learners are no better than chance, and those that are worse.
    confused_pairs : list of (first, second, errors, share, distance)
        The worst 1000 of the `n_confused_pairs` pairs of classes that were confused, worst first.
    mean_distance : float
        The row distance of the average pair of classes, to set beside theirs.
    hard_classes : list of (label, errors, n_samples)
        The classes that are wrong far more often than the others, worst first.
    mean_wrong, wrong_variance, independent_variance : float
        The mean and the variance of the number of learners that are wrong about a sample, and
        the variance if they erred as often but independently.
    errors_are_correlated : bool
        Whether the variance is clearly above 1.5 times that.
    mean_correlation : float
        The correlation between the errors of two learners, on average.
    correlated_columns : list of (first, second, correlation)
        Up to 100 pairs of columns that err together far more than that. Above 1,024 columns, only
        1,024 evenly spaced ones are compared.
    independent_error : float
        The error of Hamming decoding, if the learners erred independently. It is simulated.
    bound : float
        The most that the error of Hamming decoding can be. From 1 upwards it says nothing.
    advice : list of str
    codebook : Codebook
    """

    __module__ = "codebooks"

    n_samples: int
    n_errors: int
    error: float
    decoder: str
    decoder_errors: dict[str, float]
    why_not_learned: str | None
    column_errors: tuple[float, ...]
    column_baselines: tuple[float, ...]
    column_skills: tuple[float, ...]
    dead_columns: tuple[int, ...]
    inverted_columns: tuple[int, ...]
    confused_pairs: list[ConfusedPair]
    n_confused_pairs: int
    mean_distance: float
    hard_classes: list[HardClass]
    mean_wrong: float
    wrong_variance: float
    independent_variance: float
    errors_are_correlated: bool
    mean_correlation: float
    correlated_columns: list[CorrelatedColumns]
    independent_error: float
    bound: float
    advice: list[str]
    codebook: Codebook = field(compare=False)
    # Each sample's true and given row, how the learners' errors fell, and their correlations.
    _evidence: dict[str, Array] = field(compare=False)
    length_errors: dict[int, float] = field(default_factory=dict)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(upgraded_diagnosis(state))

    @property
    def mean_column_error(self) -> float:
        """The mean of the `column_errors` that are known."""
        return known_mean(self.column_errors)

    def confusion_matrix(self) -> Array:
        """Count the samples by true class (row) and given class, in the codebook's order.

        `extend`, `design` and `assign` take it as their `similarity`.
        """
        count = self.codebook.n_classes
        if count**2 > MAX_ENTRIES:
            raise ValueError(
                f"the confusion matrix of {count:,} classes passes the limit of {MAX_ENTRIES:,} "
                "entries: use confused_pairs"
            )
        rows, decoded = self._evidence["rows"], self._evidence["decoded"]
        return np.bincount(rows * count + decoded, minlength=count**2).reshape(count, count)

    def to_dict(self) -> dict[str, Any]:
        """Return every figure in types that JSON can hold. NaN and infinity become None."""
        names = [item.name for item in fields(self) if item.compare]
        return {name: _plain(getattr(self, name)) for name in [*names, "mean_column_error"]}

    def _title(self) -> str:
        book = self.codebook
        return f"{self.n_samples:,} samples, {book.n_classes:,} classes x {book.length:,} columns"

    def _sections(self) -> list[tuple[str, list[str]]]:
        source = "the predictions given" if self.decoder == "predicted" else "decode's default"
        sections = [
            ("error", [f"{self.error:.1%} ({self.n_errors:,} wrong), by {source}"]),
            ("error by decoder", self._decoder_lines()),
            ("error by length", self._length_lines()),
            ("column error", self._column_lines()),
            ("dead columns", [listed(self.dead_columns)]),
            ("inverted columns", [listed(self.inverted_columns)]),
            ("confused pairs", self._pair_lines()),
            ("hard classes", self._class_lines()),
            ("errors together", self._together_lines()),
            ("Hamming bound", [describe_bound(self.bound)]),
            ("advice", [f"{number}. {text}" for number, text in enumerate(self.advice, 1)]),
        ]
        return [(name, lines) for name, lines in sections if any(lines)]

    def _decoder_lines(self) -> list[str]:
        lines = [
            f"{error:.1%} " + ", ".join(names).replace(LEARNED, f"learned ({FOLDS}-fold, held out)")
            for error, names in decoders_by_error(self).items()
        ]
        why = self.why_not_learned
        return lines if why is None else [*lines, f"learned was not tried: {why}"]

    def _length_lines(self) -> list[str]:
        if len(self.length_errors) < 2:
            return []
        lengths = np.geomspace(min(self.length_errors), max(self.length_errors), _SHOWN + 1)
        shown = np.unique(lengths.round().astype(int))
        return [", ".join(f"{length} ({self.length_errors[length]:.1%})" for length in shown)]

    def _column_lines(self) -> list[str]:
        errors = np.array(self.column_errors)
        known = np.flatnonzero(~np.isnan(errors))
        if not len(known):
            return []
        worst = known[np.argsort(-errors[known], kind="stable")]
        return [
            f"{self.mean_column_error:.1%} ({errors[worst[-1]]:.1%} to {errors[worst[0]]:.1%}); "
            f"a constant guess gives {known_mean(self.column_baselines):.1%}",
            "worst columns: " + ", ".join(f"{i} ({errors[i]:.1%})" for i in worst[:_SHOWN]),
        ]

    def _pair_lines(self) -> list[str]:
        lines = [
            f"{pair.first!r} and {pair.second!r}: {pair.errors:,} ({pair.share:.0%} of their "
            f"samples), distance {pair.distance}"
            for pair in self.confused_pairs[:_SHOWN]
        ]
        total = f"{self.n_confused_pairs:,} in all; the average pair of classes has distance"
        return [*lines, f"{total} {self.mean_distance:.1f}"] if lines else []

    def _class_lines(self) -> list[str]:
        shown, more = self.hard_classes[:_SHOWN], len(self.hard_classes) - _SHOWN
        names = [f"{label!r} ({errors:,} of {count:,} wrong)" for label, errors, count in shown]
        return [", ".join(names) + (f" and {more:,} more" if more > 0 else "")]

    def _together_lines(self) -> list[str]:
        pairs = [f"{a} and {b} ({value:.2f})" for a, b, value in self.correlated_columns[:_SHOWN]]
        return [
            f"{self.mean_wrong:.1f} learners are wrong about a sample, with variance "
            f"{self.wrong_variance:.1f} ({self.independent_variance:.1f} if independent)",
            f"Hamming decoding errs on {self.decoder_errors['hamming']:.1%} "
            f"({self.independent_error:.1%} if independent)",
            f"mean correlation {self.mean_correlation:.2f}"
            + (f"; far above it are columns {', '.join(pairs)}" if pairs else ""),
        ]

    def __repr__(self) -> str:
        text = [self._title()]
        for name, lines in self._sections():
            for index, line in enumerate(lines):
                indent = f"{'' if index else name:<{_NAME_WIDTH}}"
                text += textwrap.wrap(
                    line,
                    _WIDTH,
                    initial_indent=indent,
                    subsequent_indent=" " * (_NAME_WIDTH + 3),
                    break_long_words=False,
                    break_on_hyphens=False,
                )
        return "\n".join(text)

    def _repr_html_(self) -> str:
        cells = [(name, "<br>".join(map(escape, lines))) for name, lines in self._sections()]
        return report_html(self._title(), cells)


def decoders_by_error(report: Diagnosis) -> dict[float, list[str]]:
    """Group the names of the decoders whose errors print alike, least first."""
    names = defaultdict(list)
    for name, error in report.decoder_errors.items():
        names[round(error, 3)].append(name)
    return dict(names)


def known_mean(values: tuple[float, ...]) -> float:
    known = [value for value in values if not math.isnan(value)]
    return sum(known) / len(known) if known else math.nan


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return dict(value)
    if type(value) in (list, tuple):
        return [_plain(item) for item in value]
    if isinstance(value, tuple):  # a named one, whose labels may themselves be tuples
        return [plain_label(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
