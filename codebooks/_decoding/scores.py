"""Work out what a caller's scores are: bits, margins, probabilities, symbols or logits.

Every function that takes scores reads them here, by one rule, which never guesses:

1. Booleans are bits. Otherwise a stated `scale` holds.
2. A score outside 0 to 1 shows that all are margins.
3. Samples of nothing but 0 and 1 are bits. With a score for each side, samples whose sides add up
   to 1 are probabilities.
4. Any other scores fit both scales. They are refused, unless true labels show them to be
   probabilities, or the result is the same on both scales.

A sample's class therefore never depends on its batch: at worst, the batch is refused.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np

from codebooks._checks.entries import symbols_of
from codebooks._decoding.inputs import Code, bad_entry, score_array
from codebooks._decoding.ranking import slices
from codebooks._types import Array, Kind

Scale: TypeAlias = Literal["auto", "margin", "probability"]
Reading: TypeAlias = Literal["bit", "margin", "probability", "symbol"]

# Infinity counts as this, or as a million times the sample's largest finite score if that is more.
_INFINITE_MARGIN = 1e9
# A million of these add up without overflow.
LARGEST = 1e300
_CHECKED_AT_ONCE = 2**18
# Probabilities may have been rounded, or kept in 16 bits.
_SUM_TOLERANCE = 0.03
_FEWEST_SUSPECTS = 10
_REMEDY = "pass scale='probability' or scale='margin'"


@dataclass(frozen=True)
class Scores:
    """Checked scores: (samples, length), or (samples, length, q) for a q-ary codebook.

    `largest` is the greatest absolute value among them.
    """

    values: Array
    reading: Reading
    is_one_sample: bool = False
    largest: float = 1.0

    @property
    def scale(self) -> Scale:
        """The scale to state when these values are passed on."""
        return "probability" if self.reading in ("bit", "probability") else "margin"

    def of(self, samples: Array) -> "Scores":
        return replace(self, values=self.values[samples])

    def rows(self, rows: slice | Array) -> Array:
        """Return some samples as finite float64, so that the whole is never copied."""
        chunk: Array = np.asarray(self.values[rows], dtype=float)
        if self.largest <= LARGEST:
            return chunk
        axes = tuple(range(1, chunk.ndim))
        finite = np.abs(chunk).max(axes, keepdims=True, initial=0, where=np.isfinite(chunk))
        limit = np.maximum(np.minimum(finite, LARGEST / 1e6) * 1e6, _INFINITE_MARGIN)
        return chunk.clip(-limit, limit)

    def hard(self, rows: slice) -> Array:
        """Return the symbol that each learner of a q-ary codebook chose."""
        chunk = self.values[rows]
        symbols: Array = chunk if chunk.ndim == 2 else chunk.argmax(axis=2)
        return symbols

    def shaped(self, results: Array) -> Any:
        """Give one result, not an array of one, to a caller who gave one sample."""
        return results[0] if self.is_one_sample else results


Decide: TypeAlias = Callable[[Scores], Array]


def read_scores(
    scores: Any,
    book: Code,
    scale: str,
    *,
    true_rows: Array | None = None,
    decide: Decide | None = None,
) -> Scores:
    """Check scores, and settle their scale by the rule above.

    A caller who has labels gives each sample's row in `true_rows`. A caller who only picks classes
    gives `decide`, which picks them.
    """
    given = _checked(scores, book, scale)
    if true_rows is not None and not len(true_rows) == len(given.values) > 0:
        raise ValueError(
            f"scores has {len(given.values):,} samples and y has {len(true_rows):,}: "
            "give at least one sample, and one label for each"
        )
    if scale == "auto" and given.reading == "margin":
        given = replace(given, reading=_settle(given, book, true_rows, decide))
    return _in_standard_form(given, book)


def read_as_fitted(scores: Any, book: Code, fitted: Scale, scale: str) -> Scores:
    """Read scores for a decoder that knows its scale, and refuse what is plainly on the other."""
    given = _checked(scores, book, fitted if scale == "auto" else scale)
    values = given.values
    if given.reading == "margin" and scale == "auto" and _lie_in_unit(values):
        are_plain = _are_plain_probabilities(values, book)
        is_other = bool(are_plain.all())
        if values.ndim == 2:
            # A few samples' margins may lie from 0 to 1, and votes that are all +1 look like bits.
            is_other &= bool(values.any() and not values.all())
            is_other |= bool((values < 0.5).any(axis=1).sum() >= _FEWEST_SUSPECTS)
        if is_other and len(values):
            raise ValueError(
                "the decoder was fitted to margins, but these scores look like bits or "
                "probabilities: give it margins, or learn a decoder from scores like these. "
                "If they are margins, pass scale='margin'"
            )
    if given.reading != "symbol" and given.scale != fitted:
        found = "booleans" if given.reading == "bit" else f"on the {scale} scale"
        raise ValueError(
            f"the decoder was fitted to scores on the {fitted} scale, but these are {found}: "
            "give it the same form, or learn a decoder from scores like these"
        )
    return _in_standard_form(given, book)


def _settle(given: Scores, book: Code, true_rows: Array | None, decide: Decide | None) -> Reading:
    values = given.values
    is_table = values.ndim == 2
    plain: Reading = "bit" if is_table else "probability"

    def disputed(samples: Array, other: Reading) -> Array:
        """Return the samples whose classes differ between margins and the `other` reading."""
        if not decide or not len(samples):
            return samples[:0]
        readings = given.of(samples), replace(given.of(samples), reading=other)
        first, second = (decide(_in_standard_form(each, book)) for each in readings)
        return np.asarray(samples[(first != second).any(axis=1)])

    reading: Reading
    are_plain = _are_plain_probabilities(values, book)
    if are_plain.all():
        return plain
    if given.largest > 1 or values.min() < 0:
        reading, are_odd = "margin", are_plain
    elif is_table and _are_bits(values).all():  # and some are ternary codewords
        reading, are_odd = ("bit", ~are_plain) if are_plain.any() else ("margin", are_plain)
    elif is_table and true_rows is not None and _divide_at_half(values, book.matrix[true_rows]):
        return "probability"
    elif decide and not len(disputed(np.arange(len(values)), "probability")):
        return "margin"
    else:
        hint = "(as from predict_proba)" if is_table else "(though they do not add up to 1)"
        raise ValueError(
            f"every score lies from 0 to 1, so they could be probabilities {hint} or margins: "
            f"{_REMEDY}"
        )
    # Alone, the odd samples would be read otherwise. That must not change their classes.
    if len(samples := disputed(np.flatnonzero(are_odd), plain)):
        raise ValueError(
            f"scores[{samples[0]}] could hold margins or {'bits' if is_table else 'probabilities'}"
            f", and its class depends on which: {_REMEDY}"
        )
    return reading


def _divide_at_half(values: Array, targets: Array) -> bool:
    """Whether the scores below 1/2, which as margins say +1, are clearly due to say -1."""
    due = targets[values < 0.5]
    return bool(-due.sum() > 3 * math.sqrt(np.count_nonzero(due)))


def _are_plain_probabilities(values: Array, book: Code) -> Array:
    """Mark the samples that are bits or probabilities by their own form."""
    if values.ndim == 3:
        marks: Array = values.min(axis=(1, 2)) >= 0
        with np.errstate(invalid="ignore", over="ignore"):
            marks &= (np.abs(values.sum(axis=2, dtype=float) - 1) <= _SUM_TOLERANCE).all(axis=1)
        marks &= values.max(axis=(1, 2)) <= 1
        return marks
    marks, matrix = _are_bits(values), book.matrix
    if book.kind == "ternary" and marks.any():
        # A codeword without a -1 looks like bits, but has to decode to its own class.
        words = {word.tobytes() for word in matrix[matrix.min(axis=1) >= 0]}
        marks[marks] = [row.tobytes() not in words for row in values[marks].astype(np.int8)]
    return marks


def _are_bits(values: Array) -> Array:
    # The first column rules out nearly every sample of real margins.
    marks: Array = (values[:, 0] == 0) | (values[:, 0] == 1)
    for rows in slices(len(values), _CHECKED_AT_ONCE // values.shape[1]):
        if marks[rows].any():
            marks[rows] = ((values[rows] == 0) | (values[rows] == 1)).all(axis=1)
    return marks


def _lie_in_unit(values: Array) -> bool:
    return bool(values.min(initial=0) >= 0 and values.max(initial=0) <= 1)


def _in_standard_form(scores: Scores, book: Code) -> Scores:
    """Give a binary learner one score, and a q-ary one a score for every symbol from 0."""
    if scores.values.ndim == 2:
        return scores
    if book.kind == "q-ary":
        if scores.values.shape[2] > book.matrix.max():
            return scores
        # The symbols are counted from 1, so 0 is impossible.
        never = 0 if scores.reading == "probability" else -np.inf
        values = np.insert(scores.values.astype(float), 0, never, axis=2)
        return replace(scores, values=values, largest=max(scores.largest, -never))
    if scores.reading != "margin":
        return replace(scores, values=scores.values[:, :, 1])
    both = scores.rows(slice(None))
    return replace(scores, values=both[:, :, 1] - both[:, :, 0], largest=2 * scores.largest)


def _checked(scores: Any, book: Code, scale: str) -> Scores:
    """Check the type, shape and range of scores. Unless more is known, they are margins."""
    if scale not in ("auto", "margin", "probability"):
        raise ValueError(f"scale must be 'auto', 'margin' or 'probability', not {scale!r}")
    values, kind = score_array(scores, book), book.kind
    is_one_sample = values.ndim == 1
    values = np.atleast_2d(values)
    lowest, highest = float(values.min(initial=0)), float(values.max(initial=0))
    if math.isnan(lowest):
        raise bad_entry(values, np.isnan(values), _no_say(values, kind, scale))

    reading: Reading = "margin"
    if kind == "q-ary" and values.ndim == 2:
        _check_symbols(values, symbols_of(book.matrix))
        reading = "symbol"
    elif values.dtype.kind == "b":
        reading = "bit" if values.ndim == 2 else "probability"
    elif scale == "probability":
        if lowest < 0 or highest > 1:
            raise bad_entry(values, (values < 0) | (values > 1), "probabilities lie in 0 to 1")
        reading = "probability"
    return Scores(values, reading, is_one_sample, max(-lowest, highest))


def _no_say(values: Array, kind: Kind, scale: str) -> str:
    """Advise what to give in place of a NaN."""
    if values.ndim == 3:
        return "give every side the same score for a learner with no say"
    if kind == "q-ary":
        return "for a learner with no say, give a score for every symbol, all equal"
    as_margin, as_probability = "0 as the margin", "0.5 as the probability"
    if scale == "auto" and not ((values < 0) | (values > 1)).any():
        return f"give {as_probability} (with scale='probability') of a learner with no say"
    return (
        f"give {as_probability if scale == 'probability' else as_margin} of a learner with no say"
    )


def _check_symbols(values: Array, symbols: range) -> None:
    wrong = (values < symbols[0]) | (values > symbols[-1])
    if values.dtype.kind == "f":
        wrong |= values != np.floor(values)
    if wrong.any():
        raise bad_entry(
            values,
            wrong,
            f"a q-ary codebook takes symbols {symbols[0]} to {symbols[-1]}, or a score for every "
            f"symbol in the shape (samples, {values.shape[1]}, {len(symbols)})",
        )
