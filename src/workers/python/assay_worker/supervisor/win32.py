"""The calls into Windows that the standard library has no public name for. Handles are plain integers."""

from __future__ import annotations

import ctypes
import signal
import string
import sys
from collections.abc import Iterator
from ctypes import wintypes

assert sys.platform == "win32"

_PIPE_ACCESS_INBOUND, _PIPE_ACCESS_OUTBOUND = 1, 2
_PIPE_REJECT_REMOTE_CLIENTS = 8
_PIPE_UNLIMITED_INSTANCES = 255
_PROCESS_TERMINATE, _PROCESS_SET_QUOTA = 0x1, 0x100
_JOB_EXTENDED_LIMITS = 9
_JOB_KILL_ON_CLOSE = 0x2000
_DRIVE_REMOTE = 4
_MAX_PATH_CHARACTERS = 32768

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
for _function in (_kernel32.CreateJobObjectW, _kernel32.CreateNamedPipeW, _kernel32.OpenProcess):
    _function.restype = wintypes.HANDLE
_c_runtime = ctypes.CDLL("ucrtbase")


def create_pipe(size: int) -> tuple[int, int]:
    source, sink = wintypes.HANDLE(), wintypes.HANDLE()
    if not _kernel32.CreatePipe(ctypes.byref(source), ctypes.byref(sink), None, size):
        raise _last_error()
    return _checked(source.value), _checked(sink.value)


def create_named_pipe(name: str, size: int, *, outbound: bool) -> int:
    access = _PIPE_ACCESS_OUTBOUND if outbound else _PIPE_ACCESS_INBOUND
    mode, instances = _PIPE_REJECT_REMOTE_CLIENTS, _PIPE_UNLIMITED_INSTANCES
    return _checked(_kernel32.CreateNamedPipeW(name, access, mode, instances, size, size, 0, None))


def wait_for_client(pipe: int) -> None:
    # A client that has already connected, or written and left, is reported as an error.
    _kernel32.ConnectNamedPipe(wintypes.HANDLE(pipe), None)


def bytes_waiting(pipe: int) -> int | None:
    """None once the pipe has ended."""
    count = wintypes.DWORD()
    is_open = _kernel32.PeekNamedPipe(wintypes.HANDLE(pipe), None, 0, None, ctypes.byref(count), None)
    return count.value if is_open else None


def make_job(pid: int) -> int:
    """A job that holds this process and all that it starts. They end when the job's last handle closes."""
    job = _checked(_kernel32.CreateJobObjectW(None, None))
    # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose flags follow two 64-bit times.
    limits = (ctypes.c_uint32 * (36 if sys.maxsize > 1 << 32 else 28))()
    limits[4] = _JOB_KILL_ON_CLOSE
    _kernel32.SetInformationJobObject(wintypes.HANDLE(job), _JOB_EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
    process = wintypes.HANDLE(_kernel32.OpenProcess(_PROCESS_TERMINATE | _PROCESS_SET_QUOTA, False, pid))
    # This fails for a process that has already ended, which its exit code will tell better.
    _kernel32.AssignProcessToJobObject(wintypes.HANDLE(job), process)
    _kernel32.CloseHandle(process)
    return job


def end_job(job: int) -> None:
    _kernel32.TerminateJobObject(wintypes.HANDLE(job), 1)


def send_break(group: int) -> None:
    """Not through `os.kill`, which in some versions ends the process if the event cannot be sent."""
    _kernel32.GenerateConsoleCtrlEvent(signal.CTRL_BREAK_EVENT, group)


def mapped_drives() -> Iterator[tuple[str, str]]:
    """Each drive such as `Z:` with the UNC path that it stands for. No server is asked."""
    for drive in (f"{letter}:" for letter in string.ascii_uppercase):
        if _kernel32.GetDriveTypeW(drive + "\\") == _DRIVE_REMOTE:
            share, size = ctypes.create_unicode_buffer(_MAX_PATH_CHARACTERS), wintypes.DWORD(_MAX_PATH_CHARACTERS)
            if ctypes.WinDLL("mpr").WNetGetConnectionW(drive, share, ctypes.byref(size)) == 0:
                yield drive, share.value


def flush_c_streams() -> None:
    _c_runtime.fflush(None)


def _checked(handle: int | None) -> int:
    if handle is None or handle == wintypes.HANDLE(-1).value:
        raise _last_error()
    return handle


def _last_error() -> OSError:
    return ctypes.WinError(ctypes.get_last_error())
