"""The supervisor's loop. It runs no user code, so it can always drain output, send a signal and end the tree."""

from __future__ import annotations

import codecs
import os
import re
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

from .. import FOLDER, frames
from ..settings import FOLDERS, LIMITS
from . import files, system
from .spill import Spill

if TYPE_CHECKING:
    from .watch.watch import Watch

# Past this, the worker is left to block on its output until Assay has caught up.
BACKLOG_BYTES = 256 * 1024
EXIT_SECONDS = 2.0
# Assay sends no heartbeat until the worker has reported, which it waits this long for.
START_SECONDS = 120.0
# Assay writes `method` and `id` first, so a message's kind shows without parsing what may be megabytes.
_METHOD = b'{"jsonrpc":"2.0","method":"'
_OWN = tuple(_METHOD + name for name in (b'start"', b'interrupt"', b'shutdown"', b'ping"', b"file."))
_EXECUTE = _METHOD + b'execute"'
_WATCH = re.compile(rb'{"jsonrpc":"2\.0","id":\d+,"method":"watch\.')
_FILE_METHODS: dict[str, Callable[..., object]] = {"file.read": files.read, "file.write": files.write}
_HASH_SEED = "PYTHONHASHSEED"


def supervise(serve: Callable[[int, int], object], unpacked: str | None = None) -> NoReturn:
    """`serve` is a Python worker, given its inbox and outbox. `unpacked` is the bootstrap's folder, to remove."""
    supervisor = Supervisor(serve)
    try:
        supervisor.run()
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        supervisor.finish(unpacked)
        os._exit(0)


class Supervisor:
    _spill: Spill

    def __init__(self, serve: Callable[[int, int], object]) -> None:
        self._serve_cells = serve
        self._input, self._host = system.take_standard_streams()
        self._host_lines = frames.Lines()
        self._worker_lines = frames.Lines()
        self._worker: system.Child | None = None
        self._is_python = True
        self._texts: dict[int, tuple[str, codecs.IncrementalDecoder]] = {}
        self._sources: list[int] = []
        self._scratch: str | None = None
        # While a cell runs: the id of its request, as its response will spell it.
        self._cell: bytes | None = None
        self._silence_seconds: float | None = None
        self._has_reported = False
        self._deadline: float | None = None
        self._closing = False
        self._host_cleans_up = False
        self._host_gone = False
        self._watch: Watch | None = None

    def run(self) -> None:
        # Ends whatever a login script has printed, so that the first frame begins a line.
        self._host.write(b"\n")
        while self._worker is None or self._worker.end is None:
            timeout = None if self._deadline is None else self._deadline - time.monotonic()
            if timeout is not None and timeout <= 0:
                return
            timeout = self._tend_watch(timeout)
            sources = self._sources if self._host.backlog < BACKLOG_BYTES else []
            ready = system.wait(
                sources if self._closing else [self._input, *sources], self._host, self._worker, timeout
            )
            if self._input in ready:
                self._read_host()
            if self._worker:
                self._read_worker(self._worker, ready)
            if self._host.broken or system.told_to_end():
                self._close()
        self._read_worker(self._worker, system.readable(self._sources))
        self._drain()

    def finish(self, unpacked: str | None) -> None:
        kept = self._host_cleans_up and self._cell is not None and not self._host_gone
        if self._worker:
            end = self._worker.end
            self._worker.kill_tree()
            self._host.write(frames.notification("exited", end or {}))
        for folder in (None if kept else self._scratch, unpacked):
            if folder:
                files.remove_tree(folder)
        self._host.flush(EXIT_SECONDS)

    def _read_host(self) -> None:
        chunk = system.read(self._input)
        if chunk == b"":
            self._host_gone = True
            self._close()
        for line in self._host_lines.feed(chunk or b""):
            if line.startswith(_OWN):
                self._serve(frames.decode(line), line)
            elif self._worker:
                if line.startswith(_EXECUTE):
                    self._cell = line[len(_EXECUTE) : line.index(b",", len(_EXECUTE) + 1) + 1]
                    self._spill.reset()
                self._worker.inbox.write(line + b"\n")
        self._await_heartbeat()

    def _await_heartbeat(self) -> None:
        if self._silence_seconds and not self._closing:
            self._deadline = time.monotonic() + self._silence_seconds + (0 if self._has_reported else START_SECONDS)

    def _serve(self, message: frames.Message, line: bytes) -> None:
        method, params = message["method"], message.get("params", {})
        if method == "ping":
            self._host.write(frames.notification("pong", {}))
        elif method == "shutdown":
            self._close()
        elif method == "interrupt" and self._worker:
            self._interrupt(self._worker, params, line)
        elif "id" in message:
            try:
                if method == "start":
                    self._start(message["id"], params)
                else:
                    result = _FILE_METHODS[method](**params)
                    self._host.write(frames.encode({"id": message["id"], "result": result}))
            except (OSError, ValueError) as error:
                self._host.write(frames.failure(message["id"], error))

    def _interrupt(self, worker: system.Child, params: dict[str, Any], line: bytes) -> None:
        """A signal can overtake its request, so the worker is also told which request is meant."""
        if not self._is_python:
            files.touch(f"{self._scratch}/interrupt-{params['id']}")
        worker.interrupt(group=params.get("group", False))
        if self._is_python:
            worker.inbox.write(line + b"\n")

    def _start(self, request_id: int, params: dict[str, Any]) -> None:
        cwd = system.enter_folder(os.path.expanduser(params["cwd"])) if params.get("cwd") else os.getcwd()
        scratch = self._scratch = files.make_private_folder(params.get("temporaryFolder"))
        self._spill = Spill(scratch, params["limits"]["spillBytes"])
        LIMITS.update(params["limits"])
        FOLDERS.update(params["folders"])
        self._host_cleans_up = params.get("hostCleansUp", False)
        self._is_python = params["language"] == "python"
        own_seed, seed = os.environ.get(_HASH_SEED), params["seed"]
        os.environ.update(params.get("variables", {}))
        if self._is_python:
            if os.environ.get(_HASH_SEED, "").isdecimal():
                seed = int(os.environ[_HASH_SEED])
            os.environ[_HASH_SEED] = str(seed)
            # A fork would go on hashing strings as this process does.
            serve = self._serve_cells if own_seed == str(seed) else None
            worker = system.start_python(serve, private=[self._input, self._host.descriptor])
        else:
            command = [*params["command"], os.path.join(os.path.dirname(os.path.dirname(FOLDER)), "r", "main.R")]
            worker = system.start_r(command, params.get("rVariables") or dict(os.environ), scratch)
        self._worker = worker
        decoder = codecs.getincrementaldecoder("utf-8")
        self._texts = {worker.stdout: ("stdout", decoder("replace")), worker.stderr: ("stderr", decoder("replace"))}
        self._sources = [worker.outbox, *self._texts]
        if params.get("heartbeatTimeoutMs"):
            self._silence_seconds = params["heartbeatTimeoutMs"] / 1000

        place = {"cwd": os.getcwd(), "scratch": scratch}
        forwarded = {name: params[name] for name in ("language", "observers", "findings", "limits", "folders")} | place
        worker.inbox.write(frames.encode({"id": request_id, "method": "start", "params": forwarded}))
        placement = {"platform": sys.platform, "host": system.host_name(), "pid": str(worker.pid)}
        self._host.write(frames.notification("spawned", {**place, "cwd": cwd, "placement": placement, "seed": seed}))

    def _read_worker(self, worker: system.Child, ready: list[int]) -> None:
        if worker.outbox not in ready:
            for source in self._texts.keys() & ready:
                self._relay_text(source)
            return
        lines = []
        for line in self._worker_lines.feed(self._read(worker.outbox)):
            if _WATCH.match(line):
                worker.inbox.write(self._answer_watch(worker, frames.decode(line)))
            else:
                lines.append(line)
        if lines:
            if not self._has_reported:
                self._has_reported = True
                self._await_heartbeat()
            self._drain()
            if self._cell and any(self._cell in line[:64] and b'"method":' not in line[:64] for line in lines):
                self._end_cell()
            self._host.write(b"\n".join([*lines, b""]))

    def _answer_watch(self, worker: system.Child, request: frames.Message) -> bytes:
        result: object
        try:
            # Most kernels never need it, and it needs `ctypes`.
            from .watch.watch import Watch

            self._watch = self._watch or Watch(worker.pid, self._scratch or "")
            result = (self._watch.start if request["method"] == "watch.start" else self._watch.stop)(request["params"])
        except Exception as error:  # It must not end the kernel.
            result = {"failure": f"The workspace could not be watched ({type(error).__name__})."}
        return frames.encode({"id": request["id"], "result": result})

    def _tend_watch(self, timeout: float | None) -> float | None:
        """Gives the timeout, shortened to when the watch is next due."""
        watch = self._watch
        if watch and watch.due is not None and watch.due <= time.monotonic():
            watch.tend()
        if not watch or watch.due is None:
            return timeout
        wait = max(watch.due - time.monotonic(), 0)
        return wait if timeout is None else min(wait, timeout)

    def _end_cell(self) -> None:
        self._cell = None
        # Half a character would otherwise turn up in the next cell.
        for name, decoder in self._texts.values():
            self._send_text(name, decoder.decode(b"", final=True))

    def _drain(self) -> None:
        """All that was written before now. A pipe holds at most a megabyte, and a flooding subprocess never ends."""
        for source in system.readable([source for source in self._texts if source in self._sources]):
            for _ in range(16):
                if self._relay_text(source) < frames.READ_BYTES:
                    break

    def _relay_text(self, source: int) -> int:
        chunk = self._read(source)
        name, decoder = self._texts[source]
        if self._cell and (path := self._spill.add(chunk)):
            self._host.write(frames.notification("spilled", {"path": path}))
        self._send_text(name, decoder.decode(chunk))
        return len(chunk)

    def _send_text(self, name: str, text: str) -> None:
        if text:
            self._host.write(frames.notification("output", {"name": name, "text": text}))

    def _read(self, source: int) -> bytes:
        chunk = system.read(source)
        if chunk == b"":
            self._sources.remove(source)
        return chunk or b""

    def _close(self) -> None:
        if self._closing:
            return
        self._closing = True
        self._deadline = time.monotonic()
        if self._worker and self._cell is None:
            self._worker.inbox.write(frames.encode({"method": "shutdown"}))
            self._deadline += EXIT_SECONDS
