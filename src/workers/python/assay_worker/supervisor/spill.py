"""Keeps a cell's long output in a file, where a later cell can search what Assay left out."""

from __future__ import annotations

import os

# No more than Assay keeps, so that there is a file whenever it leaves something out.
THRESHOLD_BYTES = 128 * 1024
MAX_FILES = 4


class Spill:
    def __init__(self, folder: str, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._folder = folder
        self._files = 0
        self._held: list[bytes] = []
        self._size = 0

    def reset(self) -> None:
        self._held, self._size = [], 0

    def add(self, chunk: bytes) -> str | None:
        """Returns the file's path when this chunk began it."""
        chunk = chunk[: self._max_bytes - self._size]
        begins = self._size <= THRESHOLD_BYTES
        self._size += len(chunk)
        if not chunk:
            return None
        self._held.append(chunk)
        if self._size <= THRESHOLD_BYTES:
            return None
        held, self._held = self._held, []
        self._files += begins
        try:
            with open(self._path(self._files), "ab") as file:
                file.writelines(held)
            if begins and os.path.exists(oldest := self._path(self._files - MAX_FILES)):
                os.remove(oldest)
        except OSError:  # A full disk costs the file, not the cell.
            self._size = self._max_bytes
            return None
        return self._path(self._files) if begins else None

    def _path(self, number: int) -> str:
        return os.path.join(self._folder, f"output-{number}.txt")
