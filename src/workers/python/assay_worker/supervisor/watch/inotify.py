"""Linux's inotify, which tells what is done to the files in a folder, but not by whom."""

from __future__ import annotations

import ctypes
import os
import struct
from collections.abc import Iterator

ACCESS = 0x1
MODIFY = 0x2
CLOSE_WRITE = 0x8
CLOSE_NOWRITE = 0x10
OPEN = 0x20
MOVED_FROM = 0x40
MOVED_TO = 0x80
CREATE = 0x100
DELETE = 0x200
OVERFLOW = 0x4000
IS_FOLDER = 0x40000000

_EVENTS = ACCESS | MODIFY | CLOSE_WRITE | CLOSE_NOWRITE | OPEN | MOVED_FROM | MOVED_TO | CREATE | DELETE
# `IN_NONBLOCK` and `IN_CLOEXEC`, on x86 and Arm.
_FLAGS = 0o4000 | 0o2000000
_HEADER = struct.Struct("iIII")
_READ_BYTES = 1024 * 1024
# Together these reads hold more than a queue does, so they reach all that was queued before the first.
_MAX_READS = 8


class Inotify:
    def __init__(self) -> None:
        self._library = ctypes.CDLL(None, use_errno=True)
        self._descriptor = _checked(self._library.inotify_init1(_FLAGS))

    def add(self, path: str) -> int:
        """Gives the number of the watch, which is the same for all the paths of one file."""
        return _checked(self._library.inotify_add_watch(self._descriptor, os.fsencode(path), _EVENTS))

    def events(self) -> Iterator[tuple[int, int, bytes]]:
        """Each has its watch, its mask and a name, which is empty for the watched file itself."""
        for _ in range(_MAX_READS):
            try:
                chunk = os.read(self._descriptor, _READ_BYTES)
            except BlockingIOError:
                return
            position = 0
            while position < len(chunk):
                watch, mask, _, length = _HEADER.unpack_from(chunk, position)
                position += _HEADER.size + length
                yield watch, mask, chunk[position - length : position].rstrip(b"\0")

    def close(self) -> None:
        os.close(self._descriptor)


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
