"""Processes, pipes and interrupts on Windows. posix.py has the same names.

Pipes cannot be waited on together here, nor written without blocking: `wait` polls, and threads write.
Workers import this module too, so what only a supervisor needs is imported where it is used.
"""

from __future__ import annotations

import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from .. import FOLDER
from ..frames import READ_BYTES

assert sys.platform == "win32"

import msvcrt  # noqa: E402

from . import win32  # noqa: E402

MAX_POLL_SECONDS = 0.02
# Larger than that of `os.pipe`, which a flood would fill between two polls.
_PIPE_BYTES = 1024 * 1024


class Outlet:
    def __init__(self, descriptor: int, send: Callable[[bytes], None] | None = None) -> None:
        self.descriptor = descriptor
        self.broken = False
        self._given = self._sent = 0
        self._pending: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._pump, args=(send or self._send,), daemon=True).start()

    @property
    def backlog(self) -> int:
        return 0 if self.broken else self._given - self._sent

    def write(self, data: bytes) -> None:
        self._given += len(data)
        self._pending.put(data)

    def flush(self, seconds: float) -> None:
        _poll(lambda: not self.backlog, seconds)

    def _pump(self, send: Callable[[bytes], None]) -> None:
        try:
            while True:
                send(data := self._pending.get())
                self._sent += len(data)
        except OSError:
            self.broken = True

    def _send(self, data: bytes) -> None:
        _write_all(self.descriptor, data)


class Child:
    """A worker in a job object, which ends the whole tree when it is told to or when this process dies."""

    def __init__(self, command: list[str], inbox: Outlet, outbox: int, *, is_python: bool, **options: Any) -> None:
        import subprocess

        self.end: dict[str, int] | None = None
        self.inbox = inbox
        self.outbox = outbox
        self.stdout, stdout = _pipe()
        self.stderr, stderr = _pipe()
        self._is_python = is_python
        flags = subprocess.CREATE_NEW_PROCESS_GROUP
        self._process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, creationflags=flags, **options
        )
        self.pid = self._process.pid
        self._job = win32.make_job(self.pid)
        os.close(stdout)
        os.close(stderr)

    def interrupt(self, *, group: bool) -> None:
        """Ctrl-Break can only be sent to a whole group. Until then, Python signals itself when the message arrives."""
        if group or not self._is_python:
            win32.send_break(self.pid)

    def reap(self) -> bool:
        if (code := self._process.poll()) is not None:
            self.end = {"code": code}
        return code is None

    def kill_tree(self) -> None:
        win32.end_job(self._job)
        self._process.kill()
        self._process.wait()


def take_standard_streams() -> tuple[int, Outlet]:
    source, sink = os.dup(0), os.dup(1)
    null = os.open(os.devnull, os.O_RDWR)
    for standard, descriptor in enumerate((source, sink)):
        msvcrt.setmode(descriptor, os.O_BINARY)
        os.dup2(null, standard)
    os.close(null)
    return source, Outlet(sink)


def start_python(serve: Callable[[int, int], object] | None, private: list[int]) -> Child:
    import subprocess

    worker_inbox, inbox = _pipe()
    outbox, worker_outbox = _pipe()
    handles = [msvcrt.get_osfhandle(descriptor) for descriptor in (worker_inbox, worker_outbox)]
    for handle in handles:
        os.set_handle_inheritable(handle, True)
    # A venv's python.exe only starts the real one, which is reached directly as `multiprocessing` does it.
    interpreter = getattr(sys, "_base_executable", sys.executable)
    # Intel's Fortran library, which some builds of SciPy load, would otherwise end the process at Ctrl-Break.
    variables = {"FOR_DISABLE_CONSOLE_CTRL_HANDLER": "1", **os.environ}
    if interpreter != sys.executable:
        variables["__PYVENV_LAUNCHER__"] = sys.executable
    command = [interpreter, os.path.join(os.path.dirname(FOLDER), "main.py"), "worker", *map(str, handles)]
    startup = subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles})
    child = Child(command, Outlet(inbox), outbox, is_python=True, startupinfo=startup, env=variables)
    os.close(worker_inbox)
    os.close(worker_outbox)
    return child


def start_r(command: list[str], variables: dict[str, str], scratch: str) -> Child:
    """R opens a named pipe for each message, so each message gets an instance of its own."""
    names = [rf"\\.\pipe\{os.path.basename(scratch)}-{name}" for name in ("inbox", "outbox")]
    inbox, outbox = _NamedPipe(names[0], outbound=True), _NamedPipe(names[1], outbound=False)
    source, sink = _pipe()

    def send(line: bytes) -> None:
        descriptor = inbox.accept()
        _write_all(descriptor, line)
        os.close(descriptor)

    def receive() -> None:
        while True:
            descriptor = outbox.accept()
            while chunk := read(descriptor):
                _write_all(sink, chunk)
            os.close(descriptor)

    threading.Thread(target=receive, daemon=True).start()
    command = [_behind_front_end(command[0]), *command[1:], *names]
    return Child(command, Outlet(-1, send), source, is_python=False, env=variables)


def enter_folder(folder: str) -> str:
    """Returns Assay's name for it. cmd.exe cannot work in a UNC path, so a drive that is mapped to it is used."""
    folder = os.path.abspath(folder)
    os.chdir(folder)
    for drive, share in win32.mapped_drives() if folder.startswith("\\\\") else ():
        share = share.rstrip(os.sep)
        if os.path.normcase(folder + os.sep).startswith(os.path.normcase(share + os.sep)):
            try:
                os.chdir(drive + (folder[len(share) :] or os.sep))
                break
            except OSError:  # Windows remembers a drive that is no longer connected.
                pass
    return folder


def wait(sources: list[int], host: Outlet, worker: Child | None, timeout: float | None) -> list[int]:
    backlog = host.backlog
    _poll(lambda: readable(sources) or host.backlog < backlog or (worker and not worker.reap()), timeout)
    return readable(sources)


def readable(sources: list[int]) -> list[int]:
    return [source for source in sources if _is_readable(source)]


def read(source: int) -> bytes | None:
    try:
        return os.read(source, READ_BYTES)
    except OSError:
        return b""


def told_to_end() -> bool:
    return False


def host_name() -> str:
    return os.environ.get("COMPUTERNAME", "")


def inherited_descriptor(number: int) -> int:
    os.set_handle_inheritable(number, False)
    return msvcrt.open_osfhandle(number, os.O_BINARY | os.O_NOINHERIT)


def accept_interrupts() -> None:
    """For a worker, which Ctrl-Break would otherwise end."""
    signal.signal(signal.SIGBREAK, lambda *_: signal.raise_signal(signal.SIGINT))


def interrupt_thread(thread: int) -> None:
    signal.raise_signal(signal.SIGINT)


def around_fork(before: Callable[[], None], in_child: Callable[[], None]) -> None:
    """Nothing forks here."""


def flush_c_streams() -> None:
    win32.flush_c_streams()


def end_own_tree() -> None:
    os._exit(1)


def _behind_front_end(rscript: str) -> str:
    r"""R's `bin\Rscript.exe` and conda's `Scripts\Rscript.exe` only start the real one, and die of Ctrl-Break."""
    import shutil

    folder, name = os.path.split(shutil.which(rscript) or rscript)
    places = (os.path.join(folder, "x64", name), os.path.join(os.path.dirname(folder), "lib", "R", "bin", "x64", name))
    return next(filter(os.path.isfile, places), rscript) if folder else rscript


class _NamedPipe:
    """An instance is always listening, so that opening the pipe never fails as busy."""

    def __init__(self, name: str, *, outbound: bool) -> None:
        self._listen: Callable[[], int] = lambda: win32.create_named_pipe(name, _PIPE_BYTES, outbound=outbound)
        self._listening = self._listen()

    def accept(self) -> int:
        handle = self._listening
        win32.wait_for_client(handle)
        self._listening = self._listen()
        return msvcrt.open_osfhandle(handle, os.O_BINARY)


def _pipe() -> tuple[int, int]:
    source, sink = win32.create_pipe(_PIPE_BYTES)
    return msvcrt.open_osfhandle(source, os.O_BINARY), msvcrt.open_osfhandle(sink, os.O_BINARY)


def _is_readable(source: int) -> bool:
    """A pipe that has ended is readable too: `read` reports the end."""
    return win32.bytes_waiting(msvcrt.get_osfhandle(source)) != 0


def _write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def _poll(is_done: Callable[[], object], seconds: float | None) -> None:
    started = time.monotonic()
    while not is_done() and (seconds is None or time.monotonic() - started < seconds):
        time.sleep(min((time.monotonic() - started) / 10, MAX_POLL_SECONDS))
