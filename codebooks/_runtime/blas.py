"""Hold BLAS to one thread, so that sums add up in one order on any number of cores.

Most libraries have one limit for the whole process. Calls may overlap on threads, so the first to
enter notes that limit, and the last to leave restores it.
"""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

_lock = threading.Lock()
_holders: list[int] = []  # a thread is listed once for each block that it is in
_shared: dict[str, tuple[Any, int]] = {}  # each library and its limit, by its path


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    from threadpoolctl import ThreadpoolController

    libraries = ThreadpoolController().select(user_api="blas").lib_controllers
    own: dict[str, tuple[Any, int]] = {}
    with _lock:
        for library in libraries:
            is_per_thread = getattr(library, "threading_layer", None) == "openmp"
            limit = library, library.get_num_threads()
            (own if is_per_thread else _shared).setdefault(library.filepath, limit)
        _set_limits((library, 1) for library in libraries)
        _holders.append(threading.get_ident())
    try:
        yield
    finally:
        with _lock:
            _holders.remove(threading.get_ident())
            if own:
                _set_limits(own.values())
            _restore_if_unheld()


def _set_limits(limits: Iterable[tuple[Any, int]]) -> None:
    from threadpoolctl import threadpool_limits

    for library, threads in limits:
        library.set_num_threads(threads)
    # Once a thread has set a limit, threadpoolctl ignores the others until it leaves such a block.
    with threadpool_limits(None):
        pass


def _restore_if_unheld() -> None:
    if _shared and not _holders:
        _set_limits(_shared.values())
        _shared.clear()


def _forget_other_threads() -> None:
    """A forked child has only the thread that forked, so the others will never leave."""
    _holders[:] = [holder for holder in _holders if holder == threading.get_ident()]
    _restore_if_unheld()
    _lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_forget_other_threads
    )
