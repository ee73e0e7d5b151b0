"""Keeps a timeout that a cell left running from raising in the worker's own code, which would end the kernel."""

from __future__ import annotations

import signal
from typing import Any

_SIGALRM: int | None = getattr(signal, "SIGALRM", None)


class Alarms:
    """A cell's handler of SIGALRM is in place only inside this block."""

    def __init__(self) -> None:
        self._handler: Any = None

    def __enter__(self) -> None:
        if _SIGALRM and self._handler:
            signal.signal(_SIGALRM, self._handler)

    def __exit__(self, *_: object) -> None:
        self._handler = None
        if _SIGALRM and callable(signal.getsignal(_SIGALRM)):
            self._handler = signal.signal(_SIGALRM, lambda *_: None)
