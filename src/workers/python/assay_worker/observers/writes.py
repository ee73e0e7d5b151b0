"""The files that a cell changes: what each was before, its copy for Undo, and whether the change was the cell's."""

from __future__ import annotations

import os
import sys
import threading

from ..settings import LIMITS
from .backups import Backups
from .databases import LOGS
from .file_report import FileReport
from .files import Signature, is_path, signature_of, still_open
from .paths import Paths
from .reads import TOO_MANY, Reads

# A file that is only named on a command line will probably be read, so a large one is not worth a copy.
MAX_ARGUMENT_BYTES = 16 * 1024 * 1024


class _Target:
    """A file that the cell may be about to change."""

    __slots__ = ("appended", "before", "copy", "inherited", "path", "seen", "truncated")

    def __init__(self, path: str) -> None:
        self.path = path
        self.before = signature_of(path)
        self.copy: int | str | None = None
        # An earlier cell opened it for writing, and left it open.
        self.inherited = False
        self.seen = False
        # After either, the file is the cell's work even if it looks the same: other data might have given it more.
        self.truncated = False
        self.appended = False


class Writes:
    def __init__(self, paths: Paths, scratch: str) -> None:
        # Whether a read is of an input depends on what was written before it, and an update in place is a read.
        self.reads = Reads(paths, self.is_unchanged, lambda: not (self._targets or self._written or self._handed))
        # None between cells, and in a fork.
        self.backups: Backups | None = None
        self._last: Backups | None = None
        self._scratch = scratch
        self._report = FileReport()
        self._main_thread = threading.get_ident()
        self._older_threads: set[int] = set()
        self._targets: dict[str, _Target] = {}
        self._own: dict[str, Signature] = {}
        self._held: dict[str, str] = {}
        # What the running statement handed to code that may write it unseen, as it was then.
        self._handed: dict[str, tuple[str, Signature | None]] = {}
        # By the cell's earlier statements, seen or not.
        self._written: set[str] = set()
        self._open_for_writing: dict[str, str] = {}
        # Files as earlier statements left them. A later change that this cell did not make is another writer's.
        self._closed: dict[str, Signature | None] = {}

    @property
    def paths(self) -> Paths:
        return self.reads.paths

    def left_open(self) -> list[str]:
        """The paths of the files that this cell or an earlier one is still writing."""
        return [*self._held.values(), *self._open_for_writing.values()]

    def start(self, cell_id: str, report: FileReport) -> None:
        self._report = report
        self._targets, self._written, self._handed, self._closed = {}, set(), {}, {}
        self._older_threads = sys._current_frames().keys() - {threading.get_ident()}
        if self._last:
            self._last.discard()
        for label, path in self._held.items():
            target = self._targets[label] = _Target(path)
            target.copy, target.seen, target.inherited = "own", True, True
        self.backups = self._last = Backups(self._scratch, cell_id)

    def next_statement(self) -> None:
        """Called while `reads.statement` is still the one that has ended."""
        self._written |= self.reads.statement.writes
        if self.reads.statement.native:
            self._credit_unseen()
        # A file that is left open can be written with no event.
        opened, self._open_for_writing = self._open_for_writing, still_open(self._open_for_writing)
        self._closed.update({label: signature_of(opened[label]) for label in opened.keys() - self._open_for_writing})
        self._handed = {label: (path, signature_of(path)) for label, path in self._open_for_writing.items()}

    def end_statement(self) -> None:
        changed = (label for label, (path, was) in self._handed.items() if signature_of(path) != was)
        self.reads.statement.writes.update(changed)

    def _credit_unseen(self) -> None:
        """Code that writes unseen may have changed a file that an earlier statement wrote and closed."""
        for label, was in list(self._closed.items()):
            if (now := signature_of(self._targets[label].path)) != was:
                self.reads.statement.writes.add(label)
                self._closed[label] = now

    def hand_over(self, path: str) -> None:
        if label := self.paths.label(path):
            self._handed.setdefault(label, (os.path.abspath(path), signature_of(path)))

    def back_up(self, path: str) -> None:
        signature = signature_of(path)
        if signature and signature[1] <= MAX_ARGUMENT_BYTES:
            self.track(path, reads=False, seen=False)

    def back_up_database(self, path: str) -> None:
        """Its log may hold commits that the file lacks."""
        if signature_of(path):
            self.track(path, reads=False, seen=False, locked=True)
        for log in (path + suffix for suffix in LOGS):
            signature = signature_of(log)
            if signature and signature[1] > 0 and self.is_unchanged(self.paths.label(path) or ""):
                self.track(log, reads=False, seen=False)

    def announce_candidates(self, paths: list[str]) -> None:
        """Tells Assay which of several cells that run at once has probably written a file unseen."""
        aimed = self._report.lists.get("aimed", {})
        labels = (
            self.paths.label_all(path for path in paths if is_path(path)) if len(aimed) < LIMITS["filesPerCell"] else []
        )
        labels = [label for label in labels if label not in aimed and not os.path.isabs(label)]
        if labels and self.backups:
            self._report.lists.setdefault("aimed", {}).update(dict.fromkeys(labels))
            self.backups.append_listing("aimed", labels)

    def track(
        self, path: str, *, reads: bool, seen: bool = True, appends: bool = False, locked: bool = False
    ) -> _Target | None:
        label = self.paths.label(path)
        if label is None:
            return None
        self._closed.pop(label, None)
        target = self._targets.get(label)
        if target is None:
            if len(self._targets) >= LIMITS["filesPerCell"]:
                self._report.flags.update(incomplete=True, native=True)
                self.reads.statement.native = True
                if reads:
                    self.reads.statement.doubt_source(TOO_MANY)
                return None
            target = self._targets[label] = _Target(os.path.abspath(path))
            if target.before and target.before == self._own.get(label):
                target.copy = "own"
            elif target.before and self.backups and not os.path.isabs(label):
                target.copy = self.backups.keep(path, label, target.before[1], locked=locked)
        if reads and (target.before or target.seen):
            statement = self.reads.statement
            unread = label in statement.appends or label not in statement.reads
            self.reads.add(label, None)
            if appends and unread:
                statement.appends.add(label)
        if seen:
            self.reads.statement.writes.add(label)
            self.reads.statement.wrote_in_background |= threading.get_ident() != self._main_thread
            self._open_for_writing[label] = target.path
        if seen and self.backups and (target.inherited or not target.seen):
            self.backups.append_listing("written", [label])
        if seen and threading.get_ident() in self._older_threads:
            self._report.add("doubtful", label)
        target.seen = target.seen or seen
        target.appended |= appends and os.access(path, os.W_OK)
        return target

    def is_unchanged(self, label: str) -> bool:
        """Whether reading a file gives what it held before the cell."""
        path, was = self._handed.get(label, ("", None))
        if label in self._written or (path and signature_of(path) != was):
            return False
        target = self._targets.get(label)
        if target is None:
            return True
        opened = target.truncated or (target.seen and not target.inherited)
        return not opened and signature_of(target.path) == target.before

    def compare_targets(self) -> dict[str, object]:
        """For each file that changed: the number of its copy, "own" for this kernel's last write, "absent" or None."""
        before: dict[str, object] = {}
        if not self._targets:
            return before
        if len(self._own) > LIMITS["filesPerCell"]:
            self._own.clear()
        written = {label: target.path for label, target in self._targets.items() if target.seen}
        self._held = still_open(written)
        for label, target in self._targets.items():
            now = signature_of(target.path)
            if now == target.before and not (now and (target.truncated or target.appended)):
                continue
            before[label] = target.copy if target.before else "absent"
            if target.inherited and not target.truncated:
                self._report.add("reads", label)
            if now is None:
                self._report.add("deletes", label)
                continue
            if self._closed.get(label, now) == now:
                self._own[label] = now
            else:
                self._report.add("doubtful", label)
            if target.seen:
                self._report.add("writes", label)
        return before
