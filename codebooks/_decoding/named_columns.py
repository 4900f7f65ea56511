"""Match the named columns of a table of scores to the learners."""

import re
from collections.abc import Iterable

from codebooks._checks.labels import listed

_NUMBERED = re.compile(r"(\D*)(\d+)(\D*)")
_ROW_NUMBERS = re.compile(r"|index|level_0|unnamed: \d+|__index_level_\d+__")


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
