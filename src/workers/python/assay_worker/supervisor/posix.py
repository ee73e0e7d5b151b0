"""Processes, pipes and signals on Linux and macOS. windows.py has the same names."""

from __future__ import annotations

import contextlib
import gc
import os
import select
import signal
import sys
import time
from collections.abc import Callable
from typing import Any, NoReturn

from .. import FOLDER
from ..frames import READ_BYTES

assert sys.platform != "win32"

# macOS's system libraries are not safe to use after a fork without an exec.
FORKS_WORKER = sys.platform == "linux"
_PR_SET_CHILD_SUBREAPER = 36
_ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP)
_ending: list[int] = []


class Outlet:
    """Writes without ever blocking: what does not fit waits for `wait`."""

    def __init__(self, descriptor: int) -> None:
        os.set_blocking(descriptor, False)
        self.descriptor = descriptor
        self.broken = False
        self._pending = bytearray()

    @property
    def backlog(self) -> int:
        return len(self._pending)

    def write(self, data: bytes = b"") -> None:
        self._pending += data
        try:
            del self._pending[: os.write(self.descriptor, self._pending)]
        except BlockingIOError:
            pass
        except OSError:
            self.broken = True
            self._pending.clear()

    def flush(self, seconds: float) -> None:
        while self._pending and select.select([], [self.descriptor], [], seconds)[1]:
            self.write()


class Child:
    """A worker, as the leader of a session of its own."""

    def __init__(self, run: Callable[[], object], inbox: int, outbox: int) -> None:
        # `code` or `signal`, once it has ended.
        self.end: dict[str, int] | None = None
        self.inbox = Outlet(inbox)
        self.outbox = outbox
        self.stdout, stdout = os.pipe()
        self.stderr, stderr = os.pipe()
        # A collection in either process would otherwise copy every page that they share.
        gc.freeze()
        self.pid = os.fork()
        if self.pid == 0:
            _become_worker(run, stdout, stderr, close=[inbox, outbox, self.stdout, self.stderr])
        _close(stdout, stderr)
        self.signals, wake = os.pipe()
        for descriptor in (outbox, self.stdout, self.stderr, self.signals, wake):
            os.set_blocking(descriptor, False)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        for number in _ENDING_SIGNALS:
            signal.signal(number, lambda number, _: _ending.append(number))
        if sys.platform == "linux":
            # Orphans become this process's children, so not even a daemon escapes `kill_tree`.
            _call_c("prctl", _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        self.reap()

    def interrupt(self, *, group: bool) -> None:
        _send(-self.pid if group else self.pid, signal.SIGINT)

    def reap(self) -> bool:
        """Returns whether any child is left."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self.pid:
                    code = os.waitstatus_to_exitcode(ended[1])
                    self.end = {"code": code} if code >= 0 else {"signal": -code}
        except ChildProcessError:
            return False
        return True

    def kill_tree(self) -> None:
        deadline = time.monotonic() + 5
        while True:
            strays = descendants() if self.reap() else []
            for pid in (-self.pid, *strays):
                _send(pid, signal.SIGKILL)
            if not self.reap() or time.monotonic() > deadline:
                return
            select.select([self.signals], [], [], 0.05)
            read(self.signals)


def take_standard_streams() -> tuple[int, Outlet]:
    """Moves the channel off descriptors 0 and 1, where a stray `print` could reach it."""
    signal.signal(signal.SIGINT, lambda *_: None)
    source, sink = os.dup(0), os.dup(1)
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(null, 1)
    os.close(null)
    return source, Outlet(sink)


def start_python(serve: Callable[[int, int], object] | None, private: list[int]) -> Child:
    """Without `serve`, the worker is a new interpreter."""
    worker_inbox, inbox = os.pipe()
    outbox, worker_outbox = os.pipe()

    def run() -> None:
        _close(*private)
        if FORKS_WORKER and serve:
            serve(worker_inbox, worker_outbox)
        os.set_inheritable(worker_inbox, True)
        os.set_inheritable(worker_outbox, True)
        main = os.path.join(os.path.dirname(FOLDER), "main.py")
        os.execv(sys.executable, [sys.executable, main, "worker", str(worker_inbox), str(worker_outbox)])

    child = Child(run, inbox, outbox)
    _close(worker_inbox, worker_outbox)
    return child


def start_r(command: list[str], variables: dict[str, str], scratch: str) -> Child:
    paths = [os.path.join(scratch, name) for name in ("inbox", "outbox")]
    for path in paths:
        os.mkfifo(path, 0o600)

    def run() -> None:
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execvpe(command[0], [*command, *paths], variables)

    return Child(run, *(os.open(path, os.O_RDWR) for path in paths))


def enter_folder(folder: str) -> str:
    """Returns Assay's name for it."""
    os.chdir(folder)
    return os.getcwd()


def wait(sources: list[int], host: Outlet, worker: Child | None, timeout: float | None) -> list[int]:
    """Returns the sources that can be read. Meanwhile it writes what is pending, and notices the worker's end."""
    outlets = {outlet.descriptor: outlet for outlet in ((host, worker.inbox) if worker else (host,)) if outlet.backlog}
    ready, writable, _ = select.select([*sources, worker.signals] if worker else sources, list(outlets), [], timeout)
    for descriptor in writable:
        outlets[descriptor].write()
    if worker and worker.signals in ready:
        read(worker.signals)
        worker.reap()
    return ready


def readable(sources: list[int]) -> list[int]:
    return select.select(sources, [], [], 0)[0]


def read(source: int) -> bytes | None:
    """Empty at the end, and None when there is nothing yet."""
    try:
        return os.read(source, READ_BYTES)
    except BlockingIOError:
        return None
    except OSError:
        return b""


def told_to_end() -> bool:
    return bool(_ending)


def host_name() -> str:
    return os.uname().nodename


def inherited_descriptor(number: int) -> int:
    os.set_inheritable(number, False)
    return number


def accept_interrupts() -> None:
    """SIGINT is the only one here."""


def interrupt_thread(thread: int) -> None:
    signal.pthread_kill(thread, signal.SIGINT)


def around_fork(before: Callable[[], None], in_child: Callable[[], None]) -> None:
    os.register_at_fork(before=before, after_in_child=in_child)


def flush_c_streams() -> None:
    _call_c("fflush", None)


def end_own_tree() -> None:
    """For a worker whose supervisor is gone."""
    os.killpg(0, signal.SIGKILL)


def _become_worker(run: Callable[[], object], stdout: int, stderr: int, close: list[int]) -> NoReturn:
    try:
        os.setsid()
        os.dup2(stdout, 1)
        os.dup2(stderr, 2)
        _close(stdout, stderr, *close)
        run()
    except BaseException as error:
        os.write(2, f"{type(error).__name__}: {error}\n".encode(errors="replace"))
    os._exit(1)


def descendants() -> list[int]:
    children: dict[int, list[int]] = {}
    for pid, parent in _parents():
        children.setdefault(parent, []).append(pid)
    found = children.pop(os.getpid(), [])
    for pid in found:
        found += children.pop(pid, [])
    return found


def _parents() -> list[tuple[int, int]]:
    if sys.platform != "linux":
        import subprocess

        try:
            table = subprocess.run(["/bin/ps", "-Ao", "pid=,ppid="], capture_output=True, check=False).stdout
        except OSError:  # It is setuid, which Seatbelt refuses. The worker's process group is still ended.
            return []
        return [(int(pid), int(parent)) for pid, parent in map(bytes.split, table.splitlines())]
    parents = []
    for name in filter(str.isdigit, os.listdir("/proc") if os.path.isdir("/proc") else []):
        try:
            with open(f"/proc/{name}/stat", "rb") as file:
                parents.append((int(name), int(file.read().rpartition(b")")[2].split()[1])))
        except (OSError, IndexError):  # It has just ended.
            pass
    return parents


def _send(pid: int, number: int) -> None:
    with contextlib.suppress(OSError):  # It has ended, or has become another user's.
        os.kill(pid, number)


def _close(*descriptors: int) -> None:
    for descriptor in descriptors:
        os.close(descriptor)


def _load_c_library() -> Any:
    """Some builds of Python have no `ctypes`."""
    try:
        import ctypes
    except ImportError:
        return None
    return ctypes.CDLL(None)


def _call_c(name: str, *arguments: int | None) -> None:
    if _c_library:
        getattr(_c_library, name)(*arguments)


_c_library = _load_c_library()
