"""The worker's end of the protocol. Any thread may call Assay; one thread of its own reads."""

from __future__ import annotations

import itertools
import os
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from . import frames
from .frames import Message
from .interrupts import Interrupts
from .threads import start_hidden_thread


class Channel:
    def __init__(self, inbox: int, outbox: int, interrupts: Interrupts, answer: Callable[[Message], bytes]) -> None:
        """`answer` serves a request that arrives during a call, on the thread that made the call."""
        self.requests: SimpleQueue[Message] = SimpleQueue()
        # False in a process that a cell forked.
        self.connected = True
        self._inbox = inbox
        self._outbox = outbox
        self._interrupts = interrupts
        self._answer = answer
        self._calls: dict[int, SimpleQueue[Message]] = {}
        self._ids = itertools.count(1)
        self._writing = threading.Lock()

    def listen(self, on_lost: Callable[[], None]) -> None:
        start_hidden_thread(self._read, on_lost)

    def call(self, method: str, params: object) -> Any:
        if not self.connected:
            raise RuntimeError(f"{method} is not available in a forked process. Use threads, or pass a list.")
        call_id = next(self._ids)
        replies = self._calls[call_id] = SimpleQueue()
        try:
            self.send(frames.encode({"id": call_id, "method": method, "params": params}))
            while "method" in (message := replies.get()):
                self.send(self._answer(message))
        finally:
            del self._calls[call_id]
        if "error" in message:
            self._interrupts.check()
            raise RuntimeError(message["error"]["message"])
        return message.get("result")

    def send(self, frame: bytes) -> None:
        # Half a frame would ruin the next one.
        with self._interrupts.deferred, self._writing:
            rest = memoryview(frame)
            while rest:
                rest = rest[os.write(self._outbox, rest) :]

    def disconnect(self) -> None:
        if self.connected:
            self.connected = False
            os.close(self._inbox)
            os.close(self._outbox)

    def _read(self, on_lost: Callable[[], None]) -> None:
        lines = frames.Lines()
        try:
            while chunk := os.read(self._inbox, frames.READ_BYTES):
                for line in lines.feed(chunk):
                    self._deliver(frames.decode(line))
        finally:
            on_lost()

    def _deliver(self, message: Message) -> None:
        method = message.get("method")
        if method == "interrupt":
            self._interrupts.request(message["params"]["id"])
        elif method is not None and "during" not in message:
            self.requests.put(message)
        elif (replies := self._calls.get(message["id" if method is None else "during"])) is not None:
            replies.put(message)
