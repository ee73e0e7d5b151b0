"""The files that a cell reads, writes and deletes, as Python's audit events report them."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable
from typing import Any

from ..settings import LIMITS
from .backups import Backups
from .files import Signature, files_under, is_path, removable, signature_of, still_open
from .paths import Paths, as_text

# A file that is only named on a command line will probably be read, so a large one is not worth a copy.
MAX_ARGUMENT_BYTES = 16 * 1024 * 1024
MAX_DATABASES = 20
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_TRUNC
_SHELL_PUNCTUATION = str.maketrans("<>|;&()='\"", " " * 10)
# Of a POSIX shell, of cmd.exe and of PowerShell.
_REMOVERS = frozenset(("rm", *(("del", "erase", "rd", "rmdir", "remove-item") if sys.platform == "win32" else ())))


class _Target:
    """A file that the cell may be about to change."""

    __slots__ = ("before", "copy", "inherited", "path", "seen", "truncated")

    def __init__(self, path: str) -> None:
        self.path = path
        self.before = signature_of(path)
        self.copy: int | str | None = None
        # An earlier cell opened it for writing, and left it open.
        self.inherited = False
        self.seen = False
        self.truncated = False


class FileAccess:
    def __init__(self, workspace: str, scratch: str) -> None:
        self.paths = Paths(workspace, scratch)
        self.ever_spawned = False
        self._scratch = scratch
        self._backups: Backups | None = None
        self._lock = threading.RLock()
        self._handling = False
        self._own: dict[str, Signature] = {}
        self._held: dict[str, str] = {}
        self._last: Backups | None = None
        # Words of command lines that named nothing, and may name a folder by the end of the cell.
        self._absent: set[str] = set()
        self._opened: set[object] = set()
        self._older_threads: set[int] = set()
        self._databases: dict[str, None] = {}
        # Compiled code may be about to change a file, so that it matters whether a read comes before or after.
        self._native_write_pending = False
        self._targets: dict[str, _Target] = {}
        self._lists: dict[str, dict[str, None]] = {}
        self._flags: dict[str, bool] = {}
        sys.addaudithook(self._make_hook())
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=lambda: setattr(self, "_backups", None))

    @property
    def reads(self) -> set[str]:
        return set(self._lists.get("reads", ()))

    def start(self, cell_id: str) -> None:
        self._opened.clear()
        self._native_write_pending = False
        self._older_threads = sys._current_frames().keys() - {threading.get_ident()}
        self._targets, self._lists, self._flags = {}, {}, {}
        if self._last:
            self._last.discard()
        for label, path in self._held.items():
            target = self._targets[label] = _Target(path)
            target.copy, target.seen, target.inherited = "own", True, True
        self._backups = self._last = Backups(self._scratch, cell_id)

    def note_databases(self, paths: list[str]) -> None:
        """A connection may change its file in any later cell."""
        for path in paths:
            if is_path(path) and "*" not in path:
                self._databases[os.path.abspath(path)] = None
        self._databases = dict.fromkeys(list(self._databases)[-MAX_DATABASES:])

    def expect_writes(self, paths: list[str], *, databases: bool) -> None:
        """The cell is about to hand these paths or patterns to a writer, and perhaps to change a database."""
        self._handle(
            self._on_expected_writes, (list(filter(is_path, paths)), list(self._databases) if databases else [])
        )

    def stop(self) -> dict[str, object]:
        """Only what happened is in the report, so that of a cell that touched no file is empty."""
        with self._lock:
            self._backups = None
            self._label_reads()
            while self._absent:
                if os.path.isdir(path := self._absent.pop()):
                    self._note("made", path)
            before = self._compare_targets() if self._targets else None
        report: dict[str, object] = {**self._flags, **{key: list(labels) for key, labels in self._lists.items()}}
        if before:
            report["before"] = before
        return report

    def _make_hook(self) -> Callable[[str, tuple[Any, ...]], None]:
        opened = self._opened
        handlers: dict[str, Callable[..., None]] = {
            "open": self._on_write,
            # On Windows, `shutil.copy2` and all that uses it open neither file.
            "_winapi.CopyFile2": self._on_copy,
            "os.chdir": self._on_chdir,
            "os.link": self._on_link,
            "os.listdir": self._on_list,
            "os.mkdir": self._on_mkdir,
            "os.remove": self._on_remove,
            "os.rename": self._on_rename,
            "os.scandir": self._on_list,
            "os.truncate": lambda path, _length: self._on_write(path, None, os.O_RDWR),
            "shutil.rmtree": self._on_rmtree,
            "socket.connect": lambda *_: self._flags.update(network=True),
            "sqlite3.connect": self._on_database,
            "os.fork": lambda: self._on_spawn([]),
            "os.posix_spawn": lambda _path, arguments, _env: self._on_spawn(arguments),
            "os.system": self._on_spawn,
            "subprocess.Popen": lambda _path, arguments, *_: self._on_spawn(arguments),
        }

        # Every audit event of the process comes through here: reading a file costs one set insertion.
        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers and self._backups is not None:
                if event == "open" and not arguments[2] & _WRITING:
                    opened.add(arguments[0])
                    if self._native_write_pending:
                        self._handle(self._label_reads, ())
                else:
                    self._handle(handlers[event], arguments)

        return hook

    def _handle(self, handler: Callable[..., None], arguments: tuple[Any, ...]) -> None:
        with self._lock:
            if self._handling:
                return
            self._handling = True
            try:
                self._label_reads()
                handler(*arguments)
            except Exception:  # An exception from an audit hook would fail the user's call.
                self._flags.update(incomplete=True, native=True)
            finally:
                self._handling = False

    def _on_write(self, given: object, _mode: object, flags: int) -> None:
        path = as_text(given)
        if path is None:
            return
        real = os.path.realpath(path)
        target = self._track(
            real if self.paths.is_inside(real) or os.path.islink(path) else path, reads=not flags & os.O_TRUNC
        )
        if target and flags & os.O_TRUNC and os.access(path, os.W_OK):
            target.truncated = True

    def _on_copy(self, source: str, destination: str, _flags: int) -> None:
        self._opened.add(source)
        self._label_reads()
        self._on_write(destination, None, os.O_WRONLY | os.O_TRUNC)

    def _on_remove(self, path: str, folder_fd: int | None) -> None:
        if folder_fd in (None, -1):
            self._track(os.fsdecode(path), reads=False)

    def _on_rmtree(self, path: str, *_: object) -> None:
        for file in files_under(os.fsdecode(path)):
            self._track(file, reads=False)

    def _on_link(self, source: str, destination: str, *_: object) -> None:
        self._opened.add(source)
        self._track(os.fsdecode(destination), reads=False)

    def _on_rename(self, source: str, destination: str, *_: object) -> None:
        source, destination = os.fsdecode(source), os.fsdecode(destination)
        moved = [(source, destination)]
        if os.path.isdir(source):
            self._note("made", destination)
            moved = [(file, os.path.join(destination, os.path.relpath(file, source))) for file in files_under(source)]
        for old, new in moved:
            self._track(old, reads=True)
            self._track(new, reads=False)

    def _on_mkdir(self, path: str, *_: object) -> None:
        self._note("folders" if os.path.isdir(path) else "made", path)

    def _on_chdir(self, path: object) -> None:
        self._note("folders", path)

    def _on_list(self, path: object) -> None:
        self._note("folders", path)

    def _on_spawn(self, command: object) -> None:
        self.ever_spawned = self._flags["spawned"] = True
        arguments = [as_text(part) or "" for part in (command if isinstance(command, (list, tuple)) else [command])]
        words = " ".join(arguments).translate(_SHELL_PUNCTUATION).split()
        # Windows gives a command as one line, in which an argument with a space is between double quotes.
        quoted = [text for argument in arguments for text in argument.split('"')[1::2]]
        paths = list(dict.fromkeys(arguments + quoted + words))[: LIMITS["commandWords"]]
        self._absent.update(os.path.abspath(path) for path in paths if not os.path.lexists(path))
        self._on_native_paths(paths)
        if not _REMOVERS.isdisjoint(map(os.path.normcase, words)):
            for file in removable(paths):
                self._back_up(file)

    def _on_database(self, given: object) -> None:
        paths = [as_text(given) or ""]
        self.note_databases(paths)
        self._on_native_paths(paths)

    def _on_expected_writes(self, paths: list[str], databases: list[str]) -> None:
        self._announce_candidates(paths + databases)
        for path in databases:
            self._back_up(path)
        for path in paths:
            if signature_of(path) and self._track(path, reads=False, seen=False):
                self._native_write_pending = True

    def _on_native_paths(self, paths: list[str]) -> None:
        """Files handed to code that no audit event follows: it may read them, and it may change them."""
        self._flags["native"] = True
        self._announce_candidates(paths)
        for path in paths:
            signature = signature_of(path)
            label = self.paths.label(os.fsdecode(path)) if signature else None
            if signature is None or label is None or not self._is_unchanged(label):
                continue
            if not os.path.isabs(label) or not os.access(path, os.X_OK):
                self._add("suspects", label)
            self._back_up(path)

    def _back_up(self, path: str) -> None:
        signature = signature_of(path)
        if signature and signature[1] <= MAX_ARGUMENT_BYTES:
            self._track(path, reads=False, seen=False)

    def _announce_candidates(self, paths: list[str]) -> None:
        """Tells the host which of several cells that run at once has probably written a file unseen."""
        aimed = self._lists.get("aimed", {})
        labels = (
            self.paths.label_all(path for path in paths if is_path(path)) if len(aimed) < LIMITS["filesPerCell"] else []
        )
        labels = [label for label in labels if label not in aimed and not os.path.isabs(label)]
        if labels and self._backups:
            self._lists.setdefault("aimed", {}).update(dict.fromkeys(labels))
            self._backups.append_listing("aimed", labels)

    def _track(self, path: str, *, reads: bool, seen: bool = True) -> _Target | None:
        label = self.paths.label(path)
        if label is None:
            return None
        target = self._targets.get(label)
        if target is None:
            if len(self._targets) >= LIMITS["filesPerCell"]:
                self._flags.update(incomplete=True, native=True)
                return None
            target = self._targets[label] = _Target(os.path.abspath(path))
            if target.before and target.before == self._own.get(label):
                target.copy = "own"
            elif target.before and self._backups and not os.path.isabs(label):
                target.copy = self._backups.keep(path, label, target.before[1])
                # The copy's read is not the cell's.
                self._opened.discard(path)
        if reads and target.before and self._is_unchanged(label):
            self._add("reads", label)
        if seen and self._backups and (target.inherited or not target.seen):
            self._backups.append_listing("written", [label])
        if seen and threading.get_ident() in self._older_threads:
            self._add("doubtful", label)
        target.seen = target.seen or seen
        return target

    def _is_unchanged(self, label: str) -> bool:
        """Whether reading a file gives what it held before the cell."""
        target = self._targets.get(label)
        return target is None or (not target.seen and signature_of(target.path) == target.before)

    def _label_reads(self) -> None:
        """Runs before anything that changes what a path means: a `chdir`, or the first write to a file."""
        if not self._opened:
            return
        opened = list(self._opened)
        self._opened.difference_update(opened)
        labels = [label for label in self.paths.label_all(opened) if self._is_unchanged(label)]
        reads = self._lists.setdefault("reads", {})
        room = max(LIMITS["filesPerCell"] - len(reads), 0)
        reads.update(dict.fromkeys(labels[:room]))
        if len(labels) > room:
            self._flags["incomplete"] = True

    def _compare_targets(self) -> dict[str, object]:
        """For each file that changed: the number of its copy, "own" for this kernel's last write, "absent" or None."""
        before: dict[str, object] = {}
        if len(self._own) > LIMITS["filesPerCell"]:
            self._own.clear()
        written = {label: target.path for label, target in self._targets.items() if target.seen}
        self._held = still_open(written)
        for label, target in self._targets.items():
            now = signature_of(target.path)
            if now == target.before and not (now and target.truncated):
                continue
            before[label] = target.copy if target.before else "absent"
            if target.inherited and not target.truncated:
                self._add("reads", label)
            if now is None:
                self._add("deletes", label)
                continue
            self._own[label] = now
            if target.seen:
                self._add("writes", label)
        return before

    def _note(self, key: str, given: object) -> None:
        path = as_text(given)
        label = self.paths.label(os.path.abspath(path)) if path else None
        if label and not os.path.isabs(label) and len(self._lists.get(key, ())) < LIMITS["filesPerCell"]:
            self._add(key, label)

    def _add(self, key: str, label: str) -> None:
        self._lists.setdefault(key, {})[label] = None
