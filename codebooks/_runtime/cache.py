"""Keep compiled kernels on disk, in a way that can never change or stop a result.

numba's own cache misses a change to a callee in another file, raises on a damaged or unwritable
file, and lets two processes give one file name to different code. Here a file is named by a hash
of everything that went into it, and a file that cannot be used is compiled again.
"""

import hashlib
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
from numba.core import caching, serialize

from codebooks._runtime.atomic import write_atomically


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        # Read now, since an upgrade may replace the files while this process runs the old code.
        ingredients = b"\n".join(_ingredients(function.__globals__, set()))
        self._sources = hashlib.sha256(ingredients).hexdigest()

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with suppress(Exception):  # a damaged pickle can raise anything
            saved = self._file(signature, context.codegen()).read_bytes()
            return self._impl.rebuild(context, pickle.loads(saved))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not self._impl.check_cachable(compiled):
            return
        with suppress(OSError):
            saved = serialize.dumps(self._impl.reduce(compiled))
            write_atomically(self._file(signature, compiled.codegen), [saved])

    def _file(self, signature: Any, codegen: Any) -> Path:
        machine = sys.version, numba.__version__, codegen.magic_tuple()
        key = repr((self._sources, self._py_func.__qualname__, machine, list(map(str, signature))))
        digest = hashlib.sha256(key.encode()).hexdigest()[:24]
        return Path(self.cache_path, f"{self._py_func.__name__}-{digest}.nbc")


def _ingredients(names: dict[str, Any], seen: set[str]) -> Iterator[bytes]:
    """Yield a module's source and numbers, and those of each module whose kernels it imports."""
    seen.add(names["__name__"])
    yield names["__name__"].encode() + Path(names["__file__"]).read_bytes()
    for value in list(names.values()):
        home = None
        if isinstance(value, int | float):
            yield repr(value).encode()
        elif isinstance(value, ModuleType) and value.__name__.startswith("codebooks."):
            home = vars(value)
        elif type(value).__module__.startswith("numba.") and hasattr(value, "__wrapped__"):
            home = value.__wrapped__.__globals__
        if home is not None and home["__name__"] not in seen:
            yield from _ingredients(home, seen)
