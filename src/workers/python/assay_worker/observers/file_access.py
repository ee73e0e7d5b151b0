"""The files that a cell reads, writes and deletes, as Python's audit events report them."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

from ..settings import LIMITS
from . import libraries
from .accesses import Accesses
from .backups import Backups
from .callers import MACHINERY, caller, is_loading_user_module, is_within
from .databases import LOGS, Databases
from .files import Signature, files_under, is_path, removable, signature_of, still_open
from .paths import Paths, as_text
from .reads import TOO_MANY, Reads, state_of

NETWORK = "It got data over the network, which may have changed since."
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
        self.reads = Reads(
            Paths(workspace, scratch), self._is_unchanged, lambda: not (self._targets or self._written or self._handed)
        )
        self.databases = Databases()
        self.ever_spawned = False
        # Whether a copy of this process was ever started, to which later statements can give work.
        self.has_workers = False
        self.on_foreign_library: Callable[[str], None] = lambda _package: None
        self._scratch = scratch
        self._main_thread = threading.get_ident()
        self._pid = os.getpid()
        self._backups: Backups | None = None
        self._lock = threading.RLock()
        # The thread that is running this class's own code, whose events are not the cell's.
        self._handling: int | None = None
        self._own: dict[str, Signature] = {}
        self._held: dict[str, str] = {}
        self._last: Backups | None = None
        # Words of command lines that named nothing, and may name a folder by the end of the cell.
        self._absent: set[str] = set()
        # What the running statement handed to code that may write it unseen, as it was then.
        self._handed: dict[str, tuple[str, Signature | None]] = {}
        # By the cell's earlier statements, seen or not.
        self._written: set[str] = set()
        self._open_for_writing: dict[str, str] = {}
        # Files as earlier statements left them. A later change that this cell did not make is another writer's.
        self._closed: dict[str, Signature | None] = {}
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
    def paths(self) -> Paths:
        return self.reads.paths

    def start(self, cell_id: str) -> None:
        self.reads.settle()
        self.reads.start()
        self._written, self._handed, self._closed = set(), {}, {}
        self._native_write_pending = False
        self._older_threads = sys._current_frames().keys() - {threading.get_ident()}
        self._targets, self._lists, self._flags = {}, {}, {}
        if self._last:
            self._last.discard()
        for label, path in self._held.items():
            target = self._targets[label] = _Target(path)
            target.copy, target.seen, target.inherited = "own", True, True
        self._backups = self._last = Backups(self._scratch, cell_id)

    def begin_statement(self) -> None:
        self.reads.settle()
        self._written |= self.reads.statement.writes
        if self.reads.statement.native:
            self._closed.clear()
        self.reads.statement = Accesses()
        self.databases.begin_statement()
        # A file that is left open can be written with no event.
        opened, self._open_for_writing = self._open_for_writing, still_open(self._open_for_writing)
        self._closed.update({label: signature_of(opened[label]) for label in opened.keys() - self._open_for_writing})
        self._handed = {label: (path, signature_of(path)) for label, path in self._open_for_writing.items()}

    def end_statement(self) -> None:
        self.reads.settle()
        statement = self.reads.statement
        statement.writes.update(label for label, (path, was) in self._handed.items() if signature_of(path) != was)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """What this thread does in the block is not the cell's doing."""
        with self._lock:
            self._handling = threading.get_ident()
            try:
                yield
            finally:
                self._handling = None

    def note_databases(self, paths: list[str]) -> None:
        """A connection may change its file in any later cell."""
        for path in paths:
            if is_path(path) and "*" not in path:
                self._databases[os.path.abspath(path)] = None
        self._databases = dict.fromkeys(list(self._databases)[-MAX_DATABASES:])

    def expect_writes(self, paths: list[str], *, databases: bool) -> None:
        """The cell is about to hand these paths or patterns to a writer, and perhaps to change a database."""
        self.handle(
            self._on_expected_writes, (list(filter(is_path, paths)), list(self._databases) if databases else [])
        )

    def stop(self, used: set[str]) -> dict[str, object]:
        """Only what happened is in the report. Of the files that were read, it has those that statements `used`."""
        with self._lock:
            self._backups = None
            self.reads.pending.clear()
            self.reads.statement = Accesses()
            reads = {label: opened for label, opened in self.reads.of_cell.items() if label in used}
            if reads:
                self._lists["reads"] = dict.fromkeys(reads)
            while self._absent:
                if os.path.isdir(path := self._absent.pop()):
                    self._note("made", path)
            before = self._compare_targets() if self._targets else None
        report: dict[str, object] = {**self._flags, **{key: list(labels) for key, labels in self._lists.items()}}
        if before:
            report["before"] = before
        if reads:
            report["opened"] = {label: opened for label, opened in reads.items() if opened}
        if self.reads.overflowed:
            report["incomplete"] = True
        if self.reads.unsigned_since_ms:
            report["unsignedSinceMs"] = self.reads.unsigned_since_ms
        return report

    def _make_hook(self) -> Callable[[str, tuple[Any, ...]], None]:
        reads, pending = self.reads, self.reads.pending
        get_ident, main_thread = threading.get_ident, self._main_thread
        handlers: dict[str, Callable[..., None]] = {
            "open": self._on_write,
            # On Windows, `shutil.copy2` and all that uses it open neither file.
            "_winapi.CopyFile2": self._on_copy,
            "ctypes.dlopen": lambda _name: self.on_foreign_library(caller()),
            "glob.glob/2": lambda path, recursive, root, _fd: reads.on_pattern(root, path, recursive=recursive),
            "pathlib.Path.glob": reads.on_pattern,
            "pathlib.Path.rglob": lambda folder, pattern: reads.on_pattern(folder, f"**/{pattern}"),
            "os.chdir": self._on_chdir,
            "os.link": self._on_link,
            "os.listdir": self._on_list,
            "os.mkdir": self._on_mkdir,
            "os.remove": self._on_remove,
            "os.rename": self._on_rename,
            "os.scandir": self._on_list,
            "os.truncate": lambda path, _length: self._on_write(path, None, os.O_RDWR),
            "shutil.rmtree": self._on_rmtree,
            "socket.connect": lambda *_: self._on_network(),
            "http.client.send": lambda *_: self._on_network(),
            "sqlite3.connect": lambda name: self.on_database(as_text(name) or ""),
            "os.fork": self.on_worker,
            "os.forkpty": self.on_worker,
            "os.posix_spawn": lambda _path, arguments, _env: self._on_spawn(arguments),
            "os.system": self._on_spawn,
            "subprocess.Popen": lambda _path, arguments, *_: self._on_spawn(arguments),
        }
        if sys.version_info < (3, 10):
            handlers["glob.glob"] = lambda path, recursive: reads.on_pattern("", path, recursive=recursive)

        # Every audit event of the process comes through here: reading a file costs one insertion and one `stat`.
        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event not in handlers:
                return
            if event != "open" or arguments[2] & _WRITING:
                self.handle(handlers[event], arguments)
            elif (thread := get_ident()) != self._handling:
                path = arguments[0]
                if path not in pending and (self._backups is not None or self._is_loading()):
                    pending[path] = reads.sign(path) if reads.signatures_left > 0 else None
                    if self._native_write_pending:
                        self.handle(reads.settle, ())
                if thread != main_thread:
                    reads.in_background(path)

        return hook

    def handle(self, handler: Callable[..., None], arguments: tuple[Any, ...], *, settle: bool = True) -> None:
        """Runs a handler of something that the cell is about to do."""
        if self._backups is None and not self._is_loading():
            return
        with self._lock:
            if self._handling is not None:
                return
            self._handling = threading.get_ident()
            try:
                if settle:
                    self.reads.settle()
                handler(*arguments)
            except Exception as error:  # An exception from an audit hook would fail the user's call.
                self._flags.update(incomplete=True, native=True)
                self.reads.statement.doubt_files(
                    f"One of its uses of a file was not recorded ({type(error).__name__})."
                )
            finally:
                self._handling = None

    def _is_loading(self) -> bool:
        """Whether one of the user's modules is being loaded between cells, in the kernel's own process."""
        return os.getpid() == self._pid and is_loading_user_module()

    def _on_write(self, given: object, _mode: object, flags: int) -> None:
        path = as_text(given)
        if path is None:
            return
        real = os.path.realpath(path)
        target = self._track(
            real if self.paths.is_inside(real) or os.path.islink(path) else path,
            reads=not flags & os.O_TRUNC,
            appends=bool(flags & os.O_APPEND and flags & os.O_WRONLY),
        )
        if target and flags & os.O_TRUNC and os.access(path, os.W_OK):
            target.truncated = True

    def _on_copy(self, source: str, destination: str, _flags: int) -> None:
        self.reads.pending.setdefault(source, state_of(source))
        self.reads.settle()
        self._on_write(destination, None, os.O_WRONLY | os.O_TRUNC)

    def _on_remove(self, path: str, folder_fd: int | None) -> None:
        if folder_fd in (None, -1):
            self._track(os.fsdecode(path), reads=False)

    def _on_rmtree(self, path: str, *_: object) -> None:
        for file in files_under(os.fsdecode(path)):
            self._track(file, reads=False)

    def _on_link(self, source: str, destination: str, *_: object) -> None:
        self.reads.pending.setdefault(source, state_of(source))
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
        self.reads.on_list(path)

    def _on_network(self) -> None:
        self._flags["network"] = True
        if caller() not in (MACHINERY, "joblib") and not is_within("multiprocessing"):
            self.reads.statement.doubt_source(NETWORK)

    def on_worker(self) -> None:
        self.has_workers = True
        self._on_spawn([])

    def _on_spawn(self, command: object) -> None:
        self.ever_spawned = self._flags["spawned"] = True
        self._closed.clear()
        arguments = [as_text(part) or "" for part in (command if isinstance(command, (list, tuple)) else [command])]
        words = " ".join(arguments).translate(_SHELL_PUNCTUATION).split()
        # Windows gives a command as one line, in which an argument with a space is between double quotes.
        quoted = [text for argument in arguments for text in argument.split('"')[1::2]]
        paths = list(dict.fromkeys(arguments + quoted + words))[: LIMITS["commandWords"]]
        self._absent.update(os.path.abspath(path) for path in paths if not os.path.lexists(path))
        self._on_native_paths(paths)
        # Libraries start programs to find fonts or count processors, and workers for data that they send along.
        if (starter := caller()) != MACHINERY and starter not in libraries.NATIVE_PACKAGES:
            what = f"a subprocess ({os.path.basename(words[0])})" if words else "another process"
            self.reads.statement.doubt_files(f"It started {what}, whose reads cannot be seen.")
            self.reads.statement.variables.add("*")
        if not _REMOVERS.isdisjoint(map(os.path.normcase, words)):
            for file in removable(paths):
                self._back_up(file)

    def on_database(self, name: str) -> None:
        if path := self.databases.open(name):
            self.reads.statement.databases.add(path)
            self.note_databases([path])
            self._flags["native"] = True
            self._announce_candidates([path])
            self._back_up_database(path)

    def on_native_writes(self, paths: list[str]) -> None:
        """A writer in compiled code is being given these."""
        paths = list(filter(is_path, paths))
        self._on_expected_writes(paths, [])
        for path in paths:
            self._flags["native"] = True
            self._hand_over(path)
            # It may write the parts of a data set there.
            self.reads.statement.native |= os.path.isdir(path) or not os.path.splitext(path)[1]

    def _hand_over(self, path: str) -> None:
        if label := self.paths.label(path):
            self._handed.setdefault(label, (os.path.abspath(path), signature_of(path)))

    def _on_expected_writes(self, paths: list[str], databases: list[str]) -> None:
        self._announce_candidates(paths + databases)
        for path in databases:
            self._back_up_database(path)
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
                self.reads.statement.suspects.add(label)
            self._back_up(path)

    def _back_up(self, path: str) -> None:
        signature = signature_of(path)
        if signature and signature[1] <= MAX_ARGUMENT_BYTES:
            self._track(path, reads=False, seen=False)

    def _back_up_database(self, path: str) -> None:
        """Its log may hold commits that the file lacks."""
        self._back_up(path)
        for log in (path + suffix for suffix in LOGS):
            signature = signature_of(log)
            if signature and signature[1] > 0 and self._is_unchanged(self.paths.label(path) or ""):
                self._back_up(log)

    def _announce_candidates(self, paths: list[str]) -> None:
        """Tells Assay which of several cells that run at once has probably written a file unseen."""
        aimed = self._lists.get("aimed", {})
        labels = (
            self.paths.label_all(path for path in paths if is_path(path)) if len(aimed) < LIMITS["filesPerCell"] else []
        )
        labels = [label for label in labels if label not in aimed and not os.path.isabs(label)]
        if labels and self._backups:
            self._lists.setdefault("aimed", {}).update(dict.fromkeys(labels))
            self._backups.append_listing("aimed", labels)

    def _track(self, path: str, *, reads: bool, seen: bool = True, appends: bool = False) -> _Target | None:
        label = self.paths.label(path)
        if label is None:
            return None
        self._closed.pop(label, None)
        target = self._targets.get(label)
        if target is None:
            if len(self._targets) >= LIMITS["filesPerCell"]:
                self._flags.update(incomplete=True, native=True)
                self.reads.statement.native = True
                if reads:
                    self.reads.statement.doubt_source(TOO_MANY)
                return None
            target = self._targets[label] = _Target(os.path.abspath(path))
            if target.before and target.before == self._own.get(label):
                target.copy = "own"
            elif target.before and self._backups and not os.path.isabs(label):
                target.copy = self._backups.keep(path, label, target.before[1])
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
        if seen and self._backups and (target.inherited or not target.seen):
            self._backups.append_listing("written", [label])
        if seen and threading.get_ident() in self._older_threads:
            self._add("doubtful", label)
        target.seen = target.seen or seen
        return target

    def _is_unchanged(self, label: str) -> bool:
        """Whether reading a file gives what it held before the cell."""
        path, was = self._handed.get(label, ("", None))
        if label in self._written or (path and signature_of(path) != was):
            return False
        target = self._targets.get(label)
        return target is None or (not target.seen and signature_of(target.path) == target.before)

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
            if self._closed.get(label, now) == now:
                self._own[label] = now
            else:
                self._add("doubtful", label)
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
