"""The letters, such as DNA's, that a codebook's symbols stand for."""

from collections.abc import Mapping
from string import ascii_uppercase
from typing import Any


def letters_of(provenance: Mapping[str, Any]) -> str:
    """Return the letter of each symbol from 0, or "" if the codebook was not made in letters."""
    while "symbols" not in provenance and isinstance(provenance.get("extended_from"), dict):
        provenance = provenance["extended_from"]
    letters = str(provenance.get("symbols", ""))
    # A provenance may have been edited, so it is checked.
    return letters if [*letters] == sorted({*letters} & {*ascii_uppercase}) else ""
