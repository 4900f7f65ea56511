"""Codes that carry the recipe that made them."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from codebooks._generators.algebra.code import Code
from codebooks._types import Array
from codebooks.search._catalogue.store import Entry, Origin
from hunt.constant_weight.code import InvariantCode, unpacked

AnyCode = TypeVar("AnyCode", Code, InvariantCode)


@dataclass(frozen=True)
class Traced(Generic[AnyCode]):
    code: AnyCode
    origin: Origin

    def entry(self) -> Entry:
        return entry_of(self.code, self.origin)


Found = Traced[Code]


def loaded(entry: Entry) -> Found:
    return Found(entry.code(), entry.origin)


def origin_of(recipe: Callable[..., object], *arguments: Any) -> Origin:
    return [recipe.__name__, *(a.origin if isinstance(a, Traced) else a for a in arguments)]


def made(recipe: Callable[..., AnyCode], *arguments: Any) -> Traced[AnyCode]:
    """Follow a recipe, whose arguments are plain values and other found codes."""
    code = recipe(*(a.code if isinstance(a, Traced) else a for a in arguments))
    return Traced(code, origin_of(recipe, *arguments))


def entry_of(code: Code | InvariantCode, origin: Origin) -> Entry:
    if isinstance(code, InvariantCode):
        length, distance, weight = code.shape
        rows = _packed(unpacked(code.leaders(), length), 2)
        group = " ".join(generator.hex() for generator in code.group.generators)
        return Entry(2, len(code), length, distance, 2, 0, rows, origin, weight, group)
    rows = (
        "" if origin[0] == "cut" else _packed(np.vstack([code.basis, code.leaders]), code.alphabet)
    )
    shape = code.alphabet, code.size, code.length, code.distance
    return Entry(*shape, code.scalars, code.dimension, rows, origin)


def _packed(symbols: Array, alphabet: int) -> str:
    bits = symbols[:, :, None] >> np.arange((alphabet - 1).bit_length()) & 1
    return base64.b64encode(np.packbits(bits).tobytes()).decode()


class Effort:
    """One task's random stream, and the work that it has left, in about nanoseconds."""

    def __init__(self, work: int, rng: np.random.Generator) -> None:
        self.left, self.rng = work, rng

    def seed(self) -> int:
        return int(self.rng.integers(10**9))
