"""Hand declared functions to numba. Importing this module imports numba."""

import atexit
import logging
import os
import shutil
import tempfile
from contextlib import suppress
from typing import Any

import numba
from numba.core import event
from numba.extending import intrinsic

_OPTIONS: dict[str, dict[str, Any]] = {
    "kernel": {"nogil": True, "no_cfunc_wrapper": True},
    "subroutine": {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False},
    "inline": {"inline": "always"},
}


def dispatcher(function: Any, role: str, ingredients: bytes) -> Any:
    if role == "intrinsic":
        return intrinsic(function)
    compiled = numba.njit(error_model="numpy", **_OPTIONS[role])(function)
    if role == "kernel":
        # The cache builds on numba's private names. If those change, only the cache is lost.
        with suppress(Exception):
            compiled._cache = _cache_for(function, ingredients)
    return compiled


def _cache_for(function: Any, ingredients: bytes) -> Any:
    from codebooks._runtime.cache import KernelCache

    try:
        return KernelCache(function, ingredients)
    except RuntimeError:
        _use_temporary_cache()
        return KernelCache(function, ingredients)


def _use_temporary_cache() -> None:
    """Give numba a cache when neither the install nor home is writable."""
    folder, owner = tempfile.mkdtemp(prefix="codebooks-"), os.getpid()
    numba.config.CACHE_DIR = folder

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

# A child that was forked during a compilation would wait for its lock for ever, so forks wait.
with suppress(ImportError, AttributeError):
    from numba.core.compiler_lock import global_compiler_lock as _lock

    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )
