"""The processes that a kernel has running. One that works while no statement is watched may read anything unheard."""

from __future__ import annotations

import contextlib
import os
import sys
from typing import NamedTuple

from .. import posix

# They serve a pool, and run none of the user's code.
_HELPERS = (b"resource_tracker", b"semaphore_tracker")
_POOL_WORKERS = (b"multiprocessing", b"loky", b"workRSOCK", b"slaveRSOCK")


class Process(NamedTuple):
    # It waits for work from the kernel.
    in_pool: bool
    # Between calls it has no work, though it may still be starting, or end by itself.
    of_joblib: bool
    # The counts of its reads and writes.
    progress: bytes


Processes = dict[int, Process]


def processes_of(worker: int) -> Processes:
    own = _read(worker, "cmdline")
    found = {}
    for pid in _descendants():
        command = _read(pid, "cmdline")
        # One that has ended has no command.
        if pid != worker and command and not any(helper in command for helper in _HELPERS):
            in_pool = command == own or any(name in command for name in _POOL_WORKERS)
            found[pid] = Process(in_pool, b"loky" in command, _read(pid, "io"))
    return found


def have_worked(before: Processes, after: Processes) -> list[Process]:
    """Those of `before` that have read, written or ended since."""
    return [process for pid, process in before.items() if pid not in after or after[pid].progress != process.progress]


def packets_and_connections() -> tuple[int, int] | None:
    """How many the whole machine has sent and opened over TCP."""
    try:
        with open("/proc/net/snmp") as file:
            names, counts = (line.split() for line in file if line.startswith("Tcp:"))
        return int(counts[names.index("OutSegs")]), int(counts[names.index("ActiveOpens")])
    except (OSError, ValueError):
        return None


def _descendants() -> list[int]:
    """Where the system lists a thread's children, that is much quicker than a look at every process."""
    found = [os.getpid()]
    if sys.platform == "linux" and not os.path.exists(f"/proc/self/task/{found[0]}/children"):
        return posix.descendants()
    for pid in found:
        with contextlib.suppress(OSError):  # It has just ended.
            for thread in os.listdir(f"/proc/{pid}/task"):
                found += map(int, _read(pid, f"task/{thread}/children").split())
    return found[1:]


def _read(pid: int, name: str) -> bytes:
    try:
        with open(f"/proc/{pid}/{name}", "rb") as file:
            return file.read()
    except OSError:
        return b""
