"""Replace a file all at once, or not at all."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterable
from pathlib import Path

# /dev/stdout may lead to a regular file, which the shell has open.
_DESCRIPTOR_FOLDERS = (Path("/dev"), Path("/dev/fd"))


def check_writable(path: Path) -> None:
    """Raise what writing would, so that a caller can find out before long work."""
    if path.is_dir():
        code = errno.EISDIR
    elif not path.parent.is_dir():
        code = errno.ENOENT
    elif not os.access(path if path.exists() else path.parent, os.W_OK):
        code = errno.EACCES
    else:
        return
    raise OSError(code, os.strerror(code), str(path))


def write_atomically(path: Path, chunks: Iterable[bytes]) -> None:
    check_writable(path)
    if path.exists() and (not path.is_file() or path.parent in _DESCRIPTOR_FOLDERS):
        with path.open("ab") as device:  # a pipe or device cannot be replaced
            device.writelines(chunks)
        return
    target = path.resolve()
    draft = target.with_name(f".codebooks-{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            stream.writelines(chunks)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
