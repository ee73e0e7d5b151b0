"""What is on the disk at a path, and which files this process holds open. Nothing here opens one."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator

from ..settings import LIMITS

Signature = tuple[int, int, int]
MAX_HELD = 200
_GUESSED_DESCRIPTORS = 256


def signature_of(path: str) -> Signature | None:
    try:
        status = os.lstat(path)
    except (OSError, ValueError, TypeError):
        return None
    return (status.st_mtime_ns, status.st_size, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def is_path(text: str) -> bool:
    return 0 < len(text) < 1000 and "\0" not in text and "\n" not in text


def removable(words: list[str]) -> Iterator[str]:
    """The files in the folders and patterns on a command line, below the current folder."""
    import glob

    for word in words:
        if os.path.abspath(word).startswith(os.path.join(os.getcwd(), "")):
            for path in glob.iglob(word):
                yield from files_under(path) if os.path.isdir(path) else [path]


def files_under(folder: str) -> Iterator[str]:
    count = 0
    for parent, _, names in os.walk(folder):
        yield from (os.path.join(parent, name) for name in names)
        count += len(names)
        if count > LIMITS["filesPerCell"]:
            return


def still_open(paths: dict[str, str]) -> dict[str, str]:
    """Those of the paths, by label, for which this process has a descriptor: a write raises no audit event."""
    if not paths:
        return {}
    held = {_identity(descriptor) for descriptor in _descriptors()} - {None}
    if not held:
        return {}
    found = [(label, path) for label, path in paths.items() if _identity(path) in held]
    return dict(found[:MAX_HELD])


def _descriptors() -> list[int]:
    try:
        return [int(name) for name in os.listdir("/dev/fd")]
    except OSError:
        return list(range(_GUESSED_DESCRIPTORS))


def _identity(file: int | str) -> tuple[int, int] | None:
    try:
        status = os.stat(file)
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
