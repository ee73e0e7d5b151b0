"""The process in which cells run: it serves Assay's requests, one at a time, on its main thread."""

from __future__ import annotations

import atexit
import builtins
import importlib
import os
import sys
from typing import Any, NoReturn

from . import display, frames, patches, watching
from .cells.runner import CellRunner
from .channel import Channel
from .frames import Message
from .host import api_names
from .interrupts import Interrupts
from .session import Session
from .settings import FOLDERS, LIMITS
from .streams import Streams
from .supervisor import system


class Worker:
    _session: Session
    _cells: CellRunner

    def __init__(self, inbox: int, outbox: int) -> None:
        self._interrupts = Interrupts()
        self._streams = Streams()
        # The number of the last cell that showed as many displays as a cell can.
        self._full_cell: int | None = None
        self._channel = Channel(inbox, outbox, self._interrupts, self._answer_during_call)
        system.around_fork(before=self._streams.flush, in_child=self._after_fork_in_child)

    def run(self) -> NoReturn:
        self._channel.listen(on_lost=system.end_own_tree)
        while (request := self._channel.requests.get())["method"] != "shutdown":
            self._interrupts.begin(request["id"])
            response = self._answer(request)
            self._streams.flush()
            self._channel.send(response)
        self._exit()

    def _answer(self, request: Message) -> bytes:
        method, params = request["method"], request.get("params")
        try:
            if method == "execute":
                result = self._cells.run(**request["params"])
            elif method == "start":
                result = self._start(request["params"])
            else:
                # An interrupt in the middle of an import can leave a module unusable.
                result = self._interrupts.allow(_service(method), self._session, params)
            return frames.encode({"id": request["id"], "result": result})
        except BaseException as error:
            return frames.failure(request["id"], error)

    def _answer_during_call(self, request: Message) -> bytes:
        try:
            result = _service(request["method"])(self._session, request.get("params"))
            return frames.encode({"id": request["id"], "result": result})
        except Exception as error:
            return frames.failure(request["id"], error)

    def _start(self, params: dict[str, Any]) -> dict[str, Any]:
        LIMITS.update(params["limits"])
        FOLDERS.update(params["folders"])
        session = self._session = Session(params["cwd"], params["scratch"])
        session.ask_supervisor = self._channel.call
        for name, value in api_names(self._channel.call).items():
            session.reserve(name, value)
        display.connect(self._show)
        vars(builtins)["display"] = display.display
        observers = {name: _module("observers", name).Observer(session) for name in params["observers"]}
        self._cells = CellRunner(session, self._interrupts, self._streams, observers)
        patches.install(session)
        if params["findings"]:
            watching.install()
        sys.argv = [""]
        _add_working_folder()
        version = sys.version.split()[0]
        return {"interpreter": sys.executable, "root": sys.prefix, "runtime": "python", "version": version}

    def _show(self, shown: dict[str, Any]) -> None:
        if not self._channel.connected:
            print(shown["data"]["text/plain"])
        elif self._full_cell == self._session.cell_count:
            # Assay only counts it.
            self._channel.send(frames.notification("display", {"data": {}}))
        else:
            self._streams.flush()
            if self._channel.call("display", shown):
                self._full_cell = self._session.cell_count

    def _after_fork_in_child(self) -> None:
        self._channel.disconnect()
        self._interrupts.release()
        self._streams.share_lines()

    def _exit(self) -> NoReturn:
        """Runs exit handlers and closes the cells' files, without the slow teardown of every library."""
        try:
            atexit._run_exitfuncs()
            self._session.namespace.clear()
        finally:
            os._exit(0)


def _service(method: str) -> Any:
    service, _, function = method.partition(".")
    return getattr(_module("services", service), function)


def _module(package: str, name: str) -> Any:
    return importlib.import_module(f"{__package__}.{package}.{name}")


def _add_working_folder() -> None:
    """After the standard library, as in IPython, so that a `random.py` in the workspace breaks no import."""
    packages = (at for at, path in enumerate(sys.path) if os.path.basename(path) in ("site-packages", "dist-packages"))
    library = os.path.dirname(os.__file__)
    after = sys.path.index(library) if library in sys.path else -1
    sys.path.insert(next((at for at in packages if at > after), len(sys.path)), "")
