"""How kernels are compiled, and the primitives that they share.

Compiling is most of a first run. It costs least for plain loops, for a callee with one call site,
and for arrays that the caller allocates.
"""

import atexit
import logging
import os
import shutil
import tempfile
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numba
import numpy as np
from numba.core import config, event
from numba.extending import intrinsic

from codebooks._runtime.cache import KernelCache
from codebooks._types import Array

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL so that threads can share work."""
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    try:
        compiled._cache = KernelCache(function)
    except RuntimeError:
        _use_temporary_cache()
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def subroutine(function: Function) -> Function:
    """Mark a function that only kernels call, and that allocates nothing. It compiles sooner."""
    bare = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(error_model="numpy", **bare)(function))


def inline(function: Function) -> Function:
    """Mark a small helper of kernels, whose call would cost more than its body."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))


def _use_temporary_cache() -> None:
    """Give numba, and so galois too, a cache when neither the install nor home is writable."""
    folder, owner = tempfile.mkdtemp(prefix="codebooks-"), os.getpid()
    config.CACHE_DIR = folder

    @atexit.register
    def remove() -> None:
        if os.getpid() == owner:  # a forked child must leave it to its parent
            shutil.rmtree(folder, ignore_errors=True)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explain the pause, once."""

    said = False

    def on_start(self, compilation: Any) -> None:
        module = compilation.data["dispatcher"].py_func.__module__ or ""
        if not self.said and module.startswith("codebooks."):
            self.said = True
            logging.getLogger("codebooks").warning(
                "codebooks: compiling kernels for this machine; later runs reuse them"
            )

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())

if TYPE_CHECKING:

    def popcount(word: Any) -> int: ...

else:

    @intrinsic
    def popcount(typing_context, word):
        """Count the set bits of a 64-bit word, in a form that LLVM vectorises."""

        def generate(context, builder, signature, arguments):
            return builder.ctpop(arguments[0])

        return numba.int64(word), generate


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
