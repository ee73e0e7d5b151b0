"""What the running statement reads: files, the names in folders, and whether a path exists."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Callable
from itertools import islice, repeat

from ..settings import FOLDERS, LIMITS
from .accesses import Accesses, Opened, earlier
from .callers import MACHINERY, caller, is_called_by_user
from .files import is_path
from .paths import Paths, as_text

# Looking at a small file costs a fifth as much as reading it. Past this many in a cell, Assay goes by their times.
MAX_SIGNED = 1000
TOO_MANY = "It used more files than can be recorded for one cell."
_MISSING: Opened = (-1, 0, None)
_MAGIC = frozenset("*?[")


class Reads:
    def __init__(self, paths: Paths, is_unchanged: Callable[[str], bool], is_all_unchanged: Callable[[], bool]) -> None:
        """`is_unchanged` says whether a file still holds what it did before the cell, and the other whether all do."""
        self.paths = paths
        self.statement = Accesses()
        # Of threads other than the main one, which go on between statements and between cells.
        self.background = Accesses()
        # Paths as `open` got them, until they are labelled.
        self.pending: dict[object, Opened | None] = {}
        # Those of them that the user's own code opened, or gave to a reader of data.
        self._chosen: set[object] = set()
        self._is_unchanged = is_unchanged
        self._is_all_unchanged = is_all_unchanged
        self.start()

    def start(self) -> None:
        """`statement` goes on, with what the modules that a restore loaded have read since the last cell."""
        # What the cell read and had not changed itself.
        self.of_cell: dict[str, Opened | None] = {}
        self.overflowed = False
        self.signatures_left = MAX_SIGNED
        self.unsigned_since_ms: float | None = None

    def sign(self, path: object) -> Opened | None:
        """Called as a file is opened, while `signatures_left` lasts."""
        if type(path) is int or (type(path) is str and path.endswith(".pyc")):
            return None
        self.signatures_left -= 1
        if self.signatures_left == 0:
            self.unsigned_since_ms = time.time() * 1000
        below = type(path) is str and path[:1] not in "/\\." and path[1:2] != ":"
        if not below and is_called_by_user():
            self._chosen.add(path)
        return state_of(path) or _MISSING

    def settle(self) -> None:
        """Runs before anything that changes what a path means: a `chdir`, or the first write to a file."""
        if not self.pending:
            return
        paths = list(self.pending)
        # One at a time, since a thread may be adding more.
        states = list(map(self.pending.pop, paths, repeat(None)))
        labels = self.paths.label_each(paths)
        if None in labels:
            labels = [
                label or self.label_if_data(path, chosen=path in self._chosen) for path, label in zip(paths, labels)
            ]
        self._chosen.clear()
        if (
            len(paths) > MAX_SIGNED
            and self._is_all_unchanged()
            and len(paths) + len(self.of_cell) <= LIMITS["filesPerCell"]
        ):
            # Most are unsigned, and need no more than this.
            unsigned = {label: None for label, opened in zip(labels, states) if label and opened is None}
            self.statement.reads = {**unsigned, **self.statement.reads}
            self.of_cell = {**unsigned, **self.of_cell}
            labels = [label if opened else None for label, opened in zip(labels, states)]
        for path, label, opened in zip(paths, labels, states):
            if label is None:
                continue
            if opened is not _MISSING:
                self.add(label, opened)
            elif not os.path.lexists(as_text(path) or ""):
                self.statement.absent.add(label)

    def label_if_data(self, given: object, *, chosen: bool) -> str | None:
        """Libraries keep their own settings and caches in hidden folders, and people keep data there too."""
        path = as_text(given)
        if path and (chosen or path.lower().removesuffix(".gz").rpartition(".")[2] in FOLDERS["dataSuffixes"]):
            return self.paths.label_of_data(path)
        return None

    def add(self, label: str, opened: Opened | None, *, then_changed: bool = False) -> None:
        """`then_changed`: it was read as it was before the cell, though it may no longer be so."""
        if label not in self.of_cell and len(self.of_cell) >= LIMITS["filesPerCell"]:
            self._overflow(self.statement)
            return
        self.statement.reads.setdefault(label, opened)
        self.statement.appends.discard(label)
        if then_changed or self._is_unchanged(label):
            self.of_cell[label] = earlier(self.of_cell.get(label), opened)

    def add_all(self, accesses: Accesses) -> None:
        """For what was read earlier, by a module as it loaded or by a thread."""
        self.statement.add_inputs(accesses)
        for label, opened in accesses.reads.copy().items():
            self.add(label, opened)

    def in_background(self, path: object) -> None:
        (label,) = self.paths.label_each([path])
        if label is None:
            return
        if len(self.background.reads) >= LIMITS["filesPerCell"]:
            self._overflow(self.background)
        elif opened := state_of(path):
            self.background.reads[label] = earlier(self.background.reads.get(label), opened)

    def on_probe(self, given: object) -> None:
        """Libraries look for all sorts of files, and what they find they open."""
        path = as_text(given)
        if path and is_called_by_user():
            self.look_for(path)

    def on_link(self, given: object) -> None:
        path = as_text(given)
        if path and self.paths.is_inside(os.path.abspath(path)):
            self.look_for(path)

    def look_for(self, path: str) -> None:
        label = self.paths.label(os.path.abspath(path)) if is_path(path) else None
        if label is None or self.paths.folder_label(path) == ".":
            return
        found = self.statement.present if os.path.lexists(path) else self.statement.absent
        if len(found) < LIMITS["filesPerCell"]:
            found.add(label)
        else:
            self._overflow(self.statement)

    def on_list(self, given: object) -> None:
        folder = "." if given is None else as_text(given)
        if folder is not None and caller() not in (MACHINERY, "assay_worker"):
            self._add_listing(folder, "")

    def on_pattern(self, root: object, pattern: object, *, recursive: bool = True) -> None:
        text = os.path.join(as_text(root) or "", as_text(pattern) or "")
        folder, rest = split_pattern(text if recursive else text.replace("**", "*"))
        if rest:
            self._add_listing(folder, rest)
        else:
            self.look_for(folder)

    def on_source(self, path: str) -> None:
        """A file, a folder or a pattern has been handed to a reader in compiled code."""
        import glob

        path = os.path.expanduser(path)
        if os.path.isdir(path):
            self._add_listing(path, "**")
            path = os.path.join(glob.escape(path), "**")
        elif os.path.lexists(path) or _MAGIC.isdisjoint(path):
            self.pending.setdefault(path, state_of(path) or _MISSING)
            self._chosen.add(path)
            return
        else:
            self.on_pattern("", path)
        for file in islice(filter(os.path.isfile, glob.iglob(path, recursive=True)), LIMITS["filesPerCell"] + 1):
            self.pending.setdefault(file, self.sign(file) if self.signatures_left > 0 else None)

    def _add_listing(self, folder: str, pattern: str) -> None:
        label = self.paths.folder_label(folder)
        if label is None:
            return
        if len(self.statement.listings) < LIMITS["filesPerCell"]:
            self.statement.listings.setdefault((label, pattern), time.time() * 1000)
        else:
            self._overflow(self.statement)

    def _overflow(self, accesses: Accesses) -> None:
        self.overflowed = True
        accesses.doubt_source(TOO_MANY)


def state_of(path: object) -> Opened | None:
    """None where there is no ordinary file."""
    try:
        status = os.stat(path)  # type: ignore[arg-type]
    except (OSError, ValueError, TypeError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    return status.st_size, status.st_mtime_ns / 1e6, None if os.name == "nt" else status.st_ctime_ns / 1e6


def split_pattern(text: str) -> tuple[str, str]:
    """The folder at which the wildcards begin, and the rest with forward slashes."""
    parts = text.replace(os.sep, "/").split("/")
    first = next((at for at, part in enumerate(parts) if not _MAGIC.isdisjoint(part)), len(parts))
    folder = "/".join([*parts[:first], ""]) if first < len(parts) else text
    return folder or ".", "/".join(part for part in parts[first:] if part not in ("", "."))
