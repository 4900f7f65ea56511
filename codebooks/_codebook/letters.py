"""The letters, such as DNA's, that a codebook's symbols stand for."""

from collections.abc import Mapping
from string import ascii_uppercase
from typing import Any

import numpy as np

from codebooks._types import Array


def letters_of(provenance: Mapping[str, Any]) -> str:
    """Return the letter of each symbol from 0, or "" if the codebook was not made in letters."""
    while "symbols" not in provenance and isinstance(provenance.get("extended_from"), dict):
        provenance = provenance["extended_from"]
    letters = str(provenance.get("symbols", ""))
    # A provenance may have been edited, so it is checked.
    return letters if [*letters] == sorted({*letters} & {*ascii_uppercase}) else ""


def from_letters(points: Array) -> tuple[Array, str]:
    """Number the code points of capital letters, and return the letter of each symbol too."""
    used = "".join(map(chr, np.flatnonzero(np.bincount(points.ravel()))))
    # DNA has four letters, whichever of them are used.
    letters = next(each for each in ("ACGT", "ACGU", used) if set(used) <= set(each))
    symbols = np.array([letters.find(chr(point)) for point in range(128)], dtype=np.int8)
    return symbols[points], letters
