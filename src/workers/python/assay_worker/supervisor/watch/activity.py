"""What the events of one statement add up to."""

from __future__ import annotations

import posixpath
from collections import Counter

from . import inotify
from .folders import BYTECODE

_CHANGING = inotify.MODIFY | inotify.CREATE | inotify.MOVED_TO | inotify.MOVED_FROM | inotify.DELETE
_ARRIVING = inotify.CREATE | inotify.MOVED_TO
# A file that is mapped into memory is opened and closed, with no event between.
_USING = inotify.ACCESS | inotify.CLOSE_NOWRITE | inotify.CLOSE_WRITE | inotify.MOVED_FROM


class Activity:
    def __init__(self) -> None:
        # How often each file was opened and read while it was as the statement found it.
        self.reads: Counter[str] = Counter()
        self.listings: Counter[str] = Counter()
        self.changed: set[str] = set()
        # Files and folders that were not there before, or were replaced whole.
        self.arrived: set[str] = set()
        self.overflowed = False
        self._opened: Counter[str] = Counter()

    def add(self, label: str, mask: int) -> None:
        if mask & inotify.OVERFLOW:
            self.overflowed = True
        elif label in self.changed:
            return
        elif mask & inotify.IS_FOLDER and not mask & _CHANGING:
            self.listings[label] += bool(mask & inotify.OPEN)
        elif mask & inotify.OPEN:
            self._opened[label] += 1
        elif mask & _USING:
            self.reads[label] = max(self.reads[label] + self._opened.pop(label, 0), 1)
        if mask & _CHANGING:
            self.changed.add(label)
            self._opened.pop(label, None)
        if mask & _ARRIVING:
            self.arrived.add(label)

    def finish(self) -> None:
        """What is still open counts as read, and a module's bytecode as its source."""
        self.reads += self._opened
        for label in [label for label in self.reads if BYTECODE in label]:
            folder, _, name = label.rpartition(BYTECODE + "/")
            self.reads[posixpath.join(folder, name.partition(".")[0] + ".py")] += self.reads.pop(label)
        self.listings = Counter({label: count for label, count in self.listings.items() if BYTECODE not in label})
        self.changed = {label for label in self.changed if BYTECODE not in label}
