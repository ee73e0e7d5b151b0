"""Copies of files as they were before a cell changed them, for Undo and for replay."""

from __future__ import annotations

import os
import sys

from ..settings import LIMITS

_CHUNK_BYTES = 1024 * 1024


class Backups:
    """Copy N of a cell is `kept/CELL/N` in the scratch folder. `N.path` names its file, in case the kernel dies."""

    def __init__(self, scratch: str, cell_id: str) -> None:
        self._folder = os.path.join(scratch, "kept", cell_id)
        self._scratch = scratch
        self._cell_id = cell_id
        self._listings: set[str] = set()
        self._count = 0
        self._bytes = 0

    def keep(self, path: str, label: str, size: int, *, locked: bool = False) -> int | None:
        """The number of the copy; None when the file is past a limit or cannot be copied."""
        room_bytes = min(LIMITS["copiedFileBytes"], LIMITS["copiedBytesPerCell"] - self._bytes)
        if size > room_bytes or self._count >= LIMITS["copiedFilesPerCell"]:
            return None
        self._count += 1
        self._bytes += size
        copy = os.path.join(self._folder, str(self._count))
        try:
            os.makedirs(self._folder, exist_ok=True)
            (_copy_locked if locked else _copy)(path, copy)
            os.chmod(copy, os.stat(path).st_mode & 0o777 | 0o600)
            with open(copy + ".path", "wb") as note:
                note.write(os.fsencode(label))
        except OSError:
            return None
        return self._count

    def append_listing(self, listing: str, labels: list[str]) -> None:
        """Lists files where Assay can see them while the cell runs, and if the kernel dies."""
        path = os.path.join(self._scratch, listing)
        heading = "" if listing in self._listings else self._cell_id
        try:
            # Truncating it would make ext4 flush it to the disk.
            if heading and os.path.lexists(path):
                os.remove(path)
            with open(path, "ab", buffering=0) as file:
                file.write(os.fsencode("\0".join([heading, *labels])))
        except (OSError, UnicodeError):
            return
        self._listings.add(listing)

    def discard(self) -> None:
        """Assay has taken what it wants by the time the next cell starts."""
        if self._count == 0:
            return
        try:
            for name in [] if os.path.islink(self._folder) else os.listdir(self._folder):
                os.remove(os.path.join(self._folder, name))
            os.rmdir(self._folder)
        except OSError:
            return


def _copy(path: str, copy: str) -> None:
    with open(path, "rb") as source, open(copy, "wb") as target:
        while chunk := source.read(_CHUNK_BYTES):
            target.write(chunk)


def _copy_locked(path: str, copy: str) -> None:
    """On POSIX, a process that closes a file loses all its locks on it. So another process copies a database."""
    if sys.platform == "win32":
        _copy(path, copy)
    elif os.waitpid(os.posix_spawn("/bin/cp", ["cp", os.path.abspath(path), copy], {}), 0)[1] != 0:
        raise OSError(f"{path} could not be copied.")
