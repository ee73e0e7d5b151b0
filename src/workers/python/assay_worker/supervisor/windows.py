"""Processes, pipes and interrupts on Windows. posix.py has the same names.

Pipes cannot be waited on together here, nor written without blocking: `wait` polls, and threads write.
"""

from __future__ import annotations

import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from .. import FOLDER
from ..frames import READ_BYTES

assert sys.platform == "win32"

import _winapi  # noqa: E402
import ctypes  # noqa: E402
import msvcrt  # noqa: E402

MAX_POLL_SECONDS = 0.02
_PIPE_BYTES = 1024 * 1024
_PIPE_ACCESS_OUTBOUND = 2
_PIPE_REJECT_REMOTE_CLIENTS = 8
_JOB_EXTENDED_LIMITS = 9
_JOB_KILL_ON_CLOSE = 0x2000

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel32.CreateJobObjectW.restype = ctypes.c_void_p
_c_runtime = ctypes.CDLL("ucrtbase")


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
        self.end: dict[str, int] | None = None
        self.inbox = inbox
        self.outbox = outbox
        self.stdout, stdout = _pipe()
        self.stderr, stderr = _pipe()
        self._is_python = is_python
        flags = 0 if is_python else subprocess.CREATE_NEW_PROCESS_GROUP
        self._process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, creationflags=flags, **options
        )
        self.pid = self._process.pid
        self._job = _make_job(self._process._handle)  # type: ignore[attr-defined]
        os.close(stdout)
        os.close(stderr)

    def interrupt(self, *, group: bool) -> None:
        """Python raises the signal itself when the message arrives. R takes Ctrl-Break as an interrupt."""
        if not self._is_python:
            _kernel32.GenerateConsoleCtrlEvent(signal.CTRL_BREAK_EVENT, self.pid)

    def reap(self) -> bool:
        if (code := self._process.poll()) is not None:
            self.end = {"code": code}
        return code is None

    def kill_tree(self) -> None:
        _kernel32.TerminateJobObject(self._job, 1)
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


def start_python(serve: Callable[[int, int], object], private: list[int]) -> Child:
    worker_inbox, inbox = _pipe()
    outbox, worker_outbox = _pipe()
    handles = [msvcrt.get_osfhandle(descriptor) for descriptor in (worker_inbox, worker_outbox)]
    for handle in handles:
        os.set_handle_inheritable(handle, True)
    # A venv's python.exe only starts the real one, which is reached directly as `multiprocessing` does it.
    interpreter = getattr(sys, "_base_executable", sys.executable)
    variables = {**os.environ, "__PYVENV_LAUNCHER__": sys.executable} if interpreter != sys.executable else None
    command = [interpreter, os.path.join(os.path.dirname(FOLDER), "main.py"), "worker", *map(str, handles)]
    startup = subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles})
    child = Child(command, Outlet(inbox), outbox, is_python=True, startupinfo=startup, env=variables)
    os.close(worker_inbox)
    os.close(worker_outbox)
    return child


def start_r(command: list[str], variables: dict[str, str], scratch: str) -> Child:
    """R opens a named pipe for each message, so each message gets an instance of its own."""
    names = [rf"\\.\pipe\{os.path.basename(scratch)}-{name}" for name in ("inbox", "outbox")]
    inbox, outbox = _NamedPipe(names[0], _PIPE_ACCESS_OUTBOUND), _NamedPipe(names[1], _winapi.PIPE_ACCESS_INBOUND)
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
    return Child([*command, *names], Outlet(-1, send), source, is_python=False, env=variables)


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


def interrupt_thread(thread: int) -> None:
    signal.raise_signal(signal.SIGINT)


def around_fork(before: Callable[[], None], in_child: Callable[[], None]) -> None:
    """Nothing forks here."""


def flush_c_streams() -> None:
    _c_runtime.fflush(None)


def end_own_tree() -> None:
    os._exit(1)


class _NamedPipe:
    """An instance is always listening, so that opening the pipe never fails as busy."""

    def __init__(self, name: str, access: int) -> None:
        self._name, self._access = name, access
        self._listening = self._listen()

    def accept(self) -> int:
        handle = self._listening
        # A client that has already connected, or written and left, is reported as an error.
        _kernel32.ConnectNamedPipe(ctypes.c_void_p(handle), None)
        self._listening = self._listen()
        return msvcrt.open_osfhandle(handle, os.O_BINARY)

    def _listen(self) -> int:
        instances = _winapi.PIPE_UNLIMITED_INSTANCES
        mode = _PIPE_REJECT_REMOTE_CLIENTS
        return _winapi.CreateNamedPipe(self._name, self._access, mode, instances, _PIPE_BYTES, _PIPE_BYTES, 0, 0)


def _pipe() -> tuple[int, int]:
    """Larger than that of `os.pipe`, which a flood would fill between two polls."""
    source, sink = _winapi.CreatePipe(None, _PIPE_BYTES)
    return msvcrt.open_osfhandle(source, os.O_BINARY), msvcrt.open_osfhandle(sink, os.O_BINARY)


def _make_job(process: int) -> ctypes.c_void_p:
    job = ctypes.c_void_p(_kernel32.CreateJobObjectW(None, None))
    # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose flags follow two 64-bit times.
    limits = (ctypes.c_uint32 * (36 if sys.maxsize > 1 << 32 else 28))()
    limits[4] = _JOB_KILL_ON_CLOSE
    _kernel32.SetInformationJobObject(job, _JOB_EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
    _kernel32.AssignProcessToJobObject(job, ctypes.c_void_p(process))
    return job


def _is_readable(source: int) -> bool:
    try:
        return _winapi.PeekNamedPipe(msvcrt.get_osfhandle(source))[-2] > 0
    except OSError:  # The pipe has ended, which `read` will report.
        return True


def _write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def _poll(is_done: Callable[[], object], seconds: float | None) -> None:
    started = time.monotonic()
    while not is_done() and (seconds is None or time.monotonic() - started < seconds):
        time.sleep(min((time.monotonic() - started) / 10, MAX_POLL_SECONDS))
