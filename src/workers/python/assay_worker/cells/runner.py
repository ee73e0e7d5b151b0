"""Runs one cell from its code to the result of `execute`."""

from __future__ import annotations

import ast
import os
import sys
from collections.abc import Iterable
from types import CodeType
from typing import Any

from .. import display
from ..interrupts import Alarms, Interrupts
from ..lines import first_line
from ..session import Session
from ..streams import Streams
from ..watching import running
from . import sources
from .compiler import Bindings, CompiledCell, Compiler
from .new_tables import NewTables
from .reloading import LocalModules
from .tolerance import Tolerance

_CO_COROUTINE = 0x80


class CellRunner:
    def __init__(self, session: Session, interrupts: Interrupts, streams: Streams, observers: dict[str, Any]) -> None:
        self._session = session
        self._interrupts = interrupts
        self._streams = streams
        self._observers = observers
        self._compiler = Compiler(session, self._begin_statement)
        self._modules = LocalModules(session)
        self._tables = NewTables(session)
        self._alarms = Alarms()
        self._pid = os.getpid()
        self._statements: list[ast.stmt] = []

    def run(self, cellId: str, code: str, seed: str, mayFail: Iterable[int] = ()) -> dict[str, Any]:  # noqa: N803
        session = self._session
        session.cell_count += 1
        session.cell_id = cellId
        self._streams.repair()
        # Python shows a warning once for each line number, and every cell has a line 1.
        session.namespace.pop("__warningregistry__", None)
        filename = sources.add(session, cellId, code)
        result: dict[str, Any] = {"status": "ok", "notes": []}
        cell = failure = None
        tolerance = Tolerance(mayFail)
        try:
            cell = self._compiler.compile(code, filename, tolerance)
        except Exception as error:
            failure = error.with_traceback(None)
        self._statements = cell.tree.body if cell else []
        session.chance.begin(seed)
        for observer in self._observers.values():
            observer.before_cell(cellId, cell and cell.tree)

        before = Bindings(session.namespace, cell)
        if cell:
            running.begin(filename, cell.tree, session.workspace)
            failure = self._attempt(self._execute, cell, result)
            result.update(running.end())
        if tolerance.passed_over:
            result["passedOver"] = tolerance.passed_over
        if os.getpid() != self._pid:
            self._end_forked_process(failure)
        for observer in self._observers.values():
            observer.after_statements(failure is None)
        if "matplotlib.pyplot" in sys.modules:
            from ..display.figures import finish_figures

            drawing_failure = self._attempt(finish_figures, None if self._interrupts.requested else display.display)
            failure = failure or drawing_failure
        if failure is not None:
            from .failure import describe_failure

            result.update(describe_failure(failure, filename, cell, before, session))
            # Its frames would keep their variables alive until the next collection.
            failure = None

        self._streams.flush()
        result["observations"] = {name: observer.after_cell() for name, observer in self._observers.items()}
        self._modules.record_imports()
        self._attempt(self._add_for_model, code, result)
        if restored := session.restore_reserved():
            result["notes"].append(_describe_restored(restored))
        if cell is None or not cell.defines:
            sources.uncache_lines(filename)
        return result

    def _add_for_model(self, code: str, result: dict[str, Any]) -> None:
        """After the observers have reported, since what this reads is no input of the cell."""
        if "matplotlib.figure" in sys.modules:
            from ..display.saved_figures import take_saved_figures

            result["savedFigures"] = take_saved_figures()
        result["tables"] = self._tables.after_cell(code)

    def _attempt(self, work: Any, *arguments: object) -> Any:
        try:
            with self._alarms:
                self._interrupts.allow(work, *arguments)
        except BaseException as error:
            return error
        return None

    def _execute(self, cell: CompiledCell, result: dict[str, Any]) -> None:
        result["notes"] += self._modules.reload_changed()
        if cell.wrapper is None:
            value = self._evaluate_all(cell)
        else:
            with cell.wrapper:
                value = self._evaluate_all(cell)
        if value is not None:
            self._session.namespace["_"] = value
            result["value"], result["valueDisplayed"] = display.show_value(value)

    def _evaluate_all(self, cell: CompiledCell) -> object:
        if cell.body:
            self._begin_statement(0)
            self._evaluate(cell.body)
        if cell.expression is None:
            return None
        self._begin_statement(len(cell.tree.body) - 1)
        return self._evaluate(cell.expression)

    def _begin_statement(self, index: int) -> None:
        running.statement = index
        if os.getpid() != self._pid:
            return
        with self._interrupts.deferred:
            for observer in self._observers.values():
                observer.before_statement(index)
            # Statements that share a line share their streams, since an export can only come between lines.
            line = first_line(self._statements[index])
            if index == 0 or line > (self._statements[index - 1].end_lineno or 0):
                self._session.chance.begin(self._session.chance.seed, line)

    def _evaluate(self, code: CodeType) -> object:
        value = eval(code, self._session.namespace)
        if not code.co_flags & _CO_COROUTINE:
            return value
        from .top_level_await import run_to_end

        return run_to_end(value)

    def _end_forked_process(self, failure: BaseException | None) -> None:
        self._streams.flush()
        if isinstance(failure, SystemExit) and isinstance(failure.code or 0, int):
            os._exit(int(failure.code or 0))
        os._exit(0 if failure is None else 1)


def _describe_restored(names: list[str]) -> str:
    listed = ", ".join(f"`{name}`" for name in names)
    return (
        f"The cell rebound or deleted {listed}, which Assay provides and has restored for the next cell. "
        "To keep a value, give it another name."
    )
