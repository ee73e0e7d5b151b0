"""What is on the disk at a path, without opening any file."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator

from ..settings import LIMITS

Signature = tuple[int, int, int]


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
