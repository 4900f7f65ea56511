"""Keep compiled kernels on disk, in a way that can never change or stop a result.

numba's own cache misses a change to a callee in another file, raises on a damaged or unwritable
file, and lets two processes give one file name to different code. Here a file is named by a hash
of everything that went into it, and a file that cannot be used is compiled again.
"""

import hashlib
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, serialize

from codebooks._runtime.atomic import write_atomically


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Any, ingredients: bytes) -> None:
        super().__init__(function)
        self._function, self._ingredients = function, ingredients

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):  # a damaged pickle, or a changed numba, can raise anything
            context.refresh()
            saved = self._file(signature, context.codegen()).read_bytes()
            return self._impl.rebuild(context, pickle.loads(saved))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            if self._impl.check_cachable(compiled):
                saved = serialize.dumps(self._impl.reduce(compiled))
                write_atomically(self._file(signature, compiled.codegen), [saved])

    def _file(self, signature: Any, codegen: Any) -> Path:
        name, machine = self._function.__name__, (sys.version, numba.__version__)
        key = self._ingredients, name, machine, codegen.magic_tuple(), list(map(str, signature))
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:24]
        return Path(self.cache_path, f"{name}-{digest}.nbc")
