"""Ends work that makes no progress, so that one value whose `__reduce__` hangs does not cost all the others."""

from __future__ import annotations

import signal
import sys
from collections.abc import Callable
from types import FrameType

STALL_SECONDS = 10


class StalledError(BaseException):
    pass


def run_unless_stalled(work: Callable[[], None], progress: Callable[[], object]) -> None:
    """Raises `StalledError` inside `work` once `progress` has stayed the same for `STALL_SECONDS`."""
    last, still = progress(), 0

    def tick(_signal: int, frame: FrameType | None) -> None:
        nonlocal last, still
        while frame is not None and frame.f_code is not run_unless_stalled.__code__:
            frame = frame.f_back
        if frame is None:  # An interrupt cut the clean-up short, and a cell is running.
            _release_alarm()
            return
        now = progress()
        last, still = now, still + 1 if now == last else 0
        if still >= STALL_SECONDS:
            raise StalledError

    if not _take_alarm(tick):
        work()
        return
    try:
        _set_alarm(1)
        work()
    finally:
        _release_alarm()


if sys.platform == "win32":

    def _take_alarm(handler: Callable[..., None]) -> bool:
        """Windows has no alarm."""
        return False

    def _set_alarm(seconds: float) -> None: ...

    def _release_alarm() -> None: ...

else:

    def _take_alarm(handler: Callable[..., None]) -> bool:
        """There is no alarm off the main thread, and one that a cell has set is left alone."""
        if signal.getsignal(signal.SIGALRM) != signal.SIG_DFL or any(signal.getitimer(signal.ITIMER_REAL)):
            return False
        try:
            signal.signal(signal.SIGALRM, handler)
        except ValueError:
            return False
        return True

    def _set_alarm(seconds: float) -> None:
        signal.setitimer(signal.ITIMER_REAL, seconds, seconds)

    def _release_alarm() -> None:
        _set_alarm(0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
