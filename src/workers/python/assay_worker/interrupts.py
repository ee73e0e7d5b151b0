"""Raises KeyboardInterrupt in the request that it is meant for, and never in the worker's own bookkeeping.

An interrupt comes twice: as a SIGINT, which reaches C code that holds the GIL, and as a message, which names the
request and so is not lost when it overtakes the start of the cell.
"""

from __future__ import annotations

import os
import signal
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from .supervisor import system

T = TypeVar("T")

# Assay repeats an interrupt until the cell ends. This is how long its `except` and `finally` blocks are left alone.
CLEAN_UP_SECONDS = 2.0
_SIGALRM: int | None = getattr(signal, "SIGALRM", None)


class Interrupts:
    def __init__(self) -> None:
        self.deferred = _Deferral(self)
        self.main_thread = threading.get_ident()
        self._current: int | None = None
        self._wanted: int | None = None
        self._armed = False
        self._quiet_until = 0.0
        signal.signal(signal.SIGINT, self._on_signal)
        system.accept_interrupts()
        self._watch_system()

    @property
    def requested(self) -> bool:
        return self._wanted is not None and self._wanted == self._current

    def begin(self, request_id: int) -> None:
        self._current, self._armed, self._quiet_until = request_id, False, 0.0
        # The last cell may have put a handler of its own in its place.
        signal.signal(signal.SIGINT, self._on_signal)

    def allow(self, work: Callable[..., T], *arguments: Any) -> T:
        self._armed = True
        try:
            self.check()
            return work(*arguments)
        finally:
            self._armed = False

    def check(self) -> None:
        if self.requested and threading.get_ident() == self.main_thread:
            self._on_signal()

    def request(self, request_id: int) -> None:
        """Called by the thread that reads the channel."""
        self._wanted = request_id
        if self.requested and self._armed:
            system.interrupt_thread(self.main_thread)

    def release(self) -> None:
        """Gives a forked process Python's usual behaviour."""
        self._current = None
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def _on_signal(self, *_: object) -> None:
        if not self._armed or self.deferred.depth or time.monotonic() < self._quiet_until:
            return
        self._quiet_until = time.monotonic() + CLEAN_UP_SECONDS
        raise KeyboardInterrupt

    def _watch_system(self) -> None:
        """C's `system` ignores SIGINT while it waits, so a loop of `os.system` calls could never be stopped."""
        original = os.system

        def system(command: Any) -> int:
            status = original(command)
            self.check()
            return status

        system.__module__, system.__qualname__, system.__doc__ = "os", "system", original.__doc__
        os.system = system


class _Deferral:
    """Holds an interrupt back until the block ends."""

    def __init__(self, interrupts: Interrupts) -> None:
        self.depth = 0
        self._interrupts = interrupts

    def __enter__(self) -> None:
        if threading.get_ident() == self._interrupts.main_thread:
            self.depth = 1

    def __exit__(self, *_: object) -> None:
        if threading.get_ident() == self._interrupts.main_thread:
            self.depth = 0
            self._interrupts.check()


class Alarms:
    """A cell's handler of SIGALRM is in place only inside this block.

    So a timeout that a cell left running cannot raise in the worker's own code, which would end the kernel.
    """

    def __init__(self) -> None:
        self._handler: Any = None

    def __enter__(self) -> None:
        if _SIGALRM and self._handler:
            signal.signal(_SIGALRM, self._handler)

    def __exit__(self, *_: object) -> None:
        self._handler = None
        if _SIGALRM and callable(signal.getsignal(_SIGALRM)):
            self._handler = signal.signal(_SIGALRM, lambda *_: None)
