"""The files that a cell reads, writes and deletes, as Python's audit events report them."""

from __future__ import annotations

import contextlib
import os
import shlex
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

from ..settings import LIMITS
from . import libraries
from .accesses import Accesses
from .callers import MACHINERY, caller, is_called_by_user, is_loading_user_module, is_within
from .databases import Databases
from .file_report import FileReport
from .files import files_under, is_path, removable, signature_of
from .paths import Paths, as_text
from .reads import state_of
from .writes import Writes

NETWORK = "It got data over the network, which may have changed since."
MAX_DATABASES = 20
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_TRUNC
_SHELL_PUNCTUATION = str.maketrans("<>|;&()='\"", " " * 10)
# Of a POSIX shell, of cmd.exe and of PowerShell.
_REMOVERS = frozenset(("rm", *(("del", "erase", "rd", "rmdir", "remove-item") if sys.platform == "win32" else ())))


class FileAccess:
    def __init__(self, workspace: str, scratch: str) -> None:
        self.writes = Writes(Paths(workspace, scratch), scratch)
        self.reads = self.writes.reads
        self.databases = Databases()
        self.ever_spawned = False
        # Whether a copy of this process was ever started, to which later statements can give work.
        self.has_workers = False
        self.on_foreign_library: Callable[[str], None] = lambda _package: None
        self.on_extension: Callable[[str], None] = lambda _file: None
        # Is told of a process whose reads matter, just before it starts. A copy of this one has no command.
        self.on_spawn: Callable[[str], None] = lambda _command: None
        self._main_thread = threading.get_ident()
        self._pid = os.getpid()
        self._lock = threading.RLock()
        # The thread that is running this class's own code, whose events are not the cell's.
        self._handling: int | None = None
        # Words of command lines that named nothing, and may name a folder by the end of the cell.
        self._absent: set[str] = set()
        self._databases: dict[str, None] = {}
        # Compiled code may be about to change a file, so that it matters whether a read comes before or after.
        self._native_write_pending = False
        self._report = FileReport()
        sys.addaudithook(self._make_hook())
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=lambda: setattr(self.writes, "backups", None))

    @property
    def paths(self) -> Paths:
        return self.reads.paths

    def start(self, cell_id: str) -> None:
        self.reads.settle()
        self.reads.start()
        self._native_write_pending = False
        self._report = FileReport()
        self.writes.start(cell_id, self._report)

    def begin_statement(self) -> None:
        self.reads.settle()
        self.writes.next_statement()
        self.reads.statement = Accesses()
        self.databases.begin_statement()

    def end_statement(self) -> None:
        self.reads.settle()
        self.writes.end_statement()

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
            self.writes.backups = None
            self.reads.pending.clear()
            self.reads.statement = Accesses()
            reads = {label: opened for label, opened in self.reads.of_cell.items() if label in used}
            if reads:
                self._report.lists["reads"] = dict.fromkeys(reads)
            while self._absent:
                if os.path.isdir(path := self._absent.pop()):
                    self._note("made", path)
            before = self.writes.compare_targets()
        report = self._report.to_json()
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
            # It has a file's name only for an extension module.
            "import": lambda _name, file, *_: self.on_extension(file),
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
            if event not in handlers or (event == "import" and arguments[1] is None):
                return
            if event != "open" or arguments[2] & _WRITING:
                self.handle(handlers[event], arguments)
            elif (thread := get_ident()) != self._handling:
                path = arguments[0]
                if path not in pending and (self.writes.backups is not None or self._is_loading()):
                    pending[path] = reads.sign(path) if reads.signatures_left > 0 else None
                    if self._native_write_pending:
                        self.handle(reads.settle, ())
                if thread != main_thread:
                    reads.in_background(path)

        return hook

    def handle(self, handler: Callable[..., None], arguments: tuple[Any, ...], *, settle: bool = True) -> None:
        """Runs a handler of something that the cell is about to do."""
        if self.writes.backups is None and not self._is_loading():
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
                self._report.flags.update(incomplete=True, native=True)
                self.reads.statement.native = True
                self.reads.statement.doubt_source(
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
        target = self.writes.track(
            real if self.paths.is_inside(real) or os.path.islink(path) else path,
            reads=not flags & os.O_TRUNC,
            appends=bool(flags & os.O_APPEND and flags & os.O_WRONLY),
        )
        if target and flags & os.O_TRUNC and os.access(path, os.W_OK):
            target.truncated = True
        elif not target:
            self._on_hidden_write(path, chosen=is_called_by_user())

    def _on_hidden_write(self, path: str, *, chosen: bool) -> None:
        if not self.paths.label(path) and (label := self.reads.label_if_data(path, chosen=chosen)):
            self.reads.statement.hidden_writes.add(label)

    def _on_copy(self, source: str, destination: str, _flags: int) -> None:
        self.reads.pending.setdefault(source, state_of(source))
        self.reads.settle()
        self._on_write(destination, None, os.O_WRONLY | os.O_TRUNC)

    def _on_remove(self, path: str, folder_fd: int | None) -> None:
        if folder_fd in (None, -1):
            self.writes.track(os.fsdecode(path), reads=False)

    def _on_rmtree(self, path: str, *_: object) -> None:
        for file in files_under(os.fsdecode(path)):
            self.writes.track(file, reads=False)

    def _on_link(self, source: str, destination: str, *_: object) -> None:
        self.reads.pending.setdefault(source, state_of(source))
        self.writes.track(os.fsdecode(destination), reads=False)

    def _on_rename(self, source: str, destination: str, *_: object) -> None:
        source, destination = os.fsdecode(source), os.fsdecode(destination)
        moved = [(source, destination)]
        if os.path.isdir(source):
            self._note("made", destination)
            moved = [(file, os.path.join(destination, os.path.relpath(file, source))) for file in files_under(source)]
        for old, new in moved:
            self.writes.track(old, reads=True)
            self.writes.track(new, reads=False)

    def _on_mkdir(self, path: str, *_: object) -> None:
        self._note("folders" if os.path.isdir(path) else "made", path)

    def _on_chdir(self, path: object) -> None:
        self._note("folders", path)

    def _on_list(self, path: object) -> None:
        self._note("folders", path)
        self.reads.on_list(path)

    def _on_network(self) -> None:
        self._report.flags["network"] = True
        if caller() not in (MACHINERY, "joblib") and not is_within("multiprocessing"):
            self.reads.statement.doubt_source(NETWORK)

    def on_worker(self) -> None:
        self.has_workers = True
        self._on_spawn([])

    def _on_spawn(self, command: object) -> None:
        self.ever_spawned = self._report.flags["spawned"] = True
        arguments = [as_text(part) or "" for part in (command if isinstance(command, (list, tuple)) else [command])]
        words = " ".join(arguments).translate(_SHELL_PUNCTUATION).split()
        # Windows gives a command as one line, in which an argument with a space is between double quotes.
        quoted = [text for argument in arguments for text in argument.split('"')[1::2]]
        paths = list(dict.fromkeys(arguments + quoted + words))[: LIMITS["commandWords"]]
        self._absent.update(os.path.abspath(path) for path in paths if not os.path.lexists(path))
        self._on_native_paths(paths)
        if not _REMOVERS.isdisjoint(map(os.path.normcase, words)):
            for file in removable(paths):
                self.writes.back_up(file)
        # Libraries start programs to find fonts or count processors, and workers for data that they send along.
        if (starter := caller()) == "joblib":
            self.on_spawn("")
        elif starter != MACHINERY and starter not in libraries.NATIVE_PACKAGES:
            self.on_spawn(_as_shell_line(arguments))
            what = f"a subprocess ({os.path.basename(words[0])})" if words else "another process"
            self.reads.statement.doubt_files(f"It started {what}, whose reads cannot be seen.")
            self.reads.statement.variables.add("*")

    def on_database(self, name: str) -> None:
        if path := self.databases.open(name):
            self.reads.statement.databases.add(path)
            self.note_databases([path])
            self._report.flags["native"] = True
            self.writes.announce_candidates([path])
            self.writes.back_up_database(path)

    def on_native_writes(self, paths: list[str]) -> None:
        """A writer in compiled code is being given these."""
        paths = list(filter(is_path, paths))
        self._on_expected_writes(paths, [])
        for path in paths:
            self._report.flags["native"] = True
            self.writes.hand_over(path)
            self._on_hidden_write(path, chosen=True)
            # It may write the parts of a data set there.
            self.reads.statement.native |= os.path.isdir(path) or not os.path.splitext(path)[1]

    def _on_expected_writes(self, paths: list[str], databases: list[str]) -> None:
        self.writes.announce_candidates(paths + databases)
        for path in databases:
            self.writes.back_up_database(path)
        for path in paths:
            if signature_of(path) and self.writes.track(path, reads=False, seen=False):
                self._native_write_pending = True

    def _on_native_paths(self, paths: list[str]) -> None:
        """Files handed to code that no audit event follows: it may read them, and it may change them."""
        self._report.flags["native"] = True
        self.writes.announce_candidates(paths)
        for path in paths:
            signature = signature_of(path)
            label = self.paths.label(os.fsdecode(path)) if signature else None
            if signature is None or label is None or not self.writes.is_unchanged(label):
                continue
            if not os.path.isabs(label) or not os.access(path, os.X_OK):
                self._report.add("suspects", label)
                self.reads.statement.suspects.add(label)
            self.writes.back_up(path)

    def _note(self, key: str, given: object) -> None:
        path = as_text(given)
        label = self.paths.label(os.path.abspath(path)) if path else None
        if label and not os.path.isabs(label) and len(self._report.lists.get(key, ())) < LIMITS["filesPerCell"]:
            self._report.add(key, label)


def _as_shell_line(arguments: list[str]) -> str:
    is_line = len(arguments) == 1 or (len(arguments) == 3 and arguments[0].endswith("sh") and arguments[1] == "-c")
    return arguments[-1] if is_line else shlex.join(arguments)
