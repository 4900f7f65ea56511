"""Type aliases shared by every layer."""

from collections.abc import Hashable, Iterable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Classes: TypeAlias = int | np.integer[Any] | Iterable[Hashable]
Kind: TypeAlias = Literal["binary", "ternary", "q-ary"]
Labels: TypeAlias = tuple[Hashable, ...]
Seed: TypeAlias = "int | np.integer[Any] | np.random.Generator"
