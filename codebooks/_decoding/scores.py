"""Work out what a caller's scores are: bits, margins, probabilities, symbols or logits."""

import warnings
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from codebooks._decoding.ranking import slices
from codebooks._types import Array, Kind

Scale: TypeAlias = Literal["auto", "margin", "probability"]
Reading: TypeAlias = Literal["bit", "margin", "probability", "symbol"]

_INFINITE_MARGIN = 1e9
_CHECKED_AT_ONCE = 2**18


@dataclass(frozen=True)
class Scores:
    """Checked scores: (samples, length), or (samples, length, q) for a q-ary codebook."""

    values: Array
    reading: Reading
    is_one_sample: bool = False
    has_infinity: bool = False

    def rows(self, rows: slice) -> Array:
        """Return some samples as finite float64, so that the whole is never copied."""
        chunk: Array = np.asarray(self.values[rows], dtype=float)
        if self.has_infinity:
            chunk = np.nan_to_num(chunk, posinf=_INFINITE_MARGIN, neginf=-_INFINITE_MARGIN)
        return chunk

    def hard(self, rows: slice) -> Array:
        """Return the symbol that each learner of a q-ary codebook chose."""
        chunk = self.values[rows]
        symbols: Array = chunk if chunk.ndim == 2 else chunk.argmax(axis=2)
        return symbols

    def shaped(self, results: Array) -> Any:
        """Give one result, not an array of one, to a caller who gave one sample."""
        return results[0] if self.is_one_sample else results


def read_scores(
    scores: Any, matrix: Array, kind: Kind, scale: str, *, guess_probabilities: bool = False
) -> Scores:
    """Check scores. Fractions from 0 to 1 are margins, with a warning, unless asked to guess."""
    if scale not in ("auto", "margin", "probability"):
        raise ValueError(f"scale must be 'auto', 'margin' or 'probability', not {scale!r}")
    values = np.asarray(scores)
    if values.dtype.kind == "O":
        values = values.astype(float)
    if values.dtype.kind not in "biuf":
        raise TypeError(f"scores must be real numbers, not {values.dtype.name}")
    _check_shape(values.shape, matrix, kind)
    is_one_sample = values.ndim == 1
    values = np.atleast_2d(values)
    lowest, highest = float(values.min(initial=0)), float(values.max(initial=0))
    if np.isnan(lowest):
        raise _bad_entry(values, np.isnan(values), _no_say(values, kind, scale))
    within_unit = lowest >= 0 and highest <= 1

    reading: Reading
    if kind == "q-ary" and values.ndim == 2:
        _check_symbols(values, int(matrix.max()))
        reading = "symbol"
    elif scale == "probability":
        if not within_unit:
            raise _bad_entry(values, (values < 0) | (values > 1), "probabilities lie in 0 to 1")
        reading = "probability"
    elif scale == "margin" or not within_unit:
        reading = "margin"
    elif values.ndim == 2 and _are_bits(values):
        reading = "margin" if _are_ternary_codewords(values, matrix) else "bit"
    elif values.ndim == 3 or guess_probabilities:
        reading = "probability"
    else:
        warnings.warn(
            "every score lies from 0 to 1, and they are read as margins, which divide the sides "
            "at 0: pass scale='probability' if they divide at 1/2, or scale='margin' if not",
            stacklevel=4,
        )
        reading = "margin"

    if kind != "q-ary" and values.ndim == 3:
        positive = values[:, :, 1].astype(float)
        values = positive if reading == "probability" else positive - values[:, :, 0]
    return Scores(values, reading, is_one_sample, bool(np.isinf([lowest, highest]).any()))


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


def _check_shape(shape: tuple[int, ...], matrix: Array, kind: Kind) -> None:
    length = matrix.shape[1]
    sides = int(matrix.max()) + 1 if kind == "q-ary" else 2
    if len(shape) in (1, 2) and shape[-1] == length:
        return
    # Learners may have been given more symbols than a q-ary codebook happens to use.
    enough = len(shape) == 3 and (shape[2] >= sides if kind == "q-ary" else shape[2] == sides)
    if enough and shape[1] == length:
        return
    turned = len(shape) > 1 and shape[0] == length
    raise ValueError(
        f"scores must have the shape (samples, {length}) or (samples, {length}, {sides}), "
        f"not {shape}" + (": put samples first, with np.stack(scores, axis=1)" if turned else "")
    )


def _check_symbols(values: Array, largest: int) -> None:
    wrong = (values < 0) | (values > largest)
    if values.dtype.kind == "f":
        wrong |= values != np.floor(values)
    if wrong.any():
        raise _bad_entry(
            values,
            wrong,
            f"a q-ary codebook takes symbols 0 to {largest}, or a score for every symbol "
            f"in the shape (samples, {values.shape[1]}, {largest + 1})",
        )


def _are_bits(values: Array) -> bool:
    chunks = (values[rows] for rows in slices(len(values), _CHECKED_AT_ONCE // values.shape[1]))
    return all(((chunk == 0) | (chunk == 1)).all() for chunk in chunks)


def _are_ternary_codewords(bits: Array, matrix: Array) -> bool:
    """A ternary codeword without a -1 looks like bits, but has to decode to its own class."""
    if bits.dtype.kind == "b" or matrix.all():
        return False
    words = {word.tobytes() for word in matrix[matrix.min(axis=1) >= 0]}
    return all(row.astype(matrix.dtype).tobytes() in words for row in bits)


def _bad_entry(values: Array, wrong: Array, rule: str) -> ValueError:
    place = np.unravel_index(wrong.argmax(), wrong.shape)
    return ValueError(f"scores[{', '.join(map(str, place))}] is {values[place]}: {rule}")
