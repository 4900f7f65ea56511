"""How kernels are declared, and the primitives that they share.

Declaring a kernel costs nothing: numba is imported when the first one is called. Compiling is most
of a first run. It costs least for plain loops, for a callee with one call site, and for arrays that
the caller allocates. A kernel finds its callees by their bare names.
"""

import hashlib
import sys
from collections.abc import Callable
from numbers import Number
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numpy as np

from codebooks._types import Array

Function = TypeVar("Function", bound=Callable[..., Any])

_forgone = 0.0


def repays_numba(work: float, break_even: float) -> bool:
    """Say whether to use a kernel for a job that NumPy does more slowly, with the same result.

    `break_even` is the work that NumPy does while numba loads. Smaller jobs add up to it.
    """
    global _forgone
    _forgone += work / break_even
    return _forgone >= 1 or "numba" in sys.modules


class Declared:
    """A function for numba, and its role: a kernel, a subroutine, an inline or an intrinsic."""

    def __init__(self, function: Any, role: str) -> None:
        self.__wrapped__, self.__doc__, self._role = function, function.__doc__, role
        # Read now, since an upgrade may replace the file while this process runs the old code.
        self._source = Path(function.__globals__["__file__"]).read_bytes()

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.compiled(*arguments, **options)

    @property
    def compiled(self) -> Any:
        """numba's dispatcher. Threads that ask at once all get the same one."""
        return vars(self).get("_compiled") or vars(self).setdefault("_compiled", self._hand_over())

    def _hand_over(self) -> Any:
        from codebooks._runtime import compiler

        function = self.__wrapped__
        callees = {name: v.compiled for name, v in self._used().items() if isinstance(v, Declared)}
        names = function.__globals__ | callees
        linked = FunctionType(function.__code__, names, argdefs=function.__defaults__)
        return compiler.dispatcher(linked, self._role, self._ingredients())

    def _used(self) -> dict[str, Any]:
        names = self.__wrapped__.__globals__
        return {name: names[name] for name in self.__wrapped__.__code__.co_names if name in names}

    def _ingredients(self) -> bytes:
        """Return the source, and the constants and callees from other files: the cache's key."""
        parts = [self._source]
        for value in self._used().values():
            if isinstance(value, Declared):
                parts.append(value._ingredients())
            elif isinstance(value, Number | tuple | np.ndarray):
                parts.append(repr(np.asarray(value, dtype=object).tolist()).encode())
        return hashlib.sha256(b"\n".join(parts)).digest()


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL so that threads can share work."""
    return cast(Function, Declared(function, "kernel"))


def subroutine(function: Function) -> Function:
    """Mark a function that only kernels call, and that allocates nothing. It compiles sooner."""
    return cast(Function, Declared(function, "subroutine"))


def inline(function: Function) -> Function:
    """Mark a small helper of kernels, whose call would cost more than its body."""
    return cast(Function, Declared(function, "inline"))


def intrinsic(function: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a function that writes LLVM's instructions for a kernel: see numba's `intrinsic`."""
    return Declared(function, "intrinsic")


@intrinsic
def popcount(typing_context: Any, word: Any) -> Any:
    """Count the set bits of a 64-bit word, in a form that LLVM vectorises."""
    from numba import int64

    return int64(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@inline
def random_below(state: Array, limit: int) -> int:
    """Draw from range(limit) with xorshift64 (Marsaglia, 2003), advancing ``state[0]``."""
    word = state[0]
    word ^= word << np.uint64(13)
    word ^= word >> np.uint64(7)
    word ^= word << np.uint64(17)
    state[0] = word
    return np.int64(word >> np.uint64(33)) * limit >> 31  # type: ignore[return-value]


def random_state(rng: np.random.Generator) -> Array:
    """Start a stream for `random_below`; a plain array is far cheaper to pass than a Generator."""
    return rng.integers(1, 2**63, size=1, dtype=np.uint64)
