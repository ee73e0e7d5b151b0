"""The layout of a part's file: pieces of a pickle and aligned buffers, then a footer that finds the pieces."""

from __future__ import annotations

import marshal
import mmap
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any, BinaryIO

# Signals are handled between writes, so this bounds how long a new cell waits for an abort.
WRITE_BYTES = 1 << 20
# A mapping costs a file descriptor for as long as its variables live, which a small file is not worth.
_MAP_FROM_BYTES = 1 << 20
_ALIGNMENT = 64
_OFFSET_BYTES = 8


class Buffer:
    """Bytes that go beside the pickle, and that are produced only when they are written."""

    def __init__(self, size: int, pieces: Callable[[], Iterable[Any]]) -> None:
        self.size = size
        self.pieces = pieces


class Sink:
    """Where a pickler's output goes. This one drops it."""

    def write(self, data: Any) -> None:
        pass

    def place(self, buffer: Buffer) -> tuple[int, int]:
        """Takes a buffer, and says where it starts and ends."""
        return 0, 0


class PartWriter(Sink):
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._pickle_spans: list[tuple[int, int]] = []

    def write(self, data: Any) -> None:
        self._pickle_spans.append(self._append([data]))

    def place(self, buffer: Buffer) -> tuple[int, int]:
        self._file.write(bytes(-self._file.tell() % _ALIGNMENT))
        return self._append(buffer.pieces())

    def finish(self, uses: set[str]) -> int:
        """Writes the footer, and returns the size of the file. `uses` are the globals of the part's functions."""
        start = self._file.tell()
        search_path = [entry for entry in sys.path if type(entry) is str]
        self._file.write(marshal.dumps((self._pickle_spans, search_path, uses)))
        self._file.write(start.to_bytes(_OFFSET_BYTES, "little"))
        return self._file.tell()

    def _append(self, pieces: Iterable[Any]) -> tuple[int, int]:
        start = self._file.tell()
        for piece in pieces:
            view = flat_bytes(piece)
            for offset in range(0, len(view), WRITE_BYTES):
                self._file.write(view[offset : offset + WRITE_BYTES])
        return start, self._file.tell()


class PartReader:
    """A part's content, writable and private: changes to it never reach the file."""

    def __init__(self, path: str) -> None:
        with open(path, "rb") as file:
            if os.fstat(file.fileno()).st_size >= _MAP_FROM_BYTES:
                self.content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
            else:
                self.content = memoryview(bytearray(file.read()))
        footer = int.from_bytes(self.content[-_OFFSET_BYTES:], "little")
        spans, search_path, uses = marshal.loads(self.content[footer:-_OFFSET_BYTES])
        self._pickle_spans: list[tuple[int, int]] = spans
        self.search_path: list[str] = search_path
        self.uses: set[str] = uses

    def pickle(self) -> bytes:
        return b"".join(self.content[start:end] for start, end in self._pickle_spans)


def flat_bytes(data: Any) -> memoryview:
    """Also takes the `PickleBuffer` that a pickler hands over, which may be in Fortran order."""
    view: memoryview = data.raw() if hasattr(data, "raw") else memoryview(data)
    return view.cast("B") if view.nbytes else memoryview(b"")
