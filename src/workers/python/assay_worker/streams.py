"""The standard streams of cells. They are plain descriptors, which the supervisor drains."""

from __future__ import annotations

import contextlib
import io
import os
import sys
import time
from typing import Any

from .supervisor import system
from .threads import start_hidden_thread

FLOOD_WRITES = 1000
FLOOD_SECONDS = 0.25
FLUSH_SECONDS = 0.03
# Older text streams drop what one thread has written while another flushes, unless they hold nothing back.
LOSES_CONCURRENT_WRITES = sys.version_info < (3, 12, 5)


class Streams:
    def __init__(self) -> None:
        self._outputs = (_Output("stdout", 1), _Output("stderr", 2))

    def repair(self) -> None:
        """Undoes what would leave the next cell mute: a closed descriptor, a closed or detached stream."""
        for output in self._outputs:
            output.repair()
        if not _is_open(sys.stdin):
            sys.stdin = open(os.devnull, encoding="utf-8")  # noqa: SIM115

    def flush(self) -> None:
        for output in self._outputs:
            output.stop_buffering()
        for stream in (sys.stdout, sys.stderr):
            _flush(stream)
        system.flush_c_streams()

    def share_lines(self) -> None:
        """In a forked process: whole lines, so that those of several processes do not mix."""
        for output in self._outputs:
            output.write_lines()


class _Output:
    """Unbuffered, so that text is live, in order with a subprocess's, and not lost in a crash.

    A system call for each write would make a flood ten times slower. During one, the stream is Python's own buffered
    one with no Python code in its way, and a thread flushes it.
    """

    def __init__(self, name: str, descriptor: int) -> None:
        self._name = name
        self._descriptor = descriptor
        self._duplicate = os.dup(descriptor)
        self._writes = 0
        self._counted_since = 0.0
        self._flood: object | None = None
        self._open()
        setattr(sys, name, self._text)

    def repair(self) -> None:
        os.dup2(self._duplicate, self._descriptor)
        if not _is_open(self._text):
            self._open()
        if not _is_open(getattr(sys, self._name, None)):
            setattr(sys, self._name, self._text)

    def stop_buffering(self) -> None:
        self._writes = 0
        if self._flood is not None:
            self._flood = None
            vars(self._buffer)["write"] = self._write_now
            self._configure(write_through=True)

    def write_lines(self) -> None:
        self._flood = None
        vars(self._buffer).pop("write", None)
        self._configure(line_buffering=True)

    def _open(self) -> None:
        raw = io.FileIO(self._descriptor, "w", closefd=False)
        raw.name = f"<{self._name}>"
        self._buffer = io.BufferedWriter(raw, 64 * 1024)
        # Loggers keep the stream, so neither `close()` nor a discarded wrapper may end it.
        vars(self._buffer).update(write=self._write_now, close=self._buffer.flush)
        self._text = io.TextIOWrapper(self._buffer, "utf-8", "backslashreplace", newline="\n", write_through=True)
        self._text.mode = "w"  # type: ignore[misc]
        setattr(sys, f"__{self._name}__", self._text)

    def _write_now(self, data: bytes) -> int:
        count = io.BufferedWriter.write(self._buffer, data)
        self._buffer.flush()
        self._writes += 1
        if self._writes == 1:
            self._counted_since = time.monotonic()
        elif self._writes >= FLOOD_WRITES:
            self._writes = 0
            if time.monotonic() - self._counted_since < FLOOD_SECONDS:
                self._start_flood()
        return count

    def _start_flood(self) -> None:
        flood = self._flood = object()
        vars(self._buffer).pop("write", None)
        self._configure(write_through=LOSES_CONCURRENT_WRITES)
        start_hidden_thread(self._end_flood, flood)

    def _end_flood(self, flood: object) -> None:
        """A flood that goes on is noticed again, for the price of a thousand writes."""
        for _ in range(10):
            time.sleep(FLUSH_SECONDS)
            if self._flood is not flood:
                return
            _flush(self._text)
        self.stop_buffering()

    def _configure(self, **settings: Any) -> None:
        with contextlib.suppress(OSError, ValueError):  # The cell closed the descriptor or detached the stream.
            self._text.reconfigure(**settings)


def _is_open(stream: Any) -> bool:
    try:
        return stream is not None and not getattr(stream, "closed", False)
    except ValueError:
        return False


def _flush(stream: Any) -> None:
    with contextlib.suppress(Exception):  # A cell can put anything in the place of a stream.
        stream.flush()
