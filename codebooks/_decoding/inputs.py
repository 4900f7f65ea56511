"""Turn what a caller gives as scores into a checked array, with the learners in order."""

import re
from collections.abc import Iterable
from typing import Any, Protocol

import numpy as np

from codebooks._checks.entries import symbols_of
from codebooks._checks.labels import listed
from codebooks._types import Array, Kind

_NUMBERED = re.compile(r"(\D*)(\d+)(\D*)")
_ROW_NUMBERS = re.compile(r"|index|level_0|unnamed: \d+|__index_level_\d+__")


class Code(Protocol):
    """What decoding needs of a Codebook."""

    @property
    def matrix(self) -> Array: ...
    @property
    def kind(self) -> Kind: ...
    @property
    def _letters(self) -> str: ...


def score_array(scores: Any, book: Code) -> Array:
    """Take a list, an array, a data frame, a tensor, or words in the codebook's letters."""
    if hasattr(scores, "detach"):  # PyTorch: NumPy takes no gradient, other device or bfloat16
        scores = scores.detach().cpu()
        if scores.is_floating_point() and scores.element_size() < 4:
            scores = scores.float()
    values = np.asarray(scores)
    if hasattr(scores, "recordmask"):  # what is masked counts as missing
        values = np.where(scores.mask, np.nan, values)
    letters = book._letters if values.dtype.kind in "OSTU" else ""
    names = _column_names(scores)
    if names is not None and not (letters and values.ndim == 1):
        values = values[..., learner_positions(names, book.matrix.shape[1])]
    if letters and values.size and isinstance(values.flat[0], str | bytes):
        values = _symbols(values, letters, book)
    elif values.dtype.kind not in "biuf":
        # A data frame of mixed types gives objects, and JAX has a bfloat16 of its own.
        if values.dtype.kind != "O" and not np.can_cast(values.dtype, float):
            raise TypeError(f"scores must be real numbers, not {values.dtype.name}")
        values = values.astype(float)
    _check_shape(values.shape, book)
    return values


def bad_entry(values: Array, wrong: Array, rule: str) -> ValueError:
    place = np.unravel_index(wrong.argmax(), wrong.shape)
    return ValueError(f"scores[{', '.join(map(str, place))}] is {values[place]}: {rule}")


def _column_names(scores: Any) -> Any:
    """Return the names in an Arrow table, a data frame, or one row of a pandas frame."""
    for attribute in ("column_names", "columns"):
        if hasattr(scores, attribute):
            return getattr(scores, attribute)
    return scores.index if hasattr(scores, "iloc") else None


def _symbols(words: Array, letters: str, book: Code) -> Array:
    """Read whole words, or a letter in each cell, in either case."""
    words, length = np.array(words.tolist()).astype(str), book.matrix.shape[1]
    if words.ndim < 2 and (sizes := np.char.str_len(words)).max() > 1:
        if (sizes != length).any():
            raise bad_entry(words.ravel(), sizes.ravel() != length, f"words have {length} letters")
        words = words.reshape(-1).view("U1").reshape(*words.shape, length)
    symbols = np.full(words.shape, -1, dtype=np.int16)
    for spelling in (letters.swapcase(), letters):
        for symbol, letter in enumerate(spelling):
            symbols[words == letter] = symbol
    if (symbols < 0).any():
        raise bad_entry(words, symbols < 0, f"the codebook's letters are {letters}")
    return symbols if book.kind == "q-ary" else symbols > 0


def _check_shape(shape: tuple[int, ...], book: Code) -> None:
    length = book.matrix.shape[1]
    if len(shape) in (1, 2) and shape[-1] == length:
        return
    # Learners may have been given more symbols than a q-ary codebook happens to use.
    sides = len(symbols_of(book.matrix)) if book.kind == "q-ary" else 2
    enough = len(shape) == 3 and (shape[2] >= sides if book.kind == "q-ary" else shape[2] == sides)
    if enough and shape[1] == length:
        return
    turned = len(shape) > 1 and shape[0] == length
    raise ValueError(
        f"scores must have the shape (samples, {length}) or (samples, {length}, {sides}), "
        f"not {shape}" + (": put samples first, with np.stack(scores, axis=1)" if turned else "")
    )


def learner_positions(names: Iterable[object], length: int) -> list[int]:
    """Return where each learner's column stands among `names`.

    Our own names, f0, f1 and so on, may stand in any order and among other columns. So may any
    other series that counts the learners from 0 or 1. Names that say nothing are taken in order.

    >>> learner_positions(["id", "f2", "f0", "f1"], 3)
    [2, 3, 1]
    >>> learner_positions(["V1", "V3", "V2"], 3)
    [0, 2, 1]
    """
    texts = [str(name).strip().lower() for name in names]
    series: dict[tuple[str, str], list[tuple[int, int]]] = {}
    for position, text in enumerate(texts):
        if match := _NUMBERED.fullmatch(text):
            series.setdefault((match[1], match[3]), []).append((int(match[2]), position))
    if ours := series.get(("f", "")):
        _check_ours([number for number, _ in ours], length)
        return [position for _, position in sorted(ours)]

    counts = (list(range(length)), list(range(1, length + 1)))
    whole = [found for found in map(sorted, series.values()) if [n for n, _ in found] in counts]
    if len(whole) == 1:
        return [position for _, position in whole[0]]
    positions = [at for at, text in enumerate(texts) if not _ROW_NUMBERS.fullmatch(text)]
    if len(positions) != length:
        raise ValueError(
            f"scores has {len(positions):,} columns, row numbers aside, but the codebook has "
            f"{length:,}: give one for each learner, or name theirs f0 to f{length - 1}"
        )
    longest = max(series.values(), key=len, default=[])
    if 1 < len(longest) == length - 1:
        other = next(at for at in positions if at not in {position for _, position in longest})
        raise ValueError(
            f"scores has {length - 1:,} numbered columns and {texts[other]!r}, but the codebook "
            f"has {length:,} learners: if none is missing, name them f0 to f{length - 1}"
        )
    return positions


def _check_ours(numbers: list[int], length: int) -> None:
    if sorted(numbers) == list(range(length)):
        return
    if missing := sorted(set(range(length)) - set(numbers)):
        fault, wrong = "lacks", missing
    elif extra := sorted(number for number in numbers if number >= length):
        fault, wrong = "also has", extra
    else:
        fault, wrong = "repeats", sorted({n for n in numbers if numbers.count(n) > 1})
    raise ValueError(
        f"the codebook's learners are f0 to f{length - 1}, and scores {fault} the columns "
        f"{listed(f'f{number}' for number in wrong)}"
    )
