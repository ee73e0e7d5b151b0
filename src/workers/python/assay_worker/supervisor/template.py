"""A process that has imported some libraries and run nothing else. Kernels forked from it need not import them again.

Forking a kernel that has computed could deadlock on a lock that one of its threads held; this one never computes.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
import select
import signal
import socket
import struct
import sys
from collections.abc import Callable, Iterable
from typing import NoReturn

from .relay import supervise

assert sys.platform == "linux"


def serve_forks(host_pid: int, modules: Iterable[str], serve: Callable[[int, int], object]) -> NoReturn:
    """Prints the name of a socket. Each connection to it by Assay becomes the channel of a new supervisor."""
    for name in modules:
        importlib.import_module(name)
    gc.freeze()
    listener = socket.socket(socket.AF_UNIX)
    name = f"assay-template-{os.urandom(16).hex()}"
    listener.bind(f"\0{name}")
    listener.listen(128)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    print(f"\n{name}", flush=True)

    # Assay writes nothing more: its end of standard input only ever closes.
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        connection = listener.accept()[0]
        if _peer_of(connection) == host_pid and os.fork() == 0:
            listener.close()
            _take_over(connection)
            supervise(serve)
        connection.close()
    listener.close()
    with contextlib.suppress(ChildProcessError):  # With SIGCHLD ignored, this is how `wait` says that all have ended.
        os.wait()
    os._exit(0)


def _peer_of(connection: socket.socket) -> int:
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("3i"))
    return int(struct.unpack("3i", credentials)[0])


def _take_over(connection: socket.socket) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.dup2(connection.fileno(), 0)
    os.dup2(connection.fileno(), 1)
    connection.close()
